"""A classifier's part of the page: a form to try, its rules, its boxes and its network."""

from collections.abc import Iterator

from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.page.evaluation import evaluation_section
from hwnet.kinds.classifier.page.form import columns_of, form_data
from hwnet.netlist.layers import Dendritic
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.page import network
from hwnet.page.network import Drawing, Value
from hwnet.page.part import MOST_LINES, Part, rendered

_MOST_SYNAPSES_TO_PLOT = 5000


def classifier_part(source: Classifier, netlist: Netlist) -> Part:
    lines, model, drawing = source.describe().splitlines(), form_data(source), _drawing(netlist)
    sections = rendered(
        __package__,
        "classifier.html.j2",
        columns=columns_of(source) if model else None,
        has_dendrites=isinstance(netlist.layers[0], Dendritic),
        readout=source.readout,
        drawing=drawing,
        margin=source.margin,
        evaluation=evaluation_section(source),
        lines=lines[:MOST_LINES],
        more_lines=max(0, len(lines) - MOST_LINES),
        boxes=_boxes(source),
    )
    if not model:
        return Part(sections)
    model["output"] = drawing and drawing.nodes[-1].value[0]
    return Part(sections, rendered(__package__, "scripts.html.j2", model=model))


def _drawing(netlist: Netlist) -> Drawing | None:
    layer = netlist.layers[0]
    if not isinstance(layer, Dendritic) or not network.can_draw(netlist):
        return None
    columns = (
        network.named(INPUT, netlist.inputs),
        network.named("dendrite", [str(k + 1) for k in range(len(layer.dendrite_sizes))]),
        network.named(layer.output, layer.neurons),
    )
    return network.draw(columns, _links(layer))


def _links(layer: Dendritic) -> Iterator[tuple[Value, Value]]:
    for dendrite, group in enumerate(layer.synapses_of_dendrites):
        for synapse in group:
            yield (INPUT, int(layer.synapse_features[synapse])), ("dendrite", dendrite)
    for neuron, group in enumerate(layer.dendrites_of_neurons):
        yield from ((("dendrite", dendrite), (layer.output, neuron)) for dendrite in group)


def _boxes(classifier: Classifier) -> str | None:
    if classifier.synapses > _MOST_SYNAPSES_TO_PLOT:
        return None
    from hwnet.kinds.classifier.page.plot import boxes_svg  # matplotlib is slow to import

    return boxes_svg(classifier)
