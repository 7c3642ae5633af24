"""Quantised training data, as all trainers see it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from hwnet.base.bits import Integers
from hwnet.base.errors import warn
from hwnet.kinds.classifier.definition.sllp import Synapse

_NEIGHBOURS = 10


@dataclass(frozen=True)
class Samples:
    codes: Integers
    labels: Integers
    classes: int
    top: int
    weights: NDArray[np.float64] | None = None

    @property
    def features(self) -> int:
        return int(self.codes.shape[1])

    def of_class(self, label: int) -> Integers:
        return self.codes.compress(self.labels == label, axis=0)

    def outside_class(self, label: int) -> Integers:
        return self.codes.compress(self.labels != label, axis=0)

    def consistent(self) -> Self:
        """Each distinct row once, with its weightiest label, the lowest on a tie."""
        labels = self._outweighed()
        codes, row = np.unique(self.codes, axis=0, return_inverse=True)
        pairs, pair, votes = np.unique(
            np.c_[row.ravel(), labels], axis=0, return_inverse=True, return_counts=True
        )
        ranked = np.lexsort((-np.bincount(pair.ravel(), self.weights), pairs[:, 0]))
        winners = ranked[np.unique(pairs[ranked, 0], return_index=True)[1]]
        if outvoted := len(self.labels) - int(votes[winners].sum()):
            warn(
                f"{outvoted:,} of {len(self.labels):,} rows have the same codes as rows of another "
                "class; the most frequent class wins"
            )
        return type(self)(codes, pairs[winners, 1], self.classes, self.top)

    def _outweighed(self) -> Integers:
        """The labels, but a row yields to a class whose nearest rows weigh ten times as much."""
        if self.weights is None or self.weights.max() <= self.weights.min():
            return self.labels
        count = min(_NEIGHBOURS, len(self.labels) - 1)
        nearest = NearestNeighbors(n_neighbors=count).fit(self.codes).kneighbors()[1]
        pulls = np.zeros((len(self.labels), self.classes))
        rows = np.arange(len(self.labels))
        np.add.at(pulls, (rows[:, None], self.labels[nearest]), self.weights[nearest])
        pulls[rows, self.labels] += (_NEIGHBOURS + 0.5) * self.weights
        labels: Integers = pulls.argmax(axis=1)
        return labels


def sides(codes: Integers) -> Integers:
    """The codes followed by their negatives, so that every synapse is `side + bias`."""
    return np.hstack([codes, -codes])


def synapse_on(side: int, bias: int, features: int) -> Synapse:
    if side < features:
        return Synapse(side, bias)
    return Synapse(side - features, -bias, excitatory=False)
