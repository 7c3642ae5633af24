"""Running an ONNX file on onnxruntime."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.files import read_bytes

_MOST_ROWS = 1024
_BYTES_AT_ONCE = 2**28


def run_onnx(
    path: Path, feeds: Mapping[str, NDArray[np.generic]], row_shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, NDArray[np.generic]]:
    """The named outputs for all rows, each checked to have the given shape for a row."""
    import onnxruntime  # slow to import

    count = len(next(iter(feeds.values())))
    model = read_bytes(path)
    # No intermediate value of a row is larger than the weights that make it.
    step = max(16, min(_MOST_ROWS, _BYTES_AT_ONCE * 16 // (len(model) + 1)))
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    batches = []
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        with progress.task("running the ONNX file", count) as update:
            for start in range(0, count, step):
                batch = {name: rows[start : start + step] for name, rows in feeds.items()}
                batches.append(session.run(list(row_shapes), batch))
                update(start + len(batches[-1][0]))
        outputs = dict(
            zip(row_shapes, map(np.concatenate, zip(*batches, strict=True)), strict=True)
        )
    except Exception as error:  # onnxruntime's errors have no common base
        raise ToolError(f"onnxruntime could not run {path.name}: {error}") from None
    for name, shape in row_shapes.items():
        if outputs[name].shape != (count, *shape):
            raise ToolError(f"{path.name} gives {name} the wrong shape, {outputs[name].shape}")
    return outputs
