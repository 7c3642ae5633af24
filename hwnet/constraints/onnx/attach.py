"""New outputs behind the scores of another model."""

import json
from collections.abc import Container, Sequence
from itertools import count

import numpy as np
import onnx
from onnx import helper

from hwnet.backends.onnx.closure import emit_closure
from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph, tensor
from hwnet.base.errors import InputError
from hwnet.constraints.onnx.host import names_in, with_usable_opset
from hwnet.constraints.onnx.host_scores import Scores
from hwnet.netlist.netlist import Netlist


class Attachment:
    """A layer that is being built behind a host. It reads nothing but the matrix `scores`."""

    def __init__(
        self, host: onnx.ModelProto, scores: Scores, labels: Sequence[str], threshold: float
    ) -> None:
        self._model, opset = with_usable_opset(host)
        self._taken = set(names_in(self._model.graph))
        prefixes = (f"hwnet{number or ''}/" for number in count())
        prefix = next(p for p in prefixes if not any(name.startswith(p) for name in self._taken))
        self.graph = Graph(opset, prefix)
        self.scores = prefix + "scores"
        self.dtype = scores.dtype
        self.labels = labels
        self.threshold = threshold
        self.outputs: list[onnx.ValueInfoProto] = []
        self.metadata: dict[str, str] = {}
        self._adapter = Graph(opset, prefix + "host/")
        scores.as_matrix(self._adapter, len(labels), self.scores)

    def present(self, scores: str) -> str:
        # The nearest value below the threshold turns < into ≤. Less is false for NaN in every
        # runtime, and OpenVINO's Greater is not.
        below = np.nextafter(self.dtype(self.threshold), self.dtype(-np.inf))
        return self.graph.op("Less", self.graph.constant(below, self.dtype, "threshold"), scores)

    def publish(self, name: str, value: str, dtype: type, *row_shape: int) -> None:
        if name in self._taken:
            raise InputError(f"the host has a tensor named {name!r} already")
        self.graph.op("Identity", value, output=name)
        self.outputs.append(tensor(name, dtype, [None, *row_shape]))

    def joined(self) -> onnx.ModelProto:
        """The host with the layer. Call it once."""
        model = self._model
        for graph in (self._adapter, self.graph):
            model.graph.node.extend(graph.nodes)
            model.graph.initializer.extend(graph.initializers)
        model.graph.output.extend(self.outputs)
        earlier = {entry.key: entry.value for entry in model.metadata_props}
        helper.set_model_props(model, earlier | self.metadata)
        return model

    def alone(self) -> onnx.ModelProto:
        """The layer's very nodes as a model from scores, so that a check can choose the scores."""
        scores = tensor(self.scores, self.dtype, [None, len(self.labels)])
        return as_model(self.graph, scores, self.outputs)


def as_model(
    graph: Graph, given: onnx.ValueInfoProto, outputs: list[onnx.ValueInfoProto]
) -> onnx.ModelProto:
    proto = helper.make_graph(graph.nodes, "layer", [given], outputs, graph.initializers)
    opsets = [helper.make_opsetid("", graph.opset)]
    return helper.make_model(proto, ir_version=7, opset_imports=opsets)


def add_closure(
    layer: Attachment,
    netlist: Netlist,
    columns: Sequence[int | None],
    ancestors: Sequence[Sequence[int]] | None,
    host_order: bool,
    downward: bool,
) -> None:
    """`columns` holds the attribute that each score column stands for, if any.

    With `ancestors`, each attribute and all that it implies, the scores are corrected too.
    """
    graph, width = layer.graph, len(netlist.inputs)
    # A last column of -∞ stands for the attributes that the host does not score.
    lowest = graph.constant(-np.inf, layer.dtype)
    extended = graph.op("Pad", layer.scores, graph.integers([1, 0, 0, 1]), lowest)
    column_of = {attribute: column for column, attribute in enumerate(columns)}
    places = [column_of.get(attribute, len(columns)) for attribute in range(width)]
    aligned = graph.op("Gather", extended, graph.integers(places), axis=1)

    closure, conflict = graph.fresh("closure"), graph.fresh("conflict")
    present = graph.slice(layer.present(aligned), 0, 1)
    emit_closure(graph, netlist, present, {"y": closure, "conflict": conflict})
    names = layer.labels if host_order else netlist.inputs
    if host_order:
        unknown = graph.op("Or", layer.present(layer.scores), graph.reshape(conflict, [0, 1]))
        closure = _in_host_order(graph, closure, width, unknown, columns)
    layer.publish("closure", closure, np.bool_, len(names))
    layer.publish("conflict", conflict, np.bool_)
    if ancestors:
        rows = _corrected(graph, graph.op("Transpose", aligned), ancestors, column_of, downward)
        corrected = graph.op("Transpose", graph.slice(rows, 1, 1))
        if host_order:
            corrected = _in_host_order(graph, corrected, width, layer.scores, columns)
        layer.publish("corrected_scores", corrected, layer.dtype, len(names))
    layer.metadata["closure_attributes"] = json.dumps(names)


def _corrected(
    graph: Graph,
    scores: str,
    ancestors: Sequence[Sequence[int]],
    scored: Container[int | None],
    downward: bool,
) -> str:
    """An attribute without a score caps nothing, and has the highest score below it."""
    descendants: list[list[int]] = [[] for _ in ancestors]
    for attribute, implied in enumerate(ancestors):
        for ancestor in implied:
            descendants[ancestor].append(attribute)
    if downward:
        caps = [
            [above for above in implied if above in scored] if own in scored else [own]
            for own, implied in enumerate(ancestors)
        ]
        scores = reduce_lists(graph, "ReduceMin", scores, caps)
        descendants = [[own] if own in scored else below for own, below in enumerate(descendants)]
    return reduce_lists(graph, "ReduceMax", scores, descendants)


def _in_host_order(
    graph: Graph, by_attribute: str, width: int, by_column: str, columns: Sequence[int | None]
) -> str:
    """A column that stands for no attribute comes from `by_column`."""
    places = [width + column if known is None else known for column, known in enumerate(columns)]
    both = graph.op("Concat", by_attribute, by_column, axis=1) if None in columns else by_attribute
    return graph.op("Gather", both, graph.integers(places), axis=1)
