"""How to group bits into small counters, so that their sum takes few LUTs in few levels.

Levels matter for area too: a mapper spends LUTs to shorten any tree that it can shorten.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from operator import add
from typing import NamedTuple, Self

Heights = tuple[int, ...]
"""The number of bits in each column."""

FULL_COUNTER = {6: 6, 4: 3}
"""The bits of one column that a counter takes at the least cost for each."""
_LUTS_OF_A_LEVEL = 2.5
_LUTS_OF_A_BIT = {6: 1.25, 4: 2.5}
"""A quarter over the least that it can cost to add a bit, so that the search prefers progress."""
_WIDEST_BEAM = 64
_EFFORT = 4_096
"""Bits times the width of the beam."""
_SEARCHED_HEIGHT = 24


class Group(NamedTuple):
    """A counter. Bits are numbered in the order in which they are given, and then made."""

    inputs: tuple[int, ...]
    columns: range
    """Those of the bits that it makes."""


class Counter(NamedTuple):
    """Adds `shape[i]` bits of the column `column + i`, and gives a bit to each of some columns."""

    column: int
    shape: Heights
    outputs: int


Planner = Callable[[Heights, int], Iterable[Counter]]


class Plan(NamedTuple):
    """Counters so far. The next one takes bits that are `ready`, and not `made` in this level."""

    ready: Heights
    made: Heights
    luts: int = 0
    counters: tuple[Counter, ...] = ()

    @classmethod
    def of(cls, heights: Heights) -> Self:
        return cls(heights, (0,) * len(heights))

    def then(self, counter: Counter) -> Self:
        ready, made = list(self.ready), list(self.made)
        for place, taken in enumerate(counter.shape, counter.column):
            ready[place] -= taken
        for place in range(counter.column, counter.column + counter.outputs):
            made[place] += 1
        luts, counters = self.luts + counter.outputs, (*self.counters, counter)
        return type(self)(tuple(ready), tuple(made), luts, counters)

    def next_level(self) -> Self:
        ready = tuple(map(add, self.ready, self.made))
        return self._replace(ready=ready, made=(0,) * len(ready))

    def choices(self, column: int, lut_size: int) -> list[Counter]:
        """The counters that can start in that column, the largest first."""
        reach = tuple(min(height, lut_size) for height in self.ready[column : column + 3])
        return _counters(column, reach, len(self.ready), lut_size)


@cache
def planned(heights: Heights, lut_size: int) -> tuple[Counter, ...]:
    """A beam search, level by level, until a further level gains nothing."""
    plans, level = [Plan.of(heights)], 0
    beam = max(1, min(_WIDEST_BEAM, _EFFORT // max(1, sum(heights))))
    finished: list[tuple[float, int, tuple[Counter, ...]]] = []
    while True:
        finished += (
            (plan.luts + _LUTS_OF_A_LEVEL * level, level, plan.counters)
            for plan in plans
            if max(plan.ready, default=0) <= 1
        )
        if finished and min(finished)[1] < level:
            return min(finished)[2]
        for column in range(len(heights)):
            plans = _through_column(plans, column, lut_size, beam)
        plans, level = [plan.next_level() for plan in plans], level + 1


def grouped(columns: Sequence[int], lut_size: int, planner: Planner = planned) -> list[Group]:
    """Counters that leave at most one bit in each column, for bits in the given columns.

    >>> grouped([0, 0, 0, 1], 4)
    [Group(inputs=(0, 1, 2, 3), columns=range(0, 3))]
    """
    waiting: list[list[int]] = [[] for _ in range(sum(1 << at for at in columns).bit_length())]
    for number, column in enumerate(columns):
        waiting[column].append(number)
    groups, count = [], len(columns)
    for counter in planner(tuple(map(len, waiting)), lut_size):
        shape = enumerate(counter.shape, counter.column)
        inputs = tuple(waiting[column].pop(0) for column, taken in shape for _ in range(taken))
        groups.append(Group(inputs, range(counter.column, counter.column + counter.outputs)))
        for column in groups[-1].columns:
            waiting[column].append(count)
            count += 1
    return groups


def _through_column(plans: list[Plan], column: int, lut_size: int, beam: int) -> list[Plan]:
    """The best ways to go on with any number of counters that start in this column."""
    full, width = FULL_COUNTER[lut_size], len(plans[0].ready)
    if plans[0].ready[column] > _SEARCHED_HEIGHT:
        plan = plans[0]
        while plan.ready[column] > _SEARCHED_HEIGHT:
            plan = plan.then(Counter(column, (full,), min(full.bit_length(), width - column)))
        plans = [plan]
    longer = plans
    while longer := _ranked(
        (plan.then(counter) for plan in longer for counter in plan.choices(column, lut_size)),
        lut_size,
    )[:beam]:
        plans = plans + longer
    # The lowest column with several bits may not wait, or the search would never end.
    moving = (p for p in plans if p.ready[column] < (full if any(p.made[: column + 1]) else 2))
    return _ranked(moving, lut_size)[:beam]


def _ranked(plans: Iterable[Plan], lut_size: int) -> list[Plan]:
    def outlook(plan: Plan) -> float:
        heights = list(map(add, plan.ready, plan.made))
        return plan.luts + _LUTS_OF_A_BIT[lut_size] * (sum(heights) + heights.count(0))

    distinct: dict[tuple[Heights, Heights], Plan] = {}
    for plan in sorted(plans, key=outlook):
        distinct.setdefault((plan.ready, plan.made), plan)
    return list(distinct.values())


@cache
def _counters(column: int, reach: Heights, width: int, lut_size: int) -> list[Counter]:
    shapes = product(*(range(height, -1, -1) for height in reach))
    return [
        Counter(column, shape, min(most.bit_length(), width - column))
        for shape in shapes
        if shape[0] > 1 and sum(shape) <= lut_size
        for most in [sum(count << place for place, count in enumerate(shape))]
    ]
