"""The optimiser's logic, evaluated gate by gate on every input, and its size."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.base import bits
from hwnet.rtl.cells import cone, is_gate
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.back_and_forth import sums_of
from hwnet.rtl.optimise.covering import fewest_luts, luts_for
from hwnet.rtl.optimise.factoring import factored
from hwnet.rtl.optimise.groups import common_groups
from hwnet.rtl.optimise.sharing import share_gates
from tests.support import hardware
from tests.support.hardware import gate_values
from tests.support.sources import (
    closure_of,
    contexts,
    every_input,
    one_hot_context,
    random_context,
    rule_sets,
)


def fresh_inputs(width):
    circuit = Circuit()
    return circuit, circuit.bits(circuit.input("x", width))


def lowered(source, network="auto", optimize=True):
    return hardware.lowered(hwnet.compile(source, network, optimize=optimize), optimize)


def assert_closes(source, network="auto"):
    _, roots, inputs = lowered(source, network)
    x = every_input(len(inputs))
    assert np.array_equal(gate_values(roots, inputs, x), np.column_stack(closure_of(source, x)))


def expanded(grouped, signals):
    members = [{signal} for signal in range(signals)]
    for group in grouped.groups:
        members.append(set().union(*(members[member] for member in group)))
    return [set().union(*(members[member] for member in chosen)) for chosen in grouped.sets]


@given(
    st.lists(st.sets(st.integers(0, 11)), max_size=25),
    st.sampled_from([common_groups, fewest_luts]),
)
def test_sharing_keeps_every_set(sets, share):
    assert expanded(share([sorted(members) for members in sets], 12), 12) == sets


def test_overlapping_covers_beat_disjoint_groups():
    sets = [np.flatnonzero(row).tolist() for row in ~random_context(60, 40, 0.2).incidence]
    greedy, covered = (
        sum(luts_for(len(gate)) for gate in grouped.groups + grouped.sets)
        for grouped in (common_groups(sets, 40), fewest_luts(sets, 40))
    )
    assert covered < greedy < sum(luts_for(len(members)) for members in sets) / 2


@given(st.data())
def test_sharing_keeps_any_logic(data):
    circuit, inputs = fresh_inputs(6)
    cells = list(inputs)
    for _ in range(data.draw(st.integers(1, 25))):
        picks = data.draw(st.lists(st.integers(0, 2 * len(cells) - 1), min_size=1, max_size=7))
        gate = data.draw(st.sampled_from([circuit.all, circuit.any]))
        cells.append(gate(circuit.invert(cells[pick // 2], pick % 2) for pick in picks))
    roots, x = cells[-6:], every_input(6)
    shared = share_gates(circuit, roots, inputs)
    assert np.array_equal(gate_values(shared, inputs, x), gate_values(roots, inputs, x))


@settings(max_examples=150)
@given(st.sets(st.integers(0, 127), min_size=1, max_size=60))
def test_the_backward_pass_finds_the_symbols_of_true_sets(family):
    circuit, symbols = fresh_inputs(7)
    sums = sums_of(circuit, *factored(bits.from_masks(sorted(family), 7), 7), symbols)
    x, sets = every_input(7), every_input(7)[sorted(family)]
    expected = [sets[~(sets & ~row).any(axis=1)].any(axis=0) for row in x]
    assert np.array_equal(gate_values(sums, symbols, x), expected)


@settings(max_examples=150)
@given(
    st.one_of(contexts(most_objects=60, most_attributes=8), rule_sets(most_rules=14)),
    st.sampled_from(["negative", "positive", "rules"]),
)
def test_optimised_logic_is_the_closure(source, network):
    assert_closes(source, network)


@pytest.mark.parametrize("seed", range(3))
def test_mid_sized_contexts(hasty_optimiser, seed):
    assert_closes(one_hot_context(120, 4, 3, seed))
    assert_closes(random_context(80, 12, 0.6, seed))


def test_a_product_of_choices_costs_the_sum_of_its_sizes(tmp_path):
    codes = np.array(list(product(range(4), repeat=5)))
    context = hwnet.Context(np.eye(4, dtype=bool)[codes].reshape(1024, 20))
    assert hwnet.synth(hwnet.build(context, tmp_path, verify=False).path).luts < 100


def test_a_duplicate_column_costs_nothing():
    table = random_context(20, 10, 0.5).incidence
    _, roots, _ = lowered(hwnet.Context(np.column_stack([table, table[:, 3]])))
    assert roots[10] is roots[3]


def test_a_chain_of_rules_is_laid_out_once():
    chain = hwnet.Rules([(f"a{i}", f"a{i + 1}") for i in range(30)])
    gates = [sum(map(is_gate, cone(lowered(chain, "rules", flag)[1]))) for flag in (True, False)]
    assert gates[0] == 30 and gates[1] > 400
