"""Sets of a table's inputs: a box has a cell for each input, and a region is a box with holes."""

from collections.abc import Iterable
from typing import NamedTuple

from hwnet.kinds.logic.definition.table import Cell

Box = tuple[Cell, ...]


class Region(NamedTuple):
    """The holes lie in the box. Together they may still fill it."""

    box: Box
    holes: list[Box]


def merged(ranges: Iterable[tuple[int, int]]) -> Cell:
    found: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if found and low <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(found[-1][1], high)
        else:
            found.append((low, high))
    return tuple(found)


def common(first: Cell, second: Cell) -> Cell:
    """
    >>> common(((0, 4), (8, 9)), ((3, 8),))
    ((3, 4), (8, 8))
    """
    ranges, one, other = [], 0, 0
    while one < len(first) and other < len(second):
        (low, high), (start, end) = first[one], second[other]
        if start <= high and low <= end:
            ranges.append((max(low, start), min(high, end)))
        one, other = one + (high <= end), other + (end <= high)
    return tuple(ranges)


def without(cell: Cell, taken: Cell) -> Cell:
    """
    >>> without(((0, 9),), ((0, 2), (5, 5)))
    ((3, 4), (6, 9))
    """
    starts = [cell[0][0], *(high + 1 for _, high in taken)]
    ends = [*(low - 1 for low, _ in taken), cell[-1][1]]
    return common(cell, tuple(gap for gap in zip(starts, ends, strict=True) if gap[0] <= gap[1]))


def overlap(first: Box, second: Box) -> Box | None:
    box = tuple(map(common, first, second))
    return box if all(box) else None


def remainder(box: Box, taken: Iterable[Box]) -> Region | None:
    """The box less the others, or None if plainly nothing is left.

    A hole that spans all inputs but one is no hole: it makes that input's cell smaller.
    """
    while True:
        holes = list(dict.fromkeys(filter(None, (overlap(box, other) for other in taken))))
        cells = list(box)
        for hole in holes:
            place, *others = [at for at, cell in enumerate(box) if hole[at] != cell] or [0]
            if not others:
                cells[place] = without(cells[place], hole[place])
                if not cells[place]:
                    return None
        if tuple(cells) == box:
            return Region(box, holes)
        box, taken = tuple(cells), holes
