"""What `verify` needs of each kind of source: queries, and a judge of the answers."""

from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from hwnet.verification.simulation import Answer
from hwnet.verification.verdict import Check

Target = Literal["verilog", "onnx"]


class Findings(NamedTuple):
    checks: list[Check]
    counterexample: dict[str, Any] | None


class Plan(Protocol):
    """Queries are distinct values of `x`, ordered so that any first part of them is a good test."""

    queries: list[int]
    wanted: int
    """The size of a complete targeted test."""
    required: int
    """The fewest vectors to run, such as the rows of a user's table."""
    details: dict[str, Any]
    """For the report."""

    def draw(self, count: int) -> None:
        """Choose that many queries, or every input if there are no more."""

    def judge(self, target: Target, answers: list[Answer]) -> Findings:
        """The answers are those to the first queries."""

    def check_onnx(self, path: Path) -> Findings: ...

    def describe(self, query: int) -> Any:
        """A query as people read it."""
