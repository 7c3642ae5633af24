"""What a model makes of one floating-point input on its way to a whole number.

Two forms cover every value of the input without a circuit for floating point. `Scaled` keeps
arithmetic as a formula, and `Steps` tabulates what follows from comparisons with constants.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.numbers import Number

Array = NDArray[np.generic]
Floats = NDArray[np.floating]
Operation = tuple[str, float]

_RISING: dict[str, Callable[..., Floats]] = {
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Max": np.maximum,
    "Min": np.minimum,
    "Round": lambda values, _: np.rint(values),
    "Cast": lambda values, _: values.astype(np.float32),
}
_NEUTRAL = ("Sub", 0.0), ("Mul", 1.0)


@dataclass(frozen=True, eq=False)
class Feature:
    """`code` gives the whole number that a value is known to be, or raises."""

    dtype: type[np.floating]
    is_nan: Number
    reaches: Callable[[np.floating], Number]
    """Whether it is at least that, which NaN is not."""
    code: "Callable[[Scaled | Steps], Number]"


@dataclass(frozen=True, eq=False)
class Scaled:
    """The input after some operations, clipped to `marks[:2]`. A NaN gives `marks[2]`.

    No operation falls as its operand rises, so clipping before one is clipping after it.
    """

    feature: Feature
    operations: tuple[Operation, ...]
    marks: Floats

    @classmethod
    def raw(cls, feature: Feature) -> Self:
        return cls(feature, (), np.array([-np.inf, np.inf, np.nan], feature.dtype))

    @property
    def is_raw(self) -> bool:
        return not self.operations and self.has_marks(-np.inf, np.inf, np.nan)

    def has_marks(self, low: float, high: float, at_nan: float) -> bool:
        return np.array_equal(self.marks, [low, high, at_nan], equal_nan=True)

    def after(self, name: str, operand: float = 0.0) -> Self:
        if name not in _RISING or not np.isfinite(operand) or (name == "Mul" and operand <= 0):
            raise Inconclusive(f"{name} by {operand} is not supported on a floating-point input")
        with np.errstate(all="ignore"):
            marks = _RISING[name](self.marks, self.marks.dtype.type(operand))
        if name in ("Max", "Min") or (name, operand) in _NEUTRAL:
            return replace(self, marks=marks)
        return type(self)(self.feature, (*self.operations, (name, operand)), marks)

    def with_nan_as(self, value: float) -> Self:
        return replace(self, marks=np.array([*self.marks[:2], value], self.marks.dtype))


@dataclass(frozen=True, eq=False)
class Steps:
    """Each value holds from its point to just below the next. The points are -∞, …, NaN."""

    feature: Feature
    points: Floats
    values: Array

    @classmethod
    def is_nan(cls, feature: Feature) -> Self:
        return cls(feature, np.array([-np.inf, np.nan], feature.dtype), np.array([False, True]))

    @property
    def ends(self) -> Floats:
        """The last input of each step, without NaN's."""
        with np.errstate(all="ignore"):
            below = np.nextafter(self.points[1:-1], self.feature.dtype(-np.inf))
        return np.append(below, self.feature.dtype(np.inf))

    def at(self, points: Floats) -> Array:
        return self.values[np.searchsorted(self.points, points, "right") - 1]


def rank_of(value: np.floating) -> int:
    """Its place among the floats of its type. Both zeros have place 0."""
    return int(np.sign(value)) * int(np.abs(value).view(f"i{value.itemsize}"))


def of_rank(rank: int, dtype: type[np.floating]) -> float:
    highest = dtype(np.inf)
    size = np.array(min(abs(rank), rank_of(highest)), f"i{highest.itemsize}")
    return float(size.view(dtype)) * (-1 if rank < 0 else 1)


def tabulated(function: Callable[..., Array], operands: Sequence[Scaled | Steps | Array]) -> Steps:
    """The function must be a comparison if an operand is the input itself."""
    varying = [each for each in operands if not isinstance(each, np.ndarray)]
    feature = varying[0].feature
    if any(each.feature is not feature for each in varying):
        raise Inconclusive("it combines floating-point inputs before they are codes")
    found = [Steps.is_nan(feature).points, *(x.points for x in varying if isinstance(x, Steps))]
    with np.errstate(all="ignore"):
        if any(isinstance(each, Scaled) for each in varying):
            for other in operands:
                if not isinstance(other, Scaled):
                    edges = np.ravel(other.values if isinstance(other, Steps) else other)
                    found += edges.astype(feature.dtype), np.nextafter(edges, feature.dtype(np.inf))
        points = np.unique(np.concatenate(found))
        columns = (
            points if isinstance(x, Scaled) else x.at(points) if isinstance(x, Steps) else x
            for x in operands
        )
        return Steps(feature, points, function(*columns))
