"""Whole numbers that depend on a graph's variables, and become gates only when they must.

A number is a weighted sum of atoms. That keeps what gates would hide from a solver: a threshold on
bits is often a plain AND or OR, and two sums of the same terms are equal in any order.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import gcd

from hwnet.base.bits import full_mask, members
from hwnet.base.signature import Type
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, constant
from hwnet.verification.proof.limits import Deadline, Inconclusive, TooLarge

MOST_GATES = 10_000_000


@dataclass(eq=False, slots=True)
class _Atom:
    """A number from 0 to `top`."""

    top: int
    word: Callable[[], Word]
    reaches: Callable[[int], int]
    """For a bound from 1 to `top`."""
    fraction: "tuple[Number, int] | None" = None
    """The dividend and the divisor, if it is a quotient."""


@dataclass(eq=False, slots=True)
class Number:
    """`offset` plus each atom times its factor. It is never outside `low` to `high`."""

    terms: Mapping[_Atom, int]
    offset: int
    low: int
    high: int

    @property
    def form(self) -> Hashable:
        """Numbers of one form are equal."""
        return frozenset(self.terms.items()), self.offset

    def plus(self, amount: int) -> "Number":
        return Number(self.terms, self.offset + amount, self.low + amount, self.high + amount)

    def times(self, factor: int) -> "Number":
        return weighted([(self, factor)])

    def minus(self, other: "Number") -> "Number":
        return weighted([(self, 1), (other, -1)])

    def known_within(self, low: int, high: int) -> "Number":
        low, high = max(low, self.low), min(high, self.high)
        return fixed(low) if low == high else Number(self.terms, self.offset, low, high)


def fixed(value: int) -> Number:
    return Number({}, value, value, value)


def total(numbers: Iterable[Number]) -> Number:
    return weighted((number, 1) for number in numbers)


def weighted(parts: Iterable[tuple[Number, int]]) -> Number:
    terms: dict[_Atom, int] = {}
    offset = low = high = 0
    for number, weight in parts:
        offset += weight * number.offset
        low += weight * (number.low if weight > 0 else number.high)
        high += weight * (number.high if weight > 0 else number.low)
        for atom, factor in number.terms.items():
            terms[atom] = terms.get(atom, 0) + weight * factor
    return _sum({atom: f for atom, f in terms.items() if f}, offset).known_within(low, high)


def _sum(terms: Mapping[_Atom, int], offset: int) -> Number:
    """With the bounds that it would have if its atoms were independent."""
    low = high = offset
    for atom, factor in terms.items():
        if factor > 0:
            high += factor * atom.top
        else:
            low += factor * atom.top
    return Number(terms, offset, low, high)


def _unfolded(number: Number) -> tuple[Number, int] | None:
    """a + ⌊b / d⌋ as ⌊(a d + b) / d⌋, which joins the digits of a long addition again."""
    for atom, factor in reversed(list(number.terms.items())):
        if atom.fraction and factor == 1:
            dividend, divisor = atom.fraction
            rest = number.minus(_sum({atom: 1}, 0))
            return weighted([(rest, divisor), (dividend, 1)]), divisor
    return None


class Arithmetic:
    """Exact, so that nothing overflows but in `wrapped`."""

    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self.graph, self.deadline = graph, deadline
        self._atoms: dict[Hashable, _Atom] = {}

    def check_limits(self) -> None:
        self.deadline.check()
        if len(self.graph.gates) > MOST_GATES:
            raise TooLarge(f"its proof needs more than {MOST_GATES:,} gates")

    def bit(self, literal: int) -> Number:
        if literal <= TRUE:
            return fixed(literal)
        atom = self._plain([literal & ~1])
        return Number({atom: -1}, 1, 0, 1) if literal & 1 else Number({atom: 1}, 0, 0, 1)

    def of_word(self, word: Word, signed: bool = False) -> Number:
        if signed:
            return self.of_word([*word[:-1], word[-1] ^ 1]).plus(-1 << len(word) - 1)
        return self.bit(word[0]) if len(word) == 1 else _sum({self._plain(word): 1}, 0)

    def word(self, number: Number, width: int) -> Word:
        """The lowest bits of its two's complement."""
        word, low = self._above_lowest(number)
        return self.graph.add(word, constant(low, width))[:width]

    def reaches(self, number: Number, bound: int) -> int:
        if not number.low < bound <= number.high:
            return TRUE if bound <= number.low else FALSE
        graph, terms = self.graph, number.terms.items()
        loose = _sum(number.terms, number.offset)
        if len(terms) == 1:
            ((atom, factor),) = terms
            steps = -((loose.low - bound) // abs(factor))
            return atom.reaches(steps) if factor > 0 else atom.reaches(atom.top + 1 - steps) ^ 1
        self.check_limits()
        if fraction := _unfolded(number):
            return self.reaches(fraction[0], bound * fraction[1])
        step = min(map(abs, number.terms.values()))
        if loose.high - step < bound:
            best = {a.reaches(a.top) if factor > 0 else a.reaches(1) ^ 1 for a, factor in terms}
            return graph.all(sorted(best))
        if loose.low + step >= bound:
            better = {a.reaches(1) if factor > 0 else a.reaches(a.top) ^ 1 for a, factor in terms}
            return graph.any(sorted(better))
        word, low = self._above_lowest(number)
        return graph.at_least(word, bound - low)

    def outside(self, number: Number, low: int, high: int) -> int:
        return self.graph.or_(self.reaches(number, low) ^ 1, self.reaches(number, high + 1))

    def nonzero(self, number: Number) -> int:
        return self.outside(number, 0, 0)

    def product(self, first: Number, second: Number) -> Number:
        first, second = sorted((first, second), key=lambda number: number.high - number.low)
        parts = [(second, first.low)]
        if first.low < first.high:
            rows, word = self._from_low(first), self._from_low(second)
            parts.append((first.plus(-first.low), second.low))
            for place, row in enumerate(rows):
                parts.append((self.of_word([self.graph.and_(row, b) for b in word]), 1 << place))
        corners = [a * b for a in (first.low, first.high) for b in (second.low, second.high)]
        return weighted(parts).known_within(min(corners), max(corners))

    def quotient(self, number: Number, divisor: int) -> Number:
        """Rounded down."""
        if divisor < 1 or divisor & divisor - 1:
            raise Inconclusive(f"the divisor {divisor} is no power of two")
        terms = number.terms.items()
        whole = {atom: factor // divisor for atom, factor in terms if not factor % divisor}
        rest = _sum({a: factor for a, factor in terms if a not in whole}, number.offset % divisor)
        result = total([_sum(whole, number.offset // divisor), self._floor(rest, divisor)])
        return result.known_within(number.low // divisor, number.high // divisor)

    def remainder(self, number: Number, divisor: int) -> Number:
        taken = self.quotient(number, divisor).times(divisor)
        return number.minus(taken).known_within(0, divisor - 1)

    def wrapped(self, number: Number, kind: Type) -> Number:
        if kind.low <= number.low and number.high <= kind.high:
            return number
        # It moves in steps, so its bounds may be nearer than they seem.
        step, offset = gcd(*number.terms.values()) or 1, number.offset
        low = number.low + (offset - number.low) % step
        number = number.known_within(low, number.high - (number.high - offset) % step)
        return self.remainder(number.plus(-kind.low), 1 << kind.width).plus(kind.low)

    def greatest(self, numbers: Sequence[Number]) -> Number:
        floor = max(number.low for number in numbers)
        rivals = [number.plus(-floor) for number in numbers if number.high > floor]
        top = max((rival.high for rival in rivals), default=0)
        if len(rivals) == 1 and rivals[0].low == 0:
            return rivals[0].plus(floor)

        def reaches(bound: int) -> int:
            return self.graph.any(sorted({self.reaches(rival, bound) for rival in rivals}))

        def word() -> Word:
            graph, best = self.graph, constant(0, top.bit_length())
            for rival in rivals:
                own = self.word(rival, len(best))
                leads = graph.and_(self.reaches(rival, 0), graph.greater(own, best, False))
                best = graph.select_word(leads, own, best)
            return best

        if top <= 1:
            return self.bit(reaches(1)).plus(floor)
        key = "greatest", frozenset(rival.form for rival in rivals)
        return self._lazy(key, top, word, reaches).plus(floor)

    def least(self, numbers: Sequence[Number]) -> Number:
        return self.greatest([number.times(-1) for number in numbers]).times(-1)

    def clipped(self, number: Number, low: int, high: int) -> Number:
        return self.least([self.greatest([number, fixed(low)]), fixed(high)])

    def first_greatest(self, numbers: Sequence[Number]) -> Number:
        """Its index."""
        graph, top = self.graph, len(numbers) - 1

        @cache
        def word() -> Word:
            best, found, wins = self.greatest(numbers), FALSE, []
            for number in numbers:
                is_best = self.reaches(number.minus(best), 0)
                wins.append(graph.and_(is_best, found ^ 1))
                found = graph.or_(found, is_best)
            return [
                graph.any(won for index, won in enumerate(wins) if index >> place & 1)
                for place in range(top.bit_length())
            ]

        key = "first", tuple(number.form for number in numbers)
        return self._lazy(key, top, word, lambda bound: graph.at_least(word(), bound))

    def _floor(self, number: Number, divisor: int) -> Number:
        low, high = number.low // divisor, number.high // divisor
        shift, factors = divisor.bit_length() - 1, list(number.terms.values())
        if low == high:
            return fixed(low)
        if fraction := _unfolded(number):
            return self.quotient(fraction[0], divisor * fraction[1])
        if len(factors) == 1 and high == low + 1:
            return self.bit(self.reaches(number, high * divisor)).plus(low)
        if factors == [1] and not number.offset:
            return self.of_word(next(iter(number.terms)).word()[shift:])
        dividend = number.plus(-low * divisor)
        return self._lazy(
            ("quotient", dividend.form, divisor),
            high - low,
            lambda: self.word(dividend, shift + (high - low).bit_length())[shift:],
            lambda bound: self.reaches(dividend, bound * divisor),
            (dividend, divisor),
        ).plus(low)

    def _plain(self, word: Word) -> _Atom:
        if (key := tuple(word)) not in self._atoms:
            reaches = cache(partial(self.graph.at_least, word))
            self._atoms[key] = _Atom(full_mask(len(word)), lambda: word, reaches)
        return self._atoms[key]

    def _lazy(
        self,
        key: Hashable,
        top: int,
        word: Callable[[], Word],
        reaches: Callable[[int], int],
        fraction: tuple[Number, int] | None = None,
    ) -> Number:
        if key not in self._atoms:
            self._atoms[key] = _Atom(top, cache(word), cache(reaches), fraction)
        return _sum({self._atoms[key]: 1}, 0).known_within(0, top)

    def _from_low(self, number: Number) -> Word:
        return self.word(number.plus(-number.low), (number.high - number.low).bit_length())

    def _above_lowest(self, number: Number) -> tuple[Word, int]:
        """An unsigned word and a constant that add up to it."""
        self.check_limits()
        columns: dict[int, Word] = {}
        low = number.offset
        for atom, factor in number.terms.items():
            # With its bits inverted, a word counts down from its highest value.
            word = [bit ^ (factor < 0) for bit in atom.word()]
            low += min(0, factor) * full_mask(len(word))
            for shift in members(abs(factor)):
                for place, bit in enumerate(word, shift):
                    columns.setdefault(place, []).append(bit)
        return self.graph.total(columns), low
