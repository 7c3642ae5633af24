"""From raw features to the unsigned codes that the SLLP and the hardware read."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hwnet import limits
from hwnet.bits import Integers
from hwnet.dendritic.sllp import whole_number
from hwnet.errors import InputError

MAX_BITS = 16

_FLOAT32 = np.finfo(np.float32)


def top_code(bits: object) -> int:
    count = whole_number(bits, "the number of bits")
    if not 1 <= count <= MAX_BITS:
        raise InputError(f"the number of bits must be from 1 to {MAX_BITS}, not {count}")
    return (1 << count) - 1


@dataclass(frozen=True)
class Quantiser:
    """`code = clip(round((x - offset) * scale), 0, 2**bits - 1)` for each feature.

    The arithmetic is fixed to the bit. x is first rounded to float32. The subtraction and the
    product are two float32 operations, in this order, so that no fused multiply-add can stand in
    for them. `round` takes halves to the even neighbour. In ONNX these are Sub, Mul, Round, Clip
    and then Cast. Every offset is a finite float32 and every scale a positive, normal float32, so
    only NaN gives NaN; infinities and overflows saturate. NaN is an error here.

    >>> Quantiser(4, offsets=(0.0,), scales=(10.0,)).codes([[-3.0], [0.25], [0.7], [1e99]]).T
    array([[ 0,  2,  7, 15]])
    """

    bits: int
    offsets: tuple[float, ...]
    scales: tuple[float, ...]

    def __post_init__(self) -> None:
        offsets, scales = to_float32(self.offsets), to_float32(self.scales)
        if offsets.ndim != 1 or offsets.shape != scales.shape or not len(offsets):
            raise InputError("a quantiser needs features, and one offset and one scale for each")
        limits.FEATURES.check(len(offsets))
        if not np.isfinite([offsets, scales]).all() or scales.min() < _FLOAT32.tiny:
            raise InputError("offsets must be finite, and scales finite and positive, in float32")
        object.__setattr__(self, "bits", top_code(self.bits).bit_length())
        object.__setattr__(self, "offsets", tuple(offsets.tolist()))
        object.__setattr__(self, "scales", tuple(scales.tolist()))

    @classmethod
    def identity(cls, bits: int, features: int) -> Self:
        """For features that are codes already."""
        return cls(bits, (0.0,) * features, (1.0,) * features)

    @property
    def top(self) -> int:
        """The highest code."""
        return top_code(self.bits)

    def codes(self, samples: Any) -> Integers:
        """The codes of raw samples, samples × features."""
        codes: Integers = np.rint(self.positions(samples)).astype(np.int64)
        return codes

    def positions(self, samples: Any) -> NDArray[np.float32]:
        """The codes before rounding."""
        values = to_float32(samples)
        if values.ndim != 2 or values.shape[1] != len(self.offsets):
            raise InputError(
                f"expected rows of {len(self.offsets)} features, not an array of {values.shape}"
            )
        if np.isnan(values).any():
            row, feature = np.argwhere(np.isnan(values))[0]
            raise InputError(f"feature {feature} of row {row} is NaN; fill in missing values first")
        with np.errstate(over="ignore"):
            scaled = (values - to_float32(self.offsets)) * to_float32(self.scales)
        # The bounds are whole numbers, so it makes no difference that clipping comes first.
        return scaled.clip(0, self.top)

    def value(self, feature: int, code: float) -> float:
        """The raw value in the middle of a code's step. Steps meet at `code ± 0.5`."""
        return self.offsets[feature] + code / self.scales[feature]


def to_float32(values: Any) -> NDArray[np.float32]:
    try:
        with np.errstate(over="ignore"):
            return np.asarray(values, np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected an array of numbers: {error}") from None
