"""A result in every cycle: the logic of `comb`, cut into stages by its depth in LUTs.

All stages move together. A skid register behind the last one catches the result that is under way
when the receiver stalls, so that the enable of all stages comes from a single flip-flop.
"""

from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.rtl.architectures.stream import Stream
from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.lowering import Answer, Lowering, input_width
from hwnet.rtl.schedule import Core, Schedule
from hwnet.rtl.stages import WIRING, assign_stages, narrow_gates


def build(netlist: Netlist, schedule: Schedule) -> Core:
    logic = Circuit(share=schedule.optimize)
    x = logic.input(INPUT, input_width(netlist))
    lowered = Lowering(logic, netlist, schedule.optimize, masks=False).whole(x)
    roots = narrow_gates(logic, lowered)
    stage_of, stages = assign_stages(roots, schedule.stages)

    circuit = Circuit(share=schedule.optimize)
    stream = Stream(circuit, x.width)
    moving = circuit.register("moving", initial=1)
    stalled = circuit.invert(moving)
    pipeline = _Pipeline(circuit, logic, stage_of, moving)
    pipeline.copies[x, 0] = circuit.delayed("query", Update(stream.query, moving))
    for cell, stage in sorted(stage_of.items(), key=lambda entry: entry[1]):
        with circuit.section(f"Stage {stage + 1}"):
            pipeline.at(cell, stage)

    with circuit.section("Handshakes and the skid register"):
        valid = stream.offered
        for stage in range(stages + 1):
            valid = circuit.delayed(f"valid_{stage}", Update(valid, moving, stream.reset))
        presented = circuit.any([valid, stalled])
        goes_on = circuit.any([circuit.invert(presented), stream.wanted])
        circuit.updates[moving] = Update(goes_on, clear=stream.reset, cleared=1)
        outputs = []
        for name, root in zip(netlist.outputs, roots, strict=False):
            result = pipeline.at(root, stages)
            caught = circuit.delayed(f"skid_{name}", Update(result, moving))
            outputs.append(circuit.select(moving, result, caught))
    stream.connect(moving, presented, Answer(*outputs))
    return Core(circuit, latency=stages + 1, interval=1)


class _Pipeline:
    """Copies cells into the clocked circuit, with a register for each stage that they cross."""

    def __init__(
        self, circuit: Circuit, logic: Circuit, stage_of: dict[Cell, int], moving: Cell
    ) -> None:
        self.circuit = circuit
        self.names = logic.names
        self.stage_of = stage_of
        self.moving = moving
        self.copies: dict[tuple[Cell, int], Cell] = {}

    def at(self, cell: Cell, stage: int) -> Cell:
        if (cell, stage) in self.copies:
            return self.copies[cell, stage]
        name = self.names.get(cell)
        if cell.op in WIRING or stage == self.stage_of[cell]:
            copy = self.circuit.like(cell, [self.at(operand, stage) for operand in cell.operands])
            self.copies[cell, stage] = self.circuit.name(copy, name) if name else copy
            return copy
        for later in range(self.stage_of[cell] + 1, stage + 1):
            if (cell, later) not in self.copies:
                update = Update(self.copies[cell, later - 1], self.moving)
                self.copies[cell, later] = self.circuit.delayed(f"{name or 'r'}_s{later}", update)
        return self.copies[cell, stage]
