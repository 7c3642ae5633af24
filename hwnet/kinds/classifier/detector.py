"""A detector of anomalies, as a scikit-learn estimator."""

from collections.abc import Collection
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from hwnet.kinds.classifier.estimator import TableEstimator, weighted_rows
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.training import Settings
from hwnet.kinds.classifier.training.detection import (
    FALSE_ALARMS,
    NORMAL,
    as_normal,
    train_detector,
)


class SLLPDetector(OutlierMixin, TableEstimator):  # type: ignore[misc]
    """Boxes around normal rows. `predict` gives 1 for a normal row, and -1 for an anomaly.

    A value far outside all that `fit` saw is always an anomaly, and so is a new gap or category.

    Parameters
    ----------
    max_luts : int or None
        The most LUTs of the `comb` core, as Yosys counts them. Without it, up to about 300.
    false_alarms : float
        The share of new normal rows that may be called anomalies. Too few rows to set it are a
        warning, since scikit-learn fits tables of any size.
    holdout : float
        The share of rows that set the threshold and are not learned. It grows to a half if the
        rate needs that.
    input_type, bits, lut_size, keep, random_state
        As for `SLLPClassifier`.

    Attributes
    ----------
    model_ : Classifier
        The fitted model, with the classes `anomaly` and `normal`. `model_.record.rates[0]` has the
        measured rate and its interval.
    offset_ : float
        `decision_function` is `score_samples` less this.

    Examples
    --------
    >>> normal = np.random.default_rng(0).normal(size=(200, 2))
    >>> SLLPDetector(false_alarms=0.05).fit(normal).predict([[0, 0], [0, 1e6]]).tolist()
    [1, -1]
    """

    _takes_infinity = True

    def __init__(
        self,
        max_luts: int | None = None,
        false_alarms: float = FALSE_ALARMS,
        input_type: InputTypes | None = None,
        bits: int = 6,
        lut_size: int = 6,
        holdout: float = 0.2,
        keep: Collection[str] = (),
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.max_luts = max_luts
        self.false_alarms = false_alarms
        self.input_type = input_type
        self.bits = bits
        self.lut_size = lut_size
        self.holdout = holdout
        self.keep = keep
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Train on normal rows.

        Parameters
        ----------
        X, groups, times
            As for `SLLPClassifier.fit`.
        y : ignored

        Returns
        -------
        SLLPDetector
            This estimator.

        Examples
        --------
        >>> SLLPDetector(false_alarms=0.2).fit(np.sqrt(np.arange(50))[:, None]).model_.classes
        ('anomaly', 'normal')
        """
        data = as_normal(self._table(X, None, groups, times)[0])
        data = data.only(weighted_rows(data.values, data.labels, None)[0])
        settings = Settings(
            bits=self.bits,
            seed=self._seed(),
            max_luts=self.max_luts,
            lut_size=self.lut_size,
            input_type=self.input_type,
        )
        rate, share = self.false_alarms, self._share()
        self.model_ = train_detector(data, settings, rate, share, few_rows_will_do=True)[0].model
        self._keep_medians(data)
        self.offset_ = 0.0
        return self

    def score_samples(self, X: ArrayLike) -> NDArray[np.float64]:
        """The core's score of `normal`, which is below 0 for an anomaly."""
        values, filled = self._values(X)
        _, accepted, scores = self.model_.decide(values)
        own = scores[:, NORMAL].astype(np.float64)
        return np.where(accepted & ~filled & ~self._beyond_types(values), own, own.clip(max=-1))

    def _beyond_types(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The rows with a value that no raw input could carry, and which would be clipped."""
        quantiser = self.model_.quantiser
        raw = [*filter(quantiser.is_raw, range(values.shape[1]))]
        low, high = np.transpose(quantiser.spans)[:, raw]
        return np.asarray(((values[:, raw] < low) | (values[:, raw] > high)).any(axis=1))

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        return np.where(self.decision_function(X) < 0, -1, 1)
