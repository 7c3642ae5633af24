"""The count of faults, for any kind of source."""

from typing import NamedTuple


class Tally(NamedTuple):
    """`faults` change the function, and the first `vectors` vectors catch `caught` of them."""

    caught: int
    faults: int
    vectors: int
    sampled: bool
    """Whether the faults are a random sample of all."""
