"""Resubstitution: a small function of existing signals that is 1 on some boxes and 0 on others.

All outside the boxes is a don't-care.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base import bits
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.groups import LUT_INPUTS

_BEAM = 12


class Divisor(NamedTuple):
    """An existing signal, with the masks of the boxes on all of which it is 1, and 0."""

    cell: Cell
    ones: int
    zeros: int


def resubstitute(circuit: Circuit, divisors: Sequence[Divisor], on: int, off: int) -> Cell:
    """A list of tests, each of one LUT if possible, that settle some boxes of one side in turn.

    `on` and `off` are masks of boxes. Some divisor must part any two of them.
    """
    steps: list[tuple[Cell, bool]] = []
    while on and off:
        options = [
            (_parted(chosen, *sides), chosen, value)
            for chosen in _promising_inputs(divisors, on, off)
            for sides, value in (((on, off), True), ((off, on), False))
        ]
        settled, chosen, value = max(options, key=lambda option: _worth(option[0], on, off))
        if not settled:
            settled, value = on & -on, True
            chosen = _enough_inputs(divisors, settled, off)
        steps.append((_sum_of_products(circuit, chosen, settled, off if value else on), value))
        on, off = on & ~settled, off & ~settled
    result = circuit.constant(bool(on))
    for test, value in reversed(steps):
        result = (
            circuit.any([test, result]) if value else circuit.all([circuit.invert(test), result])
        )
    return result


def _worth(settled: int, on: int, off: int) -> tuple[bool, int]:
    return settled in (on, off), settled.bit_count()


def _promising_inputs(divisors: Sequence[Divisor], on: int, off: int) -> list[list[Divisor]]:
    """A beam search for the inputs of one LUT that part the most pairs of boxes."""
    stride = off.bit_length()
    spread: dict[int, int] = {}

    def pairs(some_on: int, some_off: int) -> int:
        if some_on not in spread:
            spread[some_on] = bits.mask_of(stride * box for box in bits.members(some_on))
        return spread[some_on] * some_off  # a bit for each pair

    parts: dict[int, Divisor] = {}
    for divisor in divisors:
        parted = pairs(divisor.ones & on, divisor.zeros & off) | pairs(
            divisor.zeros & on, divisor.ones & off
        )
        parts.setdefault(parted, divisor)
    beam: dict[int, list[Divisor]] = {pairs(on, off): []}
    for _ in range(LUT_INPUTS):
        grown: dict[int, tuple[int, int]] = {}
        for left in beam:
            for parted in parts:
                grown.setdefault(left & ~parted, (left, parted))
        best = heapq.nsmallest(_BEAM, grown, key=int.bit_count)
        beam = {left: [*beam[grown[left][0]], parts[grown[left][1]]] for left in best}
        if 0 in beam:
            return [beam[0]]
    return list(beam.values())


def _excluded(divisor: Divisor, box: int) -> int:
    """The boxes on which the divisor has the other value than on this one."""
    return divisor.zeros if divisor.ones & box else divisor.ones if divisor.zeros & box else 0


def _parted(chosen: Sequence[Divisor], boxes: int, others: int) -> int:
    """Those of the boxes that the divisors part from all of the others."""
    found = 0
    for place in bits.members(boxes):
        left = others
        for divisor in chosen:
            left &= ~_excluded(divisor, 1 << place)
        found |= (not left) << place
    return found


def _enough_inputs(divisors: Sequence[Divisor], box: int, others: int) -> list[Divisor]:
    chosen = []
    while others:
        chosen.append(
            max(divisors, key=lambda divisor: (_excluded(divisor, box) & others).bit_count())
        )
        assert _excluded(chosen[-1], box) & others, "no divisor parts two boxes"
        others &= ~_excluded(chosen[-1], box)
    return chosen


def _sum_of_products(circuit: Circuit, chosen: Sequence[Divisor], on: int, off: int) -> Cell:
    products = []
    while on:
        box, covered, literals = on & -on, on, []
        for divisor in _enough_inputs(chosen, box, off):
            literals.append(circuit.invert(divisor.cell, not divisor.ones & box))
            covered &= divisor.ones if divisor.ones & box else divisor.zeros
        products.append(circuit.all(literals))
        on &= ~covered
    return circuit.any(products)
