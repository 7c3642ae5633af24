"""Setting rows aside to judge a model by. Equal rows always stay on one side."""

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.kinds.classifier.features.labelled import Values, equal_rows

_FEW_ROWS = 20
_MOST_COMBINATIONS = 256
_MOST_LEVELS = 16
_REPEATS = 4


def held_out_rows(values: Values, labels: Integers, share: float, seed: int) -> Booleans:
    """That share of each class's distinct rows, but never all rows of a class."""
    random = np.random.default_rng(seed)
    groups, firsts = equal_rows(values.T)
    held = np.zeros(len(firsts), np.bool_)
    for label in np.unique(labels):
        own = np.flatnonzero(labels[firsts] == label)
        held[random.permutation(own)[: min(round(share * len(own)), len(own) - 1)]] = True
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
