"""Matrices with a column for each sample, and loops over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import ValueInfoProto, helper

from hwnet.backends.onnx.graph import Graph, tensor


class Matrix(NamedTuple):
    """Without `rows`, it is a vector."""

    name: str
    dtype: DTypeLike
    rows: int | None = None

    def declared(self, name: str) -> ValueInfoProto:
        return tensor(name, self.dtype, [None] if self.rows is None else [self.rows, None])


def rows_of(graph: Graph, matrix: str, rows: ArrayLike) -> str:
    return graph.op("Gather", matrix, graph.constant(rows, np.int32, "rows"), axis=0)


def for_each_sample(graph: Graph, column: ArrayLike, dtype: DTypeLike, like: str) -> str:
    """A constant column, repeated for each column of the matrix `like`."""
    values = graph.constant(np.reshape(column, (-1, 1)), dtype)
    return graph.op("Expand", values, graph.op("Shape", graph.slice(like, 0, 0, 1)))


class Loop:
    """Build its body in `body`, from the scalar `step` and the `states`, and `close` it."""

    def __init__(self, graph: Graph, *starts: Matrix) -> None:
        self._graph, self._starts = graph, starts
        self.body = graph.subgraph()
        self.step, self._goes_on = map(graph.fresh, ("step", "goes_on"))
        self.states = [graph.fresh("state") for _ in starts]

    def close(
        self,
        following: Sequence[str],
        steps: str | None,
        goes_on: str = "",
        stacked: Sequence[Matrix] = (),
    ) -> list[str]:
        """The last states, and each of `stacked` as steps × rows × samples."""
        graph, body = self._graph, self.body
        inputs = [tensor(self.step, np.int64, []), tensor(self._goes_on, np.bool_, [])]
        inputs += map(Matrix.declared, self._starts, self.states)
        outputs = [tensor(goes_on or body.op("Identity", self._goes_on), np.bool_, [])]
        outputs += map(Matrix.declared, self._starts, following)
        outputs += (matrix.declared(matrix.name) for matrix in stacked)
        proto = helper.make_graph(body.nodes, graph.fresh("body"), inputs, outputs)
        results = [graph.fresh("result") for _ in outputs[1:]]
        arguments = [steps or "", graph.constant(True, np.bool_), *(m.name for m in self._starts)]
        graph.nodes.append(
            helper.make_node("Loop", arguments, results, graph.fresh("loop"), body=proto)
        )
        return results
