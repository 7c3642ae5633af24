"""From syntax trees to conditions, with every name resolved."""

import re
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

from lark import Token, Tree

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.names import excerpt, unquote
from hwnet.base.variable import Variable, spell
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import (
    Condition,
    Count,
    Name,
    Not,
    OffDelay,
    OnDelay,
    Rise,
    Since,
    Tally,
    Temporal,
    Was,
    Within,
)
from hwnet.kinds.logic.formats.durations import seconds_of
from hwnet.kinds.logic.formats.syntax import NAMES, Node, check, error, place

_NUMBER = re.compile(r"0x[0-9a-f]+|0b[01]+|([0-9]+)")
_ENDS = {"<": (None, -1), "<=": (None, 0), ">": (1, None), ">=": (0, None)}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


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
        self.tick: Fraction | None = None
        self.written: dict[Temporal, Node] = {}
        self.constants: dict[str, int] = {}
        self._durations: set[str] = set()

    def define(self, name: str, value: Node) -> None:
        """A constant, which may be a duration."""
        self.constants[name] = self._constant(value, 0, "a constant does not change")
        if self._duration_in(value):
            self._durations.add(name)

    def condition(self, node: Node, depth: int = 0, negated: bool = False) -> Condition:
        condition = self._condition(node, depth, negated)
        if isinstance(condition, Temporal):
            self.written.setdefault(condition, node)
        return condition

    def _condition(self, node: Node, depth: int, negated: bool) -> Condition:
        check(limits.NESTING, depth, node)
        match node:
            case Token(type="TRUE" | "FALSE"):
                return Count((), int(node == "false"))
            case Token() if node.type in NAMES and name_of(node) not in self.constants:
                variable = self._input(node)
                if variable and not variable.is_bit:
                    name = spell(variable.name)
                    raise error(f"{name} is {variable.type}, so compare it: {name} != 0", node)
                return Name(name_of(node))
            case Tree(data="bracket", children=[inner]):
                return self.condition(inner, depth + 1, negated)
            case Tree(data="inverse", children=[_, inner]):
                return Not(self.condition(inner, depth + 1, not negated))
            case Tree(data="past", children=[word, inner]):
                operand = self.condition(inner, depth + 1, negated)
                if word == "was":
                    return Was(operand)
                return Rise(operand if word == "rise" else Not(operand))
            case Tree(data="timed", children=children):
                return self._timed(children, depth, negated)
            case Tree(data="implication", children=children):
                *premises, last = (self.condition(child, depth, negated) for child in children)
                return Count((*map(Not, premises), last), 1)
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
                if tally := _tally_in(value):
                    return self._tally(tally, start, end, depth, negated)
                return self._within(self._sum(value, depth), start, end, node, negated)
            case Tree(data="comparison", children=[left, relation, right]):
                negated = negated != (relation == "!=")
                test = self._comparison(node, left, str(relation), right, depth, negated)
                return Not(test) if relation == "!=" else test
        raise error("a number is not a condition; compare it with <, <=, ==, !=, >= or >", node)

    def _comparison(
        self, node: Node, left: Node, relation: str, right: Node, depth: int, negated: bool
    ) -> Condition:
        """`!=` is taken as `==`."""
        if _tally_in(right):
            left, relation, right = right, _MIRRORED.get(relation, relation), left
        ends = _ENDS.get(relation, (0, 0))
        if tally := _tally_in(left):
            number = self._constant(right, depth, "a count is compared with a constant")
            low, high = (None if end is None else end + number for end in ends)
            return self._tally(tally, low, high, depth, negated)
        sides = [(1, self._sum(left, depth)), (-1, self._sum(right, depth))]
        return self._within(_combined(sides, node), *ends, node, negated)

    def _tally(
        self, node: Tree[Token], low: int | None, high: int | None, depth: int, negated: bool
    ) -> Tally:
        _, *children = node.children
        if len(children) != 2:
            raise error(
                "count takes what it counts and what resets it, as in `count(rise part, clear)`; "
                "`false` never resets",
                node,
            )
        if high is not None and high < 0:
            raise error("a count is never below 0; change the comparison", node)
        low = max(low or 0, 0)
        check(limits.COUNTER_BITS, max(low, high or 0).bit_length(), node)
        counted, reset = (self.condition(child, depth + 1, negated) for child in children)
        tally = Tally(counted, reset, low, high)
        self.written.setdefault(tally, node)
        return tally

    def _timed(self, children: list[Node], depth: int, negated: bool) -> Condition:
        left, word, right, *further = children
        joints = [{"all": "and", "any": "or"}.get(getattr(side, "data", "")) for side in children]
        if other := next(filter(None, [*joints, *further[:1]]), None):
            a, b = "A", "B" if word == "since" else "T"
            if joints[0]:
                choices = f"`({a} {other} C) {word} {b}` or `{a} {other} (C {word} {b})`"
            else:
                choices = f"`({a} {word} {b}) {other} ...`"
            raise error(f"`{word}` needs brackets beside `{other}`, as in {choices}", word)
        operand = self.condition(left, depth, negated)
        if word == "since":
            return Since(operand, self.condition(right, depth, negated))
        if isinstance(right, Tree) and right.data in ("comparison", "interval", "inverse", "past"):
            raise error(f"`{word}` takes a number of steps or a duration", right)
        steps = self._constant(right, depth, f"`{word}` takes a fixed time")
        if steps < 0:
            raise error(f"a time cannot be negative, and this is {steps} steps", right)
        check(limits.COUNTER_BITS, steps.bit_length(), right)
        return OnDelay(operand, steps) if word == "for" else OffDelay(operand, steps)

    def _duration_in(self, node: Node) -> Token | None:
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

    def _within(
        self, total: _Sum, low: int | None, high: int | None, node: Node, negated: bool
    ) -> Within:
        if total.factors and (duration := self._duration_in(node)):
            raise error(
                f"{duration} is a duration, and an input is compared with numbers", duration
            )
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
                seconds = seconds_of(node)
                return _Sum({}, _number(node) if seconds is None else self._steps(node, seconds))
            case Token() if node.type in NAMES and name_of(node) in self.constants:
                return _Sum({}, self.constants[name_of(node)])
            case Tree(data="tally"):
                raise error("a count stands alone, and is compared with a constant", node)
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
            hint = did_you_mean(
                name, [*self.inputs, *self.concluded, *self.constants, "true", "false"]
            )
            raise error(f"{name!r} is no input, and no rule concludes it{hint}", token)
        return self.inputs.get(name)


def _tally_in(node: Node) -> Tree[Token] | None:
    while isinstance(node, Tree) and node.data == "bracket":
        node = node.children[0]
    return node if isinstance(node, Tree) and node.data == "tally" else None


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
        has_unit = re.fullmatch(r"[0-9._]+[g-wyzµμ]\w*", token.value.lower())
        units = ", nor a duration in us, ms, s, min or h" if has_unit else ""
        cause = f"{excerpt(token.value)} is not a whole number, such as 40 or 0x28{units}"
        raise error(cause, token)
    # More digits than this are past the limit in any base, and slow to convert.
    digits = (match[0].lstrip("0") or "0" if match[1] else match[0])[: limits.NUMBER_BITS.most + 9]
    number = int(digits, 10 if match[1] else 0)
    check(limits.NUMBER_BITS, max(number.bit_length(), len(match[0]) - 2), token)
    return number
