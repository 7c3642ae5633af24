"""Setting rows aside to judge a model by. A group, or else equal rows, stay on one side."""

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.features.labelled import Labelled, Values, equal_rows

_FEW_ROWS = 20
_MOST_COMBINATIONS = 256
_MOST_LEVELS = 16
_REPEATS = 4


def held_out(data: Labelled, share: float, seed: int) -> Booleans:
    """About that share of the rows: the latest, or whole groups, or else random ones."""
    if data.groups is None or not share:
        return held_out_rows(data.values, data.labels, share, seed)
    if data.in_order:
        held = latest_rows(data.groups, share)
        for label in np.setdiff1d(data.labels, data.labels[~held]):
            raise InputError(
                f"the class {data.classes[label]!r} has no row before the latest {share:.0%}, "
                "which are held out; hold out fewer, or judge on a table of later rows"
            )
        return held
    _, firsts, groups = np.unique(data.groups, return_index=True, return_inverse=True)
    order = spread_over_classes(data.labels[firsts], np.random.default_rng(seed))
    count = min(max(1, round(share * len(order))), len(order) - 1)
    held = np.zeros(len(order), np.bool_)
    held[order[((np.arange(count) + 0.5) * len(order) / max(1, count)).astype(int)]] = True
    return _leaving_each_class(held, groups, data.labels)


def latest_rows(moments: Integers, share: float) -> Booleans:
    """As near to that share as whole moments come, but never all. None if there is only one."""
    starts, sizes = np.unique(moments, return_counts=True)
    if len(starts) < 2:
        return np.zeros(len(moments), np.bool_)
    later = len(moments) - np.cumsum(sizes)[:-1]
    return np.asarray(moments > starts[np.abs(later - share * len(moments)).argmin()])


def spread_over_classes(labels: Integers, random: np.random.Generator) -> Integers:
    """A random order, class by class, so that every k-th place is a stratified sample."""
    shuffled = random.permutation(len(labels))
    return shuffled[np.argsort(labels[shuffled], kind="stable")]


def held_out_rows(values: Values, labels: Integers, share: float, seed: int) -> Booleans:
    """That share of each class's distinct rows, but never all rows of a class."""
    random = np.random.default_rng(seed)
    groups, firsts = equal_rows(values.T)
    held = np.zeros(len(firsts), np.bool_)
    for label in np.unique(labels):
        own = np.flatnonzero(labels[firsts] == label)
        held[random.permutation(own)[: min(round(share * len(own)), len(own) - 1)]] = True
    return _leaving_each_class(held, groups, labels)


def _leaving_each_class(held: Booleans, groups: Integers, labels: Integers) -> Booleans:
    for label in np.setdiff1d(labels, labels[~held[groups]]):
        held[groups[np.argmax(labels == label)]] = False
    return held[groups]


def rows_recur(values: Values) -> bool:
    """Whether a few combinations of a few levels come again and again, as in a log of switches.

    New rows will then be those same ones, so a model is best judged by the rows that it learned.
    """
    firsts = equal_rows(values.T)[1]
    return (
        _REPEATS * len(firsts) <= len(values)
        and len(firsts) <= _MOST_COMBINATIONS
        and (
            len(firsts) < _FEW_ROWS
            or all(len(np.unique(column)) <= _MOST_LEVELS for column in values[firsts].T)
        )
    )
