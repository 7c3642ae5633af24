"""The traces that `verify` tries, and the judge of the files that are handed their state."""

import random
from collections.abc import Sequence
from pathlib import Path

from hwnet.base.bits import full_mask
from hwnet.base.signature import Field, pack
from hwnet.verification.plan import Answers, Findings
from hwnet.verification.steps.specification import Run, StepSpecification
from hwnet.verification.verdict import Check, Counterexample, Target

_EQUALS = "gives the source's outputs and next state along its traces"


class TracePlan:
    """A query is a step of a run, with its state. Of a long stretch it has the first and last."""

    complete = required = 0

    def __init__(
        self, specification: StepSpecification, seed: int, suspects: Sequence[int] = ()
    ) -> None:
        self.specification, self._rng = specification, random.Random(seed)
        self.suspects = suspects
        self.runs: list[Run] = []
        self.queries: list[int] = []
        self.timers: dict[Target, dict[str, str]] = {}
        """For each hardware language, how each timer came to its end."""
        self.details: dict[str, object] = {"timers": self.timers}
        self._steps: dict[int, tuple[int, Run, int]] = {}
        """For each query its answer, a run, and the steps that this has taken by then."""
        self._inputs = sum(field.width for field in specification.inputs)
        self._outputs = sum(field.width for field in specification.outputs)

    def draw(self, count: int) -> None:
        self.runs = self.specification.runs(count, self._rng, self.suspects)
        for run in self.runs:
            self._add(run)
        self.queries = list(self._steps)

    def _add(self, run: Run) -> None:
        registers, taken = [Field("", width) for width in self.specification.widths], 0
        for stretch in run:
            for place in {0, stretch.steps - 1}:
                moving = list(zip(stretch.before, stretch.strides, strict=True))
                before, after = (
                    pack(registers, (value + steps * stride for value, stride in moving))
                    for steps in (place, place + 1)
                )
                query = stretch.query | before << self._inputs
                answer = stretch.answer | after << self._outputs
                self._steps.setdefault(query, (answer, run, taken + place + 1))
            taken += stretch.steps

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        """A query from elsewhere counts only at step 0, as its state may be unreachable."""
        for query in set(queries) - self._steps.keys():
            if not query >> self._inputs:
                self._add([self.specification.first_step(query)])
        pairs = [pair for pair in zip(queries, answers, strict=False) if pair[0] in self._steps]
        wrong = [(self._steps[x], got) for x, got in pairs if got != self._steps[x][0]]
        checks = [Check(target, _EQUALS, len(pairs), len(wrong))]
        if not wrong:
            return Findings(checks, None)
        (expected, run, steps), got = min(wrong, key=lambda entry: entry[0][2])
        found: Counterexample = {"target": target, "check": _EQUALS}
        found |= self.shown_run(run, steps)
        found |= {"expected": self._shown(expected), "got": self._shown(got)}
        return Findings(checks, found)

    def check_onnx(self, path: Path) -> Findings:
        return self.judge("onnx", self.queries, self.specification.onnx_answers(path, self.queries))

    def describe(self, query: int) -> object:
        return self.shown_run(*self._steps[query][1:])

    def shown_run(self, run: Run, steps: int) -> Counterexample:
        trace = []
        for stretch in run:
            if steps > 0:
                trace.append((stretch.query, min(steps, stretch.steps)))
            steps -= stretch.steps
        return self.specification.shown_trace(trace)

    def _shown(self, answer: int | None) -> object:
        if answer is None:
            return None
        outputs = self.specification.shown_answer(answer & full_mask(self._outputs))
        return {**outputs, "next_state": hex(answer >> self._outputs)}
