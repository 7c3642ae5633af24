"""A `Lut` as logic: each neuron is a truth table, a decision tree, or a sum of products."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from hwnet.base import bits
from hwnet.netlist.layers import Cube, Lut
from hwnet.rtl.branching import decision_tree, lower_tree
from hwnet.rtl.ir import Cut, Values
from hwnet.rtl.tables import from_truth_table

_WIDEST_TABLE = 6


def lower_lut(layer: Lut, values: Values, optimize: bool) -> None:
    circuit, inputs = values.circuit, values.bits[layer.input]
    supports = [layer.support(neuron) for neuron in range(len(layer.covers))]
    cuts = values.cuts.get(layer.input) or [(element, 1) for element in range(len(inputs))]
    # Wide members are mostly an ensemble's, and those map far better as the trees that they are.
    as_trees = optimize and max(map(len, supports)) > _WIDEST_TABLE
    neurons = []
    for name, cover, support in zip(layer.neurons, layer.covers, supports, strict=True):
        tree = decision_tree([(cube, 1) for cube in cover], 0, cuts) if as_trees else None
        with circuit.section("The members"), circuit.scope(name):
            if tree is not None:
                (neuron,) = lower_tree(circuit, tree, inputs, 1)
            elif len(support) <= _WIDEST_TABLE:
                asked = _apart(support, cuts)
                table = _truth_table(cover, asked)
                neuron = from_truth_table(circuit, [inputs[i] for i in asked], table)
            else:
                neuron = circuit.any(
                    circuit.all(circuit.invert(inputs[i], not value) for i, value in cube)
                    for cube in cover
                )
                values.wide.add(neuron)
        neurons.append(circuit.name(neuron, name))
    values.settle((neuron for neuron in neurons if neuron not in values.wide), inputs)
    values.write_bits(layer.output, neurons)


def _apart(support: Sequence[int], cuts: Sequence[Cut]) -> list[int]:
    """The finest comparison of each feature, then the second finest of each, and so on.

    The first inputs share gates. If they compare one feature, or only its top bits, a mapper
    rewrites those gates on the feature's bits, and no longer finds the one LUT.
    """
    seen, ranks = Counter[int](), {}
    for element in sorted(support, key=lambda i: cuts[i][1] & -cuts[i][1] or math.inf):
        ranks[element] = seen[cuts[element][0]]
        seen[cuts[element][0]] += 1
    return sorted(ranks, key=ranks.__getitem__)


def _truth_table(cover: Sequence[Cube], support: Sequence[int]) -> int:
    columns, table = dict(zip(support, _variables(len(support)), strict=True)), 0
    for cube in cover:
        rows = bits.full_mask(1 << len(support))
        for element, value in cube:
            rows &= columns[element] if value else ~columns[element]
        table |= rows
    return table


@cache
def _variables(count: int) -> list[int]:
    """The truth table of each input by itself."""
    return [bits.mask_of(row for row in range(1 << count) if row >> k & 1) for k in range(count)]
