"""A result in every cycle: the logic of `comb`, cut into stages by its depth in LUTs.

All stages move together. A skid register behind the last one catches the result that is under way
when the receiver stalls, so that the enable of all stages comes from a single flip-flop.
"""

from dataclasses import dataclass

from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.rtl import size
from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Goal
from hwnet.rtl.logic import answer_words, query_values, split_query
from hwnet.rtl.naming import name_of
from hwnet.rtl.schedule import Engine, Request, Schedule
from hwnet.rtl.stages import WIRING, assign_stages


class Pipelined:
    interface = "axi-stream"
    options = ("stages",)
    networks = ()

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        goal = Goal(schedule.optimize, pipelined=True)
        size.check_unrolled(netlist, goal)
        logic = Circuit(share=schedule.optimize)
        x = logic.input(INPUT, netlist.signature.input_width)
        given = query_values(logic, netlist, split_query(logic, netlist, x))
        roots = answer_words(netlist, netlist.layers, given, goal)
        stage_of, stages, depth = assign_stages(roots, schedule.stages, schedule.depth)

        circuit = request.circuit
        moving = circuit.register("moving", initial=1)
        query = circuit.delayed("query", Update(request.query, moving))
        pipeline = _Pipeline(circuit, logic, stage_of, moving, {(x, 0): query})
        for cell, stage in sorted(stage_of.items(), key=lambda entry: entry[1]):
            with circuit.section(f"Stage {stage + 1}"):
                pipeline.at(cell, stage)

        with circuit.section("Handshakes and the skid register"):
            valid = request.query_valid
            for stage in range(stages + 1):
                valid = circuit.delayed(f"valid_{stage}", Update(valid, moving, request.reset))
            presented = circuit.name(circuit.any([valid, circuit.invert(moving)]), "presented")
            goes_on = circuit.any([circuit.invert(presented), request.result_ready])
            circuit.updates[moving] = Update(goes_on, clear=request.reset, cleared=1)
            results = (pipeline.at(root, stages) for root in roots)
            answer = list(map(pipeline.skid_buffer, netlist.wired_outputs, results))
            if sideband := request.sideband:
                for stage in range(stages + 1):
                    sideband = circuit.delayed(f"sideband_{stage}", Update(sideband, moving))
                sideband = pipeline.skid_buffer("sideband", sideband)
        latency = stages + 1
        return Engine(answer, moving, presented, latency, 1, sideband, depth=depth)


@dataclass
class _Pipeline:
    """Copies cells into the clocked circuit, with a register for each stage that they cross."""

    circuit: Circuit
    logic: Circuit
    stage_of: dict[Cell, int]
    moving: Cell
    copies: dict[tuple[Cell, int], Cell]

    def skid_buffer(self, name: str, result: Cell) -> Cell:
        caught = self.circuit.delayed(f"skid_{name}", Update(result, self.moving))
        return self.circuit.name(self.circuit.select(self.moving, result, caught), f"result_{name}")

    def at(self, cell: Cell, stage: int) -> Cell:
        if (cell, stage) in self.copies:
            return self.copies[cell, stage]
        if cell.op in WIRING or stage == self.stage_of[cell]:
            operands = [self.at(operand, stage) for operand in cell.operands]
            with self.circuit.in_place_of(cell):
                copy = self.circuit.like(cell, operands)
            self.copies[cell, stage] = self.circuit.inherit(copy, cell, self.logic)
            return copy
        name = name_of(self.logic, cell)
        for later in range(self.stage_of[cell] + 1, stage + 1):
            if (cell, later) not in self.copies:
                update = Update(self.copies[cell, later - 1], self.moving)
                self.copies[cell, later] = self.circuit.delayed(f"{name}_s{later}", update)
        return self.copies[cell, stage]
