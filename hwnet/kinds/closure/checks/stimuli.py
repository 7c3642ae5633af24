"""Inputs that can tell a wrong closure core from a right one.

Uniformly random inputs nearly always close to everything, and test nothing. In a context's network,
one wrong weight at (object, attribute) shows on the attribute alone, on the object's row, or on
that row with the attribute flipped.
In a rule's neuron it shows on the premise, or on one attribute less.
"""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, count, cycle
from typing import NamedTuple

from hwnet.base import bits
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.stimuli import interleave, shuffled

_RANDOM_DRAWS = 300
_MOST_GROWTH_STEPS = 128


class Stimuli(NamedTuple):
    """`essential` find nearly every wrong weight and `neighbours` the rest; `endless` is random."""

    essential: Iterable[int]
    neighbours: Iterable[int]
    endless: Iterator[int]
    complete: int


def context_stimuli(context: Context, rng: random.Random) -> Stimuli:
    width = len(context.attributes)
    rows = shuffled(dict.fromkeys(context.row_masks), rng)
    # Each round gives every row another of the attributes that it lacks.
    order = shuffled(range(width), rng)
    larger = (
        row | 1 << attribute
        for turn in range(width)
        for place, row in enumerate(rows)
        if not row >> (attribute := order[(place + turn) % width]) & 1
    )
    # These matter only for a row that the others make redundant.
    smaller = (row ^ 1 << attribute for row in rows for attribute in bits.members(row))

    def draw() -> int:
        row = rng.choice(rows) if rows else 0
        if rng.random() < 0.3 and rows:
            return row & rng.choice(rows)
        return _part_of(row, rng) | _few(width, rng, most=1)

    essential = interleave(rows, _single_attributes(width, rng))
    complete = width + len(rows) * (1 + width) + _RANDOM_DRAWS
    endless = interleave((draw() for _ in count()), _sparse_sets(width, rng))
    return Stimuli(essential, chain(larger, smaller), endless, complete)


def rule_stimuli(rules: Rules, rng: random.Random) -> Stimuli:
    width = len(rules.attributes)
    premises = shuffled(dict.fromkeys(bits.mask_of(rule.premise) for rule in rules.rules), rng)
    neighbours = (premise ^ 1 << member for premise in premises for member in bits.members(premise))

    @cache
    def implying() -> list[int]:
        """For each attribute, those that give it on their own."""
        closures = [rules.close(1 << attribute)[0] for attribute in range(width)]
        return bits.to_masks(bits.transpose(bits.from_masks(closures, width), width))

    def large_without(attribute: int) -> int:
        """A closed set that lacks the attribute and tends to be maximal: a context's row."""
        harmless = bits.full_mask(width) & ~implying()[attribute]
        if not rules.close(harmless)[0] >> attribute & 1:
            return harmless
        grown = 0
        for other in shuffled(bits.members(harmless), rng)[:_MOST_GROWTH_STEPS]:
            if not grown >> other & 1:
                closed, _ = rules.close(grown | 1 << other)
                grown = grown if closed >> attribute & 1 else closed
        return grown

    def draw() -> int:
        seed = rng.choice(premises) if premises else 0
        closed, _ = rules.close(_part_of(seed, rng) | _few(width, rng, most=2))
        return closed | _few(width, rng, most=1)

    attributes = shuffled(range(width), rng)
    rows = map(large_without, attributes)
    essential = interleave(_single_attributes(width, rng), premises, rows)
    more_rows = (large_without(a) | _few(width, rng, most=1) for a in cycle(attributes))
    draws = interleave((draw() for _ in count()), _sparse_sets(width, rng))
    endless = (next(more_rows if turn % 4 == 3 else draws) for turn in count())
    complete = 2 * width + len(premises) + sum(map(int.bit_count, premises)) + 4 * _RANDOM_DRAWS
    return Stimuli(essential, neighbours, endless, complete)


def examples(source: Context | Rules, rng: random.Random) -> Iterator[int]:
    """Sets near each row or premise in turn. They are quick to draw, and few of them test much."""
    width = len(source.attributes)
    size = len(source.objects if isinstance(source, Context) else source.rules)
    attributes, places = rng.sample(range(width), width), rng.sample(range(size), size)
    yield from (0, bits.full_mask(width))
    for turn in count():
        seed = 0
        if size and isinstance(source, Context):
            seed = bits.to_masks(source.rows[[places[turn % size]]])[0]
        elif size and isinstance(source, Rules):
            seed = bits.mask_of(source.rules[places[turn % size]].premise)
        one = 1 << attributes[turn % width]
        yield from (seed, seed & rng.getrandbits(width), seed | one, one)


def _single_attributes(width: int, rng: random.Random) -> Iterator[int]:
    yield from (0, bits.full_mask(width))
    yield from (1 << attribute for attribute in shuffled(range(width), rng))


def _sparse_sets(width: int, rng: random.Random) -> Iterator[int]:
    return (_few(width, rng, most=4) for _ in count())


def _few(width: int, rng: random.Random, most: int) -> int:
    return bits.mask_of(rng.randrange(width) for _ in range(rng.randint(0, most)))


def _part_of(mask: int, rng: random.Random) -> int:
    for _ in range(rng.randint(1, 3)):
        mask &= rng.getrandbits(mask.bit_length())
    return mask
