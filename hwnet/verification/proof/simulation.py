"""Bit-parallel simulation of an and-inverter graph."""

import random
from collections.abc import Iterable, Mapping, Sequence

from hwnet.base import bits
from hwnet.verification.proof.graph import Graph, Word


class Simulation:
    """A literal's signature is its values in `runs` runs, as the bits of a number.

    `given` has the signatures of some nodes. Any other variable is 0, or random with an `rng`.
    """

    def __init__(
        self, graph: Graph, runs: int, given: Mapping[int, int], rng: random.Random | None = None
    ) -> None:
        self.graph, self._runs, self._rng = graph, runs, rng
        self._ones, self._values = bits.full_mask(runs), {**given, 0: 0}

    def __getitem__(self, literal: int) -> int:
        if literal >> 1 not in self._values:
            self.evaluate(self.graph.cone([literal], self._values))
        value = self._values[literal >> 1]
        return value ^ self._ones if literal & 1 else value

    def signatures(self, literals: Sequence[int]) -> list[int]:
        self.evaluate(self.graph.cone(literals, self._values))
        return [self[literal] for literal in literals]

    def evaluate(self, cone: Iterable[int]) -> None:
        values, gates, ones = self._values, self.graph.gates, self._ones
        for node in cone:
            if node in values:
                continue
            if gate := gates[node]:
                a, b = values[gate[0] >> 1], values[gate[1] >> 1]
                values[node] = (a ^ ones if gate[0] & 1 else a) & (b ^ ones if gate[1] & 1 else b)
            else:
                values[node] = self._rng.getrandbits(self._runs) if self._rng else 0

    def normalised(self, literal: int) -> int:
        """The literal or its negation, whichever is 0 in the first run."""
        return literal ^ self[literal] & 1

    def witness(self, literal: int, word: Word) -> int:
        """The word's value in the first run in which the literal is true."""
        run = next(bits.members(self[literal]))
        return bits.mask_of(place for place, bit in enumerate(word) if self[bit] >> run & 1)
