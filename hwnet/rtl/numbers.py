"""Whole numbers as logic: an unsigned word, plus a constant that exists only at compile time."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from hwnet.base import bits
from hwnet.base.signature import Type
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit

# Up to this many inputs times partial sums, gates are smaller than adders and a comparator.
_MOST_PARTIAL_SUMS = 48


class Number(NamedTuple):
    word: Cell
    offset: int = 0


Term = tuple[Number, int]
"""A number and its weight."""


def number_of(circuit: Circuit, word: Cell, signed: bool) -> Number:
    """Two's complement with its sign inverted is the value less the lowest one."""
    if not signed:
        return Number(word)
    return Number(_invert_sign(circuit, word), -(1 << word.width - 1))


def word_of(circuit: Circuit, number: Number, kind: Type) -> Cell:
    """The value as the type writes it. It must lie in the type's range."""
    width = kind.width
    word = circuit.widen(circuit.slice(number.word, 0, min(width, number.word.width)), width)
    offset = number.offset & bits.full_mask(width)
    if offset == 1 << width - 1:
        return _invert_sign(circuit, word)
    return circuit.add(word, circuit.constant(offset, width), width) if offset else word


def negated(circuit: Circuit, number: Number) -> Number:
    top = bits.full_mask(number.word.width)
    return Number(circuit.invert(number.word), -number.offset - top)


def zero_extended(circuit: Circuit, numbers: Sequence[Number]) -> list[Number]:
    width = max(number.word.width for number in numbers)
    return [Number(circuit.widen(word, width), offset) for word, offset in numbers]


def weighted_sum(circuit: Circuit, terms: Iterable[Term]) -> Number:
    addends, offset = _unsigned_addends(circuit, terms)
    return Number(_adder_tree(circuit, addends), offset)


def threshold_gate(circuit: Circuit, terms: Iterable[Term], bound: int) -> Cell:
    given = list(terms)
    if len(given) == 1 and given[0][1] < 0:  # so that x < c and x ≥ c share their gates
        return circuit.invert(threshold_gate(circuit, [(given[0][0], -given[0][1])], 1 - bound))
    addends, offset = _unsigned_addends(circuit, given)
    needed = bound - offset
    most = sum(size * bits.full_mask(word.width) for word, size in addends)
    if not 0 < needed <= most:
        return circuit.constant(needed <= 0)
    if len(addends) == 1:
        return constant_comparator(
            circuit, circuit.bits(addends[0][0]), -(-needed // addends[0][1])
        )
    if all(word.width == 1 for word, _ in addends):
        least = min(size for _, size in addends)
        if least >= needed or most - least < needed:
            gate = circuit.any if least >= needed else circuit.all
            return gate(word for word, _ in addends)
        by_size = sorted(addends, key=lambda addend: addend[1])
        if all(size == 1 << place for place, (_, size) in enumerate(by_size)):
            return constant_comparator(circuit, [bit for bit, _ in by_size], needed)
        if len(addends) * min(needed, most + 1 - needed) <= _MOST_PARTIAL_SUMS:
            return _unary_counter(circuit, addends, needed)
    total = _adder_tree(circuit, [(word, min(size, needed)) for word, size in addends])
    return circuit.at_least(total, circuit.constant(needed, needed.bit_length()))


def constant_comparator(circuit: Circuit, word: Sequence[Cell], bound: int) -> Cell:
    """As gates, which synthesis can merge with their users, as it cannot a comparator."""
    reached = circuit.constant(1)
    for place, bit in enumerate(word):
        reached = (circuit.all if bound >> place & 1 else circuit.any)([bit, reached])
    return reached


def clipped(circuit: Circuit, number: Number, shift: int, start: int, width: int) -> Cell:
    """`(number >> shift) - start`, kept within the unsigned numbers of that width."""
    word, (offset, rest) = number.word, divmod(number.offset, 1 << shift)
    if rest:
        word = circuit.add(word, circuit.constant(rest, shift), max(word.width, shift) + 1)
    word = circuit.widen(word, max(word.width, shift + 1))
    upper = Number(circuit.slice(word, shift, word.width - shift), offset - start)
    reaches, passes = (threshold_gate(circuit, [(upper, 1)], bound) for bound in (0, 1 << width))
    inside = circuit.bits(word_of(circuit, upper, Type(width)))
    return circuit.concat(circuit.any([passes, circuit.all([reaches, bit])]) for bit in inside)


def priority_encoder(circuit: Circuit, flags: Sequence[Cell]) -> tuple[Cell, Cell]:
    """Whether any flag is 1, and the first one's index. Without a 1, the index is arbitrary."""

    def search(part: Sequence[Cell], width: int) -> tuple[Cell, list[Cell]]:
        if width == 0:
            return part[0], []
        half = 1 << width - 1
        early, index = search(part[:half], width - 1)
        if len(part) <= half:
            return early, [*index, circuit.constant(0)]
        late, later_index = search(part[half:], width - 1)
        not_early = circuit.invert(early)
        chosen = [
            circuit.any([circuit.all([early, one]), circuit.all([not_early, other])])
            for one, other in zip(index, later_index, strict=True)
        ]
        return circuit.any([early, late]), [*chosen, not_early]

    found, index = search(flags, Type.holding(0, len(flags) - 1).width)
    return found, circuit.concat(index)


def _invert_sign(circuit: Circuit, word: Cell) -> Cell:
    *lower, sign = circuit.bits(word)
    return circuit.concat([*lower, circuit.invert(sign)])


def _unsigned_addends(
    circuit: Circuit, terms: Iterable[Term]
) -> tuple[list[tuple[Cell, int]], int]:
    """Words with positive weights, and what their sum lacks. MyHDL is not trusted with signs."""
    addends, offset = [], 0
    for number, weight in terms:
        word, lacking = negated(circuit, number) if weight < 0 else number
        addends.append((word, abs(weight)))
        offset += abs(weight) * lacking
    return addends, offset


def _unary_counter(circuit: Circuit, addends: list[tuple[Cell, int]], needed: int) -> Cell:
    """For each bit in turn, whether those so far reach each partial sum that still matters."""
    most = remaining = sum(size for _, size in addends)
    never, always = circuit.constant(0), circuit.constant(1)
    reaches: dict[int, Cell] = {}
    for bit, size in addends:
        remaining -= size
        earlier, reaches = reaches, {}
        for level in range(max(1, needed - remaining), min(needed, most - remaining) + 1):
            rest = earlier.get(level - size, never) if level > size else always
            reaches[level] = circuit.any([earlier.get(level, never), circuit.all([bit, rest])])
    return reaches[needed]


def _adder_tree(circuit: Circuit, addends: Iterable[tuple[Cell, int]]) -> Cell:
    """A tree of adders, each as wide as its largest sum. Bits of unlike weight share an operand."""
    columns: dict[int, list[Cell]] = defaultdict(list)
    for word, size in addends:
        for shift in bits.members(size):
            for place, bit in enumerate(circuit.bits(word), shift):
                columns[place].append(bit)
    zero = circuit.constant(0)
    waiting: list[tuple[int, int, Cell]] = []
    for row in zip_longest(*(columns[place] for place in range(max(columns, default=0) + 1))):
        most = bits.mask_of(place for place, bit in enumerate(row) if bit)
        word = circuit.concat(bit or zero for bit in row[: most.bit_length()])
        waiting.append((most, len(waiting), word))
    heapq.heapify(waiting)
    for order in range(len(waiting), 2 * len(waiting) - 1):
        (one, _, left), (other, _, right) = heapq.heappop(waiting), heapq.heappop(waiting)
        total = circuit.add(left, right, (one + other).bit_length())
        heapq.heappush(waiting, (one + other, order, total))
    return waiting[0][2] if waiting else zero
