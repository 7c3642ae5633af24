"""Two tied layers become one plane of terms and sums, with logic shared between its gates."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import cast

from hwnet.netlist.layers import Layer, Threshold
from hwnet.netlist.patterns import Plane, as_plane
from hwnet.rtl.cells import Cell, cone
from hwnet.rtl.ir import Fused, Steps, Values
from hwnet.rtl.optimise.planes import smallest_sums


def merge_planes(ir: Steps) -> Steps:
    place = 0
    # Each try reads all later steps, so none is made past the last layer that can start a plane.
    while ir.goal.optimize and any(isinstance(step, Threshold) for step in ir.steps[place:]):
        plain = takewhile(lambda step: not isinstance(step, Fused), ir.steps[place:])
        layers = cast(list[Layer], list(plain))
        if layers and (plane := as_plane(layers, ir.read_from(place + len(layers)))):
            hidden, outputs = plane.hidden, ", ".join(gates.layer.output for gates in plane.sums)
            text = f"{outputs} = plane({hidden.input}, {len(hidden.neurons)} terms)"
            fused = Fused(text, hidden.input, partial(_shared_logic, plane))
            ir = ir.fuse(place, place + 1 + len(plane.sums), fused)
        place += 1
    return ir


def _shared_logic(plane: Plane, values: Values) -> None:
    inputs = values.bits[plane.hidden.input]
    with values.circuit.section("Both layers, with shared logic"):
        sums = smallest_sums(values.circuit, plane, inputs)
        values.settled.update(cone(sums, set(inputs)))
        write_sums(plane, sums, values)


def write_sums(plane: Plane, sums: Sequence[Cell], values: Values) -> None:
    remaining = iter(sums)
    for layer, _, inverted in plane.sums:
        neurons = [values.circuit.invert(next(remaining), flip) for flip in inverted]
        values.write_bits(layer.output, neurons)
