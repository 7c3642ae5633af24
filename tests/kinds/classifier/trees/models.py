"""Small models of each library, and rows on both sides of all their thresholds."""

import re
from functools import cache

import lightgbm
import numpy as np
import onnxruntime
import xgboost
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

XGBOOST = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1}
LIGHTGBM = {"n_estimators": 4, "num_leaves": 6, "learning_rate": 0.5, "n_jobs": 1, "verbose": -1}
HISTOGRAM = {"max_iter": 4, "max_leaf_nodes": 6, "learning_rate": 0.5, "max_bins": 31}
FOREST = {"n_estimators": 5, "max_depth": 4, "random_state": 0}

MAKERS = {
    "tree": lambda: DecisionTreeClassifier(max_depth=5, random_state=0),
    "extra tree": lambda: ExtraTreeClassifier(max_depth=5, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(**FOREST),
    "extra trees": lambda: ensemble.ExtraTreesClassifier(**FOREST),
    "boosting": lambda: ensemble.GradientBoostingClassifier(
        n_estimators=4, max_depth=3, learning_rate=0.5, random_state=0
    ),
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(**HISTOGRAM),
    "xgboost": lambda: xgboost.XGBClassifier(**XGBOOST),
    "dart": lambda: xgboost.XGBClassifier(**XGBOOST, booster="dart", rate_drop=0.5),
    "vector leaves": lambda: xgboost.XGBClassifier(**XGBOOST, multi_strategy="multi_output_tree"),
    "lightgbm": lambda: lightgbm.LGBMClassifier(**LIGHTGBM),
    "one against all": lambda: lightgbm.LGBMClassifier(**LIGHTGBM, objective="multiclassova"),
}


def table(classes, kind="real", rows=300, seed=0):
    """Classes of unequal size, so that base scores matter. `kind` is real, gaps or whole."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4)).astype(np.float32)
    merit = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows) / 2
    y = np.digitize(merit, [0.4, -0.8][: classes - 1])
    if kind == "whole":
        X = np.rint(3 * X).clip(-8, 7)
    if kind == "gaps":
        X[random.random(rows) < 0.3 * (y == 0), 0] = np.nan
        X[random.random(rows) < 0.2, 1] = np.nan
    return X, y


@cache
def fitted(name, classes, kind="real"):
    return MAKERS[name]().fit(*table(classes, kind))


def thresholds(model):
    """Pairs of a column and a threshold, from the library's own account."""
    if isinstance(model, xgboost.XGBClassifier):
        trees = " ".join(model.get_booster().get_dump())
        return {(int(f), float(t)) for f, t in re.findall(r"\[f(\d+)<(.+?)\]", trees)}
    if isinstance(model, lightgbm.LGBMClassifier):
        trees = str(model.booster_.dump_model())
        found = re.findall(r"'split_feature': (\d+).*?'threshold': ([^,]+)", trees)
        return {(int(f), float(t)) for f, t in found}
    if isinstance(model, ensemble.HistGradientBoostingClassifier):
        nodes = np.concatenate([tree.nodes for trees in model._predictors for tree in trees])
        return set(nodes[nodes["is_leaf"] == 0][["feature_idx", "num_threshold"]].tolist())
    trees = [member.tree_ for member in np.ravel(getattr(model, "estimators_", [model]))]
    return {(f, t) for n in trees for f, t in zip(n.feature, n.threshold, strict=True) if f >= 0}


def probes(model, classes, kind="real", each=6):
    """New rows, and copies of some with a column at each threshold and just beside it."""
    rows, _ = table(classes, kind, seed=1)
    random, parts = np.random.default_rng(2), [rows]
    for column, threshold in sorted(pair for pair in thresholds(model) if abs(pair[1]) < 1e30):
        at = np.float32(threshold)
        near = np.nextafter(at, -np.inf), at, np.nextafter(at, np.inf)
        chosen = random.choice(rows, each)
        for value in (np.floor(at) + np.arange(-1, 2)).clip(-8, 7) if kind == "whole" else near:
            parts.append(np.where(np.arange(4) == column, np.float32(value), chosen))
    return np.vstack(parts)


def run_onnx(model, rows):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {session.get_inputs()[0].name: rows})


def texts(labels):
    return list(map(str, labels))


def clear(probabilities):
    """The rows that are no tie but for rounding."""
    ranked = np.sort(probabilities)
    return ranked[:, -1] - ranked[:, -2] > 1e-3
