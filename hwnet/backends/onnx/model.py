"""A netlist as an ONNX model of its own."""

import json
from collections.abc import Iterator
from itertools import count

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper

from hwnet.backends.onnx.classifier import quantised, unknown
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.backends.onnx.layers import Tensors, as_integers, emit_layers
from hwnet.backends.onnx.sums import Integers, dtype_for
from hwnet.backends.onnx.threshold import Bits
from hwnet.base.stepping import STATE
from hwnet.netlist.layers import Argmax
from hwnet.netlist.netlist import INPUT, Netlist

# The onnx package's defaults are newer than what released runtimes load.
IR_VERSION = 7
OPSET = 13


def onnx_model(netlist: Netlist, name: str) -> onnx.ModelProto:
    """A row with a NaN among its raw features is never accepted, unless that has a code."""
    graph, inputs = Graph(OPSET, _free_prefix(netlist)), list(_inputs(netlist))
    # One more row, dropped again by `_outputs`, spares every operator the empty batch.
    if netlist.quantiser:
        raw = graph.pad(INPUT, above=1)
        missing = graph.op("IsNaN", raw)
        x: Bits | Integers = Integers(quantised(graph, netlist.quantiser, raw, missing), np.int32)
    else:
        x = _padded_input(graph, netlist)
    given: Tensors = {INPUT: x}
    if netlist.stepping:
        width = netlist.vectors[STATE].width
        inputs.append(tensor(STATE, np.bool_, ["N", width]))
        given[STATE] = Bits(graph.pad(graph.cast(STATE, np.uint8), above=1), width)
    tensors = emit_layers(graph, netlist.layers, given, netlist.vectors)
    argmaxes = [layer for layer in netlist.layers if isinstance(layer, Argmax)]
    if netlist.quantiser:
        missing = unknown(graph, netlist.quantiser, missing)
        tensors |= {
            x.accepted: _reject_missing(graph, tensors[x.accepted], missing) for x in argmaxes
        }
    outputs = list(_outputs(graph, netlist, tensors))
    if netlist.quantiser:
        if not argmaxes and netlist.outputs == ("value",):  # nothing else would tell of a NaN
            complete = graph.slice(_complete(graph, missing), 0, 1)
            graph.cast(
                graph.op("Gather", complete, graph.integers(0), axis=1), np.bool_, "accepted"
            )
            outputs.append(tensor("accepted", np.bool_, ["N"]))
        graph.cast(graph.slice(x.name, 0, 1), np.int32, output="codes")
        outputs.append(tensor("codes", np.int32, ["N", len(netlist.inputs)]))

    model = helper.make_model(
        helper.make_graph(graph.nodes, name, inputs, outputs, graph.initializers),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="hwnet",
    )
    metadata = {"inputs": json.dumps(netlist.inputs), "network": netlist.network}
    if argmaxes and not (scores := netlist.vectors[argmaxes[-1].input]).is_bits:
        metadata["classes"] = json.dumps(scores.names)
    helper.set_model_props(model, metadata)
    return model


def _free_prefix(netlist: Netlist) -> str:
    """No name that the graph makes up may be a user's. Each of those ends in a digit."""
    names = [name for vector in (INPUT, *netlist.outputs) for name in netlist.tensors(vector)]
    numbered = [name for name in names if name[-1].isdigit()]
    prefixes = (f"hwnet{number}/" if number else "" for number in count())
    return next(p for p in prefixes if not any(name.startswith(p) for name in numbered))


def _inputs(netlist: Netlist) -> Iterator[onnx.ValueInfoProto]:
    if netlist.form(INPUT) == "split":
        for name, kind in zip(netlist.inputs, netlist.input_types, strict=True):
            yield tensor(name, np.int64 if kind else np.bool_, ["N"])
    else:
        dtype = np.bool_ if netlist.vectors[INPUT].is_bits else np.int64
        given = netlist.quantiser.input_dtype if netlist.quantiser else dtype
        yield tensor(INPUT, given, ["N", len(netlist.inputs)])


def _padded_input(graph: Graph, netlist: Netlist) -> Bits | Integers:
    vector = netlist.vectors[INPUT]
    dtype = np.uint8 if vector.is_bits else dtype_for(vector.magnitude)
    parts = [graph.cast(name, dtype) for name in netlist.tensors(INPUT)]
    if netlist.form(INPUT) == "split":
        columns = (graph.op("Unsqueeze", part, graph.integers([1])) for part in parts)
        parts = [graph.op("Concat", *columns, axis=1)]
    padded = graph.pad(parts[0], above=1)
    return Bits(padded, vector.width) if vector.is_bits else Integers(padded, dtype)


def _complete(graph: Graph, missing: str) -> str:
    any_missing = graph.reshape(
        graph.reduce("ReduceMax", graph.cast(missing, np.int32), 1), [-1, 1]
    )
    return graph.op("Not", graph.cast(any_missing, np.bool_))


def _reject_missing(graph: Graph, accepted: Bits | Integers, missing: str) -> Bits:
    complete = _complete(graph, missing)
    both = graph.op("And", graph.cast(accepted.name, np.bool_), complete)
    return Bits(graph.cast(both, np.uint8), 1)


def _outputs(graph: Graph, netlist: Netlist, tensors: Tensors) -> Iterator[onnx.ValueInfoProto]:
    for output in netlist.outputs:
        vector = netlist.vectors[output]
        rows = graph.slice(as_integers(graph, tensors[output]).name, 0, 1)
        if netlist.is_scalar(output) or netlist.form(output) == "split":
            dtype: DTypeLike = np.bool_ if vector.is_bits else np.int64
            for place, name in enumerate(netlist.tensors(output)):
                graph.cast(graph.op("Gather", rows, graph.integers(place), axis=1), dtype, name)
                yield tensor(name, dtype, ["N"])
        else:
            dtype = np.bool_ if vector.is_bits else dtype_for(vector.magnitude)
            graph.cast(rows, dtype, output)
            yield tensor(output, dtype, ["N", vector.width])
