from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import train_test_split

from hwnet.kinds.classifier.definition.committee import Comparison
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.training import rows
from hwnet.kinds.classifier.training.area import estimated_luts
from hwnet.kinds.classifier.training.voting.kernels import count_votes, refit
from hwnet.kinds.classifier.training.voting.pool import transposed
from hwnet.kinds.classifier.training.voting.tables import boxes_of

comparisons = st.builds(Comparison, st.integers(0, 2), st.integers(1, 3))


@given(st.lists(comparisons | st.none(), min_size=6, max_size=6), st.binary(min_size=8, max_size=8))
def test_boxes_hold_exactly_where_the_table_does(inputs, table):
    table = int.from_bytes(table, signed=True)
    boxes = boxes_of(inputs, table)
    for x in product(range(4), repeat=3):
        cell = sum((x[c.feature] >= c.least) << k for k, c in enumerate(inputs) if c)
        inside = any(
            all((low or 0) <= x[f] <= (3 if high is None else high) for f, (low, high) in b.items())
            for b in boxes
        )
        assert inside == table >> cell & 1


def random_members(random, count=5000, columns=128):
    flags = random.random((count, columns)) < 0.5
    inputs, tables = random.integers(columns, size=(3, 6)), random.integers(-(2**63), 2**63, 3)
    return flags, np.packbits(flags, 1, bitorder="little").view(np.int64), inputs, tables


def firing(flags, inputs, table):
    return table >> flags[:, inputs] @ (1 << np.arange(len(inputs))) & 1


def test_votes_are_counted_on_packed_rows():
    flags, packed, inputs, tables = random_members(np.random.default_rng(0))
    votes = np.empty(5056, np.float32)
    count_votes(transposed(packed, 128), inputs, tables, votes)
    assert (votes[:5000] == sum(map(firing, [flags] * 3, inputs, tables))).all()


@pytest.mark.parametrize("price", [0, 1e6])
def test_a_member_finds_the_input_that_it_lacks_unless_that_costs_too_much(price):
    flags, packed, inputs, tables = random_members(np.random.default_rng(0))
    inputs[0], tables[0] = [1, 2, 3, 4, 5, 6], 0
    wanted = (flags[:, 1] ^ flags[:, 2] ^ flags[:, 100]).astype(np.float32)
    odds, weights = np.ones((2, 5000), np.float32)
    uses, prices = np.bincount(inputs[0], minlength=128), np.zeros(128, np.float32)
    prices[100] = price
    refit(packed, odds, wanted, weights, inputs, tables, np.array([[0, -1]]), 1.0, uses, prices)
    fires = firing(flags, inputs[0], tables[0])
    assert (fires == wanted).all() == (price == 0)
    assert odds == pytest.approx(np.exp(fires))
    assert (uses == np.bincount(inputs[0], minlength=128)).all()


@pytest.mark.parametrize(
    ("load", "budget", "size", "least"),
    [(load_digits, 300, 6, 0.94), (load_breast_cancer, 90, 4, 0.93)],
)
def test_accuracy_within_the_budget(load, budget, size, least, monkeypatch):
    monkeypatch.setattr(rows, "_JUDGED_ROWS", 1)
    X, held, y, truth = train_test_split(*load(return_X_y=True), random_state=0)
    estimator = SLLPClassifier(max_luts=budget, lut_size=size, holdout=0).fit(X, y)
    assert estimator.score(held, truth) > least
    assert estimated_luts(estimator.model_, size) <= budget
    assert load is not load_digits or estimated_luts(estimator.model_, size) > 0.85 * budget
    assert estimator.decide(held).accepted.all()


def test_a_few_boxes_are_found_where_they_suffice(brief):
    X = np.random.default_rng(0).integers(-2048, 2048, (3000, 4))
    y = np.where(X[:, 0] >= 512, 2, (X[:, 1] < -1024) & (X[:, 2] >= 0))
    model = SLLPClassifier(max_luts=500, input_type="s12", holdout=0).fit(X, y).model_
    assert len(model.network.comparisons) == 3
    assert (model.decide(X).label == y).all()


def test_the_seed_decides_the_committee(brief):
    X, y = load_digits(n_class=3, return_X_y=True)
    first, again, other = (
        SLLPClassifier(max_luts=40, random_state=seed, holdout=0).fit(X, y).model_
        for seed in (1, 1, 2)
    )
    assert first == again != other
