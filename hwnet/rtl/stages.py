"""The depth of logic in four-input LUTs, and where to cut it into pipeline stages."""

import heapq
from collections.abc import Sequence

from hwnet.rtl.cells import Cell, Op, cone, is_gate
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.groups import LUT_INPUTS

LUTS_PER_STAGE = 2

WIRING = (Op.CONSTANT, Op.NOT, Op.CONCAT)
"""These cost nothing, so each stage makes its own instead of holding them in registers."""


class _Depths:
    """A gate joins the LUTs of its latest operands while their inputs together still fit in one."""

    def __init__(self) -> None:
        self.of: dict[Cell, int] = {}
        self._lut_inputs: dict[Cell, frozenset[Cell]] = {}

    def add(self, roots: Sequence[Cell]) -> None:
        for cell in cone(roots, self.of):
            latest = max((self.of[operand] for operand in cell.operands), default=0)
            self.of[cell] = latest + self._delay(cell, latest)

    def _delay(self, cell: Cell, latest: int) -> int:
        if cell.op is Op.NOT and cell.operands[0] in self._lut_inputs:
            self._lut_inputs[cell] = self._lut_inputs[cell.operands[0]]
        if cell.op in (*WIRING, Op.SLICE, Op.INPUT):
            return 0
        if cell.op in (Op.ADD, Op.EQUAL, Op.AT_LEAST):
            width = cell.operands[0].width
            return 1 if width <= 2 else 2 + width // 16
        if not is_gate(cell):
            return 1
        late = [operand for operand in cell.operands if self.of[operand] == latest]
        if all(operand in self._lut_inputs for operand in late):
            merged = frozenset(cell.operands).difference(late)
            merged = merged.union(*(self._lut_inputs[operand] for operand in late))
            if len(merged) <= LUT_INPUTS:
                self._lut_inputs[cell] = merged
                return 0
        self._lut_inputs[cell] = frozenset(cell.operands)
        return 1


def narrow_gates(circuit: Circuit, roots: Sequence[Cell]) -> list[Cell]:
    """The same logic, with every wide gate a tree of LUTs that takes its early inputs first."""
    depths = _Depths()
    narrowed: dict[Cell, Cell] = {}
    for cell in cone(roots):
        if not cell.operands:
            narrowed[cell] = cell
            continue
        operands = [narrowed[operand] for operand in cell.operands]
        if is_gate(cell) and len(operands) > LUT_INPUTS:
            depths.add(operands)
            waiting = [(depths.of[operand], operand.serial, operand) for operand in set(operands)]
            heapq.heapify(waiting)
            while len(waiting) > LUT_INPUTS:
                # Only the first LUT may be partly empty.
                count = (len(waiting) - 2) % (LUT_INPUTS - 1) + 2
                part = circuit.like(cell, [heapq.heappop(waiting)[2] for _ in range(count)])
                depths.add([part])
                heapq.heappush(waiting, (depths.of[part], part.serial, part))
            operands = [operand for _, _, operand in waiting]
        narrowed[cell] = circuit.like(cell, operands)
        if cell in circuit.names:
            circuit.name(narrowed[cell], circuit.names[cell])
    return [narrowed[root] for root in roots]


def depth(roots: Sequence[Cell]) -> int:
    depths = _Depths()
    depths.add(roots)
    return max(depths.of[root] for root in roots)


def assign_stages(roots: Sequence[Cell], stages: int | None) -> tuple[dict[Cell, int], int]:
    """The stage of each cell, counted from 0, and the number of stages."""
    depths = _Depths()
    depths.add(roots)
    total = max(1, *(depths.of[root] for root in roots))
    stages = stages or -(-total // LUTS_PER_STAGE)
    stage_of = {cell: max(0, level - 1) * stages // total for cell, level in depths.of.items()}
    return stage_of, stages
