"""Weighted sums of bits as compressor trees: small counters, each output of which is one LUT."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hwnet.base import bits
from hwnet.netlist.layers import Layer, Lut, Sum
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import Cell, is_gate
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.grouping import Group, Planner, grouped, planned
from hwnet.rtl.ir import Values
from hwnet.rtl.numbers import Number
from hwnet.rtl.tables import from_truth_table

_FEWEST_KEPT = 200
"""Among more LUTs than this, a mapper that is free to regroup them needs up to a tenth more."""


class Addend(NamedTuple):
    """A bit of the input, or its inverse, that is worth 2 to the power of its column."""

    element: int
    column: int
    inverted: bool


class CompressorTree(NamedTuple):
    addends: list[Addend]
    counters: list[Group]


def lut_size_for(layers: Iterable[Layer], pipelined: bool) -> int:
    """Members of four inputs were trained for LUTs of four, and stages are measured in those."""
    luts = (layer for layer in layers if isinstance(layer, Lut))
    sizes = (len(lut.support(neuron)) for lut in luts for neuron in range(len(lut.covers)))
    return 4 if pipelined or all(size <= 4 for size in sizes) else 6


def compressor_tree(
    terms: Iterable[tuple[int, int]], lut_size: int, planner: Planner = planned
) -> CompressorTree:
    """The terms are sorted, so that their order does not change the logic."""
    addends = [
        Addend(element, column, weight < 0)
        for element, weight in sorted(terms)
        for column in bits.members(abs(weight))
    ]
    return CompressorTree(
        addends, grouped([addend.column for addend in addends], lut_size, planner)
    )


def compressor_trees(
    netlist: Netlist, pipelined: bool, planner: Planner = planned
) -> dict[str, CompressorTree]:
    """Those that lowering builds, by the names of their sums, if any of them has a counter."""
    lut_size = lut_size_for(netlist.layers, pipelined)
    trees = {
        name: compressor_tree(terms, lut_size, planner)
        for layer in netlist.layers
        if isinstance(layer, Sum) and netlist.vectors[layer.input].is_bits
        for name, terms in zip(layer.neurons, layer.terms, strict=True)
    }
    return trees if any(tree.counters for tree in trees.values()) else {}


def lower_counts(layer: Sum, values: Values, lut_size: int) -> None:
    circuit, inputs = values.circuit, values.bits[layer.input]
    numbers, luts = [], [cell for cell in inputs if cell not in values.wide]
    for name, terms, bias in zip(layer.neurons, layer.terms, layer.biases, strict=True):
        tree = compressor_tree(terms, lut_size)
        with circuit.section(f"The sum for {name}"), circuit.scope(f"count_{name}"):
            word, counts = _compressed(circuit, tree, inputs)
        if counts:
            circuit.name(word, f"votes_{name}")
        luts += (circuit.name(bit, f"count_{name}_{n}") for n, bit in enumerate(counts, 1))
        numbers.append(Number(word, bias - sum(x.inverted << x.column for x in tree.addends)))
    if lut_size == 6 and len(luts) >= _FEWEST_KEPT:
        circuit.kept.update(filter(is_gate, luts))
    values.integers[layer.output] = numbers
    values.counted.add(layer.output)
    values.settle((number.word for number in numbers), inputs)


def _compressed(
    circuit: Circuit, tree: CompressorTree, inputs: Sequence[Cell]
) -> tuple[Cell, list[Cell]]:
    """The sum, and the outputs of its counters."""
    made = [(circuit.invert(inputs[x.element], x.inverted), x.column) for x in tree.addends]
    width, used = max(1, sum(1 << column for _, column in made).bit_length()), set[int]()
    for counter in tree.counters:
        digits = _counter(circuit, [made[number] for number in counter.inputs], counter.columns)
        made += zip(digits, counter.columns, strict=True)
        used.update(counter.inputs)
    left = {column: bit for number, (bit, column) in enumerate(made) if number not in used}
    word = circuit.concat(left.get(column, circuit.constant(0)) for column in range(width))
    return word, [bit for bit, _ in made[len(tree.addends) :]]


def _counter(circuit: Circuit, taken: Sequence[tuple[Cell, int]], columns: range) -> list[Cell]:
    sums = [sum(1 << taken[k][1] for k in bits.members(row)) for row in range(1 << len(taken))]
    tables = (bits.mask_of(r for r, total in enumerate(sums) if total >> c & 1) for c in columns)
    return [from_truth_table(circuit, [bit for bit, _ in taken], table) for table in tables]
