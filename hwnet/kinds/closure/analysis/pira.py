"""PIRA in the paper's own steps (Caro-Contreras and Mendez-Vazquez, CLA 2013, Algorithm 2).

This is the readable reference. Extents and intents are masks.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from hwnet.base import bits
from hwnet.kinds.closure.analysis.antichain import AntichainNeuron
from hwnet.kinds.closure.definition.context import Context


class Rectangle(NamedTuple):
    """A maximal rectangle of crosses, which is a formal concept."""

    extent: int
    intent: int


def bottom(context: Context) -> Rectangle:
    everything = bits.full_mask(len(context.attributes))
    return Rectangle(context.extent(everything), everything)


def upper_covers(context: Context, concept: Rectangle) -> list[Rectangle]:
    """The maximal ones among the rows outside the extent, each cut down to the intent."""
    objects_by_pattern: dict[int, int] = defaultdict(int)
    for index, row in enumerate(context.row_masks):
        pattern = row & concept.intent
        if pattern != concept.intent:
            objects_by_pattern[pattern] |= 1 << index

    neuron = AntichainNeuron(len(context.attributes))
    covers = []
    by_falling_size = sorted(objects_by_pattern, key=int.bit_count, reverse=True)
    # Distinct patterns of one size cannot contain one another, so they are tested together.
    for _, patterns in groupby(by_falling_size, key=int.bit_count):
        for pattern in [pattern for pattern in patterns if neuron.fires(pattern)]:
            neuron.learn(pattern)
            covers.append(Rectangle(concept.extent | objects_by_pattern[pattern], pattern))
    return covers


def climb(context: Context) -> Iterator[tuple[Rectangle, list[Rectangle]]]:
    """Every concept once, with its upper covers, from the bottom concept upwards.

    >>> context = Context([[1, 1, 0], [1, 0, 1]])
    >>> [(concept.intent, len(covers)) for concept, covers in climb(context)]
    [(7, 2), (5, 1), (1, 0), (3, 1)]
    """
    pending = [bottom(context)]
    known = {pending[0].intent}
    while pending:
        concept = pending.pop()
        covers = upper_covers(context, concept)
        yield concept, covers
        for cover in covers:
            if cover.intent not in known:
                known.add(cover.intent)
                pending.append(cover)
