"""From constraints to their diagram in a given order, layer by layer from the top.

A node is what is left of the constraints once the variables above it have values. Unit
propagation ends most dead ends early, and makes most equal remainders look equal.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.constraints.components import Component
from hwnet.constraints.diagram import REJECT, Diagram, reduced

_STEPS_PER_STATE = 30

Tally = tuple[int, int] | None
"""The true weight that a gate still needs, and the false weight that it can still bear."""


class _State(NamedTuple):
    """`unmet` has a bit for each long clause, the other masks for each variable and gate.

    What is neither `free` nor forced to be `true` or `false` has been passed. A gate has no tally
    once it is decided, or no longer matters.
    """

    unmet: int
    free: int
    true: int
    false: int
    tallies: tuple[Tally, ...]


def diagram_in_order(component: Component, order: Sequence[int], most: int) -> Diagram | None:
    """None if the search is set to pass `most` states. The component must be satisfiable."""
    search = _Search(component)
    states = [search.start]
    layers = []
    count, most_steps = 0, _STEPS_PER_STATE * max(most, 100_000)
    for depth, number in enumerate(order):
        # A wide layer far from the end has many like it to come.
        repeats = 1 + min(50, (len(order) - depth) // 20)
        following: dict[_State, int] = {}
        children = []
        for state in states:
            for literal in (-number, number):
                child = search.decided(state, literal)
                children.append(following.setdefault(child, len(following)) if child else REJECT)
            if count + repeats * len(following) > most or search.steps > most_steps:
                return None
        layers.append(np.array(children).reshape(-1, 2))
        states = list(following)
        count += len(states)
    return reduced([component.variables[number - 1] for number in order], layers)


class _Search:
    def __init__(self, component: Component) -> None:
        self.steps = 0
        self._gates = component.gates
        self._first_gate = len(component.variables) + 1
        self._implied: dict[int, list[int]] = defaultdict(list)
        self._meets: dict[int, int] = defaultdict(int)
        self._long: list[tuple[int, int]] = []
        units: list[int] = []
        for clause in component.clauses:
            if len(clause) == 1:
                units += clause
            elif len(clause) == 2 and max(map(abs, clause)) < self._first_gate:
                self._implied[-clause[0]].append(clause[1])
                self._implied[-clause[1]].append(clause[0])
            else:
                for literal in clause:
                    self._meets[literal] |= 1 << len(self._long)
                positive = bits.mask_of(literal for literal in clause if literal > 0)
                self._long.append((bits.mask_of(map(abs, clause)), positive))
        self._readers: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for index, gate in enumerate(self._gates):
            for literal, weight in zip(gate.literals, gate.weights, strict=True):
                self._readers[abs(literal)].append((index, literal, weight))
        self._reads = [bits.mask_of(map(abs, gate.literals)) for gate in self._gates]

        tallies = tuple((g.threshold, sum(g.weights) - g.threshold) for g in self._gates)
        free = bits.full_mask(self._first_gate + len(self._gates))
        start = self._propagate(_State(bits.full_mask(len(self._long)), free, 0, 0, tallies), units)
        assert start
        self.start = start

    def decided(self, state: _State, literal: int) -> _State | None:
        """The state once the literal's variable is passed, or None if that breaks a clause."""
        literals, tallies = [literal], state.tallies
        if tallies:
            counted = list(tallies)
            for known in literals:  # a queue: gates join it as they are decided
                literals += self._count(counted, known)
            tallies = tuple(counted)
        passed = bits.mask_of(map(abs, literals))
        forced = self._propagate(state, literals)
        if not forced:
            return None
        unmet, free, true, false, _ = forced
        following = _State(unmet, free, true & ~passed, false & ~passed, tallies)
        return self._without_idle_gates(following) if tallies else following

    def _propagate(self, state: _State, literals: list[int]) -> _State | None:
        """Unit propagation. It uses up the list."""
        unmet, free, true, false, tallies = state
        while literals:
            self.steps += 1
            literal = literals.pop()
            bit = 1 << abs(literal)
            if not free & bit:
                if bit & (false if literal > 0 else true):
                    return None
                continue
            free ^= bit
            if literal > 0:
                true |= bit
            else:
                false |= bit
            literals += self._implied[literal]
            unmet &= ~self._meets[literal]
            for index in bits.members(unmet & self._meets[-literal]):
                self.steps += 1
                members, positive = self._long[index]
                left = members & free
                if not left:
                    return None
                if left.bit_count() == 1:
                    literals.append((left.bit_length() - 1) * (1 if left & positive else -1))
        return _State(unmet, free, true, false, tallies)

    def _count(self, tallies: list[Tally], known: int) -> list[int]:
        """Enter a literal in the gates that read it. Gives those that it decides."""
        decided = []
        for index, literal, weight in self._readers[abs(known)]:
            if tally := tallies[index]:
                need, slack = tally
                need, slack = (need - weight, slack) if literal == known else (need, slack - weight)
                tallies[index] = (need, slack) if need > 0 and slack >= 0 else None
                if not tallies[index]:
                    decided.append((self._first_gate + index) * (1 if need <= 0 else -1))
        return decided

    def _without_idle_gates(self, state: _State) -> _State:
        unmet, free, true, false, _ = state
        tallies = list(state.tallies)
        self.steps += len(tallies) // 4
        wanted = true | false
        for index in reversed(range(len(tallies))):
            if tallies[index]:
                number = self._first_gate + index
                if wanted >> number & 1 or unmet & (self._meets[number] | self._meets[-number]):
                    wanted |= self._reads[index]
                else:
                    tallies[index] = None
                    free &= ~(1 << number)
        return _State(unmet, free, true, false, tuple(tallies))
