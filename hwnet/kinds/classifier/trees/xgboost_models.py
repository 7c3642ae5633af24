"""XGBoost's models and files. treelite reads their trees; here is what it leaves out."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees import boosters, ubjson
from hwnet.kinds.classifier.trees.categories import from_dtypes, with_categories
from hwnet.kinds.classifier.trees.ensemble import Answers, Ensemble, Original, winners

if TYPE_CHECKING:
    import pandas as pd

_OBJECTIVES = "binary:logistic", "binary:hinge", "reg:logistic", "multi:softprob", "multi:softmax"
_REGRESSING = (
    "reg:squarederror",
    "reg:squaredlogerror",
    "reg:pseudohubererror",
    "reg:absoluteerror",
    "reg:quantileerror",
)


def from_xgboost(model: Any) -> Ensemble:
    if not hasattr(model, "get_booster"):
        return _ensemble(model.save_raw("json"), model, stop_at_best=False)
    if not model.__sklearn_is_fitted__():
        raise InputError(f"this {type(model).__name__} is not fitted")
    read = _ensemble(model.get_booster().save_raw("json"), model, stop_at_best=True)
    return replace(read, marker=float("nan" if model.missing is None else model.missing))


def from_xgboost_file(content: bytes) -> Ensemble:
    return _ensemble(content, None, None)


def is_binary(content: bytes) -> bool:
    """UBJSON's keys start with their length."""
    return content[:2] in (b"{L", b"{i", b"{U")


def _ensemble(content: bytes, model: Any, stop_at_best: bool | None) -> Ensemble:
    """After early stopping XGBClassifier predicts with the best iteration, a Booster with all."""
    with boosters.treelite() as library:
        document = ubjson.loads(content) if is_binary(content) else json.loads(content)
        if not isinstance(document, dict) or "learner" not in document:
            raise InputError("this is not what XGBoost's save_model writes")
        learner = document["learner"]
        regresses = boosters.is_regression(learner["objective"]["name"], _OBJECTIVES, _REGRESSING)
        if int(learner["learner_model_param"].get("num_target", 1)) > 1:
            raise InputError(
                "the model has several outputs (multi-label), and a core has one label or value"
            )
        booster = learner["gradient_booster"]
        if booster["name"] == "gblinear":
            raise InputError("gblinear is a linear model, and has no trees")
        forest = booster.get("gbtree", booster)["model"]
        encoded = enumerate(forest.pop("cats", {}).get("enc", ()))
        listed = {column: _decoded(entry) for column, entry in encoded if entry["values"]}
        # Releases differ in where they keep dart's weights.
        weights = forest.pop("weight_drop", None) or booster.get("weight_drop")
        learner["gradient_booster"] = {"name": "gbtree", "model": forest}
        read = boosters.ensemble_of(
            library.frontend.from_xgboost_json(json.dumps(document)), regresses
        )
        trees = read.trees
        if weights:
            trees = [t._replace(values=t.values * w) for t, w in zip(trees, weights, strict=True)]
        attributes, rounds = learner.get("attributes", {}), 0
        if stop_at_best is None:
            stop_at_best = "scikit_learn" in attributes
        if stop_at_best and "best_iteration" in attributes:
            rounds = int(attributes["best_iteration"]) + 1
            side_by_side = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
            trees = trees[: rounds * side_by_side * len({tree.classes for tree in trees})]
        marker = json.loads(attributes.get("scikit_learn", "{}")).get("missing")
        names = learner.get("feature_names") or None
        types = enumerate(learner.get("feature_types", ()))
        unlisted = [column for column, kind in types if kind == "c" and column not in listed]
        version = list(map(int, document["version"][:2]))
    model = _loaded(content, version) if model is None else model
    original = Original(
        "XGBoost", partial(_labels, model, names, rounds, regresses), takes_codes=True
    )
    read = replace(
        read, trees=trees, names=names, marker=marker, forgets_zeros=True, adds_in=np.float32
    )
    read = replace(read, original=None if model is None else original)
    if names and unlisted:  # An array has no names, and its numbers are the codes.
        return replace(read, find_categories=partial(from_dtypes, unlisted, names))
    return with_categories(read, listed)


def _decoded(entry: Mapping[str, Any]) -> list[object]:
    if "offsets" not in entry:
        return list(entry["values"])
    letters = bytes(value & 255 for value in entry["values"])
    if not letters.isascii():  # XGBoost counts characters but stores bytes, and so cuts names
        raise InputError("XGBoost does not keep the names of categories beyond ASCII; rename them")
    return [letters[start:end].decode() for start, end in pairwise(entry["offsets"])]


def _loaded(content: bytes, version: list[int]) -> Any:
    """The file as a Booster, if an XGBoost is installed that is no older than the file."""
    try:
        xgboost = import_module("xgboost")
        if list(map(int, re.findall(r"\d+", xgboost.__version__)[:2])) < version:
            return None
        with xgboost.config_context(verbosity=0):
            return xgboost.Booster(model_file=bytearray(content))
    except (ImportError, ValueError):
        return None


def _labels(
    model: Any, names: list[str] | None, rounds: int, regresses: bool, table: "pd.DataFrame"
) -> Answers:
    has_categories = any(dtype.name == "category" for dtype in table.dtypes)
    rows = table.set_axis(names, axis=1) if has_categories else table.to_numpy(float)
    options = {"output_margin": not regresses, "validate_features": False}
    if hasattr(model, "get_booster"):
        given = model.predict(rows, **options)
    else:
        matrix = import_module("xgboost").DMatrix(rows, enable_categorical=True)
        given = model.predict(matrix, iteration_range=(0, rounds), **options)
    return np.ravel(given).astype(np.float64) if regresses else winners(given)
