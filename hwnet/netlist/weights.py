"""Weight matrices. A row holds the incoming weights of one neuron."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base import bits

Int8s = NDArray[np.int8]

_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class BinaryMatrix:
    """Weights that are all 0 or `gain`, which is 1 or -1, packed one to a bit."""

    words: bits.Words
    columns: int
    gain: int = 1

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]], columns: int, gain: int = 1) -> Self:
        return cls(bits.from_masks([bits.mask_of(row) for row in lists], columns), columns, gain)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.columns

    @cached_property
    def transposed(self) -> "BinaryMatrix":
        return BinaryMatrix(bits.transpose(self.words, self.columns), len(self.words), self.gain)

    @cached_property
    def fan_in(self) -> bits.Integers:
        counts: bits.Integers = np.bitwise_count(self.words).sum(axis=1, dtype=np.int64)
        return counts

    def dense(self, rows: slice = slice(None)) -> Int8s:
        values = bits.unpack(self.words[rows], self.columns).view(np.int8)
        values *= self.gain
        return values


@dataclass(frozen=True, eq=False)
class IntegerMatrix:
    """Any weights that fit in int8."""

    values: Int8s

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @cached_property
    def transposed(self) -> "IntegerMatrix":
        return IntegerMatrix(self.values.T)

    @cached_property
    def fan_in(self) -> bits.Integers:
        counts: bits.Integers = (self.values != 0).sum(axis=1, dtype=np.int64)
        return counts

    def dense(self, rows: slice = slice(None)) -> Int8s:
        return self.values[rows]


Matrix = BinaryMatrix | IntegerMatrix


def row_blocks(matrix: Matrix) -> list[slice]:
    """Ranges of rows that are small enough to unpack."""
    rows, columns = matrix.shape
    step = max(1, _CELLS_AT_ONCE // max(1, columns))
    return [slice(start, start + step) for start in range(0, rows, step)]


def synapses(matrix: Matrix) -> list[tuple[bits.Integers, Int8s]]:
    """For each neuron, the inputs that it reads and their weights."""
    rows = (row for block in row_blocks(matrix) for row in matrix.dense(block))
    return [(np.flatnonzero(row), row[row != 0]) for row in rows]
