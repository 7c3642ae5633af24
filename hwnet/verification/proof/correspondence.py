"""Proving two machines equal for all time, by the flip-flops that always agree (van Eijk, 2000).

At first all flip-flops are taken to be equal, apart from their first values. A class is split
whenever one cycle can take its members apart. What is left holds by induction. No name is used,
so synthesis may rename, merge, copy and invert flip-flops. It may not move them.
"""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from hwnet.base import bits, progress
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.proof.simulation import Simulation
from hwnet.verification.proof.sweeping import sat_sweep

_RUNS = 1024
_CONFLICTS_BEFORE_SWEEPING = 200


class Side(NamedTuple):
    """One cycle of a machine, from the variables `present`. Equal `starts` are equal at first."""

    present: Word
    starts: Word
    following: Word
    outputs: Word

    @classmethod
    def from_power_up(cls, machine: Machine, inputs: Mapping[str, Word]) -> Self:
        present, values = machine.any_state({}), machine.first_values()
        starts = [own if x is None else x for own, x in zip(present, values, strict=True)]
        outputs, following = machine.step(present, inputs)
        return cls(present, starts, following, [bit for word in outputs.values() for bit in word])


class Correspondence:
    """Place 0 is the constant 0, and each further one a flip-flop, inverted if its start is."""

    def __init__(
        self,
        graph: Graph,
        first: Side,
        second: Side,
        deadline: Deadline,
        invariant: int = TRUE,
        watched: Sequence[int] = (),
    ) -> None:
        """The caller must show that the invariant always holds."""
        self._graph, self._deadline, self._outputs = graph, deadline, len(first.outputs)
        self._sides = [x.outputs + _turned(x.following, x.starts) for x in (first, second)]
        """Of each machine: its outputs, and then the next value of each of its places."""
        starts, firsts = [FALSE, *first.starts, *second.starts], dict[int, int]()
        self._present = _turned([FALSE, *first.present, *second.present], starts)
        self._leaders = [firsts.setdefault(x >> 1, place) for place, x in enumerate(starts)]
        """For each place, the first place of its class."""
        self._given = [invariant, *watched]
        self.invariant, self._watched = invariant, list(watched)
        """These two in the variables that `outputs` are in."""
        self.witnesses: list[int] = []
        """The values of `watched` in the rare cycles that split a class and took the solver."""

    def outputs(self) -> tuple[Word, Word]:
        """Of each machine, in any state of a set that no run leaves."""
        graph, rng = self._graph, random.Random(0)
        with progress.task("matching flip-flops"):
            while True:
                while self._split_by_simulation(rng):
                    self._deadline.check()
                pairs = zip(self._present[1:], self._leaders[1:], strict=True)
                assumed = {own >> 1: self._present[leader] ^ own & 1 for own, leader in pairs}
                first, second = (graph.substituted(side, assumed) for side in self._sides)
                self.invariant, *self._watched = graph.substituted(self._given, assumed)
                if self._split_by_sat(first, second, _CONFLICTS_BEFORE_SWEEPING):
                    continue
                second = sat_sweep(graph, second, first, self._deadline)
                if not self._split_by_sat(first, second, None):
                    return first[: self._outputs], second[: self._outputs]

    def _following(self, first: Word, second: Word) -> Word:
        return [FALSE, *first[self._outputs :], *second[self._outputs :]]

    def _split(self, values: Sequence[int]) -> bool:
        """By a value for each place. It says whether any class came apart."""
        before, firsts = self._leaders, dict[tuple[int, int], int]()
        keys = enumerate(zip(before, values, strict=True))
        self._leaders = [firsts.setdefault(key, place) for place, key in keys]
        return self._leaders != before

    def _split_by_simulation(self, rng: random.Random) -> bool:
        def draw() -> int:
            """Half of the runs have mostly ones, as the carry into a counter's high bit needs."""
            even, dense = rng.getrandbits(_RUNS), rng.getrandbits(_RUNS // 2)
            return even | dense | rng.getrandbits(_RUNS // 2) | rng.getrandbits(_RUNS // 4)

        drawn, ones = [0, *(draw() for _ in self._present[1:])], bits.full_mask(_RUNS)
        pairs = zip(self._present, self._leaders, strict=True)
        given = {own >> 1: drawn[leader] ^ (ones if own & 1 else 0) for own, leader in pairs}
        simulation = Simulation(self._graph, _RUNS, given, rng)
        allowed = simulation[self._given[0]]
        following = simulation.signatures(self._following(*self._sides))
        return self._split([signature & allowed for signature in following])

    def _split_by_sat(self, first: Word, second: Word, conflicts: int | None) -> bool:
        following, before = self._following(first, second), self._leaders
        with GraphSolver() as solver:
            solver.encode_cone(self._graph, [*following, *self._watched, self.invariant])
            solver.add_clause([solver.signed(self.invariant)])
            signed = [*map(solver.signed, following)]
            watched = [*map(solver.signed, self._watched)]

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
                    ones = (at for at, x in enumerate(watched) if (abs(x) in model) == (x > 0))
                    self.witnesses.append(bits.mask_of(ones))
        return self._leaders != before


def _turned(literals: Word, starts: Word) -> Word:
    return [bit ^ start & 1 for bit, start in zip(literals, starts, strict=True)]
