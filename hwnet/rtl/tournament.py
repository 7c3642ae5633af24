"""The first greatest of some counts, by matches of two or three."""

from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base import bits
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.numbers import Number

_THREE_WAY_WIDTHS = (4, 5)
"""Matches of three pay at these widths alone. On wider scores a mapper trades LUTs for depth."""


class _Candidate(NamedTuple):
    score: Cell
    label: Cell


def tournament(circuit: Circuit, numbers: Sequence[Number], lut_size: int) -> tuple[Cell, Cell]:
    """The index of the first greatest number, and whether that number is at least 0."""
    floor = min(offset for _, offset in numbers)
    highest = max(bits.full_mask(word.width) + offset - floor for word, offset in numbers)
    width, label_width = highest.bit_length(), max(1, (len(numbers) - 1).bit_length())
    ways = 3 if lut_size == 6 and width in _THREE_WAY_WIDTHS else 2

    def raised(word: Cell, amount: int) -> Cell:
        if not amount:
            return circuit.widen(word, width)
        return circuit.add(word, circuit.constant(amount, width), width)

    def best(candidates: Sequence[_Candidate]) -> _Candidate:
        if len(candidates) <= ways:
            return _match(circuit, candidates)
        ends = [len(candidates) * part // ways for part in range(ways + 1)]
        return _match(circuit, [best(candidates[ends[i] : ends[i + 1]]) for i in range(ways)])

    score, label = best(
        [
            _Candidate(raised(word, offset - floor), circuit.constant(index, label_width))
            for index, (word, offset) in enumerate(numbers)
        ]
    )
    if max(offset for _, offset in numbers) >= 0 or -floor > highest:
        return label, circuit.constant(-floor <= highest)
    return label, circuit.at_least(score, circuit.constant(-floor, width))


def _match(circuit: Circuit, candidates: Sequence[_Candidate]) -> _Candidate:
    """The first best of up to three. Three bits and their three comparisons just fill a LUT6."""
    if len(candidates) == 1:
        return candidates[0]
    first, second, *rest = candidates
    keeps = circuit.at_least(first.score, second.score)
    if rest:
        first, second = _match(circuit, [first, *rest]), _match(circuit, [second, *rest])
    return _Candidate(*(circuit.select(keeps, *pair) for pair in zip(first, second, strict=True)))
