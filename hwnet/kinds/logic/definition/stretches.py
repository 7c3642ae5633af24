"""One long trace by the definition, with a jump over the steps in which only counters move."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base.variable import Values
from hwnet.kinds.logic.definition.conditions import OffDelay, OnDelay, State, Tally, Temporal
from hwnet.kinds.logic.definition.program import Logic, Truths

Trace = Sequence[tuple[Values, int]]
"""The inputs from step 0 on, each with the number of steps for which they are held."""

_STEPS_REMEMBERED = 4096


class Stretch(NamedTuple):
    """Steps with the same truths. `counts` is the state before the first, for `state_of`."""

    truths: Truths
    steps: int
    counts: list[int]


def state_of(program: Logic, counts: Sequence[int]) -> State:
    return dict(zip(program.operators, np.array(counts, np.int64)[:, None], strict=True))


def stretches(program: Logic, trace: Iterable[tuple[Values, int]]) -> Iterator[Stretch]:
    edges = [edges_of(operator) for operator in program.operators]
    counts = [0] * len(edges)
    # For an input and the ranges that the counts are in: the truths, and the counts that change.
    known: dict[tuple[int, ...], tuple[Truths, list[int], dict[int, int]]] = {}
    for query, left in trace:
        given = [query[variable.name] for variable in program.inputs]
        while left:
            key = (*map(bisect_right, edges, counts), *given)
            if key not in known:
                if len(known) > _STEPS_REMEMBERED:
                    known.clear()
                truths, state = program.step(program.columns([query]), state_of(program, counts))
                after = [int(state[operator][0]) for operator in program.operators]
                known[key] = (
                    truths,
                    [place for place, count in enumerate(after) if count > counts[place]],
                    {place: count for place, count in enumerate(after) if count < counts[place]},
                )
            truths, rising, restarted = known[key]
            steps = 1 if restarted else left
            for place in rising:
                if key[place] < len(edges[place]):
                    steps = min(steps, edges[place][key[place]] - counts[place])
            yield Stretch(truths, steps, counts)
            counts, left = counts.copy(), left - steps
            for place in rising:
                counts[place] += steps
            for place, count in restarted.items():
                counts[place] = count


def edges_of(operator: Temporal) -> list[int]:
    """The counts at which it may act otherwise than at one less. It restarts at 0 or 1."""
    edges = {1, 2}
    match operator:
        case OnDelay(_, steps) | OffDelay(_, steps):
            edges |= {steps, steps + 1}
        case Tally(_, _, low, high):
            edges |= {low - 1, low} if high is None else {low - 1, low, high, high + 1}
    return sorted(edges)
