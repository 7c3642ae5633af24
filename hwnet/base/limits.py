"""The largest inputs that hwnet accepts. Readers check them before they allocate."""

import math
import os
from dataclasses import dataclass

from hwnet.base.errors import InputError, LimitError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(
        self, count: int, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        if count > self.most:
            raise LimitError(f"{count:,} {self.unit} exceed the limit of {self.most:,}", path, line)


FILE_BYTES = Limit(2**30, "bytes")
LINES = Limit(20_000_000, "lines")
OBJECTS = Limit(5_000_000, "objects")
ATTRIBUTES = Limit(50_000, "attributes")
CELLS = Limit(1_000_000_000, "cells (objects × attributes)")
TABLE_CELLS = Limit(100_000_000, "cells of a many-valued table")
RULES = Limit(1_000_000, "rules")
FEATURES = Limit(10_000, "features")


MAX_WEIGHT = 2**20
"""With codes of at most 16 bits, every τ is exact in int32 and in float32."""


def checked_time_limit(seconds: float) -> float:
    if not 0 < seconds < math.inf:
        raise InputError(f"--time-limit must be a positive number of seconds, not {seconds:g}")
    return seconds
