import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.kinds.closure.analysis.smallest_context import context_with_conflicts
from hwnet.kinds.closure.frontend import compile_source
from tests.support.sources import closure_of, contexts, cross_table, every_input, rule_sets


def assert_closes(netlist, source):
    x = every_input(len(source.attributes))
    y, conflict = closure_of(source, x)
    outputs = netlist.run(x)
    assert np.array_equal(outputs["y"], y) and np.array_equal(outputs["conflict"], conflict)


@settings(max_examples=200)
@given(
    st.one_of(contexts(), rule_sets()),
    st.sampled_from(["auto", "negative", "positive", "rules"]),
    st.booleans(),
)
def test_every_network_is_the_closure(source, network, optimize):
    assert_closes(hwnet.compile(source, network, optimize=optimize), source)


@given(rule_sets())
def test_rules_as_one_context_keep_their_conflicts(rules):
    assert_closes(hwnet.compile(context_with_conflicts(rules)), rules)


@pytest.mark.parametrize("network, weights", [("negative", {0, -1}), ("positive", {0, 1})])
def test_both_layers_share_one_matrix(network, weights):
    hidden, y, _ = hwnet.compile(cross_table("XX.", "X.X"), network).layers
    assert hidden.weights is y.weights and y.transposed
    assert set(hidden.weights.dense().flat) == weights


def test_reducible_rows_are_dropped_unless_asked():
    context = cross_table("XX.", "X.X", "X..", "XX.", "XXX")
    assert hwnet.compile(context).layers[0].neurons == ("g0", "g1")
    assert hwnet.compile(context, optimize=False).hidden == 5


def test_the_papers_animals(examples):
    one_pass, rules = (hwnet.compile(examples / "animals.rules", n) for n in ("negative", "rules"))
    assert (one_pass.hidden, one_pass.passes) == (5, 1)
    assert (rules.hidden, rules.passes) == (9, 2)


def test_the_bound_covers_a_long_chain_and_a_cycle():
    chain = [(f"a{i}", f"a{i + 1}") for i in range(6)]
    assert hwnet.compile(hwnet.Rules(chain), "rules").layers[0].bound == 6
    assert hwnet.compile(hwnet.Rules([*chain, ("a6", "a0")]), "rules").layers[0].bound == 7


def test_independent_exclusions_stay_small():
    rules = hwnet.Rules([((f"a{i}", f"b{i}"), False) for i in range(20)])
    assert hwnet.compile(rules, "negative").hidden == 40
    assert hwnet.compile(rules).hidden <= 40


def test_auto_takes_rules_where_the_context_is_exponential():
    rules = hwnet.Rules([((f"a{i}", f"b{i}"), "z") for i in range(30)])
    netlist, (refused, taken) = compile_source(rules)
    assert (netlist.network, taken.neurons) == ("rules", 30) and "budget" in refused.refused


def test_auto_takes_the_context_where_rules_are_many():
    names = [f"a{i}" for i in range(8)]
    rules = hwnet.Rules([((a, b), False) for a in names for b in names if a < b] + [("a0", "a0")])
    dense = hwnet.Rules([(a, b) for a in names for b in names if a != b])
    assert hwnet.compile(dense).network == "negative"
    assert_closes(hwnet.compile(rules), rules)


def test_bad_choices_are_named():
    with pytest.raises(hwnet.InputError, match="--network must be"):
        hwnet.compile(cross_table("X"), "neg")
    with pytest.raises(hwnet.InputError, match="no attributes"):
        hwnet.compile(hwnet.Context(np.zeros((2, 0), bool)))
    with pytest.raises(hwnet.InputError, match="not this list"):
        hwnet.compile([[1, 0]])
