"""What it means for a classifier's ONNX file to be right, from raw features to every output.

The quantiser is proved feature by feature. The rest is proved for any codes, against the definition
as sums, minima and maxima. An output that has the definition's very form needs no solver.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from hwnet.base.signature import Field, Type, unpack
from hwnet.kinds.classifier.checks.stimuli import raw_values
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.verification.onnx.floats import Feature, Scaled, Steps, of_rank, rank_of
from hwnet.verification.onnx.reading import outputs_of, row_of
from hwnet.verification.onnx.tensors import Tensor
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.limits import Inconclusive, Suspicious
from hwnet.verification.proof.numbers import Arithmetic, Number, fixed, total
from hwnet.verification.proof.prover import Prover

_IEEE = "the ONNX runtime follows IEEE 754, and neither fuses operations nor flushes to zero"


def prove_classifier(prover: Prover, content: bytes, source: Classifier) -> None:
    """A fault is raised as `Suspicious`, since codes alone may not show it."""
    graph, quantiser = prover.graph, source.quantiser
    arithmetic = Arithmetic(graph, prover.deadline)
    inputs = _Inputs(arithmetic, source)
    codes = inputs.codes
    shapes = {"codes": (len(codes),), "scores": (len(source.classes),), "label": (), "accepted": ()}
    if source.readout:
        shapes = {"codes": (len(codes),), "value": (), "accepted": ()}
    try:
        got = outputs_of(content, arithmetic, {"x": inputs.tensor()}, shapes)
    except Inconclusive as error:
        raise Suspicious(str(error), inputs.miscoded) if inputs.miscoded else error from None

    if isinstance(source.network, Committee):
        scores = _votes(arithmetic, source.network, codes)
    else:
        scores = _taus(arithmetic, source, source.network, codes)
    gaps = graph.any(x for at, x in enumerate(inputs.nans) if quantiser.missing_code(at) is None)
    right = {"codes": codes}
    if readout := source.readout:
        shifted = arithmetic.quotient(scores[0], 1 << readout.shift)
        right["value"] = [arithmetic.clipped(shifted, 0, readout.top)]
        right["accepted"] = [arithmetic.bit(gaps ^ 1)]
    else:
        best = arithmetic.greatest(scores)
        fires = arithmetic.reaches(best, 0)
        if source.margin:
            near = (arithmetic.reaches(score.minus(best), 1 - source.margin) for score in scores)
            fires = graph.and_(
                fires, arithmetic.reaches(total([*map(arithmetic.bit, near)]), 2) ^ 1
            )
        right |= {"scores": scores, "label": [arithmetic.first_greatest(scores)]}
        right["accepted"] = [arithmetic.bit(graph.and_(fires, gaps ^ 1))]
    prover.assumptions.append(_IEEE)
    for name, numbers in right.items():  # causes first, since they are the easier to refute
        wrong = [arithmetic.nonzero(a.minus(b)) for a, b in zip(got[name], numbers, strict=True)]
        query = inputs.variables()
        # A row without NaN is the plainer counterexample.
        cases = (graph.any(inputs.nans) ^ flip for flip in (1, 0))
        claims = [Claim(ANSWER_IS_RIGHT, (each, case), query) for case in cases for each in wrong]
        if failure := prover.decide(claims):
            raise Suspicious(f"could not show that {name} is right", inputs.row(failure.query))


class _Inputs:
    """Each feature's code, whether it is NaN and, if anything but its code asks, its rank.

    All are free of each other, which covers more than can happen.
    """

    def __init__(self, arithmetic: Arithmetic, source: Classifier) -> None:
        self._arithmetic, self._source = arithmetic, source
        graph, quantiser = arithmetic.graph, source.quantiser
        self._dtype, self._ranks = quantiser.input_dtype, dict[int, Word]()
        self._words = [graph.variables(width) for width in quantiser.widths]
        signed = (low < 0 for low, _ in quantiser.spans)
        self.codes = [*map(arithmetic.of_word, self._words, signed)]
        self.nans = graph.variables(len(self.codes))
        self.miscoded: list[float] = []
        """A row that gets a wrong code, once one is known."""

    def tensor(self) -> Tensor:
        features = (
            Feature(self._dtype, nan, partial(self._reaches, at), partial(self._code, at))
            for at, nan in enumerate(map(self._arithmetic.bit, self.nans))
        )
        return row_of([*map(Scaled.raw, features)], self._dtype, [len(self.codes)])

    def variables(self) -> Word:
        return [*chain(*self._words), *self.nans, *chain(*self._ranks.values())]

    def row(self, query: int) -> list[float]:
        """Raw values that come near to those values of the variables."""
        types = [Type.holding(*span) for span in self._source.quantiser.spans]
        types += [*(Type() for _ in self.nans), *(Type(len(w), True) for w in self._ranks.values())]
        values = unpack([Field("", kind.width, kind.signed) for kind in types], query)
        count = len(self.codes)
        row = raw_values(self._source, np.array([values[:count]]))[0]
        row[list(self._ranks)] = [of_rank(rank, self._dtype) for rank in values[2 * count :]]
        return list(np.where(values[count : 2 * count], np.nan, row).tolist())

    def _reaches(self, index: int, point: np.floating) -> Number:
        arithmetic, graph = self._arithmetic, self._arithmetic.graph
        if index not in self._ranks:
            self._ranks[index] = graph.variables(8 * point.itemsize)
        reached = arithmetic.reaches(arithmetic.of_word(self._ranks[index], True), rank_of(point))
        return arithmetic.bit(graph.and_(reached, self.nans[index] ^ 1))

    def _code(self, index: int, value: Scaled | Steps) -> Number:
        quantiser = self._source.quantiser
        (low, high), missing = quantiser.spans[index], quantiser.missing_code(index)
        at_nan = low if missing is None else missing
        if isinstance(value, Steps):
            # A code never falls as the value rises, so it is right on a step if it is at its ends.
            ends = np.concatenate([value.ends, value.points])
            right = np.append(quantiser.of_feature(index).codes(ends[:-1, None]), at_nan)
            wrong = ends[value.at(ends) != right].tolist()
            if not wrong:
                return self.codes[index]
            self.miscoded = [wrong[0] if at == index else 0.0 for at in range(len(self.codes))]
        elif quantiser.edges_of(index) is None and value.has_marks(low, high, at_nan):
            formula = Scaled.raw(value.feature)
            formula = formula.after("Cast") if quantiser.double_input else formula
            formula = formula.after("Sub", quantiser.offsets[index])
            formula = formula.after("Mul", quantiser.scales[index]).after("Round")
            if value.operations == formula.operations:
                return self.codes[index]
        raise Inconclusive(f"this is not the quantiser of {self._source.features[index]!r}")


def _votes(arithmetic: Arithmetic, committee: Committee, codes: Sequence[Number]) -> list[Number]:
    @cache
    def meets(comparison: Comparison, wanted: bool) -> Number:
        holds = arithmetic.reaches(codes[comparison.feature], comparison.least)
        return arithmetic.bit(holds ^ (not wanted))

    def at_least(count: int, bits: Sequence[Number]) -> Number:
        return arithmetic.bit(arithmetic.reaches(total(bits), count))

    votes = [[fixed(bias)] for bias in committee.biases]
    for member in committee.members:
        boxes = [at_least(len(box), [meets(*test) for test in box]) for box in member.products]
        fires = at_least(1, boxes)
        for label, vote in member.votes:
            votes[label].append(fires.times(vote))
    return [*map(total, votes)]


def _taus(
    arithmetic: Arithmetic, source: Classifier, sllp: SLLP, codes: Sequence[Number]
) -> list[Number]:
    levels = list(codes)
    for feature, shift, start in source.windows:
        level = arithmetic.quotient(codes[feature], 1 << shift).plus(-start)
        levels[feature] = arithmetic.clipped(level, 0, source.quantiser.top)

    def tau(part: Neuron | Dendrite | Synapse) -> Number:
        if isinstance(part, Synapse):
            value = levels[part.feature].plus(part.weight)
        elif isinstance(part, Dendrite):
            value = arithmetic.least([*map(tau, part.synapses)])
        else:
            combine = arithmetic.greatest if part.combine == "max" else arithmetic.least
            value = combine([*map(tau, part.dendrites)])
        return value if part.excitatory else value.times(-1)

    return [*map(tau, sllp.neurons)]
