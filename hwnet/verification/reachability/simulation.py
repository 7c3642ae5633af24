"""Running a system, with a jump over the steps in which no mark changes."""

import random
from bisect import bisect_right
from collections.abc import Sequence

from hwnet.verification.proof.graph import TRUE
from hwnet.verification.reachability.system import Run, System, controls

_STEPS_REMEMBERED = 4096
_WALKS = 16
_GATES_FOR_A_WALK = 400_000


class Simulator:
    """It runs the counters that the goals depend on."""

    def __init__(self, system: System, goals: Sequence[int]) -> None:
        self.system, self.goals = system, goals
        self.counters = system.influence(goals)
        self.start = [counter.start for counter in self.counters]
        self._levels = [list(counter.marks) for counter in self.counters]
        marks = (mark for counter in self.counters for mark in counter.marks.values())
        graph = system.graph
        self.nodes = graph.cone([*goals, system.assumed, *marks, *controls(self.counters)])
        self._gates = [(2 * node, *gate) for node in self.nodes if (gate := graph.gates[node])]
        used = set(self.nodes)
        self._inputs = [(place, bit) for place, bit in enumerate(system.inputs) if bit >> 1 in used]
        self._known: dict[tuple[int, ...], tuple[bytearray, list[int], list[int]]] = {}

    def hold(self, inputs: int, counts: list[int], most: int) -> tuple[bytearray, int, list[int]]:
        """The truth of each literal, for how many steps it stays so, and the counts after them."""
        key = (*map(bisect_right, self._levels, counts), inputs)
        truth, rising, cleared = self._known.get(key) or self._evaluated(key)
        counts = counts.copy()
        for place in cleared:
            most, counts[place] = 1 if key[place] else most, 0
        for place in rising:
            most = min(most, self._levels[place][key[place]] - counts[place])
        for place in rising:
            counts[place] += most
        return truth, most, counts

    def _evaluated(self, key: tuple[int, ...]) -> tuple[bytearray, list[int], list[int]]:
        truth = bytearray(2 * self.nodes[-1] + 2)
        truth[TRUE] = 1
        for place, bit in self._inputs:
            truth[bit ^ ~key[-1] >> place & 1] = 1
        for counter, reached in zip(self.counters, key, strict=False):
            for place, mark in enumerate(counter.marks.values()):
                truth[mark ^ (place >= reached)] = 1
        for literal, a, b in self._gates:
            truth[literal + 1 - (truth[a] & truth[b])] = 1
        rising, cleared = [], []
        for place, counter in enumerate(self.counters):
            if truth[counter.clear]:
                cleared.append(place)
            elif truth[counter.advance] and key[place] < len(counter.marks):
                rising.append(place)
        if len(self._known) > _STEPS_REMEMBERED:
            self._known.clear()
        self._known[key] = truth, rising, cleared
        return truth, rising, cleared

    def walks(self, changes: Sequence[tuple[int, int]]) -> dict[int, Run]:
        """A run to each goal that random walks meet. A change is a mask, and the bits under it."""
        draw, found = random.Random(0), dict[int, Run]()
        length = min(10 + 6 * len(self.counters), _GATES_FOR_A_WALK // len(self.nodes))
        longest = max((counter.limit for counter in self.counters), default=1)
        for _ in range(_WALKS):
            counts, inputs, run = self.start, 0, Run()
            restless = draw.choice([0.3, 0.6, 0.9])
            for _ in range(length):
                tried = inputs
                while changes and draw.random() < restless:
                    mask, values = draw.choice(changes)
                    tried = tried & ~mask | values
                truth, steps, after = self.hold(tried, counts, draw.choice([1, longest]))
                for goal in self.goals:
                    if truth[goal] and goal not in found:
                        found[goal] = [*run, (tried, 1)]
                if truth[self.system.assumed]:
                    counts, inputs = after, tried
                    run.append((inputs, steps))
        return found
