"""Dendrites and their argmax become a wire for each level of τ, where that is the smaller logic."""

from functools import partial

from hwnet.netlist.layers import Argmax, Dendritic
from hwnet.rtl.classifier import binary
from hwnet.rtl.classifier.terms import Model
from hwnet.rtl.classifier.thermometer import Thermometer, literal_count
from hwnet.rtl.ir import Fused, Steps, Values
from hwnet.rtl.lowering import dendritic_model
from hwnet.rtl.numbers import Number

MOST_LITERALS = 400_000


def compare_levels(ir: Steps) -> Steps:
    for place in reversed(range(len(ir.steps) - 1)):
        scores, argmax = ir.steps[place : place + 2]
        if not (isinstance(scores, Dendritic) and isinstance(argmax, Argmax)) or argmax.margin:
            continue
        if argmax.input != scores.output or scores.output in ir.read_from(place + 2):
            continue
        given = ir.vectors[scores.input]
        bits = max(1, *((high - low).bit_length() for low, high in given.spans))
        model = Model.of(scores, given.names, [low for low, _ in given.spans], bits)
        if uses_thermometer(model, ir.goal.optimize):
            text = f"{argmax.output}, {argmax.accepted} = levels({scores.input})"
            lower = partial(_thermometer_code, scores, argmax)
            ir = ir.fuse(place, place + 2, Fused(text, scores.input, lower))
    return ir


def uses_thermometer(model: Model, optimize: bool) -> bool:
    literals = literal_count(model)
    if literals > MOST_LITERALS:
        return False
    # The factors are six-input LUTs, fitted to synthesis results.
    thresholds = min(literals, len(model.features) * model.top)
    smaller = literals / 3 + 0.7 * thresholds < 1.5 * model.bits * model.synapses
    return (optimize and smaller) or model.synapses > binary.MOST_SYNAPSES


def _thermometer_code(scores: Dendritic, argmax: Argmax, values: Values) -> None:
    label, accepted = Thermometer(values.circuit, *dendritic_model(scores, values)).answer()
    values.integers[argmax.output] = [Number(label)]
    values.write_bits(argmax.accepted, [accepted])
