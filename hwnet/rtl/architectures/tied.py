"""The back-and-forth machine: one attribute register is both the input and the output layer."""

from collections.abc import Sequence

from hwnet import bits
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures.matrix import load_port, memory_image, tied_matrix
from hwnet.rtl.architectures.stream import OneAtATime
from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.lowering import Answer, Lowering
from hwnet.rtl.optimise.planes import shared_sums, shared_terms
from hwnet.rtl.recognise import Plane
from hwnet.rtl.schedule import Core, Schedule


def build(netlist: Netlist, schedule: Schedule) -> Core:
    plane = tied_matrix(netlist, schedule.arch)
    circuit = Circuit(share=schedule.optimize)
    stream = OneAtATime(circuit, len(netlist.inputs))
    with circuit.section("Phases"):
        forward = stream.pulse_after("forward", stream.accept)
        backward = stream.pulse_after("backward", forward)
        attributes = circuit.register("attributes", len(netlist.inputs))

    image = memory_image(plane, schedule.capacity) if schedule.loadable else ()
    if image:
        answer = _through_registers(circuit, image, attributes, forward)
    else:
        lowering = Lowering(circuit, netlist, schedule.optimize)
        answer = _through_constants(lowering, plane, attributes, forward)

    with circuit.section("The attribute register takes the query, and then its closure"):
        following = circuit.select(backward, answer.data, stream.query)
        writes = circuit.name(circuit.any([stream.accept, backward]), "write_attributes")
        circuit.updates[attributes] = Update(following, writes)
        conflict = circuit.delayed("no_object", Update(answer.flag, backward))
    stream.finish(backward, Answer(attributes, conflict))
    return Core(circuit, latency=3, interval=4, image=image)


def _through_constants(lowering: Lowering, plane: Plane, attributes: Cell, forward: Cell) -> Answer:
    circuit, layer = lowering.circuit, plane.hidden
    x = lowering.unpack(attributes, layer.input)
    with circuit.section("Forward: from the attribute register to the object register"):
        if lowering.optimize:
            terms = shared_terms(circuit, plane, x)
            hidden = [circuit.invert(term, plane.hidden_is_inverted) for term in terms]
        else:
            hidden = lowering.layers([layer], {layer.input: x})[layer.output]
        if hidden:
            objects = circuit.delayed("objects", Update(circuit.concat(hidden), forward))
            hidden = lowering.named(circuit.bits(objects), "object", layer.neurons)
    if not lowering.optimize:
        return lowering.answer(lowering.netlist.layers[1:], {layer.output: hidden})
    with circuit.section("Backward: from the object register to the attribute register"):
        terms = [circuit.invert(bit, plane.hidden_is_inverted) for bit in hidden]
        vectors = lowering.sums_as_vectors(plane, shared_sums(circuit, plane, terms))
    return lowering.answer(plane.rest, vectors)


def _through_registers(
    circuit: Circuit, image: Sequence[int], attributes: Cell, forward: Cell
) -> Answer:
    width = attributes.width
    port = load_port(circuit, len(image), width)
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
            contributions.append(circuit.select(objects[-1], has, everything))
        return Answer(circuit.all(contributions, width), circuit.invert(circuit.any(objects)))
