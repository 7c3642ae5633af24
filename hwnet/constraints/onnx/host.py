"""Another tool's ONNX model: opening it, and making room in it for a new layer."""

from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx import external_data_helper, helper, inliner, version_converter

from hwnet.backends.onnx.graph import OLDEST_OPSET
from hwnet.base import limits
from hwnet.base.errors import InputError, LimitError, warn
from hwnet.base.files import PathLike, os_errors_as_input, refuse_overwriting

_STANDARD = ("", "ai.onnx")
# Before this version, every initializer had to be an input too.
_OLDEST_IR = 4
_MOST_BYTES = 2**31 - 1
_TOO_LARGE = (
    "more than the 2 GiB that one ONNX file holds; in Python, attach to "
    "onnx.load(HOST, load_external_data=False) and save the result beside the weights"
)


def open_host(path: PathLike, out: PathLike | None) -> onnx.ModelProto:
    """The model with any external weights inside it. `out` may be none of their files."""
    with os_errors_as_input("read", path):
        limits.FILE_BYTES.check(Path(path).stat().st_size, path)
        try:
            model = onnx.load(path, format="protobuf", load_external_data=False)
        except OSError:
            raise
        except Exception as error:  # protobuf's and onnx's errors have no common base
            raise InputError(f"not an ONNX model: {error}", path) from None
    if not model.graph.output:
        raise InputError("not an ONNX model with outputs", path)
    _load_weights(model, Path(path), out)
    return model


def _load_weights(model: onnx.ModelProto, path: Path, out: PathLike | None) -> None:
    size = path.stat().st_size
    try:
        for tensor in external_tensors(model):
            place = external_data_helper.ExternalDataInfo(tensor)
            weights = path.parent / place.location
            if not weights.is_file():
                raise InputError(f"its weights are in {place.location!r}, which is missing", path)
            refuse_overwriting(out, weights)
            size += place.length or weights.stat().st_size - (place.offset or 0)
        if size > _MOST_BYTES:
            raise LimitError(f"with its external weights it has {size:,} bytes, {_TOO_LARGE}", path)
        external_data_helper.load_external_data_for_model(model, str(path.parent))
    except InputError:
        raise
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise InputError(f"cannot read its external weights: {error}", path) from None


def external_tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    for graph in graphs_in(model.graph):
        constants = (attribute.t for node in graph.node for attribute in node.attribute)
        yield from filter(external_data_helper.uses_external_data, (*graph.initializer, *constants))


def serialised(model: onnx.ModelProto) -> bytes:
    try:
        content: bytes = model.SerializeToString(deterministic=True)
    except Exception:  # each implementation of protobuf has its own error for this
        raise LimitError(f"the model has {_TOO_LARGE}") from None
    if len(content) > _MOST_BYTES:
        raise LimitError(f"the model has {_TOO_LARGE}")
    return content


def with_usable_opset(host: onnx.ModelProto) -> tuple[onnx.ModelProto, int]:
    """A copy of the host, and its opset, which is raised only if the new layer needs that."""
    model = onnx.ModelProto()
    model.CopyFrom(host)
    # Exporters may import the default domain twice, and runtimes go by the last.
    *_, opset = OLDEST_OPSET, *(e.version for e in host.opset_import if e.domain in _STANDARD)
    if [entry.domain in _STANDARD for entry in host.opset_import].count(True) != 1:
        del model.opset_import[:]
        model.opset_import.append(helper.make_opsetid("", opset))
        model.opset_import.extend(e for e in host.opset_import if e.domain not in _STANDARD)
    if opset < OLDEST_OPSET:
        model = _raised(model, opset)
    if host.ir_version < _OLDEST_IR:
        # From version 4 on, a weight that is also an input is no constant, and is not folded.
        weights = {tensor.name for tensor in model.graph.initializer}
        inputs = [value for value in model.graph.input if value.name not in weights]
        del model.graph.input[:]
        model.graph.input.extend(inputs)
    model.ir_version = max(host.ir_version, _OLDEST_IR)
    return model, max(opset, OLDEST_OPSET)


def _raised(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    try:
        # The converter drops local functions.
        inlined = inliner.inline_local_functions(model) if model.functions else model
        raised = version_converter.convert_version(inlined, OLDEST_OPSET)
    except Exception as error:
        raise InputError(
            f"the new layer needs opset {OLDEST_OPSET}, and the host's opset {opset} could not be "
            f"raised ({' '.join(str(error).split())}); export the host again with a newer one"
        ) from None
    # Opset 11 changed what Resize does by default, which converters before onnx 1.24 overlook.
    former = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    for node in (node for graph in graphs_in(raised.graph) for node in graph.node):
        if node.op_type == "Resize":
            unstated = sorted(former.keys() - {attribute.name for attribute in node.attribute})
            node.attribute.extend(helper.make_attribute(name, former[name]) for name in unstated)
    warn(f"the host's opset was raised from {opset} to {OLDEST_OPSET}")
    return raised


def graphs_in(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """The graph, and the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            for inner in (*attribute.graphs, *([attribute.g] if attribute.HasField("g") else [])):
                yield from graphs_in(inner)


def names_in(outermost: onnx.GraphProto) -> Iterator[str]:
    for graph in graphs_in(outermost):
        yield from (value.name for value in (*graph.input, *graph.initializer))
        for node in graph.node:
            yield from (node.name, *node.output)
