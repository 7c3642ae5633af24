"""Where each neuron fires, as boxes of codes and as readable rules over the raw features."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from hwnet.dendritic.classifier import Classifier
from hwnet.dendritic.sllp import Dendrite, Neuron


class Region(NamedTuple):
    """A box of codes, both ends included, or with `hole` everything but that box."""

    bounds: dict[int, tuple[int, int]]
    """Only for the features that the box restricts."""
    hole: bool

    @property
    def empty(self) -> bool:
        return any(low > high for low, high in self.bounds.values())

    def within(self, frame: "Region") -> "Region":
        """With its box cut down to the other's."""
        bounds = dict(self.bounds)
        for feature, (low, high) in frame.bounds.items():
            own_low, own_high = bounds.get(feature, (low, high))
            bounds[feature] = max(low, own_low), min(high, own_high)
        return Region(bounds, self.hole)


def regions(neuron: Neuron, top: int) -> tuple[bool, list[Region]]:
    """Whether the neuron fires in any of the regions (or else in all), and each dendrite's."""
    any_of = (neuron.combine == "max") == neuron.excitatory
    return any_of, [
        _region(dendrite, dendrite.excitatory != neuron.excitatory, top)
        for dendrite in neuron.dendrites
    ]


def _region(dendrite: Dendrite, hole: bool, top: int) -> Region:
    # τ = 0 fires on either side, so a hole is only the interior.
    inset = int(hole)
    bounds: dict[int, tuple[int, int]] = {}
    for synapse in dendrite.synapses:
        low, high = bounds.get(synapse.feature, (0, top))
        if synapse.excitatory:
            bounds[synapse.feature] = max(low, inset - synapse.weight), high
        else:
            bounds[synapse.feature] = low, min(high, -synapse.weight - inset)
    return Region({f: ends for f, ends in sorted(bounds.items()) if ends != (0, top)}, hole)


def interval_rules(classifier: Classifier) -> str:
    """For each class, a line for each dendrite.

    >>> boxes = {"low": [{"x": (None, 6)}], "high": [{"x": (10, 12), "y": (1, None)}]}
    >>> model = Classifier.from_boxes(boxes, holes={"low": [{"x": (4, 4)}]}, bits=4)
    >>> print(interval_rules(model))
    low fires when all of these hold:
      x <= 6
      not (x = 4)
    high fires when any of these holds:
      10 <= x <= 12 and y >= 1
    """
    lines = []
    for name, neuron in zip(classifier.classes, classifier.sllp.neurons, strict=True):
        any_of, parts = regions(neuron, classifier.quantiser.top)
        quantifier = "any of these holds" if any_of else "all of these hold"
        lines.append(f"{on_one_line(name)} fires when {quantifier}:")
        lines += (f"  {_rule(classifier, region)}" for region in parts)
    return "\n".join(lines)


def on_one_line(name: str) -> str:
    """The name itself, or its quoted form if it is empty or holds control characters."""
    controls = any(not (c.isprintable() or c == "\xa0") for c in name)
    return repr(name) if controls or not name else name


def _rule(classifier: Classifier, region: Region) -> str:
    if region.empty or not region.bounds:
        return "always" if region.empty == region.hole else "never"
    box = " and ".join(_conditions(classifier, region))
    return f"not ({box})" if region.hole else box


def _conditions(classifier: Classifier, region: Region) -> Iterator[str]:
    indicators = {indicator.feature: indicator for indicator in classifier.indicators}
    top = classifier.quantiser.top
    for feature, (low, high) in region.bounds.items():
        name = on_one_line(classifier.features[feature])
        if feature in indicators and (low == 0) != (high == top):
            _, column, value = indicators[feature]
            yield f"{on_one_line(column)} {'is not' if low == 0 else 'is'} {on_one_line(value)}"
            continue
        least, most = _raw(classifier, feature, low, -0.5), _raw(classifier, feature, high, 0.5)
        if least == most:
            yield f"{name} = {least}"
        elif low == 0:
            yield f"{name} <= {most}"
        elif high == top:
            yield f"{name} >= {least}"
        else:
            yield f"{least} <= {name} <= {most}"


def _raw(classifier: Classifier, feature: int, code: int, edge: float) -> str:
    """The raw value at an edge of a code's step, to a twentieth of the step or better."""
    quantiser = classifier.quantiser
    scale = quantiser.scales[feature]
    if (quantiser.offsets[feature], scale) == (0, 1):
        return str(code)
    digits = math.ceil(math.log10(scale)) + 1
    return f"{round(quantiser.value(feature, code + edge), digits) + 0.0:.15g}"
