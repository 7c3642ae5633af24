"""A part of the walk that is still to do, as a stack of frames that can be divided."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from hwnet.base import bits
from hwnet.kinds.closure.analysis.kernels.frames import (
    ATTRIBUTES,
    BRANCH_COUNT,
    BRANCHES,
    CELLS,
    COLUMNS,
    INTENT,
    KEYS,
    LENGTH,
    OBJECTS,
    PARENT,
    padded,
)
from hwnet.kinds.closure.analysis.kernels.primitives import LANES, Compiled

_SPARE_WORDS = 4096
_padded: Compiled = padded.py_func  # type: ignore[attr-defined]


class Stack(NamedTuple):
    words: bits.Integers
    top: int

    @classmethod
    def of(cls, frames: list[bits.Integers]) -> Self:
        used = sum(map(len, frames))
        words = aligned(used + 4 * max(map(len, frames)) + _SPARE_WORDS)
        start, distance = 0, 1
        for frame in frames:
            words[start : start + len(frame)] = frame
            words[start + PARENT] = distance
            start, distance = start + len(frame), len(frame)
        return cls(words, used - distance)

    @property
    def branch_count(self) -> int:
        return sum(int(frame[BRANCH_COUNT]) for frame in self.open_frames())

    def with_room(self) -> "Stack":
        """This stack or a larger copy, with room for a child: it is no longer than its parent."""
        has_room = self.top + 2 * self.words[self.top + LENGTH] + LANES <= len(self.words)
        return self if has_room else Stack.of(self.open_frames())

    def give_away(self, intent_words: int) -> "Stack":
        """Takes the later half of the oldest branches out of this stack, and returns them."""
        oldest = self.open_frames()[0]
        other = Stack.of([oldest])
        count = oldest[BRANCH_COUNT]
        kept = count // 2
        branches = oldest[_padded(INTENT + intent_words) + BRANCHES * _padded(oldest[COLUMNS]) :]
        # Branches are taken from the end of the list.
        branches[:kept] = branches[count - kept : count]
        oldest[BRANCH_COUNT], other.words[BRANCH_COUNT] = kept, count - kept
        return other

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

    That column's attribute is -1, as is the padding's, so that its bit lands just before the
    intent, in the fingerprint, which is written afterwards.
    """
    count, lines = len(columns) + 1, columns.shape[1]
    header = np.zeros(_padded(INTENT + bits.word_count(len(columns))), np.int64)
    body = np.zeros((CELLS + lines, _padded(count)), np.int64)
    body[ATTRIBUTES] = -1
    body[ATTRIBUTES, 1:count] = np.arange(len(columns))
    body[KEYS, 1:count] = keys
    everything = bits.from_masks([bits.full_mask(object_count)], object_count)
    body[CELLS:, :count] = np.concatenate([everything, columns]).view(np.int64).T
    header[LENGTH], header[BRANCH_COUNT] = header.size + body.size, 1
    header[COLUMNS], header[OBJECTS] = count, 64 * lines
    return np.concatenate([header, body.ravel()])


def aligned(length: int, make: Callable[..., bits.Integers] = np.empty) -> bits.Integers:
    """Words that start at a cache line, so that no vector straddles two."""
    words = make(length + LANES, np.int64)
    return words[-words.ctypes.data // 8 % LANES :][:length]
