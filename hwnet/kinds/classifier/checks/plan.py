"""Verifying a classifier against its definition."""

import random
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans
from hwnet.base.quantiser import to_floats
from hwnet.base.signature import Field, unpack
from hwnet.kinds.classifier.checks.committee_stimuli import ROWS_FOR_A_BOX
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.checks.stimuli import (
    ROWS_FOR_A_SYNAPSE,
    awkward_values,
    raw_values,
    stimuli,
)
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.verification.plan import Answers, Findings, Settings
from hwnet.verification.runtime import run_onnx
from hwnet.verification.stimuli import first_distinct
from hwnet.verification.verdict import Check, Counterexample, Target

Outputs = Mapping[str, NDArray[np.generic]]

_OTHER_ROWS = 1000
_MOST_NANS = 256


class ClassifierPlan:
    """The rows of the table come first, and `required` counts their distinct codes."""

    def __init__(self, source: Classifier, outputs: Sequence[Field], settings: Settings) -> None:
        self.source, self._outputs, self._seed = source, outputs, settings.seed
        self._packing, self._suspect = Packing(source.quantiser), settings.suspect_row
        self._width = self._packing.width
        self._table: NDArray[np.floating] = np.empty((0, len(source.features)), np.float32)
        self.details: dict[str, object] = {}
        if settings.table:
            from hwnet.kinds.classifier.formats.samples import (
                read_samples,  # pandas is slow to import
            )

            rows = read_samples(settings.table, source, settings.encoding, settings.sheet)
            self._table = source.quantiser.floats(source.without_gaps(rows)[0])
            self.details["table_rows"] = len(self._table)
        self._table_queries = list(
            dict.fromkeys(self._packing.queries(source.quantiser.codes(self._table)))
        )
        self.queries: list[int] = []
        self.required = len(self._table_queries)
        self.complete = self.required + _OTHER_ROWS
        if isinstance(source.network, Committee):
            self.complete += ROWS_FOR_A_BOX * source.dendrites
        else:
            self.complete += ROWS_FOR_A_SYNAPSE * source.synapses

    def draw(self, count: int) -> None:
        blocks = stimuli(self.source, self._seed)
        targeted = chain.from_iterable(map(self._packing.queries, blocks))
        drawn = first_distinct(targeted, count, self._width, random.Random(self._seed))
        self.queries = list(dict.fromkeys(self._table_queries + drawn))[: max(count, self.required)]

    def describe(self, query: int) -> dict[str, int]:
        return dict(
            zip(self.source.features, self._packing.codes([query])[0].tolist(), strict=True)
        )

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        if not answers:
            return Findings([], None)
        codes = self._packing.codes(queries[: len(answers)])
        decision = self.source.decide_codes(codes)
        # An unknown bit is not a number, so these may be arrays of objects.
        unknown = [None] * len(self._outputs)
        fields = np.array([unknown if a is None else unpack(self._outputs, a) for a in answers])
        if self.source.readout:
            got = {"value": fields[:, 0]}
        else:
            winners = decision.scores == decision.scores.max(axis=1, keepdims=True)
            self.details["ties"] = int((winners.sum(axis=1) > 1).sum())
            got = {"scores": fields[:, 2:]} if len(self._outputs) > 2 else {}
            got |= {"label": fields[:, 0], "accepted": fields[:, 1]}
        name = "equals the classifier by definition"
        exhaustive = len(answers) == 1 << self._width
        return self._compare(target, name, codes, self.source.outputs(decision), got, exhaustive)

    def check_onnx(self, path: Path) -> Findings:
        source = self.source
        middles = raw_values(source, self._packing.codes(self.queries))
        table = to_floats(self._table, source.quantiser.input_dtype)
        suspects = np.array(self._suspect, table.dtype).reshape(-1, len(source.features))
        has_nan = np.isnan(suspects).any(axis=1)
        raw = np.vstack([middles, table, suspects[~has_nan], awkward_values(source, self._seed)])
        codes = source.quantiser.codes(raw)
        # A counterexample names the first wrong output, so causes come before their effects.
        decision = source.decide_codes(codes)
        expected: Outputs = {"codes": codes, **source.outputs(decision)}
        gaps = np.vstack([suspects[has_nan], self._with_nans(raw, decision.accepted)])
        shapes = {name: values.shape[1:] for name, values in expected.items()}
        outputs = run_onnx(path, {"x": np.vstack([raw, gaps])}, shapes)

        def compared(name: str, rows: slice, exhaustive: bool) -> Findings:
            right, got = ({key: part[key][rows] for key in shapes} for part in (expected, outputs))
            return self._compare("onnx", name, raw[rows], right, got, exhaustive)

        # Where float32 is coarser than the steps, some codes belong to no raw value.
        count = len(middles)
        every_code = count == 1 << self._width == len(set(self._packing.queries(codes[:count])))
        others = "the edges of steps and far values"
        if len(self._table):
            others = f"the table, {others}"
        lacking = {name: values[len(raw) :] for name, values in outputs.items()}
        right = source.outputs(source.decide_despite_gaps(gaps))
        right |= {"codes": source.quantiser.codes(source.without_gaps(gaps)[0])}
        of_gaps = "gives NaN its stored code" if source.quantiser.missing else "accepts no NaN"
        found = [
            compared("equals the classifier, in codes and scores too", slice(count), every_code),
            compared(f"does so on {others}", slice(count, len(raw)), False),
            self._compare("onnx", of_gaps, gaps, right, lacking, False),
        ]
        counterexample = next((part.counterexample for part in found if part.counterexample), None)
        return Findings([check for part in found for check in part.checks], counterexample)

    def _with_nans(self, raw: NDArray[np.floating], accepted: Booleans) -> NDArray[np.floating]:
        """Accepted rows, where there are any, each with one value missing."""
        rows = np.resize(np.flatnonzero(accepted) if accepted.any() else [0], _MOST_NANS)
        features = np.random.default_rng(self._seed).permutation(raw.shape[1])
        gaps: NDArray[np.floating] = raw[rows]
        gaps[np.arange(_MOST_NANS), np.resize(features, _MOST_NANS)] = np.nan
        return gaps

    def _compare(
        self,
        target: Target,
        name: str,
        inputs: NDArray[np.number],
        expected: Outputs,
        got: Outputs,
        exhaustive: bool,
    ) -> Findings:
        differs = {
            output: (got[output] != expected[output]).reshape(len(inputs), -1).any(axis=1)
            for output in got
        }
        wrong = np.flatnonzero(np.any(list(differs.values()), axis=0))
        checks = [Check(target, name, len(inputs), len(wrong), exhaustive)]
        if not len(wrong):
            return Findings(checks, None)
        row = wrong[0]
        output = next(output for output in differs if differs[output][row])
        # JSON has no NaN and no infinity.
        values = [value if np.isfinite(value) else str(value) for value in inputs[row].tolist()]
        counterexample: Counterexample = {
            "target": target,
            "check": name,
            "input": dict(zip(self.source.features, values, strict=True)),
            "output": output,
            "expected": expected[output].tolist()[row],
            "got": got[output].tolist()[row],
        }
        if names := {"scores": self.source.classes, "codes": self.source.features}.get(output):
            counterexample["expected"] = dict(
                zip(names, expected[output][row].tolist(), strict=True)
            )
            counterexample["got"] = dict(zip(names, got[output][row].tolist(), strict=True))
        return Findings(checks, counterexample)
