"""Augmentation: ways to make copies of the rows, so that a committee cannot learn them by heart."""

from collections.abc import Callable, Iterator

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import blocks
from hwnet.kinds.classifier.training.rows import Floats, Rows, class_differences
from hwnet.kinds.classifier.training.voting.pool import Copies
from hwnet.kinds.classifier.training.voting.teacher import Teacher

Copying = Callable[[Rows, int, np.random.Generator], Copies]

_NEIGHBOURS = 10
_MOST_COMPARED = 2_000
_TOWARDS_A_NEIGHBOUR = 0.5
_NEAR_DIFFERENCE = 0.52
_WIDE_DIFFERENCE = 0.3
_DITHER = 0.18
_FAR_DIFFERENCE = 0.8
_DENSE_ROWS = 2_000
"""More rows than this leave less room between them, so their copies move less far."""
_MOST_LEVELS = 4
_MOST_SWAPPED = 0.3
_WEIGHT = 2


def no_copies(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """No copies, for classes that follow exact rules."""
    return iter(())


def jittered(rows: Rows, count: int, random: np.random.Generator, wide: float = 0) -> Copies:
    """Copies that keep their label, and move among their nearest neighbours in its class."""
    x, neighbours = rows.positions, _neighbours(rows, random)
    for origins in draw_origins(rows, count, random):
        moved = x[origins]
        near = neighbours[origins, random.integers(_NEIGHBOURS, size=(3, len(origins)))]
        share = _TOWARDS_A_NEIGHBOUR * random.random((len(origins), 1), np.float32)
        moved += share * (x[near[0]] - moved) + _NEAR_DIFFERENCE * (x[near[1]] - x[near[2]])
        moved += _DITHER * random.standard_normal(moved.shape, np.float32)
        if wide:
            moved += wide * class_differences(x, rows.labels, origins, random)
        yield moved, rows.labels[origins], np.ones(len(origins), np.float32)


def widely_jittered(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """They also move as their whole class varies, which suits classes of a simple shape."""
    return jittered(rows, count, random, _WIDE_DIFFERENCE)


def distilled(rows: Rows, count: int, random: np.random.Generator) -> Copies:
    """Copies that move far and are labelled by a stronger model, which averages noise out.

    A copy weighs what a wrong label would cost there, so those on a border count little.
    """
    teacher = Teacher(rows, random)
    for moved in scattered(rows, count, random, min(1, (_DENSE_ROWS / len(rows)) ** 0.4)):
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
