"""A dendritic classifier as a netlist."""

from collections.abc import Iterable

import numpy as np

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Member
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.netlist.layers import Argmax, Clip, Compare, Dendritic, Layer, Lut, Sum
from hwnet.netlist.netlist import INPUT, Netlist


def classifier_network(classifier: Classifier, scores: bool = False) -> Netlist:
    """With `scores`, those have ports too."""
    network = classifier.network
    if isinstance(network, Committee):
        layers, name, hidden = _voting(classifier, network), "committee", len(network.members)
    else:
        layers, name, hidden = _dendritic(classifier, network), "dendritic", classifier.dendrites
    if readout := classifier.readout:
        if scores:
            raise InputError("a regressor has no scores beside its value; leave out --scores")
        layers.append(Clip("scores", "value", (readout.shift,), (0,), readout.top))
        return Netlist(
            classifier.features, tuple(layers), ("value",), name, hidden, classifier.quantiser
        )
    return Netlist(
        classifier.features,
        (*layers, Argmax("scores", "label", "accepted", classifier.margin)),
        ("label", "accepted", "scores"),
        name,
        hidden,
        classifier.quantiser,
        forms={"accepted": "flag", "scores": "row" if scores else "software"},
    )


def _voting(classifier: Classifier, committee: Committee) -> list[Layer]:
    """A member is a LUT on comparisons, with a cube for each box. No layer may be empty."""
    members = committee.members or (Member(((),), ()),)
    comparisons = committee.comparisons or [Comparison(0, classifier.quantiser.spans[0][0])]
    places = {comparison: place for place, comparison in enumerate(comparisons)}
    covers, votes = [], [list[tuple[int, int]]() for _ in committee.biases]
    for index, member in enumerate(members):
        cubes = (tuple((places[test], value) for test, value in box) for box in member.products)
        covers.append(tuple(dict.fromkeys(cubes)))
        for label, vote in member.votes:
            votes[label].append((index, vote))
    return [
        Compare(
            INPUT,
            "holds",
            tuple(((feature, 1),) for feature, _ in comparisons),
            tuple(least for _, least in comparisons),
            tuple(_comparison_name(classifier, comparison) for comparison in comparisons),
        ),
        Lut("holds", "members", tuple(covers), tuple(f"member{n + 1}" for n in range(len(covers)))),
        Sum("members", "scores", tuple(map(tuple, votes)), committee.biases, classifier.classes),
    ]


def _comparison_name(classifier: Classifier, comparison: Comparison) -> str:
    sign = "minus_" if comparison.least < 0 else ""
    return f"{classifier.features[comparison.feature]}_ge_{sign}{abs(comparison.least)}"


def _dendritic(classifier: Classifier, sllp: SLLP) -> list[Layer]:
    layers: list[Layer] = []
    if classifier.windows:
        shifts, starts = [0] * len(classifier.features), [0] * len(classifier.features)
        for window in classifier.windows:
            shifts[window.feature], starts[window.feature] = window.shift, window.start
        layers.append(Clip(INPUT, "levels", tuple(shifts), tuple(starts), classifier.quantiser.top))
    scores = Dendritic(
        "levels" if layers else INPUT,
        "scores",
        synapse_features=_integers(synapse.feature for synapse in sllp.synapses),
        synapse_weights=_integers(synapse.weight for synapse in sllp.synapses),
        synapse_signs=_signs(sllp.synapses),
        dendrite_sizes=_integers(len(dendrite.synapses) for dendrite in sllp.dendrites),
        dendrite_signs=_signs(sllp.dendrites),
        neuron_sizes=_integers(len(neuron.dendrites) for neuron in sllp.neurons),
        neuron_signs=_signs(sllp.neurons),
        takes_greatest=np.array([neuron.combine == "max" for neuron in sllp.neurons]),
        neurons=classifier.classes,
    )
    return [*layers, scores]


def _integers(values: Iterable[int]) -> Integers:
    return np.fromiter(values, np.int64)


def _signs(parts: Iterable[Synapse | Dendrite | Neuron]) -> Integers:
    return _integers(1 if part.excitatory else -1 for part in parts)
