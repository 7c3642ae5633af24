"""The rules, properties and assumptions of a program."""

from collections.abc import Iterable
from dataclasses import dataclass

from hwnet.base.variable import spell
from hwnet.kinds.logic.definition.conditions import Condition, names_in


@dataclass(frozen=True)
class Statement:
    """A rule has `conclusions`. A property or an assumption has none: its condition is to hold.

    So the condition of `never X` is `not X`. `text` is the statement on one line, without a label.
    """

    condition: Condition
    conclusions: tuple[str, ...]
    label: str | None
    text: str
    line: int
    column: int
    is_implied: bool = False
    """The assumption that an input holds one of the words of its type."""

    @property
    def name(self) -> str:
        return self.label or f"line {self.line}"

    @property
    def place(self) -> str:
        return f"{self.label} (line {self.line})" if self.label else self.name

    @property
    def note(self) -> tuple[str, str]:
        """Its line and its whole text, as a core's comments and data sheet quote it."""
        return f"line {self.line}", f"{spell(self.label)}: {self.text}" if self.label else self.text

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


def names_read(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in names_in(statement.condition)}
