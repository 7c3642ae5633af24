"""Augmentation: ways to make copies of the rows, so that a committee cannot learn them by heart."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import blocks
from hwnet.kinds.classifier.training.rows import Floats, Rows, class_differences
from hwnet.kinds.classifier.training.voting.pool import Copies
from hwnet.kinds.classifier.training.voting.teacher import Teacher

Copying = Callable[[Rows, int, np.random.Generator], Copies]

_NEIGHBOURS = 10
_MOST_COMPARED = 2_000
_TOWARDS_A_NEIGHBOUR = 0.5
_NEAR_DIFFERENCE = 0.55
_WIDE_DIFFERENCES = (0.35, 0.2, 0.1)
_MOST_STRAYS = 0.01
_PROBES = 500
_DITHER = 0.2
_FAR_DIFFERENCE = 0.8
_MOST_LEVELS = 4
_MOST_SWAPPED = 0.3
_WEIGHT = 2


def no_copies(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """No copies, for classes that follow exact rules."""
    return iter(())


def jittered(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """Copies that keep their label. They move as their class varies, as far as that is safe.

    Where a class is too winding for that, they move among their nearest neighbours in it.
    """
    x, wide = rows.positions, _safe_difference(rows, random)
    neighbours = None if wide == _WIDE_DIFFERENCES[0] else _neighbours(rows, random)
    for origins in draw_origins(rows, count, random):
        moved = x[origins]
        if neighbours is not None:
            near = neighbours[origins, random.integers(_NEIGHBOURS, size=(3, len(origins)))]
            share = _TOWARDS_A_NEIGHBOUR * random.random((len(origins), 1), np.float32)
            moved += share * (x[near[0]] - moved) + _NEAR_DIFFERENCE * (x[near[1]] - x[near[2]])
            moved += _DITHER * random.standard_normal(moved.shape, np.float32)
        if wide:
            moved += wide * class_differences(rows.positions, rows.labels, origins, random)
        yield moved, rows.labels[origins], np.ones(len(origins), np.float32)


def distilled(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """Copies that move far and are labelled by a stronger model, which averages noise out.

    A copy weighs what a wrong label would cost there, so those on a border count little.
    """
    teacher = Teacher(rows, random)
    for moved in scattered(rows, count, random):
        beliefs = teacher.beliefs(moved)
        second, best = np.sort(beliefs, axis=1)[:, -2:].T
        yield moved, beliefs.argmax(axis=1), (_WEIGHT * (best - second + 0.02)).astype(np.float32)


def scattered(
    rows: Rows, count: int, random: np.random.Generator, reach: float = 1
) -> Iterator[Floats]:
    """A column of a few levels does not move, but now and then takes another row's value."""
    x = rows.positions
    discrete = (np.diff(np.sort(rows.codes, axis=0), axis=0) > 0).sum(axis=0) < _MOST_LEVELS
    columns = np.arange(x.shape[1]) if rows.columns is None else rows.columns
    for origins in draw_origins(rows, count, random):
        far = reach * _FAR_DIFFERENCE * random.random((len(origins), 1), np.float32) ** 0.5
        moved = x[origins] + far * ~discrete * class_differences(x, rows.labels, origins, random)
        chances = reach * _MOST_SWAPPED * random.random((len(origins), 1), np.float32)
        swapped = (random.random(moved.shape, np.float32) < chances)[:, columns] & discrete
        moved = np.where(swapped, x[random.integers(len(x), size=len(origins))], moved)
        yield np.rint(moved).clip(rows.codes.min(axis=0), rows.codes.max(axis=0), dtype=np.float32)


def draw_origins(rows: Rows, count: int, random: np.random.Generator) -> Iterator[Integers]:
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
