"""LightGBM's models and files. treelite reads their trees; here is what it leaves out."""

import io
import json
import re
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees import boosters
from hwnet.kinds.classifier.trees.categories import placed
from hwnet.kinds.classifier.trees.ensemble import (
    Answers,
    Ensemble,
    Original,
    Split,
    beyond,
    from_on,
    winners,
)

if TYPE_CHECKING:
    import pandas as pd

_OBJECTIVES = "binary", "cross_entropy", "multiclass", "multiclassova"
_REGRESSING = "regression", "regression_l1", "huber", "fair", "quantile", "mape"
_ZERO = float(np.float32(1e-35))
"""LightGBM reads every number of at most this size as 0."""


def from_lightgbm(model: Any) -> Ensemble:
    if hasattr(model, "model_to_string"):
        return from_lightgbm_text(model.model_to_string(), model)
    if not model.__sklearn_is_fitted__():
        raise InputError(f"this {type(model).__name__} is not fitted")
    read = from_lightgbm(model.booster_)
    return replace(read, classes=list(map(str, getattr(model, "classes_", read.classes))))


def from_lightgbm_text(text: str, booster: Any = None) -> Ensemble:
    def entries(key: str) -> list[str]:
        return " ".join(re.findall(f"^{key}=(.*)", text, re.MULTILINE)).split(" ")

    text = text.replace("\r\n", "\n")
    if not text.startswith("tree\n") or "\nend of trees" not in text:
        raise InputError("this is not what LightGBM's save_model writes, or it is cut short")
    with boosters.treelite() as library, tempfile.TemporaryDirectory() as scratch:
        objective, *options = entries("objective")
        regresses = boosters.is_regression(objective or "custom", _OBJECTIVES, _REGRESSING)
        if "sqrt" in options:
            raise InputError("reg_sqrt is not supported: the prediction must be the leaves' sum")
        if "1" in entries("is_linear"):
            raise InputError("linear_tree is not supported: a leaf must be a constant")
        if any(int(kind or 0) >> 2 & 3 == 1 for kind in entries("decision_type")):
            raise InputError("zero_as_missing is not supported; train with NaN for the gaps")
        Path(scratch, "model.txt").write_text(text, "utf-8")
        model = library.frontend.load_lightgbm_model(Path(scratch, "model.txt"))
        read = boosters.ensemble_of(model, regresses, np.float64).with_splits(_around_zero)
        found = re.search("^pandas_categorical:(.*)", text, re.MULTILINE)
        lists = found and json.loads(found[1])
    names = entries("feature_names")
    unnamed = names == [f"Column_{column}" for column in range(read.width)]
    booster = _loaded(text) if booster is None else booster
    return replace(
        read,
        names=None if unnamed else names,
        find_categories=partial(placed, lists, entries("feature_infos")) if lists else None,
        original=None
        if booster is None
        else Original("LightGBM", partial(_labels, booster, regresses)),
    )


def as_it_reads(ensemble: Ensemble, samples: object) -> Ensemble:
    """LightGBM rounds an array of integers to float32, though not a DataFrame of them."""
    ours = ensemble.original and ensemble.original.library == "LightGBM"
    if not (ours and isinstance(samples, np.ndarray) and samples.dtype.kind in "iu"):
        return ensemble
    single = ensemble.with_splits(lambda s: s._replace(edges=sum(map(from_on, s.edges), ())))
    return replace(single, dtype=np.float32)


def _around_zero(split: Split) -> Split:
    below_zero = split.edges == beyond(-_ZERO, np.float64)
    return split._replace(edges=(-_ZERO,)) if below_zero else split


def _loaded(text: str) -> Any:
    """The file as a Booster, if LightGBM is installed and takes it."""
    # With wrong sizes, as after an edit, LightGBM ends the process. Without any it reads on.
    text = re.sub("^tree_sizes=.*\n", "", text, flags=re.MULTILINE)
    try:
        with redirect_stdout(io.StringIO()):
            return import_module("lightgbm").Booster(model_str=text)
    except Exception:  # ImportError, or LightGBM's own
        return None


def _labels(booster: Any, regresses: bool, table: "pd.DataFrame") -> Answers:
    with redirect_stdout(io.StringIO()):
        given = booster.predict(table, raw_score=not regresses)
    return np.asarray(given, np.float64) if regresses else winners(given)
