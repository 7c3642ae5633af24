"""The bare shape of a concept lattice, in the one order that every method must produce."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwnet.base import bits
from hwnet.base.errors import LimitError

Indices = NDArray[np.int32]

_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Hasse(NamedTuple):
    """Closed sets in lectic order, and their cover relation."""

    sets: bits.Words
    edges: Indices
    """Pairs (larger set, smaller set), by rising second and then by falling first index."""


class TooManyConcepts(LimitError):
    def __init__(self, most: int) -> None:
        super().__init__(
            f"the lattice has more than {most:,} concepts; keep only the frequent ones with "
            "--min-support, or raise --max-concepts"
        )


def lectic_key(row: bits.Words) -> bytes:
    """Of two sets, the one that has the first element in which they differ sorts last."""
    return row.tobytes().translate(_MIRRORED_BYTES)


def from_covers(covers: Mapping[int, Sequence[int]], width: int) -> Hasse:
    """From each closed set's mask, with the masks of the closed sets next above it in size."""
    masks = list(covers)
    sets = bits.from_masks(masks, width)
    order = sorted(range(len(masks)), key=lambda index: lectic_key(sets[index]))
    number_of = {masks[index]: number for number, index in enumerate(order)}
    edges = [
        (larger, number)
        for mask, number in number_of.items()
        for larger in sorted((number_of[cover] for cover in covers[mask]), reverse=True)
    ]
    return Hasse(sets[order], np.array(edges, np.int32).reshape(-1, 2))
