"""Any library's model or saved file as an ensemble, and users' rows for it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hwnet.base import files
from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.quantiser import to_floats
from hwnet.kinds.classifier.trees import lightgbm_models, xgboost_models
from hwnet.kinds.classifier.trees.categories import places, settled
from hwnet.kinds.classifier.trees.ensemble import Ensemble, Rows
from hwnet.tables.columns import category_texts, respelt

if TYPE_CHECKING:
    import pandas as pd

_PICKLES = ".pkl", ".pickle", ".joblib", ".sav"
_SUFFIXES = ".onnx", ".json", ".ubj", ".txt", ".model", ".bst", ".xgb", ".lgb", *_PICKLES


def is_foreign_model(source: object) -> bool:
    """Whether it is another library's model or may be the file of one."""
    if isinstance(source, str | os.PathLike):
        return files.as_path(source).suffix.lower() in _SUFFIXES
    ours = any(kind.__module__.startswith("hwnet.") for kind in type(source).__mro__)
    return not ours and (hasattr(source, "predict") or type(source).__name__ == "ModelProto")


def read_ensemble(model: Any, samples: object = None) -> Ensemble:
    """A pipeline computes in the precision of its rows, which `samples` shows."""
    if isinstance(model, str | os.PathLike):
        try:
            return _from_file(model)
        except InputError as error:
            raise error if error.path else type(error)(error.cause, model) from None
    # By name, since importing a library just to rule it out takes seconds.
    libraries = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "xgboost" in libraries and (hasattr(model, "get_booster") or hasattr(model, "save_raw")):
        return xgboost_models.from_xgboost(model)
    if "lightgbm" in libraries and (hasattr(model, "fit") or hasattr(model, "model_to_string")):
        return lightgbm_models.from_lightgbm(model)
    if type(model).__name__ == "ModelProto":
        from hwnet.kinds.classifier.trees.onnx_ml import from_onnx

        return from_onnx(model)
    if "sklearn" in libraries and hasattr(model, "steps"):
        from hwnet.kinds.classifier.trees.pipelines import from_pipeline

        return from_pipeline(model, read_ensemble(model.steps[-1][1]), samples)
    from hwnet.kinds.classifier.trees.scikit import from_scikit

    return from_scikit(model)


def _from_file(given: files.PathLike) -> Ensemble:
    path = files.as_path(given)
    suffix, content = path.suffix.lower(), files.read_bytes(path)
    if suffix in _PICKLES or content.startswith(b"\x80"):
        raise InputError(
            "a pickle can run any code, so hwnet never opens one; load it yourself and call "
            "hwnet.Classifier.from_trees, or save the model as ONNX"
        )
    if suffix == ".onnx":
        from hwnet.kinds.classifier.trees.onnx_ml import from_onnx_bytes

        return from_onnx_bytes(content)
    if xgboost_models.is_binary(content):
        return xgboost_models.from_xgboost_file(content)
    start = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"{"):
        return xgboost_models.from_xgboost_file(start)
    if start.startswith(b"tree"):
        return lightgbm_models.from_lightgbm_text(files.read_text(path))
    raise InputError(
        "this is no saved tree ensemble: expected ONNX, XGBoost's .json or .ubj, or LightGBM's text"
    )


def with_rows(ensemble: Ensemble, samples: Any) -> tuple[Ensemble, Rows]:
    """A DataFrame's columns are matched by name, or lend their names to a model that has none."""
    if not hasattr(samples, "columns"):
        ensemble = settled(lightgbm_models.as_it_reads(ensemble, samples), None)
        rows = to_floats(samples, ensemble.dtype)
    else:
        ensemble = _named(ensemble, samples)
        columns = [column for _, column in in_order(ensemble, samples).items()]
        if len(columns) != ensemble.width:
            raise InputError(f"expected rows of {ensemble.width} columns, not {len(columns)}")
        ensemble = settled(ensemble, columns)
        rows = np.column_stack([_numbers(ensemble, *pair) for pair in enumerate(columns)])
    if rows.ndim != 2 or rows.shape[1] != ensemble.width or not len(rows):
        raise InputError(f"expected rows of {ensemble.width} columns, not an array of {rows.shape}")
    return ensemble, rows


def in_order(ensemble: Ensemble, frame: "pd.DataFrame") -> "pd.DataFrame":
    return frame[ensemble.columns] if _has_names(frame) else frame


def _has_names(frame: "pd.DataFrame") -> bool:
    return all(isinstance(name, str) for name in frame.columns)


def _named(ensemble: Ensemble, frame: "pd.DataFrame") -> Ensemble:
    if not _has_names(frame):
        return ensemble
    given = list(frame.columns)
    if ensemble.names is None and len(given) == ensemble.width:
        return replace(ensemble, names=given)
    names = as_spelt(ensemble, given)
    require_columns(names, given)
    return replace(ensemble, names=names)


def as_spelt(ensemble: Ensemble, given: list[str]) -> list[str]:
    """The model's columns, as the table spells them."""
    spelling = {ours: theirs for theirs, ours in respelt(given, ensemble.columns).items()}
    return [spelling.get(name, name) for name in ensemble.columns]


def require_columns(names: Iterable[str], given: list[str]) -> None:
    for name in names:
        if name not in given:
            raise InputError(f"there is no column {name!r}{did_you_mean(name, given)}")


def _numbers(ensemble: Ensemble, index: int, column: "pd.Series") -> Rows:
    if index not in ensemble.categories:
        return to_floats(column.astype(object).to_numpy(object, na_value=np.nan), ensemble.dtype)
    found = places(column, names := ensemble.categories[index])
    if np.isnan(found).all() and (texts := set(category_texts(column)) - {""}):
        raise InputError(
            f"column {ensemble.columns[index]!r} holds {min(texts)[:40]!r}, and none of the "
            f"model's categories, such as {names[0][:40]!r}; give the values that it was trained on"
        )
    if "" in names:
        found[category_texts(column) == ""] = names.index("")
    return found.astype(ensemble.dtype)
