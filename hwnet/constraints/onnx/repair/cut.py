"""The optimal repair of a hierarchy of any width: a maximum-weight closure, by a minimum cut.

A present label has a surplus, the cost of dropping it, and an absent one a deficit. Surplus flows
from a child to its parent without limit, and back as far as it has come. Once no surplus can reach
a deficit, the labels that can reach none are the best valid set (Picard, 1976).

Only present labels and their ancestors can be in that set. These, for all samples together, are
the nodes of one flow network, so the work follows the labels that are present.
"""

import numpy as np

from hwnet.backends.onnx.graph import Graph
from hwnet.constraints.onnx.repair.chaining import chained
from hwnet.constraints.onnx.repair.rows import Loop, Matrix, for_each_sample, rows_of
from hwnet.kinds.closure.definition.rules import Rule

_FORCED = 1e18
_UNLIMITED = 1e30
# In place of a node's first arc towards a deficit.
_IS_DEFICIT, _NO_PATH = -1, -2


def emit_cut(graph: Graph, rules: list[Rule], variables: list[int], costs: str) -> str:
    """The values, 0 or 1, of `variables`. The rules number them from 0."""
    count = len(variables)
    links = [rule for rule in rules if rule.premise and rule.conclusion]
    forced = np.zeros((count, 1))
    for premise, conclusion, contradiction in set(rules) - set(links):
        forced[list(premise + conclusion)] = -_FORCED if contradiction else _FORCED
    dropping, adding = (rows_of(graph, costs, 2 * np.array(variables) + bit) for bit in (0, 1))
    gains = graph.op("Add", graph.op("Sub", dropping, adding), graph.constant(forced, np.float64))
    # One more label, which is present and its own parent, keeps the network from being empty.
    gains = graph.op("Concat", gains, for_each_sample(graph, [1], np.float64, costs), axis=0)
    children = [*(rule.premise[0] for rule in links), count]
    parents = [*(rule.conclusion[0] for rule in links), count]

    is_node = chained(graph, links, graph.cast(_positive(graph, gains), np.int32), count)
    numbers = graph.op(
        "CumSum", graph.reshape(is_node, [-1]), graph.constant(0, np.int32), exclusive=1
    )
    numbers = graph.op("Reshape", numbers, graph.op("Shape", is_node))
    used = _places(graph, rows_of(graph, is_node, children))
    lower, upper = (
        graph.op("Gather", graph.reshape(rows_of(graph, numbers, ends), [-1]), used)
        for ends in (children, parents)
    )
    balance = graph.op("Gather", graph.reshape(gains, [-1]), _places(graph, is_node))
    paths = _Network(graph, lower, upper).paths_at_maximum_flow(graph, balance)
    is_kept = graph.cast(graph.op("Equal", paths, graph.constant(_NO_PATH, np.int32)), np.int32)
    return graph.slice(graph.op("Mul", graph.op("Gather", is_kept, numbers), is_node), 0, 0, count)


class _Network:
    """An arc from each lower node to its upper one, and then the arcs back."""

    def __init__(self, graph: Graph, lower: str, upper: str) -> None:
        self._tails = graph.op("Concat", lower, upper, axis=0)
        self._heads = graph.op("Concat", upper, lower, axis=0)
        up = _places(graph, _filled(graph, lower, 1, np.int32))
        down = graph.op("Add", up, graph.cast(graph.op("Shape", up), np.int32))
        self._reverses = graph.op("Concat", down, up, axis=0)
        capacities = (_filled(graph, up, value, np.float64) for value in (_UNLIMITED, 0))
        self._capacities = graph.op("Concat", *capacities, axis=0)

    def paths_at_maximum_flow(self, graph: Graph, balance: str) -> str:
        loop = Loop(
            graph,
            Matrix(_filled(graph, balance, _NO_PATH, np.int32), np.int32),
            Matrix(balance, np.float64),
            Matrix(self._capacities, np.float64),
        )
        body, (_, balance, residual) = loop.body, loop.states
        paths = self._shortest_paths(body, balance, residual)
        has_moved = _has_any(body, self._open_arcs(body, paths, balance, residual))
        following = [paths, *self._pushed(body, paths, balance, residual)]
        return loop.close(following, None, has_moved)[0]

    def _shortest_paths(self, graph: Graph, balance: str, residual: str) -> str:
        """Each node's first arc towards the nearest deficit, by breadth-first search."""
        is_deficit = graph.cast(graph.op("Less", balance, graph.constant(0, np.float64)), np.int32)
        no_path = graph.constant(_NO_PATH, np.int32)
        is_open = _positive(graph, residual)
        loop = Loop(graph, Matrix(graph.op("Add", no_path, is_deficit), np.int32))
        body, (paths,) = loop.body, loop.states
        is_reached = body.cast(body.op("Greater", paths, no_path), np.int32)
        head, tail = (body.op("Gather", is_reached, ends) for ends in (self._heads, self._tails))
        arcs = _places(body, body.op("And", body.op("Greater", head, tail), is_open))
        # Where several arcs leave one node, it does not matter which of them is written.
        paths = body.op("ScatterElements", paths, body.op("Gather", self._tails, arcs), arcs)
        return loop.close([paths], None, _has_any(body, arcs))[0]

    def _pushed(self, graph: Graph, paths: str, balance: str, residual: str) -> list[str]:
        """The balances and residual capacities, once no surplus can move along the paths."""
        loop = Loop(graph, Matrix(balance, np.float64), Matrix(residual, np.float64))
        body, (balance, residual) = loop.body, loop.states
        arcs = self._open_arcs(body, paths, balance, residual)
        goes_on = _has_any(body, arcs)
        # Opset 11 cannot scatter a sum, so a node takes from only one arc in a step.
        heads = body.op("Gather", self._heads, arcs)
        # OpenVINO scatters in place, even into a vector from outside the loop.
        blank = _filled(body, balance, 0, np.int32)
        chosen = body.op("Gather", body.op("ScatterElements", blank, heads, arcs), heads)
        arcs = body.op("Gather", arcs, _places(body, body.op("Equal", chosen, arcs)))
        tails, heads, reverses = (
            body.op("Gather", table, arcs) for table in (self._tails, self._heads, self._reverses)
        )
        flow = body.op("Min", body.op("Gather", balance, tails), body.op("Gather", residual, arcs))

        def moved(amounts: str, origins: str, targets: str) -> str:
            for operator, places in (("Sub", origins), ("Add", targets)):
                changed = body.op(operator, body.op("Gather", amounts, places), flow)
                amounts = body.op("ScatterElements", amounts, places, changed)
            return amounts

        following = [moved(balance, tails, heads), moved(residual, arcs, reverses)]
        return loop.close(following, None, goes_on)

    def _open_arcs(self, graph: Graph, paths: str, balance: str, residual: str) -> str:
        """The arcs of the paths that have a surplus at their tail, and room for some of it."""
        has_path = graph.op("Greater", paths, graph.constant(_IS_DEFICIT, np.int32))
        senders = _places(graph, graph.op("And", has_path, _positive(graph, balance)))
        arcs = graph.op("Gather", paths, senders)
        has_room = _positive(graph, graph.op("Gather", residual, arcs))
        return graph.op("Gather", arcs, _places(graph, has_room))


def _places(graph: Graph, mask: str) -> str:
    """As `numpy.flatnonzero`."""
    places = graph.op("NonZero", graph.reshape(mask, [-1]))
    return graph.cast(graph.reshape(places, [-1]), np.int32)


def _positive(graph: Graph, amounts: str) -> str:
    return graph.op("Greater", amounts, graph.constant(0, np.float64))


def _has_any(graph: Graph, vector: str) -> str:
    return graph.op("Greater", graph.op("Size", vector), graph.integers(0))


def _filled(graph: Graph, like: str, value: float, dtype: type) -> str:
    return graph.op("Expand", graph.constant(value, dtype), graph.op("Shape", like))
