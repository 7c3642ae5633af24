"""A `Range` as logic. Both ends make one test, which for `==` is far smaller than two."""

from collections import Counter
from collections.abc import Sequence

from hwnet.netlist.layers import Range
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Values
from hwnet.rtl.numbers import Number, Term, threshold_gate, weighted_sum
from hwnet.rtl.ranges import RangeTests, word_ranges

_RELATIONS = {(0, 0): "==", (0, None): ">=", (1, None): ">", (None, 0): "<=", (None, -1): "<"}
"""Of two words, by the ends between which their difference lies."""
_MIRRORED = {">": "<", "<=": ">="}
"""Yosys takes `<` and `>=` from a subtractor's carry, but adds a test of equality for these two."""


def lower_range(layer: Range, values: Values, pipelined: bool) -> None:
    circuit, inputs = values.circuit, values.numbers(layer.input)
    names, uses = values.vectors[layer.input].names, Counter(layer.terms)
    sums: dict[object, tuple[Number, RangeTests]] = {}
    cells = []
    for name, terms, low, high in zip(
        layer.neurons, layer.terms, layer.lows, layer.highs, strict=True
    ):
        weighted = [(inputs[element], weight) for element, weight in terms]
        with circuit.scope(f"{layer.output}_{name}"):
            cell = _without_an_adder(circuit, weighted, low, high)
            if cell is None and terms not in sums:
                stem = "_".join(names[element] for element, _ in terms[:3])
                with circuit.scope(stem):
                    total = weighted_sum(circuit, weighted)
                sums[terms] = total, RangeTests(circuit, total.word, stem, uses[terms], pipelined)
            if cell is None:
                total, tests = sums[terms]
                cell = tests.within(word_ranges(total, low, high))
        cells.append(cell)
    values.write_bits(layer.output, cells)


def _without_an_adder(
    circuit: Circuit, terms: Sequence[Term], low: int | None, high: int | None
) -> Cell | None:
    """For votes of single bits, and for one word against another."""
    if all(number.word.width == 1 for number, _ in terms):
        ends = (low, False), (None if high is None else high + 1, True)
        return circuit.all(
            circuit.invert(threshold_gate(circuit, terms, bound), is_above)
            for bound, is_above in ends
            if bound is not None
        )
    if [weight for _, weight in terms] != [1, -1]:
        return None
    (first, _), (second, _) = terms
    low, high = (None if end is None else end - first.offset + second.offset for end in (low, high))
    relation = _RELATIONS.get((low, high))
    if relation in _MIRRORED:
        return circuit.compare(second.word, _MIRRORED[relation], first.word)
    return circuit.compare(first.word, relation, second.word) if relation else None
