"""Training a regressor, from Python and from the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import hwnet
from hwnet.kinds.classifier.training.measuring import luts_of

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(4096, size=(1200, 2))
Y = 1e6 + 10 * np.sin(X[:, 0] / 500) + X[:, 1] / 400 + RANDOM.normal(0, 0.5, len(X))


@parametrize_with_checks([hwnet.SLLPRegressor()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check of the array API skips itself
    check(estimator)


def test_a_curve_within_its_budget_and_width(build):
    estimator = hwnet.SLLPRegressor(max_luts=80, input_type="u12", output_bits=5)
    errors = estimator.fit(X[:700], Y[:700]).predict(X[700:]) - Y[700:]
    assert np.sqrt(np.mean(errors**2)) < 0.2 * Y.std()
    folder = build(estimator)
    assert luts_of((folder / "core.v").read_bytes(), 6) <= 80
    (field,) = json.loads((folder / "manifest.json").read_text())["signature"]["outputs"]
    assert (field["name"], field["width"]) == ("value", 5)


@pytest.mark.parametrize(("y", "budget"), [(np.full(50, 7.5), None), (Y[:50], 2)])
def test_with_nothing_to_learn_or_no_room_it_gives_the_mean(y, budget):
    estimator = hwnet.SLLPRegressor(max_luts=budget).fit(X[:50], y)
    assert estimator.predict(X[50:52]).tolist() == pytest.approx([y.mean(), y.mean()], abs=1e-6)


def test_the_command(cli, tmp_path):
    kind = RANDOM.choice(["vane", "gear"], 200)
    frame = pd.DataFrame({"a": X[:200, 0], "b": X[:200, 1], "kind": kind})
    frame["flow"] = (Y[:200] + 9 * (kind == "gear")).round(2)
    frame.loc[3, "b"] = None
    frame.to_csv(table := tmp_path / "a.csv", index=False)
    command = "train", table, "--target", "flow", "-o", tmp_path / "a.sllp"
    assert "--task regression" in cli(*command).err
    assert "takes no other method" in cli(*command, "--task", "regression", "--method", "merge").err
    report = json.loads(cli(*command, "--task", "regression", "--json").out)
    assert report["held_out_rmse"] < 0.6 * report["ridge_rmse"] < report["mean_rmse"]
    values = json.loads(cli("predict", tmp_path / "a.sllp", table, "--json").out)["values"]
    assert np.sqrt(np.mean((values - frame["flow"]) ** 2)) == pytest.approx(report["training_rmse"])
    words = cli("train", table, "--target", "kind", "--task", "regression", "-o", command[-1])
    assert "a.csv:2" in words.err
