"""The repair, in ONNX and on arrays, against brute force and RC2."""

import itertools
import json
import pickle

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import TensorProto
from pysat.formula import CNF

import hwnet
from tests.constraints.oracle import broken, greedy, logit, random_clauses, rc2, save
from tests.support.hosts import passing_on, run
from tests.support.sources import cross_table, every_input

ANIMALS = hwnet.Rules([("owl", "bird"), (["bird", "frog"], False)])


def repaired_by_both(source, labels, scores, host=None, **options):
    """The ONNX model's outputs, once NumPy has given the same."""
    scores = np.asarray(scores, "d" if host else "f")
    model = hwnet.attach(host or passing_on(len(labels)), source, labels, repair=True, **options)
    outputs = run(model, scores)
    for name, array in hwnet.repair(scores, source, labels, **options)._asdict().items():
        assert array.dtype == outputs[name].dtype == bool
        assert np.array_equal(array, outputs[name]), name
    return outputs | {entry.key: entry.value for entry in model.metadata_props}


def numbered(count):
    return [str(number) for number in range(1, count + 1)]


def random_scores(rows, columns, seed=0):
    return np.random.default_rng(seed).uniform(0.01, 0.99, (rows, columns)).astype("f")


@pytest.mark.parametrize("seed", range(6))
def test_any_clauses_with_any_labels_against_brute_force(tmp_path, seed):
    clauses = random_clauses(seed, 11, 4 + 3 * seed)
    scored = np.random.default_rng(seed).permutation(11)[: 11 - seed % 3 * 2]
    scores = random_scores(60, len(scored), seed)
    path = save(tmp_path / "a.cnf", 11, clauses)
    outputs = repaired_by_both(path, [str(index + 1) for index in scored], scores)

    models = every_input(11)[~broken(clauses, every_input(11)).any(axis=1)][:, scored]
    best = models[(logit(scores) @ models.T).argmax(axis=1)]
    assert np.array_equal(outputs["repaired"], best)
    assert np.array_equal(outputs["violated"].any(axis=1), (best != (scores >= 0.5)).any(axis=1))
    if len(scored) == 11:
        assert np.array_equal(
            outputs["violated"], broken(clauses, scores[:, scored.argsort()] >= 0.5)
        )


def check_against_rc2(source, labels, clauses, rows):
    scores = random_scores(rows, len(labels))
    outputs = repaired_by_both(source, labels, scores)
    assert outputs["repair_method"] == "optimal"
    assert not broken(clauses, outputs["repaired"]).any()
    assert np.array_equal(outputs["violated"], broken(clauses, scores >= 0.5))
    assert np.array_equal(outputs["repaired"], [rc2(clauses, gains) for gains in logit(scores)])
    return outputs


def test_a_diagram_of_very_uneven_width_against_rc2(tmp_path):
    clauses = random_clauses(2, 36, 45) + [[-number, number + 1] for number in range(37, 90)]
    outputs = check_against_rc2(save(tmp_path / "a.cnf", 95, clauses), numbered(95), clauses, 20)
    assert int(outputs["repair_nodes"]) > 500


@pytest.mark.parametrize("name", ["road.cnf", "berkeleydb.dimacs"])
def test_public_clauses_against_rc2(data, name):
    path = data / "rules" / name
    outputs = check_against_rc2(path, hwnet.Repairer(path).labels, CNF(path).clauses, 40)
    assert "closure" not in outputs and int(outputs["repair_nodes"]) <= 262


def clauses_of(rules):
    return [[*(-a - 1 for a in left), *(b + 1 for b in right)] for left, right, _ in rules.rules]


def test_funcat_in_any_order_is_repaired_optimally(data):
    rules = hwnet.read(data / "rules/funcat.rules")
    names = np.array(rules.attributes)
    links = [(names[list(left)], names[list(right)]) for left, right, _ in rules.rules]
    shuffled = hwnet.Rules(links, np.random.default_rng(0).permutation(names))
    outputs = check_against_rc2(shuffled, shuffled.attributes, clauses_of(shuffled), 5)
    assert "corrected_scores" in outputs


def test_the_gene_ontology_is_repaired_optimally_in_onnx(data):
    rules = hwnet.read(data / "rules/gene-ontology.rules")
    host = passing_on(len(rules.attributes))
    model = hwnet.attach(host, rules, rules.attributes, repair=True, network="rules")
    gains = np.random.default_rng(0).normal(-3, 3, (1, len(rules.attributes)))
    scores = (1 / (1 + np.exp(-gains))).astype("f")
    best = [rc2(clauses_of(rules), own) for own in logit(scores)]
    assert np.array_equal(run(model, scores)["repaired"], best)


@pytest.mark.parametrize("seed", range(3))
def test_a_hierarchy_without_a_diagram_against_rc2(tmp_path, seed):
    """It has loops, and labels that are fixed."""
    random = np.random.default_rng(seed)
    pairs = (sorted(random.choice(38, 2, replace=False).tolist()) for _ in range(60))
    clauses = [[-low - 2, high + 2] for low, high in pairs] + [[-20, 9], [-9, 20]]
    clauses += [[-1], [-2, 1], [40], [-40, 39]][: 2 * seed]
    scores = random_scores(30, 40, seed)
    outputs = repaired_by_both(
        save(tmp_path / "a.cnf", 40, clauses), numbered(40), scores, max_nodes=0
    )
    assert (outputs["repair_method"], outputs["repair_nodes"]) == ("optimal", "0")
    assert np.array_equal(outputs["repaired"], [rc2(clauses, gains) for gains in logit(scores)])


@pytest.mark.parametrize("seed", range(4))
def test_arrays_are_optimal_without_a_diagram(tmp_path, seed):
    clauses = random_clauses(seed, 11, 8 + 4 * seed, horn=seed % 2)
    scored = np.random.default_rng(seed).permutation(11)[: 11 - seed]
    path, scores = save(tmp_path / "a.cnf", 11, clauses), random_scores(30, len(scored), seed)
    repairer = hwnet.Repairer(path, [str(index + 1) for index in scored], max_nodes=0)
    models = every_input(11)[~broken(clauses, every_input(11)).any(axis=1)][:, scored]
    best = models[(logit(scores) @ models.T).argmax(axis=1)]
    assert repairer.method == "optimal" and np.array_equal(repairer(scores).repaired, best)
    assert np.array_equal(pickle.loads(pickle.dumps(repairer))(scores).repaired, best)


@pytest.mark.parametrize("seed", range(4))
def test_horn_clauses_are_repaired_greedily_on_request(tmp_path, seed):
    clauses = random_clauses(seed, 14, 8 + 6 * seed, horn=True)
    scores = random_scores(60, 14).round(1).clip(0.05, 0.95)
    path = save(tmp_path / "a.cnf", 14, clauses)
    outputs = repaired_by_both(path, numbered(14), scores, repair_method="greedy")
    assert outputs["repair_method"] == "greedy"
    assert outputs["repaired"].tolist() == [greedy(clauses, row) for row in scores]


def test_only_horn_clauses_are_greedy(tmp_path):
    path = save(tmp_path / "a.cnf", 6, [[1, 2], [-3, 4], [-4, 5], [-5, 6]])
    scores = [[0.2, 0.3, 0.6, 0.1, 0.1]]
    outputs = repaired_by_both(path, numbered(5), scores, repair_method="greedy")
    assert outputs["repaired"].tolist() == [[0, 1, 1, 1, 1]]
    assert json.loads(outputs["repair_greedy_labels"]) == ["3", "4", "5"]
    with pytest.raises(hwnet.InputError, match="only Horn rules have a greedy repair"):
        hwnet.Repairer(save(path, 2, [[1, 2]]), repair_method="greedy")


def test_onnx_is_refused_with_advice_that_works(tmp_path):
    with pytest.raises(hwnet.LimitError, match=r"100000 is enough.*--repair-method greedy"):
        hwnet.attach(passing_on(3), ANIMALS, ANIMALS.attributes, repair=True, max_nodes=0)
    clauses = random_clauses(0, 300, 500)
    path, scores = save(tmp_path / "a.cnf", 300, clauses), random_scores(1, 300) / 2 + 0.25
    with pytest.raises(hwnet.LimitError, match=r"hwnet\.repair") as caught:
        hwnet.attach(passing_on(300), path, numbered(300), repair=True, max_nodes=50)
    assert "--max-nodes" not in str(caught.value) and "greedy" not in str(caught.value)
    assert not broken(clauses, hwnet.repair(scores, path, max_nodes=50).repaired).any()


LINKS = hwnet.Rules([("owl", "bird"), ("frog", "bird")])
WAYS = [(ANIMALS, {}), (ANIMALS, {"repair_method": "greedy"}), (LINKS, {"max_nodes": 0})]


@pytest.mark.parametrize(("source", "options"), WAYS)
@pytest.mark.parametrize("logits", [False, True])
def test_extreme_scores_give_valid_labels(logits, source, options):
    extremes = [0, 1, 0.5, np.nan, np.inf, -np.inf, 1e-45, *([-3e38, 3e38] if logits else [])]
    scores = list(itertools.product(extremes, repeat=3))
    outputs = repaired_by_both(source, source.attributes, scores, logits=logits, **options)
    assert not broken(clauses_of(source), outputs["repaired"]).any()
    present = np.array(scores) >= (0 if logits else 0.5)
    assert np.array_equal(outputs["violated"], broken(clauses_of(source), present))
    valid = ~outputs["violated"].any(axis=1)
    assert np.array_equal(outputs["repaired"][valid], present[valid])


def test_the_stated_results_of_extreme_scores_and_ties():
    cases = {
        (0, 0.999999, 1): (0, 0, 1),
        (1, 1e-30, 0.999): (1, 1, 0),
        (0.51, np.nan, np.nan): (1, 1, 0),
        (np.nan, np.nan, np.nan): (0, 0, 0),
        (0.5, 0.5, 0): (1, 1, 0),
        (0, 0.9, 0.9): (0, 1, 0),
        (0, 1, 1): (0, 1, 0),
        (0.75, 0.25, 0): (1, 1, 0),
    }
    outputs = repaired_by_both(ANIMALS, ["owl", "bird", "frog"], list(cases))
    assert np.array_equal(outputs["repaired"], list(cases.values()))
    outputs = repaired_by_both(ANIMALS, ["frog", "bird"], [[0.9, 0.9], [1, 1]])
    assert outputs["repaired"].tolist() == [[True, False]] * 2


def test_logits_and_thresholds():
    labels, scores = ANIMALS.attributes, random_scores(100, 3)
    plain = repaired_by_both(ANIMALS, labels, scores)
    same = repaired_by_both(ANIMALS, labels, logit(scores), logits=True)
    assert all(np.array_equal(plain[key], same[key]) for key in ("repaired", "violated", "closure"))
    doubles = passing_on(3, element=TensorProto.DOUBLE)
    moved = repaired_by_both(
        ANIMALS, labels, logit(scores) + 0.5, doubles, logits=True, threshold=0.5
    )
    assert np.array_equal(moved["repaired"], plain["repaired"])
    lower = repaired_by_both(ANIMALS, labels, 1 / (1 + 4 * np.exp(-logit(scores))), threshold=0.2)
    assert np.array_equal(lower["repaired"], plain["repaired"])

    with pytest.raises(hwnet.InputError, match="say --logits"):
        hwnet.repair(scores, ANIMALS, threshold=0)
    with pytest.raises(hwnet.InputError, match="pass logits=True"):
        hwnet.repair(logit(scores), ANIMALS)
    host = passing_on(3)
    host.graph.node[0].op_type = "Log"
    with pytest.raises(hwnet.InputError, match="say --logits"):
        hwnet.attach(host, ANIMALS, labels, repair=True)


@pytest.mark.parametrize(("source", "options"), WAYS)
@pytest.mark.parametrize(("opset", "ir"), [(11, 6), (18, 8), (21, 10)])
def test_the_layer_is_standard_and_leaves_the_other_outputs_alone(opset, ir, source, options):
    host, labels, scores = passing_on(3, opset, ir), ["frog", "owl", "bird"], random_scores(9, 3)
    model = hwnet.attach(host, source, labels, repair=True, **options)
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, model.opset_import) == (ir, host.opset_import)
    before, after = run(hwnet.attach(host, source, labels), scores), run(model, scores)
    assert list(after) == [*before, "repaired", "violated"]
    np.testing.assert_equal({name: after[name] for name in before}, before)
    empty = run(model, scores[:0])
    assert (empty["repaired"].shape, empty["violated"].shape) == ((0, 3), (0, 2))


def test_a_column_for_each_rule_and_each_label(tmp_path):
    rules = hwnet.Rules([("a", ["b", "c"]), ("a", "a"), ([], "c")])
    scores = [[0.7, 0.9, 0.8, 0.3], [0.2, 0.1, 0.1, 0.1]]
    outputs = repaired_by_both(rules, ["car", "a", "b", "c"], scores, ignore_unknown=True)
    assert outputs["repaired"].tolist() == [[1, 1, 1, 1], [0, 0, 0, 1]]
    assert outputs["violated"].tolist() == [[1, 0, 1], [0, 0, 1]]
    assert json.loads(outputs["repair_constraints"]) == ["a -> b, c", "a -> a", "-> c"]
    free = repaired_by_both(save(tmp_path / "a.cnf", 2, []), numbered(2), [[0.2, 0.7]])
    assert free["repaired"].tolist() == [[0, 1]] and free["violated"].shape == (1, 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_contradiction_is_told_by_a_minimal_set_of_constraints(tmp_path, seed):
    clauses = [c for part in range(4) for c in random_clauses(10 * seed + part, 8, 12)]
    with pytest.raises(hwnet.InputError, match="no set of labels satisfies") as caught:
        hwnet.Repairer(save(tmp_path / "a.cnf", 8, clauses))
    lines = [int(part.split(":")[0]) for part in caught.value.cause.split("line ")[1:]]
    breaks = broken([clauses[line - 2] for line in lines], every_input(8))
    assert breaks.any(axis=1).all()
    assert breaks[breaks.sum(axis=1) == 1].any(axis=0).all()


def test_arrays_in_the_forms_that_people_have():
    frame = pd.DataFrame({"frog": [0.9], "bird": [0.6]})
    assert hwnet.repair(frame, ANIMALS).repaired.tolist() == [[True, False]]
    repairer = hwnet.Repairer(ANIMALS, ["bird", "frog"])
    assert repairer([1, 0]).repaired.tolist() == [True, False]
    assert repairer(np.zeros((0, 2))).violated.shape == (0, 2)
    for bad, message in ((frame, "another order"), ([0.1], "rows of 2"), ("ab", "numbers")):
        with pytest.raises(hwnet.InputError, match=message):
            repairer(bad)
    with pytest.raises(hwnet.InputError, match="hwnet convert"):
        hwnet.Repairer(cross_table("X."))


def test_the_command(cli, tmp_path):
    onnx.save(passing_on(2), tmp_path / "host.onnx")
    (tmp_path / "labels.txt").write_text("2\n1\n")
    source, out = save(tmp_path / "a.cnf", 2, [[1, 2]]), tmp_path / "out.onnx"
    command = [
        "attach",
        tmp_path / "host.onnx",
        source,
        "-o",
        out,
        "--labels",
        tmp_path / "labels.txt",
    ]
    assert "--repair" in cli(*command).err
    assert (
        "1 constraint: optimal, by a decision diagram of 3 nodes" in cli(*command, "--repair").out
    )
    assert json.loads(cli(*command, "--repair", "--logits", "--json").out) == {
        "outputs": ["scores", "repaired", "violated"],
        "repair": {"method": "optimal", "constraints": 1, "nodes": 3},
    }
    outputs = run(onnx.load(out), np.array([[-1, -2], [0.1, 0.2]], "f"))
    assert outputs["repaired"].tolist() == [[True, False], [True, True]]

    earlier = out.read_bytes()
    save(source, 2, [[1, 2], [-1], [-2, -1], [-2]])
    outcome = cli(*command, "--repair")
    assert outcome.status == 2 and out.read_bytes() == earlier
    assert outcome.err.endswith(
        "a.cnf: no set of labels satisfies these constraints together: "
        "line 2: 1 or 2; line 3: not 1; line 5: not 2\n"
    )
    save(source, 2, [[-1, 2]])
    assert "optimal, by a minimum cut" in cli(*command, "--repair", "--max-nodes", 0).out
    assert "greedy for 2 of 2" in cli(*command, "--repair", "--repair-method", "greedy").out
