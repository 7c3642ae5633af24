"""The conditions of a program as plain data, and what they mean."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import assert_never

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.variable import Column, Variable


@dataclass(frozen=True)
class Name:
    """A one-bit input, an output or an inner name."""

    name: str


@dataclass(frozen=True)
class Bit:
    """One bit of an input's port."""

    variable: Variable
    place: int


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


@dataclass(frozen=True)
class Was:
    """It remembers whether the operand held at the step before."""

    operand: "Condition"


@dataclass(frozen=True)
class Rise:
    """It remembers whether the operand failed at the step before. `fall A` is `rise not A`."""

    operand: "Condition"


@dataclass(frozen=True)
class OnDelay:
    """`operand for steps`. It remembers for how many steps in a row the operand has held."""

    operand: "Condition"
    steps: int


@dataclass(frozen=True)
class OffDelay:
    """`operand within steps`. It remembers how many steps ago the operand held, or 0 for never."""

    operand: "Condition"
    steps: int


@dataclass(frozen=True)
class Since:
    """`operand since start`. It remembers whether it held itself."""

    operand: "Condition"
    start: "Condition"


@dataclass(frozen=True)
class Tally:
    """`low ≤ count(operand, reset) ≤ high`, where None is an open end. It remembers the count."""

    operand: "Condition"
    reset: "Condition"
    low: int
    high: int | None


Temporal = Was | Rise | OnDelay | OffDelay | Since | Tally
Leaf = Name | Bit | Within
Condition = Leaf | Not | Count | Temporal

State = Mapping[Temporal, Integers]
"""What each operator remembers of the earlier steps, for a batch of traces. All start at 0."""


def holds(condition: Condition, values: Mapping[str, Column], count: int, state: State) -> Booleans:
    """The condition's truth for each of `count` queries, or at one step of as many traces."""

    def now(operand: Condition) -> Booleans:
        return holds(operand, values, count, state)

    match condition:
        case Name(name):
            return values[name].astype(np.bool_)
        case Bit(variable, place):
            return (values[variable.name] >> place & 1).astype(np.bool_)
        case Not(operand):
            return ~now(operand)
        case Count(operands, low, high):
            votes = np.zeros(count, np.int64)
            for operand in operands:
                votes += now(operand)
            return _between(votes, low, len(operands) if high is None else high)
        case Was():
            return state[condition] > 0
        case Rise(operand):
            return now(operand) & (state[condition] > 0)
        case OnDelay(operand, steps):
            return now(operand) & (state[condition] >= steps)
        case OffDelay(operand, steps):
            return now(operand) | _between(state[condition], 1, steps)
        case Since(operand, start):
            return now(start) | now(operand) & (state[condition] > 0)
        case Tally(_, _, low, high):
            counted = remembered(condition, values, count, state)
            return counted >= low if high is None else _between(counted, low, high)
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


def remembered(
    operator: Temporal, values: Mapping[str, Column], count: int, state: State
) -> Integers:
    """The operator's state at the next step. No counter stops or wraps."""

    def now(operand: Condition) -> Booleans:
        return holds(operand, values, count, state)

    before = state[operator]
    match operator:
        case Was(operand):
            return now(operand).astype(np.int64)
        case Rise(operand):
            return (~now(operand)).astype(np.int64)
        case OnDelay(operand):
            return np.where(now(operand), before + 1, 0)
        case OffDelay(operand):
            return np.where(now(operand), 1, before + (before > 0))
        case Since():
            return now(operator).astype(np.int64)
        case Tally(operand, reset):
            return np.where(now(reset), 0, before + now(operand))
        case _:
            assert_never(operator)


def horizon(operator: Temporal) -> int:
    """The greatest state that it must tell from those below. All above it act as one of those."""
    match operator:
        case OnDelay(_, steps) | OffDelay(_, steps):
            return steps
        case Tally(_, _, low, high):
            return low if high is None else high + 1
    return 1


def operands_of(condition: Condition) -> tuple[Condition, ...]:
    match condition:
        case Name() | Bit() | Within():
            return ()
        case Count(operands):
            return operands
        case Since(first, second) | Tally(first, second):
            return first, second
    return (condition.operand,)


def temporal_operators(conditions: Iterable[Condition]) -> Iterator[Temporal]:
    """Each comes after those within it. Equal ones come as often as they are written."""
    for condition in conditions:
        yield from temporal_operators(operands_of(condition))
        if isinstance(condition, Temporal):
            yield condition


def leaves(condition: Condition) -> Iterator[Leaf]:
    """Each name, bit and comparison."""
    if isinstance(condition, Leaf):
        yield condition
    for operand in operands_of(condition):
        yield from leaves(operand)


def present_names(condition: Condition, plain: bool = True) -> Iterator[tuple[str, bool]]:
    """Each `Name` that no `was` stands above, and whether only `and`, `or` and `atleast` do."""
    if isinstance(condition, Name):
        yield condition.name, plain
    elif not isinstance(condition, Was):
        plain = plain and isinstance(condition, Count) and condition.high is None
        for operand in operands_of(condition):
            yield from present_names(operand, plain)


def names_in(condition: Condition) -> list[str]:
    """The inputs, outputs and inner names that it reads at any step, each once."""
    found: dict[str, None] = {}
    for leaf in leaves(condition):
        if isinstance(leaf, Within):
            found |= dict.fromkeys(variable.name for variable, _ in leaf.terms)
        else:
            found[leaf.name if isinstance(leaf, Name) else leaf.variable.name] = None
    return list(found)
