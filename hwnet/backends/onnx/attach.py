"""A closure as a layer behind the scores of another model."""

import json
from collections.abc import Sequence
from itertools import count

import numpy as np
import onnx

from hwnet.backends.onnx.closure import emit_closure
from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.backends.onnx.host import find_scores, names_in, with_usable_opset
from hwnet.errors import InputError
from hwnet.netlist.netlist import Netlist

CORRECTED = "corrected_scores"


def attach_closure(
    host: onnx.ModelProto,
    netlist: Netlist,
    columns: Sequence[int | None],
    threshold: float,
    scores_output: str | None,
    descendants: Sequence[Sequence[int]] | None,
) -> onnx.ModelProto:
    """`columns` holds the attribute that each score column stands for, if any.

    With `descendants`, the attributes that imply each attribute, the scores are corrected too.
    """
    model, opset = with_usable_opset(host)
    scores = find_scores(model.graph, len(columns), scores_output)
    taken = set(names_in(model.graph))
    for name in ("closure", "conflict", *([CORRECTED] if descendants else [])):
        if name in taken:
            raise InputError(f"the host has a tensor named {name!r} already")
    prefixes = (f"hwnet{number or ''}/" for number in count())
    graph = Graph(opset, next(p for p in prefixes if not any(n.startswith(p) for n in taken)))

    # A last column of -∞ stands for the attributes that the host does not score.
    dtype = np.float64 if scores.is_double else np.float32
    lowest = graph.constant(-np.inf, dtype)
    matrix = scores.as_matrix(graph, len(columns))
    extended = graph.op("Pad", matrix, graph.integers([1, 0, 0, 1]), lowest)
    width = len(netlist.inputs)
    column_of = {attribute: column for column, attribute in enumerate(columns)}
    places = [column_of.get(attribute, len(columns)) for attribute in range(width)]
    aligned = graph.op("Gather", extended, graph.integers(places), axis=1)

    # The nearest value below the threshold turns > into ≥, which leaves NaN false.
    below = graph.constant(np.nextafter(dtype(threshold), dtype(-np.inf)), dtype, "threshold")
    present = graph.slice(graph.op("Greater", aligned, below), 0, 1)
    emit_closure(graph, netlist, present, {"y": "closure", "conflict": "conflict"})
    outputs = [tensor("closure", np.bool_, [None, width]), tensor("conflict", np.bool_, [None])]
    if descendants:
        highest = reduce_lists(graph, "ReduceMax", graph.op("Transpose", aligned), descendants)
        graph.op("Transpose", graph.slice(highest, 1, 1), output=CORRECTED)
        outputs.append(tensor(CORRECTED, dtype, [None, width]))

    model.graph.node.extend(graph.nodes)
    model.graph.initializer.extend(graph.initializers)
    model.graph.output.extend(outputs)
    model.metadata_props.add(key="closure_attributes", value=json.dumps(netlist.inputs))
    return model
