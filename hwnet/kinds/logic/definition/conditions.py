"""The conditions of a program as plain data, and what they mean."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.variable import Column, Variable


@dataclass(frozen=True)
class Name:
    """A one-bit input, an output or an inner name."""

    name: str


@dataclass(frozen=True)
class Within:
    """`low ≤ Σ factor · input ≤ high`, over the integers. None is an open end."""

    terms: tuple[tuple[Variable, int], ...]
    low: int | None
    high: int | None

    @property
    def reach(self) -> tuple[int, int]:
        """The least and the greatest value of the sum."""
        ends = [sorted((factor * v.low, factor * v.high)) for v, factor in self.terms]
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    @property
    def bounds(self) -> tuple[int, int]:
        """`low` and `high`, drawn in to the sum's reach. They cross if it is never between them."""
        least, most = self.reach
        return (
            least if self.low is None else max(self.low, least),
            most if self.high is None else min(self.high, most),
        )


@dataclass(frozen=True)
class Not:
    operand: "Condition"


@dataclass(frozen=True)
class Count:
    """At least `low` of the operands hold and, unless it is None, at most `high`.

    `and` asks for all of its operands and `or` for one. `true` and `false` ask for 0 and 1 of none.
    """

    operands: tuple["Condition", ...]
    low: int
    high: int | None = None


Condition = Name | Within | Not | Count


def holds(condition: Condition, values: Mapping[str, Column], count: int) -> Booleans:
    """The condition's truth for each of `count` queries."""
    match condition:
        case Name(name):
            return values[name].astype(np.bool_)
        case Not(operand):
            return ~holds(operand, values, count)
        case Count(operands, low, high):
            votes = np.zeros(count, np.int64)
            for operand in operands:
                votes += holds(operand, values, count)
            return _between(votes, low, len(operands) if high is None else high)
        case Within(terms):
            # Python's integers take over where a partial sum could leave int64.
            size = sum(abs(factor) << variable.width for variable, factor in terms)
            total = np.zeros(count, object if size >> 63 else np.int64)
            for variable, factor in terms:
                total += values[variable.name].astype(total.dtype) * factor
            return _between(total, *condition.bounds)
        case _:
            assert_never(condition)


def _between(numbers: Column, low: int, high: int) -> Booleans:
    return np.asarray((numbers >= low) & (numbers <= high), np.bool_)


def leaves(condition: Condition, monotone: bool = True) -> Iterator[tuple[Name | Within, bool]]:
    """Each name and comparison, and whether no `not`, `atmost` or `exactly` stands above it."""
    if isinstance(condition, Not):
        yield from leaves(condition.operand, False)
    elif isinstance(condition, Count):
        for operand in condition.operands:
            yield from leaves(operand, monotone and condition.high is None)
    else:
        yield condition, monotone


def names_in(condition: Condition) -> list[str]:
    """The inputs, outputs and inner names that it reads, each once."""
    found: dict[str, None] = {}
    for leaf, _ in leaves(condition):
        names = [leaf.name] if isinstance(leaf, Name) else [v.name for v, _ in leaf.terms]
        found |= dict.fromkeys(names)
    return list(found)
