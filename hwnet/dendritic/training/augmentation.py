"""More training rows, made by shaking the given ones as far as the classes allow."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin

from hwnet.bits import Integers
from hwnet.dendritic.training.samples import Samples

_NOISE = 0.05
"""At full strength, the deviation of the noise, as a share of the codes' range."""
_LEAST_NOISE = 0.25
"""In steps, so that rows still cross the wide steps of short codes."""
_DIFFERENCE = 0.35
"""At full strength, the share added of the difference between two rows of the same class."""
_STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25, 0.12)
_MOST_STRAYS = 0.04
_PROBES = 1_000


Positions = NDArray[np.float32]
"""Codes before rounding, so that a row near the edge of a step often crosses it."""


def augmented(
    samples: Samples, positions: Positions, count: int, random: np.random.Generator
) -> Samples:
    """`count` rows in random order. Every given row is drawn equally often, as far as can be."""
    by_class = np.argsort(samples.labels, kind="stable")
    sizes = np.bincount(samples.labels)
    starts = np.cumsum(sizes) - sizes

    def shaken(rows: Integers, strength: float) -> Positions:
        labels = samples.labels[rows]
        mates = by_class[starts[labels] + random.integers(sizes[labels], size=(2, len(rows)))]
        shift = _DIFFERENCE * (positions[mates[0]] - positions[mates[1]])
        shift += max(_NOISE * samples.top, _LEAST_NOISE) * random.standard_normal(
            shift.shape, np.float32
        )
        moved: Positions = positions[rows] + strength * shift
        return moved.clip(positions.min(axis=0), positions.max(axis=0))

    def nearest_labels(points: Positions) -> Integers:
        nearest: Integers = pairwise_distances_argmin(points, positions)
        return samples.labels[nearest]

    probes = random.integers(len(positions), size=_PROBES)
    before = nearest_labels(positions[probes])

    def harmless(strength: float) -> bool:
        """Few rows are carried next to a row of another class."""
        return bool((nearest_labels(shaken(probes, strength)) != before).mean() <= _MOST_STRAYS)

    rows = random.permutation(np.resize(random.permutation(len(positions)), count))
    codes = np.rint(shaken(rows, next(filter(harmless, _STRENGTHS), 0.0))).astype(np.int64)
    return Samples(codes, samples.labels[rows], samples.classes, samples.top)
