"""What every simulator is asked, and what it answers. Both can be sent to another machine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hwnet.bundle.manifest import Manifest

SECONDS_WITHOUT_AN_ANSWER = 300
MOODS = ((0.0, 0.0), (0.0, 0.5), (0.0, 0.0), (0.5, 0.0), (0.0, 0.0), (0.5, 0.5))
"""The chances of an idle sender and of a stalling receiver, in turn."""
QUERIES_PER_MOOD = 16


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


def write_verilog(verilog: dict[str, bytes], folder: Path) -> list[str]:
    """Copy the core into a tool's scratch folder, and give its paths relative to that."""
    for name, text in verilog.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return list(verilog)
