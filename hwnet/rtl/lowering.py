"""Layers as logic without a clock. A vector of bits is a list of one-bit cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from hwnet.netlist.layers import Argmax, Dendritic, Fixpoint, Layer, Threshold, Union
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier import lower_classifier
from hwnet.rtl.neurons import lower_threshold
from hwnet.rtl.optimise.chaining import chain
from hwnet.rtl.optimise.planes import smallest_sums
from hwnet.rtl.optimise.sharing import share_gates
from hwnet.rtl.recognise import Plane, as_implications, as_plane

Vectors = dict[str, list[Cell]]


class Answer(NamedTuple):
    """`y` and `conflict`, or `label` and `accepted`."""

    data: Cell
    flag: Cell


def input_width(netlist: Netlist) -> int:
    return len(netlist.inputs) * (netlist.quantiser.bits if netlist.quantiser else 1)


@dataclass(frozen=True)
class Lowering:
    circuit: Circuit
    netlist: Netlist
    optimize: bool
    masks: bool = True
    """Whether a wide gate may be a comparison of words, which a pipeline could not cut."""

    def whole(self, x: Cell) -> Answer:
        if self.netlist.quantiser:
            return Answer(*lower_classifier(self.circuit, self.netlist, x, self.optimize))
        return self.answer(self.netlist.layers, {INPUT: self.unpack(x, INPUT)})

    def unpack(self, word: Cell, vector: str) -> list[Cell]:
        with self.circuit.section(f"The bits of {vector}"):
            return self.named(self.circuit.bits(word), vector, self.netlist.inputs)

    def answer(self, layers: Sequence[Layer], given: Mapping[str, list[Cell]]) -> Answer:
        """The outputs, from some vectors and the layers that remain."""
        vectors = self.layers(layers, given)
        data, flag = (self.circuit.concat(vectors[name]) for name in self.netlist.outputs)
        return Answer(data, flag)

    def layers(self, layers: Sequence[Layer], given: Mapping[str, list[Cell]]) -> Vectors:
        vectors = dict(given)
        if self.optimize and layers and (plane := as_plane(layers)):
            with self.circuit.section("Both layers, with shared logic"):
                sums = smallest_sums(self.circuit, plane, vectors[plane.hidden.input])
                vectors |= self.sums_as_vectors(plane, sums)
            layers = plane.rest
        for layer in layers:
            with self.circuit.section(f"Layer {layer.output}"):
                vectors[layer.output] = self._layer(layer, vectors)
        return vectors

    def sums_as_vectors(self, plane: Plane, sums: Sequence[Cell]) -> Vectors:
        remaining = iter(sums)
        return {
            layer.output: self.named(
                [self.circuit.invert(next(remaining), flip) for flip in inverted],
                layer.output,
                layer.neurons,
            )
            for layer, _, inverted in plane.sums
        }

    def step(self, loop: Fixpoint, state: list[Cell]) -> list[Cell]:
        return self.layers(loop.body, {loop.state: state})[loop.body[-1].output]

    def named(self, cells: list[Cell], vector: str, neurons: Sequence[str]) -> list[Cell]:
        for cell, neuron in zip(cells, neurons, strict=True):
            self.circuit.name(cell, f"{vector}_{neuron}" if neuron != vector else vector)
        return cells

    def _layer(self, layer: Layer, vectors: Vectors) -> list[Cell]:
        match layer:
            case Threshold():
                inputs = vectors[layer.input]
                masks = self.masks and not self.optimize
                neurons = lower_threshold(self.circuit, layer, inputs, masks)
                if self.optimize:
                    neurons = share_gates(self.circuit, neurons, inputs)
                return self.named(neurons, layer.output, layer.neurons)
            case Union():
                parts = [vectors[name] for name in layer.inputs]
                places = range(max(map(len, parts)))
                union = [self.circuit.any(part[i % len(part)] for part in parts) for i in places]
                over_inputs = len(union) == len(self.netlist.inputs)
                return (
                    self.named(union, layer.output, self.netlist.inputs) if over_inputs else union
                )
            case Fixpoint():
                return self._unrolled(layer, vectors[layer.input])
            case Dendritic() | Argmax():
                raise AssertionError("a checked netlist on bits has no such layer")
            case _:
                assert_never(layer)

    def _unrolled(self, loop: Fixpoint, state: list[Cell]) -> list[Cell]:
        if self.optimize and (implications := as_implications(loop)):
            closed = share_gates(self.circuit, chain(self.circuit, implications, state), state)
            return self.named(closed, loop.output, implications.attributes)
        for _ in range(loop.bound):
            state = self.step(loop, state)
        return state
