"""Regressors and pipelines against their own library, on new rows and at every threshold."""

import json

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import xgboost
from skl2onnx import to_onnx
from sklearn import ensemble, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import hwnet
from hwnet.api.converting import TreeOptions, import_trees

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal([0, 1000, -3], [1, 7, 1e-3], (2, 300, 3))
Y = 400 + 9 * np.sin(2 * X[:, 0]) + X[:, 1] % 9 + 3e3 * (X[:, 2] + 3)
FEW = {"n_estimators": 6, "max_depth": 3}
LIGHT = {**FEW, "verbose": -1, "n_jobs": 1}


def imported(original, rows=None):
    found = import_trees(original, TreeOptions(table=rows))
    return hwnet.Classifier(**vars(found.model)), found


def with_thresholds(model, rows):
    """The rows, and some of them with a number on, just below and just above each edge."""
    parts = [frame := pd.DataFrame(rows)]
    for feature, name in enumerate(model.features):
        if edges := model.quantiser.edges_of(feature):
            column = name if name in frame else feature
            on = np.array(edges, frame[column].dtype if frame[column].dtype.kind == "f" else float)
            values = np.r_[on, np.nextafter(on, -np.inf), np.nextafter(on, np.inf)].repeat(8)
            parts.append(frame.sample(len(values), replace=True, random_state=feature))
            parts[-1][column] = values
    return pd.concat(parts) if hasattr(rows, "columns") else pd.concat(parts).to_numpy()


@pytest.mark.parametrize(
    "original",
    [
        DecisionTreeRegressor(max_depth=5, criterion="poisson"),
        ensemble.RandomForestRegressor(**FEW),
        ensemble.ExtraTreesRegressor(**FEW),
        ensemble.GradientBoostingRegressor(**FEW, loss="huber"),
        ensemble.HistGradientBoostingRegressor(max_iter=6),
        xgboost.XGBRegressor(**FEW, n_jobs=1),
        xgboost.XGBRegressor(**FEW, n_jobs=1, objective="reg:absoluteerror"),
        xgboost.XGBRFRegressor(**FEW, n_jobs=1),
        lightgbm.LGBMRegressor(**LIGHT),
        lightgbm.LGBMRegressor(**LIGHT, boosting_type="rf", subsample=0.7, subsample_freq=1),
    ],
    ids=lambda original: type(original).__name__,
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_regressor_is_within_its_reported_error(original):
    model, found = imported(original.fit(X, Y))
    rows = with_thresholds(model, NEW)
    theirs = original.predict(rows)
    assert np.abs(model.predict(rows) - theirs).max() <= found.max_error <= 0.011 * np.ptp(theirs)
    assert 0 < found.measured_error <= found.max_error


def test_saved_regressors(cli, tmp_path):
    booster = xgboost.XGBRegressor(**FEW, n_jobs=1).fit(X, Y)
    booster.save_model(tmp_path / "a.json")
    light = lightgbm.LGBMRegressor(**LIGHT).fit(X, Y).booster_
    light.save_model(tmp_path / "a.txt")
    rows = NEW.astype(np.float32)
    graph = to_onnx(ensemble.GradientBoostingRegressor(**FEW).fit(X, Y), rows).SerializeToString()
    (tmp_path / "a.onnx").write_bytes(graph)
    for name, theirs in (
        ("a.json", booster.predict(rows)),
        ("a.txt", light.predict(rows)),
        ("a.onnx", onnxruntime.InferenceSession(graph).run(None, {"X": rows})[0][:, 0]),
    ):
        report = json.loads(cli("convert", tmp_path / name, tmp_path / "a.sllp", "--json").out)
        errors = np.abs(hwnet.read(tmp_path / "a.sllp").predict(rows) - theirs)
        assert errors.max() <= report["max_error"] < 0.3
    assert "at most" in cli("convert", tmp_path / "a.json", tmp_path / "a.sllp").out


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "steps",
    [
        [preprocessing.StandardScaler()],
        [preprocessing.RobustScaler(), SelectKBest(k=2), preprocessing.MinMaxScaler(clip=True)],
    ],
)
def test_scalers_move_no_threshold(steps, dtype):
    pipeline = make_pipeline(*steps, DecisionTreeClassifier(random_state=0))
    pipeline.fit(X.astype(dtype), Y.astype(int) % 3)
    model, _ = imported(pipeline, X.astype(dtype))
    rows = with_thresholds(model, NEW.astype(dtype))
    assert model.predict(rows) == list(map(str, pipeline.predict(rows)))


def mixed(rows, seed, kinds=("vane", "gear", "screw", np.nan)):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(np.where(random.random(rows.shape) < 0.1, np.nan, rows), columns=[*"abc"])
    frame = frame.astype({"a": np.float32, "b": np.float32})
    frame["id"] = [f"p{row}" for row in range(len(rows))]
    frame["kind"] = pd.Series(random.choice(np.array(kinds, object), len(rows)), dtype=object)
    frame["poles"] = random.choice([0, 2, 4, 8], len(rows))
    return frame


@pytest.mark.parametrize(
    ("last", "sparse"),
    [
        (DecisionTreeClassifier(random_state=0), 0),
        (xgboost.XGBRegressor(n_estimators=6, n_jobs=1), 1),
        (lightgbm.LGBMRegressor(**LIGHT), 1),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_table_with_gaps_and_categories(last, sparse):
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), preprocessing.StandardScaler()), [*"ba"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), ["kind"]),
        (encoder, ["poles"]),
        ("drop", ["id"]),
        remainder="passthrough",
        sparse_threshold=sparse,
    )
    table = mixed(X, 1)
    y = Y + 9 * (table["kind"] == "gear") + 7 * (table["poles"] == 4) + 8 * table["a"].isna()
    pipeline = make_pipeline(columns, last).fit(table, y if sparse else (y // 6).astype(int))
    model, found = imported(pipeline, table)
    assert "id" not in model.features
    rows = with_thresholds(model, mixed(NEW, 2, ("vane", "gear", "screw", "new", np.nan)))
    if sparse:
        assert np.abs(model.predict(rows) - pipeline.predict(rows)).max() <= found.max_error < 0.5
    else:
        assert model.predict(rows) == list(map(str, pipeline.predict(rows)))


def test_encoders_that_refuse_new_categories_are_left_as_they_are():
    table = mixed(X, 1, ("vane", "gear", "screw"))[["kind", "poles"]]
    y = (table["kind"] == "gear") + table["poles"] % 3
    for encoder in preprocessing.OneHotEncoder(drop="first"), preprocessing.OrdinalEncoder():
        pipeline = make_pipeline(encoder, DecisionTreeClassifier()).fit(table, y)
        model = hwnet.Classifier.from_trees(pipeline, input_type="u4")
        assert model.predict(table) == list(map(str, y))
        assert "kind=" not in model.features
        assert encoder.handle_unknown == "error"


@pytest.mark.parametrize(
    ("original", "cause"),
    [
        (make_pipeline(PCA(2), DecisionTreeRegressor()), "step PCA cannot"),
        (make_pipeline(preprocessing.Normalizer(), DecisionTreeRegressor()), "step Normalizer"),
        (
            make_pipeline(preprocessing.FunctionTransformer(abs), DecisionTreeRegressor()),
            "step Fun",
        ),
        (
            make_pipeline(SimpleImputer(missing_values=0), DecisionTreeRegressor()),
            "missing_values=0",
        ),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=2), "loss poisson"),
        (xgboost.XGBRegressor(**FEW, objective="count:poisson", n_jobs=1), "count:poisson"),
        (lightgbm.LGBMRegressor(**LIGHT, objective="tweedie"), "objective tweedie"),
        (lightgbm.LGBMRegressor(**LIGHT, reg_sqrt=True), "reg_sqrt"),
    ],
)
def test_what_is_not_exact_is_refused_by_name(original, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        hwnet.Classifier.from_trees(original.fit(X, Y))
