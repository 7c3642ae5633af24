"""What every simulator is asked, and what it answers. Both can be sent to another machine."""

from dataclasses import dataclass, field
from typing import NamedTuple

from hwnet.bundle.manifest import Manifest


class Answer(NamedTuple):
    """`y` and `conflict`, or `label` and `accepted`. None stands for unknown (X or Z) bits."""

    data: int | None
    flag: int | None


@dataclass(frozen=True)
class Job:
    """`queries` are values of `x`. An `image` is loaded through the write port before them."""

    manifest: Manifest
    verilog: dict[str, bytes]
    queries: list[int]
    seed: int
    image: list[int] = field(default_factory=list)
    waves: bool = False


@dataclass(frozen=True)
class Outcome:
    """A `violation` of the stream rules ends the run, so that there are fewer answers."""

    answers: list[Answer]
    violation: str | None = None
    waves: bytes | None = None
