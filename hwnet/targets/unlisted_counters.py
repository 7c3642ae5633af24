"""The counters of a stored core whose folder does not list them. Its proof needs exactly these."""

from collections.abc import Iterator
from functools import cache

from hwnet.rtl.grouping import FULL_COUNTER, Counter, Heights, Plan

_SEARCHED_BITS = 24


def unlisted_counters(heights: Heights, lut_size: int) -> Iterator[Counter]:
    while counter := _next_counter(heights, lut_size):
        yield counter
        heights = _after(heights, counter)


def _next_counter(heights: Heights, lut_size: int) -> Counter | None:
    """A full counter on a high column; among the last few bits, the first of the fewest LUTs."""
    if sum(heights) <= _SEARCHED_BITS:
        return _cheapest(heights, lut_size)[1]
    full = FULL_COUNTER[lut_size]
    for column, height in enumerate(heights):
        if height >= full:
            return Counter(column, (full,), min(full.bit_length(), len(heights) - column))
    return next(iter(_choices(heights, lut_size)), None)


@cache
def _cheapest(heights: Heights, lut_size: int) -> tuple[tuple[int, int], Counter | None]:
    """The fewest LUTs and counters that leave a bit in each column, and the first such counter."""
    options = []
    for counter in _choices(heights, lut_size):
        left = (0,) * counter.column + _after(heights, counter)[counter.column :]
        (luts, counters), _ = _cheapest(left, lut_size)
        options.append(((luts + counter.outputs, counters + 1), counter))
    return min(options, key=lambda option: option[0], default=((0, 0), None))


def _choices(heights: Heights, lut_size: int) -> list[Counter]:
    column = next((place for place, height in enumerate(heights) if height > 1), None)
    return [] if column is None else Plan.of(heights).choices(column, lut_size)


def _after(heights: Heights, counter: Counter) -> Heights:
    return Plan.of(heights).then(counter).next_level().ready
