"""Accounts from which a label follows: of a whole model, and of one row."""

from collections.abc import Iterator, Sequence

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.intervals import (
    Region,
    Wording,
    box_region,
    in_codes,
    interval_rules,
    on_one_line,
    region_of,
)
from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse

_WINNER = "The highest score wins, and on a tie the class that comes first."
_MOST_LISTED = 600


def account(classifier: Model) -> str:
    """All that is needed to work out any row's label by hand."""
    network, wording = classifier.network, Wording(classifier)
    if isinstance(network, Committee):
        parts = [interval_rules(classifier), str(classifier.readout or _WINNER)]
        if network.margin:
            parts.append(f"It is accepted only if it is at least {network.margin} ahead.")
    elif listed := _first_match(wording, network):
        parts = ["\n".join(["The first line that holds gives the label:", *listed])]
    else:
        parts = [interval_rules(classifier)]
        if len(classifier.classes) > 1:
            parts.append(f"Where several classes fire, or none does, the scores decide.\n{_WINNER}")
            parts.append("\n".join(_formulas(wording, network)))
    if stand_ins := ", ".join(_stand_ins(wording)):
        parts.append(f"A missing value counts as: {stand_ins}")
    return "\n\n".join(parts)


def _read(network: SLLP | Committee) -> list[int]:
    parts = network.synapses if isinstance(network, SLLP) else network.comparisons
    return sorted({part.feature for part in parts})


def _stand_ins(wording: Wording) -> Iterator[str]:
    classifier, quantiser = wording.classifier, wording.quantiser
    for feature in _read(classifier.network):
        code, edges = quantiser.missing_code(feature), quantiser.edges_of(feature)
        if code is not None and (edges is None or code <= len(edges)):
            yield f"{on_one_line(classifier.features[feature])} {wording.raw(feature, code)}"


def _first_match(wording: Wording, sllp: SLLP) -> list[str]:
    """Unions of boxes over categories alone as a decision list, or nothing for any other SLLP.

    A box shrinks as its τ rises. Sorted by τ, the first of all those boxes that holds wins.
    """
    classifier, top = wording.classifier, wording.quantiser.top
    unions = all(n.excitatory and n.combine == "max" for n in sllp.neurons)
    if not unions or not all(dendrite.excitatory for dendrite in sllp.dendrites):
        return []
    if len(sllp.synapses) > _MOST_LISTED or len(sllp.neurons) < 2 or classifier.windows:
        return []
    if not set(_read(sllp)) <= wording.indicators.keys():
        return []
    codes = wording.quantiser.codes(np.outer([0, 1], np.ones(len(classifier.features))))
    ranked = sorted(
        (-tau, label, index)
        for label, neuron in enumerate(sllp.neurons)
        for index, dendrite in enumerate(neuron.dendrites)
        for tau in {_value(synapse, row) for synapse in dendrite.synapses for row in codes}
    )
    rules: list[tuple[list[str], int]] = []
    earlier: list[set[str]] = []
    for tau, label, index in ranked:
        region = region_of(sllp.neurons[label].dendrites[index], False, top, -tau)
        if (conditions := wording.conditions(region)) is None:
            continue
        if not any(shadow <= _implied(wording, conditions) for shadow in earlier):
            rules.append((conditions, label))
            earlier.append(set(conditions))
        if not conditions:
            break
    *rules, (_, last) = rules
    while rules and rules[-1][1] == last:
        rules.pop()
    names = list(map(on_one_line, classifier.classes))
    lines = [f"  {names[label]} if {' and '.join(conditions)}" for conditions, label in rules]
    return [*lines, f"  {names[last]} otherwise"]


def _implied(wording: Wording, conditions: list[str]) -> set[str]:
    """With all that a column is not, given what it is."""
    held = [i for f, i in wording.indicators.items() if wording.category(f, True) in conditions]
    others = (
        wording.category(feature, False)
        for feature, indicator in wording.indicators.items()
        if any(one.column == indicator.column and one != indicator for one in held)
    )
    return {*conditions, *others}


def _formulas(wording: Wording, sllp: SLLP) -> Iterator[str]:
    classifier, quantiser = wording.classifier, wording.quantiser
    names = [f"[{on_one_line(name)}]" for name in classifier.features]
    windows = {window.feature: window for window in classifier.windows}

    def term(synapse: Synapse) -> str:
        name, weight = names[synapse.feature], synapse.weight
        if synapse.excitatory:
            return f"{name} {'-' if weight < 0 else '+'} {abs(weight)}"
        return f"{-weight} - {name}"

    for name, neuron in zip(classifier.classes, sllp.neurons, strict=True):
        yield f"{on_one_line(name)} scores {'' if neuron.excitatory else '-'}{neuron.combine} of:"
        for dendrite in neuron.dendrites:
            terms = ", ".join(map(term, dendrite.synapses))
            yield f"  {'' if dendrite.excitatory else '-'}min({terms})"
    yield f"A name in brackets is a whole number, kept within 0 to {quantiser.top}:"
    for feature in _read(sllp):
        if feature in wording.indicators:
            no, yes = quantiser.of_feature(feature).codes([[0], [1]])[:, 0]
            meaning = f"{yes} if {wording.category(feature, True)}, else {no}"
        elif feature in windows:
            _, shift, start = windows[feature]
            meaning = f"floor(value / {1 << shift}) {'+' if start < 0 else '-'} {abs(start)}"
        else:
            offset, scale = quantiser.offsets[feature], quantiser.scales[feature]
            meaning = f"round((value {'+' if offset < 0 else '-'} {abs(offset):.7g}) * {scale:.7g})"
        yield f"  {names[feature]} = {meaning}"


def explanations(classifier: Model, codes: Integers) -> list[str]:
    """For each row of codes: who wins, and where every class's score comes from."""
    network, wording = classifier.network, Wording(classifier)
    names = list(map(on_one_line, classifier.classes))
    scores = classifier.decide_codes(codes).scores
    if isinstance(network, Committee):
        reasons = _votes_cast(wording, network, codes)
    else:
        reasons = _bounds_met(wording, network, classifier.levels(codes))
    texts = []
    for row, by_class in zip(scores.tolist(), reasons, strict=True):
        winner, *others = order = sorted(range(len(names)), key=lambda label: -row[label])
        tied = ", ".join(names[label] for label in others if row[label] == row[winner])
        tie = f", and comes before {tied}" if tied else ""
        lines = [f"{names[winner]} has the highest score{tie}"]
        if readout := classifier.readout:
            lines = [f"value is {readout.values(np.array([row]))[0]}"]
        elif others and row[winner] - row[others[0]] < classifier.margin:
            lines[0] += f", but is not accepted, as it is less than {classifier.margin} ahead"
        for label in order:
            lines.append(f"  {names[label]} scores {row[label]}")
            lines += (f"    {reason}" for reason in by_class[label])
        texts.append("\n".join(lines))
    return texts


def _votes_cast(
    wording: Wording, committee: Committee, codes: Integers
) -> Iterator[Sequence[list[str]]]:
    rules: dict[tuple[int, int], str] = {}
    boxes = [[box_region(wording.classifier, b) for b in m.boxes] for m in committee.members]
    firing = np.array(list(committee.firing(codes))).reshape(len(boxes), len(codes)).T
    for row, fires in zip(codes.tolist(), firing, strict=True):
        reasons = [[f"{bias:+} to start with"] if bias else [] for bias in committee.biases]
        for index in np.flatnonzero(fires).tolist():
            place = next(place for place, box in enumerate(boxes[index]) if _inside(row, box))
            if (index, place) not in rules:
                rules[index, place] = wording.rule(boxes[index][place])
            for label, vote in committee.members[index].votes:
                reasons[label].append(f"{vote:+} as {rules[index, place]}")
        yield reasons


def _inside(row: list[int], box: Region) -> bool:
    return all(low <= row[feature] <= high for feature, (low, high) in box.bounds.items())


def _value(synapse: Synapse, levels: Sequence[int]) -> int:
    shifted = int(levels[synapse.feature]) + synapse.weight
    return shifted if synapse.excitatory else -shifted


def _bounds_met(wording: Wording, sllp: SLLP, levels: Integers) -> Iterator[Sequence[list[str]]]:
    classifier = wording.classifier
    rules: dict[int, str] = {}

    def reason(neuron: Neuron, row: list[int]) -> list[str]:
        def tau(dendrite: Dendrite) -> int:
            least = min(_value(synapse, row) for synapse in dendrite.synapses)
            return least if dendrite.excitatory else -least

        dendrite = (max if neuron.combine == "max" else min)(neuron.dendrites, key=tau)
        synapse = min(dendrite.synapses, key=lambda synapse: _value(synapse, row))
        hole, margin = dendrite.excitatory != neuron.excitatory, _value(synapse, row)
        if id(dendrite) not in rules:
            region = region_of(dendrite, hole, classifier.quantiser.top)
            rules[id(dendrite)] = wording.rule(in_codes(classifier, region))
        if synapse.feature in wording.indicators:
            cause = wording.category(synapse.feature, row[synapse.feature] > 0)
        else:
            name = on_one_line(classifier.features[synapse.feature])
            side = "above" if (margin >= 0) == synapse.excitatory else "below"
            bound = "lower" if synapse.excitatory else "upper"
            steps = "1 step" if abs(margin) == 1 else f"{abs(margin)} steps"
            cause = f"{name} is {steps} {side} its {bound} bound"
        return [f"by its rule {rules[id(dendrite)]}", f"as {cause}"]

    for row in levels.tolist():
        yield [reason(neuron, row) for neuron in sllp.neurons]
