"""The options of an import, its report, and what it refuses."""

import json
import pickle
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import hwnet
from hwnet import Classifier
from hwnet.base.errors import HwnetWarning, LimitError, ToolError
from hwnet.kinds.classifier.training import shrinking
from hwnet.kinds.classifier.trees import members
from hwnet.kinds.classifier.trees.importing import Importer
from hwnet.kinds.classifier.trees.reading import read_ensemble
from tests.kinds.classifier.trees.models import HISTOGRAM, LIGHTGBM, XGBOOST, fitted, table

X, Y = table(3, "whole")


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """m.json, and rows.csv with the labels in front."""
    monkeypatch.chdir(tmp_path)
    original = fitted("xgboost", 3, "whole")
    original.save_model("m.json")
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame.insert(0, "label", Y)
    frame.to_csv("rows.csv", index=False)
    return original


def agreement(original, path="m.sllp"):
    return (hwnet.read(path).decide(X).label == original.predict(X)).mean()


def test_the_default_is_eight_bits_though_fewer_would_do_for_the_training_rows(saved, cli):
    command = "convert", "m.json", "m.sllp", "--table", "rows.csv", "--input", "s4"
    facts = json.loads(cli(*command, "--json").out)
    assert facts["agreement"] == agreement(saved) >= 0.995
    assert (facts["rows"], facts["trees"], facts["leaf_bits"]) == (300, 12, 8)
    assert hwnet.read("m.sllp").features == ("a", "b", "c", "d")
    for bits in (1, 2, 7):
        printed = cli(*command, "--leaf-bits", bits).out
        assert (agreement(saved) >= 0.995) == (bits == 7)
        assert f"{agreement(saved):.2%} on 300 rows" in printed
        votes = [
            vote for member in hwnet.read("m.sllp").network.members for _, vote in member.votes
        ]
        assert min(votes) > 0 and hwnet.read("m.sllp").decide(X).accepted.all()


def test_a_table_of_close_calls_gets_more_bits():
    original = xgboost.XGBClassifier(**XGBOOST | {"n_estimators": 30}).fit(X, Y[::-1] > 0)
    rows, _ = table(2, "whole", rows=20_000, seed=1)
    coarse = Classifier.from_trees(original).decide(rows).label
    close = rows[coarse != original.predict(rows)]
    imported = Importer(read_ensemble(original), None, close).imported(None)
    assert imported.leaf_bits > 8 and imported.agreement >= 0.995


def test_huge_leaves_do_not_swamp_the_others_without_a_table():
    original = HistGradientBoostingClassifier(**HISTOGRAM).fit(X, Y > 0)
    for (tree,) in original._predictors[1:]:
        tree.nodes["value"][np.flatnonzero(tree.nodes["is_leaf"])[0]] *= 2000

    def kept(bits):
        labels = Classifier.from_trees(original, leaf_bits=bits).decide(X).label
        return (labels == original.predict(X)).mean()

    assert kept(8) < 0.9 and kept(None) > 0.97


def test_python_warns_of_a_low_agreement(saved):
    with pytest.warns(HwnetWarning, match="agrees with the original on"):
        Classifier.from_trees(saved, leaf_bits=1, X=X)


def test_types_by_column_and_codes_as_narrow_as_the_thresholds_allow():
    rows = pd.DataFrame({"level": [0, 1, 2, 3, 9], "heat": [0.5, 0.7, 0.1, 0.9, 0.2], "idle": 0})
    tree = DecisionTreeClassifier().fit(rows, list("abcde"))
    model = Classifier.from_trees(tree, {"level": "u12"}, X=rows)
    assert model.quantiser.widths[::2] == [12, 1] and model.quantiser.widths[1] <= 3
    assert model.predict(rows) == list("abcde")


def test_max_luts_keeps_what_fits_and_reports_the_cost_of_what_does_not(saved, cli, brief):
    command = "convert", "m.json", "m.sllp", "--table", "rows.csv", "--input", "s4", "--json"
    roomy = json.loads(cli(*command, "--max-luts", 5000).out)
    assert roomy["trees"] == 12 and roomy["agreement"] >= 0.995
    tight = json.loads(cli(*command, "--max-luts", 40).out)
    assert tight["estimated_luts"] <= 40 < roomy["estimated_luts"]
    assert tight["rows"] == pytest.approx(60, abs=2)
    assert agreement(saved) > 0.8 and tight["agreement"] == pytest.approx(
        agreement(saved), abs=0.12
    )
    assert hwnet.read("m.sllp").quantiser.types == ("s4",) * 4


def test_a_forest_of_like_trees_loses_nothing_by_pruning():
    forest = RandomForestClassifier(40, max_depth=2, max_features=None, bootstrap=False)
    importer = Importer(read_ensemble(forest.fit(X, Y)), "s4", X)
    (pruned,) = shrinking._first_trees(importer, 4, 70, 6)
    assert pruned.trees < 40 and pruned.luts <= 70
    assert (pruned.model.decide_codes(X.astype(int)).label == forest.predict(X)).all()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (LogisticRegression, "LogisticRegression cannot be imported"),
        (lambda: None, "NoneType cannot be imported"),
        (RandomForestClassifier, "not fitted"),
        (xgboost.XGBClassifier, "not fitted"),
        (lightgbm.LGBMClassifier, "not fitted"),
        (lambda: DecisionTreeClassifier().fit(X, X > 0), "multi-label"),
        (lambda: xgboost.XGBClassifier(**XGBOOST).fit(X, X > 0), "multi-label"),
        (lambda: xgboost.XGBClassifier(booster="gblinear", n_jobs=1).fit(X, Y), "gblinear"),
        (lambda: lightgbm.LGBMClassifier(**LIGHTGBM, linear_tree=True).fit(X, Y), "linear_tree"),
        (lambda: lightgbm.LGBMClassifier(**LIGHTGBM, zero_as_missing=True).fit(X, Y), "zero_as"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(make, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        Classifier.from_trees(make())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("m.pkl m.sllp", "m.pkl: a pickle"),
        ("pickle.model m.sllp", "a pickle"),
        ("cut.json m.sllp", "cut.json: cannot read the model"),
        ("cut.ubj m.sllp", "cut.ubj: cannot read the model"),
        ("m.json m.sllp --missing some", "takes a number, nan or none"),
        ("cut.txt m.sllp", "cut.txt: this is not what LightGBM"),
        ("cut.onnx m.sllp", "cut.onnx: this is not an ONNX file"),
        ("cut.onnx m.cxt", "ends in .sllp"),
        ("absent.onnx m.sllp", "absent.onnx"),
        ("m.json m.sllp --input u4 --table rows.csv", "rows.csv: column 'a' holds -"),
        ("m.json m.sllp --input e=u4", "no feature 'e'"),
        ("m.json m.sllp --table rows.csv --ignore a --ignore b", "reads 4 columns"),
        ("m.json m.sllp --max-luts 9", "needs --table"),
        ("rows.csv m.cxt --leaf-bits 3", "apply only to a tree ensemble"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output(arguments, cause, saved, cli, tmp_path):
    for name, content in {
        "m.pkl": pickle.dumps(1, protocol=0),
        "pickle.model": pickle.dumps(1),
        "cut.json": (tmp_path / "m.json").read_bytes()[:500],
        "cut.ubj": saved.get_booster().save_raw("ubj")[:500],
        "cut.txt": b"tree\nversion=v4\n",
        "cut.onnx": b"no model",
        "m.sllp": b"earlier",
    }.items():
        (tmp_path / name).write_bytes(content)
    outcome = cli("convert", *arguments.split())
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1
    assert (tmp_path / "m.sllp").read_bytes() == b"earlier"


def test_a_raw_column_has_no_room_for_a_missing_value():
    # Two missing rows make theirs the first split; scikit-learn before 1.8 finds no later one.
    rows = np.array([[0], [1], [np.nan], [np.nan]])
    tree = DecisionTreeClassifier().fit(rows, [0, 1, 2, 2])
    with pytest.raises(hwnet.InputError, match="give it no type"):
        Classifier.from_trees(tree, "u1", X=rows)


def test_too_many_boxes_are_refused(monkeypatch):
    monkeypatch.setattr(members, "MOST_BOXES", 20)
    with pytest.raises(LimitError, match="more than 20 boxes"):
        Classifier.from_trees(fitted("forest", 2))


def test_only_boosters_need_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "treelite", None)
    assert Classifier.from_trees(fitted("forest", 2)).classes == ("0", "1")
    with pytest.raises(ToolError, match=r'pip install ".\[trees\]"'):
        Classifier.from_trees(fitted("xgboost", 2))
