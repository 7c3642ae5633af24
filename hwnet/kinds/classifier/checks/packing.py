"""Rows of codes as queries, and as the values of a core's input bits."""

from collections.abc import Sequence

import numpy as np

from hwnet.base import bits
from hwnet.base.bits import Booleans, Integers
from hwnet.base.quantiser import Quantiser

_BITS_AT_ONCE = 2**22


class Packing:
    """Each code lies above the one before it, a signed one in two's complement."""

    def __init__(self, quantiser: Quantiser) -> None:
        widths = np.array(quantiser.widths)
        self.width = int(widths.sum())
        self._starts = np.cumsum(widths) - widths
        self._owners = np.repeat(np.arange(len(widths)), widths)
        self._places = (np.arange(self.width) - self._starts[self._owners]).astype(np.int32)
        self._weights = 1 << self._places
        self._weights[(self._starts + widths - 1)[np.array(quantiser.spans)[:, 0] < 0]] *= -1
        self._step = max(1, _BITS_AT_ONCE // self.width)

    def flags(self, codes: Integers) -> Booleans:
        """Rows × bits."""
        return np.asarray(codes.astype(np.int32)[:, self._owners] >> self._places & 1, np.bool_)

    def queries(self, codes: Integers) -> list[int]:
        blocks = (codes[first : first + self._step] for first in range(0, len(codes), self._step))
        return [query for block in blocks for query in bits.to_masks(bits.pack(self.flags(block)))]

    def codes(self, queries: Sequence[int]) -> Integers:
        codes = np.empty((len(queries), len(self._starts)), np.int64)
        for first in range(0, len(queries), self._step):
            part = queries[first : first + self._step]
            flags = bits.unpack(bits.from_masks(part, self.width), self.width)
            codes[first : first + len(part)] = np.add.reduceat(
                flags * self._weights, self._starts, 1
            )
        return codes
