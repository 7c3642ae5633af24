"""What it costs to change a label that the scores gave."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError

Floats = NDArray[np.float64]
ScoreMatrix = NDArray[np.float32] | NDArray[np.float64]

CERTAIN = 10_000.0
"""The most that a change costs, as for a probability of 0 or 1. Any other stays under 800."""

_TIE = 1e-8


@dataclass(frozen=True)
class Scale:
    """A change costs the distance from the score to the threshold, both as logits.

    With a threshold of even odds, the cheapest valid label set is then the most probable one.
    """

    threshold: float
    logits: bool

    def __post_init__(self) -> None:
        if not self.logits and not 0 < np.float32(self.threshold) < 1:
            raise InputError(
                f"a repair needs a --threshold between 0 and 1, not {self.threshold}; if the "
                "scores are logits, say --logits"
            )

    def rounded(self, dtype: type[np.float32 | np.float64]) -> tuple[float, float]:
        """The threshold as scores of this type are compared with it, and its logit."""
        least = float(dtype(self.threshold))
        return least, least if self.logits else math.log(least) - math.log(1 - least)

    def costs(self, scores: ScoreMatrix) -> tuple[Booleans, Floats]:
        """Whether each label is present, and the cost of changing that. NaN is only just absent."""
        least, neutral = self.rounded(scores.dtype.type)
        logits = np.where(np.isnan(scores), least, scores.astype(np.float64))
        if not self.logits:
            probabilities = logits.clip(0, 1)
            with np.errstate(divide="ignore"):
                logits = np.log(probabilities) - np.log(1 - probabilities)
        distances = np.minimum(np.abs(logits - neutral), CERTAIN)
        return scores >= least, distances + tie_breaks(scores.shape[1])


def tie_breaks(columns: int) -> Floats:
    """A little more for every change, and the more the earlier the column."""
    return _TIE * (2 - np.arange(columns, dtype=np.float64) / columns)
