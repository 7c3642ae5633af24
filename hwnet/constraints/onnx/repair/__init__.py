"""The outputs `repaired` and `violated`, from standard operators.

Inside, the batch is the second axis, so that Gather copies whole rows. It has one more sample,
dropped at the end, which spares every operator the empty batch.
"""

import json
from collections.abc import Sequence

import numpy as np

from hwnet.backends.onnx.graph import Graph
from hwnet.constraints.components import horn_rules, variables_of
from hwnet.constraints.costs import CERTAIN, Scale, tie_breaks
from hwnet.constraints.lanes import in_lanes
from hwnet.constraints.onnx.attach import Attachment
from hwnet.constraints.onnx.repair.cut import emit_cut
from hwnet.constraints.onnx.repair.greedy import emit_greedy
from hwnet.constraints.onnx.repair.rows import rows_of
from hwnet.constraints.onnx.repair.violations import emit_violations
from hwnet.constraints.onnx.repair.walk import emit_walk
from hwnet.constraints.plan import Plan


def add_repair(layer: Attachment, plan: Plan, columns: Sequence[int | None], scale: Scale) -> None:
    """`columns` holds the variable that each score column stands for, if any."""
    graph, count = layer.graph, len(plan.constraints.variables)
    scores = graph.op("Transpose", graph.pad(layer.scores, above=1))
    present = layer.present(scores)
    column_of = {variable: column for column, variable in enumerate(columns)}

    # Row 2v is the cost of "v is false" and row 2v + 1 that of "v is true".
    changing = _costs(layer, scores, present, scale)
    dropping = graph.op("Mul", changing, graph.cast(present, np.float64))
    both = graph.op("Concat", dropping, graph.op("Sub", changing, dropping), axis=0)
    rows = [
        column_of[variable] + value * len(columns) if variable in column_of else 2 * len(columns)
        for variable in range(count + 1)
        for value in (0, 1)
    ]
    costs = rows_of(graph, graph.pad(both, below=1), rows)

    parts, variables = emit_values(graph, plan, columns, costs)
    row_of = {variable: row for row, variable in enumerate(variables)}
    truth = graph.op("Concat", *parts, graph.cast(present, np.int32), axis=0)

    def publish(name: str, values: str, width: int) -> None:
        samples = graph.slice(graph.op("Transpose", graph.cast(values, np.bool_)), 0, 1)
        layer.publish(name, samples, np.bool_, width)

    rows = [count + column if v is None else row_of[v] for column, v in enumerate(columns)]
    publish("repaired", rows_of(graph, truth, rows), len(columns))
    rows = [count + column_of[v] if v in column_of else row_of[v] for v in range(count)]
    violated = emit_violations(graph, plan.constraints, rows_of(graph, truth, rows))
    publish("violated", violated, len(plan.constraints.constraints))

    layer.metadata |= {
        "repair_method": plan.method,
        "repair_labels": json.dumps(layer.labels),
        "repair_constraints": json.dumps([own.text for own in plan.constraints.constraints]),
        "repair_nodes": str(plan.nodes),
    }
    if plan.hierarchies:
        layer.metadata["repair_cut_size"] = str(len(variables_of(plan.hierarchies)))
    if plan.greedy:
        names = [layer.labels[column_of[v]] for v in variables_of(plan.greedy) if v in column_of]
        layer.metadata["repair_greedy_labels"] = json.dumps(names)


def emit_values(
    graph: Graph, plan: Plan, columns: Sequence[int | None], costs: str
) -> tuple[list[str], list[int]]:
    """Matrices of 0 and 1, and the variable of each of their rows in turn."""
    parts = []
    variables: list[int] = []
    if plan.diagrams:
        lanes = in_lanes(plan.diagrams, len(plan.constraints.variables))
        parts.append(emit_walk(graph, lanes, costs))
        variables += lanes.places
    if cut := variables_of(plan.hierarchies):
        parts.append(emit_cut(graph, horn_rules(plan.hierarchies), cut, costs))
    if greedy := variables_of(plan.greedy):
        parts.append(emit_greedy(graph, horn_rules(plan.greedy), greedy, set(columns), costs))
    return parts, variables + cut + greedy


def _costs(layer: Attachment, scores: str, present: str, scale: Scale) -> str:
    """As `Scale.costs`. NaN goes first, since runtimes differ on it in Min and Max."""
    graph = layer.graph

    def number(value: float) -> str:
        return graph.constant(value, np.float64)

    least, neutral = scale.rounded(layer.dtype)
    absent = graph.op("Less", scores, graph.constant(least, layer.dtype))
    is_number = graph.op("Or", present, absent)
    logits = graph.op("Where", is_number, graph.cast(scores, np.float64), number(least))
    if not scale.logits:
        p = graph.op("Min", graph.op("Max", logits, number(0)), number(1))
        logits = graph.op("Sub", graph.op("Log", p), graph.op("Log", graph.op("Sub", number(1), p)))
    distances = graph.op("Abs", graph.op("Sub", logits, number(neutral)))
    ties = graph.constant(tie_breaks(len(layer.labels))[:, None], np.float64, "ties")
    return graph.op("Add", graph.op("Min", distances, number(CERTAIN)), ties)
