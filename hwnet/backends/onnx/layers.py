"""Each layer by itself in ONNX. No batch may be empty."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import assert_never

import numpy as np
from onnx import helper

from hwnet.backends.onnx.classifier import clipped_levels, dendritic_scores
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.backends.onnx.sums import Integers, dtype_for, emit_compare, emit_digit, emit_sum
from hwnet.backends.onnx.threshold import Bits, Thresholds
from hwnet.netlist.check import Vector, body_vectors, vectors_of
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
    Layer,
    Lut,
    Range,
    Sum,
    Threshold,
    Union,
    inputs_of,
    outputs_of,
)
from hwnet.netlist.threshold_form import threshold_form

Tensors = dict[str, Bits | Integers]


def emit_layers(
    graph: Graph, layers: Sequence[Layer], given: Tensors, vectors: Mapping[str, Vector]
) -> Tensors:
    tensors = dict(given)
    thresholds = Thresholds(graph)
    for layer in layers:
        match layer:
            case Threshold() if layer.output in tensors:
                pass
            case Threshold():
                siblings = [
                    other
                    for other in layers
                    if isinstance(other, Threshold) and other.input == layer.input
                ]
                results = thresholds.emit(siblings, _bits(tensors[layer.input]))
                tensors.update(zip((other.output for other in siblings), results, strict=True))
            case Compare():
                x = as_integers(graph, tensors[layer.input])
                fires = emit_compare(graph, layer, x, vectors[layer.input])
                tensors[layer.output] = Bits(graph.cast(fires, np.uint8), len(layer.neurons))
            case Range() | Lut() | FirstMatch() | Advance():
                form, read = threshold_form(layer), layer.input
                inner = vectors_of(form, {read: vectors[read]})
                written = emit_layers(graph, form, {read: tensors[read]}, inner)
                tensors |= {name: written[name] for name in outputs_of(layer)}
            case Sum():
                x, result = as_integers(graph, tensors[layer.input]), vectors[layer.output]
                tensors[layer.output] = emit_sum(graph, layer, x, vectors[layer.input], result)
            case Digit():
                digits = emit_digit(graph, layer, as_integers(graph, tensors[layer.input]))
                tensors[layer.output] = Bits(graph.cast(digits, np.uint8), len(layer.neurons))
            case Join():
                tensors[layer.output] = _join(graph, layer, tensors, vectors)
            case Union():
                parts = [_bits(tensors[name]) for name in layer.inputs]
                flags = [graph.cast(part.exact(graph), np.bool_) for part in parts]
                union = reduce(lambda left, right: graph.op("Or", left, right), flags)
                width = vectors[layer.output].width
                tensors[layer.output] = Bits(graph.cast(union, np.uint8), width)
            case Fixpoint():
                tensors[layer.output] = _loop(graph, layer, tensors, vectors)
            case Clip():
                codes = as_integers(graph, tensors[layer.input]).cast(graph, np.int32)
                tensors[layer.output] = Integers(clipped_levels(graph, layer, codes), np.int32)
            case Dendritic():
                codes = as_integers(graph, tensors[layer.input]).cast(graph, np.int32)
                tensors[layer.output] = Integers(dendritic_scores(graph, layer, codes), np.int32)
            case Argmax():
                tensors |= _argmax(graph, layer, tensors[layer.input])
            case _:
                assert_never(layer)
    return tensors


def as_integers(graph: Graph, value: Bits | Integers) -> Integers:
    return Integers(value.exact(graph), np.uint8) if isinstance(value, Bits) else value


def _bits(value: Bits | Integers) -> Bits:
    assert isinstance(value, Bits), "the netlist was checked"
    return value


def _join(
    graph: Graph, layer: Join, tensors: Tensors, vectors: Mapping[str, Vector]
) -> Bits | Integers:
    result = vectors[layer.output]
    dtype = np.uint8 if result.is_bits else dtype_for(result.magnitude)
    filled = [tensors[name] for name in layer.inputs if vectors[name].width]
    joined = graph.op("Concat", *(as_integers(graph, x).cast(graph, dtype) for x in filled), axis=1)
    picked = graph.op("Gather", joined, graph.constant(layer.picks, np.int32, "picks"), axis=1)
    return Bits(picked, result.width) if result.is_bits else Integers(picked, dtype)


def _argmax(graph: Graph, layer: Argmax, value: Bits | Integers) -> Tensors:
    scores = as_integers(graph, value).cast(graph, np.int32)
    label = graph.op("ArgMax", scores, axis=1, keepdims=1)
    highest = graph.reshape(graph.reduce("ReduceMax", scores, 1), [-1, 1])
    below = graph.constant(0 if isinstance(value, Bits) else -1, np.int32)
    accepted = graph.op("Greater", highest, below)
    if layer.margin:
        reach = graph.constant(-layer.margin, np.int32)
        near = graph.cast(graph.op("Greater", graph.op("Sub", scores, highest), reach), np.int32)
        count = graph.reshape(graph.reduce("ReduceSum", near, 1), [-1, 1])
        rivalled = graph.op("Greater", count, graph.constant(1, np.int32))
        accepted = graph.op("And", accepted, graph.op("Not", rivalled))
    accepted = graph.cast(accepted, np.uint8)
    return {layer.output: Integers(label, np.int64), layer.accepted: Bits(accepted, 1)}


def _loop(graph: Graph, layer: Fixpoint, tensors: Tensors, vectors: Mapping[str, Vector]) -> Bits:
    start = _bits(tensors[layer.input])
    if not layer.bound:
        return start
    body, inner = graph.subgraph(), body_vectors(layer, vectors)
    step, proceed, state = (body.fresh(name) for name in ("step", "proceed", layer.state))
    given = {name: tensors[name] for name in inputs_of(layer)}
    results = emit_layers(body, layer.body, given | {layer.state: Bits(state, start.width)}, inner)
    following = _bits(results[layer.body[-1].output]).exact(body)
    differences = body.op("Xor", body.cast(state, np.bool_), body.cast(following, np.bool_))
    changed = body.op("ReduceMax", body.cast(differences, np.int32), keepdims=0)
    goes_on = body.cast(changed, np.bool_)
    shape = [None, start.width]
    proto = helper.make_graph(
        body.nodes,
        body.fresh("step"),
        [tensor(step, np.int64, []), tensor(proceed, np.bool_, []), tensor(state, np.uint8, shape)],
        [tensor(goes_on, np.bool_, []), tensor(following, np.uint8, shape)],
    )
    always = graph.constant(True, np.bool_)
    fixed = graph.op("Loop", graph.integers(layer.bound), always, start.exact(graph), body=proto)
    return Bits(fixed, start.width)
