"""Exact weighted sums in ONNX. Integers travel as int32 where they fit, and else as int64.

An int64 holds the bits of a u64, so a value from 2⁶³ up shows as negative.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from hwnet.backends.onnx.gather import reduce_lists
from hwnet.backends.onnx.graph import Graph
from hwnet.netlist.check import Vector
from hwnet.netlist.layers import Compare, Digit, Sum, Terms

_DIGIT_BITS = 16
_BASE = 1 << _DIGIT_BITS
_DIGITS = 64 // _DIGIT_BITS


class Integers(NamedTuple):
    """A tensor, batch × width."""

    name: str
    dtype: DTypeLike

    def cast(self, graph: Graph, dtype: DTypeLike) -> str:
        return self.name if dtype == self.dtype else graph.cast(self.name, dtype)


def dtype_for(magnitude: int) -> DTypeLike:
    return np.int32 if magnitude < 2**31 else np.int64


def emit_sum(graph: Graph, layer: Sum, x: Integers, given: Vector, result: Vector) -> Integers:
    wanted = dtype_for(result.magnitude)
    reach = _reach(layer.terms, layer.biases, given)
    if reach < 2**53:
        sums = _sums(graph, layer.terms, layer.biases, _rows(graph, x, reach), dtype_for(reach))
        return Integers(graph.cast(graph.op("Transpose", sums), wanted), wanted)
    *lower, top = _digit_sums(graph, layer.terms, layer.biases, x, given)[:_DIGITS]
    half = graph.integers(_BASE // 2)
    total = graph.op("Sub", _low_digit(graph, graph.op("Add", top, half)), half)
    for digit in reversed(lower):
        total = graph.op("Add", graph.op("Mul", total, graph.integers(_BASE)), digit)
    return Integers(graph.cast(graph.op("Transpose", total), wanted), wanted)


def emit_compare(graph: Graph, layer: Compare, x: Integers, given: Vector) -> str:
    """A Boolean tensor, batch × neurons."""
    biases = tuple(-bound for bound in layer.bounds)
    reach = _reach(layer.terms, biases, given)
    if reach < 2**53:
        dtype = dtype_for(reach)
        excess = _sums(graph, layer.terms, biases, _rows(graph, x, reach), dtype)
    else:
        dtype, excess = np.int64, _digit_sums(graph, layer.terms, biases, x, given)[-1]
    return graph.op("Transpose", graph.op("Greater", excess, graph.constant(-1, dtype)))


def emit_digit(graph: Graph, layer: Digit, x: Integers) -> str:
    """An int64 tensor of 0 and 1, batch × neurons."""
    elements, places = np.array(layer.picks).T
    picks = graph.constant(elements, np.int32, "picks")
    value = graph.op("Gather", x.cast(graph, np.int64), picks, axis=1)
    # 2⁶³ is no int64, so the shift takes two steps.
    for shifts in (places // 2, places - places // 2):
        steps = graph.constant(1 << shifts, np.int64, "steps")
        value = graph.op("Div", graph.op("Sub", value, graph.op("Mod", value, steps)), steps)
    return graph.op("Mod", value, graph.integers(2))


def _reach(terms: Terms, biases: tuple[int, ...], given: Vector) -> int:
    """No partial sum is larger. Some runtimes add integers as doubles, which hold 53 bits."""
    sizes = [max(1, -low, high) for low, high in given.spans]
    sums = (sum(abs(weight) * sizes[element] for element, weight in row) for row in terms)
    return max(total + abs(bias) for total, bias in zip(sums, biases, strict=True))


def _rows(graph: Graph, x: Integers, reach: int) -> str:
    return graph.op("Transpose", x.cast(graph, dtype_for(reach)))


def _sums(graph: Graph, terms: Terms, biases: tuple[int, ...], rows: str, dtype: DTypeLike) -> str:
    """Neurons × batch, from elements × batch."""
    lists = [[element for element, _ in row] or [0] for row in terms]
    weights = [np.array([weight for _, weight in row], dtype) for row in terms]
    sums = reduce_lists(graph, "ReduceSum", rows, lists, weights, dtype)
    return graph.op("Add", sums, graph.constant(np.array(biases)[:, None], dtype, "biases"))


def _digit_sums(
    graph: Graph, terms: Terms, biases: tuple[int, ...], x: Integers, given: Vector
) -> list[str]:
    """Long multiplication: the digits of each sum, the lowest first. Only the last has a sign."""
    rest, digits = graph.op("Transpose", x.cast(graph, np.int64)), []
    for _ in range(_DIGITS - 1):
        digits.append(_low_digit(graph, rest))
        rest = _carry(graph, rest, digits[-1])
    unsigned = graph.constant([[low >= 0] for low, _ in given.spans], np.int64, "unsigned")
    sign = graph.op("Mul", graph.op("Sub", _low_digit(graph, rest), rest), unsigned)
    rows = graph.op("Concat", *digits, graph.op("Add", rest, sign), axis=0)

    columns: dict[int, list[list[tuple[int, int]]]] = defaultdict(lambda: [[] for _ in terms])
    for neuron, row in enumerate(terms):
        for element, weight in row:
            for shift, factor in enumerate(_digits_of(weight)):
                for place in range(_DIGITS):
                    columns[shift + place][neuron].append((place * given.width + element, factor))
    constants = [_digits_of(bias) for bias in biases]
    count = max(_DIGITS, len(columns), *map(len, constants))
    result, carry = [], graph.integers(0)
    for place in range(count):
        added = tuple(digits[place] if place < len(digits) else 0 for digits in constants)
        column = _sums(graph, tuple(map(tuple, columns[place])), added, rows, np.int64)
        total = graph.op("Add", column, carry)
        result.append(total if place == count - 1 else _low_digit(graph, total))
        carry = _carry(graph, total, result[-1]) if place < count - 1 else carry
    return result


def _digits_of(number: int) -> list[int]:
    """Each with the sign of the number."""
    size, sign = abs(number), -1 if number < 0 else 1
    return [
        sign * (size >> shift & _BASE - 1) for shift in range(0, size.bit_length(), _DIGIT_BITS)
    ]


def _low_digit(graph: Graph, value: str) -> str:
    return graph.op("Mod", value, graph.integers(_BASE))


def _carry(graph: Graph, value: str, digit: str) -> str:
    return graph.op("Div", graph.op("Sub", value, digit), graph.integers(_BASE))
