"""The kinds of layer. Each reads named vectors that earlier layers wrote, and writes new ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.netlist.weights import Matrix

Terms = tuple[tuple[tuple[int, int], ...], ...]
"""For each neuron, pairs of an element of its input and a weight, which may be of any size."""
Note = tuple[str, str]
"""A place in the source, and the text there."""
Notes = tuple[Note, ...]
"""For each neuron, or for none. No file holds them."""
Cube = tuple[tuple[int, bool], ...]
"""Elements of a vector of bits, each with the value that it must have."""
Ranges = tuple[tuple[int, int], ...]
"""With both ends included. They rise, and neither overlap nor touch."""
Row = tuple[tuple[int, Ranges], ...]
"""Elements of a vector, each with the values that it may have."""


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
    notes: Notes = ()

    @property
    def incoming(self) -> Matrix:
        return self.weights.transposed if self.transposed else self.weights

    @property
    def wires(self) -> int:
        return int(self.weights.fan_in.sum())


@dataclass(frozen=True, eq=False)
class Compare:
    """Integers or bits to bits: neuron j is 1 exactly when the sum of `terms[j]` ≥ `bounds[j]`."""

    input: str
    output: str
    terms: Terms
    bounds: tuple[int, ...]
    neurons: tuple[str, ...]
    notes: Notes = ()


@dataclass(frozen=True, eq=False)
class Range:
    """Integers or bits to bits: neuron j is 1 exactly when `lows[j]` ≤ its sum ≤ `highs[j]`.

    One of the two ends may be None, and open.
    """

    input: str
    output: str
    terms: Terms
    lows: tuple[int | None, ...]
    highs: tuple[int | None, ...]
    neurons: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Lut:
    """Bits to bits: neuron j is 1 exactly when a cube of `covers[j]` holds.

    A cover lists a truth table as BLIF does, so it stays short for a function of many inputs.
    """

    input: str
    output: str
    covers: tuple[tuple[Cube, ...], ...]
    neurons: tuple[str, ...]

    def support(self, neuron: int) -> list[int]:
        return sorted({element for cube in self.covers[neuron] for element, _ in cube})


@dataclass(frozen=True, eq=False)
class FirstMatch:
    """`output` is the index of the first row that matches, and `matched` says that one does.

    `result` has a bit for each of `neurons`: those of that row's word, the lowest first. Without
    neurons it is not written. Where no row matches, all three are 0.
    """

    input: str
    output: str
    matched: str
    result: str
    rows: tuple[Row, ...]
    words: tuple[int, ...]
    neurons: tuple[str, ...]
    notes: Notes = ()


@dataclass(frozen=True)
class Advance:
    """Bits to bits: a counter's next word. The input is `loads`, `moves` and its present word.

    That is `start` if `loads`, else one more or one less if `moves`, and else the same. It wraps.
    """

    input: str
    output: str
    start: int
    upwards: bool
    neurons: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Sum:
    """Integers or bits to integers of up to 64 bits: the sum of `terms[j]`, plus `biases[j]`."""

    input: str
    output: str
    terms: Terms
    biases: tuple[int, ...]
    neurons: tuple[str, ...]


@dataclass(frozen=True)
class Digit:
    """Wiring: single bits of integers in two's complement, each picked by element and place."""

    input: str
    output: str
    picks: tuple[tuple[int, int], ...]
    neurons: tuple[str, ...]


@dataclass(frozen=True)
class Join:
    """Wiring: element j is element `picks[j]` of the inputs, laid end to end.

    It is a vector of bits if all inputs are.
    """

    inputs: tuple[str, ...]
    output: str
    picks: tuple[int, ...]
    neurons: tuple[str, ...]


@dataclass(frozen=True)
class Union:
    """The bitwise OR of vectors of one width. An input of a single bit reaches every bit."""

    inputs: tuple[str, ...]
    output: str


@dataclass(frozen=True)
class Fixpoint:
    """Applies `body` to a vector of bits until nothing changes, and at most `bound` times.

    The body sees earlier vectors and `state`, which starts as `input`. Its last layer writes the
    next state.
    """

    input: str
    output: str
    state: str
    body: tuple["Layer", ...]
    bound: int


@dataclass(frozen=True, eq=False)
class Dendritic:
    """Integers to one signed τ for each neuron of a lattice perceptron.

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
class Clip:
    """Integers to levels: element j is `clip((input[j] >> shifts[j]) - starts[j], 0, top)`."""

    input: str
    output: str
    shifts: tuple[int, ...]
    starts: tuple[int, ...]
    top: int


@dataclass(frozen=True)
class Argmax:
    """`output` is the index of the first greatest element.

    `accepted` says that this element is at least 0 or, in a vector of bits, that it is 1, and
    that it exceeds every other by at least `margin`.
    """

    input: str
    output: str
    accepted: str
    margin: int = 0


Coarse = Range | Lut | FirstMatch | Advance
"""The layers that stand for several layers of threshold neurons."""
_Wiring = Digit | Join
Layer = Threshold | Compare | Sum | _Wiring | Union | Fixpoint | Clip | Dendritic | Argmax | Coarse


def walk(layers: Iterable[Layer]) -> Iterator[Layer]:
    """The layers, each followed by those of its body."""
    for layer in layers:
        yield layer
        if isinstance(layer, Fixpoint):
            yield from walk(layer.body)


def inputs_of(layer: Layer) -> tuple[str, ...]:
    if isinstance(layer, Fixpoint):
        own = {layer.state, *(name for inner in layer.body for name in outputs_of(inner))}
        read = (name for inner in layer.body for name in inputs_of(inner) if name not in own)
        return (layer.input, *dict.fromkeys(read))
    return layer.inputs if isinstance(layer, Union | Join) else (layer.input,)


def outputs_of(layer: Layer) -> tuple[str, ...]:
    if isinstance(layer, FirstMatch):
        return (layer.output, layer.matched, layer.result)[: 3 if layer.neurons else 2]
    return (layer.output, layer.accepted) if isinstance(layer, Argmax) else (layer.output,)


def _ranges(sizes: Integers) -> list[range]:
    ends = np.cumsum(sizes).tolist()
    return [range(end - size, end) for end, size in zip(ends, sizes.tolist(), strict=True)]
