"""How a committee's one score becomes a quantity."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.base.quantiser import whole_number

MAX_VALUE_BITS = 24


def checked_bits(bits: object) -> int:
    if not 1 <= (count := whole_number(bits, "the output's width")) <= MAX_VALUE_BITS:
        raise InputError(f"the output has from 1 to {MAX_VALUE_BITS} bits, not {count}")
    return count


def finest_scale(size: float) -> float:
    """Among predictions up to that size, steps of this scale stay apart in float64."""
    return 16 * math.ulp(size)


@dataclass(frozen=True)
class Readout:
    """`value = clip(score >> shift, 0, 2**bits - 1)`, which stands for `value * scale + offset`.

    >>> Readout(3, shift=1, scale=0.5, offset=10).predictions(np.array([[-9], [5], [99]])).tolist()
    [10.0, 11.0, 13.5]
    """

    bits: int
    shift: int
    scale: float
    offset: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "bits", checked_bits(self.bits))
        if not 0 <= whole_number(self.shift, "the output's shift") <= MAX_VALUE_BITS:
            raise InputError(f"the output's shift must be from 0 to {MAX_VALUE_BITS}")
        try:
            scale, offset = float(self.scale), float(self.offset)
        except OverflowError:
            scale = offset = math.inf
        size = abs(offset) + scale * self.top
        if not (math.isfinite(size) and scale >= finest_scale(size) / 4):
            raise InputError("the output needs a finite offset, and a scale that adds to it")
        object.__setattr__(self, "scale", scale)
        object.__setattr__(self, "offset", offset)

    @property
    def top(self) -> int:
        return (1 << self.bits) - 1

    def values(self, scores: Integers) -> Integers:
        """The core's field, from rows × one score."""
        values: Integers = (scores[:, 0] >> self.shift).clip(0, self.top)
        return values

    def predictions(self, scores: Integers) -> NDArray[np.float64]:
        return self.values(scores) * self.scale + self.offset

    @property
    def formula(self) -> str:
        return f"value * {self.scale!r} {'-' if self.offset < 0 else '+'} {abs(self.offset)!r}"

    def __str__(self) -> str:
        score = f"floor(score / {1 << self.shift})" if self.shift else "the score"
        return f"value is {score}, kept within 0 to {self.top}. The prediction is {self.formula}"
