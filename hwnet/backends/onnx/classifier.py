"""The quantiser in float32, and dendritic layers in int32."""

import numpy as np

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph
from hwnet.base.quantiser import Quantiser
from hwnet.netlist.layers import Clip, Dendritic


def quantised(graph: Graph, quantiser: Quantiser, raw: str, missing: str) -> str:
    """The int32 codes of raw rows. A NaN, which `missing` marks, gets its own or the lowest."""
    lows, highs = np.transpose(quantiser.spans)
    single = graph.cast(raw, np.float32) if quantiser.double_input else raw
    shifted = graph.op("Sub", single, graph.constant(quantiser.offsets, np.float32, "offsets"))
    # Clipping between both steps keeps runtimes from folding them into one, as OpenVINO would,
    # which rounds differently. Only raw integers, whose scale is 1, have a lowest code below 0.
    lowest = graph.constant(lows, np.float32, "lowest")
    shifted = graph.op("Max", shifted, lowest)
    scaled = graph.op("Mul", shifted, graph.constant(quantiser.scales, np.float32, "scales"))
    codes = graph.op("Min", graph.op("Round", scaled), graph.constant(highs, np.float32, "highest"))
    if quantiser.edges:
        codes = _with_edges_counted(graph, quantiser, raw, codes)
    stand_ins = [quantiser.missing_code(feature) for feature in range(len(lows))]
    filled = [low if code is None else code for code, low in zip(stand_ins, lows, strict=True)]
    # Casting NaN to an integer is undefined.
    codes = graph.op("Where", missing, graph.constant(filled, np.float32, "missing"), codes)
    return graph.cast(codes, np.int32)


def unknown(graph: Graph, quantiser: Quantiser, missing: str) -> str:
    """Marks each NaN that has no code of its own."""
    if not quantiser.missing:
        return missing
    uncoded = graph.constant([code is None for code in quantiser.missing], np.bool_, "uncoded")
    return graph.op("And", missing, uncoded)


def _with_edges_counted(graph: Graph, quantiser: Quantiser, raw: str, codes: str) -> str:
    """A binary search for all features at once, in a table whose rows are filled up with NaN."""
    rows = list(map(quantiser.input_edges, range(len(quantiser.edges))))
    steps = max(map(len, rows)).bit_length()
    table = np.full((len(rows), 1 << steps), np.nan)
    for row, edges in zip(table, rows, strict=True):
        row[: len(edges)] = edges
    flat = graph.constant(table.ravel(), quantiser.input_dtype, "edges")
    starts = np.arange(len(rows)) << steps
    count = graph.constant(np.zeros(len(rows)), np.int32)
    for step in (1 << power for power in reversed(range(steps))):
        places = graph.op("Add", count, graph.constant(starts + step - 1, np.int32, "places"))
        edge = graph.op("Gather", flat, places, axis=0)
        reached = graph.op("Or", graph.op("Greater", raw, edge), graph.op("Equal", raw, edge))
        added = graph.op("Mul", graph.cast(reached, np.int32), graph.constant(step, np.int32))
        count = graph.op("Add", count, added)
    counts = graph.constant([edges is not None for edges in quantiser.edges], np.bool_, "counts")
    return graph.op("Where", counts, graph.cast(count, np.float32), codes)


def clipped_levels(graph: Graph, layer: Clip, codes: str) -> str:
    def row(values: object, hint: str) -> str:
        return graph.constant(values, np.int32, hint)

    # Div rounds towards 0, so the remainder, which is never negative, goes first.
    steps = row([1 << shift for shift in layer.shifts], "steps")
    shifted = graph.op("Div", graph.op("Sub", codes, graph.op("Mod", codes, steps)), steps)
    levels = graph.op("Sub", shifted, row(layer.starts, "starts"))
    return graph.op("Min", graph.op("Max", levels, row(0, "zero")), row(layer.top, "top"))


def dendritic_scores(graph: Graph, layer: Dendritic, codes: str) -> str:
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
