"""Each layer by itself, as logic without a clock."""

from collections.abc import Iterable
from dataclasses import replace
from typing import assert_never

from hwnet.netlist.check import body_vectors, vectors_of
from hwnet.netlist.layers import (
    Advance,
    Argmax,
    Clip,
    Compare,
    Dendritic,
    Digit,
    FirstMatch,
    Fixpoint,
    Join,
    Lut,
    Range,
    Sum,
    Threshold,
    Union,
    outputs_of,
)
from hwnet.netlist.threshold_form import threshold_form
from hwnet.rtl.branching import cuts_of
from hwnet.rtl.cells import Cell
from hwnet.rtl.classifier import binary
from hwnet.rtl.classifier.terms import Model
from hwnet.rtl.comparisons import lower_range
from hwnet.rtl.counters import lower_counts
from hwnet.rtl.ir import Fused, Goal, Step, Values
from hwnet.rtl.luts import lower_lut
from hwnet.rtl.neurons import lower_threshold
from hwnet.rtl.numbers import (
    Number,
    clipped,
    priority_encoder,
    threshold_gate,
    weighted_sum,
    word_of,
    zero_extended,
)
from hwnet.rtl.priority.table import lower_first_match
from hwnet.rtl.tournament import tournament


def lower(steps: Iterable[Step], values: Values, goal: Goal) -> None:
    for step in steps:
        if isinstance(step, Fused):
            step.lower(values)
            continue
        with values.circuit.section(f"Layer {step.output}"), values.circuit.scope(step.output):
            match step:
                case Threshold():
                    # A mask on a whole word is short to write, but can be neither shared nor cut.
                    masks = not (goal.optimize or goal.pipelined)
                    neurons = lower_threshold(values.circuit, step, values.bits[step.input], masks)
                    _write_neurons(step, neurons, values)
                case Compare():
                    _compare(step, values)
                case Range():
                    lower_range(step, values, goal.pipelined)
                case Lut():
                    lower_lut(step, values, goal.optimize)
                case FirstMatch() if goal.optimize:
                    lower_first_match(step, values, goal.pipelined)
                case FirstMatch():
                    _row_by_row(step, values, goal)
                case Advance():
                    _advance(step, values)
                case Sum() if step.input in values.bits:
                    lower_counts(step, values, goal.lut_size)
                case Sum():
                    _sum(step, values)
                case Digit():
                    _digit(step, values)
                case Join():
                    _join(step, values)
                case Union():
                    _union(step, values)
                case Fixpoint():
                    _unroll(step, values, goal)
                case Clip():
                    _clip(step, values)
                case Dendritic():
                    model, codes = dendritic_model(step, values)
                    values.integers[step.output] = binary.scores(values.circuit, model, codes)
                case Argmax():
                    _argmax(step, values, goal)
                case _:
                    assert_never(step)


def dendritic_model(layer: Dendritic, values: Values) -> tuple[Model, list[Cell]]:
    codes, offsets = zip(*zero_extended(values.circuit, values.numbers(layer.input)), strict=True)
    return Model.of(layer, values.vectors[layer.input].names, offsets, codes[0].width), list(codes)


def _write_neurons(layer: Threshold | Compare, neurons: list[Cell], values: Values) -> None:
    for neuron, note in zip(neurons, layer.notes, strict=False):
        values.circuit.note(neuron, note)
    values.write_bits(layer.output, neurons)


def _compare(layer: Compare, values: Values) -> None:
    inputs, neurons = values.numbers(layer.input), []
    for name, terms, bound in zip(layer.neurons, layer.terms, layer.bounds, strict=True):
        with values.circuit.scope(f"{layer.output}_{name}"):
            weighted = ((inputs[element], weight) for element, weight in terms)
            neurons.append(threshold_gate(values.circuit, weighted, bound))
    _write_neurons(layer, neurons, values)
    if cuts := cuts_of(layer):
        values.cuts[layer.output] = cuts


def _row_by_row(layer: FirstMatch, values: Values, goal: Goal) -> None:
    form, read = threshold_form(layer), layer.input
    inner = Values(values.circuit, vectors_of(form, {read: values.vectors[read]}))
    inner.write(read, values.numbers(read))
    lower(form, inner, goal)
    for name in outputs_of(layer):
        values.write(name, inner.numbers(name))


def _advance(layer: Advance, values: Values) -> None:
    circuit, (loads, moves, *bits) = values.circuit, values.bits[layer.input]
    word, width = circuit.concat(bits), len(bits)
    moved = circuit.add(word, circuit.constant(1 if layer.upwards else 2**width - 1, width), width)
    kept = circuit.select(moves, moved, word)
    following = circuit.select(loads, circuit.constant(layer.start, width), kept)
    values.bits[layer.output] = circuit.bits(following)


def _sum(layer: Sum, values: Values) -> None:
    inputs, sums = values.numbers(layer.input), []
    for name, terms, bias in zip(layer.neurons, layer.terms, layer.biases, strict=True):
        with values.circuit.scope(f"{layer.output}_{name}"):
            weighted = ((inputs[element], weight) for element, weight in terms)
            word, offset = weighted_sum(values.circuit, weighted)
        sums.append(Number(word, offset + bias))
    values.integers[layer.output] = sums


def _clip(layer: Clip, values: Values) -> None:
    circuit, levels = values.circuit, []
    names, numbers = values.vectors[layer.input].names, values.numbers(layer.input)
    for name, number, shift, start in zip(names, numbers, layer.shifts, layer.starts, strict=True):
        with circuit.scope(f"{layer.output}_{name}"):
            level = clipped(circuit, number, shift, start, layer.top.bit_length())
        levels.append(Number(circuit.name(level, f"{layer.output}_{name}")))
    values.integers[layer.output] = levels


def _digit(layer: Digit, values: Values) -> None:
    circuit, numbers = values.circuit, values.numbers(layer.input)
    types = values.vectors[layer.input].types
    words = {at: word_of(circuit, numbers[at], types[at]) for at, _ in layer.picks}
    values.write_bits(layer.output, [circuit.slice(words[at], place) for at, place in layer.picks])


def _join(layer: Join, values: Values) -> None:
    numbers = [number for vector in layer.inputs for number in values.numbers(vector)]
    if values.vectors[layer.output].is_bits:
        values.write_bits(layer.output, [numbers[pick].word for pick in layer.picks])
    else:
        values.integers[layer.output] = [numbers[pick] for pick in layer.picks]


def _union(layer: Union, values: Values) -> None:
    parts = [values.bits[vector] for vector in layer.inputs]
    places = range(values.vectors[layer.output].width)
    union = [values.circuit.any(part[i % len(part)] for part in parts) for i in places]
    values.write_bits(layer.output, union)


def _unroll(loop: Fixpoint, values: Values, goal: Goal) -> None:
    state, vectors = values.bits[loop.input], body_vectors(loop, values.vectors)
    for _ in range(loop.bound):
        bits, integers = values.bits | {loop.state: state}, dict(values.integers)
        inner = replace(values, vectors=vectors, bits=bits, integers=integers)
        lower(loop.body, inner, goal)
        state = inner.bits[loop.body[-1].output]
    values.write_bits(loop.output, state)


def _argmax(layer: Argmax, values: Values, goal: Goal) -> None:
    circuit = values.circuit
    with circuit.scope(f"best_{layer.input}"):
        if layer.input in values.bits:
            accepted, index = priority_encoder(circuit, values.bits[layer.input])
            label = circuit.concat(circuit.all([bit, accepted]) for bit in circuit.bits(index))
        elif layer.input in values.counted or layer.margin:
            with circuit.section("The class with the most votes"), circuit.scope("best"):
                scores = values.integers[layer.input]
                label, accepted = tournament(circuit, scores, goal, layer.margin)
            if not goal.pipelined:
                values.settle(
                    [label, accepted], (bit for x in scores for bit in circuit.bits(x.word))
                )
        else:
            label, accepted = binary.argmax(circuit, values.integers[layer.input])
    values.integers[layer.output] = [Number(circuit.name(label, f"{layer.output}_index"))]
    values.write_bits(layer.accepted, [accepted])
