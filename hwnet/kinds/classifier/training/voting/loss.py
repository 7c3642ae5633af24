"""What backfitting minimises. The search for members knows it only through `Loss`."""

from copy import copy
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.rows import Floats
from hwnet.kinds.classifier.training.voting.kernels import Counts, kernel

_TEMPERATURES = {0.08: 0.26, 0.13: 0.45}
"""By the share of wrong rows, times the root of a class's members. Noise wants wide margins."""
_COLDEST = 0.5
_LEAST_LOSS, _MOST_LOSS = 0.02, 0.5
_LARGEST_LOGIT = 20


class Batch(NamedTuple):
    """The rows on which the members of one sum take their turns, and what `refit` needs of them."""

    rows: Integers
    odds: Floats
    wanted: Floats
    weights: Floats
    step: float


class Loss(Protocol):
    shares: Floats
    """How much each sum matters."""

    def on(self, rows: slice) -> Self:
        """The same loss on some of its rows."""

    def reset(self, votes: Counts, members: int) -> float:
        """Take all votes, sums × rows, of at most so many members. The whole loss, in pulls."""

    def update(self, index: int, before: Counts, after: Counts) -> None:
        """Take the new votes of one sum."""

    def batch(self, index: int, size: int, random: np.random.Generator) -> Batch:
        """About so many rows, weighted so that they stand for all."""


class CrossEntropy:
    """Of the softmax of the votes, with a sum for each class."""

    def __init__(self, labels: Integers, weights: Floats, classes: int, error_rate: float) -> None:
        self._temperature = np.interp(error_rate, list(_TEMPERATURES), list(_TEMPERATURES.values()))
        self._labels, self._weights = labels.astype(np.int32), weights
        self.shares = np.bincount(labels, weights, classes).astype(np.float32)

    def on(self, rows: slice) -> Self:
        part = copy(self)
        part._labels, part._weights = self._labels[rows], self._weights[rows]
        return part

    def reset(self, votes: Counts, members: int) -> float:
        self._step = 1 / max(_COLDEST, float(self._temperature * np.sqrt(members)))
        reach = 2 * max(members, int(votes.max())) + 1
        logits = self._step / 2 * np.arange(-reach, reach + 1, dtype=np.float32)
        self._exp = np.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))
        self._powers = np.empty((len(votes), len(self._labels)), np.float32)
        _powers(votes, self._labels, self._exp, self._powers)
        self._total = self._powers.sum(axis=0)
        whole = float(self._weights.sum()) or 1.0
        loss = float(np.log(self._total) @ self._weights) / whole
        return min(max(loss, _LEAST_LOSS), _MOST_LOSS) * whole / self._step

    def update(self, index: int, before: Counts, after: Counts) -> None:
        _update(self._powers[index], self._total, before, after, self._exp)

    def batch(self, index: int, size: int, random: np.random.Generator) -> Batch:
        drawn = _drawn(
            self._powers[index],
            self._total,
            self._labels,
            self._weights,
            index,
            size,
            random.random(),
        )
        return Batch(*drawn, self._step)


@kernel
def _powers(votes: Counts, labels: NDArray[np.int32], exp: Floats, powers: Floats) -> None:
    """Each class's odds against the right one. `exp` goes by half votes, from its middle."""
    right = np.empty(len(labels), np.int32)
    for row in range(len(labels)):
        right[row] = 2 * votes[labels[row], row] - len(exp) // 2
    for label in range(len(votes)):
        for row in range(len(labels)):
            # A lower class wins a tie, so it counts as half a vote ahead, and a higher one behind.
            lead = int(labels[row] > label) - int(labels[row] < label)
            powers[label, row] = exp[np.uint32(2 * votes[label, row] + lead - right[row])]


@kernel
def _update(powers: Floats, total: Floats, before: Counts, after: Counts, exp: Floats) -> None:
    for row in range(len(powers)):
        others = max(total[row] - powers[row], np.float32(1e-6) * total[row])
        powers[row] *= exp[np.uint32(len(exp) // 2 + 2 * (after[row] - before[row]))]
        total[row] = others + powers[row]


@kernel
def _drawn(
    powers: Floats,
    total: Floats,
    labels: NDArray[np.int32],
    weights: Floats,
    label: int,
    size: int,
    start: float,
) -> tuple[Integers, Floats, Floats, Floats]:
    """A row's chance is high where it is wrong, or where a few votes could make it so."""
    one, chances = np.float32(1), np.empty(len(powers), np.float32)
    for row in range(len(powers)):
        belief = min(powers[row] / total[row], one)  # rounding can leave the total short
        doubt = (one - belief if labels[row] == label else belief) + belief * (one - belief)
        chances[row] = weights[row] * (doubt + np.float32(1e-6))
    for _ in range(2):
        whole = np.float32(1e-20)
        for row in range(len(chances)):
            whole += chances[row]
        factor = np.float32(size) / whole
        for row in range(len(chances)):
            chances[row] = min(chances[row] * factor, one)
    # Systematic sampling: a row is drawn where the sum of the chances passes a whole number.
    rows, count, passed = np.empty(len(chances), np.int64), 0, int(start * 2**24)
    for row in range(len(chances)):
        rows[count] = row
        passed += int(chances[row] * np.float32(2**24))
        count = passed >> 24
    parts = np.empty((3, count), np.float32)
    odds, wanted, scaled = parts[0], parts[1], parts[2]
    for place, row in enumerate(rows[:count]):
        others = max(total[row] - powers[row], np.float32(1e-6) * total[row])
        odds[place] = max(powers[row] / others, np.float32(1e-12))
        wanted[place], scaled[place] = labels[row] == label, weights[row] / chances[row]
    return rows[:count], odds, wanted, scaled
