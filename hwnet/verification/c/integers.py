"""C's integers as gates, with an `int` of 32 bits.

Each operation is done exactly, and its result is then brought into its type. Whatever C leaves
undefined or to the compiler is reported as a hazard, with the literal under which it happens.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from hwnet.base.signature import Type
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, constant, value_of
from hwnet.verification.proof.limits import Inconclusive

INT, BYTE = Type(32, True), Type(8)
TYPES = {
    f"{sign}int{width}_t": Type(width, not sign) for sign in ("", "u") for width in (8, 16, 32, 64)
} | {"int": INT, "unsigned": Type(32), "unsigned int": Type(32), "unsigned long long": Type(64)}

_LITERAL = re.compile(r"(?:0x([0-9a-f]+)|(0[0-7]*)|([1-9][0-9]{0,19}))(u?)(ll)?", re.IGNORECASE)


class Value(NamedTuple):
    """The last bit is the sign, which repeats without end."""

    bits: Word
    type: Type

    def extended(self, width: int) -> Word:
        return self.bits[:width] + self.bits[-1:] * (width - len(self.bits))


def _trimmed(bits: Word) -> Word:
    end = len(bits)
    while end > 1 and bits[end - 2] == bits[-1]:
        end -= 1
    return bits[:end]


def literal(text: str) -> Value:
    """`long` is left out, since its width differs between systems."""
    if found := _LITERAL.fullmatch(text):
        hexadecimal, octal, decimal, unsigned, long = found.groups()
        value = int(hexadecimal or octal or decimal, 16 if hexadecimal else 8 if octal else 10)
        signs = (False,) if unsigned else (True,) if decimal else (True, False)
        for kind in (
            Type(width, sign) for width in ((64,) if long else (32, 64)) for sign in signs
        ):
            if value <= kind.high:
                return Value(constant(value, value.bit_length() + 1), kind)
    raise Inconclusive(f"the constant {text[:40]} is not supported")


def truth(holds: int) -> Value:
    return Value([holds, FALSE], INT)


def common_type(*types: Type) -> Type:
    """After the integer promotions and the usual arithmetic conversions."""
    return max(INT, *types, key=lambda kind: (kind.width, not kind.signed))


class Integers:
    def __init__(self, graph: Graph, hazard: Callable[[int, str], None]) -> None:
        self.graph, self._hazard = graph, hazard
        self._bitwise = {"&": graph.and_, "|": graph.or_, "^": graph.xor}

    def is_true(self, value: Value) -> int:
        return self.graph.any(value.bits)

    def converted(self, value: Value, kind: Type) -> Value:
        return value if value.type == kind else self._held(value.bits, kind)

    def chosen(self, condition: int, then: Value, otherwise: Value) -> Value:
        """Between two values of one type."""
        width = max(len(then.bits), len(otherwise.bits))
        bits = self.graph.select_word(condition, then.extended(width), otherwise.extended(width))
        return Value(_trimmed(bits), then.type)

    def unary(self, operator: str, value: Value) -> Value:
        if operator == "!":
            return truth(self.is_true(value) ^ 1)
        if operator == "~":
            return self._held([bit ^ 1 for bit in value.bits], common_type(value.type))
        if operator in ("+", "-"):
            return self.binary(operator, truth(FALSE), value)
        raise Inconclusive(f"the operator {operator.lstrip('p')} is not supported")

    def binary(self, operator: str, left: Value, right: Value) -> Value:
        if operator in ("<<", ">>"):
            return self._shifted(operator, left, right)
        graph, kind = self.graph, common_type(left.type, right.type)
        left, right = self.converted(left, kind), self.converted(right, kind)
        width = max(len(left.bits), len(right.bits))
        a, b = left.extended(width), right.extended(width)
        match operator:
            case "&" | "|" | "^":
                return self._held([*map(self._bitwise[operator], a, b)], kind)
            case "==" | "!=":
                return truth(graph.unequal(a, b) ^ (operator == "=="))
            case "<" | "<=" | ">" | ">=":
                a[-1], b[-1] = a[-1] ^ 1, b[-1] ^ 1
                more, less = (a, b) if ">" in operator else (b, a)
                return truth(graph.greater(more, less, or_equal="=" in operator))
            case "+":
                return self._held(graph.add([*a, a[-1]], [*b, b[-1]])[:-1], kind)
            case "-":
                inverse = graph.add([bit ^ 1 for bit in (*a, a[-1])], [*b, b[-1]])[:-1]
                return self._held([bit ^ 1 for bit in inverse], kind)
            case "*":
                width = 2 * width if kind.signed else min(2 * width, kind.width + 1)
                a, b = left.extended(width), right.extended(width)
                columns = {p: [*map(graph.and_, a, reversed(b[: p + 1]))] for p in range(width)}
                return self._held(graph.total(columns)[:width], kind)
        raise Inconclusive(f"the operator {operator} is not supported")

    def _shifted(self, operator: str, value: Value, by: Value) -> Value:
        kind, count = common_type(value.type), value_of(by.bits)
        if count is None:
            raise Inconclusive("a shift by a variable is not supported")
        if by.bits[-1] == TRUE or count >= kind.width:
            raise Inconclusive("a shift by a negative count, or by the whole width, is undefined")
        self._hazard(value.bits[-1], "a negative number is shifted")
        if operator == "<<":
            return self._held(constant(0, count) + value.bits, kind)
        return Value(value.bits[count:] or value.bits[-1:], kind)

    def _held(self, bits: Word, kind: Type) -> Value:
        if not kind.signed:
            if bits[-1] != FALSE or len(bits) > kind.width:
                bits = [*Value(bits, kind).extended(kind.width), FALSE]
        elif len(bits) > kind.width:
            lost = self.graph.any(self.graph.xor(bit, bits[-1]) for bit in bits[kind.width - 1 :])
            self._hazard(lost, "a signed number overflows")
            bits = bits[: kind.width]
        return Value(_trimmed(bits), kind)
