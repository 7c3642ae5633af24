"""Which constraints some values break."""

from collections import defaultdict
from itertools import accumulate, pairwise

import numpy as np

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph
from hwnet.constraints.definition import Constraints
from hwnet.constraints.onnx.repair.rows import for_each_sample, rows_of

_FALSE = 0


def emit_violations(graph: Graph, constraints: Constraints, values: str) -> str:
    """Constraints × samples, from variables × samples, as 0 and 1."""
    truth = _Truth(graph, for_each_sample(graph, [0], np.int32, values))
    truth.add(list(range(1, len(constraints.variables) + 1)), values)
    for numbers in _levels(constraints):
        gates = [constraints.gates[number - len(constraints.variables) - 1] for number in numbers]
        terms = rows_of(graph, truth.rows, [truth.row_of[x] for g in gates for x in g.literals])
        weights = [[weight] for gate in gates for weight in gate.weights]
        terms = graph.op("Mul", terms, graph.constant(weights, np.int32, "weights"))
        lists = _consecutive([len(gate.literals) for gate in gates])
        ones = [np.ones(len(own), np.int8) for own in lists]
        sums = reduce_lists(graph, "ReduceSum", terms, lists, ones)
        below = graph.constant([[gate.threshold - 1] for gate in gates], np.int32)
        truth.add(numbers, graph.cast(graph.op("Greater", sums, below), np.int32))

    # A clause is broken when the opposites of all its literals are true.
    groups = [
        [[truth.row_of[-literal] for literal in clause] for clause in own.clauses] or [[_FALSE]]
        for own in constraints.constraints
    ]
    if not groups:
        return graph.slice(values, 0, 0, 0)
    broken = reduce_lists(graph, "ReduceMin", truth.rows, [c for group in groups for c in group])
    if all(len(group) == 1 for group in groups):
        return broken
    return reduce_lists(graph, "ReduceMax", broken, _consecutive(list(map(len, groups))))


class _Truth:
    """A row for each literal so far, below one that is always false."""

    def __init__(self, graph: Graph, false: str) -> None:
        self._graph = graph
        self.rows = false
        self.row_of: dict[int, int] = {}

    def add(self, numbers: list[int], values: str) -> None:
        opposites = self._graph.op("Sub", self._graph.constant(1, np.int32), values)
        self.rows = self._graph.op("Concat", self.rows, values, opposites, axis=0)
        for literal in (*numbers, *(-number for number in numbers)):
            self.row_of[literal] = len(self.row_of) + 1


def _levels(constraints: Constraints) -> list[list[int]]:
    """The gates' numbers in groups, each of which reads only those before it."""
    depths: dict[int, int] = {}
    levels = defaultdict(list)
    for number, gate in enumerate(constraints.gates, len(constraints.variables) + 1):
        depths[number] = 1 + max(depths.get(abs(literal), 0) for literal in gate.literals)
        levels[depths[number]].append(number)
    return [levels[depth] for depth in sorted(levels)]


def _consecutive(lengths: list[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
