"""A part of the walk that is still to do, as a stack of frames that can be divided."""

from typing import NamedTuple, Self

import numpy as np

from hwnet import bits
from hwnet.fca.kernels import descent
from hwnet.fca.kernels.descent import BRANCH_COUNT, INTENT, LENGTH, PARENT
from hwnet.fca.kernels.primitives import LANES

_SPARE_WORDS = 4096


class Stack(NamedTuple):
    words: bits.Integers
    top: int

    @classmethod
    def of(cls, frames: list[bits.Integers]) -> Self:
        used = sum(map(len, frames))
        words = _aligned(used + 4 * max(map(len, frames)) + _SPARE_WORDS)
        start, distance = 0, 1
        for frame in frames:
            words[start : start + len(frame)] = frame
            words[start + PARENT] = distance
            start, distance = start + len(frame), len(frame)
        return cls(words, used - distance)

    @property
    def has_room(self) -> bool:
        """Whether the next frame surely fits: it is no longer than its parent."""
        return bool(self.top + 2 * self.words[self.top + LENGTH] <= len(self.words))

    def open_frames(self) -> list[bits.Integers]:
        """The frames that have branches left, the oldest first."""
        frames, start = [], self.top
        while start >= 0:
            if self.words[start + BRANCH_COUNT]:
                frames.append(self.words[start : start + self.words[start + LENGTH]])
            start -= int(self.words[start + PARENT])
        return frames[::-1]


def first_frame(columns: bits.Words, object_count: int, keys: bits.Integers) -> bits.Integers:
    """A frame above the top concept: its one branch is a full column, put before the others.

    That column's attribute is -1, so that its bit lands in the header, where it is overwritten.
    """
    count, lines = len(columns) + 1, columns.shape[1]
    stride = count + -count % LANES
    header_length = INTENT + bits.word_count(len(columns))
    header = np.zeros(header_length + -header_length % LANES, np.int64)
    body = np.zeros((descent.CELLS + lines, stride), np.int64)
    body[descent.ATTRIBUTES] = -1
    body[descent.ATTRIBUTES, 1:count] = np.arange(len(columns))
    body[descent.KEYS, 1:count] = keys
    body[descent.SUPPORTS, 0] = object_count
    everything = bits.from_masks([bits.full_mask(object_count)], object_count)
    body[descent.CELLS :, :count] = np.concatenate([everything, columns]).view(np.int64).T
    header[LENGTH], header[BRANCH_COUNT] = header.size + body.size, 1
    header[descent.COLUMNS], header[descent.LINES] = count, lines
    return np.concatenate([header, body.ravel()])


def _aligned(length: int) -> bits.Integers:
    """Words that start at a cache line, so that no vector straddles two."""
    words = np.empty(length + LANES, np.int64)
    return words[-words.ctypes.data // 8 % LANES :][:length]
