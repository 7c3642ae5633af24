"""The single-layer lattice perceptron (SLLP) on integer codes, straight from the definition.

See Caro-Contreras and Mendez-Vazquez, CLA 2013. Every number in it is a Python integer.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.base.limits import MAX_WEIGHT
from hwnet.base.quantiser import whole_number

Box = Mapping[int, tuple[int | None, int | None]]
"""For some features, the lowest and the highest code, both included. None is an open end."""

_CELLS_AT_ONCE = 2**21


def blocks(rows: int, width: int) -> list[slice]:
    """At least one slice of the rows, each small enough to work on at once."""
    step = max(1, _CELLS_AT_ONCE // width)
    return [slice(first, first + step) for first in range(0, rows or 1, step)]


@dataclass(frozen=True, slots=True)
class Synapse:
    """Contributes `x[feature] + weight` if excitatory, else `-(x[feature] + weight)`."""

    feature: int
    weight: int
    excitatory: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "feature", whole_number(self.feature, "a feature's index"))
        object.__setattr__(self, "weight", whole_number(self.weight, "a weight"))
        object.__setattr__(self, "excitatory", bool(self.excitatory))
        if self.feature < 0:
            raise InputError(f"a feature's index cannot be {self.feature}")
        if abs(self.weight) > MAX_WEIGHT:
            raise InputError(f"a weight or bound must lie within ±{MAX_WEIGHT:,}")


@dataclass(frozen=True)
class Dendrite:
    """τ is the least of its synapses, negated if the dendrite is inhibitory. It is never empty."""

    synapses: tuple[Synapse, ...]
    excitatory: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "synapses", tuple(self.synapses))
        object.__setattr__(self, "excitatory", bool(self.excitatory))
        if not self.synapses:
            raise InputError("a dendrite needs at least one synapse, and a box at least one bound")

    @classmethod
    def inside(cls, box: Box) -> Self:
        """The excitatory dendrite with τ ≥ 0 exactly on the box."""
        return cls(tuple(_faces(box, margin=0)))

    @classmethod
    def outside(cls, box: Box) -> Self:
        """The inhibitory dendrite with τ < 0 exactly on the box.

        τ = 0 fires, so its faces lie one step beyond the box.
        """
        return cls(tuple(_faces(box, margin=1)), excitatory=False)


def _faces(box: Box, margin: int) -> Iterator[Synapse]:
    for feature, ends in sorted(box.items()):
        low, high = (None if end is None else whole_number(end, "a bound") for end in ends)
        if low is not None and high is not None and low > high:
            raise InputError(f"the interval [{low}, {high}] is empty")
        if low is not None:
            yield Synapse(feature, margin - low)
        if high is not None:
            yield Synapse(feature, -high - margin, excitatory=False)


@dataclass(frozen=True)
class Neuron:
    """τ is the max or min of its dendrites, negated if it is inhibitory. It fires at τ ≥ 0.

    It is never empty. `max` makes a union of boxes, and `min` a box with holes.
    """

    dendrites: tuple[Dendrite, ...]
    combine: Literal["max", "min"] = "max"
    excitatory: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "dendrites", tuple(self.dendrites))
        object.__setattr__(self, "excitatory", bool(self.excitatory))
        if not self.dendrites:
            raise InputError("a neuron needs at least one dendrite, and a class at least one box")
        if self.combine not in ("max", "min"):
            raise InputError(f"a neuron combines by 'max' or 'min', not by {self.combine!r}")

    @classmethod
    def union(cls, boxes: Iterable[Box]) -> Self:
        return cls(tuple(map(Dendrite.inside, boxes)), "max")

    @classmethod
    def with_holes(cls, box: Box, holes: Iterable[Box]) -> Self:
        return cls((Dendrite.inside(box), *map(Dendrite.outside, holes)), "min")

    @cached_property
    def _arrays(self) -> tuple[Integers, ...]:
        synapses = [synapse for dendrite in self.dendrites for synapse in dendrite.synapses]
        return (
            np.array([synapse.feature for synapse in synapses]),
            np.array([synapse.weight for synapse in synapses]),
            np.array([_sign(synapse.excitatory) for synapse in synapses]),
            np.cumsum([0, *(len(dendrite.synapses) for dendrite in self.dendrites[:-1])]),
            np.array([_sign(dendrite.excitatory) for dendrite in self.dendrites]),
        )

    def tau(self, codes: Integers) -> Integers:
        """One τ for each row of codes."""
        features, weights, signs, starts, dendrite_signs = self._arrays
        combine = np.max if self.combine == "max" else np.min
        tau = np.empty(len(codes), np.int64)
        for block in blocks(len(codes), len(features)):
            contributions = signs * (codes[block, features] + weights)
            dendrites = dendrite_signs * np.minimum.reduceat(contributions, starts, axis=1)
            tau[block] = _sign(self.excitatory) * combine(dendrites, axis=1)
        return tau


def _sign(excitatory: bool) -> int:
    return 1 if excitatory else -1


class Decision(NamedTuple):
    """For each row: the winning neuron, whether it fires, and every neuron's τ."""

    label: Integers
    accepted: Booleans
    scores: Integers


@dataclass(frozen=True)
class SLLP:
    """One neuron for each class. The highest τ wins, and on a tie the lowest index.

    >>> sllp = SLLP((Neuron.union([{0: (3, 6)}]), Neuron.union([{0: (10, None)}])))
    >>> decision = sllp.decide(np.array([[4], [8], [9], [15]]))
    >>> decision.label.tolist(), decision.accepted.tolist()
    ([0, 0, 1, 1], [True, False, False, True])
    """

    neurons: tuple[Neuron, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "neurons", tuple(self.neurons))
        if not self.neurons:
            raise InputError("a classifier needs at least one class")

    @property
    def dendrites(self) -> list[Dendrite]:
        return [dendrite for neuron in self.neurons for dendrite in neuron.dendrites]

    @property
    def synapses(self) -> list[Synapse]:
        return [synapse for dendrite in self.dendrites for synapse in dendrite.synapses]

    def decide(self, codes: Integers) -> Decision:
        """Classify rows of codes, samples × features."""
        codes = np.asarray(codes, np.int64)
        scores = np.stack([neuron.tau(codes) for neuron in self.neurons], axis=1)
        return Decision(scores.argmax(axis=1), scores.max(axis=1) >= 0, scores)
