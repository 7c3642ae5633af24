"""An input that two tables share, as one line of integers on which their cells can be compared."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from math import gcd, lcm
from typing import NamedTuple

from hwnet.base.variable import Shown, Variable
from hwnet.kinds.logic.definition.regions import common, merged
from hwnet.kinds.logic.definition.table import Cell
from hwnet.kinds.logic.formats.intervals import End, whole_bounds
from hwnet.kinds.logic.reasoning.pair import is_recoded


class Axis(NamedTuple):
    """`placed` puts a cell of either side on the axis, of which `whole` is compared."""

    variable: Variable
    whole: Cell
    placed: Callable[[Variable, Cell], Cell]
    shown: Callable[[int], Shown]


def axis_of(old: Variable, new: Variable) -> Axis:
    """It holds the values that `Pair` compares, of which there must be some."""
    if not is_recoded(old, new):
        held = common(((old.low, old.high),), ((new.low, new.high),))
        words = tuple(
            one or other for one, other in zip_longest(old.words, new.words, fillvalue="")
        )
        variable = replace(old, words=words if old.words and new.words else ())
        whole = common(held, merged(old.declared + new.declared))
        return Axis(variable, whole, lambda _, cell: cell, partial(_shown_to_both, old, new))
    if old.words and new.words:
        place = partial(_by_words, old)
        return Axis(old, place(new, new.declared), place, old.shown)
    grid = _common_grid(old, new)
    place = partial(_by_amounts, grid)
    return Axis(grid, common(place(old, old.declared), place(new, new.declared)), place, grid.shown)


def _shown_to_both(old: Variable, new: Variable, raw: int) -> Shown:
    """A code without the same word stays a code."""
    if old.shown(raw) == new.shown(raw):
        return old.shown(raw)
    return hex(raw) if old.has_numerals or new.has_numerals else raw


def _by_words(axis: Variable, variable: Variable, cell: Cell) -> Cell:
    words = (word for low, high in cell for word in variable.words[low : high + 1])
    return merged((axis.codes[word],) * 2 for word in words if word in axis.codes)


def _by_amounts(axis: Variable, variable: Variable, cell: Cell) -> Cell:
    bounds = (_bounds(axis, variable, *ends) for ends in cell)
    return merged((first, last) for first, last in bounds if first <= last)


def _bounds(axis: Variable, variable: Variable, *ends: int) -> tuple[int, int]:
    low, high = map(End, sorted(map(variable.amount, ends)))
    first, last = whole_bounds(low, high, axis.scale, axis.offset)
    assert first is not None
    assert last is not None
    return first, last


def _common_grid(old: Variable, new: Variable) -> Variable:
    """The amounts that both types hold, from the least."""
    unit = lcm(*(n.denominator for v in (old, new) for n in (v.scale, v.offset)))
    one, other, gap = (int(n * unit) for n in (old.scale, new.scale, new.offset - old.offset))
    divisor = gcd(one, other)
    # This solves one * raw = gap, modulo other.
    raw = gap // divisor * pow(one // divisor, -1, abs(other) // divisor)
    step = Fraction(lcm(one, other), unit)
    grid = Variable(old.name, scale=step, offset=old.amount(raw))
    firsts, lasts = zip(*(_bounds(grid, v, v.low, v.high) for v in (old, new)), strict=True)
    narrowest = Variable.holding(old.name, 0, min(lasts) - max(firsts))
    return replace(narrowest, scale=step, offset=grid.amount(max(firsts)))
