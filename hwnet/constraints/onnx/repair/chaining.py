"""Forward chaining, until nothing changes."""

from collections.abc import Sequence

import numpy as np

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph
from hwnet.constraints.onnx.repair.rows import Loop, Matrix
from hwnet.kinds.closure.definition.rules import Rule


def chained(graph: Graph, rules: Sequence[Rule], known: str, count: int) -> str:
    """`known` has `count` rows of 0 and 1, and a row of ones for an empty premise."""
    if not rules:
        return known
    reasons = [[row] for row in range(count + 1)]
    premises: list[tuple[int, ...]] = []
    for premise, conclusion, _ in rules:
        if len(premise) > 1:
            premises.append(premise)
        for row in conclusion:
            reasons[row] += [count + len(premises)] if len(premise) > 1 else premise or [count]
    loop = Loop(graph, Matrix(known, np.int32, count + 1))
    body, (state,) = loop.body, loop.states
    sources = state
    if premises:
        fired = reduce_lists(body, "ReduceMin", state, premises)
        sources = body.op("Concat", state, fired, axis=0)
    following = reduce_lists(body, "ReduceMax", sources, reasons)
    changed = body.op("ReduceMax", body.op("Sub", following, state), keepdims=0)
    return loop.close([following], graph.integers(count), body.cast(changed, np.bool_))[0]
