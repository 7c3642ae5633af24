"""An imported model against its own library's predictions."""

import lightgbm
import numpy as np
import onnx
import pandas as pd
import pytest
import xgboost
from skl2onnx import to_onnx
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

import hwnet
from hwnet import Classifier
from tests.kinds.classifier.trees.models import (
    HISTOGRAM,
    LIGHTGBM,
    MAKERS,
    XGBOOST,
    clear,
    fitted,
    probes,
    run_onnx,
    table,
    texts,
)

CASES = [
    (name, classes, kind)
    for name in MAKERS
    for classes, kind in [(2, "real"), (3, "gaps"), (3, "whole"), (2, "gaps")]
    if (name, kind) != ("boosting", "gaps") and (name, classes) != ("one against all", 2)
]


@pytest.mark.parametrize(("name", "classes", "kind"), CASES)
def test_labels_are_the_librarys_on_both_sides_of_every_threshold(name, classes, kind):
    original = fitted(name, classes, kind)
    rows = probes(original, classes, kind)
    model = Classifier.from_trees(original, "s4" if kind == "whole" else None, leaf_bits=16)
    differ = model.decide(rows).label != original.predict(rows)
    if name.endswith("tree"):
        assert not differ.any()
    sure = clear(original.predict_proba(rows))
    assert sure.mean() > 0.8 and not differ[sure].any()


@pytest.mark.parametrize("name", ["forest", "histogram", "xgboost", "lightgbm"])
def test_a_missing_value_that_training_never_saw_goes_the_librarys_way(name):
    original, (rows, _) = fitted(name, 2), table(2, "gaps")
    rows = rows[clear(original.predict_proba(rows))]
    model = Classifier.from_trees(original, leaf_bits=16)
    assert model.predict(rows) == texts(original.predict(rows))


def test_a_tree_on_integers_is_exact_on_all_inputs_and_keeps_the_classes_order():
    X, y = table(3, "whole")
    original = DecisionTreeClassifier(random_state=0).fit(X, np.array(["z", "a", "m"])[y])
    every = np.indices((16,) * 4).reshape(4, -1).T - 8
    model = Classifier.from_trees(original, input_type="s4")
    assert model.classes == ("a", "m", "z")
    assert model.predict(every) == texts(original.predict(every))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forest_of_pure_leaves_needs_one_bit_and_keeps_its_ties(classes):
    original = ensemble.RandomForestClassifier(4, random_state=0).fit(*table(classes, rows=80))
    rows, _ = table(classes, seed=1)
    model = Classifier.from_trees(original)
    assert not clear(original.predict_proba(rows)).all()
    assert model.predict(rows) == texts(original.predict(rows))
    assert model.decide(rows).scores.max() == 4


@pytest.mark.parametrize("name", ["boosting", "histogram", "xgboost", "lightgbm"])
def test_a_score_of_exactly_zero_goes_where_the_library_sends_it(name):
    X, y = np.zeros((40, 1)), np.arange(40) % 2
    original = MAKERS[name]().fit(X, y)
    assert Classifier.from_trees(original).predict(X[:1]) == texts(original.predict(X[:1]))


def frame(values, seed):
    random = np.random.default_rng(seed)
    picks, size = random.integers(len(values) + 1, size=400), random.normal(size=400)
    kinds = pd.Categorical.from_codes(picks - 1, categories=values)
    y = np.isin(picks, [0, 2, 3]) ^ (size > 0.7)
    return pd.DataFrame({"pump size": size.astype(np.float32), "kind": kinds}), y.astype(int)


CATEGORICAL = {
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(**HISTOGRAM),
    "xgboost": lambda: xgboost.XGBClassifier(**XGBOOST, enable_categorical=True),
    "lightgbm": lambda: lightgbm.LGBMClassifier(**LIGHTGBM, min_data_per_group=5, cat_smooth=1),
}


@pytest.mark.parametrize("values", [["vane", "gear", "screw", "jet", "lobe"], [30, 4, 5, 17, 0]])
@pytest.mark.parametrize("name", CATEGORICAL)
def test_categories_of_a_dataframe(name, values):
    original = CATEGORICAL[name]().fit(*frame(values, 0))
    rows, truth = frame(values, 1)
    model = Classifier.from_trees(original, leaf_bits=16)
    assert len(model.indicators) == 5 * isinstance(values[0], str)
    assert original.score(rows, truth) > 0.9
    assert model.predict(rows[["kind", "pump size"]]) == texts(original.predict(rows))
    if name != "xgboost":  # which refuses an unknown category
        rows["kind"] = rows["kind"].cat.rename_categories({values[0]: values[0] * 2})
        assert model.predict(rows) == texts(original.predict(rows))


def test_named_categories_in_a_table_and_in_a_core(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows, y = frame(["vane", "gear", "screw", "jet", "lobe"], 0)
    original = CATEGORICAL["lightgbm"]().fit(rows, y)
    original.booster_.save_model("m.txt")
    rows.to_csv("rows.csv", index=False)
    assert "100.00% on 400" in cli("convert", "m.txt", "m.sllp", "--table", "rows.csv").out
    assert hwnet.read("m.sllp").predict(rows) == texts(original.predict(rows))
    assert "kind is " in cli("show", "m.sllp").out
    assert hwnet.prove(hwnet.build("m.sllp", "out", verify=False).path)


@pytest.mark.parametrize("name", CATEGORICAL)
def test_categories_that_are_numbers_in_an_array(name):
    rows, y = frame(range(5), 0)
    X = rows.astype(float).to_numpy()
    if name == "lightgbm":
        original = CATEGORICAL[name]().fit(X, y, categorical_feature=[1])
    else:
        marks = {
            "xgboost": {"feature_types": ["q", "c"]},
            "histogram": {"categorical_features": [1]},
        }
        original = CATEGORICAL[name]().set_params(**marks[name]).fit(X, y)
    X[:40, 1] = np.arange(40) % 10
    assert Classifier.from_trees(original, leaf_bits=16).predict(X) == texts(original.predict(X))


def test_early_stopping_binds_the_estimator_and_its_file_but_not_the_booster(tmp_path):
    (X, y), (rows, truth) = table(3), table(3, seed=1)
    settings = XGBOOST | {"n_estimators": 30, "learning_rate": 1.5, "early_stopping_rounds": 3}
    original = xgboost.XGBClassifier(**settings).fit(X, y, eval_set=[(rows, truth)], verbose=0)
    best = texts(original.predict(rows))
    last = texts(original.get_booster().predict(xgboost.DMatrix(rows)).argmax(axis=1))
    assert best != last
    original.save_model(tmp_path / "m.json")
    for source, labels in [
        (original, best),
        (tmp_path / "m.json", best),
        (original.get_booster(), last),
    ]:
        assert Classifier.from_trees(source, leaf_bits=16).predict(rows) == labels


@pytest.mark.parametrize("file", ["m.json", "m.ubj", "m.txt", "windows.txt"])
def test_a_saved_file_gives_the_same_classifier(file, tmp_path):
    original = fitted("lightgbm" if file.endswith(".txt") else "xgboost", 3, "gaps")
    getattr(original, "booster_", original).save_model(path := tmp_path / file)
    if file == "windows.txt":
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    hwnet.convert(path, tmp_path / "m.sllp")
    assert hwnet.read(tmp_path / "m.sllp") == Classifier.from_trees(original)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["tree", "forest", "boosting"])
def test_onnx_ml_from_scikit_learn(name, classes):
    original = fitted(name, classes)
    rows = probes(original, classes)
    rows = rows[clear(original.predict_proba(rows))]
    exported = to_onnx(original, rows[:1])
    labels = run_onnx(exported.SerializeToString(), rows)[0]
    assert Classifier.from_trees(exported, leaf_bits=16).predict(rows) == texts(labels)


def stump(mode="BRANCH_LEQ", tracks=0, before=None, **changes):
    fields = {
        "classlabels_strings": ["c", "b", "a"],
        "nodes_treeids": [0, 0, 0],
        "nodes_nodeids": [0, 1, 2],
        "nodes_modes": [mode, "LEAF", "LEAF"],
        "nodes_featureids": [0, 0, 0],
        "nodes_values": [0.1, 0.0, 0.0],
        "nodes_truenodeids": [1, 0, 0],
        "nodes_falsenodeids": [2, 0, 0],
        "nodes_missing_value_tracks_true": [tracks, 0, 0],
        "class_treeids": [0, 0],
        "class_nodeids": [1, 2],
        "class_ids": [1, 2],
        "class_weights": [1.0, 1.0],
    }
    make = onnx.helper
    nodes = [
        make.make_node(before or "Identity", ["x"], ["read"]),
        make.make_node(
            "TreeEnsembleClassifier",
            ["read"],
            ["label", "p"],
            domain="ai.onnx.ml",
            **fields | changes,
        ),
    ]
    x = make.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [None, 1])
    label = make.make_tensor_value_info("label", onnx.TensorProto.STRING, [None])
    opsets = [make.make_opsetid("", 17), make.make_opsetid("ai.onnx.ml", 3)]
    graph = make.make_graph(nodes, "stump", [x], [label])
    return make.make_model(graph, opset_imports=opsets, ir_version=8)


@pytest.mark.parametrize("tracks", [0, 1])
@pytest.mark.parametrize("test", ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"])
def test_every_test_of_onnx_ml(test, tracks):
    at, model = np.float32(0.1), stump(f"BRANCH_{test}", tracks)
    rows = np.array([[np.nextafter(at, -1)], [at], [np.nextafter(at, 1)], [np.nan]], np.float32)
    labels = run_onnx(model.SerializeToString(), rows)[0]
    assert Classifier.from_trees(model).predict(rows) == texts(labels)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"before": "Abs"}, "Abs before the trees"),
        ({"nodes_truenodeids": [0, 0, 0]}, "circle"),
        ({"nodes_truenodeids": [7, 0, 0]}, "do not fit together"),
        ({"nodes_featureids": [3, 0, 0]}, "reads column 3 of 1"),
        ({"class_weights": [np.nan, 1.0]}, "no finite number"),
        (
            {
                "classlabels_strings": ["a", "b"],
                "class_nodeids": [1, 1],
                "class_ids": [0, 1],
                "class_weights": [0.7, 0.3],
            },
            "meaning is in doubt",
        ),
    ],
)
def test_onnx_ml_that_cannot_be_followed_is_refused(changes, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        Classifier.from_trees(stump(**changes))
