"""A netlist as text for people: a line for each neuron, long lists cut short."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from hwnet.netlist.layers import Argmax, Dendritic, Fixpoint, Layer, Threshold, Union

_MOST_NEURONS = 40
_MOST_TERMS = 12


def describe(layers: Iterable[Layer], given: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`given` holds the names of the elements of each vector that the layers start from."""
    names = dict(given)
    for layer in layers:
        match layer:
            case Threshold():
                tied = ", weights transposed" if layer.transposed else ""
                yield f"{layer.output} = threshold({layer.input}{tied})"
                yield from _neurons(layer, names[layer.input])
                names[layer.output] = layer.neurons
            case Union():
                yield f"{layer.output} = {' | '.join(layer.inputs)}"
                names[layer.output] = max((names[name] for name in layer.inputs), key=len)
            case Fixpoint():
                yield (
                    f"{layer.output} = fixpoint({layer.state} from {layer.input}, "
                    f"bound {layer.bound})"
                )
                for line in describe(layer.body, {layer.state: names[layer.input]}):
                    yield f"  {line}"
                names[layer.output] = names[layer.input]
            case Dendritic():
                yield f"{layer.output} = dendritic({layer.input})"
                yield from _neurons(layer, names[layer.input])
            case Argmax():
                yield f"{layer.output}, {layer.accepted} = argmax({layer.input})"
                names[layer.accepted] = [layer.accepted]
            case _:
                assert_never(layer)


def _neurons(layer: Threshold | Dendritic, inputs: Sequence[str]) -> Iterator[str]:
    for index, name in enumerate(layer.neurons[:_MOST_NEURONS]):
        if isinstance(layer, Threshold):
            yield f"  {_quoted(name)}: {_inequality(layer, index, inputs)}"
        else:
            yield f"  {_quoted(name)}: {_min_max(layer, index, inputs)}"
    if len(layer.neurons) > _MOST_NEURONS:
        yield f"  ... {len(layer.neurons) - _MOST_NEURONS} more"


def _inequality(layer: Threshold, neuron: int, inputs: Sequence[str]) -> str:
    weights = layer.incoming.dense(slice(neuron, neuron + 1))[0]
    terms = [
        _term(weight, inputs[index]) for index, weight in enumerate(weights.tolist()) if weight
    ]
    return f"{' '.join(_cut(terms)).removeprefix('+ ') or 0} >= {layer.thresholds[neuron]}"


def _term(weight: int, name: str) -> str:
    factor = "" if abs(weight) == 1 else f"{abs(weight)}*"
    return f"{'-' if weight < 0 else '+'} {factor}{_quoted(name)}"


def _min_max(layer: Dendritic, neuron: int, inputs: Sequence[str]) -> str:
    def synapse(index: int) -> str:
        name, weight = _quoted(inputs[layer.synapse_features[index]]), layer.synapse_weights[index]
        if layer.synapse_signs[index] < 0:
            return f"{-weight} - {name}"
        return f"{name} {'-' if weight < 0 else '+'} {abs(weight)}"

    def call(sign: int, function: str, arguments: list[str]) -> str:
        return f"{'-' if sign < 0 else ''}{function}({', '.join(_cut(arguments))})"

    groups = layer.synapses_of_dendrites
    dendrites = [
        call(layer.dendrite_signs[index], "min", [*map(synapse, groups[index])])
        for index in layer.dendrites_of_neurons[neuron]
    ]
    function = "max" if layer.takes_greatest[neuron] else "min"
    return call(layer.neuron_signs[neuron], function, dendrites)


def _cut(terms: list[str]) -> list[str]:
    hidden = len(terms) - _MOST_TERMS
    return [*terms[:_MOST_TERMS], f"... {hidden} more"] if hidden > 0 else terms


def _quoted(name: str) -> str:
    return name if name.isidentifier() else repr(name)
