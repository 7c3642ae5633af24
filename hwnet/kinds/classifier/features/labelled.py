"""A table to learn from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.bits import Booleans, Integers
from hwnet.kinds.classifier.definition.model import Indicator

Values = NDArray[np.integer | np.floating]
"""Small integers stay as they are, since a table of pixels is large."""


class Labelled(NamedTuple):
    """Raw rows, with NaN where a number is missing. Every class has a row."""

    values: Values
    labels: Integers
    """Indices into `classes`."""
    features: Sequence[str]
    classes: Sequence[str]
    indicators: Sequence[Indicator] = ()
    weights: NDArray[np.float64] | None = None
    lines: Integers | None = None
    """Where each row stands in its file."""
    units: Sequence[str] = ()
    groups: Integers | None = None
    """Rows with the same number are never on both sides of a split."""
    in_order: bool = False
    """Whether the groups are numbered by time, so that only later ones may judge a model."""
    targets: NDArray[np.float64] | None = None
    """A quantity to estimate. All rows are then of one class, which has its name."""

    @property
    def names(self) -> tuple[tuple[str, ...], tuple[str, ...], tuple[Indicator, ...]]:
        return tuple(self.features), tuple(self.classes), tuple(self.indicators)

    def only(self, rows: Booleans | Integers) -> Self:
        return self._replace(
            values=self.values[rows],
            labels=self.labels[rows],
            weights=None if self.weights is None else self.weights[rows],
            lines=None if self.lines is None else self.lines[rows],
            groups=None if self.groups is None else self.groups[rows],
            targets=None if self.targets is None else self.targets[rows],
        )


def equal_rows(columns: Iterable[Values]) -> tuple[Integers, Integers]:
    """Each row's group of equal rows, and each group's first row, in the order of the table."""
    hashes = np.zeros(1, np.uint64)
    for column in columns:
        # As bits, -0.0 is not 0.0, and one NaN not another.
        plain = np.where(np.isnan(column), np.nan, column + 0.0).astype(np.float64)
        hashes = pd.util.hash_array(hashes) ^ plain.view(np.uint64)
    groups = pd.factorize(hashes)[0]
    return groups, np.unique(groups, return_index=True)[1]
