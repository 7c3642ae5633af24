"""The invariants of a netlist, which every consumer may rely on."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, assert_never

import numpy as np

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.base.limits import MAX_WEIGHT
from hwnet.base.signature import Type
from hwnet.netlist.layers import (
    Advance,
    Argmax,
    Clip,
    Compare,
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
    inputs_of,
    outputs_of,
)
from hwnet.netlist.weights import BinaryMatrix

_MAX_THRESHOLD = 2**30
# Minima and maxima are taken in int32, for which every ONNX runtime has kernels.
_MAX_COMPARED = 2**30
_WIDEST = 64

Span = tuple[int, int]
"""No value is below the first or above the second."""


class Vector(NamedTuple):
    """The names of its elements and, unless they are bits, their spans."""

    names: tuple[str, ...]
    integers: tuple[Span, ...] | None = None

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def is_bits(self) -> bool:
        return self.integers is None

    @property
    def spans(self) -> tuple[Span, ...]:
        return ((0, 1),) * self.width if self.integers is None else self.integers

    @property
    def types(self) -> list[Type]:
        if self.integers is None:
            return [Type()] * self.width
        return [Type.holding(*span) for span in self.integers]

    @property
    def magnitude(self) -> int:
        return max((max(-low, high) for low, high in self.spans), default=0)


def vectors_of(layers: Iterable[Layer], given: Mapping[str, Vector]) -> dict[str, Vector]:
    """The type of every vector. Raises InputError where the layers do not fit together."""
    vectors = dict(given)
    for layer in layers:
        for name in inputs_of(layer):
            _require(name in vectors, f"{name!r} is read before it is written")
        for name, vector in _results(layer, vectors):
            _require(name.isidentifier() and name.isascii(), f"{name!r} is not a vector's name")
            _require(name not in vectors, f"{name!r} is written twice")
            vectors[name] = vector
    return vectors


def body_vectors(loop: Fixpoint, vectors: Mapping[str, Vector]) -> dict[str, Vector]:
    """All that the body reads and writes."""
    read = {name: vectors[name] for name in inputs_of(loop)}
    return vectors_of(loop.body, read | {loop.state: vectors[loop.input]})


def span_of(terms: Iterable[tuple[int, int]], spans: Sequence[Span]) -> Span:
    ends = [sorted(weight * end for end in spans[element]) for element, weight in terms]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def _results(layer: Layer, vectors: Mapping[str, Vector]) -> list[tuple[str, Vector]]:
    inputs = [vectors[name] for name in inputs_of(layer)]
    match layer:
        case Threshold():
            _check_threshold(layer, inputs[0])
            result = Vector(layer.neurons)
        case Compare():
            _check_terms(layer, layer.bounds, inputs[0])
            result = Vector(layer.neurons)
        case Range():
            _check_range(layer, inputs[0])
            result = Vector(layer.neurons)
        case Lut():
            _check_lut(layer, inputs[0])
            result = Vector(layer.neurons)
        case FirstMatch():
            _check_first_match(layer, inputs[0])
            index = Vector((layer.output,), ((0, len(layer.rows) - 1),))
            written = index, Vector((layer.matched,)), Vector(layer.neurons)
            return list(zip(outputs_of(layer), written, strict=False))
        case Advance():
            result = Vector(layer.neurons)
            fits = inputs[0].is_bits and 0 < inputs[0].width - 2 == result.width <= _WIDEST
            fits &= layer.start >> result.width == 0
            _require(fits, f"the counter {layer.output!r} does not fit its input")
        case Sum():
            result = _summed(layer, inputs[0])
        case Digit():
            result, types = Vector(layer.neurons), dict(enumerate(inputs[0].types))
            fits = all(at in types and 0 <= place < types[at].width for at, place in layer.picks)
            fits &= 0 < len(layer.picks) == result.width
            _require(fits, f"the picks of {layer.output!r} do not fit its input")
        case Join():
            result = _joined(layer, inputs)
        case Union():
            result = max(inputs, key=lambda vector: vector.width, default=Vector(()))
            fits = all(part.is_bits and part.width in (1, result.width) for part in inputs)
            _require(fits and result.width > 0, f"the inputs of {layer.output!r} differ in width")
        case Fixpoint():
            result = inputs[0]
            _check_fixpoint(layer, vectors)
        case Clip():
            _check_clip(layer, inputs[0])
            result = Vector(inputs[0].names, ((0, layer.top),) * inputs[0].width)
        case Dendritic():
            _check_dendritic(layer, inputs[0])
            result = Vector(layer.neurons, _dendritic_spans(layer, inputs[0].spans))
        case Argmax():
            fits = inputs[0].width > 0 and inputs[0].magnitude < 2 * _MAX_COMPARED
            _require(fits, f"{layer.output!r} does not read numbers of up to 32 bits")
            small = inputs[0].magnitude <= _MAX_COMPARED // 2 > layer.margin > 0
            fits = not layer.margin or (small and not inputs[0].is_bits)
            _require(fits, f"{layer.output!r} cannot have the margin {layer.margin}")
            index = Vector((layer.output,), ((0, inputs[0].width - 1),))
            return [(layer.output, index), (layer.accepted, Vector((layer.accepted,)))]
        case _:
            assert_never(layer)
    return [(layer.output, result)]


def _check_terms(layer: Compare | Range | Sum, constants: Sequence[object], source: Vector) -> None:
    _require(
        0 < len(layer.neurons) == len(layer.terms) == len(constants)
        and all(0 <= at < source.width and weight for terms in layer.terms for at, weight in terms),
        f"the terms of {layer.output!r} do not fit its input",
    )


def _check_range(layer: Range, source: Vector) -> None:
    _check_terms(layer, layer.lows, source)
    fits = len(layer.lows) == len(layer.highs) and all(
        low != high if low is None or high is None else low <= high
        for low, high in zip(layer.lows, layer.highs, strict=True)
    )
    _require(fits, f"a range of {layer.output!r} is empty, or has no end")


def _check_lut(layer: Lut, source: Vector) -> None:
    read = {element for cover in layer.covers for cube in cover for element, _ in cube}
    fits = source.is_bits and source.width > 0 and 0 < len(layer.neurons) == len(layer.covers)
    fits &= all(0 <= element < source.width for element in read)
    _require(fits, f"the cubes of {layer.output!r} do not fit its input")


def _check_first_match(layer: FirstMatch, source: Vector) -> None:
    cells = {cell for row in layer.rows for cell in row}
    _require(
        source.width > 0
        and 0 < len(layer.rows) == len(layer.words)
        and all(word >> len(layer.neurons) == 0 for word in layer.words)
        and all(0 <= element < source.width and ranges for element, ranges in cells)
        and all(low <= high for _, ranges in cells for low, high in ranges)
        and all(a[1] + 1 < b[0] for _, ranges in cells for a, b in pairwise(ranges)),
        f"the rows of {layer.output!r} do not fit its input",
    )


def _summed(layer: Sum, source: Vector) -> Vector:
    _check_terms(layer, layer.biases, source)
    given = source.spans
    sums = zip((span_of(terms, given) for terms in layer.terms), layer.biases, strict=True)
    result = Vector(layer.neurons, tuple((low + bias, high + bias) for (low, high), bias in sums))
    fits = all(kind.width <= _WIDEST for kind in result.types)
    _require(fits, f"a sum of {layer.output!r} needs more than {_WIDEST} bits")
    return result


def _joined(layer: Join, inputs: list[Vector]) -> Vector:
    spans = [span for vector in inputs for span in vector.spans]
    fits = 0 < len(layer.picks) == len(layer.neurons)
    fits &= all(0 <= pick < len(spans) for pick in layer.picks)
    _require(fits, f"{layer.output!r} picks elements that its inputs lack")
    if all(vector.is_bits for vector in inputs):
        return Vector(layer.neurons)
    return Vector(layer.neurons, tuple(spans[pick] for pick in layer.picks))


def _check_fixpoint(layer: Fixpoint, vectors: Mapping[str, Vector]) -> None:
    start = vectors[layer.input]
    _require(layer.state not in vectors, f"{layer.state!r} is written twice")
    inner = vectors_of(layer.body, {**vectors, layer.state: start})
    following = inner[layer.body[-1].output] if layer.body else Vector(())
    fits = start.is_bits and following.is_bits and 0 < start.width == following.width
    _require(fits, f"{layer.output!r} changes its width")
    _require(0 <= layer.bound <= start.width, f"{layer.output!r} has a wrong bound")


def _dendritic_spans(layer: Dendritic, given: Sequence[Span]) -> tuple[Span, ...]:
    def signed(ends: bits.Integers, signs: bits.Integers) -> bits.Integers:
        return np.sort(ends * signs[:, None], axis=1)

    shifted = np.array(given)[layer.synapse_features] + layer.synapse_weights[:, None]
    starts = [group.start for group in layer.synapses_of_dendrites]
    least = np.minimum.reduceat(signed(shifted, layer.synapse_signs), starts)
    dendrites = signed(least, layer.dendrite_signs)
    starts = [group.start for group in layer.dendrites_of_neurons]
    combined = np.where(
        layer.takes_greatest[:, None],
        np.maximum.reduceat(dendrites, starts),
        np.minimum.reduceat(dendrites, starts),
    )
    return tuple((low, high) for low, high in signed(combined, layer.neuron_signs).tolist())


def _check_threshold(layer: Threshold, source: Vector) -> None:
    weights = layer.weights
    neurons, width = reversed(weights.shape) if layer.transposed else weights.shape
    fits = source.is_bits and source.width == width and len(layer.neurons) == neurons
    fits &= layer.thresholds.shape == (neurons,) and _within(layer.thresholds, _MAX_THRESHOLD)
    _require(fits, f"the weights and thresholds of {layer.output!r} do not fit its input")
    if isinstance(weights, BinaryMatrix):
        allowed = bits.from_masks([bits.full_mask(weights.columns)], weights.columns)
        packed = weights.words.shape[1:] == allowed.shape[1:] and weights.gain in (1, -1)
        _require(
            packed and not (weights.words[:, -1] & ~allowed[0, -1]).any(),
            f"the weights of {layer.output!r} are not packed properly",
        )


def _check_clip(layer: Clip, source: Vector) -> None:
    _require(
        source.width == len(layer.shifts) == len(layer.starts)
        and 0 < layer.top == bits.full_mask(layer.top.bit_length())
        and max(source.magnitude, layer.top, *map(abs, layer.starts)) < _MAX_COMPARED // 2
        and all(0 <= shift < _MAX_COMPARED.bit_length() for shift in layer.shifts),
        f"the shifts and starts of {layer.output!r} do not fit its input",
    )


def _check_dendritic(layer: Dendritic, source: Vector) -> None:
    sizes = (layer.dendrite_sizes, layer.neuron_sizes)
    signs = (layer.synapse_signs, layer.dendrite_signs, layer.neuron_signs)
    synapses, dendrites = (sum(part.ravel().tolist()) for part in sizes)
    arrays_by_length = (
        (synapses, (layer.synapse_features, layer.synapse_weights, layer.synapse_signs)),
        (dendrites, (layer.dendrite_sizes, layer.dendrite_signs)),
        (len(layer.neurons), (layer.neuron_sizes, layer.neuron_signs, layer.takes_greatest)),
    )
    _require(
        source.magnitude < _MAX_COMPARED
        and all(array.shape == (count,) for count, arrays in arrays_by_length for array in arrays)
        and all(len(part) and part.min() > 0 for part in sizes)
        and all(np.isin(part, (1, -1)).all() for part in signs)
        and 0 <= layer.synapse_features.min() <= layer.synapse_features.max() < source.width
        and _within(layer.synapse_weights, MAX_WEIGHT),
        f"the synapses and dendrites of {layer.output!r} do not fit together",
    )


def _within(values: bits.Integers, most: int) -> bool:
    return bool(((values >= -most) & (values <= most)).all())


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(f"not a valid netlist: {cause}")
