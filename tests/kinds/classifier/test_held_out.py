"""What is measured on held-out rows holds on new ones."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import log_loss

import hwnet
from hwnet.kinds.classifier.features.preparation import features_of
from hwnet.kinds.classifier.training.holdout import held_out_rows
from hwnet.kinds.classifier.training.rows import Rows

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")

ROWS = 200
COUNT = np.arange(ROWS)
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=ROWS).round(4)
WAITS = RANDOM.exponential(60, ROWS).cumsum()
IN_TURN = np.where(COUNT < ROWS / 2, "a", "b")


@pytest.fixture
def trained(cli, tmp_path):
    """The command's summary and its model."""

    def run(table, *options):
        table.to_csv(tmp_path / "t.csv", index=False)
        common = ["--target", "y", "--method", "merge", "--json", "-o", tmp_path / "m.sllp"]
        outcome = cli("train", tmp_path / "t.csv", *common, *options)
        return json.loads(outcome.out), hwnet.read(tmp_path / "m.sllp")

    return run


@pytest.mark.parametrize("numbered", [False, True])
def test_rows_that_come_twice_with_random_labels_score_as_chance(trained, numbered):
    random = np.random.default_rng(1)
    once = pd.DataFrame(random.random((ROWS, 4)), columns=list("pqrs"))
    table = pd.concat([once.assign(y=random.integers(2, size=ROWS))] * 2)
    summary, _ = trained(table.assign(id=range(2 * ROWS)) if numbered else table)
    assert summary["training_accuracy"] == 1
    assert summary["held_out_accuracy"] < 0.7


def test_equal_rows_stay_together_whatever_their_labels_and_bits():
    values = np.c_[
        np.tile(NOISE, 2), np.repeat([0.0, -0.0], ROWS), np.repeat([np.nan, -np.nan], ROWS)
    ]
    held = held_out_rows(values, np.repeat([0, 1], ROWS), 0.2, 0)
    assert held.sum() == 80
    assert (held[:ROWS] == held[ROWS:]).all()


def test_a_trainers_own_folds_keep_equal_rows_together():
    positions = np.tile(NOISE, 3).astype(np.float32)[:, None]
    rows = Rows(positions, np.tile(COUNT % 2, 3), np.ones(3 * ROWS), 2, np.ones(1))
    folds = rows.folds(np.random.default_rng(0))
    assert sum(len(judged) for _, judged in folds) == len(rows)
    assert not any(np.isin(judged.positions, learned.positions).any() for learned, judged in folds)


def test_a_truth_table_that_recurs_is_learned_whole(brief):
    X = np.tile(np.indices((2,) * 5).reshape(5, -1).T, (8, 1))
    y = X[:, :3].sum(axis=1) % 2
    assert hwnet.SLLPClassifier("vote").fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("sample", COUNT + 1000),
        ("n", RANDOM.permutation(ROWS)),
        ("pump_id", RANDOM.choice(10**6, ROWS, replace=False)),
        ("ticket", RANDOM.integers(1, 4, ROWS).cumsum()),
        ("part", [f"P-{n:04}" for n in COUNT]),
        ("time", WAITS.round(2)),
        ("seconds_since_start", WAITS),
        ("offset", COUNT * 0.25),
        ("when", 1_700_000_000 + WAITS.round()),
        ("day", pd.Timestamp("2024-01-01") + pd.to_timedelta(COUNT // 20, "D")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_that_numbers_or_times_the_rows_does_not_count(trained, name, column):
    X = pd.DataFrame({name: column, "v": NOISE})
    summary, _ = trained(X.assign(y=IN_TURN))
    assert summary["inputs"] == ["v"]
    assert summary["held_out_accuracy"] < 0.7
    with pytest.warns(hwnet.HwnetWarning, match=f"'{name}' .* is left out"):
        estimator = hwnet.SLLPClassifier("merge", holdout=0).fit(X, IN_TURN)
    assert estimator.model_.features == ("v",)
    assert estimator.predict(X).tolist() == estimator.model_.predict(X[["v"]])


def test_an_array_loses_its_row_numbers_unless_they_are_kept(trained):
    X = np.c_[COUNT, NOISE]
    estimator = hwnet.SLLPClassifier("merge").fit(X, IN_TURN)
    assert estimator.predict(X).tolist() == estimator.model_.predict(X[:, 1:])
    assert hwnet.SLLPClassifier("merge", keep=["x0"]).fit(X, IN_TURN).score(X, IN_TURN) == 1
    table = pd.DataFrame({"n": COUNT, "v": NOISE, "y": IN_TURN})
    assert trained(table, "--keep", "n")[0]["inputs"] == ["n", "v"]


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("reading", np.sort(RANDOM.normal(size=ROWS))),
        ("counts", np.sort(RANDOM.choice(10**6, ROWS, replace=False))),
        ("word", np.sort(RANDOM.integers(4096, size=ROWS))),
        ("rpm", 10 * COUNT),
        ("response time", RANDOM.exponential(size=ROWS)),
        ("switched on", COUNT // 100),
        ("Id", NOISE * 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_measurement_that_is_sorted_or_unique_is_kept(name, column):
    assert features_of(pd.DataFrame({name: column, "v": NOISE})).features == [name, "v"]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_public_tables_lose_no_column_however_they_are_sorted(name):
    X = getattr(datasets, f"load_{name}")(as_frame=True).data
    for column in X.columns[:4]:
        assert features_of(X.sort_values(column)).features == list(X)


def test_the_command_and_the_estimator_prepare_a_table_alike(trained, tmp_path):
    table = pd.DataFrame(
        {
            "id": COUNT,
            "kind": np.resize(["vane", "gear", "Gear", "gear", None], ROWS),
            "on": COUNT % 3 == 0,
            "heat": [f"{20 + n % 7} °C" for n in COUNT],
            "blank": np.nan,
            "v": np.where(COUNT % 9, NOISE, np.nan),
            "y": IN_TURN,
        }
    )
    _, ours = trained(table)
    X = pd.read_csv(tmp_path / "t.csv").drop(columns="y")
    theirs = hwnet.SLLPClassifier("merge", holdout=0).fit(X, IN_TURN).model_
    assert ours.features == ("kind=", "kind=gear", "kind=vane", "on", "heat", "v")
    assert (theirs.features, theirs.units) == (ours.features, ours.units)
    np.testing.assert_array_equal(theirs.values(X), ours.values(table))


def test_the_estimator_does_not_accept_what_it_never_saw():
    X = pd.DataFrame({"gear": pd.Categorical([1, 2, 1, 2]), "v": [1.0, 2, 8, 9]})
    estimator = hwnet.SLLPClassifier("vote").fit(X, list("abab"))
    new = pd.DataFrame({"gear": [2.0, 3.0, 2.0], "v": [2, 2, np.nan]})
    assert estimator.decide(new).accepted.tolist() == [True, False, False]
    assert estimator.predict(new)[0] == "b"
    assert estimator.model_.decide(new[:2]).accepted.tolist() == [True, False]


@pytest.mark.parametrize(("method", "signal"), [("gradient", 1), ("vote", 1), ("merge", 0)])
def test_probabilities_on_a_noisy_table_are_no_worse_than_the_prior(method, signal, brief):
    random = np.random.default_rng(0)
    X = random.normal(size=(3400, 8))
    y = random.random(len(X)) < 1 / (1 + np.exp(0.9 - signal * X[:, 0]))
    estimator = hwnet.SLLPClassifier(method).fit(X[:400], y[:400])
    prior = log_loss(y[400:], np.full(3000, y[:400].mean()))
    assert log_loss(y[400:], estimator.predict_proba(X[400:])) < prior + 0.02


def test_without_held_out_rows_there_are_no_probabilities():
    assert not hasattr(hwnet.SLLPClassifier(holdout=0), "predict_proba")
