"""Intensional stability: the share of an extent's subsets that have the concept's intent.

Every set of objects generates one concept, so 2^|A| is the sum of the counts of generators over the
concepts at or below (A, B). Inverting that sum gives the counts, as exact integers. It is done one
attribute at a time, like Yates's algorithm, in edges × attributes steps and not concepts².
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwnet.base import bits, progress
from hwnet.base.bits import Floats
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.hasse import Hasse, Indices

_MOST_STEPS = 4_000_000_000
_ELEMENTS_AT_ONCE = 16


class Stability(NamedTuple):
    """Bounds for each concept. They are equal where the value is known exactly."""

    low: Floats
    high: Floats


def is_feasible(whole: ConceptOrder) -> bool:
    return len(whole.edges) * whole.stored_width <= _MOST_STEPS


def exact_stability(whole: ConceptOrder) -> Floats:
    """For each concept of a lattice without a minimum support, rounded only once."""
    assert not whole.min_support
    subsets = np.array([1 << support for support in whole.supports.tolist()], object)
    generators = subsets.copy()
    hasse, width = whole.stored, whole.stored_width
    with progress.task("measuring stability", width) as update:
        steps = _steps(hasse, width, falling=whole.by_extents)
        for done, (smaller, larger) in enumerate(steps):
            if whole.by_extents:  # A sum over subsets is the transpose of one over supersets.
                np.subtract.at(generators[::-1], larger, generators[::-1][smaller])
            else:
                generators[smaller] -= generators[larger]
            update(done)
    return np.asarray(generators / subsets, np.float64)


def _steps(
    hasse: Hasse, width: int, falling: bool
) -> Iterator[tuple[bits.Integers, bits.Integers]]:
    """For each element, the sets that gain it and no earlier one with it, and what they become."""
    levels = _levels(hasse)
    direction = -1 if falling else 1
    for start in range(0, width, _ELEMENTS_AT_ONCE)[::direction]:
        elements = range(start, min(start + _ELEMENTS_AT_ONCE, width))
        closures = _closures_with(hasse.sets, levels, elements)
        for element in elements[::direction]:
            closure = closures[:, element - start]
            smaller = np.flatnonzero(closure != np.arange(len(closure)))
            larger = closure[smaller].astype(np.int64)
            for word in range(element // 64 + 1):
                earlier = np.uint64(bits.full_mask(min(64, element - 64 * word)))
                same = (hasse.sets[smaller, word] ^ hasse.sets[larger, word]) & earlier == 0
                smaller, larger = smaller[same], larger[same]
            yield smaller, larger


class _Level(NamedTuple):
    """The closed sets of one size, and their covers in a run for each."""

    members: Indices
    starts: NDArray[np.intp]
    covers: Indices


def _levels(hasse: Hasse) -> list[_Level]:
    """The largest sets first."""
    sizes = np.bitwise_count(hasse.sets).sum(axis=1, dtype=np.int64)
    edges = hasse.edges[np.argsort(-sizes[hasse.edges[:, 1]], kind="stable")]
    parts = np.split(edges, np.flatnonzero(np.diff(sizes[edges[:, 1]])) + 1)
    return [
        _Level(*np.unique(part[:, 1], return_index=True), part[:, 0]) for part in parts if len(part)
    ]


def _closures_with(sets: bits.Words, levels: list[_Level], elements: range) -> NDArray[np.int32]:
    """The number of each set's closure with each element: the first set above it that has it."""
    holds = bits.unpack(sets[:, [elements.start // 64]], 64)[:, [at % 64 for at in elements]]
    closures = np.where(holds, np.arange(len(sets), dtype=np.int32)[:, None], np.int32(len(sets)))
    for members, starts, covers in levels:
        least = np.minimum.reduceat(closures[covers], starts)
        closures[members] = np.minimum(closures[members], least)
    return closures


def bounded_stability(order: ConceptOrder) -> Stability:
    """From the objects that each lower cover loses, also a cover that an iceberg lacks.

    A subset generates the concept if it holds a lost object of every cover. That is no likelier
    than for the closest cover alone, and by Harris's inequality no less likely than if the covers
    were independent. They are independent if no two lose the same object.
    """
    bounds = np.empty((2, len(order)))
    with progress.task("bounding stability", len(order)) as update:
        for index in range(len(order)):
            losses = _least_losses(order.extent_mask(index), order.context.column_masks)
            chances = [1 - 0.5 ** lost.bit_count() for lost in losses]
            disjoint = sum(losses).bit_count() == sum(map(int.bit_count, losses))
            bounds[:, index] = math.prod(chances)
            if not disjoint:
                bounds[1, index] = chances[0]
            update(index)
    return Stability(*bounds)


def _least_losses(extent: int, columns: list[int]) -> list[int]:
    """For each lower cover, the objects of the extent that it lacks; the fewest first."""
    least: list[int] = []
    for lost in sorted({extent ^ (extent & column) for column in columns}, key=int.bit_count):
        if lost and all(fewer & lost != fewer for fewer in least):
            least.append(lost)
    return least
