"""Where each column comes from that the earlier steps of a scikit-learn pipeline give."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from hwnet.base.errors import InputError

_RISING = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
    preprocessing.Binarizer,
)
"""Each is a few rounded operations that keep order. Logarithms and interpolation need not."""


class Origin(NamedTuple):
    column: int
    """Of the pipeline's input."""
    rises: bool = True
    """Whether it never falls as that number rises. If not, it depends on a category or a gap."""
    is_plain: bool = True
    """Whether it is still that column's value, unless that is missing."""


class Steps:
    """Follows columns through steps, and lets their encoders take a category that is new."""

    def __init__(self) -> None:
        self.categories: dict[int, list[object]] = {}
        """The values that encoders know, by the pipeline's column."""
        self.objects: set[int] = set()
        """The columns that an encoder learned as Python objects."""
        self.selected: set[int] = set()
        """The columns among which a step selects, so that they must be numbers."""

    def through(self, step: Any, given: list[Origin]) -> list[Origin]:
        kind = type(step)
        if step is None or step == "passthrough":
            return given
        if kind is preprocessing.FunctionTransformer and step.func is None:
            return given
        if kind is Pipeline:
            for _, inner in step.steps:
                given = self.through(inner, given)
            return given
        if kind is ColumnTransformer and not step.transformer_weights:
            places = step._transformer_to_input_indices
            return [
                origin
                for name, inner, _ in step.transformers_
                if inner != "drop" and len(places[name])
                for origin in self.through(inner, [given[place] for place in places[name]])
            ]
        if kind in _RISING:
            return [origin._replace(is_plain=False) for origin in given]
        if isinstance(step, SelectorMixin):
            self.selected.update(origin.column for origin in given)
            return [given[place] for place in step.get_support(indices=True)]
        if kind is SimpleImputer:
            return _imputed(step, given)
        if kind in (preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder):
            return self._encoded(step, given)
        raise InputError(
            f"the pipeline's step {kind.__name__} cannot be imported; hwnet takes linear scalers, "
            "Binarizer, SimpleImputer, OneHotEncoder, OrdinalEncoder, feature selectors and a "
            "ColumnTransformer without weights"
        )

    def _encoded(self, step: Any, given: Sequence[Origin]) -> list[Origin]:
        if not all(origin.is_plain for origin in given):
            raise InputError(f"{type(step).__name__} after a scaler or an encoder is not supported")
        for origin, values in zip(given, step.categories_, strict=True):
            known = self.categories.setdefault(origin.column, [])
            known += [value for value in values.tolist() if value not in known]
            if values.dtype.kind not in "biuf":
                self.objects.add(origin.column)
        one_hot = type(step) is preprocessing.OneHotEncoder
        if step.handle_unknown == "error":
            step.handle_unknown = "ignore" if one_hot else "use_encoded_value"
            step.unknown_value = -1
        counts = step._n_features_outs if one_hot else [1 for _ in given]
        return [
            Origin(x.column, False, False)
            for x, n in zip(given, counts, strict=True)
            for _ in range(n)
        ]


def _imputed(step: SimpleImputer, given: Sequence[Origin]) -> list[Origin]:
    if not pd.isna(step.missing_values):
        raise InputError(
            f"SimpleImputer with missing_values={step.missing_values!r} is not supported; "
            "train with NaN for the gaps"
        )
    # A column that training never saw filled is dropped.
    is_kept = ~pd.isna(step.statistics_) | step.keep_empty_features
    marked = step.indicator_.features_ if step.add_indicator else ()
    return [
        *(given[place] for place in np.flatnonzero(is_kept).tolist()),
        *(Origin(given[place].column, False, False) for place in marked),
    ]
