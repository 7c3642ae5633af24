"""Classifiers in ONNX: the quantiser in float32, everything after it in int32."""

import numpy as np
import onnx

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.dendritic.quantiser import Quantiser
from hwnet.netlist.layers import Argmax, Dendritic
from hwnet.netlist.netlist import INPUT, Netlist


def emit_classifier(graph: Graph, netlist: Netlist) -> list[onnx.ValueInfoProto]:
    """Compute the outputs from the raw features `x`. A row with a NaN is never accepted."""
    dendritic, argmax = netlist.layers
    assert isinstance(dendritic, Dendritic) and isinstance(argmax, Argmax) and netlist.quantiser
    # One more row, dropped again below, spares every operator the empty batch.
    raw = graph.pad(INPUT, above=1)
    missing = graph.op("IsNaN", raw)
    codes = _codes(graph, netlist.quantiser, raw, missing)
    scores = _scores(graph, dendritic, codes)
    label = graph.op("ArgMax", scores, axis=1, keepdims=0)
    fires = graph.op("Greater", graph.reduce("ReduceMax", scores, 1), graph.constant(-1, np.int32))
    any_missing = graph.reduce("ReduceMax", graph.cast(missing, np.int32), 1)
    accepted = graph.op("And", fires, graph.op("Not", graph.cast(any_missing, np.bool_)))

    outputs: tuple[tuple[str, str, type, list[int]], ...] = (
        (argmax.output, label, np.int64, []),
        (argmax.accepted, accepted, np.bool_, []),
        (dendritic.output, scores, np.int32, [len(dendritic.neurons)]),
        ("codes", codes, np.int32, [len(netlist.inputs)]),
    )
    for name, value, _, _ in outputs:
        graph.op("Identity", graph.slice(value, 0, 1), output=name)
    return [tensor(name, dtype, ["N", *shape]) for name, _, dtype, shape in outputs]


def _codes(graph: Graph, quantiser: Quantiser, raw: str, missing: str) -> str:
    shifted = graph.op("Sub", raw, graph.constant(quantiser.offsets, np.float32, "offsets"))
    # No code is negative anyway. This keeps runtimes from folding both steps into one, as OpenVINO
    # would, which rounds differently.
    shifted = graph.op("Relu", shifted)
    scaled = graph.op("Mul", shifted, graph.constant(quantiser.scales, np.float32, "scales"))
    zero, top = (graph.constant(code, np.float32) for code in (0, quantiser.top))
    clipped = graph.op("Clip", graph.op("Round", scaled), zero, top)
    # Casting NaN to an integer is undefined.
    return graph.cast(graph.op("Where", missing, zero, clipped), np.int32)


def _scores(graph: Graph, layer: Dendritic, codes: str) -> str:
    def column(values: object, hint: str) -> str:
        return graph.constant(np.asarray(values)[:, None], np.int32, hint)

    features = graph.constant(layer.synapse_features, np.int32, "features")
    inputs = graph.op("Gather", graph.op("Transpose", codes), features, axis=0)
    shifted = graph.op("Add", inputs, column(layer.synapse_weights, "weights"))
    synapses = graph.op("Mul", shifted, column(layer.synapse_signs, "synapse_signs"))
    least = reduce_lists(graph, "ReduceMin", synapses, layer.synapses_of_dendrites)
    # min(a, b) = -max(-a, -b), so one ReduceMax serves both kinds of neuron.
    flips = np.where(layer.takes_greatest, 1, -1)
    signs = layer.dendrite_signs * np.repeat(flips, layer.neuron_sizes)
    dendrites = graph.op("Mul", least, column(signs, "dendrite_signs"))
    greatest = reduce_lists(graph, "ReduceMax", dendrites, layer.dendrites_of_neurons)
    tau = graph.op("Mul", greatest, column(layer.neuron_signs * flips, "neuron_signs"))
    return graph.op("Transpose", tau)
