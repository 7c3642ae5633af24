"""Where a host's scores are, how they are laid out, and which classes they stand for."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from hwnet.backends.onnx.graph import Graph
from hwnet.base.errors import InputError, did_you_mean

_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
_KEEP_VALUES = ("Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten")
_REARRANGE = (*_KEEP_VALUES, "Concat", "Dropout", "Gather", "Slice", "Transpose", "ZipMap")
_RESCALE = (
    *("Add", "Sub", "Mul", "Div", "Neg", "Sum", "Mean", "ReduceMean", "BatchNormalization"),
    *("GlobalAveragePool", "QuantizeLinear", "DequantizeLinear"),
)
_LINEAR = (
    *("Gemm", "MatMul", "Conv", "Einsum", "MatMulInteger", "QLinearMatMul"),
    *("LinearClassifier", "LinearRegressor"),
)

Ending = Literal["probabilities", "log-probabilities", "linear", "unknown"]

Classes = list[str] | list[int]


class Scores(NamedTuple):
    """A host's output of scores.

    Attributes
    ----------
    tensors
        Side by side they have a row for each sample, unless `labels_first`: [labels, N, classes].
    columns
        The number of labels, if the host states it.
    classes
        The host's own name for each label, if it has any.
    per_label
        Where each label is a classifier of its own, the number of columns that each has and the
        one among them that means "present". A label that was never present has none.
    """

    output: str
    tensors: list[str]
    columns: int | None
    is_double: bool = False
    classes: Classes | None = None
    per_label: list[tuple[int, int | None]] | None = None
    labels_first: bool = False

    @property
    def dtype(self) -> type[np.float32 | np.float64]:
        return np.float64 if self.is_double else np.float32

    def as_matrix(self, graph: Graph, columns: int, output: str) -> None:
        """Compute `output`, which is [N, columns]."""
        matrix = graph.op("Concat", *self.tensors, axis=1) if self.tensors[1:] else self.tensors[0]
        matrix = graph.cast(matrix, self.dtype)
        if self.labels_first:
            matrix = graph.op("Transpose", matrix, perm=[1, 0, 2])
        if self.per_label:
            *starts, columns = np.cumsum([0, *(width for width, _ in self.per_label)]).tolist()
        # Where the host does not state its width, this fails at run time instead of misreading.
        matrix = graph.reshape(matrix, [0, columns])
        if self.per_label:
            places = [
                columns if present is None else start + present
                for start, (_, present) in zip(starts, self.per_label, strict=True)
            ]
            matrix = graph.op("Gather", graph.pad(matrix, right=1), graph.integers(places), axis=1)
        graph.op("Identity", matrix, output=output)


def find_scores(graph: onnx.GraphProto, labels: int | None, wanted: str | None) -> Scores:
    """The one output, or the `wanted` one, that can hold the scores of so many labels."""
    names = [output.name for output in graph.output]
    if wanted is not None and wanted not in names:
        raise InputError(f"the host has no output {wanted!r}{did_you_mean(wanted, names)}")
    host = _Host(graph)
    outputs = (output for output in graph.output if wanted in (None, output.name))
    candidates = [scores for output in outputs if (scores := host.as_scores(output, labels))]
    if not candidates:
        among = ", ".join(map(repr, [wanted] if wanted else names))
        zipped = any(node.op_type == "ZipMap" for node in graph.node)
        raise InputError(
            f"no matrix of floating-point scores, batch × labels, is among {among}"
            + ("; export the host with options={'zipmap': False}" if zipped else "")
        )
    if labels is None:
        fitting = [scores for scores in candidates if scores.classes]
        if not fitting:
            raise InputError("the host does not name its score columns; list them with --labels")
    else:
        fitting = [scores for scores in candidates if scores.columns in (None, labels)]
    if not fitting:
        widths = ", ".join(f"{scores.output!r} has {scores.columns}" for scores in candidates)
        raise InputError(f"{labels} labels are given, but of score columns {widths}")
    # A plain matrix goes before feature maps and the like that happen to fit.
    fitting = [scores for scores in fitting if host.rank(scores.output) <= 2] or fitting
    if len(fitting) > 1:
        among = ", ".join(repr(scores.output) for scores in fitting)
        raise InputError(f"the scores could be any of {among}; name one with --scores")
    return fitting[0]


def ending_of(graph: onnx.GraphProto, scores: Scores) -> Ending:
    """What the host's last layer says of its scores."""
    host = _Host(graph)
    endings = set(map(_ending, host.last_nodes(scores.output, _REARRANGE)))
    if len(endings) == 1 and endings != {"unknown"}:
        return endings.pop()
    rescaled = map(_ending, host.last_nodes(scores.output, _REARRANGE + _RESCALE))
    return "linear" if "linear" in rescaled else "unknown"


def _ending(node: onnx.NodeProto) -> Ending:
    transform = next((own.s for own in node.attribute if own.name == "post_transform"), b"")
    is_squashed = transform.startswith((b"LOGISTIC", b"SOFTMAX"))
    if is_squashed or node.op_type in ("Sigmoid", "Softmax", "Normalizer"):
        return "probabilities"
    if node.op_type == "LogSoftmax":
        return "log-probabilities"
    return "linear" if node.op_type in _LINEAR else "unknown"


class _Host:
    """Follows a host's outputs back to the nodes that say what they mean."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._outputs = {output.name: output for output in graph.output}
        first_sizes = (_sizes(value.type.tensor_type)[:1] for value in graph.input)
        self._batch = next((sizes[0] for sizes in first_sizes if sizes), None)
        self._producers = {name: node for node in graph.node for name in node.output}
        self._constants = {tensor.name: tensor for tensor in graph.initializer}
        for node in graph.node:
            if node.op_type == "Constant" and node.attribute and node.attribute[0].name == "value":
                self._constants[node.output[0]] = node.attribute[0].t

    def rank(self, output: str) -> int:
        return len(self._outputs[output].type.tensor_type.shape.dim)

    def last_nodes(self, output: str, passed: tuple[str, ...]) -> list[onnx.NodeProto]:
        """The nodes that compute an output, looking through the operators that are `passed`."""
        nodes = map(self._producers.get, self._ancestors(output, passed))
        return [node for node in nodes if node and node.op_type not in (*passed, "Constant")]

    def as_scores(self, output: onnx.ValueInfoProto, labels: int | None) -> Scores | None:
        if output.type.HasField("tensor_type"):
            return self._tensor(output.name, output.type.tensor_type, labels)
        # scikit-learn's exporter wraps scores in dictionaries, or lists them label by label.
        node = self._origin(output.name)
        if node and node.op_type == "ZipMap" and (keys := _class_labels(node)):
            # A model of several labels has the positions as its keys, and they name nothing.
            positions = keys == list(range(len(keys)))
            classes = self._classes(node.input[0], len(keys)) if positions else keys
            return Scores(output.name, list(node.input), len(keys), classes=classes)
        if node and node.op_type == "SequenceConstruct":
            per_label = self._per_label(len(node.input), None)
            return Scores(output.name, list(node.input), len(node.input), per_label=per_label)
        return None

    def _tensor(self, name: str, kind: onnx.TypeProto.Tensor, labels: int | None) -> Scores | None:
        if kind.elem_type not in _FLOATS:
            return None
        scores = Scores(name, [name], None, kind.elem_type == TensorProto.DOUBLE)
        match _sizes(kind):
            case [int(count), batch, int(width)] if self._is_stack(count, batch, width):
                per_label = self._per_label(count, width) if labels == count else None
                return scores._replace(columns=count, per_label=per_label, labels_first=True)
            case [_, *others] if others and len(wide := [n for n in others if n != 1]) <= 1:
                columns = wide[0] if wide else 1
            case [] if not kind.HasField("shape"):
                columns = None
            case _:
                return None
        return scores._replace(columns=columns, classes=self._classes(name, columns or labels))

    def _is_stack(self, count: int, batch: int | None, width: int) -> bool:
        """Whether scores of this shape are labels × batch × classes."""
        has_batch_second = batch in (None, self._batch) and count != self._batch
        return bool(self._classes_by_label(count)) or (has_batch_second and width == 2)

    def _classes_by_label(self, count: int) -> list[Classes]:
        for node in filter(None, map(self._origin, self._outputs)):
            if node.op_type == "Concat" and len(node.input) == count:
                choices = [choice[0] for choice in map(self._choice, node.input) if choice]
                if len(choices) == count:
                    return choices
        return []

    def _classes(self, scores: str, columns: int | None) -> Classes | None:
        """The classes among which another output picks the label, by the same scores."""
        for output in self._outputs:
            if (choice := self._choice(output)) and columns in (None, len(choice[0])):
                classes, basis = choice
                if basis in self._ancestors(scores) or scores in self._ancestors(basis):
                    return classes
        return None

    def _choice(self, label: str) -> tuple[Classes, str] | None:
        """The values that a tensor of labels can take, and the scores that decide among them."""
        node = self._origin(label)
        if node is None:
            return None
        if node.op_type.endswith("Classifier") and self._source(label) == node.output[0]:
            return _class_labels(node), node.output[-1]
        if node.op_type in ("ArrayFeatureExtractor", "Gather"):
            table, best = self._constant(node.input[0]), self._origin(node.input[1])
            if table and best and best.op_type == "ArgMax":
                return table, best.input[0]
        if node.op_type == "ConstantOfShape" and node.attribute:
            return _values(node.attribute[0].t), label
        return None

    def _per_label(self, count: int, width: int | None) -> list[tuple[int, int | None]]:
        """scikit-learn gives each label only the columns of the values that it had in training."""
        classes: list[Classes] = self._classes_by_label(count) or [[0, 1]] * count
        layout: list[tuple[int, int | None]] = []
        for number, own in enumerate(classes, 1):
            if len(own) != 2 and own not in ([0], [1], [-1]):
                raise InputError(
                    f"label {number} of the host has the classes {own}, and a label must be "
                    "absent or present"
                )
            layout.append((width or len(own), 1 if len(own) == 2 else 0 if own == [1] else None))
        if width and width != max(map(len, classes)):
            raise InputError(f"each label has {width} scores, and must be absent or present")
        return layout

    def _source(self, name: str) -> str:
        """The tensor whose values this one repeats."""
        for _ in self._producers:  # a damaged graph may have a circle
            node = self._producers.get(name)
            if not node or node.op_type not in _KEEP_VALUES or not node.input:
                break
            name = node.input[0]
        return name

    def _origin(self, name: str) -> onnx.NodeProto | None:
        return self._producers.get(self._source(name))

    def _constant(self, name: str) -> Classes | None:
        tensor = self._constants.get(self._source(name))
        if tensor is None or len(tensor.dims) != 1 or tensor.data_location == TensorProto.EXTERNAL:
            return None
        return _values(tensor)

    def _ancestors(self, name: str, through: tuple[str, ...] | None = None) -> Iterator[str]:
        found, seen = [name], {name}
        for tensor in found:
            yield tensor
            node = self._producers.get(tensor)
            if node and (through is None or node.op_type in through):
                # The further inputs of these are shapes and indices.
                has_one = through and node.op_type in _REARRANGE and node.op_type != "Concat"
                inputs = node.input[:1] if has_one else node.input
                found += set(inputs) - seen
                seen.update(inputs)


def _sizes(kind: onnx.TypeProto.Tensor) -> list[int | None]:
    """A free size is a name, 0 or -1, depending on the exporter."""
    return [dim.dim_value if dim.dim_value > 0 else None for dim in kind.shape.dim]


def _class_labels(node: onnx.NodeProto) -> Classes:
    for attribute in node.attribute:
        if attribute.name.startswith("classlabels_") and (attribute.ints or attribute.strings):
            values = helper.get_attribute_value(attribute)
            return [v.decode(errors="replace") for v in values] if attribute.strings else values
    return []


def _values(tensor: TensorProto) -> Classes:
    values: Classes = numpy_helper.to_array(tensor).ravel().tolist()
    return values
