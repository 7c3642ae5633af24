"""The rows that a committee learns from: the given ones, and augmented copies of them."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neural_network import MLPClassifier

from hwnet.base.bits import Integers, pack, unpack
from hwnet.kinds.classifier.definition.committee import Comparison
from hwnet.kinds.classifier.definition.sllp import blocks
from hwnet.kinds.classifier.training.rows import Floats, Rows, class_differences

_NEIGHBOURS = 10
_MOST_COMPARED = 2_000
_TOWARDS_A_NEIGHBOUR = 0.5
_NEAR_DIFFERENCE = 0.35
_WIDE_DIFFERENCES = (0.35, 0.2, 0.1)
_MOST_STRAYS = 0.01
_PROBES = 500
_DITHER = 0.08
_TEACHER_STEPS = 1_500


class Pool(NamedTuple):
    bits: Integers
    """For each row, a bit that is 0 and then its comparisons, in words."""
    labels: Integers
    weights: Floats
    classes: int


Copies = Iterator[tuple[Floats, Integers]]


def pooled(rows: Rows, comparisons: Sequence[Comparison], copies: Copies) -> Pool:
    features, least = np.array([(0, 2**30), *comparisons]).T
    edges = (least - 0.5).astype(np.float64 if np.abs(least[1:]).max() > 2**22 else np.float32)

    def packed(positions: Floats) -> Integers:
        return pack(positions.take(features, 1) > edges).view(np.int64)

    bits = [packed(np.rint(rows.positions[block])) for block in blocks(len(rows), len(features))]
    labels = [rows.labels]
    for positions, their_labels in copies:
        bits.append(packed(positions))
        labels.append(their_labels)
    weights = np.ones(sum(map(len, labels)), np.float32)
    weights[: len(rows)] = rows.weights / rows.weights.mean()
    return Pool(np.concatenate(bits), np.concatenate(labels), weights, rows.classes)


def transposed(bits: Integers, columns: int) -> Integers:
    """For each column, the bits of all rows."""
    parts = (bits[first : first + 4096].view(np.uint64) for first in range(0, len(bits), 4096))
    return np.hstack([pack(unpack(part, columns).T.copy()) for part in parts]).view(np.int64)


def no_copies(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """No copies, for classes that follow exact rules."""
    return iter(())


def jittered(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """Copies that keep their label. They move as their class varies, as far as that is safe.

    Where a class is too winding for that, they move among their nearest neighbours in it.
    """
    x, wide = rows.positions, _safe_difference(rows, random)
    neighbours = None if wide == _WIDE_DIFFERENCES[0] else _neighbours(rows, random)
    for origins in _origins(rows, count, random):
        moved = x[origins]
        if neighbours is not None:
            near = neighbours[origins, random.integers(_NEIGHBOURS, size=(3, len(origins)))]
            share = _TOWARDS_A_NEIGHBOUR * random.random((len(origins), 1), np.float32)
            moved += share * (x[near[0]] - moved) + _NEAR_DIFFERENCE * (x[near[1]] - x[near[2]])
            moved += _DITHER * random.standard_normal(moved.shape, np.float32)
        if wide:
            moved += wide * class_differences(rows.positions, rows.labels, origins, random)
        yield moved, rows.labels[origins]


def distilled(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """Copies that move far and are labelled by a stronger model, which averages noise out."""
    teacher = _teacher(rows, random)
    for origins in _origins(rows, count, random):
        moved = rows.positions[origins] + _WIDE_DIFFERENCES[0] * class_differences(
            rows.positions, rows.labels, origins, random
        )
        yield moved, teacher(moved)


def _origins(rows: Rows, count: int, random: np.random.Generator) -> Iterator[Integers]:
    chances = rows.weights.astype(np.float64)
    origins = random.choice(len(rows), count, p=chances / chances.sum())
    return (origins[block] for block in blocks(count, len(rows.scales)) if count)


def _safe_difference(rows: Rows, random: np.random.Generator) -> float:
    """The greatest share of such a difference that carries few rows next to another class."""
    known = rows.only(random.permutation(len(rows))[: 10 * _MOST_COMPARED])
    probes = random.integers(len(known), size=_PROBES)
    points, differences = (
        known.positions * rows.scales,
        class_differences(known.positions, known.labels, probes, random),
    )

    def nearest_labels(share: float) -> Integers:
        moved = points[probes] + share * differences * rows.scales
        labels: Integers = known.labels[pairwise_distances_argmin(moved, points)]
        return labels

    before = nearest_labels(0)
    safe = (s for s in _WIDE_DIFFERENCES if (nearest_labels(s) != before).mean() <= _MOST_STRAYS)
    return next(safe, 0.0)


def _neighbours(rows: Rows, random: np.random.Generator) -> Integers:
    """Near rows of the same class. A large class is searched in random parts."""
    found = np.empty((len(rows), _NEIGHBOURS), np.int64)
    for label in np.unique(rows.labels):
        members = random.permutation(np.flatnonzero(rows.labels == label))
        for part in np.array_split(members, -(-len(members) // _MOST_COMPARED)):
            points = (rows.positions[part] - rows.positions[part[0]]) * rows.scales
            distances = np.square(points).sum(axis=1) - 2 * points @ points.T
            np.fill_diagonal(distances, np.inf)
            count = max(1, min(_NEIGHBOURS, len(part) // 3))
            nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
            found[part] = part[nearest[:, np.arange(_NEIGHBOURS) % count]]
    return found


def _teacher(rows: Rows, random: np.random.Generator) -> Callable[[Floats], Integers]:
    """A small perceptron and a forest together, as either alone fails on some kinds of table."""
    centre, seed = np.median(rows.positions, axis=0), int(random.integers(2**31))
    if np.ptp(rows.weights):
        rows = rows.only(np.concatenate(list(_origins(rows, 2 * len(rows), random))))

    def standard(positions: Floats) -> Floats:
        values: Floats = (5 * (positions - centre) * rows.scales).clip(-8, 8)
        return values

    epochs = int(np.clip(_TEACHER_STEPS * 200 / len(rows), 5, 150))
    models = (
        MLPClassifier((64,), max_iter=epochs, learning_rate_init=0.005, random_state=seed),
        ExtraTreesClassifier(50, min_samples_leaf=2, max_features=0.35, random_state=seed),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for model in models:
            model.fit(standard(rows.positions), rows.labels)

    def label(positions: Floats) -> Integers:
        first, second = (model.predict_proba(standard(positions)) for model in models)
        labels: Integers = models[1].classes_[(first + second).argmax(axis=1)]
        return labels

    return label
