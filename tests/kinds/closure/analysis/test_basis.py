import numpy as np
import pytest
from hypothesis import example, given, settings

from hwnet.base.errors import LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis import basis
from hwnet.kinds.closure.analysis.basis import basis_with_conflicts, canonical_basis
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rule
from tests.kinds.closure.analysis import lattice_oracle as oracle


def pseudo_intents(context):
    found = {}
    for candidate in oracle.subsets(context.attributes):
        closed = oracle.closure(context, candidate)
        smaller = (closure for premise, closure in found.items() if premise < candidate)
        if closed != candidate and all(closure <= candidate for closure in smaller):
            found[candidate] = closed
    return found


@settings(max_examples=200)
@given(oracle.contexts(most_objects=12))
def test_the_premises_are_the_pseudo_intents(context):
    premises = [
        frozenset(context.attributes[index] for index in rule.premise)
        for rule in canonical_basis(context).rules
    ]
    assert len(premises) == len(set(premises))
    assert set(premises) == set(pseudo_intents(context))


@settings(max_examples=200)
@given(oracle.contexts(most_objects=12))
@example(oracle.all_but_diagonal(4))
def test_closure_and_conflict_are_the_contexts(context):
    rules = basis_with_conflicts(context)
    for mask in range(2 ** len(context.attributes)):
        assert rules.close(mask) == context.close(mask)


def test_a_rule_for_the_conflict_is_added_only_where_none_says_it():
    assert canonical_basis(oracle.all_but_diagonal(3)).rules == ()
    assert basis_with_conflicts(oracle.all_but_diagonal(3)).rules == (Rule((0, 1, 2), (), True),)
    assert basis_with_conflicts(Context([[1, 0], [0, 1], [1, 1]])).rules == ()
    assert [len(rule.premise) for rule in canonical_basis(Context(np.eye(3))).rules] == [2, 2, 2]


def test_published_sizes(data):
    for row in oracle.published_counts(data):
        context = formats.read(row["file"])
        rules = canonical_basis(context)
        assert len(rules.rules) == row["canonical_basis"], row
        for first, second in zip(context.row_masks[:40], context.row_masks[::-1], strict=False):
            for query in (first & second, first & second >> 1, first | second):
                assert rules.close(query)[0] == context.close(query)[0]


def test_limits(monkeypatch):
    with pytest.raises(LimitError, match=r"basis.*1,000,000 concepts"):
        canonical_basis(oracle.all_but_diagonal(24))
    with pytest.raises(LimitError, match="2,000 attributes"):
        canonical_basis(Context(np.ones((1, 2001))))
    monkeypatch.setattr(basis, "MOST_RULES", 10)
    assert len(canonical_basis(Context(np.eye(5))).rules) == 10
    with pytest.raises(LimitError, match="10 rules"):
        canonical_basis(Context(np.eye(6)))
