"""Another tool's ONNX model: opening it, making room in it, and finding its scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, version_converter

from hwnet import limits
from hwnet.backends.onnx.graph import OLDEST_OPSET, Graph
from hwnet.errors import InputError, did_you_mean, warn
from hwnet.files import PathLike, os_errors_as_input

_STANDARD = ("", "ai.onnx")
_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
# Before this version, every initializer had to be an input too.
_OLDEST_IR = 4


class Scores(NamedTuple):
    """A host's output as tensors: one matrix, or for each label a matrix of [absent, present]."""

    output: str
    tensors: list[str]
    columns: int | None
    is_double: bool = False
    per_label: bool = False

    def as_matrix(self, graph: Graph, columns: int) -> str:
        matrix = self.tensors[0]
        if self.per_label:
            present = (graph.slice(pair, 1, 1, 2) for pair in self.tensors)
            matrix = graph.op("Concat", *present, axis=1)
        # Where the host does not state its width, this fails at run time instead of misreading.
        matrix = graph.reshape(matrix, [0, columns])
        return graph.cast(matrix, np.float64 if self.is_double else np.float32)


def open_host(path: PathLike) -> onnx.ModelProto:
    with os_errors_as_input("read", path):
        limits.FILE_BYTES.check(Path(path).stat().st_size, path)
        try:
            model = onnx.load(path, format="protobuf")
        except OSError:
            raise
        except Exception as error:  # protobuf's and onnx's errors have no common base
            raise InputError(f"not an ONNX model: {error}", path) from None
    if not model.graph.output:
        raise InputError("not an ONNX model with outputs", path)
    return model


def with_usable_opset(host: onnx.ModelProto) -> tuple[onnx.ModelProto, int]:
    """A copy of the host, and its opset, which is raised only if the new layer needs that."""
    model = onnx.ModelProto()
    model.CopyFrom(host)
    versions = [entry.version for entry in model.opset_import if entry.domain in _STANDARD]
    if not versions:
        model.opset_import.append(helper.make_opsetid("", OLDEST_OPSET))
    elif versions[0] < OLDEST_OPSET:
        try:
            model = version_converter.convert_version(model, OLDEST_OPSET)
        except Exception as error:
            raise InputError(
                f"the closure needs opset {OLDEST_OPSET}, and the host's opset {versions[0]} could "
                f"not be raised ({error}); export the host again with a newer one"
            ) from None
        warn(f"the host's opset was raised from {versions[0]} to {OLDEST_OPSET}")
    model.ir_version = max(host.ir_version, _OLDEST_IR)
    return model, max([OLDEST_OPSET, *versions[:1]])


def names_in(graph: onnx.GraphProto) -> Iterator[str]:
    yield from (value.name for value in (*graph.input, *graph.initializer))
    for node in graph.node:
        yield from (node.name, *node.output)
        for attribute in node.attribute:
            for inner in (*attribute.graphs, *([attribute.g] if attribute.HasField("g") else [])):
                yield from names_in(inner)


def find_scores(graph: onnx.GraphProto, labels: int, wanted: str | None) -> Scores:
    names = [output.name for output in graph.output]
    if wanted is not None and wanted not in names:
        raise InputError(f"the host has no output {wanted!r}{did_you_mean(wanted, names)}")
    outputs = (output for output in graph.output if wanted in (None, output.name))
    candidates = [scores for output in outputs if (scores := _as_scores(graph, output))]
    if not candidates:
        among = ", ".join(map(repr, [wanted] if wanted else names))
        raise InputError(f"no matrix of floating-point scores, batch × labels, is among {among}")
    fitting = [scores for scores in candidates if scores.columns in (None, labels)]
    if not fitting:
        widths = ", ".join(f"{scores.output!r} has {scores.columns}" for scores in candidates)
        raise InputError(f"{labels} labels are given, but of score columns {widths}")
    if len(fitting) > 1:
        among = ", ".join(repr(scores.output) for scores in fitting)
        raise InputError(f"the scores could be any of {among}; name one with --scores")
    return fitting[0]


def _as_scores(graph: onnx.GraphProto, output: onnx.ValueInfoProto) -> Scores | None:
    if output.type.HasField("tensor_type"):
        tensor = output.type.tensor_type
        dims = tensor.shape.dim
        if tensor.elem_type not in _FLOATS or (tensor.HasField("shape") and len(dims) != 2):
            return None
        columns = dims[1].dim_value if dims else 0
        is_double = tensor.elem_type == TensorProto.DOUBLE
        return Scores(output.name, [output.name], columns or None, is_double)
    # scikit-learn's exporter wraps scores in dictionaries, or lists them label by label.
    producers = {name: node for node in graph.node for name in node.output}
    node = producers.get(output.name)
    while node and node.op_type == "Identity":
        node = producers.get(node.input[0])
    if node and node.op_type == "ZipMap":
        columns = sum(len(entry.ints) + len(entry.strings) for entry in node.attribute)
        return Scores(output.name, list(node.input), columns)
    if node and node.op_type == "SequenceConstruct":
        return Scores(output.name, list(node.input), len(node.input), per_label=True)
    return None
