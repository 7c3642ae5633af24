"""A dendritic classifier as logic: adders, comparators and multiplexers on offset binary."""

from collections.abc import Sequence

import numpy as np

from hwnet.bits import full_mask
from hwnet.netlist.layers import Dendritic
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit


def lower_classifier(
    circuit: Circuit, netlist: Netlist, x: Cell, optimize: bool
) -> tuple[Cell, Cell]:
    """`label` and `accepted` from the packed codes."""
    layer = netlist.layers[0]
    assert isinstance(layer, Dendritic) and netlist.quantiser
    bits, top = netlist.quantiser.bits, netlist.quantiser.top
    # A value v travels as v + zero. Its inverse is then -v - 1, and adding 1 negates it.
    width = (top + int(np.abs(layer.synapse_weights).max())).bit_length() + 1
    zero = 1 << width - 1

    def signed(value: Cell, sign: int) -> Cell:
        return value if sign > 0 else circuit.add(circuit.invert(value), circuit.constant(1), width)

    def synapse(index: int) -> Cell:
        code = circuit.slice(x, int(layer.synapse_features[index]) * bits, bits)
        weight = int(layer.synapse_weights[index])
        if layer.synapse_signs[index] < 0:
            code, weight = circuit.invert(code), -weight - full_mask(bits)
        return circuit.add(code, circuit.constant(zero + weight, width), width)

    dendrites = [
        signed(_extreme(circuit, [*map(synapse, group)], greatest=False), sign)
        for group, sign in zip(layer.synapses_of_dendrites, layer.dendrite_signs, strict=True)
    ]
    label_width = max(1, (len(layer.neurons) - 1).bit_length())
    contenders = []
    for index, group in enumerate(layer.dendrites_of_neurons):
        combined = _extreme(circuit, [dendrites[k] for k in group], layer.takes_greatest[index])
        tau = circuit.name(
            signed(combined, layer.neuron_signs[index]), f"tau_{layer.neurons[index]}"
        )
        contenders.append((tau, circuit.constant(index, label_width)))
    tau, label = _first_greatest(circuit, contenders)
    return label, circuit.slice(tau, width - 1)


def _extreme(circuit: Circuit, values: Sequence[Cell], greatest: bool) -> Cell:
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    left, right = (_extreme(circuit, part, greatest) for part in (values[:half], values[half:]))
    winners = (left, right) if greatest else (right, left)
    return circuit.select(circuit.at_least(left, right), *winners)


def _first_greatest(circuit: Circuit, contenders: Sequence[tuple[Cell, Cell]]) -> tuple[Cell, Cell]:
    if len(contenders) == 1:
        return contenders[0]
    half = len(contenders) // 2
    left, right = (_first_greatest(circuit, p) for p in (contenders[:half], contenders[half:]))
    keeps = circuit.at_least(left[0], right[0])
    return circuit.select(keeps, left[0], right[0]), circuit.select(keeps, left[1], right[1])
