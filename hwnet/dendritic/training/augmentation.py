"""More training rows, made by shaking the given ones as far as the classes allow."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin

from hwnet.bits import Integers
from hwnet.dendritic.training.samples import Samples

_NOISE = 0.05
"""At full strength, the deviation of the noise, as a share of the codes' range."""
_DIFFERENCE = 0.35
"""At full strength, the share added of the difference between two rows of the same class."""
_STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25, 0.12)
_MOST_STRAYS = 0.04
_PROBES = 1_000


def augmented(samples: Samples, count: int, random: np.random.Generator) -> Samples:
    """`count` rows in random order. Every given row is drawn equally often, as far as can be."""
    strength = next((s for s in _STRENGTHS if _strays(samples, s, random) <= _MOST_STRAYS), 0.0)
    rows = random.permutation(np.resize(random.permutation(len(samples.codes)), count))
    codes = _shaken(samples, rows, strength, random)
    return Samples(codes, samples.labels[rows], samples.classes, samples.top)


def _strays(samples: Samples, strength: float, random: np.random.Generator) -> float:
    """The share of rows that shaking carries next to a row of another class."""
    rows = random.integers(len(samples.codes), size=_PROBES)
    known = samples.codes.astype(np.float64)
    before = pairwise_distances_argmin(known[rows], known)
    after = pairwise_distances_argmin(_shaken(samples, rows, strength, random), known)
    return float((samples.labels[before] != samples.labels[after]).mean())


def _shaken(
    samples: Samples, rows: Integers, strength: float, random: np.random.Generator
) -> Integers:
    by_class = np.argsort(samples.labels, kind="stable")
    sizes = np.bincount(samples.labels)
    labels = samples.labels[rows]

    def classmates() -> Integers:
        starts = np.cumsum(sizes) - sizes
        return samples.codes[by_class[starts[labels] + random.integers(sizes[labels])]]

    shift: NDArray[np.float64] = _DIFFERENCE * (classmates() - classmates())
    shift += random.standard_normal(shift.shape) * (_NOISE * samples.top)
    shaken: Integers = samples.codes[rows] + np.rint(strength * shift).astype(np.int64)
    return shaken.clip(samples.codes.min(axis=0), samples.codes.max(axis=0))
