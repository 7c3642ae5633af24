"""And-inverter graphs. A literal is twice a node's number, plus one if it is negated."""

import heapq
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import zip_longest

FALSE, TRUE = 0, 1

Word = list[int]
"""Literals, the lowest bit first."""


class Graph:
    """Node 0 is false. Any other is a variable, or the AND of two literals of earlier nodes.

    Equal gates are one node, so that equal literals are the quickest of proofs.
    """

    def __init__(self) -> None:
        self.gates: list[tuple[int, int] | None] = [None]
        self._known: dict[tuple[int, int], int] = {}

    def variables(self, count: int) -> Word:
        first = 2 * len(self.gates)
        self.gates += [None] * count
        return list(range(first, first + 2 * count, 2))

    def is_variable(self, literal: int) -> bool:
        return literal > TRUE and self.gates[literal >> 1] is None

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a <= TRUE:
            return b if a else FALSE
        if a >> 1 == b >> 1:
            return a if a == b else FALSE
        pair = a, b
        literal = self._known.get(pair)
        if literal is None:
            literal = self._simpler(a, b)
            if literal is None:
                literal = self._known[pair] = 2 * len(self.gates)
                self.gates.append(pair)
        return literal

    def _simpler(self, a: int, b: int) -> int | None:
        """Enough to see that a multiplexer between equal values is that value."""
        later = self.gates[b >> 1]
        if later is None:
            return None
        if a ^ 1 in later:
            return a if b & 1 else FALSE
        if a & b & 1 and (earlier := self.gates[a >> 1]):
            for common, other in (earlier, earlier[::-1]):
                if common in later and other ^ 1 in later:
                    return common ^ 1
        return None

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def select(self, condition: int, then: int, otherwise: int) -> int:
        return self.or_(self.and_(condition, then), self.and_(condition ^ 1, otherwise))

    def select_word(self, condition: int, then: Sequence[int], otherwise: Sequence[int]) -> Word:
        return [self.select(condition, *pair) for pair in zip(then, otherwise, strict=True)]

    def xor(self, a: int, b: int) -> int:
        return self.select(a, b ^ 1, b)

    def all(self, literals: Iterable[int]) -> int:
        """A balanced tree."""
        level = list(literals) or [TRUE]
        while len(level) > 1:
            odd_one = level[-1:] if len(level) % 2 else []
            level = [*map(self.and_, level[::2], level[1::2]), *odd_one]
        return level[0]

    def any(self, literals: Iterable[int]) -> int:
        return self.all(literal ^ 1 for literal in literals) ^ 1

    def unequal(self, first: Sequence[int], second: Sequence[int]) -> int:
        return self.any(self.xor(a, b) for a, b in zip(first, second, strict=True) if a != b)

    def equals(self, word: Sequence[int], value: int) -> int:
        return self.unequal(word, constant(value, len(word))) ^ 1

    def greater(self, first: Sequence[int], second: Sequence[int], or_equal: bool) -> int:
        """Of two unsigned words."""
        ahead = TRUE if or_equal else FALSE
        for a, b in zip(first, second, strict=True):
            ahead = self.select(self.xor(a, b), a, ahead)
        return ahead

    def at_least(self, word: Sequence[int], bound: int) -> int:
        """Whether an unsigned word reaches a constant."""
        if not 0 < bound < 1 << len(word):
            return TRUE if bound <= 0 else FALSE
        reached = TRUE
        for place, bit in enumerate(word):
            reached = (self.and_ if bound >> place & 1 else self.or_)(bit, reached)
        return reached

    def add(self, first: Sequence[int], second: Sequence[int]) -> Word:
        """Unsigned, and one bit wider than the wider operand."""
        total, carry = [], FALSE
        for a, b in zip_longest(first, second, fillvalue=FALSE):
            odd = self.xor(a, b)
            total.append(self.xor(odd, carry))
            carry = self.or_(self.and_(a, b), self.and_(odd, carry))
        return [*total, carry]

    def total(self, columns: Mapping[int, Word]) -> Word:
        """The sum of bits, each worth 2 to the power of its column.

        Any order of adding is right. Smallest first is also a core's, which keeps its proof short.
        """
        waiting: list[tuple[int, int, Word]] = []
        for row in zip_longest(*(columns.get(p, ()) for p in range(max(columns, default=0) + 1))):
            most = sum(1 << place for place, bit in enumerate(row) if bit is not None)
            waiting.append((most, len(waiting), [bit or FALSE for bit in row[: most.bit_length()]]))
        heapq.heapify(waiting)
        for order in range(len(waiting), 2 * len(waiting) - 1):
            (one, _, first), (other, _, second) = heapq.heappop(waiting), heapq.heappop(waiting)
            total = self.add(first, second)[: (one + other).bit_length()]
            heapq.heappush(waiting, (one + other, order, total))
        return waiting[0][2] if waiting else []

    def substituted(self, literals: Sequence[int], replaced: Mapping[int, int]) -> Word:
        """The same logic, with some nodes replaced by literals."""
        new: dict[int, int] = {}
        for node in self.cone(literals, replaced):
            if node in replaced or not (gate := self.gates[node]):
                new[node] = replaced.get(node, 2 * node)
            else:
                new[node] = self.and_(*(new[bit >> 1] ^ bit & 1 for bit in gate))
        return [new[bit >> 1] ^ bit & 1 for bit in literals]

    def cone(self, literals: Iterable[int], ends: Container[int] = ()) -> list[int]:
        """The nodes that the literals depend on, as far as the ends, their own included, rising."""
        found = {literal >> 1 for literal in literals}
        waiting = list(found)
        while waiting:
            node = waiting.pop()
            for operand in () if node in ends else self.gates[node] or ():
                if operand >> 1 not in found:
                    found.add(operand >> 1)
                    waiting.append(operand >> 1)
        return sorted(found)


def constant(value: int, width: int) -> Word:
    return [value >> place & 1 for place in range(width)]


def value_of(word: Sequence[int]) -> int | None:
    """None unless every bit is constant."""
    if any(literal > TRUE for literal in word):
        return None
    return sum(literal << place for place, literal in enumerate(word))
