"""A committee that estimates a quantity, as a scikit-learn estimator."""

from collections.abc import Collection
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from hwnet.kinds.classifier.estimator import TableEstimator, weighted_rows
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.training import Settings, train


class SLLPRegressor(RegressorMixin, TableEstimator):  # type: ignore[misc]
    """Members of one LUT each, whose votes add up to a fixed-point value.

    Parameters
    ----------
    max_luts : int or None
        The most LUTs of the `comb` core, as Yosys counts them. Without it, the smallest size whose
        held-out error is near the least.
    input_type, bits, lut_size, keep, random_state
        As for `SLLPClassifier`.
    output_bits : int or None
        The width of the core's `value`, which saturates. With None it holds every sum.

    Attributes
    ----------
    model_ : Classifier
        The fitted model, to save or to compile. Its `readout` has the value's scale and offset.

    Examples
    --------
    >>> estimator = SLLPRegressor().fit([[0.0], [0.1], [0.9]], [20, 20, 50])
    >>> estimator.predict([[0.0], [7.0]]).round().tolist()
    [20.0, 50.0]
    """

    def __init__(
        self,
        max_luts: int | None = None,
        input_type: InputTypes | None = None,
        output_bits: int | None = None,
        bits: int = 6,
        lut_size: int = 6,
        keep: Collection[str] = (),
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.max_luts = max_luts
        self.input_type = input_type
        self.output_bits = output_bits
        self.bits = bits
        self.lut_size = lut_size
        self.keep = keep
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Train on rows with a number each.

        Parameters
        ----------
        X : array-like or DataFrame
            The rows, as for `SLLPClassifier.fit`.
        y : array-like
            Each row's quantity.
        sample_weight : array-like, optional
            How much each row counts.
        groups, times : array-like, optional
            As for `SLLPClassifier.fit`.

        Returns
        -------
        SLLPRegressor
            This estimator.

        Examples
        --------
        >>> SLLPRegressor(output_bits=8).fit([[0.0], [0.9]], [20, 50]).model_.readout.bits
        8
        """
        data, given = self._table(X, y, groups, times)
        targets = check_array(given, dtype=np.float64, ensure_2d=False, input_name="y")
        rows, weights = weighted_rows(data.values, targets, sample_weight)
        data = data._replace(classes=["sum"], targets=targets).only(rows)._replace(weights=weights)
        settings = Settings(
            bits=self.bits,
            seed=self._seed(),
            max_luts=self.max_luts,
            lut_size=self.lut_size,
            input_type=self.input_type,
            output_bits=self.output_bits,
        )
        self.model_ = train(data, settings).model
        self._keep_medians(data)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        values, _ = self._values(X)
        return np.array(self.model_.predict(values), np.float64)
