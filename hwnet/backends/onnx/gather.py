"""Sums, minima and maxima over lists of indices, which is how sparse layers stay sparse."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hwnet.backends.onnx.graph import Graph
from hwnet.base.bits import Integers


def reduce_lists(
    graph: Graph,
    operator: str,
    rows: str,
    lists: Sequence[Sequence[int] | Integers],
    weights: Sequence[NDArray[np.generic]] | None = None,
    dtype: DTypeLike = np.int32,
) -> str:
    """Row j of the result reduces the rows `lists[j]` of a matrix, first multiplied by `weights`.

    With weights, the matrix must be of `dtype`.

    The batch is the second axis, so that Gather copies whole rows. Lists of similar length share
    one Gather; they are filled up with a repeated index, or with weight 0.
    """
    by_length = defaultdict(list)
    for index, members in enumerate(lists):
        by_length[_rounded_up(len(members))].append(index)

    parts = []
    for length, chosen in sorted(by_length.items()):
        indices = [np.resize(lists[j], length) for j in chosen]
        gathered = graph.op("Gather", rows, graph.constant(indices, np.int32, "indices"), axis=0)
        if weights is not None:
            factors = np.zeros((len(chosen), length, 1), weights[0].dtype)
            for place, j in enumerate(chosen):
                factors[place, : len(weights[j]), 0] = weights[j]
            widened = graph.cast(graph.constant(factors, factors.dtype, "weights"), dtype)
            gathered = graph.op("Mul", gathered, widened)
        parts.append(graph.reduce(operator, gathered, 1))
    order = np.argsort([j for _, chosen in sorted(by_length.items()) for j in chosen])
    joined = graph.op("Concat", *parts, axis=0)
    return graph.op("Gather", joined, graph.constant(order, np.int32, "order"), axis=0)


def _rounded_up(length: int) -> int:
    """To two significant bits, which wastes at most a third.

    >>> [_rounded_up(length) for length in (0, 1, 3, 5, 7, 9, 100)]
    [1, 1, 3, 6, 8, 12, 128]
    """
    unit = 1 << max(0, length.bit_length() - 2)
    return max(1, -(-length // unit) * unit)
