"""Netlists from bits to bits in ONNX."""

from collections.abc import Sequence
from functools import reduce
from typing import assert_never

import numpy as np
from onnx import helper

from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.backends.onnx.threshold import Bits, Thresholds
from hwnet.netlist.layers import Argmax, Dendritic, Fixpoint, Layer, Threshold, Union
from hwnet.netlist.netlist import INPUT, Netlist


def emit_closure(graph: Graph, netlist: Netlist, x: str, names: dict[str, str]) -> None:
    """Compute from the Boolean tensor `x` each output in `names`, under the name given there."""
    # One more row, dropped again below, spares every operator the empty batch.
    padded = graph.pad(graph.cast(x, np.uint8), above=1)
    vectors = _layers(graph, netlist.layers, {INPUT: Bits(padded, len(netlist.inputs))})
    for output, name in names.items():
        rows = graph.slice(vectors[output].exact(graph), 0, 1)
        if netlist.is_scalar(output):
            rows = graph.op("Gather", rows, graph.integers(0), axis=1)
        graph.cast(rows, np.bool_, output=name)


def _layers(graph: Graph, layers: Sequence[Layer], given: dict[str, Bits]) -> dict[str, Bits]:
    vectors = dict(given)
    thresholds = Thresholds(graph)
    for layer in layers:
        match layer:
            case Threshold() if layer.output in vectors:
                pass
            case Threshold():
                fellows = [
                    other
                    for other in layers
                    if isinstance(other, Threshold) and other.input == layer.input
                ]
                results = thresholds.emit(fellows, vectors[layer.input])
                vectors.update(zip((other.output for other in fellows), results, strict=True))
            case Union():
                parts = [vectors[name] for name in layer.inputs]
                flags = [graph.cast(part.exact(graph), np.bool_) for part in parts]
                union = reduce(lambda left, right: graph.op("Or", left, right), flags)
                width = max(part.width for part in parts)
                vectors[layer.output] = Bits(graph.cast(union, np.uint8), width)
            case Fixpoint():
                vectors[layer.output] = _loop(graph, layer, vectors[layer.input])
            case Dendritic() | Argmax():
                raise AssertionError("a checked netlist on bits has no such layer")
            case _:
                assert_never(layer)
    return vectors


def _loop(graph: Graph, layer: Fixpoint, start: Bits) -> Bits:
    if not layer.bound:
        return start
    body = graph.subgraph()
    step, proceed, state = (body.fresh(name) for name in ("step", "proceed", layer.state))
    vectors = _layers(body, layer.body, {layer.state: Bits(state, start.width)})
    following = vectors[layer.body[-1].output].exact(body)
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
