"""Squared error as a loss for backfitting."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from hwnet.kinds.classifier.training.rows import Floats
from hwnet.kinds.classifier.training.voting.kernels import Counts
from hwnet.kinds.classifier.training.voting.loss import Batch

_LOGIT = 0.01
"""A vote's step in `refit`. So near to even odds the logistic curve is straight, and the pull of a
row is then its residual."""
_REDUCIBLE = 0.3
"""About the share of the error that more LUTs could remove."""


class SquaredError:
    """The prediction is a constant, plus `step` times each sum times its `worth`."""

    def __init__(
        self, targets: Floats, weights: Floats, worths: Sequence[int], step: float
    ) -> None:
        self._targets, self._weights = targets, weights / weights.mean()
        self._steps = np.array(worths, np.float32) * np.float32(step)
        self.shares = 1 / self._steps

    def on(self, rows: slice) -> Self:
        part = copy(self)
        part._targets, part._weights = self._targets[rows], self._weights[rows]
        return part

    def reset(self, votes: Counts, members: int) -> float:
        self._residuals = self._targets - self._steps @ votes[:, : len(self._targets)]
        self._residuals -= self._residuals @ self._weights / self._weights.sum()
        return _REDUCIBLE * float(np.square(self._residuals) @ self._weights)

    def update(self, index: int, before: Counts, after: Counts) -> None:
        self._residuals -= self._steps[index] * (after - before)[: len(self._targets)]

    def batch(self, index: int, size: int, random: np.random.Generator) -> Batch:
        count, step = len(self._targets), float(self._steps[index])
        stride = max(1.0, count / size)
        places = np.arange(min(size, count))
        rows = ((places + random.random(len(places))) * stride).astype(np.int64).clip(0, count - 1)
        wanted = 0.5 + self._residuals[rows] * (_LOGIT / 4 / step)
        weights = self._weights[rows] * (stride * 8 * step**2 / _LOGIT)
        return Batch(rows, np.ones(len(rows), np.float32), wanted, weights, _LOGIT)
