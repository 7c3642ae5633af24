"""The cells of a circuit. Every value is an unsigned word."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

RELATIONS = ("==", ">=", ">", "<=", "<")


class Op(Enum):
    INPUT = auto()
    CONSTANT = auto()  # `value`
    NOT = auto()
    AND = auto()  # bitwise, of two or more operands of its own width
    OR = auto()
    ADD = auto()  # of two operands of its own width, without the last carry
    COMPARE = auto()  # of two operands of one width, by `RELATIONS[value]`
    SELECT = auto()  # condition, then, otherwise
    SLICE = auto()  # from bit `value` upwards
    CONCAT = auto()  # the lowest bits first
    REGISTER = auto()  # starts as `value`; its circuit holds its Update
    READ = auto()  # a register that takes a word of memory `value`, at its Update's address


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """Operands are older than their users, so `serial` orders the logic topologically."""

    serial: int
    op: Op
    width: int
    operands: tuple["Cell", ...]
    value: int
    section: str
    """The comment above it."""
    scope: str
    """What it is a part of, which names it if nothing else does."""

    def __repr__(self) -> str:
        return f"<{self.op.name} {self.serial}>"


@dataclass(frozen=True)
class Update:
    """At each rising edge: `cleared` if `clear`, else `following` if `enable` is absent or 1."""

    following: Cell
    enable: Cell | None = None
    clear: Cell | None = None
    cleared: int = 0

    @property
    def reads(self) -> list[Cell]:
        return [cell for cell in (self.following, self.enable, self.clear) if cell]


@dataclass(frozen=True)
class WritePort:
    enable: Cell
    address: Cell
    data: Cell


@dataclass(frozen=True)
class Memory:
    name: str
    width: int
    contents: Sequence[int]
    write: WritePort | None = None


def cone(roots: Iterable[Cell], boundary: Container[Cell] = ()) -> list[Cell]:
    """The roots and the logic that they read, oldest first. The boundary itself is left out."""
    found: set[Cell] = set()
    pending = list(roots)
    while pending:
        cell = pending.pop()
        if cell not in found and cell not in boundary:
            found.add(cell)
            pending += cell.operands
    return oldest_first(found)


def oldest_first(cells: Iterable[Cell]) -> list[Cell]:
    return sorted(cells, key=lambda cell: cell.serial)


def is_gate(cell: Cell) -> bool:
    return cell.width == 1 and cell.op in (Op.AND, Op.OR)
