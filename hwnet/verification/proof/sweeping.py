"""SAT sweeping: merging the equal nodes of two circuits from the inputs on.

One question about two long chains of adders is too hard for a solver. Asked node by node, each
answer makes the next easy. Simulation only proposes pairs; every merge is proved.
"""

import random
from collections import defaultdict

from pysat.solvers import Cadical195

from hwnet.base import progress
from hwnet.base.bits import full_mask
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.limits import Deadline

_PATTERNS = 4096
_EVERY_PATTERN = full_mask(_PATTERNS)
# A node that is seldom true agrees with too many others by chance.
_FEWEST_ONES = 16
_CONFLICTS_FOR_A_PAIR = 2000
_MOST_TRIES_FOR_A_NODE = 3


def sat_sweep(graph: Graph, literals: Word, reference: Word, deadline: Deadline) -> Word:
    """Literals that equal the given ones, and use the reference's gates where those are equal."""
    known = graph.cone([FALSE, *reference])
    new = {node: 2 * node for node in known}
    others = [node for node in graph.cone(literals, new) if node not in new]
    with Cadical195() as solver, progress.task("merging equal gates", len(others)) as update:
        sweep = _Sweep(graph, solver, known)
        for done, node in enumerate(others):
            deadline.check()
            update(done)
            gate = graph.gates[node]
            rebuilt = graph.and_(*(new[bit >> 1] ^ bit & 1 for bit in gate)) if gate else 2 * node
            new[node] = sweep.simplest(rebuilt)
    return [new[bit >> 1] ^ bit & 1 for bit in literals]


class _Sweep:
    def __init__(self, graph: Graph, solver: Cadical195, known: list[int]) -> None:
        self.graph, self.solver, self.draw = graph, solver, random.Random(0)
        self.patterns = {0: 0}
        self.numbers: dict[int, int] = {}
        self.settled = {node: 2 * node for node in known}
        self.alike: dict[int, Word] = defaultdict(list)
        for node in known:
            literal, pattern = self._normal(2 * node)
            if _FEWEST_ONES <= pattern.bit_count() <= _PATTERNS - _FEWEST_ONES:
                self.alike[pattern].append(literal)

    def simplest(self, literal: int) -> int:
        """One of the reference that is proved equal to it, or else itself."""
        if literal >> 1 not in self.settled:
            own, pattern = self._normal(literal)
            likely = self.alike.get(pattern, [])[:_MOST_TRIES_FOR_A_NODE]
            equal = next((other for other in likely if self._are_equal(own, other)), own)
            self.settled[literal >> 1] = equal ^ own & 1
        return self.settled[literal >> 1] ^ literal & 1

    def _normal(self, literal: int) -> tuple[int, int]:
        """Of the literal and its negation, the one that is false on the first pattern."""
        for node in self.graph.cone([literal], self.patterns):
            if node not in self.patterns:
                gate = self.graph.gates[node]
                drawn = self._pattern(gate[0]) & self._pattern(gate[1]) if gate else None
                self.patterns[node] = self.draw.getrandbits(_PATTERNS) if drawn is None else drawn
        literal ^= self._pattern(literal) & 1
        return literal, self._pattern(literal)

    def _pattern(self, literal: int) -> int:
        return self.patterns[literal >> 1] ^ _EVERY_PATTERN * (literal & 1)

    def _are_equal(self, one: int, other: int) -> bool:
        for node in self.graph.cone([one, other], self.numbers):
            if node not in self.numbers:
                number = self.numbers[node] = len(self.numbers) + 1
                if gate := self.graph.gates[node]:
                    a, b = map(self._signed, gate)
                    self.solver.append_formula([[-number, a], [-number, b], [number, -a, -b]])
        for flip in (0, 1):
            self.solver.conf_budget(_CONFLICTS_FOR_A_PAIR)
            apart = [self._signed(one ^ flip), -self._signed(other ^ flip)]
            if self.solver.solve_limited(apart) is not False:
                return False
        return True

    def _signed(self, literal: int) -> int:
        return -self.numbers[literal >> 1] if literal & 1 else self.numbers[literal >> 1]
