"""The cheapest walk through the diagrams: one min-sum pass from their ends, and the walk back."""

import numpy as np

from hwnet.backends.onnx.graph import Graph
from hwnet.constraints.lanes import Lanes
from hwnet.constraints.onnx.repair.rows import Loop, Matrix, for_each_sample, rows_of


class _Stretch:
    def __init__(self, graph: Graph, choices: np.ndarray, children: np.ndarray) -> None:
        self.steps, self.width, _ = choices.shape
        # A step's row has the first edges of all its nodes, and then the second ones.
        self._tables = [
            graph.constant(table.transpose(0, 2, 1).reshape(self.steps, -1), np.int32, name)
            for name, table in (("choices", choices), ("children", children))
        ]

    def edges(self, body: Graph, step: str) -> list[str]:
        return [body.op("Gather", table, step, axis=0) for table in self._tables]

    def mirrored(self, body: Graph, step: str) -> str:
        return body.op("Sub", body.integers(self.steps - 1), step)


def emit_walk(graph: Graph, lanes: Lanes, costs: str) -> str:
    """The values, 0 or 1, of the variables in the order of `lanes.places`."""
    stretches = [_Stretch(graph, *stretch) for stretch in lanes.stretches]
    onwards, width = for_each_sample(graph, [0], np.float64, costs), 1
    decisions = []
    for stretch in reversed(stretches):
        onwards = rows_of(graph, onwards, np.minimum(np.arange(stretch.width), width - 1))
        onwards, second_is_cheaper = _backwards(graph, stretch, onwards, costs)
        decisions.append(second_is_cheaper)
        width = stretch.width

    nodes = for_each_sample(graph, np.arange(lanes.abreast), np.int32, costs)
    made = []
    for stretch in stretches:
        nodes, choices = _forwards(graph, stretch, nodes, lanes.abreast, decisions.pop())
        made.append(graph.op("Flatten", choices, axis=2))
    choices = rows_of(graph, graph.op("Concat", *made, axis=0), list(lanes.places.values()))
    if_false = graph.constant([[2 * variable] for variable in lanes.places], np.int32)
    return graph.op("Sub", choices, if_false)


def _backwards(graph: Graph, stretch: _Stretch, onwards: str, costs: str) -> list[str]:
    """The least cost from each node on and, last step first, whether its second edge has it."""
    loop = Loop(graph, Matrix(onwards, np.float64, stretch.width))
    body, (state,) = loop.body, loop.states
    choices, children = stretch.edges(body, stretch.mirrored(body, loop.step))

    def by_edges(start: int) -> str:
        now, later = (
            body.op("Gather", values, body.slice(rows, 0, start, start + stretch.width), axis=0)
            for values, rows in ((costs, choices), (state, children))
        )
        return body.op("Add", now, later)

    first, second = by_edges(0), by_edges(stretch.width)
    least = body.op("Min", first, second)
    decisions = Matrix(body.op("Less", second, first), np.bool_, stretch.width)
    return loop.close([least], graph.integers(stretch.steps), stacked=[decisions])


def _forwards(graph: Graph, stretch: _Stretch, nodes: str, lanes: int, decisions: str) -> list[str]:
    """The node that each lane reaches, and its choice at each step."""
    loop = Loop(graph, Matrix(nodes, np.int32, lanes))
    body, (state,) = loop.body, loop.states
    own = body.op("Gather", decisions, stretch.mirrored(body, loop.step), axis=0)
    second = body.cast(body.op("GatherElements", own, state, axis=0), np.int32)
    offsets = body.op("Mul", second, body.constant(stretch.width, np.int32))
    taken = body.op("Add", state, offsets)
    choice, child = (
        body.op("Gather", row, taken, axis=0) for row in stretch.edges(body, loop.step)
    )
    made = Matrix(choice, np.int32, lanes)
    return loop.close([child], graph.integers(stretch.steps), stacked=[made])
