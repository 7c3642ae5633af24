"""Contexts as one-pass networks (Rudolph's Definitions 8 and 9, with integer thresholds).

With N the complement of the incidence, a hidden neuron for each object:

    negative    h = (-N x ≥ 0)    y = (-Nᵀ h ≥ 0)                   h: the object has all of x
    positive    h = (N x ≥ 1)     y = (Nᵀ h ≥ column sums of N)     h: it lacks some of x
"""

from collections.abc import Sequence

import numpy as np

from hwnet.base import bits, limits
from hwnet.kinds.closure.analysis.reduce import irreducible_rows
from hwnet.kinds.closure.analysis.smallest_context import Component
from hwnet.kinds.closure.definition.context import Context
from hwnet.netlist.layers import Layer, Threshold, Union
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.structure import Form
from hwnet.netlist.weights import BinaryMatrix, Matrix

_GAINS = {"negative": -1, "positive": 1}


def context_network(context: Context, network: str, optimize: bool) -> Netlist:
    width = len(context.attributes)
    kept = irreducible_rows(context.rows, width) if optimize else np.arange(len(context.objects))
    everything = bits.from_masks([bits.full_mask(width)], width)
    objects = tuple(context.objects[index] for index in kept)
    hidden = _hidden(context.rows[kept] ^ everything, width, objects, network)
    # A full row is reducible for y, but it holds conflict at 0.
    dropped_full_row = optimize and (context.rows == everything).all(axis=1).any()
    if dropped_full_row:
        conflict = never("conflict", hidden.output, len(objects))
    else:
        conflict = _no_object(hidden, "conflict", [range(len(objects))], ("conflict",))
    layers = (hidden, _shared_attributes(hidden, "y", context.attributes), conflict)
    return closure_netlist(context.attributes, layers, network, len(objects))


def joined_network(
    components: Sequence[Component], attributes: tuple[str, ...], network: str
) -> Netlist:
    """Independent components side by side in one block matrix; any conflict sets every output."""
    limits.CELLS.check(sum(len(part.context.objects) for part in components) * len(attributes))
    lacking: list[int] = []
    objects: list[str] = []
    conflicting: list[range] = []
    for part in components:
        if part.can_conflict:
            conflicting.append(range(len(objects), len(objects) + len(part.context.objects)))
        places = np.array(part.attributes, np.int64)
        lacking += [bits.mask_of(places[~row]) for row in part.context.incidence]
        objects += part.context.objects
    width = len(attributes)
    hidden = _hidden(bits.from_masks(lacking, width), width, tuple(objects), network)

    layers: list[Layer] = [hidden]
    if not conflicting:
        layers.append(_shared_attributes(hidden, "y", attributes))
        layers.append(never("conflict", hidden.output, len(objects)))
    elif len(components) == 1:
        layers.append(_shared_attributes(hidden, "y", attributes))
        layers.append(_no_object(hidden, "conflict", conflicting, ("conflict",)))
    else:
        names = tuple(f"component {number}" for number in range(1, len(conflicting) + 1))
        layers.append(_shared_attributes(hidden, "closed", attributes))
        layers.append(_no_object(hidden, "violated", conflicting, names))
        layers += conflict_sets_everything("closed", "violated", len(conflicting))
    return closure_netlist(attributes, layers, network, len(objects))


def closure_netlist(
    attributes: tuple[str, ...], layers: Sequence[Layer], network: str, hidden: int
) -> Netlist:
    forms: dict[str, Form] = {"y": "row", "conflict": "flag"}
    return Netlist(attributes, tuple(layers), tuple(forms), network, hidden, forms=forms)


def conflict_sets_everything(closed: str, violated: str, count: int) -> list[Layer]:
    every_one = BinaryMatrix.from_lists([range(count)], count)
    conflict = Threshold(violated, "conflict", every_one, np.ones(1, np.int64), ("conflict",))
    return [conflict, Union((closed, "conflict"), "y")]


def never(output: str, input: str, width: int) -> Threshold:
    nothing = BinaryMatrix.from_lists([[]], width)
    return Threshold(input, output, nothing, np.ones(1, np.int64), (output,))


def _hidden(lacking: bits.Words, width: int, objects: tuple[str, ...], network: str) -> Threshold:
    thresholds = np.full(len(objects), 1 if network == "positive" else 0, np.int64)
    weights = BinaryMatrix(lacking, width, _GAINS[network])
    return Threshold(INPUT, "hidden", weights, thresholds, objects)


def _shared_attributes(hidden: Threshold, output: str, attributes: tuple[str, ...]) -> Threshold:
    thresholds = _none_has_all_of_x(hidden.weights.transposed)
    return Threshold(hidden.output, output, hidden.weights, thresholds, attributes, transposed=True)


def _no_object(
    hidden: Threshold, output: str, groups: Sequence[range], names: tuple[str, ...]
) -> Threshold:
    assert isinstance(hidden.weights, BinaryMatrix)
    masks = [bits.full_mask(len(group)) << group.start for group in groups]
    count = len(hidden.neurons)
    weights = BinaryMatrix(bits.from_masks(masks, count), count, hidden.weights.gain)
    return Threshold(hidden.output, output, weights, _none_has_all_of_x(weights), names)


def _none_has_all_of_x(weights: Matrix) -> bits.Integers:
    """Thresholds at which a neuron fires when none of the objects that it reads has all of x."""
    assert isinstance(weights, BinaryMatrix)
    return weights.fan_in if weights.gain > 0 else np.zeros_like(weights.fan_in)
