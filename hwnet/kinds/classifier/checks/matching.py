"""Finding a definition's signals among a core's gates: simulation suggests, and SAT decides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hwnet.base import bits
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.checks.stimuli import stimuli
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import may_be_satisfiable

_FEWEST_ROWS = 512
_MOST_ROWS = 4_096
_MOST_CANDIDATES = 24
_MOST_LOCAL_CANDIDATES = 200
_CONFLICTS_FOR_A_MATCH = 20_000
_PAIRS_AT_ONCE = 40


class Simulation:
    """Each node's values on some queries, as the bits of a number. Other variables are 0."""

    def __init__(self, graph: Graph, x: Word, source: Classifier) -> None:
        blocks = stimuli(source, 0)
        rows = [next(blocks)]
        while sum(map(len, rows)) < min(_MOST_ROWS, _FEWEST_ROWS + 4 * source.synapses):
            rows.append(next(blocks))
        flags = np.vstack([Packing(source.quantiser).flags(block) for block in rows])
        self.graph, self.everywhere = graph, bits.full_mask(len(flags))
        planes = bits.to_masks(bits.pack(np.ascontiguousarray(flags.T)))
        self._values = {bit >> 1: plane for bit, plane in zip(x, planes, strict=True)}

    def run(self, literals: Iterable[int]) -> None:
        for node in self.graph.cone(literals, self._values):
            if node not in self._values:
                gate = self.graph.gates[node]
                self._values[node] = self[gate[0]] & self[gate[1]] if gate else 0

    def __getitem__(self, literal: int) -> int:
        value = self._values[literal >> 1]
        return value ^ self.everywhere if literal & 1 else value

    def first_query(self, x: Word, rows: int) -> int:
        """That of the first of some rows."""
        row = (rows & -rows).bit_length() - 1
        return bits.mask_of(place for place, bit in enumerate(x) if self[bit] >> row & 1)


class Merger:
    """Rewrites `roots`, with no change to their values, so that they read wanted literals."""

    def __init__(self, simulation: Simulation, roots: Word, deadline: Deadline) -> None:
        self.simulation, self.graph, self.deadline = simulation, simulation.graph, deadline
        self.roots = roots
        self._settled = {0: FALSE}

    def merged(self, wanted: Sequence[int], every_copy: bool = False) -> Word:
        """Literals equal to the wanted ones, which now stand for the gates that equal them.

        Without `every_copy`, no gate is sought for a literal that the roots read already.
        """
        self.simulation.run(wanted)
        alike = self._by_behaviour()
        present = {literal >> 1 for group in alike.values() for literal in group}
        sought = [
            x for x in dict.fromkeys(map(self._low, wanted)) if every_copy or x >> 1 not in present
        ]
        candidates = {x: alike.get(self.simulation[x], []) for x in sought}
        # With the cut points so far as free variables, each miter is small. Only a literal that
        # finds no equal so needs the whole logic, where a carry that is seldom 1 is costly.
        cut = [node for node in self._settled if node]
        free = dict(zip(cut, self.graph.variables(len(cut)), strict=True))
        equal = self._equals(candidates, _MOST_LOCAL_CANDIDATES, free) if free else {}
        left = {x: others for x, others in candidates.items() if x not in equal}
        equal |= self._equals(left, _MOST_CANDIDATES, {})
        for literal in map(self._low, wanted):
            group = [literal, *equal.get(literal, ())]
            known = (self._settled[x >> 1] ^ x & 1 for x in group if x >> 1 in self._settled)
            chosen = next(known, literal)
            for other in group:
                self._settled.setdefault(other >> 1, chosen ^ other & 1)
        self.roots = self.graph.substituted(self.roots, self._settled)
        return [self._settled[literal >> 1] ^ literal & 1 for literal in wanted]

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

    def _low(self, literal: int) -> int:
        """The literal or its opposite, whichever is 0 on the first query."""
        return literal ^ self.simulation[literal] & 1

    def _by_behaviour(self) -> dict[int, Word]:
        self.simulation.run([FALSE, *self.roots])
        alike: dict[int, Word] = defaultdict(list)
        for node in self.graph.cone([FALSE, *self.roots], self._settled):
            alike[self.simulation[self._low(2 * node)]].append(self._low(2 * node))
        return alike
