"""A closure netlist in the page's three columns."""

from collections import defaultdict
from collections.abc import Iterator

from hwnet.kinds.closure.formats.rule_syntax import spell
from hwnet.netlist.layers import Threshold, walk
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.weights import synapses
from hwnet.page import network
from hwnet.page.network import Drawing, Value

_HIDDEN_VECTORS = ("hidden", "rule", "violated")


def hidden_layers(netlist: Netlist) -> list[Threshold]:
    """Those with a neuron for each object or rule."""
    layers = [layer for layer in walk(netlist.layers) if isinstance(layer, Threshold)]
    return [x for x in layers if x.output in _HIDDEN_VECTORS and x.input not in _HIDDEN_VECTORS]


def hidden_names(netlist: Netlist) -> dict[Value, str]:
    """An object's name, or a rule's text. The rules may be a basis that no file lists."""
    layers = hidden_layers(netlist)
    names = {(x.output, at): name for x in layers for at, name in enumerate(x.neurons)}
    if all(layer.output == "hidden" for layer in layers):
        return names
    spellings = [*map(spell, netlist.inputs)]
    premises, conclusions = defaultdict(list), defaultdict(list)
    for start, end in _links(netlist):
        if start[0] == INPUT:
            premises[end].append(spellings[start[1]])
        else:
            conclusions[start].append(spellings[end[1]] if end[0] == "y" else "false")
    for value in names:
        if value[0] != "hidden":
            names[value] = (
                f"{', '.join(premises[value])} -> {', '.join(conclusions[value])}".strip()
            )
    return names


def drawing_of(netlist: Netlist) -> Drawing | None:
    if not network.can_draw(netlist):
        return None
    hidden = hidden_names(netlist)
    outputs = network.named("y", netlist.inputs) | network.named("conflict", ["conflict"])
    return network.draw((network.named(INPUT, netlist.inputs), hidden, outputs), _links(netlist))


def _links(netlist: Netlist) -> Iterator[tuple[Value, Value]]:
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
