"""A netlist in three columns: inputs, hidden neurons and outputs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hwnet.base.text import text_width
from hwnet.netlist.netlist import Netlist

MOST_NODES = 70
MOST_WIRES = 4000

_ROW_HEIGHT = 24
_COLUMNS = (190, 460, 730)
_LABEL_WIDTHS = (160, 124, 160)

Value = tuple[str, int]
"""A vector's name and a place in it."""


class Node(NamedTuple):
    value: Value
    name: str
    column: int
    x: int
    y: int

    @property
    def label(self) -> str:
        """As much of the name as fits its column, in which wide letters take more room."""
        room = _LABEL_WIDTHS[self.column]
        if text_width(self.name) <= room:
            return self.name
        starts = (self.name[:end] + "…" for end in range(min(len(self.name), room), -1, -1))
        return next(start for start in starts if text_width(start) <= room)


class Drawing(NamedTuple):
    nodes: list[Node]
    wires: list[tuple[Node, Node]]
    height: int


def can_draw(netlist: Netlist) -> bool:
    """Whether it would be small enough to read."""
    return max(len(netlist.inputs), netlist.hidden) <= MOST_NODES and netlist.wires <= MOST_WIRES


def draw(columns: Sequence[Mapping[Value, str]], links: Iterable[tuple[Value, Value]]) -> Drawing:
    height = _ROW_HEIGHT * max(map(len, columns))
    nodes = {
        value: Node(value, name, number, _COLUMNS[number], int((row + 0.5) * height / len(column)))
        for number, column in enumerate(columns)
        for row, (value, name) in enumerate(column.items())
    }
    wires = [(nodes[start], nodes[end]) for start, end in dict.fromkeys(links)]
    return Drawing(list(nodes.values()), wires, height)


def named(vector: str, names: Sequence[str]) -> dict[Value, str]:
    return {(vector, index): name for index, name in enumerate(names)}
