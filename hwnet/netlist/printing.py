"""A netlist as text for people: a line for each neuron, long lists cut short."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from hwnet.netlist.check import Vector, body_vectors
from hwnet.netlist.layers import (
    Advance,
    Argmax,
    Clip,
    Compare,
    Cube,
    Dendritic,
    Digit,
    FirstMatch,
    Fixpoint,
    Join,
    Layer,
    Lut,
    Range,
    Sum,
    Threshold,
    Union,
    outputs_of,
)

_MOST_NEURONS = 40
_MOST_TERMS = 12


def describe(layers: Iterable[Layer], vectors: Mapping[str, Vector]) -> Iterator[str]:
    """`vectors` holds all that the layers read."""
    for layer in layers:
        match layer:
            case Threshold() | Compare() | Range() | Lut() | Sum() | Dendritic():
                is_tied = isinstance(layer, Threshold) and layer.transposed
                tied = ", weights transposed" if is_tied else ""
                yield f"{layer.output} = {type(layer).__name__.lower()}({layer.input}{tied})"
                yield from _neurons(layer, vectors[layer.input].names)
            case FirstMatch():
                yield f"{', '.join(outputs_of(layer))} = first_match({layer.input})"
                yield from _rows(layer, vectors[layer.input].names)
            case Advance():
                loads, moves = map(_quoted, vectors[layer.input].names[:2])
                moved = f"{'up' if layer.upwards else 'down'} if {moves}"
                yield f"{layer.output} = advance({layer.input}): {layer.start} if {loads}, {moved}"
            case Digit():
                read = vectors[layer.input].names
                digits = _cut([f"{_quoted(read[at])}[{place}]" for at, place in layer.picks])
                yield f"{layer.output} = digit({layer.input}): {', '.join(digits)}"
            case Join():
                names = [name for vector in layer.inputs for name in vectors[vector].names]
                picked = _cut([_quoted(names[pick]) for pick in layer.picks])
                yield f"{layer.output} = join({', '.join(layer.inputs)}): {', '.join(picked)}"
            case Clip():
                windows = zip(vectors[layer.input].names, layer.shifts, layer.starts, strict=True)
                texts = [
                    f"({_quoted(name)} >> {shift}) - {start}" for name, shift, start in windows
                ]
                levels = ", ".join(_cut(texts))
                yield f"{layer.output} = clip({layer.input}, 0, {layer.top}): {levels}"
            case Union():
                yield f"{layer.output} = {' | '.join(layer.inputs)}"
            case Fixpoint():
                yield (
                    f"{layer.output} = fixpoint({layer.state} from {layer.input}, "
                    f"bound {layer.bound})"
                )
                inner = body_vectors(layer, vectors)
                yield from (f"  {line}" for line in describe(layer.body, inner))
            case Argmax():
                margin = f", margin {layer.margin}" if layer.margin else ""
                yield f"{layer.output}, {layer.accepted} = argmax({layer.input}{margin})"
            case _:
                assert_never(layer)


def _neurons(
    layer: Threshold | Compare | Range | Lut | Sum | Dendritic, inputs: Sequence[str]
) -> Iterator[str]:
    for index, name in enumerate(layer.neurons[:_MOST_NEURONS]):
        match layer:
            case Threshold():
                weights = layer.incoming.dense(slice(index, index + 1))[0].tolist()
                text = f"{_sum(enumerate(weights), inputs)} >= {layer.thresholds[index]}"
            case Compare():
                text = f"{_sum(layer.terms[index], inputs)} >= {layer.bounds[index]}"
            case Range():
                parts = layer.lows[index], _sum(layer.terms[index], inputs), layer.highs[index]
                text = " <= ".join(str(part) for part in parts if part is not None)
            case Lut():
                cubes = [_cube(cube, inputs) for cube in layer.covers[index]]
                text = " | ".join(_cut(cubes)) or "0"
            case Sum():
                bias = layer.biases[index]
                text = f"{_sum(layer.terms[index], inputs)} {'-' if bias < 0 else '+'} {abs(bias)}"
            case Dendritic():
                text = _min_max(layer, index, inputs)
        yield f"  {_quoted(name)}: {text}"
    if len(layer.neurons) > _MOST_NEURONS:
        yield f"  ... {len(layer.neurons) - _MOST_NEURONS} more"


def _cube(cube: Cube, inputs: Sequence[str]) -> str:
    literals = [f"{'' if value else '!'}{_quoted(inputs[element])}" for element, value in cube]
    return " & ".join(_cut(literals)) or "1"


def _rows(layer: FirstMatch, inputs: Sequence[str]) -> Iterator[str]:
    for index, row in enumerate(layer.rows[:_MOST_NEURONS]):
        cells = [
            f"{_quoted(inputs[element])} in {', '.join(_cut([f'{a}..{b}' for a, b in ranges]))}"
            for element, ranges in row
        ]
        word = f" -> {layer.words[index]:0{len(layer.neurons)}b}" if layer.neurons else ""
        yield f"  {index}: {' & '.join(_cut(cells)) or '1'}{word}"
    if len(layer.rows) > _MOST_NEURONS:
        yield f"  ... {len(layer.rows) - _MOST_NEURONS} more"


def _sum(terms: Iterable[tuple[int, int]], inputs: Sequence[str]) -> str:
    texts = [_term(weight, inputs[element]) for element, weight in terms if weight]
    return " ".join(_cut(texts)).removeprefix("+ ") or "0"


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
