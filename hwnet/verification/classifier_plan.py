"""Verifying a classifier against the SLLP's definition."""

import random
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from hwnet.bits import Integers
from hwnet.dendritic.classifier import Classifier
from hwnet.dendritic.sllp import Dendrite
from hwnet.verification.plan import Findings, Target
from hwnet.verification.runtime import run_onnx
from hwnet.verification.simulation import Answer
from hwnet.verification.stimuli import first_distinct
from hwnet.verification.verdict import Check


class ClassifierPlan:
    def __init__(self, source: Classifier, seed: int, table: Path | None, encoding: str) -> None:
        self.source = source
        self.queries: list[int] = []
        self.details: dict[str, Any] = {}
        self.wanted = 3 * source.synapses + 1000
        self._chance = random.Random(seed)

    def draw(self, count: int) -> None:
        width = self.source.bits * len(self.source.features)
        self.queries = first_distinct(map(self._pack, self._points()), count, width, self._chance)

    def _points(self) -> Iterator[list[int]]:
        top, features = self.source.quantiser.top, len(self.source.features)
        dendrites = self.source.sllp.dendrites
        faces = (point for dendrite in dendrites for point in self._around_faces(dendrite))
        inside = (self._inside(self._chance.choice(dendrites)) for _ in count())
        return chain([[0] * features, [top] * features], faces, inside)

    def _around_faces(self, dendrite: Dendrite) -> Iterator[list[int]]:
        for synapse in dendrite.synapses:
            point = self._inside(dendrite)
            for step in (-1, 0, 1):
                point[synapse.feature] = self._clip(step - synapse.weight)
                yield list(point)

    def _inside(self, dendrite: Dendrite) -> list[int]:
        ends = [[0, self.source.quantiser.top] for _ in self.source.features]
        for synapse in dendrite.synapses:
            ends[synapse.feature][not synapse.excitatory] = self._clip(-synapse.weight)
        return [self._chance.randint(*sorted(pair)) for pair in ends]

    def _clip(self, code: int) -> int:
        return min(max(code, 0), self.source.quantiser.top)

    def _pack(self, codes: list[int]) -> int:
        return sum(code << feature * self.source.bits for feature, code in enumerate(codes))

    def _codes(self, queries: list[int]) -> Integers:
        return np.array([list(self.describe(query).values()) for query in queries], np.int64)

    def describe(self, query: int) -> dict[str, int]:
        bits, top = self.source.bits, self.source.quantiser.top
        return {name: query >> i * bits & top for i, name in enumerate(self.source.features)}

    def judge(self, target: Target, answers: list[Answer]) -> Findings:
        if not answers:
            return Findings([], None)
        return self._compare(target, self._codes(self.queries[: len(answers)]), answers)

    def check_onnx(self, path: Path) -> Findings:
        quantiser = self.source.quantiser
        raw = self._codes(self.queries) / quantiser.scales + quantiser.offsets
        outputs = run_onnx(path, raw.astype(np.float32), {"label": (), "accepted": ()})
        answers = [*map(Answer, outputs["label"].tolist(), outputs["accepted"].tolist())]
        return self._compare("onnx", quantiser.codes(raw), answers)

    def _compare(self, target: Target, codes: Integers, answers: list[Answer]) -> Findings:
        decision = self.source.sllp.decide(codes)
        expected = [*map(Answer, decision.label.tolist(), decision.accepted.tolist())]
        wrong = [row for row, answer in enumerate(answers) if answer != expected[row]]
        exhaustive = len(answers) == 1 << codes.shape[1] * self.source.bits
        name = "equals the classifier by definition"
        checks = [Check(target, name, len(answers), len(wrong), exhaustive)]
        if not wrong:
            return Findings(checks, None)
        row = wrong[0]
        counterexample = {
            "target": target,
            "check": name,
            "input": self.describe(self._pack(codes[row].tolist())),
            "expected": expected[row].data,
            "got": answers[row].data,
            "expected_accepted": expected[row].flag,
            "got_accepted": answers[row].flag,
        }
        return Findings(checks, counterexample)
