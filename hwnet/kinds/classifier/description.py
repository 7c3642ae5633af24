"""What the header, the data sheet and the page say of a classifier's core."""

from collections.abc import Iterator

from hwnet.base.description import Description, Scale
from hwnet.base.ports import FLAG_PORT, QUERY_PORT, RESULT_PORT
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee

_X, _LABEL, _SCORES = "the features' codes", "the index of the class", "each class's score"


def description(source: Classifier, scores: bool) -> Description:
    network, quantiser = source.network, source.quantiser
    if isinstance(network, Committee):
        noun, accepted = "A committee", "1 if its score is at least 0"
        size = f"{len(network.members):,} members, {len(network.comparisons):,} comparisons"
        if network.margin:
            accepted += f", and {network.margin} or more ahead of every other"
        if source.is_detector:
            accepted = "0 for an anomaly, and 1 for a normal input"
    else:
        noun, accepted = "A dendritic classifier", "1 if its neuron fires"
        size = f"{source.dendrites:,} dendrites, {source.synapses:,} synapses"
    notes = list(_notes(quantiser))
    numbered = [f"label {label}" for label in range(len(source.classes))]
    notes += (f"Set in training, {rate.text(numbered)}." for rate in source.record.rates)
    if source.is_detector:
        notes.append(
            "Codes must saturate, not wrap. A gap without a code of its own is an anomaly."
        )
    if source.record.probabilities and scores:
        notes.append("`probabilities` in the manifest says how `scores` map to probabilities.")
    remarks = [_remark(quantiser, feature) for feature in range(len(source.features))]
    if readout := source.readout:
        value = f"the prediction is {readout.formula}"
        return Description(
            summary=f"A committee that estimates a quantity from {len(source.features):,} "
            f"features, with {size.replace(', ', ' and ')}.",
            size=size,
            meanings={
                "x": _X,
                "value": value,
                QUERY_PORT: f"x, {_X}",
                RESULT_PORT: f"value; {value}",
            },
            notes=[*notes, f"`value` saturates at 0 and {readout.top}, and never wraps."],
            remarks=remarks,
            scales={"value": Scale(repr(readout.scale), repr(readout.offset))},
        )
    return Description(
        summary=f"{noun} of {len(source.features):,} features into "
        f"{len(source.classes):,} classes, with {size.replace(', ', ' and ')}.",
        size=size,
        meanings={
            "x": _X,
            "label": _LABEL,
            "accepted": accepted,
            "scores": _SCORES,
            QUERY_PORT: f"x, {_X}",
            RESULT_PORT: f"label, {_LABEL}, and {_SCORES}" if scores else f"label, {_LABEL}",
            FLAG_PORT: f"accepted, {accepted}",
        },
        notes=notes,
        remarks=remarks,
        legends={"label": source.classes},
    )


def _notes(quantiser: Quantiser) -> Iterator[str]:
    features = range(len(quantiser.offsets))
    if not all(map(quantiser.type_of, features)):
        yield (
            f"A feature's code is `clip(round((value - offset) * scale), 0, {quantiser.top})`, "
            "in float32, with halves to even."
        )
    if any(map(quantiser.is_raw, features)):
        yield "A raw feature's code is its value, in two's complement if its type is signed."
    if quantiser.edges:
        yield "The code of a feature with edges is the number of them that its value reaches."


def _remark(quantiser: Quantiser, feature: int) -> str:
    edges, missing = quantiser.edges_of(feature), quantiser.missing_code(feature)
    if edges is not None:
        remark = "edges " + (", ".join(map(quantiser.edge_text, edges)) or "none")
    elif quantiser.is_raw(feature):
        remark = "raw"
    else:
        remark = f"offset {quantiser.offsets[feature]:.9g}, scale {quantiser.scales[feature]:.9g}"
    return remark if missing is None else f"{remark}; {missing} if missing"
