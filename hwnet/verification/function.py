"""The specification of any source that is a function from named numbers to named numbers."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, count, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hwnet.base.errors import InputError
from hwnet.base.signature import Field, pack, unpack
from hwnet.verification.plan import Answers, Findings, Plan, Settings
from hwnet.verification.proof.claims import Failure, Transfer, miter_claims
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.prover import Prover
from hwnet.verification.runtime import run_onnx
from hwnet.verification.specification import Specification
from hwnet.verification.stimuli import first_distinct
from hwnet.verification.verdict import Check, Counterexample, Target


class FunctionSpecification(Specification):
    """A subclass gives its fields, `evaluate` and `formula`. In ONNX, each field is a tensor."""

    complete = 2000
    """How many of the examples make a complete test."""

    @abstractmethod
    def evaluate(self, rows: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
        """For each row of input values, the output values."""

    @abstractmethod
    def formula(self, graph: Graph, inputs: Sequence[Word]) -> Sequence[Word]:
        """The bits of each output field, from those of each input field."""

    def answers(self, queries: Sequence[int]) -> list[int]:
        rows = self.evaluate([unpack(self.inputs, query) for query in queries])
        return [pack(self.outputs, row) for row in rows]

    def shown_query(self, query: int) -> Mapping[str, object]:
        """By field, as `hwnet run` takes it."""
        return _named(self.inputs, query)

    def shown_answer(self, answer: int) -> Mapping[str, object]:
        return _named(self.outputs, answer)

    def examples(self, rng: random.Random) -> Iterator[int]:
        """Each field at random, or at an end of its range."""
        spans = [(field.type.low, field.type.high) for field in self.inputs]
        for _ in count():
            values = (rng.choice([rng.randint(*span)] * 2 + [rng.choice(span)]) for span in spans)
            yield pack(self.inputs, values)

    def plan(self, settings: Settings) -> Plan:
        if settings.table:
            raise InputError("--table is for classifiers")
        return FunctionPlan(self, settings.seed)

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        words = self.formula(prover.graph, words_of(self.inputs, transfer.x))
        return prover.decide(miter_claims(transfer, [bit for word in words for bit in word]))

    def onnx_answers(self, path: Path, queries: Sequence[int]) -> list[int]:
        columns = zip(*(unpack(self.inputs, query) for query in queries), strict=True)
        feeds = {
            field.name: self.tensor_of(field, column)
            for field, column in zip(self.inputs, columns, strict=True)
        }
        outputs = run_onnx(path, feeds, {field.name: () for field in self.outputs})
        rows = zip(*(outputs[field.name].tolist() for field in self.outputs), strict=True)
        return [pack(self.outputs, row) for row in rows]

    def tensor_of(self, field: Field, values: Sequence[int]) -> NDArray[np.bool_ | np.int64]:
        if field.width == 1 and not field.signed:
            return np.array(values, np.bool_)
        return np.array([value % 2**64 for value in values], np.uint64).view(np.int64)


def words_of(fields: Sequence[Field], bits: Word) -> list[Word]:
    ends = accumulate(field.width for field in fields)
    return [bits[low:high] for low, high in pairwise([0, *ends])]


class FunctionPlan:
    def __init__(self, specification: FunctionSpecification, seed: int) -> None:
        self.specification, self._rng = specification, random.Random(seed)
        self.queries: list[int] = []
        self.complete, self.required = specification.complete, 0
        self.details: dict[str, object] = {}
        self._width = sum(field.width for field in specification.inputs)

    def draw(self, count: int) -> None:
        examples = self.specification.examples(self._rng)
        self.queries = first_distinct(examples, count, self._width, self._rng)

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        if not answers:
            return Findings([], None)
        expected = self.specification.answers(queries[: len(answers)])
        wrong = [at for at, answer in enumerate(answers) if answer != expected[at]]
        name, exhaustive = "equals the source by definition", len(answers) == 1 << self._width
        checks = [Check(target, name, len(answers), len(wrong), exhaustive)]
        if not wrong:
            return Findings(checks, None)
        shown, got = self.specification.shown_answer, answers[wrong[0]]
        counterexample: Counterexample = {
            "target": target,
            "check": name,
            "input": self.describe(queries[wrong[0]]),
            "expected": shown(expected[wrong[0]]),
            "got": None if got is None else shown(got),
        }
        return Findings(checks, counterexample)

    def check_onnx(self, path: Path) -> Findings:
        return self.judge("onnx", self.queries, self.specification.onnx_answers(path, self.queries))

    def describe(self, query: int) -> Mapping[str, object]:
        return self.specification.shown_query(query)


def _named(fields: Sequence[Field], word: int) -> dict[str, int]:
    return dict(zip((field.name for field in fields), unpack(fields, word), strict=True))
