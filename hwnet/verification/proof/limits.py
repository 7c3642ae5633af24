"""The ways in which a proof ends without a verdict."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hwnet.base.errors import ToolError
from hwnet.toolchain.programs import TimeLimitError


class Inconclusive(ToolError):
    """The core is not of a kind that the prover's arguments apply to."""


class Suspicious(Inconclusive):
    """These raw values of a classifier's features may show a fault that no query names."""

    def __init__(self, message: str, row: Sequence[float]) -> None:
        super().__init__(message)
        self.row = row


class TooLarge(Inconclusive):
    """A proof would need too much memory."""


@dataclass(frozen=True)
class Deadline:
    """By the wall clock, which is the one that other machines share."""

    seconds: float
    moment: float

    @classmethod
    def after(cls, seconds: float) -> Self:
        return cls(seconds, time.time() + seconds)

    def remaining(self) -> float:
        self.check()
        return max(0.001, self.moment - time.time())

    def check(self) -> None:
        if time.time() > self.moment:
            raise self.error

    @property
    def error(self) -> TimeLimitError:
        return TimeLimitError(f"no verdict within {self.seconds:g} s; raise --time-limit")
