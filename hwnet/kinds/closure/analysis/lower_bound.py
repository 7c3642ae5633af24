"""A quick proof that a lattice is too large, so that nobody waits for its concepts to be counted.

When none of k attributes follows from the others, their 2^k subsets have distinct closures: a cube.
The lattice is split into disjoint parts, by having or lacking attributes, and their cubes add up.
"""

import heapq
from typing import NamedTuple

from hwnet.base import bits

_MOST_SPLITS = 100


class _Part(NamedTuple):
    """The concepts that have some attributes and lack some others."""

    extent: int
    witnesses: list[int]
    """For each attribute that they lack, the objects of the extent that lack it."""
    columns: list[int]
    """The attributes that are left open."""

    def halves(self) -> tuple["_Part", "_Part"]:
        """Those that have the first open attribute, and those that lack it."""
        column, *others = self.columns
        return (
            _Part(self.extent & column, [some & column for some in self.witnesses], others),
            _Part(self.extent, [self.extent & ~column, *self.witnesses], others),
        )


def surely_exceeds(columns: list[int], object_count: int, min_support: int, most: int) -> bool:
    """True only if there are more than `most` concepts. False proves nothing."""
    common_first = sorted(columns, key=int.bit_count, reverse=True)
    whole = _Part(bits.full_mask(object_count), [], common_first)
    total = _cube_size(whole, min_support)
    largest_first = [(-total, whole)]
    for splits_left in range(_MOST_SPLITS, 0, -1):
        negated_size, part = heapq.heappop(largest_first)
        # A split gains about one cube, so most lattices leave here at once.
        if total > most or total - negated_size * splits_left <= most or not part.columns:
            break
        total += negated_size
        for half in part.halves():
            if all(half.witnesses) and half.extent.bit_count() >= min_support:
                size = _cube_size(half, min_support)
                total += size
                heapq.heappush(largest_first, (-size, half))
    return total > most


def _cube_size(part: _Part, min_support: int) -> int:
    """Of a cube that is found greedily. Each of its attributes needs witnesses of its own."""
    extent, witnesses, columns = part
    size = 1
    for column in columns:
        narrowed = [extent & ~column, *(some & column for some in witnesses)]
        if all(narrowed) and (extent & column).bit_count() >= min_support:
            extent, witnesses, size = extent & column, narrowed, 2 * size
    return size
