"""Inputs that can tell a wrong closure core from a right one.

Uniformly random inputs nearly always close to everything, and test nothing. In a context's network,
one wrong weight at (object, attribute) shows on the attribute alone, on the object's row, or on
that row with the attribute flipped.
In a rule's neuron it shows on the premise, or on one attribute less.
"""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, count, cycle, islice
from typing import NamedTuple

from hwnet import bits
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules

_RANDOM_DRAWS = 300
_MOST_GROWTH_STEPS = 128


class Stimuli(NamedTuple):
    """`essential` find nearly every wrong weight and `neighbours` the rest; `endless` is random."""

    essential: Iterable[int]
    neighbours: Iterable[int]
    endless: Iterator[int]
    wanted: int


def context_stimuli(context: Context, chance: random.Random) -> Stimuli:
    width = len(context.attributes)
    rows = _shuffled(dict.fromkeys(context.row_masks), chance)
    # Each round gives every row another of the attributes that it lacks.
    order = _shuffled(range(width), chance)
    larger = (
        row | 1 << attribute
        for turn in range(width)
        for place, row in enumerate(rows)
        if not row >> (attribute := order[(place + turn) % width]) & 1
    )
    # These matter only for a row that the others make redundant.
    smaller = (row ^ 1 << attribute for row in rows for attribute in bits.members(row))

    def draw() -> int:
        row = chance.choice(rows) if rows else 0
        if chance.random() < 0.3 and rows:
            return row & chance.choice(rows)
        return _part_of(row, chance) | _few(width, chance, most=1)

    essential = interleave(rows, _single_attributes(width, chance))
    wanted = width + len(rows) * (1 + width) + _RANDOM_DRAWS
    endless = interleave((draw() for _ in count()), _sparse_sets(width, chance))
    return Stimuli(essential, chain(larger, smaller), endless, wanted)


def rule_stimuli(rules: Rules, chance: random.Random) -> Stimuli:
    width = len(rules.attributes)
    premises = _shuffled(dict.fromkeys(bits.mask_of(rule.premise) for rule in rules.rules), chance)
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
        for other in _shuffled(bits.members(harmless), chance)[:_MOST_GROWTH_STEPS]:
            if not grown >> other & 1:
                closed, _ = rules.close(grown | 1 << other)
                grown = grown if closed >> attribute & 1 else closed
        return grown

    def draw() -> int:
        seed = chance.choice(premises) if premises else 0
        closed, _ = rules.close(_part_of(seed, chance) | _few(width, chance, most=2))
        return closed | _few(width, chance, most=1)

    attributes = _shuffled(range(width), chance)
    rows = map(large_without, attributes)
    essential = interleave(_single_attributes(width, chance), premises, rows)
    more_rows = (large_without(a) | _few(width, chance, most=1) for a in cycle(attributes))
    draws = interleave((draw() for _ in count()), _sparse_sets(width, chance))
    endless = (next(more_rows if turn % 4 == 3 else draws) for turn in count())
    wanted = 2 * width + len(premises) + sum(map(int.bit_count, premises)) + 4 * _RANDOM_DRAWS
    return Stimuli(essential, neighbours, endless, wanted)


def interleave(*streams: Iterable[int]) -> Iterator[int]:
    """One from each in turn, until all have ended.

    >>> list(interleave([1, 2, 3], [4], [5, 6]))
    [1, 4, 5, 2, 6, 3]
    """
    running = [iter(stream) for stream in streams]
    while running:
        for stream in list(running):
            item = next(stream, None)
            if item is None:
                running.remove(stream)
            else:
                yield item


def first_distinct(
    stream: Iterable[int], wanted: int, width: int, chance: random.Random
) -> list[int]:
    """That many distinct inputs. Where the stream repeats itself too much, any others fill up."""
    wanted = min(wanted, 1 << width)
    if 1 << width <= 4 * wanted:
        others: Iterable[int] = _shuffled(range(1 << width), chance)
        patience = min(4 * wanted, 4000) if wanted == 1 << width else 4 * wanted
    else:
        others = (chance.getrandbits(width) & chance.getrandbits(width) for _ in range(4 * wanted))
        others = chain(others, (chance.getrandbits(width) for _ in count()))
        patience = 4 * wanted
    found: dict[int, None] = {}
    for query in chain(islice(stream, patience), others):
        found[query] = None
        if len(found) == wanted:
            break
    return list(found)


def _single_attributes(width: int, chance: random.Random) -> Iterator[int]:
    yield from (0, bits.full_mask(width))
    yield from (1 << attribute for attribute in _shuffled(range(width), chance))


def _sparse_sets(width: int, chance: random.Random) -> Iterator[int]:
    return (_few(width, chance, most=4) for _ in count())


def _few(width: int, chance: random.Random, most: int) -> int:
    return bits.mask_of(chance.randrange(width) for _ in range(chance.randint(0, most)))


def _part_of(mask: int, chance: random.Random) -> int:
    for _ in range(chance.randint(1, 3)):
        mask &= chance.getrandbits(mask.bit_length())
    return mask


def _shuffled(items: Iterable[int], chance: random.Random) -> list[int]:
    shuffled = list(items)
    chance.shuffle(shuffled)
    return shuffled
