"""Weighted rows of codes, and folds of them for trials."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans, Integers
from hwnet.kinds.classifier.features.labelled import equal_rows
from hwnet.kinds.classifier.training.holdout import latest_rows, rows_recur, spread_over_classes

Floats = NDArray[np.float32]

_FOLDS = 5
_FOLDS_IN_TIME = 3
_JUDGED_ROWS = 5_000
_MOST_UNMIXED = 64_000
"""Backfitting looks at more rows than this in stretches."""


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
    groups: Integers | None = None
    in_order: bool = False
    targets: NDArray[np.float64] | None = None
    """All three as in `Labelled`."""

    def __len__(self) -> int:
        return len(self.labels)

    def only(self, rows: Booleans | Integers) -> Self:
        parts = self.positions[rows], self.labels[rows], self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        targets = None if self.targets is None else self.targets[rows]
        return type(self)(
            *parts, self.classes, self.scales, self.columns, groups, self.in_order, targets
        )

    def mixed(self, random: np.random.Generator) -> Self:
        """So that no stretch lacks a class or a range of targets, however the table was sorted."""
        return self if len(self) <= _MOST_UNMIXED else self.only(random.permutation(len(self)))

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        return np.rint(self.positions).astype(np.int32)

    def folds(
        self, random: np.random.Generator, judged: int = _JUDGED_ROWS
    ) -> list[tuple[Self, Self]]:
        """Rows to learn from and rows to judge by. There are enough folds to judge so many rows.

        A group, or else a set of equal rows, shares a fold, and classes spread. Rows in time are
        judged by the earlier ones alone.
        """
        if len(self) < 4 * _FOLDS:
            return []
        count = min(_FOLDS, -(-judged * _FOLDS // len(self)))
        if self.groups is not None and np.ptp(self.groups):
            if self.in_order:
                return self._forward(self.groups, min(count, _FOLDS_IN_TIME))
            _, firsts, groups = np.unique(self.groups, return_index=True, return_inverse=True)
        elif rows_recur(self.positions):
            return [(self, self)]
        else:
            groups, firsts = equal_rows(self.positions.T)
            if len(firsts) < 4 * _FOLDS:
                return []
        fold = np.empty(len(firsts), np.int64)
        fold[spread_over_classes(self.labels[firsts], random)] = np.arange(len(firsts)) % _FOLDS
        parts = (fold[groups] == k for k in range(min(count, len(firsts))))
        return [(self.only(~part), self.only(part)) for part in parts if self._teach(~part)]

    def _forward(self, moments: Integers, count: int) -> list[tuple[Self, Self]]:
        folds, before = [], np.ones(len(self), np.bool_)
        for k in range(count):
            later = latest_rows(moments, (k + 1) / _FOLDS)
            if (later & before).any() and self._teach(~later):
                folds.append((self.only(~later), self.only(later & before)))
            before = ~later
        return folds

    def _teach(self, rows: Booleans) -> bool:
        """One class among several teaches nothing."""
        return bool(np.ptp(self.labels[rows]) or not np.ptp(self.labels))


def class_differences(
    positions: Floats, labels: Integers, origins: Integers, random: np.random.Generator
) -> Floats:
    """For each origin, the difference between two rows of its class."""
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    own, starts = labels[origins], np.cumsum(sizes) - sizes
    first, second = by_class[starts[own] + random.integers(sizes[own], size=(2, len(own)))]
    differences: Floats = positions[first] - positions[second]
    return differences
