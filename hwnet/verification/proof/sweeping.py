"""SAT sweeping: merging the equal nodes of two circuits from the inputs on.

One question about two long chains of adders is too hard for a solver. Asked node by node, each
answer makes the next easy. Simulation only proposes pairs; every merge is proved.
`sat_sweep` visits every node. `CutPoints` seeks chosen literals only, one stage at a time.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from hwnet.base import progress
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import GraphSolver, may_be_satisfiable
from hwnet.verification.proof.simulation import Simulation

_PATTERNS = 4096
# A node that is seldom true agrees with too many others by chance.
_FEWEST_ONES = 16
_CONFLICTS_FOR_A_PAIR = 2000
_MOST_TRIES_FOR_A_NODE = 3

_MOST_CANDIDATES = 24
_MOST_LOCAL_CANDIDATES = 200
_CONFLICTS_FOR_A_MATCH = 20_000
_PAIRS_AT_ONCE = 40


def sat_sweep(graph: Graph, literals: Word, reference: Word, deadline: Deadline) -> Word:
    """Literals that equal the given ones, and use the reference's gates where those are equal."""
    known = graph.cone([FALSE, *reference])
    new = {node: 2 * node for node in known}
    others = [node for node in graph.cone(literals, new) if node not in new]
    simulation = Simulation(graph, _PATTERNS, {}, random.Random(0))
    simulation.evaluate(known)
    alike, merged = _candidate_classes(simulation, known), dict(new)

    def representative(literal: int, solver: GraphSolver) -> int:
        """One of the reference that is proved equal to it, or else itself."""
        signature = simulation[literal]
        if _FEWEST_ONES <= signature.bit_count() <= _PATTERNS - _FEWEST_ONES:
            for other in alike.get(signature, [])[:_MOST_TRIES_FOR_A_NODE]:
                solver.encode_cone(graph, [literal, other])
                miter = (literal, other ^ 1), (literal ^ 1, other)
                if all(solver.refutes(half, _CONFLICTS_FOR_A_PAIR) for half in miter):
                    return other
        return literal

    with GraphSolver() as solver, progress.task("merging equal gates", len(others)) as update:
        for done, node in enumerate(others):
            deadline.check()
            update(done)
            gate = graph.gates[node]
            rebuilt = graph.and_(*(new[bit >> 1] ^ bit & 1 for bit in gate)) if gate else 2 * node
            if rebuilt >> 1 not in merged:
                own = simulation.normalised(rebuilt)
                merged[own >> 1] = representative(own, solver) ^ own & 1
            new[node] = merged[rebuilt >> 1] ^ rebuilt & 1
    return [new[bit >> 1] ^ bit & 1 for bit in literals]


class CutPoints:
    """Rewrites `roots`, with no change to their values, so that they read wanted literals."""

    def __init__(self, simulation: Simulation, roots: Word, deadline: Deadline) -> None:
        self.simulation, self.graph, self.deadline = simulation, simulation.graph, deadline
        self.roots = roots
        self._merged = {0: FALSE}

    def merge(self, wanted: Sequence[int], every_copy: bool = False) -> Word:
        """Literals equal to the wanted ones, which now stand for the gates that equal them.

        Without `every_copy`, no gate is sought for a literal that the roots read already.
        """
        self.simulation.signatures([*wanted, *self.roots])
        cone = self.graph.cone([FALSE, *self.roots], self._merged)
        alike, present = _candidate_classes(self.simulation, cone), set(cone)
        normalised = [*map(self.simulation.normalised, wanted)]
        varying = [x for x in dict.fromkeys(normalised) if x != FALSE]
        sought = [x for x in varying if every_copy or x >> 1 not in present]
        candidates = {x: alike.get(self.simulation[x], []) for x in sought}
        # With the cut points so far as free variables, each miter is small. Only a literal that
        # finds no equal so needs the whole logic, where a carry that is seldom 1 is costly.
        cut = [node for node in self._merged if node]
        free = dict(zip(cut, self.graph.variables(len(cut)), strict=True))
        equal = self._equals(candidates, _MOST_LOCAL_CANDIDATES, free) if free else {}
        left = {x: others for x, others in candidates.items() if x not in equal}
        equal |= self._equals(left, _MOST_CANDIDATES, {})
        for literal in normalised:
            group = [literal, *equal.get(literal, ())]
            known = (self._merged[x >> 1] ^ x & 1 for x in group if x >> 1 in self._merged)
            chosen = next(known, literal)
            for other in group:
                self._merged.setdefault(other >> 1, chosen ^ other & 1)
        self.roots = self.graph.substituted(self.roots, self._merged)
        return [self._merged[literal >> 1] ^ literal & 1 for literal in wanted]

    def _equals(
        self, candidates: Mapping[int, Word], most: int, free: Mapping[int, int]
    ) -> dict[int, Word]:
        """Of each literal's first candidates, those that equal it for any values of `free`."""
        pairs = [(x, y) for x, others in candidates.items() for y in others[:most]]
        equal: dict[int, Word] = {}
        for first in range(0, len(pairs), _PAIRS_AT_ONCE):
            self.deadline.check()
            part = pairs[first : first + _PAIRS_AT_ONCE]
            miters = [self.graph.xor(*pair) for pair in part]
            miters = self.graph.substituted(miters, free) if free else miters
            doubts = may_be_satisfiable(self.graph, miters, _CONFLICTS_FOR_A_MATCH)
            for (literal, other), doubted in zip(part, doubts, strict=True):
                if not doubted:
                    equal.setdefault(literal, []).append(other)
        return equal


def _candidate_classes(simulation: Simulation, nodes: Iterable[int]) -> dict[int, Word]:
    """The nodes' normalised literals, by their signature."""
    classes: dict[int, Word] = defaultdict(list)
    for node in nodes:
        literal = simulation.normalised(2 * node)
        classes[simulation[literal]].append(literal)
    return classes
