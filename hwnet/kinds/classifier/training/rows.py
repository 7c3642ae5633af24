"""Weighted rows of codes, and folds of them for trials."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans, Integers
from hwnet.kinds.classifier.features.labelled import equal_rows
from hwnet.kinds.classifier.training.holdout import rows_recur

Floats = NDArray[np.float32]

_FOLDS = 5
_JUDGED_ROWS = 5_000


@dataclass(frozen=True)
class Rows:
    positions: Floats
    """Codes before rounding, rows × features."""
    labels: Integers
    weights: Floats
    classes: int
    scales: Floats
    """What brings each feature's usual range to 1, for distances."""
    columns: Integers | None = None
    """For each feature, the first of its table's column. Without it each has its own."""

    def __len__(self) -> int:
        return len(self.labels)

    def only(self, rows: Booleans | Integers) -> Self:
        parts = self.positions[rows], self.labels[rows], self.weights[rows]
        return type(self)(*parts, self.classes, self.scales, self.columns)

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        return np.rint(self.positions).astype(np.int32)

    def folds(
        self, random: np.random.Generator, judged: int = _JUDGED_ROWS
    ) -> list[tuple[Self, Self]]:
        """Rows to learn from and rows to judge by. Equal rows share a fold, and classes spread.

        There are as many folds as it takes to judge so many rows.
        """
        groups, firsts = equal_rows(self.positions.T)
        if len(self) >= 4 * _FOLDS and rows_recur(self.positions):
            return [(self, self)]
        if len(firsts) < 4 * _FOLDS:
            return []
        shuffled = random.permutation(len(firsts))
        by_class = shuffled[np.argsort(self.labels[firsts[shuffled]], kind="stable")]
        fold = np.empty(len(firsts), np.int64)
        fold[by_class] = np.arange(len(firsts)) % _FOLDS
        fold = fold[groups]
        count = min(_FOLDS, -(-judged * _FOLDS // len(self)))
        return [(self.only(fold != k), self.only(fold == k)) for k in range(count)]


def class_differences(
    positions: Floats, labels: Integers, origins: Integers, random: np.random.Generator
) -> Floats:
    """For each origin, the difference between two rows of its class."""
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    own, starts = labels[origins], np.cumsum(sizes) - sizes
    first, second = by_class[starts[own] + random.integers(sizes[own], size=(2, len(own)))]
    differences: Floats = positions[first] - positions[second]
    return differences
