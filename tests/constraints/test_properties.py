"""Constraints from `.logic` properties, against the same conditions as Python evaluates them."""

import random

import numpy as np
import onnx
import pytest

import hwnet
from hwnet.kinds.logic.formats.program import parse_stored_program
from tests.constraints.oracle import logit
from tests.constraints.test_repair import random_scores, repaired_by_both
from tests.support.hosts import passing_on, run
from tests.support.sources import every_input

NAMES = list("abcdefg")
COUNTS = {
    "atleast": lambda count, *votes: sum(votes) >= count,
    "atmost": lambda count, *votes: sum(votes) <= count,
    "exactly": lambda count, *votes: sum(votes) == count,
}


def condition(draw, depth, names):
    """Text that is both a condition and a Python expression."""
    kind = draw.choice(["name", "sum"] if not depth else ["not", "and", "or", "or", *COUNTS])
    if kind == "name":
        return draw.choice(names)
    if kind == "sum":
        terms = (f"{draw.choice('+-')} {draw.randint(1, 6)}*{n}" for n in draw.sample(NAMES, 3))
        return f"(2*a {' '.join(terms)} {draw.choice(['<', '>=', '!='])} {draw.randint(-2, 5)})"
    parts = [condition(draw, draw.randrange(depth), names) for _ in range(draw.randint(2, 4))]
    if kind in COUNTS:
        return f"{kind}({draw.randint(1, 2)}, {', '.join(parts)})"
    return f"(not {parts[0]})" if kind == "not" else "(" + f" {kind} ".join(parts) + ")"


@pytest.mark.parametrize("seed", range(8))
def test_random_properties_against_brute_force(seed):
    draw = random.Random(seed)
    x = every_input(len(NAMES))
    first, second = condition(draw, 2, NAMES), condition(draw, 1, NAMES)
    rows = [dict(zip(NAMES, row, strict=True)) for row in x.tolist()]
    for row in rows:
        row["p"] = eval(first, COUNTS | row)
        row["q"] = (row["p"] and row["b"]) or eval(second, COUNTS | row)
        row["p"] = row["p"] or (row["q"] and row["c"])
    lines = [f"input {', '.join(NAMES)}", f"{first} or q and c -> p", f"p and b or {second} -> q"]
    breaks = []
    for _ in range(4):
        text = condition(draw, 3, [*NAMES, "p", "q"])
        holds = np.array([bool(eval(text, COUNTS | row)) for row in rows])
        lines.append(f"{'always' if holds[seed] else 'never'} {text}")
        breaks.append(holds != holds[seed])
    breaks = np.transpose(breaks)

    scores = np.where(x, 0.5, 0) + random_scores(*x.shape, seed) / 2
    outputs = repaired_by_both(parse_stored_program("\n".join(lines), "<text>"), NAMES, scores)
    models = x[~breaks.any(axis=1)]
    assert np.array_equal(outputs["violated"], breaks)
    assert np.array_equal(outputs["repaired"], models[(logit(scores) @ models.T).argmax(axis=1)])


def test_a_count_over_many_labels_keeps_the_best():
    names = [f"x{index}" for index in range(60)]
    program = hwnet.parse_logic(f"input {', '.join(names)}\nalways atmost(5, {', '.join(names)})")
    scores = random_scores(10, 60)
    outputs = repaired_by_both(program, names, scores)
    assert np.array_equal(outputs["repaired"], scores >= np.sort(scores)[:, [-5]])
    assert int(outputs["repair_nodes"]) <= 60 * 6


def test_the_command_takes_assumptions_as_constraints_too(cli, tmp_path):
    files = [tmp_path / name for name in ("host.onnx", "a.logic", "labels.txt", "out.onnx")]
    onnx.save(passing_on(3), files[0])
    files[2].write_text("a\nb\nc")
    command = ["attach", *files[:2], "--labels", files[2], "-o", files[3]]
    files[1].write_text("input a, b, c\nassume a or b\nnever a and (c or not b)\nalways a or not a")
    assert "--repair" in cli(*command).err
    assert cli(*command, "--repair").status == 0
    outputs = run(onnx.load(files[3]), np.array([[0.4, 0.3, 0.9]], "f"))
    assert outputs["repaired"].tolist() == [[0, 1, 1]] and outputs["violated"].tolist() == [
        [1, 0, 0]
    ]

    for text, message in [
        ("input a, b, c: u8\nnever a and c > 3", "a.logic: a repair takes one-bit inputs"),
        ("input a, b, c\noutput y\na -> y", "needs properties"),
        ("input a, b, c\nnever a\nalways b\nalways b and not b", "together: line 4: always b and"),
    ]:
        files[1].write_text(text)
        outcome = cli(*command, "--repair")
        assert outcome.status == 2 and message in outcome.err


def test_horn_properties_can_be_repaired_greedily():
    program = hwnet.parse_logic("input a, b, c\nnever a and not b\nalways not b or not c")
    scores = [0.9, 0.1, 0.8]
    assert hwnet.repair(scores, program, repair_method="greedy").repaired.tolist() == [1, 1, 0]
    assert hwnet.repair(scores, program, max_nodes=0).repaired.tolist() == [0, 0, 1]


def knapsack(count, heaviest):
    weights = np.random.default_rng(0).integers(1, heaviest, count)
    names, bound = [f"x{index}" for index in range(count)], weights.sum() // 3
    total = " + ".join(f"{weight}*{name}" for weight, name in zip(weights, names, strict=True))
    program = hwnet.parse_logic(f"input {', '.join(names)}\nalways {total} <= {bound}")
    return program, names, weights, bound


def best_load(weights, bound, gains):
    best = np.zeros(bound + 1)
    for weight, gain in zip(weights, gains, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + gain)
    return best[-1]


@pytest.mark.parametrize(("heaviest", "in_onnx"), [(300, True), (100_000, False)])
def test_a_weighted_sum_against_dynamic_programming(heaviest, in_onnx):
    program, names, weights, bound = knapsack(24, heaviest)
    scores = random_scores(4, 24)
    if in_onnx:
        repaired = repaired_by_both(program, names, scores)["repaired"]
    else:
        repaired = hwnet.repair(scores, program, max_nodes=0).repaired
    assert (repaired @ weights <= bound).all()
    best = [best_load(weights, bound, gains) for gains in logit(scores)]
    assert np.allclose((repaired * logit(scores)).sum(axis=1), best)
