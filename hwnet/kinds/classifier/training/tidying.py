"""The last steps of gradient training, on the rows as they were given and with whole numbers."""

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.polishing import ABSENT
from hwnet.kinds.classifier.training.samples import Samples, sides

_MOST_CELLS = 4_000_000
_STEPS = 8
_SIGNIFICANT = 3.0
"""Standard deviations by which the rows that a move mends must outnumber those that it spoils."""


def without_dominated(biases: Integers, owners: Integers) -> tuple[Integers, Integers]:
    """Drop each dendrite whose τ is nowhere above that of another of its class."""
    faces = np.where(biases == ABSENT, np.iinfo(np.int64).max, biases)
    kept = np.ones(len(owners), np.bool_)
    for dendrite, owner in enumerate(owners):
        kept[dendrite] = False
        kept[dendrite] = not (faces[kept & (owners == owner)] >= faces[dendrite]).all(axis=1).any()
    return biases[kept], owners[kept]


def class_shifts(biases: Integers, owners: Integers, samples: Samples) -> Integers:
    """How far to move all faces of each class, where that clearly mends more rows than it spoils.

    Jittering the rows blurs a border, and so pushes it towards the rarer class.
    """
    rows = slice(None, None, -(-samples.codes.size // _MOST_CELLS))
    inputs, labels = sides(samples.codes[rows]), samples.labels[rows]
    weights = np.ones(len(labels)) if samples.weights is None else samples.weights[rows]
    scores = np.full((len(labels), samples.classes), np.iinfo(np.int32).min)
    for owner, row in zip(owners, biases, strict=True):
        tau = (inputs[:, row != ABSENT] + row[row != ABSENT]).min(axis=1)
        scores[:, owner] = np.maximum(scores[:, owner], tau)
    moves = np.unique(np.rint(np.linspace(-1, 1, 2 * _STEPS + 1) * max(_STEPS, samples.top / 8)))
    shifts = np.zeros(samples.classes, np.int64)
    for label in range(samples.classes):
        right = scores.argmax(axis=1) == labels
        own, scores[:, label] = scores[:, label].copy(), np.iinfo(np.int32).min
        rival, bar = scores.argmax(axis=1), scores.max(axis=1)
        best = 0.0
        for move in sorted(moves.astype(int), key=abs):
            wins = own + move >= bar + (rival < label)
            change = weights * ((np.where(wins, label, rival) == labels).astype(int) - right)
            if change.sum() > max(best, _SIGNIFICANT * np.sqrt(np.square(change).sum())):
                best, shifts[label] = change.sum(), move
        scores[:, label] = own + shifts[label]
    return shifts
