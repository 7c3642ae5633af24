"""Two-level logic, recognised from weights and thresholds alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.netlist.layers import Fixpoint, Layer, Threshold, Union, inputs_of
from hwnet.netlist.recurrence import Cycle, settling_order
from hwnet.netlist.weights import BinaryMatrix


class OrGates(NamedTuple):
    """Neuron j is the OR of the literals in row j of `reads`, inverted if `inverted[j]`."""

    layer: Threshold
    reads: BinaryMatrix
    inverted: bits.Booleans


def as_or_gates(layer: Layer, of_inverted_inputs: bool) -> OrGates | None:
    if not isinstance(layer, Threshold) or not isinstance(reads := layer.incoming, BinaryMatrix):
        return None
    # With gain -1, the neuron is the inverse of "at least 1 - threshold inputs are 1".
    needed = layer.thresholds if reads.gain > 0 else 1 - layer.thresholds
    constant = reads.fan_in == 0
    if not (constant | (needed == (reads.fan_in if of_inverted_inputs else 1))).all():
        return None
    inverted = np.where(constant, layer.thresholds <= 0, of_inverted_inputs != (reads.gain < 0))
    return OrGates(layer, reads, inverted)


@dataclass(frozen=True)
class Plane:
    """Terms and sums, as in a PLA, where the first sums run back over the terms' own links.

    Term g is 1 when none of the inputs in row g of `rows` is; `hidden` holds the terms or their
    inverses. Each neuron of `sums` is an OR of terms. Sum m of `sums[0]` takes the terms that read
    input m. `rest` are the layers that follow, which read neither the input nor the terms.
    """

    hidden: Threshold
    hidden_is_inverted: bool
    rows: BinaryMatrix
    sums: tuple[OrGates, ...]
    rest: tuple[Layer, ...]

    @property
    def columns(self) -> bits.Words:
        """For each sum, its terms."""
        return np.concatenate([gates.reads.words for gates in self.sums])

    @property
    def extended_rows(self) -> BinaryMatrix:
        """For each term, the sums that take it. The first bits are those of `rows`."""
        return BinaryMatrix(self.columns, len(self.hidden.neurons)).transposed


def as_plane(layers: Sequence[Layer], outputs: Collection[str]) -> Plane | None:
    """The plane that the layers start with, if the terms are not among the outputs."""
    first = as_or_gates(layers[0], of_inverted_inputs=False)
    if first is None or first.layer.output in outputs:
        return None
    hidden_is_inverted = first.reads.gain > 0
    if (first.inverted == hidden_is_inverted).any():
        return None
    readers = list(takewhile(lambda other: inputs_of(other) == (first.layer.output,), layers[1:]))
    sums = [gates for other in readers if (gates := as_or_gates(other, hidden_is_inverted))]
    rest = tuple(layers[1 + len(readers) :])
    inner = {first.layer.input, first.layer.output}
    if not sums or len(sums) < len(readers) or any(inner & {*inputs_of(other)} for other in rest):
        return None
    back = sums[0].layer
    if back.weights is not first.layer.weights or back.transposed == first.layer.transposed:
        return None
    return Plane(first.layer, hidden_is_inverted, first.reads, tuple(sums), rest)


class Implications(NamedTuple):
    """A step that adds to its state the conclusion of every rule whose premise is in the state."""

    rules: Threshold
    premises: list[list[int]]
    conclusions: list[list[int]]
    attributes: tuple[str, ...]
    cycles: list[Cycle]


def as_implications(loop: Fixpoint) -> Implications | None:
    """None also where the loop's bound could stop it before the least model."""
    if len(loop.body) != 3:
        return None
    ands, ors, union = (
        as_or_gates(loop.body[0], True),
        as_or_gates(loop.body[1], False),
        loop.body[2],
    )
    if not ands or not ors or not ands.inverted.all() or ors.inverted.any():
        return None
    chained = (ands.layer.input, ors.layer.input) == (loop.state, ands.layer.output)
    if not chained or union != Union((loop.state, ors.layer.output), union.output):
        return None
    attributes = ors.layer.neurons
    premises, conclusions = _lists(ands.reads), _lists(ors.reads.transposed)
    cycles = settling_order(premises, conclusions, len(attributes))
    too_few_steps = any(cycle.settled_after > loop.bound for cycle in cycles)
    if too_few_steps or len(attributes) != ands.reads.columns:
        return None
    return Implications(ands.layer, premises, conclusions, attributes, cycles)


def _lists(matrix: BinaryMatrix) -> list[list[int]]:
    return [list(bits.members(mask)) for mask in bits.to_masks(matrix.words)]
