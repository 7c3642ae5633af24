"""A place that tools may read differently, and the walk with which such places are found."""

from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple

from pyslang import SourceLocation, SourceRange

Node = Any
"""Of slang's trees. Its `kind` says which attributes it has, and no annotation can express that."""


class Doubt(NamedTuple):
    location: SourceLocation
    cause: str


def found_in(node: Node, kinds: Iterable[Enum]) -> list[Node]:
    """The node and those below it, as far as they are of these kinds. slang does the walking."""
    found: list[Node] = []
    node.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return found


def start_of(node: Node) -> SourceLocation:
    span: SourceRange = node.sourceRange
    return span.start
