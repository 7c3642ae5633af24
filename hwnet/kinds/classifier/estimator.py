"""The dendritic classifier as a scikit-learn estimator."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError, warn
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.record import Record
from hwnet.kinds.classifier.definition.sllp import Decision
from hwnet.kinds.classifier.features.grouping import grouped
from hwnet.kinds.classifier.features.labelled import Labelled, Values
from hwnet.kinds.classifier.features.preparation import features_of, first_unlearned, values_of
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.training import Settings, train
from hwnet.kinds.classifier.training.operating import OperatingPoint, train_to_point
from hwnet.kinds.classifier.training.probabilities import calibrated

_MOST_REPEATED_CELLS = 100_000
_NUMBER_TYPES = [np.float64, np.float32, np.uint8, np.int8, np.uint16, np.int16]
_NUMBERS = {"dtype": _NUMBER_TYPES, "ensure_all_finite": "allow-nan"}


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """Reads arrays and DataFrames as `hwnet train` reads a table."""

    model_: Classifier
    _takes_infinity = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(
        self, X: ArrayLike, y: ArrayLike | None, groups: ArrayLike | None, times: ArrayLike | None
    ) -> tuple[Labelled, NDArray[np.generic]]:
        if isinstance(X, pd.DataFrame) and X.size:
            validate_data(self, X, y, skip_check_array=True)
            if y is not None:
                y = column_or_1d(check_array(y, ensure_2d=False, dtype=None), warn=True)
                check_consistent_length(X, y)
        elif y is None:
            X = validate_data(self, X, None, **_NUMBERS)
        else:
            X, y = validate_data(self, X, y, **_NUMBERS)
        keep = [self.keep] if isinstance(self.keep, str) else self.keep
        data = features_of(self._named(X), keep)
        given = {"groups": groups, "times": times}
        if apart := {
            name: column_or_1d(x, dtype=None) for name, x in given.items() if x is not None
        }:
            check_consistent_length(X, *apart.values())
            data = grouped(data, pd.DataFrame(apart), *(n if n in apart else None for n in given))
        return data._replace(values=check_array(data.values, **_NUMBERS)), np.asarray(y)

    def _share(self) -> float:
        if not 0 <= self.holdout <= 0.9:
            raise InputError(f"holdout must be from 0 to 0.9, not {self.holdout}")
        return float(self.holdout)

    def _named(self, X: ArrayLike) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return pd.DataFrame(X, copy=False).set_axis(list(names), axis="columns")

    def _seed(self) -> int:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        return int(seed)

    def _keep_medians(self, data: Labelled) -> None:
        unlearned = np.flatnonzero(~self.model_.takes_gaps)
        numeric = np.setdiff1d(unlearned, [indicator.feature for indicator in data.indicators])
        self._medians = {f: np.nanmedian(data.values[:, f].astype(np.float64)) for f in numeric}

    def _values(self, X: ArrayLike) -> tuple[NDArray[np.float64], Booleans]:
        """The model's features, and the rows with a gap that it never learned.

        Such a gap is filled and not refused, since any fold of a cross-validation may hold one.
        """
        check_is_fitted(self, "model_")
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=False, skip_check_array=True)
        elif self.model_.indicators:
            raise InputError("this model has categories, so it takes a DataFrame")
        else:
            finite = False if self._takes_infinity else "allow-nan"
            X = validate_data(self, X, reset=False, ensure_all_finite=finite)
        table = self._named(X)
        values = values_of(table, self.model_)
        filled = np.zeros(len(values), np.bool_)
        if unlearned := first_unlearned(table, self.model_, values):
            warn(f"{unlearned}; `decide` does not accept such rows")
            for feature, median in self._medians.items():
                gaps = np.isnan(values[:, feature])
                values[gaps, feature] = median
                filled |= gaps
        return values, filled


class SLLPClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """Boxes over quantised features, with no multiplication, as a scikit-learn estimator.

    It takes arrays, and DataFrames with categories and missing values, and prepares them as
    `hwnet train` does: a column that only numbers or times the rows is left out.

    Parameters
    ----------
    method : {"gradient", "merge", "eliminate", "vote"} or None
        `vote` trains a committee, and is the most accurate for its LUTs. `gradient` is the most
        accurate for its synapses. The other two reproduce the training labels. None is
        `gradient` with `max_synapses`, and otherwise `vote`.
    bits : int
        The width of each feature's code, from 1 to 16.
    max_synapses : int or None
        The most synapses that the model may have. With None, `gradient` takes 50 for each class
        and at least 500, and `merge` and `eliminate` as many as they need.
    random_state : int, RandomState or None
        The seed of `gradient` and `vote`.
    max_luts : int or None
        The most LUTs of the `comb` core, as Yosys counts them. Without it `vote` takes the
        smallest size within noise of the best held-out accuracy. The other methods refuse it.
    lut_size : {6, 4}
        The inputs of a LUT.
    input_type : str, list, dict or None
        A type such as "s12" for all numeric columns, or types by column. The core takes those
        columns as raw integers.
    class_weight : "balanced", dict or None
        How much each class's rows count. With "balanced", all classes count the same.
    holdout : float
        The share of rows on which a second model calibrates `predict_proba`; `vote` uses its own
        trials instead. With 0 there is no `predict_proba`. `model_` learns from all rows, unless
        this share has to set a rate.
    keep : list of str
        Columns to take as they are written, even if they look like row numbers or hold two
        spellings of a word. An array's columns are `x0`, `x1` and so on.
    image_shape : tuple of int or None
        `(height, width)` or `(height, width, channels)`, if each row is a flattened image. `vote`
        then also learns from warped copies.
    positive, recall, false_alarms : class, float, float or None
        A class that is an alarm, and the share of its rows to find, or of others that may alarm.
    reject : float or None
        The share of least certain rows that are not `accepted`.

    Attributes
    ----------
    model_ : Classifier
        The fitted model, to save or to compile. Its class j is `classes_[j]`, as text.
        `model_.record.rates` has each rate that was set, with its interval.
    curve_ : list of tuple
        For each size that `vote` tried: the budget, the estimated LUTs and the held-out accuracy.
    temperature_ : float
        What `predict_proba` divides the scores by.

    Examples
    --------
    >>> estimator = SLLPClassifier(method="merge").fit([[0.0], [0.1], [0.2]], ["A", "A", "B"])
    >>> estimator.predict([[0.1], [7.0]]).tolist()
    ['A', 'B']
    """

    def __init__(
        self,
        method: str | None = None,
        bits: int = 6,
        max_synapses: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        max_luts: int | None = None,
        lut_size: int = 6,
        input_type: InputTypes | None = None,
        class_weight: str | Mapping[Hashable, float] | None = None,
        holdout: float = 0.2,
        keep: Collection[str] = (),
        image_shape: tuple[int, ...] | None = None,
        positive: Hashable | None = None,
        recall: float | None = None,
        false_alarms: float | None = None,
        reject: float | None = None,
    ) -> None:
        self.method = method
        self.bits = bits
        self.max_synapses = max_synapses
        self.random_state = random_state
        self.max_luts = max_luts
        self.lut_size = lut_size
        self.input_type = input_type
        self.class_weight = class_weight
        self.holdout = holdout
        self.keep = keep
        self.image_shape = image_shape
        self.positive = positive
        self.recall = recall
        self.false_alarms = false_alarms
        self.reject = reject

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Train on labelled rows.

        Parameters
        ----------
        X : array-like or DataFrame
            The rows. NaN is a missing value. A column of text or of categories gives a feature
            for each of its values.
        y : array-like
            Each row's class.
        sample_weight : array-like, optional
            How much each row counts.
        groups, times : array-like, optional
            Each row's group, and its time. The trials then hold out whole groups, or the latest
            rows.

        Returns
        -------
        SLLPClassifier
            This estimator.

        Examples
        --------
        >>> import pandas as pd
        >>> X = pd.DataFrame({"load": [1.0, None, 9.0], "kind": ["vane", "vane", "gear"]})
        >>> SLLPClassifier("merge").fit(X, [0, 0, 1]).model_.features
        ('load', 'kind=gear', 'kind=vane')
        """
        share, positive = self._share(), None if self.positive is None else str(self.positive)
        point = OperatingPoint(positive, self.recall, self.false_alarms, self.reject)
        data, targets = self._table(X, y, groups, times)
        check_classification_targets(targets)
        rows, weights = weighted_rows(data.values, targets, sample_weight)
        classes, labels = np.unique(targets[rows], return_inverse=True)
        names = [str(name) for name in classes]
        data = data.only(rows)._replace(labels=labels, classes=names, weights=weights)
        settings = self._settings(classes)
        training = (
            train_to_point(data, settings, point, share)[0] if point else train(data, settings)
        )
        self.model_ = training.model
        self.curve_ = [tuple(point) for point in training.curve]
        self.classes_ = classes
        self._keep_medians(data)
        if share and not point:
            record = Record(probabilities=calibrated(training, data, settings, share))
            self.model_ = replace(self.model_, record=record)
        if probabilities := self.model_.record.probabilities:
            self.temperature_, self._offsets = probabilities.temperature, probabilities.offsets
        return self

    def _settings(self, classes: NDArray[np.generic]) -> Settings:
        weights: str | dict[str, float] | None
        if isinstance(given := self.class_weight, Mapping):
            names: dict[Hashable, str] = {value: str(value) for value in classes}
            # A fold may lack a class, so only a mapping that lacks one too can hold a typo.
            complete = set(names) <= set(given)
            weights = {names.get(k, str(k)): given[k] for k in given if k in names or not complete}
        else:
            weights = given
        sizes = self.bits, self.max_synapses, self._seed(), self.max_luts, self.lut_size
        return Settings(self.method, *sizes, self.input_type, weights, self.image_shape)

    def decide(self, X: ArrayLike) -> Decision:
        """Classify rows exactly as the core does.

        Parameters
        ----------
        X : array-like or DataFrame
            Rows with the columns of `fit`.

        Returns
        -------
        Decision
            `label` (an index into `classes_`), `accepted` and `scores`. A row with a gap or a
            category that `fit` never saw is not accepted.

        Examples
        --------
        >>> estimator = SLLPClassifier("merge").fit([[0], [1], [9]], ["A", "A", "B"])
        >>> estimator.decide([[1], [5]]).accepted.tolist()
        [True, False]
        """
        values, filled = self._values(X)
        label, accepted, scores = self.model_.decide(values)
        return Decision(label, accepted & ~filled, scores)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        labels = self.decide(X).label
        return self.classes_[labels]

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each class's score; with two classes, the second's less the first's."""
        scores = self.decide(X).scores.astype(np.float64)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    @available_if(lambda self: self.holdout)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The softmax of the scores, calibrated on held-out rows.

        Parameters
        ----------
        X : array-like or DataFrame
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray
            Rows × classes. The core has only the scores. Where those say little, the
            probabilities lean towards the frequent classes, even against the label.

        Examples
        --------
        >>> estimator = SLLPClassifier("merge").fit([[0], [1], [8], [9]], ["A", "A", "B", "B"])
        >>> (estimator.predict_proba([[0], [9]]) > 0.5).tolist()
        [[True, False], [False, True]]
        """
        return np.asarray(
            softmax(self.decide(X).scores / self.temperature_ + self._offsets, axis=1)
        )

    def explain(self, X: ArrayLike) -> list[str]:
        """Why each row gets its label.

        Parameters
        ----------
        X : array-like or DataFrame
            Rows with the columns of `fit`.

        Returns
        -------
        list of str
            As `Classifier.explain` gives them.

        Examples
        --------
        >>> estimator = SLLPClassifier("merge").fit([[0], [1], [9]], ["A", "A", "B"])
        >>> estimator.explain([[0]])[0].splitlines()[0]
        'A has the highest score'
        """
        values, _ = self._values(X)
        return self.model_.explain(values)


def weighted_rows(
    values: Values, y: NDArray[np.generic], sample_weight: ArrayLike | None
) -> tuple[NDArray[np.intp], NDArray[np.float64] | None]:
    """The rows to learn from, in an order of their own so that the given one does not matter.

    In a small table, a whole-number weight is exactly so many copies of the row.
    """
    octets = np.ascontiguousarray(values).view(f"V{values.shape[1] * values.itemsize}").ravel()
    rows = np.argsort(y, kind="stable")
    rows = rows[np.argsort(octets[rows], kind="stable")]
    if sample_weight is None:
        return rows, None
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != y.shape:
        raise InputError(f"sample_weight must have the shape {y.shape}, not {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must hold finite numbers that are not negative")
    if not weights.any():
        raise InputError("every sample_weight is zero")
    rows = rows[weights[rows] > 0]
    if not (weights % 1).any() and weights.sum() * values.shape[1] <= _MOST_REPEATED_CELLS:
        return rows.repeat(weights[rows].astype(np.int64)), None
    return rows, weights[rows] if np.ptp(weights[rows]) else None
