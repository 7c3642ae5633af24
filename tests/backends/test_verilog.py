"""The emitted Verilog of `comb` cores, on Icarus with a plain bench and under Verilator's lint."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.base.identifiers import Namespace, comment_text
from tests.support.hardware import emit, lint, simulate_comb
from tests.support.netlists import integer_network
from tests.support.sources import (
    answers_of,
    as_numbers,
    contexts,
    cross_table,
    every_input,
    one_hot_context,
    random_context,
    rule_sets,
)


def assert_closes(source, folder, network="auto", optimize=True, x=None):
    width = len(source.attributes)
    x = every_input(width) if x is None else x
    path = emit(hwnet.compile(source, network, optimize=optimize), folder, optimize=optimize)
    assert simulate_comb(path, width, as_numbers(x)) == answers_of(source, x)
    lint(path)
    return path.read_text()


@settings(max_examples=30)
@given(
    st.one_of(contexts(), rule_sets()),
    st.sampled_from(["negative", "positive", "rules"]),
    st.booleans(),
)
def test_every_network_is_the_closure(tmp_path, source, network, optimize):
    assert " + " not in assert_closes(source, tmp_path, network, optimize)


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_general_weights_become_adders(tmp_path, seed, optimize):
    netlist, reference = integer_network(seed)
    path = emit(netlist, tmp_path, optimize=optimize)
    y, conflict = reference(every_input(7))
    expected = list(zip(as_numbers(y), conflict.tolist(), strict=True))
    assert simulate_comb(path, 7, list(range(128)), output_width=5) == expected
    assert " + " in path.read_text()
    lint(path)


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("network", ["negative", "positive"])
@pytest.mark.parametrize(
    "context",
    [random_context(600, 20, 0.2), random_context(12, 600, 0.5), one_hot_context(200, 5, 4)],
    ids=["tall", "wide", "one-hot"],
)
def test_larger_contexts(hasty_optimiser, tmp_path, context, network, optimize):
    rows = context.incidence[:60]
    x = np.vstack([rows, rows & np.roll(rows, 1, axis=0), rows | np.eye(*rows.shape, dtype=bool)])
    assert_closes(context, tmp_path, network, optimize, x)


def test_the_closure_of_nothing_is_known_from_the_start(tmp_path):
    path = emit(hwnet.compile(cross_table("XX.", "X.X")), tmp_path)
    assert simulate_comb(path, 3, [0]) == [(0b001, False)]


@pytest.mark.parametrize("network", ["negative", "positive"])
def test_no_sum_wraps(tmp_path, network):
    path = emit(hwnet.compile(cross_table("." * 16), network), tmp_path)
    assert simulate_comb(path, 16, [0xFFFF, 0]) == [(0xFFFF, True), (0, False)]


def test_neurons_are_named_after_their_objects(tmp_path):
    context = hwnet.Context(np.eye(3, dtype=bool), ["owl", "tree frog", "größe"])
    text = assert_closes(context, tmp_path, optimize=False)
    assert all(f"assign hidden_{name} =" in text for name in ("owl", "tree_frog", "grosse"))


def test_names_that_myhdl_would_merge_stay_apart(tmp_path):
    names = ["self_a", "a", "self", "self!", "A", "a_2", "a!"]
    assert_closes(hwnet.Context(np.eye(7, dtype=bool), names, names), tmp_path)


@given(st.lists(st.text(max_size=6)))
def test_identifiers_are_legal_and_distinct(texts):
    namespace = Namespace([])
    names = [namespace.claim(f"x_{text}") for text in texts]
    assert len(set(names)) == len(names) and all(n.isascii() and n.isidentifier() for n in names)


@given(st.text('*/`\\\n"ü translate_off', max_size=12))
def test_comments_hold_any_name(name):
    text = comment_text(name)
    assert json.loads(text) == name and text.isascii() and text.isprintable()
    assert not any(hazard in text for hazard in ("*/", "/*", "//", "`"))
