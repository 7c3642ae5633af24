"""A small function that is 1 on some boxes and 0 on others, and anything outside them."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base import bits
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.groups import LUT_INPUTS

_BEAM = 12


class Clue(NamedTuple):
    """A signal, with the masks of the boxes on all of which it is 1, and 0."""

    cell: Cell
    ones: int
    zeros: int


def separating(circuit: Circuit, clues: Sequence[Clue], on: int, off: int) -> Cell:
    """A list of tests, each of one LUT if possible, that settle some boxes of one side in turn.

    `on` and `off` are masks of boxes. Some clue must part any two of them.
    """
    steps: list[tuple[Cell, bool]] = []
    while on and off:
        options = [
            (_parted(chosen, *sides), chosen, value)
            for chosen in _promising_inputs(clues, on, off)
            for sides, value in (((on, off), True), ((off, on), False))
        ]
        settled, chosen, value = max(options, key=lambda option: _worth(option[0], on, off))
        if not settled:
            settled, value = on & -on, True
            chosen = _enough_inputs(clues, settled, off)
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


def _promising_inputs(clues: Sequence[Clue], on: int, off: int) -> list[list[Clue]]:
    """A beam search for the inputs of one LUT that part the most pairs of boxes."""
    stride = off.bit_length()
    spread: dict[int, int] = {}

    def pairs(some_on: int, some_off: int) -> int:
        if some_on not in spread:
            spread[some_on] = bits.mask_of(stride * box for box in bits.members(some_on))
        return spread[some_on] * some_off  # a bit for each pair

    parts: dict[int, Clue] = {}
    for clue in clues:
        parted = pairs(clue.ones & on, clue.zeros & off) | pairs(clue.zeros & on, clue.ones & off)
        parts.setdefault(parted, clue)
    beam: dict[int, list[Clue]] = {pairs(on, off): []}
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


def _excluded(clue: Clue, box: int) -> int:
    """The boxes on which the clue has the other value than on this one."""
    return clue.zeros if clue.ones & box else clue.ones if clue.zeros & box else 0


def _parted(chosen: Sequence[Clue], boxes: int, others: int) -> int:
    """Those of the boxes that the clues part from all of the others."""
    found = 0
    for place in bits.members(boxes):
        left = others
        for clue in chosen:
            left &= ~_excluded(clue, 1 << place)
        found |= (not left) << place
    return found


def _enough_inputs(clues: Sequence[Clue], box: int, others: int) -> list[Clue]:
    chosen = []
    while others:
        chosen.append(max(clues, key=lambda clue: (_excluded(clue, box) & others).bit_count()))
        assert _excluded(chosen[-1], box) & others, "no clue parts two boxes"
        others &= ~_excluded(chosen[-1], box)
    return chosen


def _sum_of_products(circuit: Circuit, chosen: Sequence[Clue], on: int, off: int) -> Cell:
    products = []
    while on:
        box, covered, literals = on & -on, on, []
        for clue in _enough_inputs(chosen, box, off):
            literals.append(circuit.invert(clue.cell, not clue.ones & box))
            covered &= clue.ones if clue.ones & box else clue.zeros
        products.append(circuit.all(literals))
        on &= ~covered
    return circuit.any(products)
