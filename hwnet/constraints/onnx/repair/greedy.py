"""The greedy repair of Horn rules: by falling score, keep each label that brings no conflict.

A conflict shows in the *watched* variables alone: those in the premise of a ⊥ rule, or of a rule
with several. So the loop holds only these, and takes only the labels that imply one of them.
Every matrix here has a last row of ones, which stands for "nothing" and for an empty premise.
"""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph
from hwnet.base import bits, limits
from hwnet.constraints.onnx.repair.chaining import chained
from hwnet.constraints.onnx.repair.rows import Loop, Matrix, for_each_sample, rows_of
from hwnet.kinds.closure.definition.rules import Rule, Rules

_IMPLIED = limits.Limit(50_000_000, "pairs of a label and an exclusive label that it implies")


def emit_greedy(
    graph: Graph,
    rules: list[Rule],
    variables: list[int],
    scored: Collection[int | None],
    costs: str,
) -> str:
    """The values, 0 or 1, of `variables`. The rules number them from 0."""
    dropping = rows_of(graph, costs, [2 * variable for variable in variables])
    present = graph.cast(graph.op("Greater", dropping, graph.constant(0, np.float64)), np.int32)
    ones = for_each_sample(graph, [1], np.int32, costs)
    kept = graph.op("Concat", present, ones, axis=0)

    facts = Rules.from_indices(rules, map(str, variables)).close(0)[0]
    watch = _Watch(rules, list(bits.members(facts)))
    risky = [row for row in sorted(watch.implied) if variables[row] in scored]
    if risky and watch.denials:
        ranks, refused = _refusals(graph, watch, risky, rows_of(graph, dropping, risky))
        rows = graph.op("Gather", graph.constant(risky, np.int32), ranks, axis=0)
        stays = graph.op("Sub", graph.op("GatherElements", kept, rows, axis=0), refused)
        kept = graph.op("ScatterElements", kept, rows, stays, axis=0)
    closed = chained(graph, [rule for rule in rules if rule.conclusion], kept, len(variables))
    return graph.slice(closed, 0, 0, len(variables))


class _Watch:
    """The rules as they act on the watched variables, which are numbered anew."""

    def __init__(self, rules: list[Rule], facts: list[int]) -> None:
        joint = [rule for rule in rules if rule.contradiction or len(rule.premise) > 1]
        watched = sorted({variable for rule in joint for variable in rule.premise})
        number_of = {variable: number for number, variable in enumerate(watched)}.__getitem__
        self.count = len(watched)
        self.start = [*np.isin(watched, facts), True]

        implying: dict[int, list[int]] = defaultdict(list)
        for rule in rules:
            if len(rule.premise) == 1 and rule.conclusion:
                implying[rule.conclusion[0]] += rule.premise
        self.implied: dict[int, list[int]] = {}
        self.most_implied = 0
        for number, variable in enumerate(watched):
            found, seen = [variable], {variable}
            for below in found:
                self.implied.setdefault(below, []).append(number)
                self.most_implied = max(self.most_implied, len(self.implied[below]))
                found += set(implying[below]) - seen
                seen.update(implying[below])
            _IMPLIED.check(self.most_implied * len(self.implied))

        self.denials = [list(map(number_of, rule.premise)) for rule in joint if rule.contradiction]
        self.rules = [
            Rule(tuple(map(number_of, rule.premise)), tuple(self.implied[rule.conclusion[0]]))
            for rule in joint
            if rule.conclusion and rule.conclusion[0] in self.implied
        ]


def _refusals(graph: Graph, watch: _Watch, risky: list[int], dropping: str) -> tuple[str, str]:
    """The first places in `risky` by falling score, and whether each is present but refused."""
    keys, ranks = graph.fresh("keys"), graph.fresh("ranks")
    graph.op("TopK", dropping, graph.integers([len(risky)]), output=keys, axis=0)
    graph.nodes[-1].output.append(ranks)
    offered = graph.cast(graph.op("Greater", keys, graph.constant(0, np.float64)), np.int32)
    # The added sample may have no label, and a loop without steps has outputs without a shape.
    counts = graph.op(
        "Concat", graph.reduce("ReduceSum", offered, 0), graph.constant([1], np.int32), axis=0
    )
    steps = graph.cast(graph.reduce("ReduceMax", counts, 0), np.int64)
    table = [np.resize(watch.implied[row], watch.most_implied) for row in risky]

    start = for_each_sample(graph, watch.start, np.int32, dropping)
    loop = Loop(graph, Matrix(start, np.int32, watch.count + 1))
    body, (state,) = loop.body, loop.states
    label = body.op("Gather", ranks, loop.step, axis=0)
    is_present = body.reshape(body.op("Gather", offered, loop.step, axis=0), [1, -1])
    implied = body.op("Gather", body.constant(np.transpose(table), np.int32), label, axis=1)
    ones = body.op("Expand", body.constant(1, np.int32), body.op("Shape", implied))
    trial = body.op("ScatterElements", state, implied, ones, axis=0)
    trial = chained(body, watch.rules, trial, watch.count)
    conflict = body.reduce("ReduceMax", reduce_lists(body, "ReduceMin", trial, watch.denials), 0)
    refused = body.op("Mul", is_present, conflict)
    gain = body.op("Mul", body.op("Sub", trial, state), body.op("Sub", is_present, refused))
    following = [body.op("Add", state, gain)]
    _, refusals = loop.close(following, steps, stacked=[Matrix(refused, np.int32, 1)])

    taken = graph.op("Slice", ranks, graph.integers([0]), graph.reshape(steps, [1]))
    return taken, graph.op("Flatten", refusals, axis=2)
