"""Verifying a closure core: against the definition and, for a context, against its PIRA lattice."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.kinds.closure.checks.lattice_oracle import lattice_oracle
from hwnet.kinds.closure.checks.stimuli import context_stimuli, rule_stimuli
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.plan import Answers, Findings
from hwnet.verification.runtime import run_onnx
from hwnet.verification.stimuli import first_distinct, interleave
from hwnet.verification.verdict import Check, Counterexample, Target


class Answer(NamedTuple):
    """None stands for unknown (X or Z) bits."""

    data: int | None
    flag: int | None


Property = Callable[[int, Answer], bool | None]
"""Whether an answer has the property, or None if the property says nothing about its query."""


class ClosurePlan:
    def __init__(self, source: Context | Rules, seed: int, most_concepts: int) -> None:
        self.source = source
        self.width = len(source.attributes)
        self.queries: list[int] = []
        self.required = 0
        self.details: dict[str, object] = {}
        self._chance = random.Random(seed)
        self._close = cache(source.close)
        self._properties: dict[str, Property] = {
            "equals the closure by definition": lambda x, answer: answer == self._close(x)
        }
        if isinstance(source, Context):
            self._stimuli = context_stimuli(source, self._chance)
            self._from_lattice = (
                self._consult_lattice(source, most_concepts) if most_concepts else []
            )
        else:
            self._stimuli = rule_stimuli(source, self._chance)
            self._from_lattice = []
        self.complete = self._stimuli.complete + len(self._from_lattice)

    def draw(self, count: int) -> None:
        self.queries = first_distinct(self._ordered(), count, self.width, self._chance)

    def _ordered(self) -> Iterator[int]:
        """The essential stimuli get three places in four for as long as they last."""
        essential, neighbours, endless, _ = self._stimuli
        essential, neighbours = iter(essential), iter(neighbours)
        targeted = interleave(self._from_lattice, neighbours, neighbours, islice(endless, 300))
        return chain(interleave(essential, essential, essential, targeted), endless)

    def _consult_lattice(self, context: Context, most_concepts: int) -> list[int]:
        oracle = lattice_oracle(context, most_concepts, self._chance)
        is_intent, sampled = cache(oracle.is_intent), set(oracle.intents)
        self.details["lattice"] = oracle.summary
        self._properties |= {
            "every intent is a fixed point": (
                lambda x, answer: answer.data == x if x in sampled else None
            ),
            "every answer is an intent": (
                lambda _, answer: answer.data is not None and is_intent(answer.data)
            ),
            "an intent plus one attribute gives the least intent above": (
                lambda x, answer: answer.data == oracle.steps[x] if x in oracle.steps else None
            ),
        }
        return list(interleave(oracle.intents, oracle.steps))

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        everything = bits.full_mask(self.width)
        split = (
            Answer(None, None) if word is None else Answer(word & everything, word >> self.width)
            for word in answers
        )
        pairs = list(zip(queries, split, strict=False))
        exhaustive = len(pairs) == 1 << self.width
        checks = []
        failures: list[tuple[int, Answer, str]] = []
        for name, holds in self._properties.items():
            results = [(x, answer, holds(x, answer)) for x, answer in pairs]
            tried = sum(result is not None for _, _, result in results)
            failed = [(x, answer, name) for x, answer, result in results if result is False]
            if tried:
                checks.append(Check(target, name, tried, len(failed), exhaustive))
            failures += failed
        if not failures:
            return Findings(checks, None)
        query, answer, name = min(
            failures, key=lambda failure: (failure[0].bit_count(), failure[0])
        )
        return Findings(checks, {"target": target, "check": name, **self.mismatch(query, answer)})

    def mismatch(self, query: int, answer: Answer) -> Counterexample:
        closed, conflict = self._close(query)
        return {
            "input": self.describe(query),
            "expected": self.describe(closed),
            "got": None if answer.data is None else self.describe(answer.data),
            "expected_conflict": conflict,
            "got_conflict": None if answer.flag is None else bool(answer.flag),
        }

    def check_onnx(self, path: Path) -> Findings:
        x = bits.unpack(bits.from_masks(self.queries, self.width), self.width)
        outputs = run_onnx(path, {"x": x}, {"y": (self.width,), "conflict": ()})
        answers = np.column_stack([outputs["y"], outputs["conflict"]]) != 0
        return self.judge("onnx", self.queries, bits.to_masks(bits.pack(answers)))

    def describe(self, query: int) -> list[str]:
        return list(self.source.names_of(query & bits.full_mask(self.width)))
