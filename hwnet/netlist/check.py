"""The invariants of a netlist, which every consumer may rely on."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, assert_never

import numpy as np

from hwnet import bits
from hwnet.dendritic.sllp import MAX_WEIGHT
from hwnet.errors import InputError
from hwnet.netlist.layers import Argmax, Dendritic, Fixpoint, Layer, Threshold, Union, inputs_of
from hwnet.netlist.weights import BinaryMatrix

_MAX_THRESHOLD = 2**30


class Vector(NamedTuple):
    kind: Literal["bits", "codes", "scores", "index"]
    width: int


def vectors_of(layers: Iterable[Layer], given: Mapping[str, Vector]) -> dict[str, Vector]:
    """The type of every vector. Raises InputError where the layers do not fit together."""
    vectors = dict(given)
    for layer in layers:
        for name in inputs_of(layer):
            _require(name in vectors, f"{name!r} is read before it is written")
        for name, vector in _results(layer, [vectors[name] for name in inputs_of(layer)]):
            _require(name.isidentifier() and name.isascii(), f"{name!r} is not a vector's name")
            _require(name not in vectors, f"{name!r} is written twice")
            vectors[name] = vector
    return vectors


def _results(layer: Layer, inputs: list[Vector]) -> list[tuple[str, Vector]]:
    match layer:
        case Threshold():
            _check_threshold(layer, inputs[0])
            return [(layer.output, Vector("bits", len(layer.neurons)))]
        case Union():
            widest = Vector("bits", max((vector.width for vector in inputs), default=0))
            fits = bool(inputs) and set(inputs) <= {widest, Vector("bits", 1)}
            _require(fits, f"the inputs of {layer.output!r} differ in width")
            return [(layer.output, widest)]
        case Fixpoint():
            inner = vectors_of(layer.body, {layer.state: inputs[0]})
            fits = bool(layer.body) and inner[layer.body[-1].output] == inputs[0]
            _require(fits and inputs[0].kind == "bits", f"{layer.output!r} changes its width")
            _require(0 <= layer.bound <= inputs[0].width, f"{layer.output!r} has a wrong bound")
            return [(layer.output, inputs[0])]
        case Dendritic():
            _check_dendritic(layer, inputs[0])
            return [(layer.output, Vector("scores", len(layer.neurons)))]
        case Argmax():
            _require(inputs[0].kind == "scores", f"{layer.output!r} does not read scores")
            return [(layer.output, Vector("index", 1)), (layer.accepted, Vector("bits", 1))]
        case _:
            assert_never(layer)


def _check_threshold(layer: Threshold, source: Vector) -> None:
    weights = layer.weights
    neurons, width = reversed(weights.shape) if layer.transposed else weights.shape
    fits = source == Vector("bits", width) and len(layer.neurons) == neurons
    fits &= layer.thresholds.shape == (neurons,) and _within(layer.thresholds, _MAX_THRESHOLD)
    _require(fits, f"the weights and thresholds of {layer.output!r} do not fit its input")
    if isinstance(weights, BinaryMatrix):
        allowed = bits.from_masks([bits.full_mask(weights.columns)], weights.columns)
        packed = weights.words.shape[1:] == allowed.shape[1:] and weights.gain in (1, -1)
        _require(
            packed and not (weights.words[:, -1] & ~allowed[0, -1]).any(),
            f"the weights of {layer.output!r} are not packed properly",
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
        source.kind == "codes"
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
