"""How to group bits into small counters, so that their sum takes few LUTs."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

_SEARCHED_BITS = 24


class Group(NamedTuple):
    """A counter. Bits are numbered in the order in which they are given, and then made."""

    inputs: tuple[int, ...]
    columns: range
    """Those of the bits that it makes."""


def grouped(columns: Sequence[int], lut_size: int) -> list[Group]:
    """Counters that leave at most one bit in each column, for bits in the given columns.

    >>> grouped([0, 0, 0, 1], 4)
    [Group(inputs=(0, 1, 2, 3), columns=range(0, 3))]
    """
    waiting: list[list[int]] = [[] for _ in range(sum(1 << at for at in columns).bit_length())]
    for number, column in enumerate(columns):
        waiting[column].append(number)
    groups, count = [], len(columns)
    while counter := _next_counter(tuple(map(len, waiting)), lut_size):
        shape = enumerate(counter.shape, counter.column)
        inputs = tuple(waiting[column].pop(0) for column, taken in shape for _ in range(taken))
        groups.append(Group(inputs, range(counter.column, counter.column + counter.outputs)))
        for column in groups[-1].columns:
            waiting[column].append(count)
            count += 1
    return groups


class _Counter(NamedTuple):
    """Adds `shape[i]` bits of the column `column + i`, and gives a bit to each of some columns."""

    column: int
    shape: tuple[int, ...]
    outputs: int


def _next_counter(heights: tuple[int, ...], lut_size: int) -> _Counter | None:
    """A full counter on a high column; among the last few bits, the first of the fewest LUTs."""
    full = 6 if lut_size == 6 else 3
    if sum(heights) > _SEARCHED_BITS:
        for column, height in enumerate(heights):
            if height >= full:
                return _Counter(column, (full,), min(full.bit_length(), len(heights) - column))
        return next(_counters(heights, lut_size), None)
    return _cheapest(heights, lut_size)[1]


@cache
def _cheapest(heights: tuple[int, ...], lut_size: int) -> tuple[tuple[int, int], _Counter | None]:
    """The fewest LUTs and counters that leave a bit in each column, and the first such counter."""
    best: tuple[tuple[int, int], _Counter | None] = (0, 0), None
    for counter in _counters(heights, lut_size):
        left = [0] * counter.column + list(heights[counter.column :])
        for place, count in enumerate(counter.shape, counter.column):
            left[place] -= count
        for place in range(counter.column, counter.column + counter.outputs):
            left[place] += 1
        (luts, counters), _ = _cheapest(tuple(left), lut_size)
        cost = luts + counter.outputs, counters + 1
        if best[1] is None or cost < best[0]:
            best = cost, counter
    return best


def _counters(heights: tuple[int, ...], lut_size: int) -> Iterator[_Counter]:
    """Those that start in the lowest column with several bits, the largest first."""
    column = next((place for place, height in enumerate(heights) if height > 1), None)
    if column is None:
        return
    reach = (range(min(height, lut_size), -1, -1) for height in heights[column : column + 3])
    for shape in product(*reach):
        if shape[0] > 1 and sum(shape) <= lut_size:
            most = sum(count << place for place, count in enumerate(shape))
            yield _Counter(column, shape, min(most.bit_length(), len(heights) - column))
