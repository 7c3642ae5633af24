"""More training rows, made by jittering the given ones as far as the classes allow."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.rows import Floats, class_differences
from hwnet.kinds.classifier.training.samples import Samples

_NOISE = 0.05
"""At full strength, the deviation of the noise, as a share of the codes' range."""
_LEAST_NOISE = 0.25
"""In steps, so that rows still cross the wide steps of short codes."""
_DIFFERENCE = 0.35
"""At full strength, the share added of the difference between two rows of the same class."""
_STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.25, 0.12)
_MOST_STRAYS = 0.04
_PROBES = 1_000
_NOISY = 0.13
_FEWEST_FOREST_ROWS = 100
_MOST_ROWS_OF_A_TREE = 10_000
_MOST_FOREST_CLASSES = 20


def augmented(
    samples: Samples, positions: Floats, count: int, random: np.random.Generator
) -> Samples:
    """`count` rows in random order. Each given row is drawn as often as its weight asks.

    Positions are codes before rounding, so a row near the edge of a step often crosses it.
    """

    def jittered(rows: Integers, strength: float) -> Floats:
        shift = _DIFFERENCE * class_differences(positions, samples.labels, rows, random)
        shift += max(_NOISE * samples.top, _LEAST_NOISE) * random.standard_normal(
            shift.shape, np.float32
        )
        moved: Floats = positions[rows] + strength * shift
        return moved.clip(positions.min(axis=0), positions.max(axis=0))

    def nearest_labels(points: Floats) -> Integers:
        nearest: Integers = pairwise_distances_argmin(points, positions)
        return samples.labels[nearest]

    probes = random.integers(len(positions), size=_PROBES)
    before = nearest_labels(positions[probes])

    def harmless(strength: float) -> bool:
        """Few rows are carried next to a row of another class."""
        return bool((nearest_labels(jittered(probes, strength)) != before).mean() <= _MOST_STRAYS)

    rows = random.permutation(np.resize(random.permutation(len(positions)), count))
    if samples.weights is not None:
        marks = (np.arange(count) + random.random()) * (samples.weights.sum() / count)
        rows = random.permutation(np.searchsorted(samples.weights.cumsum()[:-1], marks))
    codes = np.rint(jittered(rows, next(filter(harmless, _STRENGTHS), 0.0))).astype(np.int64)
    if _is_noisy(samples, positions, probes):
        return _labelled_by_a_forest(samples, codes, random)
    return Samples(codes, samples.labels[rows], samples.classes, samples.top)


def _is_noisy(samples: Samples, positions: Floats, probes: Integers) -> bool:
    """Whether many rows have another label than their nearest neighbour, and a forest can help."""
    if len(positions) < _FEWEST_FOREST_ROWS or samples.classes > _MOST_FOREST_CLASSES:
        return False
    pairs = NearestNeighbors(n_neighbors=2).fit(positions).kneighbors(positions[probes])[1]
    first, second = samples.labels[pairs].T
    return bool((first != second).mean() > _NOISY)


def _labelled_by_a_forest(
    samples: Samples, codes: Integers, random: np.random.Generator
) -> Samples:
    """Boxes would learn noisy labels by heart, while a forest averages them out.

    Each row takes up to half of its features from another, to fill the space between them.
    """
    crossed = random.random(codes.shape) < random.uniform(0, 0.5, (len(codes), 1))
    codes = np.where(crossed, random.permutation(codes), codes)
    forest = RandomForestClassifier(
        min_samples_leaf=2,
        max_samples=min(len(samples.codes), _MOST_ROWS_OF_A_TREE),
        random_state=random.integers(2**31),
    )
    labels = forest.fit(samples.codes, samples.labels, samples.weights).predict(codes)
    return Samples(codes, labels, samples.classes, samples.top)
