"""Judging on a test table, on whole groups and on the latest rows."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_score, recall_score

import hwnet
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.features.grouping import grouped
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training.holdout import held_out
from hwnet.kinds.classifier.training.rows import Rows


@pytest.fixture
def train(cli, tmp_path):
    def train(table, *options):
        table.to_csv(tmp_path / "t.csv", index=False)
        return cli(
            "train", tmp_path / "t.csv", "--target", "y", "-o", tmp_path / "m.sllp", *options
        )

    return train


def test_speakers_are_not_recognised_in_place_of_classes(train):
    random, who = np.random.default_rng(0), np.arange(400) // 5
    voices = random.normal(size=(80, 2))[who] + random.normal(0, 0.002, (400, 2))
    table = pd.DataFrame(voices, columns=["a", "b"]).assign(y=who % 2)
    options = "--method", "merge", "--bits", 8, "--json"
    assert json.loads(train(table, *options).out)["held_out_accuracy"] > 0.95
    found = json.loads(train(table.assign(who=who), "--group", "who", *options).out)
    assert found["held_out_accuracy"] < 0.75
    assert found["inputs"] == ["a", "b"]
    assert "whole groups by 'who'" in found["evaluation"]["split"]


@pytest.mark.parametrize("in_order", [False, True])
def test_no_split_parts_a_group_or_judges_by_the_past(in_order):
    groups, labels = np.random.default_rng(0).integers(12, size=300), np.arange(300) % 2
    values = np.arange(300, dtype=np.float32)[:, None]
    data = Labelled(values, labels, ["x"], ["a", "b"], groups=groups, in_order=in_order)
    held = held_out(data, 0.25, 0)
    rows = Rows(values, labels, np.ones(300), 2, np.ones(1), None, groups, in_order)
    pairs = [(a.groups, b.groups) for a, b in rows.folds(np.random.default_rng(0))]
    assert len(pairs) >= 3
    assert 50 < held.sum() < 100
    for learned, judged in [(groups[~held], groups[held]), *pairs]:
        assert not set(learned) & set(judged)
        assert learned.max() < judged.min() or not in_order


@pytest.mark.parametrize(
    ("times", "ranks"),
    [
        (["2024-10-01", "2024-02-03 10:00", "2024-02-03T09:00"], [2, 1, 0]),
        (["01.03.2024", "13.02.2024", "02.01.2025"], [1, 0, 2]),
        (["03/01/2024", "02/13/2024", "01/02/2025"], [1, 0, 2]),
        ([10, 9, 100.5], [1, 0, 2]),
        (["01/02/2024", "02/01/2024", "03/03/2024"], "day or the month"),
        (["2024-01-01", "soon", "2024-01-02"], "row 1"),
    ],
)
def test_times_are_put_in_order(times, ranks):
    arguments = Labelled(np.ones((3, 1)), np.zeros(3), ["x"], ["a"]), pd.DataFrame({"t": times})
    if isinstance(ranks, str):
        with pytest.raises(InputError, match=ranks):
            grouped(*arguments, None, "t")
    else:
        assert grouped(*arguments, None, "t").groups.tolist() == ranks


def test_the_latest_rows_show_a_drift(train):
    random = np.random.default_rng(0)
    x, day = random.normal(size=200), random.permutation(200)
    table = pd.DataFrame({"x": x, "day": day, "y": (x > 0) ^ (day >= 160)})
    out = train(table, "--time", "day").out
    assert "judged on the latest 40 of 200 rows by 'day'" in out
    assert float(out.split()[2].rstrip("%")) < 15
    estimator = hwnet.SLLPClassifier().fit(table[["x"]], table["y"], times=day)
    assert max(accuracy for _, _, accuracy in estimator.curve_) < 0.75


def test_a_test_table_gives_the_saved_models_own_figures(train, tmp_path):
    random, test = np.random.default_rng(0), tmp_path / "test.csv"
    x = random.normal(size=300)
    table = pd.DataFrame({"x": x, "y": np.where(x + random.normal(size=300) > 0.6, "<hot>", "ok")})
    table[200:].to_csv(test, index=False)
    found = json.loads(train(table[:200], "--test", test, "--json").out)["evaluation"]
    model, truth = hwnet.read(tmp_path / "m.sllp"), table["y"][200:]
    labels = model.predict(table[200:])
    matrix = confusion_matrix(truth, labels)
    assert found["confusion"] == [[*at, matrix[at]] for at in np.ndindex(2, 2) if matrix[at]]
    scores = [score(truth, labels, pos_label="<hot>") for score in (recall_score, precision_score)]
    assert found["curve"]["chosen"] == pytest.approx(scores)
    assert found["baselines"]["the most frequent class"] == np.mean(truth == "ok")
    page = (hwnet.build(model, tmp_path / "out", verify=False).path / "report.html").read_text()
    assert "100 rows of a test table" in page
    assert "Precision and recall of &lt;hot&gt;" in page
    test.write_text("x,y\n1,ok\n2,cold\n")
    assert "test.csv:3: the class 'cold'" in train(table, "--test", test).err


def test_a_regressors_errors_are_drawn(train, tmp_path):
    x = np.random.default_rng(0).normal(size=100)
    table = pd.DataFrame({"x": x, "y": x**2, "unit": np.arange(100) % 10})
    out = train(table, "--task", "regression", "--group", "unit").out
    assert "errors, by prediction" in out
    assert "ridge regression has" in out
    built = hwnet.build(tmp_path / "m.sllp", tmp_path / "out", verify=False)
    assert (built.path / "report.html").read_text().count('stroke-dasharray="4 4"') == 2
