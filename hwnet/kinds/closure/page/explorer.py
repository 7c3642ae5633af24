"""A closure netlist as the data that the page's script evaluates."""

from collections.abc import Sequence

import numpy as np

from hwnet.kinds.closure.page.drawing import hidden_names
from hwnet.netlist.layers import Fixpoint, Layer, Threshold, Union, walk
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.weights import BinaryMatrix, row_blocks

MOST_ENTRIES = 400_000


def explorer_data(netlist: Netlist) -> dict[str, object] | None:
    """None where the page would grow past a few megabytes."""
    thresholds = [layer for layer in walk(netlist.layers) if isinstance(layer, Threshold)]
    distinct = list(dict.fromkeys(layer.weights for layer in thresholds))
    matrices = [matrix for matrix in distinct if isinstance(matrix, BinaryMatrix)]
    if len(matrices) < len(distinct):
        return None
    if sum(min(_ones_and_zeros(matrix)) + matrix.shape[0] for matrix in matrices) > MOST_ENTRIES:
        return None
    return {
        "attributes": netlist.inputs,
        "matrices": [*map(_matrix, matrices)],
        "layers": _layers(netlist.layers, distinct),
        "hidden": [(*value, name) for value, name in hidden_names(netlist).items()],
    }


def _ones_and_zeros(matrix: BinaryMatrix) -> tuple[int, int]:
    ones = int(matrix.fan_in.sum())
    return ones, matrix.shape[0] * matrix.columns - ones


def _matrix(matrix: BinaryMatrix) -> dict[str, object]:
    """Each row lists its weights or, if they are fewer, its zeros."""
    ones, zeros = _ones_and_zeros(matrix)
    rows = (row for block in row_blocks(matrix) for row in matrix.dense(block))
    lists = [np.flatnonzero((row == 0) == (zeros < ones)).tolist() for row in rows]
    return {"gain": matrix.gain, "listsZeros": zeros < ones, "rows": lists}


def _layers(layers: Sequence[Layer], matrices: Sequence[object]) -> list[dict[str, object]]:
    entries = []
    for layer in layers:
        entry: dict[str, object] = {"kind": type(layer).__name__, "output": layer.output}
        match layer:
            case Threshold():
                entry |= {"input": layer.input, "thresholds": layer.thresholds.tolist()}
                entry |= {"matrix": matrices.index(layer.weights), "transposed": layer.transposed}
            case Union():
                entry |= {"inputs": layer.inputs}
            case Fixpoint():
                entry |= {"input": layer.input, "state": layer.state, "bound": layer.bound}
                entry |= {"body": _layers(layer.body, matrices)}
        entries.append(entry)
    return entries
