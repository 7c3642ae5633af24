"""Setting rows aside to measure accuracy."""

import numpy as np

from hwnet.bits import Booleans, Integers


def held_out_rows(labels: Integers, share: float, seed: int) -> Booleans:
    """That share of each class, but never all of one: a lone row always stays in training."""
    random = np.random.default_rng(seed)
    held = np.zeros(len(labels), np.bool_)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        held[random.permutation(rows)[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return held
