"""The rows that a committee learns from, the given ones and their copies, as packed comparisons."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Integers, pack
from hwnet.kinds.classifier.definition.committee import Comparison
from hwnet.kinds.classifier.definition.sllp import blocks
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.voting.kernels import WORDS_IN_A_BLOCK

Copies = Iterator[tuple[Floats, Integers, Floats]]
"""Blocks of positions, with their labels and weights."""


class Pool(NamedTuple):
    bits: Integers
    """For each row, a bit that is 0 and then its comparisons, in words."""
    labels: Integers
    weights: Floats


def pooled(
    rows: Rows,
    comparisons: Sequence[Comparison],
    copies: Iterable[tuple[Floats, Integers, Floats]] = (),
) -> Pool:
    features, least = np.array([(0, 2**30), *comparisons]).T
    edges = (least - 0.5).astype(np.float64 if np.abs(least[1:]).max() > 2**22 else np.float32)

    def packed(positions: Floats) -> Integers:
        words = pack(positions.take(features, 1) > edges).view(np.int64)
        return np.pad(words, ((0, 0), (0, -words.shape[1] % WORDS_IN_A_BLOCK)))

    own = (np.rint(rows.positions[block]) for block in blocks(len(rows), len(features)))
    parts = [(np.vstack(list(map(packed, own))), rows.labels, rows.weights / rows.weights.mean())]
    parts += ((packed(positions), labels, weights) for positions, labels, weights in copies)
    return Pool(*map(np.concatenate, zip(*parts, strict=True)))
