"""From raw features to the integer codes that a classifier and the hardware read."""

import operator
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hwnet.base import limits
from hwnet.base.bits import Integers
from hwnet.base.errors import InputError

MAX_BITS = 16
MAX_INPUT_BITS = 24
"""float32, which the ONNX file takes, holds whole numbers exactly up to this width."""

_FLOAT32 = np.finfo(np.float32)
_Float = TypeVar("_Float", bound=np.floating)


def top_code(bits: object) -> int:
    count = whole_number(bits, "the number of bits")
    if not 1 <= count <= MAX_BITS:
        raise InputError(f"the number of bits must be from 1 to {MAX_BITS}, not {count}")
    return (1 << count) - 1


def span_of(name: object) -> tuple[int, int]:
    """The lowest and the highest value of a type.

    >>> span_of("u8"), span_of("s12")
    ((0, 255), (-2048, 2047))
    """
    match = re.fullmatch(r"([us])([1-9][0-9]?)", name) if isinstance(name, str) else None
    if not match or int(match[2]) > MAX_INPUT_BITS:
        raise InputError(
            f"an input's type is uN or sN with N from 1 to {MAX_INPUT_BITS}, not {name!r}"
        )
    count = 1 << int(match[2])
    low = -count // 2 if match[1] == "s" else 0
    return low, low + count - 1


def outside(column: ArrayLike, type_name: str) -> NDArray[np.bool_]:
    """Where a value is there, and is not one of the type."""
    low, high = span_of(type_name)
    column = np.asarray(column, np.float64)
    return np.asarray((column < low) | (column > high) | (column > np.floor(column)))


@dataclass(frozen=True)
class Quantiser:
    """`code = clip(round((x - offset) * scale), 0, 2**bits - 1)` for each feature.

    The arithmetic is fixed to the bit. x is first rounded to float32. The subtraction and the
    product are two float32 operations, in this order, so that no fused multiply-add can stand in
    for them. `round` takes halves to the even neighbour. In ONNX these are Sub, Mul, Round, Clip
    and then Cast. Every offset is a finite float32 and every scale a positive, normal float32, so
    only NaN gives NaN; infinities and overflows saturate.

    `types`, `missing` and `edges` are empty, or have an entry or None for each feature.

    >>> Quantiser(4, offsets=(0.0,), scales=(10.0,)).codes([[-3.0], [0.25], [0.7], [1e99]]).T
    array([[ 0,  2,  7, 15]])
    """

    bits: int
    offsets: tuple[float, ...]
    scales: tuple[float, ...]
    types: tuple[str | None, ...] = ()
    """A type such as "s12" makes the code the value itself, clipped to that type."""
    missing: tuple[int | None, ...] = ()
    """The code of NaN, which is otherwise an error."""
    edges: tuple[tuple[float, ...] | None, ...] = ()
    """Rising values. The code, of an unsigned type, is the number of them that are ≤ x."""
    double: bool = False
    """Whether edges are float64, and are compared with x before it is rounded to float32."""
    double_input: bool = False
    """Whether the ONNX file takes float64, since float32 is too coarse for the edges."""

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
        readers: dict[str, Callable[[Any], object]] = {
            "types": str,
            "missing": lambda code: whole_number(code, "the code of a missing value"),
            "edges": self._rising,
        }
        if self.double_input and not self.double:
            raise InputError("an input of float64 needs edges of float64")
        for name, read in readers.items():
            entries = tuple(None if entry is None else read(entry) for entry in getattr(self, name))
            if len(entries) not in (0, len(offsets)):
                raise InputError(f"a quantiser's {name} must have an entry for each feature")
            object.__setattr__(self, name, entries if set(entries) - {None} else ())
        for feature, (low, high) in enumerate(self.spans):
            missing, edges = self.missing_code(feature), self.edges_of(feature)
            if missing is not None and not low <= missing <= high:
                raise InputError(f"the code of a missing value must be from {low} to {high}")
            if self.type_of(feature) and (offsets[feature], scales[feature]) != (0, 1):
                raise InputError("a feature with a type has the offset 0 and the scale 1")
            if edges is not None and not (self.type_of(feature) and low == 0 <= len(edges) <= high):
                raise InputError("a feature with edges needs an unsigned type that can count them")

    @classmethod
    def identity(cls, bits: int, features: int) -> Self:
        """For features that are codes already."""
        return cls(bits, (0.0,) * features, (1.0,) * features)

    @property
    def dtype(self) -> type[np.floating]:
        return np.float64 if self.double else np.float32

    @property
    def input_dtype(self) -> type[np.floating]:
        """That of the ONNX file's input."""
        return np.float64 if self.double_input else np.float32

    def floats(self, samples: ArrayLike) -> NDArray[np.floating]:
        """Raw values, as precise as this quantiser reads them."""
        return to_floats(samples, self.dtype)

    def input_edges(self, feature: int) -> NDArray[np.floating]:
        """For each edge, the least value that reaches it among those that the ONNX file takes."""
        return rounded_up(self.edges_of(feature) or (), self.input_dtype)

    def edge_text(self, edge: float) -> str:
        """With enough digits to give the same edge again."""
        return repr(edge).removesuffix(".0") if self.double else f"{edge:.9g}"

    def _rising(self, edges: ArrayLike) -> tuple[float, ...]:
        values = self.floats(edges)
        if values.ndim != 1 or not np.isfinite(values).all() or (values[1:] <= values[:-1]).any():
            raise InputError(f"a feature's edges must be finite and must rise, in {values.dtype}")
        return tuple(values.tolist())

    @property
    def top(self) -> int:
        """The highest code of a feature without a type."""
        return top_code(self.bits)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Each feature's lowest and highest code."""
        names = map(self.type_of, range(len(self.offsets)))
        return [(0, self.top) if name is None else span_of(name) for name in names]

    @cached_property
    def widths(self) -> list[int]:
        """The bits of each feature's code."""
        return [(high - low).bit_length() for low, high in self.spans]

    def type_of(self, feature: int) -> str | None:
        return self.types[feature] if self.types else None

    def missing_code(self, feature: int) -> int | None:
        return self.missing[feature] if self.missing else None

    def edges_of(self, feature: int) -> tuple[float, ...] | None:
        return self.edges[feature] if self.edges else None

    def is_raw(self, feature: int) -> bool:
        """Whether the core takes the feature as it is, a whole number of its type."""
        return self.type_of(feature) is not None and self.edges_of(feature) is None

    def of_feature(self, feature: int) -> Self:
        """The quantiser of one feature alone."""
        one = slice(feature, feature + 1)
        parts = self.types[one], self.missing[one], self.edges[one], self.double
        return type(self)(self.bits, self.offsets[one], self.scales[one], *parts)

    def plain(self) -> dict[str, Any]:
        """The fields that are not empty, as keywords that make this quantiser again."""
        return {name: value for name, value in asdict(self).items() if value}

    def codes(self, samples: ArrayLike) -> Integers:
        """The codes of raw samples, samples × features."""
        codes: Integers = np.rint(self.positions(samples)).astype(np.int64)
        return codes

    def positions(self, samples: ArrayLike) -> NDArray[np.float32]:
        """The codes before rounding."""
        values = self.floats(samples)
        if values.ndim != 2 or values.shape[1] != len(self.offsets):
            raise InputError(
                f"expected rows of {len(self.offsets)} features, not an array of {values.shape}"
            )
        with np.errstate(over="ignore"):
            scaled = (to_float32(values) - to_float32(self.offsets)) * to_float32(self.scales)
        for feature, edges in enumerate(self.edges):
            if edges is not None:
                scaled[:, feature] = np.searchsorted(
                    self.floats(edges), values[:, feature], "right"
                )
        # The bounds are whole numbers, so it makes no difference that clipping comes first.
        scaled.clip(*to_float32(self.spans).T, out=scaled)
        if (gaps := np.isnan(values)).any():
            np.copyto(scaled, to_float32(self.missing or None), where=gaps)
            if np.isnan(scaled).any():
                row, feature = np.argwhere(np.isnan(scaled))[0]
                raise InputError(
                    f"feature {feature} of row {row} is NaN; fill in missing values first"
                )
        return scaled

    def value(self, feature: int, code: float) -> float:
        """The raw value in the middle of a code's step. Steps meet at `code ± 0.5`."""
        if not (edges := self.edges_of(feature)):
            return self.offsets[feature] + code / self.scales[feature]
        # The open steps at both ends are taken to be as wide as the others' mean.
        step = (edges[-1] - edges[0]) / len(edges) or max(1.0, abs(edges[0]))
        inner = min(max(code, 0.5), len(edges) - 0.5)
        return float(np.interp(inner - 0.5, range(len(edges)), edges)) + (code - inner) * step


def to_floats(values: ArrayLike, dtype: type[_Float]) -> NDArray[_Float]:
    try:
        with np.errstate(over="ignore"):
            return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected an array of numbers: {error}") from None


def to_float32(values: Any) -> NDArray[np.float32]:
    return to_floats(values, np.float32)


def rounded_up(values: ArrayLike, dtype: type[_Float]) -> NDArray[_Float]:
    """The least numbers of this type that are no smaller."""
    nearest = to_floats(values, dtype)
    with np.errstate(over="ignore"):
        return np.where(nearest < np.asarray(values), np.nextafter(nearest, np.inf), nearest)


def least_reaching(
    reaches: Callable[[NDArray[_Float]], NDArray[np.bool_]], count: int, dtype: type[_Float]
) -> NDArray[_Float]:
    """For so many tests that only turn true as a number rises, the least finite one that passes."""

    def at(ranks: Integers) -> NDArray[_Float]:
        """The order of floats is that of their sign and bits."""
        sizes: NDArray[_Float] = np.abs(ranks).astype(f"i{dtype().itemsize}").view(dtype)
        return np.where(ranks < 0, -sizes, sizes)

    largest = int(np.finfo(dtype).max.view(f"i{dtype().itemsize}"))
    low, high = np.full(count, -largest), np.full(count, largest)
    for _ in range(np.finfo(dtype).bits):
        middle = (low & high) + ((low ^ high) >> 1)  # the sum could overflow
        reached = reaches(at(middle))
        low = np.where(reached, low, np.minimum(middle + 1, high))
        high = np.where(reached, middle, high)
    return at(high)


def whole_number(value: object, what: str) -> int:
    """A Python integer, because arithmetic on numpy's small types wraps."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise InputError(f"{what} must be a whole number, not {value!r}")
    return operator.index(value)
