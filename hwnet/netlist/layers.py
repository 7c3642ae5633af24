"""The kinds of layer. Each reads named vectors that earlier layers wrote, and writes new ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hwnet.bits import Booleans, Integers
from hwnet.netlist.weights import Matrix


@dataclass(frozen=True, eq=False)
class Threshold:
    """Bits to bits: neuron j is 1 exactly when `incoming[j] · input ≥ thresholds[j]`.

    Two layers are tied when they hold the same `weights` object and one of them is `transposed`.
    """

    input: str
    output: str
    weights: Matrix
    thresholds: Integers
    neurons: tuple[str, ...]
    transposed: bool = False

    @property
    def incoming(self) -> Matrix:
        return self.weights.transposed if self.transposed else self.weights

    @property
    def wires(self) -> int:
        return int(self.weights.fan_in.sum())


@dataclass(frozen=True)
class Union:
    """The bitwise OR of vectors of one width. An input of a single bit reaches every bit."""

    inputs: tuple[str, ...]
    output: str


@dataclass(frozen=True)
class Fixpoint:
    """Applies `body` to a vector of bits until nothing changes.

    The body sees only `state`, which starts as `input`; its last layer writes the next state.
    After `bound` steps the state is fixed, whatever the input.
    """

    input: str
    output: str
    state: str
    body: tuple["Layer", ...]
    bound: int


@dataclass(frozen=True, eq=False)
class Dendritic:
    """Unsigned codes to one signed τ for each neuron of a lattice perceptron.

    A synapse gives `sign · (input[feature] + weight)`, a dendrite its sign times the least of its
    synapses, and a neuron its sign times the greatest or the least of its dendrites. Synapses are
    listed dendrite by dendrite and dendrites neuron by neuron; no size is 0, and signs are ±1.
    """

    input: str
    output: str
    synapse_features: Integers
    synapse_weights: Integers
    synapse_signs: Integers
    dendrite_sizes: Integers
    dendrite_signs: Integers
    neuron_sizes: Integers
    neuron_signs: Integers
    takes_greatest: Booleans
    neurons: tuple[str, ...]

    @property
    def synapses_of_dendrites(self) -> list[range]:
        return _ranges(self.dendrite_sizes)

    @property
    def dendrites_of_neurons(self) -> list[range]:
        return _ranges(self.neuron_sizes)


@dataclass(frozen=True)
class Argmax:
    """`output` is the index of the highest τ, the lowest on a tie; `accepted` is that τ ≥ 0."""

    input: str
    output: str
    accepted: str


Layer = Threshold | Union | Fixpoint | Dendritic | Argmax


def walk(layers: Iterable[Layer]) -> Iterator[Layer]:
    """The layers, each followed by those of its body."""
    for layer in layers:
        yield layer
        if isinstance(layer, Fixpoint):
            yield from walk(layer.body)


def inputs_of(layer: Layer) -> tuple[str, ...]:
    return layer.inputs if isinstance(layer, Union) else (layer.input,)


def _ranges(sizes: Integers) -> list[range]:
    ends = np.cumsum(sizes).tolist()
    return [range(end - size, end) for end, size in zip(ends, sizes.tolist(), strict=True)]
