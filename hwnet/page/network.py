"""A netlist in three columns: inputs, hidden neurons and outputs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hwnet.netlist.layers import Dendritic, Threshold, walk
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.weights import synapses

MOST_NODES = 70
MOST_WIRES = 4000

_ROW_HEIGHT = 24
_COLUMNS = (190, 460, 730)
_HIDDEN_VECTORS = ("hidden", "rule", "violated")

Value = tuple[str, int]
"""A vector's name and a place in it."""


class Node(NamedTuple):
    value: Value
    name: str
    column: int
    x: int
    y: int


class Drawing(NamedTuple):
    nodes: list[Node]
    wires: list[tuple[Node, Node]]
    height: int


def hidden_layers(netlist: Netlist) -> list[Threshold]:
    """Those with a neuron for each object or rule."""
    layers = [layer for layer in walk(netlist.layers) if isinstance(layer, Threshold)]
    return [x for x in layers if x.output in _HIDDEN_VECTORS and x.input not in _HIDDEN_VECTORS]


def neuron_name(layer: Threshold, index: int) -> str:
    return layer.neurons[index] if layer.output == "hidden" else f"rule {layer.neurons[index]}"


def draw(netlist: Netlist) -> Drawing | None:
    """None if it would be too large to read."""
    if max(len(netlist.inputs), netlist.hidden) > MOST_NODES or netlist.wires > MOST_WIRES:
        return None
    inputs = _named(INPUT, netlist.inputs)
    first = netlist.layers[0]
    if isinstance(first, Dendritic):
        hidden = _named("dendrite", [str(k + 1) for k in range(len(first.dendrite_sizes))])
        outputs = _named(first.output, first.neurons)
        links = _dendritic_links(first)
    else:
        hidden = {
            (layer.output, index): neuron_name(layer, index)
            for layer in hidden_layers(netlist)
            for index in range(len(layer.neurons))
        }
        outputs = _named("y", netlist.inputs) | _named("conflict", ["conflict"])
        links = _closure_links(netlist)

    columns = (inputs, hidden, outputs)
    height = _ROW_HEIGHT * max(map(len, columns))
    nodes = {
        value: Node(value, name, number, _COLUMNS[number], int((row + 0.5) * height / len(column)))
        for number, column in enumerate(columns)
        for row, (value, name) in enumerate(column.items())
    }
    wires = [(nodes[start], nodes[end]) for start, end in dict.fromkeys(links)]
    return Drawing(list(nodes.values()), wires, height)


def _named(vector: str, names: Sequence[str]) -> dict[Value, str]:
    return {(vector, index): name for index, name in enumerate(names)}


def _dendritic_links(layer: Dendritic) -> Iterator[tuple[Value, Value]]:
    for dendrite, group in enumerate(layer.synapses_of_dendrites):
        for synapse in group:
            yield (INPUT, int(layer.synapse_features[synapse])), ("dendrite", dendrite)
    for neuron, group in enumerate(layer.dendrites_of_neurons):
        yield from ((("dendrite", dendrite), (layer.output, neuron)) for dendrite in group)


def _closure_links(netlist: Netlist) -> Iterator[tuple[Value, Value]]:
    """Whatever joins components or closes a loop is left out."""
    hidden = hidden_layers(netlist)
    for layer in walk(netlist.layers):
        if not isinstance(layer, Threshold):
            continue
        reads_hidden = any(layer.input == other.output for other in hidden)
        for neuron, (sources, _) in enumerate(synapses(layer.incoming)):
            if layer in hidden:
                yield from (
                    ((INPUT, source), (layer.output, neuron)) for source in sources.tolist()
                )
            elif reads_hidden:
                end = ("conflict", 0) if layer.output in ("conflict", "violated") else ("y", neuron)
                yield from (((layer.input, source), end) for source in sources.tolist())
