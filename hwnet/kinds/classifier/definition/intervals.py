"""Where each neuron fires, as boxes of codes and as readable rules over the raw features."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hwnet.kinds.classifier.definition.committee import Committee, Interval
from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron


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

    def holds(self, other: "Region") -> bool:
        """Whether its box holds the other's."""
        return other.within(self).bounds == other.bounds


def regions(neuron: Neuron, top: int) -> tuple[bool, list[Region]]:
    """Whether the neuron fires in any of the regions (or else in all), and each dendrite's."""
    any_of = (neuron.combine == "max") == neuron.excitatory
    return any_of, [
        region_of(dendrite, dendrite.excitatory != neuron.excitatory, top)
        for dendrite in neuron.dendrites
    ]


def region_of(dendrite: Dendrite, hole: bool, top: int, least: int = 0) -> Region:
    """In the levels that the SLLP reads. With `least`, the box is where τ is at least that."""
    # τ = 0 fires on either side, so a hole is only the interior.
    inset = int(hole) + least
    bounds: dict[int, tuple[int, int]] = {}
    for synapse in dendrite.synapses:
        low, high = bounds.get(synapse.feature, (0, top))
        if synapse.excitatory:
            bounds[synapse.feature] = max(low, inset - synapse.weight), high
        else:
            bounds[synapse.feature] = low, min(high, -synapse.weight - inset)
    return Region({f: ends for f, ends in sorted(bounds.items()) if ends != (0, top)}, hole)


def in_codes(classifier: Model, region: Region) -> Region:
    """A region of an SLLP's levels as one of codes."""
    bounds, top = dict(region.bounds), classifier.quantiser.top
    for feature, shift, start in classifier.windows:
        if feature in bounds:
            (low, high), (least, most) = bounds[feature], classifier.quantiser.spans[feature]
            if low <= high:
                bounds[feature] = (
                    start + low << shift if low > 0 else least,
                    min(most, (start + high + 1 << shift) - 1) if high < top else most,
                )
    spans = classifier.quantiser.spans
    return Region({f: ends for f, ends in bounds.items() if ends != spans[f]}, region.hole)


def box_region(classifier: Model, box: Iterable[Interval]) -> Region:
    """A box of a committee's member."""
    bounds = {}
    for feature, low, high in box:
        least, most = span = classifier.quantiser.spans[feature]
        ends = least if low is None else max(low, least), most if high is None else min(high, most)
        if ends != span:
            bounds[feature] = ends
    return Region(bounds, False)


def class_regions(classifier: Model) -> list[tuple[bool, list[Region]]]:
    """`regions` for each class, in codes. In a committee they are the boxes that vote for it."""
    network = classifier.network
    if isinstance(network, SLLP):
        found = (regions(neuron, classifier.quantiser.top) for neuron in network.neurons)
        return [(any_of, [in_codes(classifier, r) for r in parts]) for any_of, parts in found]
    boxes: list[list[Region]] = [[] for _ in classifier.classes]
    for member in network.members:
        for label, vote in member.votes:
            boxes[label] += (box_region(classifier, box) for box in member.boxes if vote > 0)
    return [(True, parts) for parts in boxes]


def interval_rules(classifier: Model) -> str:
    """For each class, a line for each box that adds something.

    >>> from hwnet import Classifier
    >>> boxes = {"low": [{"x": (None, 6)}], "high": [{"x": (10, 12), "y": (1, None)}]}
    >>> model = Classifier.from_boxes(boxes, holes={"low": [{"x": (4, 4)}]}, bits=4)
    >>> print(interval_rules(model))
    low fires when all of these hold:
      x <= 6
      not (x = 4)
    high fires when any of these holds:
      10 <= x <= 12 and y >= 1
    """
    wording = Wording(classifier)
    if isinstance(classifier.network, Committee):
        return "\n".join(_votes(wording, classifier.network))
    lines = []
    for name, (any_of, parts) in zip(classifier.classes, class_regions(classifier), strict=True):
        quantifier, idle = (
            ("any of these holds", "never") if any_of else ("all of these hold", "always")
        )
        lines.append(f"{on_one_line(name)} fires when {quantifier}:")
        rules = dict.fromkeys(map(wording.rule, _outermost(parts) if any_of else parts))
        lines += (f"  {rule}" for rule in [rule for rule in rules if rule != idle] or [idle])
    return "\n".join(lines)


def _outermost(parts: list[Region]) -> list[Region]:
    boxes = [part for part in parts if not part.hole]
    if len(boxes) > 300:  # every pair would take long
        return parts
    return [p for p in parts if p.hole or not any(box != p and box.holds(p) for box in boxes)]


def _votes(wording: "Wording", committee: Committee) -> Iterator[str]:
    classifier = wording.classifier
    blocks = [
        [f"{on_one_line(name)} starts at {bias}"]
        for name, bias in zip(classifier.classes, committee.biases, strict=True)
    ]
    for member in committee.members:
        rules = [wording.rule(box_region(classifier, box)) for box in member.boxes]
        first, *others = [rule for rule in rules if rule != "never"] or ["never"]
        for label, vote in member.votes:
            blocks[label] += [f"  {vote:+} when {first}", *(f"       or {rule}" for rule in others)]
    return (line for block in blocks for line in block)


def on_one_line(name: str) -> str:
    """The name itself, or its quoted form if it is empty or holds control characters."""
    controls = any(not (c.isprintable() or c == "\xa0") for c in name)
    return repr(name) if controls or not name else name


class Wording:
    """Boxes of codes as conditions on the table's columns."""

    def __init__(self, classifier: Model) -> None:
        self.classifier, self.quantiser = classifier, classifier.quantiser
        self.indicators = {indicator.feature: indicator for indicator in classifier.indicators}

    def rule(self, region: Region) -> str:
        conditions = self.conditions(region)
        if not conditions:
            return "always" if (conditions is None) == region.hole else "never"
        box = " and ".join(conditions)
        return f"not ({box})" if region.hole else box

    def conditions(self, region: Region) -> list[str] | None:
        """None if no row lies in the box. A column of categories holds only one of its values."""
        if region.empty:
            return None
        allowed = {
            f: self.allowed(f, *region.bounds[f]) for f in region.bounds.keys() & self.indicators
        }
        demanded = [self.indicators[f].column for f, values in allowed.items() if values == [True]]
        if [] in allowed.values() or len(set(demanded)) < len(demanded):
            return None
        found = []
        for feature, (low, high) in region.bounds.items():
            if feature not in allowed:
                found.append(self._between(feature, low, high))
            elif allowed[feature] == [True] or (
                allowed[feature] == [False] and self.indicators[feature].column not in demanded
            ):
                found.append(self.category(feature, *allowed[feature]))
        return found

    def allowed(self, feature: int, low: int, high: int) -> list[bool]:
        """The values of an indicator whose codes lie in the interval."""
        codes = self.quantiser.of_feature(feature).codes([[0], [1]])[:, 0]
        return [bool(value) for value, code in enumerate(codes) if low <= code <= high]

    def category(self, feature: int, holds: bool) -> str:
        _, column, value = self.indicators[feature]
        return f"{on_one_line(column)} {'is' if holds else 'is not'} {on_one_line(value)}"

    def _between(self, feature: int, low: int, high: int) -> str:
        name = on_one_line(self.classifier.features[feature])
        if (edges := self.quantiser.edges_of(feature)) is not None:
            return self._between_edges(name, edges, low, high, self.quantiser.missing_code(feature))
        least, most = self.raw(feature, low, -0.5), self.raw(feature, high, 0.5)
        if least == most:
            return f"{name} = {least}"
        if low == self.quantiser.spans[feature][0]:
            return f"{name} <= {most}"
        if high == self.quantiser.spans[feature][1]:
            return f"{name} >= {least}"
        return f"{least} <= {name} <= {most}"

    def _between_edges(
        self, name: str, edges: tuple[float, ...], low: int, high: int, missing: int | None
    ) -> str:
        """A missing value may have a code of its own, above those of all numbers."""
        with_missing = missing is not None and missing > len(edges) and low <= missing <= high
        if low > len(edges):
            return f"{name} is missing" if with_missing else "false"
        below = f" < {self.quantiser.edge_text(edges[high])}" if high < len(edges) else ""
        if low > 0:
            least = self.quantiser.edge_text(edges[low - 1])
            text = f"{least} <= {name}{below}" if below else f"{name} >= {least}"
        else:
            text = name + (below or " is a number")
        return f"({text} or is missing)" if with_missing else text

    def raw(self, feature: int, code: int, edge: float = 0) -> str:
        """The raw value at an edge of a code's step, to a twentieth of the step or better."""
        scale = self.quantiser.scales[feature]
        if self.quantiser.edges_of(feature):
            return f"{self.quantiser.value(feature, code + edge):.7g}"
        if (self.quantiser.offsets[feature], scale) == (0, 1):
            return str(code)
        digits = math.ceil(math.log10(scale)) + 1
        return f"{round(self.quantiser.value(feature, code + edge), digits) + 0.0:.15g}"
