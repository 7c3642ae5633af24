"""The three shapes of a set: Boolean rows, rows of 64-bit words, and Python integers (masks).

In each of them, element i is bit i.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Booleans = NDArray[np.bool_]
Words = NDArray[np.uint64]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def word_count(width: int) -> int:
    """At least one, so that no array of words is without columns."""
    return max(1, -(-width // 64))


def pack(rows: Booleans) -> Words:
    count, width = rows.shape
    octets = np.zeros((count, 8 * word_count(width)), np.uint8)
    octets[:, : -(-width // 8)] = np.packbits(rows, axis=1, bitorder="little")
    return octets.view(np.uint64)


def unpack(words: Words, width: int) -> Booleans:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(np.bool_)


def transpose(words: Words, width: int) -> Words:
    """The packed columns of packed rows, made in blocks to bound the memory."""
    block = 4096
    columns = np.zeros((width, word_count(len(words))), np.uint64)
    for start in range(0, len(words), block):
        part = pack(np.ascontiguousarray(unpack(words[start : start + block], width).T))
        columns[:, start // 64 : start // 64 + part.shape[1]] = part
    return columns


def to_masks(words: Words) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in words]


def from_masks(masks: Sequence[int], width: int) -> Words:
    words = word_count(width)
    octets = bytearray().join(mask.to_bytes(8 * words, "little") for mask in masks)
    return np.frombuffer(octets, np.uint64).reshape(len(masks), words)


def to_mask(flags: Booleans) -> int:
    return to_masks(pack(flags[np.newaxis]))[0]


def mask_of(elements: Iterable[int]) -> int:
    mask = 0
    for element in elements:
        mask |= 1 << int(element)
    return mask


def full_mask(width: int) -> int:
    return (1 << width) - 1


def members(mask: int) -> Iterator[int]:
    """The elements of a mask, rising.

    >>> list(members(0b10110))
    [1, 2, 4]
    """
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
