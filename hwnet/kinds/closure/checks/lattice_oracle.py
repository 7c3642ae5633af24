"""What the PIRA lattice says about a context's closure: its intents, and the steps between them."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from hwnet.base import bits
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis import pira
from hwnet.kinds.closure.analysis.lattice import Lattice, concept_lattice
from hwnet.kinds.closure.analysis.small_lattice import small_lattice
from hwnet.kinds.closure.definition.context import Context

_MOST_INTENTS = 5000
_MOST_STEPS = 2000
# The walk compares every row with each concept that it visits.
_ROW_VISITS_PER_CONCEPT_ALLOWED = 20
_MOST_COVERS = 500
_MOST_CONCEPTS_WITHOUT_THE_KERNEL = 5000


@dataclass(frozen=True)
class LatticeOracle:
    """`steps` takes an intent plus one attribute to the least intent above that."""

    intents: list[int]
    steps: dict[int, int]
    is_intent: Callable[[int], bool]
    summary: dict[str, int]


def lattice_oracle(context: Context, most_concepts: int, rng: random.Random) -> LatticeOracle:
    if most_concepts <= _MOST_CONCEPTS_WITHOUT_THE_KERNEL:
        return _without_the_kernel(context, most_concepts, rng)
    # Listing a lattice takes time in proportion to the objects as well.
    affordable = min(most_concepts, most_concepts**2 * 10 // max(1, len(context.objects)))
    try:
        return _from_whole(concept_lattice(context, max_concepts=max(1, affordable)), rng)
    except LimitError:
        return _from_walks(context, most_concepts * _ROW_VISITS_PER_CONCEPT_ALLOWED, rng)


def _without_the_kernel(context: Context, most: int, rng: random.Random) -> LatticeOracle:
    """Loading the compiled kernel would take longer than a quick verification."""
    with suppress(LimitError):
        if len(context.objects) <= most and (
            hasse := small_lattice(context.column_masks, len(context.objects), 0, most)
        ):
            return _from_whole(Lattice(context, hasse, 0, False), rng)
    return _from_walks(context, most * _ROW_VISITS_PER_CONCEPT_ALLOWED, rng)


def _from_whole(lattice: Lattice, rng: random.Random) -> LatticeOracle:
    width = len(lattice.context.attributes)
    intents = bits.to_masks(lattice.intent_rows)
    by_size = sorted(intents, key=int.bit_count)
    # For each attribute, the intents that hold it, the smallest in the lowest bit.
    holders = bits.to_masks(bits.transpose(bits.from_masks(by_size, width), width))
    sample = rng.sample(intents, min(len(intents), _MOST_INTENTS))
    pairs = len(sample) * width
    steps = {}
    for pair in rng.sample(range(pairs), min(pairs, _MOST_STEPS)):
        intent, attribute = sample[pair // width], pair % width
        if not intent >> attribute & 1:
            above = holders[attribute]
            for member in bits.members(intent):
                above &= holders[member]
            steps[intent | 1 << attribute] = by_size[next(bits.members(above))]
    summary = {"complete": True, "concepts": len(lattice), "edges": len(lattice.edges)}
    return LatticeOracle(sample, steps, set(intents).__contains__, summary)


def _from_walks(context: Context, row_visits: int, rng: random.Random) -> LatticeOracle:
    """Climb from random concepts towards the top, by the paper's steps."""
    rows = context.row_masks
    intents: dict[int, None] = {pira.bottom(context).intent: None}
    steps: dict[int, int] = {}
    covers: list[pira.Rectangle] = []
    for _ in range(max(2, min(_MOST_STEPS // 4, row_visits // max(1, len(rows))))):
        concept = rng.choice(covers) if covers else _start(context, rng)
        covers = pira.upper_covers(context, concept)
        intents[concept.intent] = None
        for cover in rng.sample(covers, min(len(covers), 8)):
            intents[cover.intent] = None
            # Nothing lies between the two, so any attribute of the difference leads back down.
            attribute = rng.choice(list(bits.members(concept.intent & ~cover.intent)))
            steps[cover.intent | 1 << attribute] = concept.intent
    return LatticeOracle(
        list(intents),
        steps,
        lambda mask: mask in intents or context.close(mask)[0] == mask,
        {"complete": False, "concepts": len(intents)},
    )


def _start(context: Context, rng: random.Random) -> pira.Rectangle:
    """A low concept, but one with few enough covers, since testing them takes quadratic time."""
    width = len(context.attributes)
    intent = bits.full_mask(width)
    while len(set(map(intent.__and__, context.row_masks))) > _MOST_COVERS:
        intent &= rng.choice(context.row_masks)
    return pira.Rectangle(context.extent(intent), intent)
