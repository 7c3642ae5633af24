"""ONNX-ML's TreeEnsembleClassifier and TreeEnsembleRegressor, as onnxruntime runs them."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
import onnxruntime

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees.ensemble import (
    NODES,
    QUANTITY,
    Answers,
    Ensemble,
    Floats,
    Original,
    Precision,
    Split,
    Tree,
    beyond,
    from_on,
)

if TYPE_CHECKING:
    import pandas as pd

_FLOATS = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE
_OPERATORS = "TreeEnsembleClassifier", "TreeEnsembleRegressor"
_TIE = 1e-6
"""Sums of float32 weights that are this near count as equal."""


def from_onnx_bytes(content: bytes) -> Ensemble:
    try:
        model = onnx.load_model_from_string(content)
    except Exception:  # protobuf's own, which is no dependency of ours
        raise InputError("this is not an ONNX file") from None
    return from_onnx(model)


def from_onnx(model: onnx.ModelProto) -> Ensemble:
    node, source, dtype = _ensemble_node(model.graph)
    fields: dict[str, Any] = {}
    for attribute in node.attribute:
        value = onnx.helper.get_attribute_value(attribute)
        if isinstance(value, onnx.TensorProto):
            if onnx.external_data_helper.uses_external_data(value):
                raise InputError("the trees are stored outside the file; save them within it")
            value = onnx.numpy_helper.to_array(value).tolist()
        fields[attribute.name.removesuffix("_as_tensor")] = value
    try:
        ensemble = _ensemble(fields, source, dtype, node.op_type == _OPERATORS[1])
    except InputError:
        raise
    except (LookupError, ValueError, TypeError):
        raise InputError(f"the lists of the {node.op_type} do not fit together") from None
    return replace(ensemble, original=_in_runtime(ensemble, model, node))


def _ensemble_node(graph: onnx.GraphProto) -> tuple[onnx.NodeProto, onnx.ValueInfoProto, Precision]:
    """The node, its input and its precision, if nothing else in the graph bears on the label."""
    found = [node for node in graph.node if node.op_type in _OPERATORS]
    if len(found) != 1 or not found[0].input or not found[0].output:
        kinds = dict.fromkeys(node.op_type for node in graph.node)
        raise InputError(
            f"the graph must have one {' or '.join(_OPERATORS)}, and has {len(found)}; "
            f"its operators are {', '.join(list(kinds)[:8]) or 'none'}"
        )
    name, labels = found[0].input[0], {found[0].output[0]}
    elements: set[int] = set()
    for node in reversed(graph.node):
        if name in node.output:
            if not _keeps_floats(node):
                raise InputError(f"{node.op_type} before the trees is not supported")
            elements.update(attribute.i for attribute in node.attribute[-1:])
            name = node.input[0]
    for node in graph.node:
        if labels.intersection(node.input):
            if found[0].op_type == _OPERATORS[0]:
                output, keeps = "label", node.op_type in ("Identity", "Cast")
            else:
                output, keeps = "value", _keeps_floats(node) or node.op_type == "Reshape"
            if not keeps:
                raise InputError(f"{node.op_type} on the trees' {output} is not supported")
            labels.update(node.output)
    for source in graph.input:
        if source.name == name:
            double = elements | {source.type.tensor_type.elem_type} == {onnx.TensorProto.DOUBLE}
            return found[0], source, np.float64 if double else np.float32
    raise InputError("the trees do not read an input of the graph")


def _keeps_floats(node: onnx.NodeProto) -> bool:
    casts = node.op_type == "Cast" and any(a.i in _FLOATS for a in node.attribute[-1:])
    return casts or node.op_type == "Identity"


def _ensemble(
    fields: dict[str, Any], source: onnx.ValueInfoProto, dtype: Precision, regresses: bool
) -> Ensemble:
    if regresses:
        for key, known in ("post_transform", ["NONE"]), ("aggregate_function", ["SUM", "AVERAGE"]):
            if (given := fields.get(key, b"").decode() or known[0]) not in known:
                raise InputError(f"the {key} {given} is not supported")
        fields = {key.replace("target_", "class_"): value for key, value in fields.items()}
        if fields.get("n_targets", 1) != 1:
            raise InputError("the model has several outputs, and a core has one value")
    labels = (
        QUANTITY if regresses else fields.get("classlabels_strings") or fields["classlabels_int64s"]
    )
    classes = [label.decode() if isinstance(label, bytes) else str(label) for label in labels]
    NODES.check(count := len(fields["nodes_nodeids"]))
    places: dict[int, dict[int, int]] = defaultdict(dict)
    for tree, node in zip(fields["nodes_treeids"], fields["nodes_nodeids"], strict=True):
        places[tree][node] = len(places[tree])

    splits: dict[int, dict[int, Split]] = defaultdict(dict)
    names = "treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids"
    tracks = fields.get("nodes_missing_value_tracks_true") or [0] * count
    for tree, node, mode, column, value, yes, no, missing_yes in zip(
        *(fields[f"nodes_{name}"] for name in names), tracks, strict=True
    ):
        if mode != b"LEAF":
            edges, holds_inside = _test(mode.decode(), value, dtype)
            missing_yes = bool(missing_yes) or mode == b"BRANCH_NEQ"
            children = (no, yes) if holds_inside else (yes, no)
            outside, inside = (places[tree][child] for child in children)
            split = Split(column, edges, missing_yes == holds_inside, outside, inside)
            splits[tree][places[tree][node]] = split

    base: Floats = np.array(fields.get("base_values") or [0.0] * len(classes))
    voted = fields["class_ids"]
    if len(classes) == 2 and len(set(voted)) == 1:
        # One score decides. Without a negative weight it is a probability, and else a margin.
        half = 0.5 * (min(fields["class_weights"]) >= 0)
        base, voted = np.array([half + _TIE, base[0]]), [1] * len(voted)
    base = base.reshape(len(classes))
    values = {tree: np.zeros((len(nodes), len(classes))) for tree, nodes in places.items()}
    for tree, node, label, weight in zip(
        fields["class_treeids"],
        fields["class_nodeids"],
        voted,
        fields["class_weights"],
        strict=True,
    ):
        values[tree][places[tree][node], label] += weight
    trees = []
    for tree, table in values.items():
        table /= len(values) if fields.get("aggregate_function") == b"AVERAGE" else 1
        used = np.flatnonzero(table.any(axis=0)).tolist() or [0]
        trees.append(Tree(splits[tree], table[:, used], tuple(used), np.ones(len(table))))
    shape = source.type.tensor_type.shape.dim
    width = (shape[-1].dim_value if shape else 0) or max(fields["nodes_featureids"]) + 1
    return Ensemble(
        trees, base, classes, width, dtype=dtype, regresses=regresses, adds_in=np.float32
    )


def _test(mode: str, value: float, dtype: Precision) -> tuple[tuple[float, ...], bool]:
    """The edges, and whether the test holds inside them."""
    if mode in ("BRANCH_GTE", "BRANCH_LT"):
        return from_on(value, dtype), mode == "BRANCH_GTE"
    if mode in ("BRANCH_GT", "BRANCH_LEQ"):
        return beyond(value, dtype), mode == "BRANCH_GT"
    if mode in ("BRANCH_EQ", "BRANCH_NEQ"):
        return tuple(
            sorted(set(from_on(value, dtype)) ^ set(beyond(value, dtype)))
        ), mode == "BRANCH_EQ"
    raise InputError(f"the test {mode!r} is not supported")


def _in_runtime(ensemble: Ensemble, model: onnx.ModelProto, node: onnx.NodeProto) -> Original:
    """The standard leaves the meaning of two classes' scores open, so the runtime decides."""
    for tree in ensemble.trees:
        tree.nodes()  # a circle would keep the runtime busy for ever
    element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(ensemble.dtype))
    inputs = [onnx.helper.make_tensor_value_info(node.input[0], element, None)]
    graph = onnx.helper.make_graph(
        [node], "trees", inputs, [onnx.ValueInfoProto(name=node.output[0])]
    )
    opsets = [entry for entry in model.opset_import if entry.domain == node.domain]
    alone = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        session = onnxruntime.InferenceSession(alone.SerializeToString(), options)
    except Exception as error:  # its exceptions have no common base
        cause = str(error).partition("\n")[0][-200:]
        raise InputError(f"onnxruntime cannot run the trees: {cause}") from None
    places = {name: place for place, name in enumerate(ensemble.classes)}

    def labels(table: "pd.DataFrame") -> Answers:
        given = session.run(None, {node.input[0]: table.to_numpy(ensemble.dtype)})[0]
        if ensemble.regresses:
            return np.ravel(given).astype(np.float64)
        return np.array([places[str(label)] for label in given])

    return Original("onnxruntime", labels)
