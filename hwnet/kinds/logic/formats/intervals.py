"""Comparisons of exact numbers, as bounds on whole ones. Cells and conditions share them."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from hwnet.base.variable import Exact


class End(NamedTuple):
    number: Exact
    is_open: bool = False


RELATIONS: dict[str, Callable[[Exact], tuple[End | None, End | None]]] = {
    "<": lambda number: (None, End(number, True)),
    "<=": lambda number: (None, End(number)),
    "==": lambda number: (End(number), End(number)),
    ">=": lambda number: (End(number), None),
    ">": lambda number: (End(number, True), None),
}


def whole_bounds(
    low: End | None, high: End | None, scale: Exact, offset: Exact
) -> tuple[int | None, int | None]:
    """The least and the greatest whole i for which `i * scale + offset` is between the ends.

    >>> whole_bounds(End(1, True), End(Fraction("2.25")), Fraction("0.1"), 0)
    (11, 22)
    """
    first = last = None
    if scale < 0:
        low, high = high, low
    if low:
        raw = Fraction(low.number - offset) / scale
        first = floor(raw) + 1 if low.is_open else ceil(raw)
    if high:
        raw = Fraction(high.number - offset) / scale
        last = ceil(raw) - 1 if high.is_open else floor(raw)
    return first, last
