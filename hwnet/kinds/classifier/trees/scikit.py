"""scikit-learn's trees, forests and gradient boosters."""

import copy
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import ensemble as ensembles
from sklearn.base import BaseEstimator, is_regressor
from sklearn.dummy import DummyRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees import boosters
from hwnet.kinds.classifier.trees.categories import with_categories
from hwnet.kinds.classifier.trees.ensemble import (
    NODES,
    QUANTITY,
    Answers,
    Ensemble,
    Floats,
    Original,
    Split,
    Tree,
    beyond,
)

_AVERAGING = (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ensembles.RandomForestClassifier,
    ensembles.RandomForestRegressor,
    ensembles.ExtraTreesClassifier,
    ensembles.ExtraTreesRegressor,
)
_BOOSTERS = ensembles.GradientBoostingClassifier, ensembles.GradientBoostingRegressor
_BINNING = ensembles.HistGradientBoostingClassifier, ensembles.HistGradientBoostingRegressor
_ENOUGH_SPLITS = 30
"""Fewer might all have learned to send a missing value to their larger side."""


def from_scikit(model: Any) -> Ensemble:
    kind = type(model).__name__
    if not isinstance(model, (*_AVERAGING, *_BOOSTERS, *_BINNING)):
        raise InputError(
            f"{kind} cannot be imported; hwnet takes a decision tree, a random forest, extra trees "
            "or gradient boosting from scikit-learn, and models of XGBoost, LightGBM and ONNX-ML"
        )
    if not hasattr(model, "n_features_in_"):
        raise InputError(f"this {kind} is not fitted")
    if getattr(model, "n_outputs_", 1) > 1:
        raise InputError(f"this {kind} has several outputs (multi-label), and a core has one")
    if getattr(model, "loss", None) in ("poisson", "gamma"):
        raise InputError(f"the loss {model.loss} is not supported: its link is an exponential")
    regresses = is_regressor(model)
    classes = QUANTITY if regresses else list(map(str, model.classes_))
    names = list(getattr(model, "feature_names_in_", ())) or None
    if isinstance(model, _BINNING):
        read, counts = _histogram_booster(model)
    else:
        # A tree's arrays are public, so that these need no extra.
        fitted = [member.tree_ for member in np.ravel(getattr(model, "estimators_", [model]))]
        NODES.check(sum(nodes.node_count for nodes in fitted))
        trees, counts = list(map(_tree, fitted)), [nodes.n_node_samples for nodes in fitted]
        base = np.zeros(len(classes))
        read = Ensemble(trees, base, classes, model.n_features_in_, regresses=regresses)
        if isinstance(model, _BOOSTERS):
            read = _boosted(model, read)
        elif regresses:
            read = replace(read, trees=[t._replace(values=t.values / len(trees)) for t in trees])
    original = Original("scikit-learn", partial(_labels, model), _takes_gaps(model))
    gapless = _gapless(read, counts)
    return replace(read, classes=classes, names=names, gapless=gapless, original=original)


def _tree(nodes: Any) -> Tree:
    arrays = nodes.feature, nodes.threshold, nodes.missing_go_to_left
    parts = (array.tolist() for array in (*arrays, nodes.children_left, nodes.children_right))
    splits = {
        node: Split(column, beyond(threshold), not missing_left, left, right)
        for node, (column, threshold, missing_left, left, right) in enumerate(
            zip(*parts, strict=True)
        )
        if left >= 0
    }
    shares = nodes.value[:, 0]
    return Tree(splits, shares, tuple(range(shares.shape[1])), nodes.weighted_n_node_samples)


def _boosted(model: BaseEstimator, read: Ensemble) -> Ensemble:
    """Each round has a tree for each class, or just one for the second of two."""
    constant = (
        isinstance(model.init, DummyRegressor) or getattr(model.init, "strategy", None) == "prior"
    )
    if model.init not in (None, "zero") and not constant:
        raise InputError("an `init` estimator is no tree, and cannot be imported")
    base = model._raw_predict_init(np.zeros((1, read.width), np.float32))[0]
    is_binary = len(base) == 1 and not read.regresses
    labels = [1] if is_binary else range(len(base))
    trees = [
        tree._replace(values=tree.values * model.learning_rate, classes=(label,))
        for tree, label in zip(read.trees, cycle(labels))
    ]
    # Alone among the libraries, it gives a score of exactly 0 to the second class.
    read = replace(read, trees=trees, base=np.r_[0, base + 1e-12] if is_binary else base)
    if _takes_gaps(model):
        return read
    return read.with_splits(lambda split: split._replace(missing_inside=False))


def _histogram_booster(model: BaseEstimator) -> tuple[Ensemble, list[Floats]]:
    """With the number of training rows at each node."""
    listed: dict[int, list[object]] = {}
    if getattr(model, "_preprocessor", None) is not None:
        # treelite takes only numbers for categories, so it is shown their indices.
        model = copy.deepcopy(model)
        known = model._preprocessor.named_transformers_["encoder"].categories_
        for place, column in enumerate(np.flatnonzero(model.is_categorical_).tolist()):
            listed[column] = [v for v in known[place].tolist() if v is not None and v == v]
            known[place] = np.arange(len(listed[column]))
    with boosters.treelite() as treelite:
        read = boosters.ensemble_of(
            treelite.sklearn.import_model(model), is_regressor(model), np.float64
        )
    return with_categories(read, listed), [tree.weights for tree in read.trees]


def _gapless(ensemble: Ensemble, counts: list[Floats]) -> frozenset[int]:
    """Where training saw no missing value, a split sends one to its larger side."""
    by_size: Counter[int] = Counter()
    learned = set()
    for tree, count in zip(ensemble.trees, counts, strict=True):
        for split in tree.splits.values():
            lead = count[split.inside] - count[split.outside]
            if not split.edges or (lead and (lead > 0) != split.missing_inside):
                learned.add(split.column)
            by_size[split.column] += bool(lead)
    return frozenset(c for c, splits in by_size.items() if splits >= _ENOUGH_SPLITS) - learned


def _takes_gaps(model: BaseEstimator) -> bool:
    if isinstance(model, _BINNING):
        return True
    try:
        _labels(model, pd.DataFrame(np.full((1, model.n_features_in_), np.nan)))
    except ValueError:
        return False
    return True


def as_fitted(model: BaseEstimator, table: pd.DataFrame) -> pd.DataFrame:
    """With the names of columns that the model expects."""
    return table.set_axis(getattr(model, "feature_names_in_", range(table.shape[1])), axis=1)


def answers_of(model: BaseEstimator, given: ArrayLike, regresses: bool) -> Answers:
    """From what `predict` gave."""
    if regresses:
        return np.ravel(given).astype(np.float64)
    return np.asarray((np.asarray(given)[:, None] == model.classes_).argmax(axis=1))


def _labels(model: BaseEstimator, table: pd.DataFrame) -> Answers:
    return answers_of(model, model.predict(as_fitted(model, table)), is_regressor(model))
