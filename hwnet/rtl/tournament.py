"""The first greatest of some counts, by matches of two or three."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from hwnet.base import bits
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Goal
from hwnet.rtl.numbers import Number

_THREE_WAY_WIDTHS = (4, 5, 6)
"""Matches of three pay at these widths alone."""
_WIDEST_IN_GATES = 6
"""Wider scores are compared by the operator, for which synthesis has carry chains."""

Comparator = Callable[[Cell, Cell], Cell]


class _Candidate(NamedTuple):
    score: Cell
    label: Cell
    leads: Cell
    """Whether it is the margin ahead of all that it has beaten."""


def tournament(
    circuit: Circuit, numbers: Sequence[Number], goal: Goal, margin: int = 0
) -> tuple[Cell, Cell]:
    """The index of the first greatest number, and whether it is at least 0 and a margin ahead."""
    floor = min(offset for _, offset in numbers)
    highest = max(bits.full_mask(word.width) + offset - floor for word, offset in numbers)
    width, label_width = highest.bit_length(), max(1, (len(numbers) - 1).bit_length())
    ways = 3 if goal.lut_size == 6 and width in _THREE_WAY_WIDTHS and not margin else 2
    in_gates = width <= _WIDEST_IN_GATES and not goal.pipelined
    at_least = partial(_at_least_in_gates, circuit) if in_gates else circuit.at_least

    def raised(word: Cell, amount: int) -> Cell:
        if not amount:
            return circuit.widen(word, width)
        return circuit.add(word, circuit.constant(amount, width), width)

    def best(candidates: Sequence[_Candidate]) -> _Candidate:
        if len(candidates) > ways:
            ends = [len(candidates) * part // ways for part in range(ways + 1)]
            candidates = [best(candidates[start:stop]) for start, stop in pairwise(ends)]
        return _match(circuit, at_least, candidates, margin)

    always = circuit.constant(True)
    score, label, leads = best(
        [
            _Candidate(raised(word, offset - floor), circuit.constant(index, label_width), always)
            for index, (word, offset) in enumerate(numbers)
        ]
    )
    if max(offset for _, offset in numbers) >= 0 or -floor > highest:
        fires = circuit.constant(-floor <= highest)
    else:
        fires = circuit.at_least(score, circuit.constant(-floor, width))
    return label, circuit.all([fires, leads]) if margin else fires


def _at_least_in_gates(circuit: Circuit, one: Cell, other: Cell) -> Cell:
    """A ripple from the lowest bits, which are the first to be counted."""
    reached = circuit.constant(True)
    for own, lacking in zip(
        circuit.bits(one), map(circuit.invert, circuit.bits(other)), strict=True
    ):
        holds = circuit.all([circuit.any([own, lacking]), reached])
        reached = circuit.any([circuit.all([own, lacking]), holds])
    return reached


def _match(
    circuit: Circuit, at_least: Comparator, candidates: Sequence[_Candidate], margin: int = 0
) -> _Candidate:
    """The first best of up to three. Three bits and their three comparisons just fill a LUT6."""
    if len(candidates) == 1:
        return candidates[0]
    first, second, *rest = candidates
    keeps = at_least(first.score, second.score)
    if rest:
        first, second = (_match(circuit, at_least, [one, *rest]) for one in (first, second))
    leads = first.leads
    if margin:
        leads = circuit.any(
            circuit.all([one.leads, _is_ahead(circuit, one.score, other.score, margin)])
            for one, other in ((first, second), (second, first))
        )
    score = circuit.select(keeps, first.score, second.score)
    return _Candidate(score, circuit.select(keeps, first.label, second.label), leads)


def _is_ahead(circuit: Circuit, one: Cell, other: Cell, margin: int) -> Cell:
    width = (bits.full_mask(other.width) + margin).bit_length()
    bar = circuit.add(other, circuit.constant(margin, width), width)
    return circuit.at_least(circuit.widen(one, width), bar)
