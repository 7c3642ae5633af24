"""A classifier as the data from which the page's script decides a sample, and says why."""

from dataclasses import asdict
from typing import NamedTuple

from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.intervals import (
    Wording,
    box_region,
    in_codes,
    on_one_line,
    region_of,
)
from hwnet.kinds.classifier.definition.sllp import SLLP
from hwnet.kinds.classifier.features.types import unused

MOST_SYNAPSES = 150_000
"""Each brings a condition's text, so that the page then has a few megabytes."""


class Column(NamedTuple):
    """A column of the table: a number, or one of some categories."""

    name: str
    features: list[int]
    categories: list[str]
    start: str = ""
    unit: str | None = None
    """Empty for bare numbers, and None where the model does not say."""


def columns_of(classifier: Classifier) -> list[Column]:
    indicators = {indicator.feature: indicator for indicator in classifier.indicators}
    columns: dict[int | str, Column] = {}
    for feature, name in enumerate(classifier.features):
        if indicator := indicators.get(feature):
            column = columns.setdefault(indicator.column, Column(indicator.column, [], []))
            column.features.append(feature)
            column.categories.append(indicator.value)
        else:
            unit = classifier.units[feature] if classifier.units else None
            columns[feature] = Column(name, [feature], [], _middle(classifier, feature), unit)
    return list(columns.values())


def _middle(classifier: Classifier, feature: int) -> str:
    """A value in the range that the classifier tells apart, to start the form with."""
    quantiser = classifier.quantiser
    low, high = quantiser.spans[feature]
    if (edges := quantiser.edges_of(feature)) is not None:
        return f"{edges[len(edges) // 2]:.6g}" if edges else "0"
    for window in classifier.windows:
        if window.feature == feature:
            return str(min(high, window.start + quantiser.top // 2 << window.shift))
    return Wording(classifier).raw(feature, max(0, (low + high) // 2))


def form_data(classifier: Classifier) -> dict[str, object] | None:
    if classifier.synapses > MOST_SYNAPSES:
        return None
    wording, network = Wording(classifier), classifier.network
    return {
        "columns": [
            {
                **column._asdict(),
                "another": unused("(another value)", set(column.categories)),
                "isRaw": classifier.quantiser.is_raw(column.features[0]),
            }
            for column in columns_of(classifier)
        ],
        "takesAnyCategory": classifier.takes_any_category,
        "double": classifier.quantiser.double,
        "features": _features(wording),
        "classes": [*map(on_one_line, classifier.classes)],
        "readout": classifier.readout and asdict(classifier.readout),
        "top": classifier.quantiser.top,
        **(_sllp(wording, network) if isinstance(network, SLLP) else _committee(wording, network)),
    }


def _features(wording: Wording) -> list[dict[str, object]]:
    classifier, quantiser = wording.classifier, wording.quantiser
    features = []
    for feature, name in enumerate(classifier.features):
        entry: dict[str, object] = {
            "name": on_one_line(name),
            "offset": quantiser.offsets[feature],
            "scale": quantiser.scales[feature],
            "span": quantiser.spans[feature],
            "missing": quantiser.missing_code(feature),
            "edges": quantiser.edges_of(feature),
        }
        if feature in wording.indicators:
            entry["category"] = [wording.category(feature, holds) for holds in (False, True)]
        features.append(entry)
    for feature, shift, start in classifier.windows:
        features[feature]["window"] = shift, start
    return features


def _sllp(wording: Wording, sllp: SLLP) -> dict[str, object]:
    classifier, top = wording.classifier, wording.quantiser.top
    neurons = []
    for neuron in sllp.neurons:
        dendrites = []
        for dendrite in neuron.dendrites:
            region = region_of(dendrite, dendrite.excitatory != neuron.excitatory, top)
            dendrites.append(
                {
                    "excitatory": dendrite.excitatory,
                    "synapses": [(s.feature, s.weight, s.excitatory) for s in dendrite.synapses],
                    "rule": wording.rule(in_codes(classifier, region)),
                }
            )
        neurons.append(
            {"excitatory": neuron.excitatory, "combine": neuron.combine, "dendrites": dendrites}
        )
    return {"neurons": neurons}


def _committee(wording: Wording, committee: Committee) -> dict[str, object]:
    members = []
    for member in committee.members:
        regions = (box_region(wording.classifier, box) for box in member.boxes)
        boxes = [
            {"bounds": [(f, *ends) for f, ends in box.bounds.items()], "rule": wording.rule(box)}
            for box in regions
        ]
        members.append({"votes": member.votes, "boxes": boxes})
    return {"biases": committee.biases, "members": members, "margin": committee.margin}
