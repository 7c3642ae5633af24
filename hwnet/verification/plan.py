"""What `verify` needs of each kind of source: queries, and a judge of the answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from hwnet.verification.verdict import Check, Counterexample, Target

Answers = Sequence[int | None]
"""Each holds the output fields from bit 0. None stands for one with unknown (X or Z) bits."""


class Settings(NamedTuple):
    seed: int = 0
    most_concepts: int = 0
    """The size up to which a lattice is consulted."""
    table: Path | None = None
    encoding: str = "utf-8"
    sheet: str | int | None = None
    suspect_row: Sequence[float] = ()
    """Raw features to try on the ONNX file."""
    suspects: Sequence[int] = ()
    """Queries that a clocked program's traces are to favour."""


class Findings(NamedTuple):
    checks: list[Check]
    counterexample: Counterexample | None


class Tally(NamedTuple):
    """`faults` change the function, and the first `vectors` vectors catch `caught` of them."""

    caught: int
    faults: int
    vectors: int
    sampled: bool
    """Whether the faults are a random sample of all."""


class Plan(Protocol):
    """Queries are distinct, and ordered so that any first part of them is a good test."""

    queries: list[int]
    complete: int
    """The size of a complete targeted test."""
    required: int
    """The fewest vectors to run, such as the rows of a user's table."""
    details: dict[str, object]
    """For the report."""

    def draw(self, count: int) -> None:
        """Choose that many queries, or every input if there are no more."""

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        """The answers are those to the first queries."""

    def check_onnx(self, path: Path) -> Findings: ...

    def describe(self, query: int) -> object:
        """A query as people read it."""
