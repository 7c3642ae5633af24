"""Following sums through a core's counters, which SAT alone cannot do beyond a few bits.

The definition's sum is written as the counters that a hint lists, if they add up to that sum.
Stage by stage, the core's gates that are proved equal to their bits become cut points.
If the core has other counters, few gates do, and the sums are no less right.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from hwnet.base import bits
from hwnet.bundle.hints import Addend, Counter, SumHint
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.sweeping import CutPoints

_MOST_COLUMNS = 64
_WIDEST_TABLE = 6


class Bit(NamedTuple):
    literal: int
    column: int


class VoteSum(NamedTuple):
    """A class's votes are its addends less `deficit`. The counters use each bit at most once."""

    addends: Sequence[Addend]
    counters: Sequence[Counter] = ()

    @classmethod
    def of(cls, votes: Mapping[int, int], hint: SumHint | None = None) -> Self:
        """From each member's vote, and in the way of the hint if that gives the same sum."""
        if hint and _are_the_votes(hint.addends, votes):
            hinted = cls(hint.addends, hint.counters)
            if hinted._loses_nothing():
                return hinted
        return cls(
            [
                Addend(member, column, vote < 0)
                for member, vote in votes.items()
                for column in bits.members(abs(vote))
            ]
        )

    @property
    def most(self) -> int:
        return sum(1 << addend.column for addend in self.addends)

    @property
    def deficit(self) -> int:
        return sum(addend.inverted << addend.column for addend in self.addends)

    def bits(self, fires: Word) -> list[Bit]:
        return [Bit(fires[x.member] ^ x.inverted, x.column) for x in self.addends]

    def stages(self) -> dict[int, dict[int, Counter]]:
        """For each stage from 1, its counters by the number of their first bit."""
        depths = [0] * len(self.addends)
        stages: dict[int, dict[int, Counter]] = defaultdict(dict)
        for counter in self.counters:
            depth = 1 + max(depths[number] for number in counter.inputs)
            stages[depth][len(depths)] = counter
            depths += [depth] * (counter.stop - counter.start)
        return stages

    def _loses_nothing(self) -> bool:
        # Each bit is a digit of a number, an addend or a counter's total, whose most is known.
        most = [1 << addend.column for addend in self.addends]
        unused = {bit: (bit, addend.column) for bit, addend in enumerate(self.addends)}
        count, width = len(unused), self.most.bit_length()
        for counter in self.counters:
            taken = [unused.pop(bit) for bit in counter.inputs if bit in unused]
            if not 0 < len(taken) == len(counter.inputs):
                return False
            parts: dict[int, int] = defaultdict(int)
            for number, column in taken:
                parts[number] += 1 << column
            most.append(sum(min(part, most[number]) for number, part in parts.items()))
            # No part of the sum is greater than the whole, so none needs more than its width.
            lowest, needed = min(column for _, column in taken), min(width, most[-1].bit_length())
            if not (0 <= counter.start <= lowest and needed <= counter.stop <= width):
                return False
            columns = range(counter.start, counter.stop)
            unused.update(enumerate(((len(most) - 1, column) for column in columns), count))
            count += len(columns)
        return True


def _are_the_votes(addends: Iterable[Addend], votes: Mapping[int, int]) -> bool:
    left = dict(votes)
    for addend in addends:
        if addend.member not in left or not 0 <= addend.column < _MOST_COLUMNS:
            return False
        left[addend.member] -= (-1 if addend.inverted else 1) << addend.column
    return not any(left.values())


def follow_counters(cuts: CutPoints, sums: Sequence[VoteSum], fires: Word) -> list[Word]:
    """A word for each sum, of which the roots of `cuts` are left a function if all goes well."""
    graph, widths = cuts.graph, [total.most.bit_length() for total in sums]
    plans = [total.stages() for total in sums]
    held = [dict(enumerate(total.bits(fires))) for total in sums]
    for stage in range(1, 1 + max(map(len, plans))):
        made = [
            (own, number, bit)
            for own, plan in zip(held, plans, strict=True)
            for first, counter in plan.get(stage, {}).items()
            for number, bit in enumerate(
                _outputs(graph, [own.pop(n) for n in counter.inputs], counter), first
            )
        ]
        literals = cuts.merge([bit.literal for *_, bit in made])
        for (own, number, bit), literal in zip(made, literals, strict=True):
            own[number] = Bit(literal, bit.column)
    words = [added(graph, own.values(), width) for own, width in zip(held, widths, strict=True)]
    if all(len(own) <= width for own, width in zip(held, widths, strict=True)):
        return words
    # The hint has left some adding to do, whose result the core may still have.
    merged = iter(cuts.merge([bit for word in words for bit in word]))
    return [[next(merged) for _ in word] for word in words]


def _outputs(graph: Graph, taken: Sequence[Bit], counter: Counter) -> Iterable[Bit]:
    columns = range(counter.start, counter.stop)
    if len(taken) <= _WIDEST_TABLE:
        return _counted(graph, taken, columns)
    return map(Bit, added(graph, taken, counter.stop)[counter.start :], columns)


def _counted(graph: Graph, taken: Sequence[Bit], columns: Iterable[int]) -> Iterator[Bit]:
    """Some bits of the sum, by asking each addend in turn."""
    known: dict[tuple[int, int, int], int] = {}

    def digit(column: int, count: int, so_far: int) -> int:
        if not count:
            return so_far >> column & 1
        if (column, count, so_far) not in known:
            literal, place = taken[count - 1]
            then, otherwise = (digit(column, count - 1, so_far + n) for n in (1 << place, 0))
            known[column, count, so_far] = graph.select(literal, then, otherwise)
        return known[column, count, so_far]

    return (Bit(digit(column, len(taken), 0), column) for column in columns)


def added(graph: Graph, given: Iterable[Bit], width: int) -> Word:
    """A sum that fits in the width, by plain full adders."""
    columns: list[list[int]] = [[] for _ in range(width + 1)]
    for bit in sorted(given):
        columns[bit.column].append(bit.literal)
    for column, following in pairwise(columns):
        while len(column) > 1:
            first, second, *third = column[:3]
            low, carry, *_ = graph.add(graph.add([first], [second]), third)
            column[:] = [*column[3:], low]
            following.append(carry)
    return [column[0] if column else FALSE for column in columns[:width]]
