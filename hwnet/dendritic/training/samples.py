"""Quantised training data, as all trainers see it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hwnet.bits import Integers
from hwnet.dendritic.sllp import Synapse
from hwnet.errors import warn


@dataclass(frozen=True)
class Samples:
    codes: Integers
    labels: Integers
    classes: int
    top: int

    @property
    def features(self) -> int:
        return int(self.codes.shape[1])

    def of_class(self, label: int) -> Integers:
        return self.codes.compress(self.labels == label, axis=0)

    def outside_class(self, label: int) -> Integers:
        return self.codes.compress(self.labels != label, axis=0)

    def consistent(self) -> Self:
        """Each distinct row once, with its most frequent label, the lowest on a tie."""
        codes, row = np.unique(self.codes, axis=0, return_inverse=True)
        pairs, votes = np.unique(np.c_[row.ravel(), self.labels], axis=0, return_counts=True)
        ranked = np.lexsort((-votes, pairs[:, 0]))
        winners = ranked[np.unique(pairs[ranked, 0], return_index=True)[1]]
        if outvoted := len(self.labels) - int(votes[winners].sum()):
            warn(
                f"{outvoted:,} of {len(self.labels):,} rows have the same codes as rows of another "
                "class; the most frequent class wins"
            )
        return type(self)(codes, pairs[winners, 1], self.classes, self.top)


def sides(codes: Integers) -> Integers:
    """The codes followed by their negatives, so that every synapse is `side + bias`."""
    return np.hstack([codes, -codes])


def synapse_on(side: int, bias: int, features: int) -> Synapse:
    if side < features:
        return Synapse(side, bias)
    return Synapse(side - features, -bias, excitatory=False)
