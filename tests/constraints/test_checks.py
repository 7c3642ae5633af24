"""Faults that are planted in a repair do not reach a file."""

import numpy as np
import pytest

import hwnet
from hwnet.base.errors import MismatchError
from hwnet.constraints import plan, sat
from hwnet.constraints.checks import diagrams
from hwnet.constraints.checks.diagrams import check_diagrams
from hwnet.constraints.diagram import REJECT, Diagram
from hwnet.constraints.onnx import repair as layer
from hwnet.constraints.onnx.repair import cut, greedy
from hwnet.constraints.properties import of_program
from hwnet.constraints.sources import of_cnf
from hwnet.kinds.closure.formats.dimacs import read_cnf
from tests.constraints.oracle import broken, random_clauses, save
from tests.support.hosts import passing_on
from tests.support.sources import every_input

CHAIN = hwnet.Rules([("a", "b"), ("b", "c"), (["c", "d"], False), (["a", "e"], False)])
GREEDY = {"repair_method": "greedy"}


def accepts(diagram, row):
    node = 0
    for variable, nodes in zip(*diagram, strict=True):
        node = nodes[node, int(row[variable])]
        if node == REJECT:
            return False
    return True


@pytest.mark.parametrize("proof", ["edges", "tallies", "solver", "adders"])
def test_every_changed_edge_of_a_diagram_is_caught(monkeypatch, tmp_path, proof):
    if proof in ("solver", "adders"):
        monkeypatch.setattr(diagrams, "_MOST_TALLIES", 0)
    if proof == "adders":
        monkeypatch.setattr(sat, "_MOST_PARTIAL_SUMS", 10)
    if proof != "edges":
        text = "input a, b, c, d, e, f, g\nalways exactly(3, a, b, c, d, e, f, g)"
        constraints, valid = of_program(hwnet.parse_logic(text)), every_input(7).sum(axis=1) == 3
    else:
        clauses = random_clauses(3, 7, 9)
        constraints = of_cnf(read_cnf(save(tmp_path / "a.cnf", 7, clauses)))
        valid = ~broken(clauses, every_input(7)).any(axis=1)
    (diagram,) = plan.plan_repair(constraints).diagrams
    assert [accepts(diagram, row) for row in every_input(7)] == valid.tolist()
    check_diagrams(constraints, [diagram], [])

    for depth, nodes in enumerate(diagram.layers):
        for edge in np.ndindex(nodes.shape):
            layers = [own.copy() for own in diagram.layers]
            layers[depth][edge] = 0 if nodes[edge] else REJECT
            with pytest.raises(MismatchError):
                check_diagrams(constraints, [Diagram(diagram.variables, layers)], [])
    with pytest.raises(MismatchError, match="decided apart"):
        apart = [Diagram([variable], [np.array([[0, 0]])]) for variable in range(7)]
        check_diagrams(constraints, apart, [])


def wrong_diagram(original):
    return lambda part, *rest: original(part._replace(clauses=part.clauses[1:]), *rest)


def equal_costs(original):
    return lambda own, *rest: own.graph.op("Sign", original(own, *rest))


def reversed_columns(original):
    return lambda graph, *rest: layer.rows_of(graph, original(graph, *rest), [3, 2, 1, 0])


def lowest_first(original):
    def refusals(graph, watch, risky, costs):
        squared = graph.op("Add", graph.op("Mul", costs, costs), graph.constant(1, np.float64))
        return original(graph, watch, risky, graph.op("Div", costs, squared))

    return refusals


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("module", "name", "fault", "options", "message"),
    [
        (plan, "diagram_in_order", wrong_diagram, {}, "accepts a broken|merges walks"),
        (layer, "_costs", equal_costs, {}, "not the most probable"),
        (layer, "emit_violations", reversed_columns, {}, "names the wrong constraints"),
        (greedy, "_refusals", lowest_first, GREEDY, "harmless label is dropped"),
        (
            greedy,
            "chained",
            lambda _: lambda graph, rules, known, count: known,
            GREEDY,
            "disagree|breaks",
        ),
    ],
)
def test_a_faulty_layer_is_not_written(
    monkeypatch, tmp_path, module, name, fault, options, message
):
    monkeypatch.setattr(module, name, fault(getattr(module, name)))
    out = tmp_path / "out.onnx"
    with pytest.raises(MismatchError, match=message):
        hwnet.attach(passing_on(5), CHAIN, list("abcde"), out, repair=True, **options)
    assert not out.exists()


def test_a_faulty_cut_is_not_written(monkeypatch):
    monkeypatch.setattr(cut, "_UNLIMITED", 1)
    links = hwnet.Rules([("a", "b"), ("a", "c"), ("d", "c")])
    with pytest.raises(MismatchError):
        hwnet.attach(passing_on(4), links, list("abcd"), repair=True, max_nodes=0)
