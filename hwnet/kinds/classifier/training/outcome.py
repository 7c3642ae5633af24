"""What training gives: the model, and what its trials showed on held-out rows."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.training.rows import Floats, Rows


class Point(NamedTuple):
    """What a budget of LUTs gives."""

    budget: int
    luts: int
    accuracy: float


class HeldOut(NamedTuple):
    """Rows that were scored by models which had not learned them, in units of `spread`."""

    scores: Floats
    labels: Integers
    weights: Floats

    @classmethod
    def of(cls, scores: Sequence[Floats], folds: Sequence[Rows]) -> Self:
        return cls(
            np.vstack([part / spread(part) for part in scores]),
            np.concatenate([rows.labels for rows in folds]),
            np.concatenate([rows.weights for rows in folds]),
        )


class Training(NamedTuple):
    model: Classifier
    budget: int | None = None
    """The size in LUTs that the trials chose for a committee."""
    luts: int | None = None
    is_measured: bool = False
    """Whether `luts` is Yosys's count, and not an estimate."""
    curve: Sequence[Point] = ()
    held_out: HeldOut | None = None


def spread(scores: NDArray[np.number]) -> float:
    """The scores of two trainings can differ in scale."""
    return float(np.abs(scores - scores.mean(axis=1, keepdims=True)).mean()) or 1.0
