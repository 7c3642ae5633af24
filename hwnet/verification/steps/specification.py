"""What a clocked program means, as far as `verify` and `prove` need to know it."""

import random
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from hwnet.base.stepping import cycles_in
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.claims import Claim, Failure, Transfer, miter_claims
from hwnet.verification.proof.graph import Graph, Word, constant, value_of
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.sweeping import sat_sweep
from hwnet.verification.specification import Specification
from hwnet.verification.verdict import Counterexample

STAYS_IN_RANGE = "no counter passes its limit"


class Stretch(NamedTuple):
    """Steps with the same inputs and outputs, in each of which the registers move alike."""

    query: int
    steps: int
    answer: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    """The registers before the first step, and after the last."""
    ends: tuple[str, ...] = ()
    """The timers that end at its first step."""

    @property
    def strides(self) -> list[int]:
        return [(b - a) // self.steps for a, b in zip(self.before, self.after, strict=True)]


Run = Sequence[Stretch]
"""From step 0 on."""


class StepSpecification(Specification):
    """Its `examples` are one trace, and its `answers` are those along a trace from step 0.

    For ONNX and C a step is a function, with the state behind the inputs and behind the outputs.
    """

    limits: Sequence[int]
    """The highest value of each register, in the order of the state."""
    asynchronous: int
    """The bits of a query that pass a synchroniser."""
    tick: Fraction | None
    timers: Sequence[str]

    @abstractmethod
    def runs(self, count: int, rng: random.Random, suspects: Sequence[int] = ()) -> list[Run]:
        """About so many stretches, the most telling runs first. They favour the suspect queries."""

    @abstractmethod
    def step(self, graph: Graph, query: Word, state: Sequence[Word]) -> tuple[Word, list[Word]]:
        """The answer and the next state, where no register is above its limit."""

    @abstractmethod
    def onnx_answers(self, path: Path, queries: Sequence[int]) -> list[int]: ...

    @abstractmethod
    def shown_trace(self, trace: Sequence[tuple[int, int]]) -> Counterexample:
        """Queries, each held for some steps, as `hwnet run` takes them."""

    @abstractmethod
    def shown_answer(self, answer: int) -> Mapping[str, object]: ...

    @property
    def widths(self) -> list[int]:
        return [limit.bit_length() for limit in self.limits]

    def cycles_per_step(self, manifest: Manifest) -> int | None:
        """It follows from the tick and the clock, whatever else the manifest says."""
        cycles = cycles_in(self.tick, manifest.clock.mhz) if self.tick and manifest.clock else None
        stated = [register.width for register in manifest.state or ()]
        if not manifest.stepped or (cycles, self.widths) != (manifest.cycles_per_step, stated):
            raise Inconclusive("the manifest's state or divider is not that of the source")
        return cycles

    def first_step(self, query: int) -> Stretch:
        given = constant(query, sum(field.width for field in self.inputs))
        answer, after = self.step(Graph(), given, [constant(0, width) for width in self.widths])
        answer_value, *values = (value_of(word) or 0 for word in (answer, *after))
        return Stretch(query, 1, answer_value, (0,) * len(values), tuple(values))

    def in_range(self, graph: Graph, state: Sequence[Word]) -> int:
        pairs = zip(state, self.limits, strict=True)
        return graph.all(graph.at_least(word, limit + 1) ^ 1 for word, limit in pairs)

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        """One step. A state that starts as 0 then follows the source's for ever."""
        graph, x, bits = prover.graph, transfer.x, iter(transfer.x)
        query = [next(bits) for field in self.inputs for _ in range(field.width)]
        state = [[next(bits) for _ in range(width)] for width in self.widths]
        answer, following = self.step(graph, query, state)
        right = [*answer, *(bit for word in following for bit in word), *bits]
        prover.methods.append("SAT sweeping")
        got = sat_sweep(graph, transfer.answer, right, prover.deadline)
        claims = miter_claims(Transfer(x, got), right)
        claims.append(Claim(STAYS_IN_RANGE, (self.in_range(graph, following) ^ 1,), x))
        given = self.in_range(graph, state)
        return prover.check([c._replace(violation=(given, *c.violation)) for c in claims])
