"""A trial run of a model that `attach` has extended, beside the host that it came from."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper

from hwnet.base.errors import InputError, warn

Tensor = NDArray[np.generic]
Feed = dict[str, Tensor]
Value = Tensor | float | list["Value"] | dict[str, "Value"]
"""What onnxruntime gives for an output."""

_BATCHES = (3, 1)
_MOST_VALUES = 2**24
# What onnxruntime says of a model that may well be right for another runtime.
_BEYOND_THE_RUNTIME = re.compile(
    r"not a registered function/op|NOT_IMPLEMENTED|Unsupported model IR version|under development"
)


def session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def try_out(
    host: bytes, joined: bytes, graph: onnx.GraphProto, scores: str, labels: int, widely: bool
) -> Tensor | None:
    """Check that the joined model loads and runs, and that it keeps the host's own outputs.

    `graph` is the host's, and `scores` its output of scores. Returns all the scores that it gave
    on made-up inputs, `widely` also on large ones of either sign. Where the host itself cannot be
    run on such, there are none, and a warning says so.
    """
    try:
        before = session(host)
    except Exception as error:  # onnxruntime's errors have no common base
        if _BEYOND_THE_RUNTIME.search(str(error)):
            warn(f"the new model was not tried, as onnxruntime cannot load the host: {_why(error)}")
            return None
        advice = "; export it with options={'zipmap': False}" if "ZipMap" in str(error) else ""
        raise InputError(f"onnxruntime cannot load the host: {_why(error)}{advice}") from None
    try:
        after = session(joined)
    except Exception as error:
        raise InputError(f"with the new layer the host does not load: {_why(error)}") from None

    needed = {value.name for value in before.get_inputs()}
    inputs = [value for value in graph.input if value.name in needed]
    has_free_sizes = any(None in _sizes(value)[1:] for value in inputs)
    reason = "its inputs are not tensors of a modest size"
    misfits = {}
    for feeds in _made_up(inputs, (32, labels, 1, 224) if has_free_sizes else (1,)):
        try:
            expected = [_run(before, feed) for feed in feeds]
        except Exception as error:
            reason = _why(error)
            continue
        try:
            got = [_run(after, feed) for feed in feeds]
        except Exception as error:
            reason = _why(error)
            misfits[repr(_shapes(expected[0][scores]))] = reason
            continue
        again = _run(before, feeds[0])
        for name, value in expected[0].items():
            # An output that differs from run to run, as with dropout, shows nothing.
            if _same(value, again[name]) and not _same(value, got[0][name]):
                raise InputError(
                    f"the host's own output {name!r} would change; export the host again with "
                    "opset 11 or later"
                )
        if widely:
            with suppress(Exception):  # a host may refuse such inputs
                got += (_run(before, _stretched(feeds[0], by)) for by in (4, -4, 1000, -1000))
        return np.concatenate([_flattened(outputs[scores]) for outputs in got])
    # Where the shape of the scores follows from the free sizes, other sizes may still suit.
    if len(misfits) == 1:
        ((shape, reason),) = misfits.items()
        raise InputError(
            f"the scores have the shape {shape}, not batch × {labels} labels: {reason}"
        )
    warn(f"the new model loads, but was not run, as made-up inputs do not suit it: {reason}")
    return None


def _run(loaded: onnxruntime.InferenceSession, feed: Feed) -> dict[str, Value]:
    names = [output.name for output in loaded.get_outputs()]
    return dict(zip(names, loaded.run(None, feed), strict=True))


def _stretched(feed: Feed, factor: int) -> Feed:
    return {
        name: np.multiply(x, factor) - factor // 4 if x.dtype.kind == "f" else x
        for name, x in feed.items()
    }


def _flattened(value: Value) -> Tensor:
    if isinstance(value, dict):
        return np.array(list(value.values()))
    if isinstance(value, list):
        return np.concatenate([_flattened(part) for part in value])
    return np.ravel(value)


def _shapes(value: Value) -> object:
    if isinstance(value, list):
        return [_shapes(part) for part in value[:5]]
    return len(value) if isinstance(value, dict) else np.shape(value)


def _sizes(value: onnx.ValueInfoProto) -> list[int | None]:
    kind = value.type.tensor_type
    if not kind.HasField("shape"):
        return [None, None]
    return [dim.dim_value if dim.dim_value > 0 else None for dim in kind.shape.dim]


def _made_up(inputs: list[onnx.ValueInfoProto], guesses: tuple[int, ...]) -> Iterator[list[Feed]]:
    """For each guess at the free sizes other than the batch, inputs of several batch sizes."""
    if not all(value.type.tensor_type.elem_type for value in inputs):
        return
    for guess in guesses:
        shapes = [[_shape(value, batch, guess) for value in inputs] for batch in _BATCHES]
        if sum(map(math.prod, shapes[0])) <= _MOST_VALUES:
            yield [
                {
                    value.name: _values(value, shape)
                    for value, shape in zip(inputs, own, strict=True)
                }
                for own in shapes
            ]


def _shape(value: onnx.ValueInfoProto, batch: int, guess: int) -> list[int]:
    return [size or (guess if axis else batch) for axis, size in enumerate(_sizes(value))]


def _values(value: onnx.ValueInfoProto, shape: list[int]) -> Tensor:
    element = value.type.tensor_type.elem_type
    if element == TensorProto.STRING:
        return np.full(shape, "a", object)
    dtype = helper.tensor_dtype_to_np_dtype(element)
    if dtype.kind != "f":
        return np.ones(shape, dtype)  # a fair index, mask, length and divisor
    return np.asarray(np.random.default_rng(0).random(shape), dtype)


def _same(left: Value, right: Value) -> bool:
    """Up to rounding, since a runtime may fuse the nodes of two graphs differently."""
    if isinstance(left, dict) and isinstance(right, dict):
        return list(left) == list(right) and _same(list(left.values()), list(right.values()))
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_same, left, right))
    left, right = np.asarray(left), np.asarray(right)
    if left.shape != right.shape or left.dtype.kind != "f":
        return bool(np.array_equal(left, right))
    tolerance = 1e-2 if left.dtype == np.float16 else 1e-4
    scale = float(np.abs(left[np.isfinite(left)]).max(initial=0))
    return bool(np.allclose(left, right, 0, tolerance * scale, equal_nan=True))


def _why(error: Exception) -> str:
    """onnxruntime's message in one line, without the places in its own source."""
    text = re.sub(
        r"\S+\.(?:cc|h):\d+ .*?\)(?: const)? |\[ONNXRuntimeError\] : \d+ : ", "", str(error)
    )
    return " ".join(text.split())[:300]
