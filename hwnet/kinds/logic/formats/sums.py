"""Sums in exact units, and their comparisons as conditions on raw integers."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

from hwnet.base.variable import Exact, Variable
from hwnet.kinds.logic.definition.conditions import Bit, Condition, Count, Not, Within
from hwnet.kinds.logic.formats.intervals import End, whole_bounds


@dataclass(frozen=True, eq=False)
class Absolute:
    inner: "Sum"


Term = Variable | Bit | Absolute
"""A variable stands for its raw integer."""


@dataclass(frozen=True)
class Sum:
    factors: dict[Term, Exact]
    constant: Exact = 0

    @property
    def cases(self) -> int:
        """At most how often a comparison of it must tell two cases apart."""
        others = (term for term in self.factors if not isinstance(term, Variable))
        return sum(1 + (term.inner.cases if isinstance(term, Absolute) else 0) for term in others)

    @property
    def counts_bits(self) -> bool:
        are_bits = all(isinstance(term, Bit) for term in self.factors)
        return are_bits and len(set(self.factors.values())) == 1

    @property
    def is_plain(self) -> bool:
        """Whether it is made of whole numbers and inputs without a scale."""
        return all(n.denominator == 1 for n in (self.constant, *self.factors.values())) and all(
            isinstance(term, Variable) and not term.is_scaled for term in self.factors
        )

    @property
    def step(self) -> Fraction:
        """The greatest number of which every factor is a multiple."""
        numerator = gcd(*(factor.numerator for factor in self.factors.values())) or 1
        return Fraction(numerator, lcm(*(factor.denominator for factor in self.factors.values())))


def combined(parts: Iterable[tuple[Exact, Sum]]) -> Sum:
    """The parts added up, each times its factor."""
    factors: dict[Term, Exact] = {}
    constant: Exact = 0
    for scale, part in parts:
        constant += scale * part.constant
        for term, factor in part.factors.items():
            factors[term] = factors.get(term, 0) + scale * factor
    return Sum({term: factor for term, factor in factors.items() if factor}, constant)


def bounded(total: Sum, low: End | None, high: End | None) -> Condition:
    """That the sum lies between the ends."""
    term = next((term for term in total.factors if not isinstance(term, Variable)), None)
    if term is None:
        step = 1 if total.is_plain else total.step
        terms = ((v, f) for v, f in total.factors.items() if isinstance(v, Variable))
        whole = tuple((variable, int(factor // step)) for variable, factor in terms)
        return Within(whole, *whole_bounds(low, high, step, total.constant))

    factor = total.factors[term]
    if total.counts_bits:
        votes = tuple(bit for bit in total.factors if isinstance(bit, Bit))
        fewest, most = whole_bounds(low, high, factor, total.constant)
        fewest, most = max(fewest or 0, 0), len(votes) if most is None else min(most, len(votes))
        return Count(votes, fewest, most) if fewest <= most else Count((), 1)
    rest = combined([(1, total), (-factor, Sum({term: 1}))])
    test: Condition
    if isinstance(term, Bit):
        test, values = term, (Sum({}, 1), Sum({}, 0))
    elif rest.factors:
        test, values = bounded(term.inner, End(0), None), (term.inner, combined([(-1, term.inner)]))
    else:
        ends = [
            end and End(Fraction(end.number - rest.constant) / factor, end.is_open)
            for end in (low, high)
        ]
        return _sized(term.inner, *(ends if factor > 0 else ends[::-1]))
    then, otherwise = (bounded(combined([(1, rest), (factor, v)]), low, high) for v in values)
    return Count((Count((test, then), 2), Count((Not(test), otherwise), 2)), 1)


def _sized(inner: Sum, low: End | None, high: End | None) -> Condition:
    """That the absolute value lies between the ends. One range serves where it can."""

    def mirrored(end: End | None) -> End | None:
        return end and End(-end.number, end.is_open)

    if low is None or low.number < 0 or low == End(0):
        return bounded(inner, mirrored(high), high)
    if high is None:
        below = End(low.number, not low.is_open)
        return Not(bounded(inner, mirrored(below), below))
    return Count((bounded(inner, low, high), bounded(inner, mirrored(high), mirrored(low))), 1)
