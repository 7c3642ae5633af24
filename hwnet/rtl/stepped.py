"""A clocked program: the logic of its step function, with registers around it."""

from fractions import Fraction

from hwnet.base.errors import InputError
from hwnet.base.identifiers import Namespace
from hwnet.base.ports import step_ports
from hwnet.base.stepping import NEXT_STATE, STATE, Register, Stepping, cycles_in
from hwnet.netlist.netlist import Netlist
from hwnet.rtl import size
from hwnet.rtl.cells import Cell, Op, Update, cone
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces.packing import field_words, port_words
from hwnet.rtl.interfaces.wires import ranged_ports
from hwnet.rtl.ir import Goal
from hwnet.rtl.logic import logic_for, query_values
from hwnet.rtl.schedule import Core, Schedule

_LONGEST_NAME = 40


def refuse_other_timing(schedule: Schedule) -> None:
    for option in ("arch", "stages", "lanes", "loadable", "tlast", "tid", "bus"):
        if getattr(schedule, option) != getattr(Schedule, option):
            raise InputError(
                f"--{option} is not for a clocked program, which takes a step in one cycle and "
                "has a port for each input and output; leave it out"
            )


def stepped_core(netlist: Netlist, stepping: Stepping, schedule: Schedule, module: str) -> Core:
    refuse_other_timing(schedule)
    goal, signature, cycles = Goal(schedule.optimize), netlist.signature, None
    size.check_unrolled(netlist, goal)
    if stepping.tick and schedule.mhz:
        cycles = cycles_in(Fraction(*stepping.tick), schedule.mhz)
    frame = _Frame(netlist, schedule, module, cycles)
    circuit, fields = frame.circuit, field_words(frame.circuit, signature.inputs, frame.inputs)
    state = [frame.register(register.name, register.width) for register in stepping.registers]
    chains = {
        field.name: frame.synchroniser(field.port, word)
        for field, word in zip(signature.inputs, fields, strict=True)
        if field.name in stepping.asynchronous
    }
    sampled = [
        chains[field.name][-1] if field.name in chains else word
        for field, word in zip(signature.inputs, fields, strict=True)
    ]
    given = query_values(circuit, netlist, sampled)
    given.bits[STATE] = [bit for word in state for bit in circuit.bits(word)]
    given.bits[STATE] = given.bits[STATE] or [circuit.constant(0)]
    results = logic_for(netlist.layers, given, (*netlist.wired_outputs, NEXT_STATE), goal)

    for bit in given.bits[STATE]:
        if bit.op is Op.SLICE:  # `timer[3]` says more than a wire would
            circuit.names.pop(bit, None)
    following = iter(results.pop(NEXT_STATE))
    holders: dict[Cell, Cell] = {}
    for register in state:
        word = circuit.concat(next(following) for _ in range(register.width))
        holders.setdefault(word, register)
        frame.update(register, word)
    answer = [cell for cells in results.values() for cell in cells]
    ranged, roots = ranged_ports(netlist), []
    for port, word in port_words(circuit, signature.outputs, answer).items():
        if word not in holders:  # as it is for an output that `was` reads
            holders[word] = frame.register(f"{port}_held", word.width)
            frame.update(holders[word], word)
        circuit.output(port, holders[word], port in ranged)
        roots.append(holders[word])

    names, live = circuit.names, _live_registers(circuit, roots)
    facts = {
        "state": [Register(names[register], register.width) for register in state],
        "synchronisers": {
            name: [names[x] for x in chain] for name, chain in chains.items() if chain[0] in live
        },
        "divider": frame.divider and Register(names[frame.divider], frame.divider.width),
        "cycles_per_step": cycles,
    }
    return Core(circuit, "steps", signature, latency=1, interval=cycles or 1, facts=facts)


class _Frame:
    """The inputs, the reset and the pulse that takes a step."""

    def __init__(
        self, netlist: Netlist, schedule: Schedule, module: str, cycles: int | None
    ) -> None:
        self.circuit = circuit = Circuit(share=schedule.optimize)
        pinout, ranged = schedule.pinout._replace(has_divider=bool(cycles)), ranged_ports(netlist)
        ports = step_ports(netlist.signature, pinout)
        self._names = Namespace([module, *(port.name for port in ports)], vhdl=True)
        self.inputs = {
            port.name: circuit.input(port.name, port.width if port.name in ranged else None)
            for port in ports
            if port.direction == "input"
        }
        self.reset = circuit.invert(self.inputs[pinout.reset_port], pinout.reset_port == "rst_n")
        circuit.asynchronous_reset = self.reset if pinout.resets_at_once else None
        self.divider: Cell | None = None
        self.step = self._tick(cycles) if cycles else self.inputs["step"]

    def register(self, wanted: str, width: int = 1) -> Cell:
        """Its name is free in every language, so that the manifest can state it."""
        return self.circuit.register(self._names.claim(wanted[-_LONGEST_NAME:]), width)

    def synchroniser(self, port: str, pin: Cell) -> list[Cell]:
        """A reset leaves it alone, or a button that is held through a reset would seem to rise."""
        chain = [self.register(f"{port}_{stage}") for stage in ("meta", "sync")]
        self.circuit.updates |= zip(chain, map(Update, [pin, chain[0]]), strict=True)
        self.circuit.synchronising.update(chain)
        return chain

    def update(self, register: Cell, following: Cell, step: Cell | None = None) -> None:
        """A flip-flop's own enable and clear stand in for a multiplexer on each bit."""
        circuit, name = self.circuit, self.circuit.names[register]
        step, clear = step or self.step, self.reset
        with circuit.section("The counters"), circuit.scope(name):
            if following.op is Op.SELECT and register.width > 1:
                loads, start, kept = following.operands
                moves = circuit.constant(1)
                if kept.op is Op.SELECT and kept.operands[2] is register:
                    moves, kept, _ = kept.operands
                circuit.name(kept, f"{name}_moved")
                if start is circuit.constant(0, start.width) and not circuit.asynchronous_reset:
                    following, clear = kept, circuit.any([clear, circuit.all([step, loads])])
                    circuit.name(clear, f"{name}_clears")
                else:
                    following = circuit.name(circuit.select(loads, start, kept), f"{name}_next")
                    moves = circuit.any([loads, moves])
                step = circuit.all([step, moves])
                circuit.name(step, f"{name}_changes")
        enable = None if step is circuit.constant(1) else step
        circuit.updates[register] = Update(following, enable, clear)

    def _tick(self, cycles: int) -> Cell:
        """1 in the last of every so many cycles after a reset."""
        circuit, last = self.circuit, cycles - 1
        always, width = circuit.constant(1), last.bit_length()
        if not last:
            return always
        self.divider = divider = self.register("divider", width)
        with circuit.section("The divider"), circuit.scope("divider"):
            # It never passes its last value, so the bits that are 0 there need no test.
            ones = (bit for place, bit in enumerate(circuit.bits(divider)) if last >> place & 1)
            tick = circuit.name(circuit.all(ones), "tick")
            counted = circuit.add(divider, circuit.constant(1, width), width)
            if cycles.bit_count() > 1:
                counted = circuit.select(tick, circuit.constant(0, width), counted)
        self.update(divider, counted, always)
        return tick


def _live_registers(circuit: Circuit, roots: list[Cell]) -> set[Cell]:
    live: set[Cell] = set()
    while roots:
        live.update(found := cone(roots, live))
        roots = [x for cell in found if cell.op is Op.REGISTER for x in circuit.updates[cell].reads]
    return live
