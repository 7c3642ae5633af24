"""The line diagram as places and boxes of text, which every kind of picture then paints.

Lengths are pixels, from the top left.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hwnet.base.errors import LimitError
from hwnet.base.text import text_width
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram.clutter import Extents
from hwnet.kinds.closure.analysis.diagram.labels import Label, reduced_labels, shown, support_note
from hwnet.kinds.closure.analysis.diagram.layout import layout
from hwnet.kinds.closure.analysis.hasse import Indices

MOST_CONCEPTS = 1_000
MOST_EDGES = 5_000

RADIUS, STROKE = 7, 1.3
INK, EDGE, ATTRIBUTE, OBJECT = "#1e293b", "#8493a8", "#2563eb", "#f59e0b"
_LINE, _PADDING, _MARGIN = 14, 4, 20
_LABEL_DISTANCE = RADIUS + 4


class Style(NamedTuple):
    name: str
    paper: str
    ink: str


ATTRIBUTES = Style("attributes", "#e3edff", "#1e40af")
OBJECTS = Style("objects", "#fef3d7", "#713f12")
SUPPORT = Style("support", "#f1f5f9", "#475569")


class Tag(NamedTuple):
    """A box of text above or below a node. Its places are from the node's centre."""

    lines: list[str]
    style: Style

    @property
    def width(self) -> float:
        return max(map(text_width, self.lines), default=0) + 2 * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + _PADDING if self.lines else 0

    @property
    def top(self) -> float:
        return -_LABEL_DISTANCE - self.height if self.style is ATTRIBUTES else _LABEL_DISTANCE

    def baselines(self) -> Iterator[tuple[float, str]]:
        return ((self.top + at * _LINE - 1, line) for at, line in enumerate(self.lines, 1))


class Node(NamedTuple):
    """The upper half is filled where an attribute starts, the lower where an object does."""

    x: float
    y: float
    label: Label
    tags: list[Tag]


class Scene(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: Indices

    @property
    def edge_opacity(self) -> float:
        return 0.5 if len(self.edges) > 400 else 1

    def lines(self) -> Iterator[tuple[Node, Node]]:
        """The lower and the upper end of each edge."""
        return ((self.nodes[lower], self.nodes[upper]) for lower, upper in self.edges.tolist())


class TooLargeToDraw(LimitError):
    def __init__(self) -> None:
        super().__init__(
            f"the lattice is too large to draw: the limits are {MOST_CONCEPTS:,} concepts and "
            f"{MOST_EDGES:,} edges; keep only the frequent concepts with --min-support, or write "
            ".csv, .dot or .json"
        )


def can_draw(lattice: ConceptOrder) -> bool:
    return len(lattice) <= MOST_CONCEPTS and len(lattice.edges) <= MOST_EDGES


def scene_of(lattice: ConceptOrder) -> Scene:
    """Attributes stand above their concepts, and objects below."""
    if not can_draw(lattice):
        raise TooLargeToDraw
    labels = reduced_labels(lattice)
    tags = [_tags(label, support_note(lattice, index)) for index, label in enumerate(labels)]
    extents = Extents(
        np.array([max(above.width, below.width, 2 * RADIUS) for above, below in tags]),
        np.array([above.height + _LABEL_DISTANCE for above, _ in tags], np.float64),
        np.array([below.height + _LABEL_DISTANCE for _, below in tags], np.float64),
    )
    x, y = layout(lattice.edges, extents)
    x = x - (x - extents.width / 2).min() + _MARGIN
    y = y - (y - extents.above).min() + _MARGIN
    nodes = [
        Node(round(across, 1), round(down, 1), label, [tag for tag in pair if tag.lines])
        for across, down, label, pair in zip(x.tolist(), y.tolist(), labels, tags, strict=True)
    ]
    width = round((x + extents.width / 2).max()) + _MARGIN
    return Scene(width, round((y + extents.below).max()) + _MARGIN, nodes, lattice.edges)


def _tags(label: Label, note: list[str]) -> tuple[Tag, Tag]:
    return (
        Tag(shown(label.attributes, 12, 48), ATTRIBUTES),
        Tag(shown(label.objects, 8, 48) + note, OBJECTS if label.objects else SUPPORT),
    )
