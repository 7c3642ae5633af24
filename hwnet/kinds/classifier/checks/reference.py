"""A classifier as a reference model in Verilog."""

from hwnet.base.signature import Type
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Interval
from hwnet.kinds.classifier.definition.sllp import SLLP
from hwnet.verification.reference import Reference, all_of, any_of, between, number


def write_classifier(model: Reference, source: Classifier) -> None:
    model.name_inputs()
    if isinstance(source.network, Committee):
        scores, kind = _committee_scores(model, source, source.network)
    else:
        scores, kind = _sllp_scores(model, source, source.network)
    if readout := source.readout:
        (value,), (score,) = model.outputs, scores
        model.remark("The value saturates.")
        model.say(f"{score} = {score} >>> {readout.shift};")
        model.say(f"{value} = {score} < 0 ? 0 : {score} > {readout.top} ? {readout.top} : {score};")
        return
    label, accepted, *shown = model.outputs
    best = model.variable("best", kind)
    model.remark("The highest score wins, and on a tie the first class.")
    model.say(f"{best} = {scores[0]};")
    for index, score in enumerate(scores[1:], 1):
        model.when(f"{score} > {best}", [f"{best} = {score};", f"{label} = {index};"])
    model.say(f"{accepted} = {best} >= 0;")
    if source.margin:
        model.remark("It is accepted only if it is far enough ahead of every other.")
        for index, score in enumerate(scores):
            rivals = f"{label} != {index} && {score} + {source.margin} > {best}"
            model.when(rivals, [f"{accepted} = 0;"])
    for output, score in zip(shown, scores, strict=False):
        model.say(f"{output} = {score};")


def _committee_scores(
    model: Reference, source: Classifier, committee: Committee
) -> tuple[list[str], Type]:
    def inside(interval: Interval) -> str:
        feature, low, high = interval
        code = model.signature.inputs[feature].type
        return between(model.inputs[feature], low, high, (code.low, code.high))

    reach = [abs(bias) for bias in committee.biases]
    for label, vote in (pair for member in committee.members for pair in member.votes):
        reach[label] += abs(vote)
    kind = Type.holding(-1 - max(reach), max(reach))
    scores = [model.variable(f"score_{name}", kind) for name in source.classes]
    for score, bias in zip(scores, committee.biases, strict=True):
        model.say(f"{score} = {bias};")
    model.remark("A member votes if the input is in one of its boxes.")
    for member in committee.members:
        votes = [f"{scores[label]} = {_plus(scores[label], vote)};" for label, vote in member.votes]
        model.when(any_of(all_of(map(inside, box)) for box in member.boxes), votes)
    return scores, kind


def _sllp_scores(model: Reference, source: Classifier, sllp: SLLP) -> tuple[list[str], Type]:
    reach = source.quantiser.top + max(abs(synapse.weight) for synapse in sllp.synapses)
    kind, levels = Type.holding(-reach, reach), _levels(model, source)
    least = model.function("least", kind, "a < b ? a : b")
    greatest = model.function("greatest", kind, "a > b ? a : b")
    tau = model.variable("dendrite", kind)
    scores = [model.variable(f"score_{name}", kind) for name in source.classes]
    for name, score, neuron in zip(source.classes, scores, sllp.neurons, strict=True):
        model.remark("The neuron of the class", name)
        combine = greatest if neuron.combine == "max" else least
        for index, dendrite in enumerate(neuron.dendrites):
            for place, synapse in enumerate(dendrite.synapses):
                value = _plus(levels[synapse.feature], synapse.weight)
                value = value if synapse.excitatory else f"-({value})"
                model.say(f"{tau} = {f'{least}({tau}, {value})' if place else value};")
            value = tau if dendrite.excitatory else f"-{tau}"
            model.say(f"{score} = {f'{combine}({score}, {value})' if index else value};")
        if not neuron.excitatory:
            model.say(f"{score} = -{score};")
    return scores, kind


def _levels(model: Reference, source: Classifier) -> list[str]:
    """Each code as a signed number, through its window if it has one."""
    levels, top = [], source.quantiser.top
    windows = {window.feature: window for window in source.windows}
    for feature, (code, field) in enumerate(zip(model.inputs, model.signature.inputs, strict=True)):
        width = max(field.width, source.bits) + 1 + (feature in windows)
        levels.append(level := model.variable(f"level_{field.name}", Type(width, signed=True)))
        model.say(f"{level} = {code};")
        if window := windows.get(feature):
            model.say(f"{level} = ({level} >>> {window.shift}) - {number(window.start, width)};")
            model.say(f"{level} = {level} < 0 ? 0 : {level} > {top} ? {top} : {level};")
    return levels


def _plus(value: str, constant: int) -> str:
    return f"{value} {'-' if constant < 0 else '+'} {abs(constant)}"
