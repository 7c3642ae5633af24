"""What it means for a classifier's ONNX file to be right, from raw features to every output.

The quantiser is proved feature by feature. The rest is proved for any codes, against the definition
as sums, minima and maxima. An output that has the definition's very form needs no solver.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.verification.onnx.floats import Feature, Scaled, Steps
from hwnet.verification.onnx.reading import outputs_of, row_of
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.numbers import Arithmetic, Number, fixed, total
from hwnet.verification.proof.prover import Prover

_IEEE = "the ONNX runtime follows IEEE 754, and neither fuses operations nor flushes to zero"


def prove_classifier(prover: Prover, content: bytes, source: Classifier) -> Failure | None:
    graph, quantiser = prover.graph, source.quantiser
    arithmetic = Arithmetic(graph, prover.deadline)
    words = [graph.variables(width) for width in quantiser.widths]
    codes = [
        arithmetic.of_word(word, low < 0)
        for word, (low, _) in zip(words, quantiser.spans, strict=True)
    ]
    nans = [*map(arithmetic.bit, graph.variables(len(codes)))]

    def code(index: int, value: Scaled | Steps) -> Number:
        if not _is_the_code(value, quantiser, index):
            raise Inconclusive(f"this is not the code of {source.features[index]!r}")
        return codes[index]

    dtype = quantiser.input_dtype
    raw = [Scaled.raw(Feature(dtype, nan, partial(code, at))) for at, nan in enumerate(nans)]
    shapes = {"codes": (len(codes),), "scores": (len(source.classes),), "label": (), "accepted": ()}
    got = outputs_of(content, arithmetic, {"x": row_of(raw, dtype, [len(raw)])}, shapes)

    if isinstance(source.network, Committee):
        scores = _votes(arithmetic, source.network, codes)
    else:
        scores = _taus(arithmetic, source, source.network, codes)
    gaps = total(nan for at, nan in enumerate(nans) if quantiser.missing_code(at) is None)
    fires = arithmetic.reaches(arithmetic.greatest(scores), 0)
    right = {
        "codes": codes,
        "scores": scores,
        "label": [arithmetic.first_greatest(scores)],
        "accepted": [arithmetic.bit(graph.and_(fires, arithmetic.nonzero(gaps) ^ 1))],
    }
    prover.assumptions.append(_IEEE)
    x = [bit for word in words for bit in word]
    for name, numbers in right.items():  # causes first, since they are the easier to refute
        wrong = [arithmetic.nonzero(a.minus(b)) for a, b in zip(got[name], numbers, strict=True)]
        if failure := prover.decide([Claim(ANSWER_IS_RIGHT, (each,), x) for each in wrong]):
            return failure
    return None


def _is_the_code(value: Scaled | Steps, quantiser: Quantiser, index: int) -> bool:
    (low, high), missing = quantiser.spans[index], quantiser.missing_code(index)
    at_nan = low if missing is None else missing
    if isinstance(value, Steps):
        # A code never falls as the value rises, so it is right on a step if it is at both ends.
        codes, ends = quantiser.of_feature(index).codes, (value.points[:-1], value.ends)
        return all(
            np.array_equal(value.values, np.append(codes(end[:, None]), at_nan)) for end in ends
        )
    right = Scaled.raw(value.feature)
    right = right.after("Cast") if quantiser.double_input else right
    right = right.after("Sub", quantiser.offsets[index]).after("Mul", quantiser.scales[index])
    return (
        quantiser.edges_of(index) is None
        and value.operations == right.after("Round").operations
        and value.has_marks(low, high, at_nan)
    )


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
