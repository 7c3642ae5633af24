"""From syntax trees to conditions, with every name resolved."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from lark import Token, Tree

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.names import excerpt, unquote
from hwnet.base.variable import Variable, spell
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import Condition, Count, Name, Not, Within
from hwnet.kinds.logic.formats.syntax import NAMES, Node, check, error, place

_NUMBER = re.compile(r"0x[0-9a-f]+|0b[01]+|([0-9]+)")


class _Sum(NamedTuple):
    factors: dict[Variable, int]
    constant: int


class Comparison(NamedTuple):
    """As it was written. `negated` counts `!=` and each `not` above it."""

    node: Node
    within: Within
    negated: bool


def name_of(token: Node) -> str:
    assert isinstance(token, Token)
    line, column = place(token)
    try:
        name = unquote(token.value, column) if token.type == "QUOTED" else str(token.value)
    except InputError as fault:
        raise InputError(fault.cause, None, line, fault.column) from None
    check(limits.NAME_LENGTH, len(name), token)
    if not name.strip() or not name.isprintable():
        raise error("a name cannot be empty, or hold a character that does not print", token)
    return name


class Scope:
    def __init__(self, inputs: Mapping[str, Variable], concluded: Collection[str]) -> None:
        self.inputs, self.concluded = inputs, concluded
        self.comparisons: list[Comparison] = []

    def condition(self, node: Node, depth: int = 0, negated: bool = False) -> Condition:
        check(limits.NESTING, depth, node)
        match node:
            case Token(type="TRUE" | "FALSE"):
                return Count((), int(node == "false"))
            case Token() if node.type in NAMES:
                variable = self._input(node)
                if variable and not variable.is_bit:
                    name = spell(variable.name)
                    raise error(f"{name} is {variable.type}, so compare it: {name} != 0", node)
                return Name(name_of(node))
            case Tree(data="bracket", children=[inner]):
                return self.condition(inner, depth + 1, negated)
            case Tree(data="inverse", children=[_, inner]):
                return Not(self.condition(inner, depth + 1, not negated))
            case Tree(data="any" | "all", children=children):
                operands = tuple(self.condition(child, depth, negated) for child in children)
                return Count(operands, 1 if node.data == "any" else len(operands))
            case Tree(data="vote", children=[word, number, *children]):
                count = self._constant(number, depth + 1, f"{word} starts with a count")
                if not 0 <= count <= len(children):
                    raise error(f"the count must be from 0 to {len(children)}, not {count}", number)
                operands = tuple(self.condition(child, depth + 1, negated) for child in children)
                low, high = {"atleast": (count, None), "atmost": (0, count)}.get(
                    str(word), (count, count)
                )
                return Count(operands, low, high)
            case Tree(data="interval", children=[value, first, last]):
                start, end = (
                    self._constant(n, depth, "a range has fixed ends") for n in (first, last)
                )
                if start > end:
                    raise error(
                        f"the range {start}..{end} is empty; the low end comes first", first
                    )
                return self._within(self._sum(value, depth), start, end, node, negated)
            case Tree(data="comparison", children=[left, relation, right]):
                sides = [(1, self._sum(left, depth)), (-1, self._sum(right, depth))]
                ends = {"<": (None, -1), "<=": (None, 0), ">": (1, None), ">=": (0, None)}
                total, negated = _combined(sides, node), negated != (relation == "!=")
                within = self._within(total, *ends.get(str(relation), (0, 0)), node, negated)
                return Not(within) if relation == "!=" else within
        raise error("a number is not a condition; compare it with <, <=, ==, !=, >= or >", node)

    def _within(
        self, total: _Sum, low: int | None, high: int | None, node: Node, negated: bool
    ) -> Within:
        low, high = (None if end is None else end - total.constant for end in (low, high))
        within = Within(tuple(total.factors.items()), low, high)
        self.comparisons.append(Comparison(node, within, negated))
        return within

    def _constant(self, node: Node, depth: int, why: str) -> int:
        total = self._sum(node, depth)
        if total.factors:
            raise error(f"{why}, so this must be a whole number", node)
        return total.constant

    def _sum(self, node: Node, depth: int) -> _Sum:
        check(limits.NESTING, depth, node)
        match node:
            case Token(type="NUMBER"):
                return _Sum({}, _number(node))
            case Token() if node.type in NAMES:
                if variable := self._input(node):
                    return _Sum({variable: 1}, 0)
                raise error(
                    f"{spell(name_of(node))} is not an input, and only inputs stand in sums and "
                    "comparisons; count conditions with atleast, atmost or exactly",
                    node,
                )
            case Tree(data="bracket", children=[inner]):
                return self._sum(inner, depth + 1)
            case Tree(data="signed", children=[sign, inner]):
                return _combined([(-1 if sign == "-" else 1, self._sum(inner, depth + 1))], node)
            case Tree(data="sum", children=children):
                signs = [1, *(-1 if sign == "-" else 1 for sign in children[1::2])]
                parts = [self._sum(child, depth) for child in children[::2]]
                return _combined(list(zip(signs, parts, strict=True)), node)
            case Tree(data="product", children=[first, *others]):
                total = self._sum(first, depth)
                for other in others:
                    fixed, total = sorted((total, self._sum(other, depth)), key=_is_variable)
                    if fixed.factors:
                        raise error("an input can be multiplied only by a whole number", other)
                    total = _combined([(fixed.constant, total)], other)
                return total
        raise error("a condition is not a number; count with atleast, atmost or exactly", node)

    def _input(self, token: Token) -> Variable | None:
        """None for a name that rules conclude."""
        name = name_of(token)
        if name not in self.inputs and name not in self.concluded:
            hint = did_you_mean(name, [*self.inputs, *self.concluded, "true", "false"])
            raise error(f"{name!r} is no input, and no rule concludes it{hint}", token)
        return self.inputs.get(name)


def _is_variable(total: _Sum) -> bool:
    return bool(total.factors)


def _combined(parts: list[tuple[int, _Sum]], node: Node) -> _Sum:
    factors: dict[Variable, int] = {}
    for scale, part in parts:
        for variable, factor in part.factors.items():
            factors[variable] = factors.get(variable, 0) + scale * factor
    constant = sum(scale * part.constant for scale, part in parts)
    check(limits.FACTOR_BITS, max(map(int.bit_length, factors.values()), default=0), node)
    check(limits.NUMBER_BITS, constant.bit_length(), node)
    return _Sum({variable: factor for variable, factor in factors.items() if factor}, constant)


def _number(token: Token) -> int:
    match = _NUMBER.fullmatch(token.value.lower().replace("_", ""))
    if not match:
        raise error(f"{excerpt(token.value)} is not a whole number, such as 40 or 0x28", token)
    # More digits than this are past the limit in any base, and slow to convert.
    digits = (match[0].lstrip("0") or "0" if match[1] else match[0])[: limits.NUMBER_BITS.most + 9]
    number = int(digits, 10 if match[1] else 0)
    check(limits.NUMBER_BITS, max(number.bit_length(), len(match[0]) - 2), token)
    return number
