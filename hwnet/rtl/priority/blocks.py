"""A few neighbouring rows: whether any fits and, if so, the word of the first that does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hwnet.base import bits
from hwnet.netlist.layers import Ranges
from hwnet.rtl.cells import Cell, Op, is_gate, oldest_first
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.priority.boxes import Box, common, fixed_bits, outside
from hwnet.rtl.priority.separation import Divisor, resubstitute
from hwnet.rtl.ranges import RangeTests

_MOST_PIECES = 64


class Block(NamedTuple):
    """Without a `hit`, the word is arbitrary."""

    name: str
    hit: Cell
    word: list[Cell]


class _Piece(NamedTuple):
    """A part of a row that no earlier row of its block takes."""

    row: int
    box: Box


@dataclass(frozen=True)
class Rows:
    """The boxes of the rows that may win, by index. A row's word starts with its index."""

    circuit: Circuit
    fields: Sequence[RangeTests]
    boxes: Mapping[int, Box]
    words: Sequence[int]
    width: int
    is_short: bool
    """Whether there is time to look for the best divisors for every bit of the words."""

    def blocks(self, start: int, size: int) -> Iterator[Block]:
        """One block for an aligned range of rows, or more where they overlap in too many ways."""
        rows = [row for row in range(start, start + size) if row in self.boxes]
        if not rows:
            return
        pieces = self._pieces(rows)
        if pieces is None:
            yield from self.blocks(start, size // 2)
            yield from self.blocks(start + size // 2, size // 2)
            return
        circuit, name = self.circuit, f"rows_{rows[0]}_to_{rows[-1]}"
        with circuit.section(f"Rows {rows[0]} to {rows[-1]}"), circuit.scope(name):
            hit = circuit.name(_factored(circuit, [*map(self._tests, rows)]), f"{name}_fit")
            block = Block(name, hit, self._word(rows, pieces, size.bit_length() - 1, name))
        yield block

    def _tests(self, row: int) -> frozenset[Cell]:
        tests = map(RangeTests.within, self.fields, self.boxes[row])
        return frozenset(test for test in tests if test.op is not Op.CONSTANT)

    def _pieces(self, rows: list[int]) -> list[_Piece] | None:
        pieces: list[_Piece] = []
        for place, row in enumerate(rows):
            parts = [self.boxes[row]]
            for earlier in rows[:place]:
                parts = [rest for part in parts for rest in outside(part, self.boxes[earlier])]
                if len(pieces) + len(parts) > _MOST_PIECES:
                    return None
            pieces += [_Piece(row, part) for part in parts]
        return pieces

    def _word(
        self, rows: list[int], pieces: list[_Piece], index_bits: int, name: str
    ) -> list[Cell]:
        divisors = [
            divisor for divisor in self._divisors(rows, pieces) if divisor.ones and divisor.zeros
        ]
        everything, index_bits = bits.full_mask(len(pieces)), min(index_bits, self.width)
        index: list[Divisor] = []
        made: dict[int, Cell] = {}
        word = {}
        for place in (*reversed(range(index_bits)), *range(index_bits, self.width)):
            on = bits.mask_of(
                n for n, (row, _) in enumerate(pieces) if self.words[row] >> place & 1
            )
            if on not in made:
                usable = index + divisors if place < index_bits or self.is_short else index
                made[on] = resubstitute(self.circuit, usable, on, everything ^ on)
                if is_gate(made[on]) and all(made[on] is not divisor.cell for divisor in usable):
                    self.circuit.name(made[on], f"{name}_bit{place}")
                if place < index_bits:
                    index.append(Divisor(made[on], on, everything ^ on))
            word[place] = made[on]
        return [word[place] for place in range(self.width)]

    def _divisors(self, rows: list[int], pieces: list[_Piece]) -> Iterator[Divisor]:
        """Signals that exist anyway. The earliest come first, and win a tie."""
        later = []
        for place, field in enumerate(self.fields):
            holders: dict[Ranges, int] = defaultdict(int)
            for number, piece in enumerate(pieces):
                holders[piece.box[place]] |= 1 << number
            if len(holders) == 1:
                continue
            fixed = [(*fixed_bits(ranges), mask) for ranges, mask in holders.items()]
            yield from (_pattern(bit, 1 << i, 0, fixed) for i, bit in enumerate(field.bits))
            later += [_pattern(test, *needs, fixed) for needs, test in field.nibbles.items()]
            for cell in dict.fromkeys(self.boxes[row][place] for row in rows):
                shared = {ranges: common(cell, ranges) for ranges in holders}
                ones = sum(mask for ranges, mask in holders.items() if shared[ranges] == ranges)
                zeros = sum(mask for ranges, mask in holders.items() if not shared[ranges])
                later.append(Divisor(field.within(cell), ones, zeros))
        yield from later


def _pattern(
    test: Cell, set_bits: int, clear_bits: int, fixed: list[tuple[int, int, int]]
) -> Divisor:
    true = false = 0
    for ones, zeros, pieces in fixed:
        if ones & clear_bits or zeros & set_bits:
            false |= pieces
        elif ones & set_bits == set_bits and zeros & clear_bits == clear_bits:
            true |= pieces
    return Divisor(test, true, false)


def _factored(circuit: Circuit, products: list[frozenset[Cell]]) -> Cell:
    """Their sum, with the commonest test taken out of its products, again and again."""
    if frozenset() in products:
        return circuit.constant(1)
    parts = []
    while products:
        uses = Counter(test for product in products for test in oldest_first(product))
        commonest = uses.most_common(1)[0][0]
        with_it = [product for product in products if commonest in product]
        products = [product for product in products if commonest not in product]
        shared = frozenset.intersection(*with_it)
        rest = _factored(circuit, [product - shared for product in with_it])
        parts.append(circuit.all([*shared, rest]))
    return circuit.any(parts)
