"""Small lattices, which Python's integers settle sooner than numba starts."""

from collections import defaultdict

from hwnet.base import bits
from hwnet.kinds.closure.analysis.hasse import Hasse, TooManyConcepts, from_covers

_MOST_INTERSECTIONS = 2_000_000
"""About half a second, which is what numba takes to start with a warm cache."""

_OBJECTS_PER_INTERSECTION = 1000
"""An intersection over this many objects takes as long again as the shortest one."""


def small_lattice(
    columns: list[int], object_count: int, min_support: int, max_concepts: int
) -> Hasse | None:
    """The intents and their covers, or None where the compiled kernel would be quicker."""
    cost_per_concept = max(1, len(columns)) * (1 + object_count // _OBJECTS_PER_INTERSECTION)
    extents = {bits.full_mask(object_count)}
    for column in columns:
        cuts = {extent & column for extent in extents}
        extents.update(cut for cut in cuts - extents if cut.bit_count() >= min_support)
        if len(extents) > max_concepts:
            raise TooManyConcepts(max_concepts)
        if len(extents) * cost_per_concept > _MOST_INTERSECTIONS:
            return None

    flagged = [(column, 1 << index) for index, column in enumerate(columns)]
    intents: dict[int, int] = {}
    covers = {}
    for extent in sorted(extents, key=int.bit_count):
        attributes_by_cut: dict[int, int] = defaultdict(int)
        for column, flag in flagged:
            attributes_by_cut[extent & column] |= flag
        intent = attributes_by_cut.pop(extent, 0)
        intents[extent] = intent
        # A cut is a lower cover when every attribute that it gains leads to that same cut.
        covers[intent] = [
            intent | gained
            for cut, gained in attributes_by_cut.items()
            if intents.get(cut) == intent | gained
        ]
    return from_covers(covers, len(columns))
