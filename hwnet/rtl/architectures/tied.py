"""The back-and-forth machine: one attribute register is both the input and the output layer."""

from collections.abc import Sequence

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.patterns import Plane
from hwnet.rtl import size
from hwnet.rtl.architectures.handshake import OneAtATime
from hwnet.rtl.architectures.matrix import memory_image, tied_matrix
from hwnet.rtl.cells import Cell, Update, WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Goal, Values
from hwnet.rtl.logic import answer_words, logic_for
from hwnet.rtl.optimise.planes import shared_sums, shared_terms
from hwnet.rtl.passes.merge_planes import write_sums
from hwnet.rtl.schedule import Engine, Request, Schedule

# However narrow a row is, its registers and its decoder cost as much memory as this many wires.
_LEAST_WIRES_FOR_A_PLACE = 128


class Tied:
    interface = "axi-stream"
    options = ("loadable",)
    networks = ("negative", "positive")

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        if schedule.loadable:
            each = max(_LEAST_WIRES_FOR_A_PLACE, 2 * len(netlist.inputs))
            wires = (schedule.capacity or netlist.hidden) * each
            size.check_wires(wires, size.MOST_WIRES, "--arch scan --loadable")
        else:
            size.check_wires(netlist.wires, size.MOST_WIRES, "--arch scan")
        plane, width = tied_matrix(netlist, schedule.arch), len(netlist.inputs)
        if netlist.signature.output_width <= width:
            raise InputError(f"--arch {schedule.arch} needs more output bits than input bits")
        circuit, control = request.circuit, OneAtATime(request)
        with circuit.section("Phases"):
            forward = control.pulse_after("forward", control.accept)
            backward = control.pulse_after("backward", forward)
            attributes = circuit.register("attributes", width)

        image = memory_image(netlist, plane, schedule.capacity) if schedule.loadable else ()
        if image:
            port = request.load_port(len(image))
            answer = _through_registers(circuit, image, port, attributes, forward)
        else:
            goal = Goal(schedule.optimize)
            answer = _through_constants(circuit, netlist, plane, goal, attributes, forward)

        title = "The attribute register takes the query, and then its closure"
        with circuit.section(title), circuit.scope("closure"):
            found = [bit for word in answer for bit in circuit.bits(word)]
            following = circuit.select(backward, circuit.concat(found[:width]), request.query)
            writes = circuit.name(circuit.any([control.accept, backward]), "write_attributes")
            circuit.updates[attributes] = Update(circuit.name(following, "next_attributes"), writes)
            rest = circuit.delayed("no_object", Update(circuit.concat(found[width:]), backward))
        return control.finish(backward, [attributes, rest], latency=3)._replace(image=image)


def _through_constants(
    circuit: Circuit, netlist: Netlist, plane: Plane, goal: Goal, attributes: Cell, forward: Cell
) -> list[Cell]:
    layer = plane.hidden
    given, stored = Values(circuit, netlist.vectors), Values(circuit, netlist.vectors)
    with circuit.section("The bits of the attribute register"):
        given.write_bits(INPUT, circuit.bits(attributes))
    with circuit.section("Forward: from the attribute register to the object register"):
        if goal.optimize:
            terms = shared_terms(circuit, plane, given.bits[INPUT])
            hidden = [circuit.invert(term, plane.hidden_is_inverted) for term in terms]
        else:
            hidden = logic_for([layer], given, [layer.output], goal)[layer.output]
        if hidden:
            with circuit.scope(layer.output):
                objects = circuit.delayed("objects", Update(circuit.concat(hidden), forward))
            pairs = zip(circuit.bits(objects), layer.neurons, strict=True)
            hidden = [circuit.name(bit, f"object_{name}") for bit, name in pairs]
    if not goal.optimize:
        stored.bits[layer.output] = hidden
        return answer_words(netlist, netlist.layers[1:], stored, goal)
    with circuit.section("Backward: from the object register to the attribute register"):
        terms = [circuit.invert(bit, plane.hidden_is_inverted) for bit in hidden]
        write_sums(plane, shared_sums(circuit, plane, terms), stored)
    return answer_words(netlist, plane.rest, stored, goal)


def _through_registers(
    circuit: Circuit, image: Sequence[int], port: WritePort, attributes: Cell, forward: Cell
) -> list[Cell]:
    width = attributes.width
    nothing, everything = (circuit.constant(value, width) for value in (0, bits.full_mask(width)))
    objects, contributions = [], []
    with circuit.section("Each row of the matrix serves the forward and the backward phase"):
        for address, word in enumerate(image):
            row = circuit.register(f"row_{address}", width + 1, initial=word)
            chosen = circuit.equal(port.address, circuit.constant(address, port.address.width))
            circuit.updates[row] = Update(port.data, circuit.all([port.enable, chosen]))
            has, in_use = circuit.slice(row, 0, width), circuit.slice(row, width)
            lacks = circuit.all([attributes, circuit.invert(has)], width)
            matches = circuit.all([in_use, circuit.equal(lacks, nothing)])
            objects.append(circuit.delayed(f"object_{address}", Update(matches, forward)))
            shared = circuit.select(objects[-1], has, everything)
            contributions.append(circuit.name(shared, f"row_{address}_if_active"))
        with circuit.scope("rows"):
            return [circuit.all(contributions, width), circuit.invert(circuit.any(objects))]
