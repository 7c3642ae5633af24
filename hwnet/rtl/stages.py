"""The depth of logic in four-input LUTs, and where to cut it into pipeline stages."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from hwnet.rtl.cells import Cell, Op, cone, is_gate
from hwnet.rtl.optimise.groups import LUT_INPUTS
from hwnet.rtl.retiming import Timing, retime

LUTS_PER_STAGE = 2

WIRING = (Op.CONSTANT, Op.NOT, Op.CONCAT)
"""These cost nothing, so each stage makes its own instead of holding them in registers."""


def _delay_alone(cell: Cell) -> int:
    if cell.op in (*WIRING, Op.SLICE, Op.INPUT):
        return 0
    if cell.op in (Op.ADD, Op.COMPARE) and (width := cell.operands[0].width) > 2:
        return 2 + width // 16
    return 1


class Depths:
    """A gate joins the LUTs of its latest operands while their inputs together still fit in one."""

    def __init__(self) -> None:
        self.of: dict[Cell, int] = {}
        self._lut_inputs: dict[Cell, frozenset[Cell]] = {}

    def add(self, roots: Sequence[Cell]) -> None:
        for cell in cone(roots, self.of):
            latest = max((self.of[operand] for operand in cell.operands), default=0)
            self.of[cell] = latest + self._delay(cell, latest)

    def _delay(self, cell: Cell, latest: int) -> int:
        if not is_gate(cell):
            return _delay_alone(cell)
        # A LUT takes an input and its opposite through one pin.
        operands = {x.operands[0] if x.op is Op.NOT else x for x in cell.operands}
        late = [operand for operand in operands if self.of[operand] == latest]
        if all(operand in self._lut_inputs for operand in late):
            merged = frozenset(operands).difference(late)
            merged = merged.union(*(self._lut_inputs[operand] for operand in late))
            if len(merged) <= LUT_INPUTS:
                self._lut_inputs[cell] = merged
                return 0
        self._lut_inputs[cell] = frozenset(operands)
        return 1


def assign_stages(
    roots: Sequence[Cell], stages: int | None, depth: int = LUTS_PER_STAGE
) -> tuple[dict[Cell, int], int, int]:
    """The stage of each cell that is not wiring, from 0; the number of stages; and their depth.

    Without `stages` there are as few as keep each within `depth`, where its cells allow that.
    """
    timing = timing_of(roots)
    slowest = max([1, *timing.delay.values()])

    def needed(period: int) -> int:
        return max(_earliest(timing, period).values(), default=0) + 1

    period = max(slowest, depth)
    if stages:
        periods = range(slowest, slowest * needed(slowest) + 1)
        period = periods[bisect_left(periods, -stages, key=lambda period: -needed(period))]
    stages = stages or needed(period)
    return retime(timing, _earliest(timing, period), stages, period), stages, period


def timing_of(roots: Sequence[Cell]) -> Timing:
    depths = Depths()
    depths.add(roots)
    drivers: dict[Cell, list[Cell]] = {}
    delay: dict[Cell, int] = {}
    reads: dict[Cell, dict[Cell, int]] = {}
    for cell in depths.of:
        if cell.op in WIRING:
            drivers[cell] = [driver for operand in cell.operands for driver in drivers[operand]]
            continue
        drivers[cell] = [cell]
        delay[cell] = _delay_alone(cell)
        reads[cell] = {
            driver: 0 if depths.of[operand] == depths.of[cell] else delay[cell]
            for operand in cell.operands
            for driver in drivers[operand]
        }
    return Timing(delay, reads, [driver for root in roots for driver in drivers[root]])


def _earliest(timing: Timing, period: int) -> dict[Cell, int]:
    stage_of: dict[Cell, int] = {}
    arrivals: dict[int, dict[Cell, int]] = defaultdict(dict)
    for cell, operands in timing.reads.items():
        stage = max((stage_of[operand] for operand in operands), default=0)
        stage += timing.arrival(cell, arrivals[stage]) > period
        stage_of[cell] = stage
        arrivals[stage][cell] = timing.arrival(cell, arrivals[stage])
    return stage_of
