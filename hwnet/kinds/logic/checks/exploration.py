"""A search for traces that take each timer to just before its end, and past it.

It goes breadth first through the program's own definition, and leaps over the steps in which only
counters move. States count as alike if each counter lies between the same two edges.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.base.bits import Booleans, Integers
from hwnet.base.variable import unpacked
from hwnet.kinds.logic.definition.conditions import (
    OffDelay,
    OnDelay,
    Tally,
    Temporal,
    horizon,
    leaves,
)
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.registers import registers_of
from hwnet.verification.steps.specification import Run, Stretch

_NEVER = 2**62
_STATES_AT_ONCE = 24
_IDLE_ROUNDS = 6
_MOST_PROBES = 2048
_LEAST_TAIL, _MOST_TAIL = 4, 200
# A round costs about as much for each test in the program, however many rows it has.
_TESTS_FOR_A_STRETCH = 12
_FEWEST_ROUNDS = 12


def timer_names(program: Logic) -> dict[Temporal, str]:
    names: dict[Temporal, str] = {}
    for operator, rule in program.operators.items():
        if isinstance(operator, OnDelay | OffDelay | Tally) and horizon(operator) > 0:
            word = {OnDelay: "for", OffDelay: "within", Tally: "count to"}[type(operator)]
            name = f"line {rule.line}: {word} {horizon(operator)}"
            earlier = sum(other.partition(" (")[0] == name for other in names.values())
            names[operator] = f"{name} ({earlier + 1})" if earlier else name
    return names


class _Batch(NamedTuple):
    """One step for each row, and for how many steps it could be repeated alike."""

    picks: Integers
    before: Integers
    after: Integers
    answers: Booleans
    regions: Integers
    steps: Integers


class _Node(NamedTuple):
    counts: Integers
    stretch: Stretch | None = None
    parent: "_Node | None" = None

    def path(self) -> Iterator["_Node"]:
        """Back to the first step."""
        node = self
        while node.parent:
            yield node
            node = node.parent


class _Probe(NamedTuple):
    """How an error of one step in a timer would show in a row, and the counts that it would leave.

    The effect is 2 if an output changes at once, and 1 if another operator remembers it.
    """

    effect: int
    row: int
    shadow: Integers


class Exploration:
    def __init__(self, program: Logic, fired: bool, queries: Sequence[int], seed: int) -> None:
        self._program, self._fired, self._queries = program, fired, queries
        self._columns = program.columns([unpacked(program.inputs, query) for query in queries])
        self._chance = np.random.default_rng(seed)
        operators = self._operators = list(program.operators)
        names, places = timer_names(program), {x: place for place, x in enumerate(operators)}
        self._names = [names.get(operator, "") for operator in operators]
        self._ends = np.array([_end(x) if x in names else -_NEVER for x in operators], np.int64)
        self._edges = np.array([*map(_edges, operators)], np.int64).reshape(len(operators), 9)
        self._registers = [
            (places[max(own.operators, key=horizon)], own.limit, own.kind == "within")
            for own in registers_of(operators)
        ]

    def runs(self, count: int, favoured: int) -> list[Run]:
        """Each ends in random steps, in which the first so many queries are favoured."""
        tests = sum(1 for rule in self._program.rules for _ in leaves(rule.condition))
        rounds = _TESTS_FOR_A_STRETCH * count // (tests + len(self._operators) + 1)
        needed, others = self._search(max(_FEWEST_ROUNDS, rounds))
        chosen, covered, total = [], set[int](), 0
        for place, node in enumerate([*needed, *others]):
            if id(node) not in covered and (place < len(needed) or total < count // 2):
                path = list(node.path())
                chosen.append(node)
                covered.update(map(id, path))
                total += len(path) + _LEAST_TAIL
        root = _Node(np.zeros(len(self._operators), np.int64))
        chosen = chosen or [root]
        chosen *= 1 + count // (_MOST_TAIL * len(chosen))
        # Many short runs show what a reset fails to clear.
        left, fresh = max(0, count - total) // 2, [root] * (count // (4 * _LEAST_TAIL))
        ends = self._wander(chosen, _LEAST_TAIL + left // len(chosen), favoured)
        ends += self._wander(fresh or [root], _LEAST_TAIL, favoured)
        return [[x.stretch for x in node.path() if x.stretch][::-1] for node in ends]

    def _wander(self, nodes: list[_Node], steps: int, favoured: int) -> list[_Node]:
        picks = self._any(len(nodes), favoured)
        for _ in range(steps):
            changes = self._chance.random(len(nodes)) < 0.6
            picks = np.where(changes, self._any(len(nodes), favoured), picks)
            batch = self._step(np.array([node.counts for node in nodes]), picks)
            nodes = [self._child(node, batch, row, 1) for row, node in enumerate(nodes)]
        return nodes

    def _any(self, count: int, favoured: int) -> Integers:
        limits = self._chance.choice([favoured or len(self._queries), len(self._queries)], count)
        return self._chance.integers(limits)

    def _search(self, rounds: int) -> tuple[list[_Node], list[_Node]]:
        """The best way that was found to each side of each timer's end, and other new events."""
        width, tried = len(self._operators), min(len(self._queries), 128)
        waiting, highest = deque([_Node(np.zeros(width, np.int64))]), np.zeros(width, np.int64)
        states, events, idle = set[int](), set[int](), 0
        probes: dict[tuple[int, int], _Probe] = {}
        best: dict[tuple[int, int], _Node] = {}
        others: list[_Node] = []
        weights = self._chance.integers(2**62, size=width + len(self._program.rules) + 1024)
        while waiting and rounds and idle < _IDLE_ROUNDS:
            parents = [waiting.popleft() for _ in range(min(len(waiting), _STATES_AT_ONCE))]
            picks = np.tile(self._chance.permutation(len(self._queries))[:tried], len(parents))
            batch = self._step(np.repeat([x.counts for x in parents], tried, axis=0), picks)
            reached = batch.before + (batch.after - batch.before) * batch.steps[:, None]
            shown = batch.answers @ np.resize(weights[width:], batch.answers.shape[1])
            kinds = 3 * batch.regions + np.sign(batch.after - batch.before)
            new_events = _new_rows((kinds + 2) * weights[:width] + shown[:, None], events)
            # A counter that needs changing inputs stays in one region while it climbs.
            climbing = np.where(batch.before <= self._ends, reached, 0)
            records = climbing.argmax(axis=0)[climbing.max(axis=0) > highest].tolist()
            highest = np.maximum(highest, climbing.max(axis=0))
            places = self._regions(reached) + 16 * np.where(climbing == highest, highest, 0)
            new_states = _new_rows((places @ weights[:width])[:, None], states)
            probes |= (better := self._better_ends(batch, probes))
            # The last of these is followed up first.
            urgent = [*new_events, *(probe.row for probe in better.values()), *records]
            nodes = {
                row: self._child(parents[row // tried], batch, row, int(batch.steps[row]))
                for row in sorted({*urgent, *new_states[: 4 * _STATES_AT_ONCE]})
            }
            best |= {side: nodes[probe.row] for side, probe in better.items()}
            others += (nodes[row] for row in new_events)
            waiting.extendleft(nodes.pop(row) for row in [*dict.fromkeys(urgent[::-1])][::-1])
            waiting.extend(nodes.values())
            rounds, idle = rounds - 1, 0 if urgent else idle + 1
        return [self._exposed(node, probes[side]) for side, node in best.items()], others

    def _exposed(self, node: _Node, probe: _Probe) -> _Node:
        """A few steps on, with the inputs that best bring an error out to the outputs."""
        picks, shadow = np.arange(len(self._queries)), probe.shadow
        for _ in range(_LEAST_TAIL if probe.effect == 1 else 0):
            right, wrong = (
                self._step(np.tile(counts, (len(picks), 1)), picks)
                for counts in (node.counts, shadow)
            )
            shows = (right.answers != wrong.answers).any(axis=1)
            row = int((shows if shows.any() else (right.after != wrong.after).sum(axis=1)).argmax())
            node, shadow = self._child(node, right, row, 1), wrong.after[row]
            if shows.any():
                break
        return node

    def _better_ends(
        self, batch: _Batch, best: dict[tuple[int, int], _Probe]
    ) -> dict[tuple[int, int], _Probe]:
        """By the timer, and by whether the step is its end or the one before."""
        sides = self._ends - batch.before
        rows, timers = np.nonzero((sides >= 0) & (sides <= 1) & (batch.after > batch.before))
        settled = np.zeros((len(self._ends), 2), np.bool_)
        for side, probe in best.items():
            settled[side] = probe.effect == 2
        is_open = np.flatnonzero(~settled[timers, sides[rows, timers]])
        is_open = self._chance.permutation(is_open)[:_MOST_PROBES]
        rows, timers, probes = rows[is_open], timers[is_open], np.arange(len(is_open))
        if not len(rows):
            return {}
        shifted, sides = batch.before[rows], sides[rows, timers]
        shifted[probes, timers] += 2 * sides - 1
        probed = self._step(shifted, batch.picks[rows])
        remembers = probed.after != batch.after[rows]
        remembers[probes, timers] = False
        shows = (probed.answers != batch.answers[rows]).any(axis=1)
        effects = np.where(shows, 2, remembers.any(axis=1))
        better: dict[tuple[int, int], _Probe] = {}
        found = np.column_stack([rows, timers, sides, effects]).tolist()
        for (row, timer, place, effect), shadow in zip(found, probed.after, strict=True):
            known = better.get((timer, place)) or best.get((timer, place))
            if not known or effect > known.effect:
                better[timer, place] = _Probe(effect, row, shadow)
        return better

    def _step(self, before: Integers, picks: Integers) -> _Batch:
        inputs = {name: column[picks] for name, column in self._columns.items()}
        counts = dict(zip(self._operators, before.T, strict=True))
        truths, state = self._program.step(inputs, counts)
        after = np.array([*state.values()], np.int64).reshape(len(state), len(picks)).T
        outputs = [truths.values[output.name] for output in self._program.outputs]
        answers = np.column_stack([*outputs, truths.fired] if self._fired else outputs)
        regions = self._regions(before)
        room = self._edges[np.arange(len(state)), regions] - before
        steps = np.where(after > before, room, np.where(after < before, 1, _NEVER))
        steps = steps.min(axis=1, initial=_NEVER)
        return _Batch(picks, before, after, answers, regions, np.where(steps > 2**60, 1, steps))

    def _regions(self, counts: Integers) -> Integers:
        regions = np.zeros_like(counts)
        for edges in self._edges.T:
            regions += counts >= edges
        return regions

    def _child(self, parent: _Node, batch: _Batch, row: int, steps: int) -> _Node:
        before, change = batch.before[row], batch.after[row] - batch.before[row]
        counts, ending = before + steps * change, (before == self._ends) & (change > 0)
        stretch = Stretch(
            self._queries[batch.picks[row]],
            steps,
            bits.mask_of(np.flatnonzero(batch.answers[row]).tolist()),
            parent.stretch.after if parent.stretch else (0,) * len(self._registers),
            self._in_registers(counts.tolist()),
            tuple(self._names[place] for place in np.flatnonzero(ending)),
        )
        return _Node(counts, stretch, parent)

    def _in_registers(self, counts: list[int]) -> tuple[int, ...]:
        counted = ((counts[place], limit, down) for place, limit, down in self._registers)
        return tuple(n and max(0, top + 1 - n) if down else min(n, top) for n, top, down in counted)


def _end(operator: Temporal) -> int:
    """Its count before the step at which it changes for the last time."""
    return horizon(operator) + isinstance(operator, OffDelay) - isinstance(operator, Tally)


def _edges(operator: Temporal) -> list[int]:
    """Nine counts, among them all at which it may act otherwise than at one less."""
    ends = [_end(operator), *([operator.low - 1] if isinstance(operator, Tally) else [])]
    edges = sorted(edge for edge in {1, 2, *(x + d for x in ends for d in (-1, 0, 1))} if edge > 0)
    return (edges + [_NEVER] * 9)[:9]


def _new_rows(keys: Integers, seen: set[int]) -> list[int]:
    """For each key that has not been seen, a row that has it."""
    values, places = np.unique(keys, return_index=True)
    rows = dict(zip(values.tolist(), (places // keys.shape[1]).tolist(), strict=True))
    fresh = sorted({rows[key] for key in rows.keys() - seen})
    seen.update(rows)
    return fresh
