"""From syntax trees to sums of inputs, constants and durations."""

import re
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction

from lark import Token, Tree

from hwnet.base.errors import did_you_mean
from hwnet.base.names import excerpt
from hwnet.base.numbers import exact_number
from hwnet.base.variable import Exact, Variable, spell
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import Bit
from hwnet.kinds.logic.formats.durations import seconds_of
from hwnet.kinds.logic.formats.sums import Absolute, Sum, combined
from hwnet.kinds.logic.formats.syntax import NAMES, Node, check, error, name_of

_NUMBER = re.compile(r"0x[0-9a-f]+|0b[01]+|([0-9]+)")


class Amounts:
    def __init__(self, inputs: Mapping[str, Variable], concluded: Collection[str]) -> None:
        self.inputs, self.concluded = inputs, concluded
        self.tick: Fraction | None = None
        self.constants: dict[str, Exact] = {}
        self._durations: set[str] = set()

    def define(self, name: str, value: Node) -> None:
        """A constant, which may be a duration."""
        self.constants[name] = self.exact_amount(value, 0, "a constant does not change")
        if self.duration_in(value):
            self._durations.add(name)

    def exact_amount(self, node: Node, depth: int, why: str) -> Exact:
        total = self.sum_of(node, depth)
        if total.factors:
            raise error(f"{why}, so this must be a number", node)
        return total.constant

    def whole_number(self, node: Node, depth: int, why: str) -> int:
        total = self.sum_of(node, depth)
        if total.factors or total.constant.denominator > 1:
            raise error(f"{why}, so this must be a whole number", node)
        return int(total.constant)

    def sum_of(self, node: Node, depth: int) -> Sum:
        check(limits.NESTING, depth, node)
        match node:
            case Token(type="NUMBER"):
                seconds = seconds_of(node)
                return Sum({}, _number(node) if seconds is None else self._steps(node, seconds))
            case Token() if node.type in NAMES and name_of(node) in self.constants:
                return Sum({}, self.constants[name_of(node)])
            case Tree(data="tally"):
                raise error("a count stands alone, and is compared with a constant", node)
            case Token() if node.type in NAMES:
                if variable := self.words_of(node):
                    name = spell(variable.name)
                    raise error(f"{name} holds a word, not a number: {variable.span}", node)
                if variable := self.input_of(node):
                    return Sum({variable: variable.scale}, variable.offset)
                raise error(
                    f"{spell(name_of(node))} is not an input, and only inputs stand in sums and "
                    "comparisons; count conditions with atleast, atmost or exactly",
                    node,
                )
            case Tree(data="bracket", children=[inner]):
                return self.sum_of(inner, depth + 1)
            case Tree(data="absolute", children=[inner]):
                total = self.sum_of(inner, depth + 1)
                size = abs(Fraction(total.constant))
                return Sum({Absolute(total): 1}) if total.factors else Sum({}, size)
            case Tree(data="bit", children=[name, index]):
                return Sum({self.bit_of(name, index, depth): 1})
            case Tree(data="signed", children=[sign, inner]):
                return checked_sum(
                    [(-1 if sign == "-" else 1, self.sum_of(inner, depth + 1))], node
                )
            case Tree(data="sum", children=children):
                signs = [1, *(-1 if sign == "-" else 1 for sign in children[1::2])]
                parts = [self.sum_of(child, depth) for child in children[::2]]
                return checked_sum(list(zip(signs, parts, strict=True)), node)
            case Tree(data="product", children=[first, *others]):
                total = self.sum_of(first, depth)
                for other in others:
                    fixed, total = sorted((total, self.sum_of(other, depth)), key=_is_variable)
                    if fixed.factors:
                        raise error("an input can be multiplied only by a number", other)
                    total = checked_sum([(fixed.constant, total)], other)
                return total
        raise error("a condition is not a number; count with atleast, atmost or exactly", node)

    def input_of(self, token: Token) -> Variable | None:
        """None for a name that rules conclude."""
        name = name_of(token)
        if name not in self.inputs and name not in self.concluded:
            hint = did_you_mean(
                name, [*self.inputs, *self.concluded, *self.constants, "true", "false"]
            )
            raise error(f"{name!r} is no input, and no rule concludes it{hint}", token)
        return self.inputs.get(name)

    def words_of(self, node: Node) -> Variable | None:
        """The input that it names, if that holds words."""
        is_name = isinstance(node, Token) and node.type in NAMES
        variable = self.inputs.get(name_of(node)) if is_name else None
        return variable if variable and variable.words else None

    def bit_of(self, token: Node, index: Node, depth: int) -> Bit:
        assert isinstance(token, Token)
        variable = None if name_of(token) in self.constants else self.input_of(token)
        if variable is None or variable.notation == "bit":
            raise error(f"{spell(name_of(token))} is no input of several bits", token)
        bit = self.whole_number(index, depth + 1, "a bit has a fixed place")
        if not 0 <= bit < variable.width:
            raise error(f"{spell(variable.name)} has the bits 0 to {variable.width - 1}", index)
        return Bit(variable, bit)

    def duration_in(self, node: Node) -> Token | None:
        tokens = [node] if isinstance(node, Token) else node.scan_values(lambda _: True)
        for token in tokens:
            if token.type == "NUMBER" and seconds_of(token) is not None:
                return token
            if token.type in NAMES and name_of(token) in self._durations:
                return token
        return None

    def _steps(self, token: Token, seconds: Fraction) -> int:
        if self.tick is None:
            raise error(
                f"{token} is a duration, so say how long a step takes, as in `tick 1ms`", token
            )
        steps = seconds / self.tick
        if steps.denominator != 1:
            raise error(
                f"{token} is no whole number of ticks: it lies between {int(steps):,} and "
                f"{int(steps) + 1:,}; change it, or the `tick`",
                token,
            )
        return int(steps)


def _is_variable(total: Sum) -> bool:
    return bool(total.factors)


def checked_sum(parts: Iterable[tuple[Exact, Sum]], node: Node) -> Sum:
    total = combined(parts)

    def size(number: Exact) -> int:
        return max(number.numerator.bit_length(), number.denominator.bit_length())

    check(limits.FACTOR_BITS, max(map(size, total.factors.values()), default=0), node)
    check(limits.NUMBER_BITS, size(total.constant), node)
    return total


def _number(token: Token) -> Exact:
    if "." in token and (decimal := exact_number(token.value.replace("_", ""))) is not None:
        return decimal
    match = _NUMBER.fullmatch(token.value.lower().replace("_", ""))
    if not match:
        has_unit = re.fullmatch(r"[0-9._]+[g-wyzµμ]\w*", token.value.lower())
        units = ", nor a duration in us, ms, s, min or h" if has_unit else ""
        cause = f"{excerpt(token.value)} is not a number, such as 40, 2.5 or 0x28{units}"
        raise error(cause, token)
    # More digits than this are past the limit in any base, and slow to convert.
    digits = (match[0].lstrip("0") or "0" if match[1] else match[0])[: limits.NUMBER_BITS.most + 9]
    number = int(digits, 10 if match[1] else 0)
    check(limits.NUMBER_BITS, max(number.bit_length(), len(match[0]) - 2), token)
    return number
