"""Supports, confidences and stability against brute force on Python sets."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hwnet
from hwnet.base.errors import HwnetWarning, InputError
from hwnet.kinds.closure.analysis import stability
from hwnet.kinds.closure.analysis.implications import find_implications
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.analysis import lattice_oracle as oracle
from tests.kinds.closure.analysis.test_basis import pseudo_intents


def support(context, attributes):
    return sum(attributes <= row for row in oracle.row_sets(context))


def stabilities(context):
    """For each intent, the share of its extent's subsets that have just that intent."""
    rows, everything = oracle.row_sets(context), frozenset(context.attributes)
    subsets = oracle.subsets(range(len(rows)))
    counts = Counter(everything.intersection(*(rows[at] for at in some)) for some in subsets)
    return {intent: count / 2 ** support(context, intent) for intent, count in counts.items()}


@given(oracle.contexts(10, 6), st.integers(0, 4), st.sampled_from(["1", "0.8", "0.6", "0.5", "0"]))
def test_implications_equal_brute_force(context, least, confidence):
    least = min(least, len(context.objects))
    expected = {
        (premise, closure - premise, support(context, closure), 1)
        for premise, closure in pseudo_intents(context).items()
        if support(context, closure) >= least
    }
    for lower, upper in oracle.covers(oracle.concepts(context, least)):
        share = Fraction(support(context, lower), support(context, upper))
        if share >= Fraction(confidence):
            expected.add((upper, lower - upper, support(context, lower), float(share)))
    found = find_implications(context, least, float(confidence))
    assert len(found) == len(expected)
    assert {(frozenset(a), frozenset(b), *measures) for a, b, *measures in found} == expected
    assert found == sorted(found, key=lambda rule: (-rule.confidence, -rule.support))


def test_the_implications_of_zoo_are_those_that_fcar_finds(data):
    context = hwnet.read(data / "contexts/zoo.ctx")
    published = hwnet.read(data / "rules/zoo-basis.rules")
    names = np.array(context.attributes)  # the file numbers them m0, m1, …
    expected = {
        (tuple(names[list(rule.premise)]), tuple(names[list(rule.conclusion)]))
        for rule in published.rules
    }
    found = hwnet.implications(context)
    assert len(found) == 401
    assert set(zip(found.premise, found.conclusion, strict=True)) == expected
    assert hwnet.implications(context, min_support=10).equals(found[found.support >= 10])


def test_frequent_implications_need_only_the_frequent_concepts():
    context = Context(np.hstack([~np.eye(30, dtype=bool), np.ones((30, 1), bool)]))
    with pytest.raises(hwnet.LimitError, match="--min-support"):
        find_implications(context)
    assert find_implications(context, min_support=28) == [((), ("m30",), 30, 1)]


@pytest.mark.parametrize("confidence", [80, -0.1, float("nan"), "high", None])
def test_a_confidence_is_a_share(confidence):
    with pytest.raises(InputError, match="minimum confidence"):
        hwnet.implications(Context([[1]]), min_confidence=confidence)


@given(oracle.contexts(9, 7), st.sampled_from([1, 11, 25]), st.integers(0, 2))
def test_stability_equals_brute_force(context, copies, least):
    # Copies of the columns cross words, and make the lattice keep its extents.
    context = Context(context.incidence.repeat(copies, axis=1))
    least = min(least, len(context.objects))
    table = concept_lattice(context, min_support=least).to_frame(stability=True)
    expected = stabilities(context)
    assert list(table) == ["extent", "intent", "support", "stability"]
    for extent, intent, count, value in table.itertuples(index=False):
        assert len(extent) == count == support(context, frozenset(intent))
        assert value == expected[frozenset(intent)]


@pytest.mark.parametrize("shape", [(70, 70), (70, 140)])
def test_every_set_of_objects_generates_one_concept_of_a_wide_lattice(shape):
    lattice = concept_lattice(oracle.random_context(*shape, 0.06))
    generators = stability.exact_stability(lattice) * 2.0**lattice.supports
    for concept in list(lattice)[:: len(lattice) // 20]:
        below = [concept.index, *(other.index for other in lattice.below(concept))]
        assert generators[below].sum() == pytest.approx(2.0**concept.support, rel=1e-12)
    bounds = stability.bounded_stability(lattice)
    assert (generators <= bounds.high * 2.0**lattice.supports * (1 + 1e-12)).all()
    assert (generators >= bounds.low * 2.0**lattice.supports * (1 - 1e-12)).all()


@given(oracle.contexts(10, 6), st.integers(0, 2))
def test_the_bounds_hold(context, least):
    lattice = concept_lattice(context, min_support=min(least, len(context.objects)))
    expected = stabilities(context)
    for concept, low, high in zip(lattice, *stability.bounded_stability(lattice), strict=True):
        assert low <= expected[frozenset(concept.intent)] <= high


def test_where_the_whole_lattice_is_too_large_the_table_says_so(monkeypatch):
    monkeypatch.setattr("hwnet.kinds.closure.analysis.lattice._MOST_CONCEPTS_FOR_STABILITY", 5)
    context = oracle.random_context(10, 6, 0.6)
    with pytest.warns(HwnetWarning, match="too large for the exact stability"):
        table = concept_lattice(context, min_support=2).to_frame(stability=True)
    true = table.intent.map(frozenset).map(stabilities(context).get)
    assert ((table.stability_low <= true) & (true <= table.stability_high)).all()
    known = table.stability.notna()
    assert 0 < known.sum() < len(table)
    assert (table.stability == true)[known].all()
