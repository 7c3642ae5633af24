"""Models whose files, tables or precision invite a wrong reading."""

import json
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

import hwnet
from hwnet import Classifier
from hwnet.kinds.classifier.trees import ubjson
from tests.kinds.classifier.trees.models import (
    HISTOGRAM,
    LIGHTGBM,
    XGBOOST,
    fitted,
    run_onnx,
    table,
    texts,
)
from tests.support.paths import FIXTURES

FROZEN = FIXTURES / "trees"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def converted(cli):
    """The labels that the commands give to a table, through a model's file."""

    def labels(model, rows, *options):
        if not isinstance(model, Path):
            name = "m.txt" if hasattr(model, "booster_") else "m.json"
            getattr(model, "booster_", model).save_model(model := Path(name))
        rows.to_csv("rows.csv", index=False)
        outcome = cli("convert", model, "m.sllp", "--table", "rows.csv", *options)
        if outcome.status:
            assert outcome.status == 2 and not Path("m.sllp").exists()
            return outcome.err
        assert "agreement with the original: 100.00%" in outcome.out
        assert cli("predict", "m.sllp", "rows.csv", "-o", "labels.csv").status == 0
        return texts(pd.read_csv("labels.csv")["label"])

    return labels


def frozen(name):
    rows = pd.read_csv(FROZEN / f"{name}.csv")
    return FROZEN / name, rows, texts(rows.pop("label"))


@pytest.mark.parametrize(
    "name",
    [
        "xgboost-1.7-stopped.json",
        "xgboost-1.7-marker.json",
        "xgboost-1.7-dart.ubj",
        "xgboost-2.1-stopped.json",
        "xgboost-2.1-dart.ubj",
        "lightgbm-2.3-categories.txt",
    ],
)
def test_files_of_old_releases_answer_as_those_did(name, converted):
    path, rows, labels = frozen(name)
    assert converted(path, rows) == labels


@pytest.mark.parametrize("release", ["1.7", "2.1"])
def test_xgboost_without_the_values_of_its_categories_needs_the_dataframe(release, converted):
    path, rows, labels = frozen(f"xgboost-{release}-categories.json")
    assert "only the codes of the categories of 'bore'" in converted(path, rows)
    with pytest.raises(hwnet.InputError, match="only the codes"):
        Classifier.from_trees(path)
    assert Classifier.from_trees(path, X=rows.astype({"bore": "category"})).predict(rows) == labels


def test_a_file_that_lacks_its_marker_of_gaps_must_be_told(converted):
    path, rows, labels = frozen("xgboost-2.1-marker.json")
    assert "add --missing -999" in converted(path, rows)
    assert converted(path, rows, "--missing", "-999") == labels


@pytest.mark.parametrize("marker", [-999, 0, 3])
def test_an_estimator_brings_its_marker(marker):
    X, y = table(3, "gaps")
    X = np.nan_to_num(np.rint(3 * X), nan=marker)
    original = xgboost.XGBClassifier(**XGBOOST, missing=marker).fit(X, y)
    assert Classifier.from_trees(original, leaf_bits=16).predict(X) == texts(original.predict(X))


@pytest.mark.parametrize("one_hot", [False, True])
def test_the_zeros_of_a_sparse_matrix_are_gaps(one_hot, converted):
    X, y = table(3, "gaps")
    X = np.float32(X > 0.5) if one_hot else np.nan_to_num(X)
    original = xgboost.XGBClassifier(**XGBOOST).fit(sparse := scipy.sparse.csr_matrix(X), y)
    labels, rows = texts(original.predict(sparse)), pd.DataFrame(X, columns=list("abcd"))
    assert labels != texts(original.predict(X))
    assert Classifier.from_trees(original, leaf_bits=16, X=sparse).predict(X) == labels
    assert "add --missing 0" in converted(original, rows)
    options = ["--input", "u1"] if one_hot else []
    assert converted(original, rows, "--missing", "0", "--leaf-bits", "16", *options) == labels


def by_category(values, ordered):
    random = np.random.default_rng(0)
    codes, size = random.integers(-1, len(values), size=400), random.normal(size=400)
    kind = pd.Categorical.from_codes(codes, values, ordered)
    rows = pd.DataFrame({"spare": random.integers(3, size=400), "kind": kind, "size": size})
    return rows, (np.isin(codes, [-1, 1]) ^ (size > 1)).astype(int)


@pytest.mark.parametrize("declared", ["auto", ["spare"]])
@pytest.mark.parametrize("values", [["low", "mid", "high"], [30, 20, 10], [0.5, 1.0, 2.5]])
def test_lightgbm_on_an_ordered_categorical(values, declared, converted):
    rows, y = by_category(values, ordered=True)
    original = lightgbm.LGBMClassifier(**LIGHTGBM).fit(rows, y, categorical_feature=declared)
    labels = texts(original.predict(rows))
    assert Classifier.from_trees(original, X=rows).predict(rows) == labels
    assert converted(original, rows) == labels


def test_ordered_words_need_no_table_where_one_column_has_all_their_codes():
    rows, y = by_category(["low", "fair", "mid", "high"], ordered=True)
    original = lightgbm.LGBMClassifier(**LIGHTGBM).fit(rows, y)
    assert Classifier.from_trees(original).predict(rows) == texts(original.predict(rows))


def test_lightgbm_does_not_guess_whose_categories_it_lists():
    rows, y = by_category([30, 20, 10], ordered=True)
    original = lightgbm.LGBMClassifier(**LIGHTGBM).fit(rows, y, categorical_feature=["spare"])
    with pytest.raises(hwnet.InputError, match="give rows with --table"):
        Classifier.from_trees(original)


def test_categories_with_a_space_after_the_comma(converted):
    rows, y = by_category([" vane", " gear", " jet"], ordered=False)
    rows = rows.rename(columns={"kind": " kind"})
    original = xgboost.XGBClassifier(**XGBOOST, enable_categorical=True).fit(rows, y)
    assert converted(original, rows) == texts(original.predict(rows))


def test_categories_that_no_table_tells_apart_or_that_the_table_lacks_are_refused():
    rows, y = by_category(["vane", " vane", "jet"], ordered=False)
    with pytest.raises(hwnet.InputError, match="differ only in spaces"):
        Classifier.from_trees(ensemble.HistGradientBoostingClassifier(**HISTOGRAM).fit(rows, y))
    rows, y = by_category(["vane", "gear", "jet"], ordered=False)
    original = ensemble.HistGradientBoostingClassifier(**HISTOGRAM).fit(rows, y)
    with pytest.raises(hwnet.InputError, match="none of the model's categories"):
        Classifier.from_trees(original, X=rows.assign(kind=rows["kind"].cat.codes))


def test_a_category_called_na_is_no_gap(converted):
    rows, y = by_category(["NA", "EU", "SA"], ordered=False)
    original = lightgbm.LGBMClassifier(**LIGHTGBM).fit(rows, y)
    assert converted(original, rows) == texts(original.predict(rows))


@pytest.mark.parametrize("gaps", [False, True])
def test_categories_from_cut(gaps):
    rows, y = by_category(pd.cut([1], [0, 5, 10, 20]).categories, ordered=True)
    known = rows["kind"].notna()
    seen = known | gaps
    original = ensemble.HistGradientBoostingClassifier(**HISTOGRAM).fit(rows[seen], y[seen])
    model = Classifier.from_trees(original, leaf_bits=16)
    for part in rows, rows[known]:
        assert model.predict(part) == texts(original.predict(part))


def binary_json(value):
    if isinstance(value, dict):
        entries = (binary_json(key)[1:] + binary_json(entry) for key, entry in value.items())
        return b"{" + b"".join(entries) + b"}"
    if isinstance(value, list):
        return b"[" + b"".join(map(binary_json, value)) + b"]"
    if isinstance(value, str):
        return b"S" + binary_json(len(value)) + value.encode()
    mark, form = (b"d", ">f4") if isinstance(value, float) else (b"L", ">i8")
    return mark + np.array(value, form).tobytes()


def test_dart_from_a_newer_xgboost_keeps_its_weights_and_claims_no_agreement(cli):
    """From 3.3 on, the weights are a part of the usual booster."""
    path, rows, labels = frozen("xgboost-2.1-dart.ubj")
    document = ubjson.loads(path.read_bytes())
    dart = document["learner"]["gradient_booster"]
    dart["gbtree"]["model"]["weight_drop"] = [w * 3**i for i, w in enumerate(dart["weight_drop"])]
    dart["weight_drop"] = dart["gbtree"]["model"].pop("weight_drop")
    weighted = xgboost.Booster(model_file=bytearray(json.dumps(document).encode()))
    right = texts(weighted.predict(xgboost.DMatrix(rows)).argmax(axis=1))
    assert right != labels
    dart["gbtree"]["model"]["weight_drop"] = dart["weight_drop"]
    document["learner"]["gradient_booster"], document["version"] = dart["gbtree"], [99, 0, 0]
    Path("m.ubj").write_bytes(binary_json(document))
    outcome = cli("convert", "m.ubj", "m.sllp", "--table", f"{path}.csv", "--leaf-bits", 16)
    assert hwnet.read("m.sllp").predict(rows) == right
    assert "with the original" not in outcome.out and "was not asked" in outcome.out


@pytest.mark.parametrize("name", ["xgboost-2.1-dart.ubj", "lightgbm-2.3-categories.txt"])
def test_without_the_library_no_agreement_with_it_is_claimed(name, cli, monkeypatch):
    path, rows, labels = frozen(name)
    command = "convert", path, "m.sllp", "--table", f"{path}.csv"
    assert json.loads(cli(*command, "--json").out)["agreement"] == 1
    monkeypatch.setitem(sys.modules, name.partition("-")[0], None)
    facts = json.loads(cli(*command, "--json").out)
    assert (facts["agreement"], facts["agreement_with_own_reading"]) == (None, 1)
    assert "with the original" not in cli(*command).out
    assert hwnet.read("m.sllp").predict(rows) == labels


def test_a_reading_that_the_library_contradicts_at_one_threshold_is_refused():
    class Strict(DecisionTreeClassifier):
        def predict(self, X):
            return super().predict(np.nextafter(np.float32(X), np.inf))

    with pytest.raises(hwnet.InputError, match="rows at its thresholds"):
        Classifier.from_trees(Strict().fit([[1], [2]], [0, 1]))


FINE = {
    "times": lambda steps: 1_700_000_000.0 + steps,
    "decimals": lambda steps: steps / 10,
}


@pytest.mark.parametrize(
    ("name", "kind"), [("lightgbm", "times"), ("histogram", "times"), ("histogram", "decimals")]
)
def test_float64_thresholds_hold_in_python_and_in_onnx(name, kind):
    steps = np.random.default_rng(0).integers(60, size=600)
    X, y = FINE[kind](steps)[:, None], steps // 4 % 2
    original = {
        "lightgbm": lightgbm.LGBMClassifier(**LIGHTGBM),
        "histogram": ensemble.HistGradientBoostingClassifier(**HISTOGRAM),
    }[name].fit(X, y)
    right = original.predict(X)
    assert (right != original.predict(np.float32(X))).any()
    model = Classifier.from_trees(original)
    assert model.predict(X) == texts(right)
    pd.DataFrame(X, columns=["x0"]).to_csv("rows.csv", index=False)
    built = hwnet.build(model, "out", name="core", verify=False)
    assert (run_onnx(built.path / "core.onnx", X)[0] == right).all()
    if name == "lightgbm":
        assert hwnet.verify(built.path, table="rows.csv")


def test_lightgbm_reads_an_array_of_integers_as_float32():
    X, y = table(3)
    X = (1.7e9 + 100 * X.astype(float)).astype(np.int64)
    original = lightgbm.LGBMClassifier(**LIGHTGBM).fit(X, y)
    assert (original.predict(X) != original.predict(X.astype(float))).any()
    assert Classifier.from_trees(original, None, 16, X).predict(X) == texts(original.predict(X))


def test_a_stored_classifier_with_float64_edges_opens():
    model = hwnet.read(FIXTURES / "version-3-double.sllp")
    assert model.predict([[1_700_000_009], [1_700_000_010]]) == ["early", "late"]


@pytest.mark.parametrize("name", ["tree", "forest", "histogram", "xgboost", "lightgbm"])
def test_a_branch_for_gaps_is_kept_though_the_table_has_none(name):
    original, (rows, _) = fitted(name, 3, "gaps"), table(3, "gaps", seed=1)
    model = Classifier.from_trees(original, leaf_bits=16, X=table(3)[0])
    assert model.predict(rows) == texts(original.predict(rows))


def test_gaps_cost_nothing_where_they_never_occur():
    X, y = table(3)
    forest = ensemble.RandomForestClassifier(8, random_state=0).fit(X, y)
    lean = Classifier.from_trees(forest, X=X)
    assert lean.dendrites < Classifier.from_trees(forest).dendrites
    assert lean == hwnet.convert(forest, "m.sllp", missing="none")


@pytest.mark.parametrize("name", ["tree", "xgboost", "lightgbm", "histogram"])
@pytest.mark.parametrize("narrow", ["u4", "s2"])
def test_a_type_that_would_lose_splits_is_refused(name, narrow):
    with pytest.raises(hwnet.InputError, match=f"but {narrow} has only whole numbers"):
        Classifier.from_trees(fitted(name, 3, "whole"), narrow)


def test_a_threshold_above_a_type_is_refused_and_one_that_only_parts_gaps_is_not():
    X = np.arange(40.0)[:, None]
    with pytest.raises(hwnet.InputError, match=r"column 'x0' at 15\.5"):
        Classifier.from_trees(DecisionTreeClassifier().fit(X, X[:, 0] > 15), "u4")
    X[16:] = np.nan
    original = xgboost.XGBClassifier(**XGBOOST).fit(X, np.isnan(X[:, 0]))
    assert Classifier.from_trees(original, "u4").predict(X[:16]) == ["0"] * 16


@pytest.mark.parametrize("classes", [2, 3])
def test_gradient_boosting_that_stopped_early(classes):
    X, y = table(classes)
    original = ensemble.GradientBoostingClassifier(
        n_estimators=500, learning_rate=0.9, n_iter_no_change=1, random_state=0
    ).fit(X, y)
    assert original.n_estimators_ < 20
    assert Classifier.from_trees(original, leaf_bits=16).predict(X) == texts(original.predict(X))


def test_columns_of_true_and_false(converted):
    X, y = table(2)
    rows = pd.DataFrame({"hot": X[:, 0] > 0, "size": X[:, 1]})
    original = xgboost.XGBClassifier(**XGBOOST).fit(rows, y)
    assert converted(original, rows) == texts(original.predict(rows))


@pytest.mark.parametrize(
    "original",
    [
        xgboost.XGBRegressor(**XGBOOST, objective="reg:logistic"),
        lightgbm.LGBMRegressor(**LIGHTGBM, objective="cross_entropy"),
    ],
    ids=["reg:logistic", "cross_entropy"],
)
def test_objectives_that_give_a_probability(original):
    X, y = table(2)
    model = Classifier.from_trees(original.fit(X, y), leaf_bits=16)
    assert (model.decide(X).label == (original.predict(X) > 0.5)).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forest_keeps_its_ties_though_some_leaves_are_mixed(classes):
    X, y = table(classes, "whole")
    original = ensemble.RandomForestClassifier(4, random_state=0).fit(X[:, :3], y)
    rows = table(classes, "whole", seed=1)[0][:, :3]
    model = Classifier.from_trees(original, "s4")
    assert model.predict(rows) == texts(original.predict(rows))


@pytest.mark.parametrize(
    "arguments", ["a.cxt a.cxt", "a.cxt link.cxt", "m.json a.cxt --table a.cxt"]
)
def test_convert_does_not_replace_its_input(arguments, cli):
    hwnet.write(hwnet.Context([[1, 0], [1, 0]]), "a.cxt")
    Path("link.cxt").symlink_to("a.cxt")
    before = Path("a.cxt").read_bytes()
    outcome = cli("convert", *arguments.split(), "--reduce")
    assert outcome.status == 2 and "would replace an input" in outcome.err
    with pytest.raises(hwnet.InputError, match="would replace an input"):
        hwnet.convert("a.cxt", "./a.cxt", reduce=True)
    assert Path("a.cxt").read_bytes() == before
