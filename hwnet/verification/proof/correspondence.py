"""Proving two machines equal from power-up, by the flip-flops that always agree (van Eijk, 2000).

At first all flip-flops are taken to be equal, apart from their first values. A class is split
whenever one cycle can take its members apart. What is left holds by induction. No name is used,
so synthesis may rename, merge, copy and invert flip-flops. It may not move them.
"""

import random
from collections.abc import Mapping, Sequence

from hwnet.base import progress
from hwnet.verification.proof.graph import FALSE, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.proof.simulation import Simulation
from hwnet.verification.proof.sweeping import sat_sweep

_RUNS = 1024
_CONFLICTS_BEFORE_SWEEPING = 200


class Correspondence:
    """Place 0 is the constant 0, and each further one a flip-flop, inverted if it starts at 1."""

    def __init__(
        self, first: Machine, second: Machine, inputs: Mapping[str, Word], deadline: Deadline
    ) -> None:
        self._graph, self._deadline = first.graph, deadline
        self._present, self._leaders = [FALSE], [0]
        """For each place its variable, and the first place of its class."""
        self._sides = [self._cycle(machine, inputs) for machine in (first, second)]
        """Of each machine: its outputs, and then the next value of each of its places."""
        self._outputs = sum(map(len, first.outputs.values()))

    def outputs(self) -> tuple[Word, Word]:
        """Of each machine, in any state of a set that no run leaves."""
        graph, rng = self._graph, random.Random(0)
        with progress.task("matching flip-flops"):
            while True:
                while self._split_by_simulation(rng):
                    self._deadline.check()
                pairs = zip(self._present[1:], self._leaders[1:], strict=True)
                assumed = {own >> 1: self._present[leader] for own, leader in pairs}
                first, second = (graph.substituted(side, assumed) for side in self._sides)
                if self._split_by_sat(first, second, _CONFLICTS_BEFORE_SWEEPING):
                    continue
                second = sat_sweep(graph, second, first, self._deadline)
                if not self._split_by_sat(first, second, None):
                    return first[: self._outputs], second[: self._outputs]

    def _cycle(self, machine: Machine, inputs: Mapping[str, Word]) -> Word:
        starts = machine.first_values()
        present = self._graph.variables(len(starts))
        for variable, start in zip(present, starts, strict=True):
            self._leaders.append(len(self._present) if start is None else 0)
            self._present.append(variable)

        def turned(state: Word) -> Word:
            return [bit ^ (start or 0) for bit, start in zip(state, starts, strict=True)]

        outputs, following = machine.step(turned(present), inputs)
        return [bit for word in outputs.values() for bit in word] + turned(following)

    def _following(self, first: Word, second: Word) -> Word:
        return [FALSE, *first[self._outputs :], *second[self._outputs :]]

    def _split(self, values: Sequence[int]) -> bool:
        """By a value for each place. It says whether any class came apart."""
        before, firsts = self._leaders, dict[tuple[int, int], int]()
        keys = enumerate(zip(before, values, strict=True))
        self._leaders = [firsts.setdefault(key, place) for place, key in keys]
        return self._leaders != before

    def _split_by_simulation(self, rng: random.Random) -> bool:
        drawn = [0, *(rng.getrandbits(_RUNS) for _ in self._present[1:])]
        pairs = zip(self._present, self._leaders, strict=True)
        given = {own >> 1: drawn[leader] for own, leader in pairs}
        simulation = Simulation(self._graph, _RUNS, given, rng)
        return self._split(simulation.signatures(self._following(*self._sides)))

    def _split_by_sat(self, first: Word, second: Word, conflicts: int | None) -> bool:
        following, before = self._following(first, second), self._leaders
        with GraphSolver() as solver:
            solver.encode_cone(self._graph, following)
            signed = [*map(solver.signed, following)]

            def can_hold(*literals: int) -> bool | None:
                self._deadline.check()
                if conflicts:
                    return solver.solve_within(literals, conflicts=conflicts)
                return solver.solve(literals, self._deadline.check)

            for place, own in enumerate(signed):
                # After a split the place may have another leader, which the next round tries.
                other = signed[self._leaders[place]]
                if own != other and (can_hold(own, -other) or can_hold(-own, other)):
                    model = set(solver.model())
                    has_split = self._split([(abs(x) in model) == (x > 0) for x in signed])
                    assert has_split
        return self._leaders != before
