"""Fault coverage against a count by brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.kinds.classifier.checks.faults import _mutant, classifier_faults
from hwnet.kinds.closure.checks.context_faults import context_faults
from hwnet.kinds.closure.checks.plan import ClosurePlan
from hwnet.kinds.closure.checks.rule_faults import rule_faults
from hwnet.kinds.closure.definition.rules import Rule
from tests.kinds.classifier.strategies import classifiers
from tests.support.sources import closure_of, contexts, every_input, rule_sets


def some_queries(data, width):
    return data.draw(st.lists(st.integers(0, 2**width - 1), min_size=1, max_size=6, unique=True))


def tally(right, mutants, queries):
    differences = [(mutant != right).any(axis=1) for mutant in mutants]
    return sum(d[queries].any() for d in differences), sum(d.any() for d in differences)


@settings(max_examples=150)
@given(contexts(most_objects=6, most_attributes=5), st.data())
def test_contexts(context, data):
    lacks, width = ~context.incidence, len(context.attributes)
    x, outputs = every_input(width), np.column_stack([lacks, np.ones(len(lacks), bool)])

    def network(first, second):
        return ~(~(x @ first.T) @ second)

    def flipped(matrix, place):
        matrix = matrix.copy()
        matrix[place] ^= True
        return matrix

    mutants = [network(lacks, flipped(outputs, place)) for place in np.ndindex(outputs.shape)]
    for place in np.ndindex(lacks.shape):
        mutants += [network(flipped(lacks, place), o) for o in (outputs, flipped(outputs, place))]
    queries = some_queries(data, width)
    expected = tally(network(lacks, outputs), mutants, queries)
    assert context_faults(context, queries, reduced=False)[:2] == expected


@given(rule_sets(most_rules=4, most_attributes=4), st.data())
def test_rules(rules, data):
    width = len(rules.attributes)

    def answers(listed):
        changed = hwnet.Rules.from_indices(listed, rules.attributes)
        return np.column_stack(closure_of(changed, every_input(width)))

    mutants = [
        answers([*rules.rules[:index], wrong, *rules.rules[index + 1 :]])
        for index, (premise, conclusion, denies) in enumerate(rules.rules)
        for a in range(width)
        for wrong in (
            Rule({*premise} ^ {a}, conclusion, denies),
            Rule(premise, {*conclusion} ^ {a}, denies),
        )
    ]
    queries = some_queries(data, width)
    assert rule_faults(rules, queries, 0)[:2] == tally(answers(rules.rules), mutants, queries)


@settings(max_examples=25)
@given(classifiers(most_features=2, most_classes=3), st.data())
def test_classifiers(model, data):
    width = model.bits * len(model.features)
    codes = every_input(width).reshape(2**width, -1, model.bits) @ 2 ** np.arange(model.bits)
    mutants = [
        np.column_stack(_mutant(model.network, n, d, s, step).decide(codes)[:2])
        for n, neuron in enumerate(model.network.neurons)
        for d, dendrite in enumerate(neuron.dendrites)
        for s in range(len(dendrite.synapses))
        for step in (-1, 1)
    ]
    queries, right = some_queries(data, width), np.column_stack(model.network.decide(codes)[:2])
    assert classifier_faults(model, queries, 0)[:2] == tally(right, mutants, queries)


@pytest.mark.parametrize("reduced", [True, False])
def test_the_targeted_vectors_catch_every_wrong_weight_of_the_small_contexts(data, reduced):
    small = [path for path in (data / "contexts").iterdir() if path.stat().st_size < 6000]
    assert len(small) > 10
    for context in map(hwnet.read, small):
        plan = ClosurePlan(context, 0, 5000)
        plan.draw(plan.complete)
        found = context_faults(context, plan.queries, reduced)
        assert found.caught == found.faults > 0


def test_the_default_verification_catches_every_wrong_weight_of_zoo(data, build):
    verification = hwnet.verify(build(data / "contexts" / "zoo.ctx"))
    assert verification.details["fault_coverage"]["share"] == 1
