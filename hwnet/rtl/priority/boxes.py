"""Sets of whole numbers as ranges, and boxes of such sets."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from hwnet.netlist.layers import Ranges

Box = tuple[Ranges, ...]
"""A set for each field. None is empty."""

_MOST_TRIES = 16


def common(first: Ranges, second: Ranges) -> Ranges:
    found, one, other = [], 0, 0
    while one < len(first) and other < len(second):
        (low, high), (start, end) = first[one], second[other]
        if low <= end and start <= high:
            found.append((max(low, start), min(high, end)))
        one, other = one + (high <= end), other + (end <= high)
    return tuple(found)


def without(kept: Ranges, removed: Ranges) -> Ranges:
    starts = [kept[0][0], *(high + 1 for _, high in removed)]
    ends = [*(low - 1 for low, _ in removed), kept[-1][1]]
    return common(kept, tuple(gap for gap in zip(starts, ends, strict=True) if gap[0] <= gap[1]))


def outside(box: Box, other: Box) -> Iterator[Box]:
    """Disjoint boxes that make up the part of one box outside another."""
    shared = tuple(map(common, box, other))
    if not all(shared):
        yield box
        return
    for field, (whole, part) in enumerate(zip(box, shared, strict=True)):
        if whole != part:
            yield (*shared[:field], without(whole, part), *box[field + 1 :])


@lru_cache(maxsize=2**14)
def fixed_bits(ranges: Ranges) -> tuple[int, int]:
    """The bits that are 1 in all members, and those that are 0 in all, up to infinity."""
    ones = zeros = -1
    for low, high in ranges:
        fixed = -1 << (low ^ high).bit_length()
        ones, zeros = ones & fixed & low, zeros & fixed & ~low
    return ones, zeros


def not_inside_earlier(boxes: Sequence[Box]) -> list[int]:
    """The places of the boxes, without those that plainly lie inside a single earlier one."""
    fields = [
        np.array([(box[field][0][0], box[field][-1][1]) for box in boxes], np.uint64).T.copy()
        for field in range(len(boxes[0]))
    ]
    kept = []
    for place, box in enumerate(boxes):
        around = np.ones(place, np.bool_)
        for lows, highs in fields:
            around &= (lows[:place] <= lows[place]) & (highs[:place] >= highs[place])
        likely = (boxes[earlier] for earlier in np.flatnonzero(around)[:_MOST_TRIES])
        if not any(tuple(map(common, box, earlier)) == box for earlier in likely):
            kept.append(place)
    return kept
