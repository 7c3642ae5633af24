"""Whether a word lies in some ranges."""

from collections.abc import Sequence

from hwnet.base.bits import full_mask
from hwnet.netlist.layers import Ranges
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.numbers import Number, constant_comparator
from hwnet.rtl.optimise.groups import LUT_INPUTS

# The pass that shares inputs finds the best groups of bits for few tests, and poor ones for many.
_MOST_UNGROUPED_TESTS = 200
_MOST_IN_DECIMAL = 2**16 - 1


def word_ranges(number: Number, low: int | None, high: int | None) -> Ranges:
    """The values of the number's word for which it lies between the ends. None is an open end."""
    top = full_mask(number.word.width)
    low = 0 if low is None else max(0, low - number.offset)
    high = top if high is None else min(top, high - number.offset)
    return ((low, high),) if low <= high else ()


class RangeTests:
    """`nibbles` holds the shared tests of a few bits, under the bits needed at 1 and at 0."""

    def __init__(self, circuit: Circuit, word: Cell, name: str, count: int, shallow: bool) -> None:
        """About `count` tests will be made.

        `shallow` spends more gates on a wide comparison, for fewer stages of a pipeline.
        """
        self.circuit, self.name, self.bits = circuit, name, circuit.bits(word)
        self.shallow, self.group = shallow, LUT_INPUTS if count > _MOST_UNGROUPED_TESTS else 1
        self.nibbles: dict[tuple[int, int], Cell] = {}
        self._known: dict[Ranges, Cell] = {}
        # Made in a fixed order, which the operands of their users then have whatever row is first.
        for top in range(len(self.bits), 0, -self.group) if self.group > 1 else ():
            places = range(max(0, top - self.group), top)
            with circuit.scope(name):
                for value in range(1 << len(places)):
                    self._equals(places, value << places.start)

    def within(self, ranges: Ranges) -> Cell:
        """The ranges must lie within the word's."""
        if ranges not in self._known:
            # Named by value, so that one more test renumbers no other's gates.
            with self.circuit.scope(f"{self.name}_{_range_name(ranges)}"):
                self._known[ranges] = self.circuit.any(self._between(*ends) for ends in ranges)
        return self._known[ranges]

    def _between(self, low: int, high: int) -> Cell:
        circuit, free = self.circuit, (low ^ high).bit_length()
        tops = range(len(self.bits), free, -self.group)
        leading = [self._nibble(range(max(free, top - self.group), top), low) for top in tops]
        if not free:
            return circuit.all(leading)
        # In the highest bit where the ends differ, 0 leaves only the low end to check.
        *rest, parting = self.bits[:free]
        above = self._reaches(rest, low)
        below = self._reaches([circuit.invert(bit) for bit in rest], ~high)
        sides = circuit.any([parting, above]), circuit.any([circuit.invert(parting), below])
        return circuit.all([*leading, *sides])

    def _equals(self, places: range, value: int) -> Cell:
        circuit = self.circuit
        return circuit.all(circuit.invert(self.bits[i], not value >> i & 1) for i in places)

    def _nibble(self, places: range, value: int) -> Cell:
        circuit, mask = self.circuit, (1 << places.stop) - (1 << places.start)
        test = self._equals(places, value)
        if len(places) > 1:
            pattern = (value & mask) >> places.start
            name = f"{self.name}_{places[-1]}_{places[0]}_is_{pattern}"
            self.nibbles[value & mask, ~value & mask] = circuit.name(test, name)
        return test

    def _reaches(self, bits: Sequence[Cell], bound: int) -> Cell:
        """Whether the bits reach as many low bits of the bound."""
        circuit = self.circuit
        if not bound & full_mask(len(bits)):
            return circuit.constant(1)
        if self.shallow and len(bits) > LUT_INPUTS:
            half = LUT_INPUTS * -(-len(bits) // (2 * LUT_INPUTS))
            upper, wanted = bits[half:], bound >> half
            at_most = self._reaches([circuit.invert(bit) for bit in upper], ~wanted)
            decided = circuit.any([circuit.invert(at_most), self._reaches(bits[:half], bound)])
            return circuit.all([self._reaches(upper, wanted), decided])
        return constant_comparator(circuit, bits, bound)


def _range_name(ranges: Ranges) -> str:
    ends = [ranges[0][0], ranges[-1][1]] if ranges else []
    texts = [f"{end:x}h" if end > _MOST_IN_DECIMAL else str(end) for end in dict.fromkeys(ends)]
    return "_to_".join(texts)
