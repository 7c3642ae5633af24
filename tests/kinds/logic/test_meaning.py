"""The interpreter, and the meaning that the solver sees, against an oracle of their own."""

import numpy as np
import pytest

import hwnet
from hwnet.kinds.logic.reasoning.meaning import meaning_of
from hwnet.verification.proof.graph import Graph, constant, value_of
from tests.support.logic import random_program, random_table

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")


def agrees(source, case):
    queries = list(case.queries(30))
    columns = source.columns(queries)
    outputs, fired = source.evaluate(columns), source.fired(columns)
    for index, query in enumerate(queries):
        found = {name: int(column[index]) for name, column in outputs.items()}
        assert (found, np.flatnonzero(fired[index]).tolist()) == case.oracle(query), query
    for query in queries[:6]:
        words = {v.name: constant(query[v.name], v.width) for v in source.inputs}
        meaning = meaning_of(Graph(), source, words)
        found = {v.name: v.from_bits(value_of(meaning.outputs[v.name])) for v in source.outputs}
        assert (found, np.flatnonzero(meaning.fired).tolist()) == case.oracle(query), query


def test_random_programs():
    for seed in range(50):
        case = random_program(seed, factors=(1, 1, -1, 2, -3, 5, 2**64 - 1, -(2**40)))
        agrees(hwnet.parse_logic(case.text), case)


def test_random_tables():
    for seed in range(80):
        case = random_table(seed)
        agrees(hwnet.parse_table(case.text), case)


def outputs(rules, **given):
    program = hwnet.parse_logic(f"input a, b, c\ninput n: u64, m: s64\noutput y\n{rules}")
    return hwnet.run(program, given).outputs["y"]


@pytest.mark.parametrize(
    ("rules", "given", "expected"),
    [
        ("a or b and c -> y", {"a": 1}, 1),
        ("not a and b -> y", {}, 0),
        ("not n in 1..5 -> y", {"n": 6}, 1),
        ("2 * (n - 1) - -m == 7 -> y", {"n": 3, "m": 3}, 1),
        ("n - m - a == 0 -> y", {"n": 3, "m": 2, "a": 1}, 1),
        ("n + 1 > n -> y", {"n": 2**64 - 1}, 1),
        ("n > 0xFFFF_FFFF_FFFF_FFFE -> y", {"n": 2**64 - 2}, 0),
        ("n > m -> y", {"n": 2**63, "m": 2**63 - 1}, 1),
        ("-m > 0 -> y", {"m": -(2**63)}, 1),
        ("recursive y\ny -> y", {}, 0),
        ("recursive p, q, y\np -> y\ny -> q\nq -> p", {}, 0),
        ("recursive p, q, y\np -> y\ny -> q\nq or a -> p", {"a": 1}, 1),
        ("true -> y", {}, 1),
    ],
)
def test_precedence_exact_sums_and_least_models(rules, given, expected):
    assert outputs(rules, **given) == expected


def test_a_long_chain_of_rules_in_any_order():
    chain = "\n".join(f"not p{i} -> p{i + 1}" for i in reversed(range(1500)))
    assert outputs(f"p1500 -> y\n{chain}\na -> p0", a=1) == 1
