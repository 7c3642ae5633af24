"""From syntax trees to conditions, with every name resolved."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from lark import Token, Tree

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.names import excerpt, unquote
from hwnet.base.numbers import decimal_text, exact_number
from hwnet.base.variable import Exact, Variable, spell
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import (
    Bit,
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
    leaves,
)
from hwnet.kinds.logic.definition.regions import merged
from hwnet.kinds.logic.formats.durations import seconds_of
from hwnet.kinds.logic.formats.intervals import RELATIONS, End, whole_bounds
from hwnet.kinds.logic.formats.sums import Absolute, Sum, Term, bounded, combined
from hwnet.kinds.logic.formats.syntax import NAMES, Node, check, error, place

_NUMBER = re.compile(r"0x[0-9a-f]+|0b[01]+|([0-9]+)")
_JOINTS = {"all": "and", "parity": "xor", "any": "or"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Comparison(NamedTuple):
    """As it was written. `negated` counts `!=` and each `not` above it."""

    node: Node
    condition: Condition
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
        self.constants: dict[str, Exact] = {}
        self._durations: set[str] = set()

    def define(self, name: str, value: Node) -> None:
        """A constant, which may be a duration."""
        self.constants[name] = self._amount(value, 0, "a constant does not change")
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
                if variable and not (variable.is_bit and variable.is_boolean):
                    name, first = spell(variable.name), variable.text(variable.declared[0][0])
                    if variable.words:
                        raise error(f"{name} holds a word: write {name} == {spell(first)}", node)
                    raise error(f"{name} is {variable.full_type}, so compare it: {name} != 0", node)
                return Name(name_of(node))
            case Tree(data="bracket", children=[inner]):
                return self.condition(inner, depth + 1, negated)
            case Tree(data="bit", children=[name, index]):
                return self._bit(name, index, depth)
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
            case Tree(data="parity", children=children):
                return _odd([self.condition(child, depth, negated) for child in children])
            case Tree(data="membership", children=[value, Token(type="NOT"), *others]):
                return Not(self._membership(node, value, others, depth, not negated))
            case Tree(data="membership", children=[value, *others]):
                return self._membership(node, value, others, depth, negated)
            case Tree(data="comparison", children=[left, relation, right]):
                negated = negated != (relation == "!=")
                test = self._comparison(node, left, str(relation), right, depth, negated)
                return Not(test) if relation == "!=" else test
            case Tree(data="bracket", children=[_, second, *_]):
                raise error("a list stands only after `in`; join conditions by `and`", second)
        raise error("a number is not a condition; compare it with <, <=, ==, !=, >= or >", node)

    def _comparison(
        self, node: Node, left: Node, relation: str, right: Node, depth: int, negated: bool
    ) -> Condition:
        """`!=` is taken as `==`."""
        if _tally_in(right) or (self._words_of(right) and not self._is_word(right, left)):
            left, relation, right = right, _MIRRORED.get(relation, relation), left
        relation = "==" if relation == "!=" else relation
        if tally := _tally_in(left):
            number = self._constant(right, depth, "a count is compared with a constant")
            return self._tally(
                tally, *whole_bounds(*RELATIONS[relation](number), 1, 0), depth, negated
            )
        if variable := self._words_of(left):
            if relation != "==":
                name = spell(variable.name)
                raise error(f"the words of {name} have no order; use `==`, `!=` or `in`", node)
            return self._same_word(variable, left, right)
        sides = [(1, self._side(left, right, depth)), (-1, self._side(right, left, depth))]
        return self._bounded(_combined(sides, node), *RELATIONS[relation](0), node, negated)

    def _side(self, node: Node, other: Node, depth: int) -> Sum:
        """Beside a bit, `true` and `false` are 1 and 0."""
        if node in ("true", "false"):
            terms = self._sum(other, depth).factors
            if [*terms.values()] == [1] and all(map(_is_a_bit, terms)):
                return Sum({}, int(node == "true"))
        return self._sum(node, depth)

    def _membership(
        self, node: Node, value: Node, others: Sequence[Node], depth: int, negated: bool
    ) -> Condition:
        """`others` are the two ends of a range, or a list."""
        variable, first = self._words_of(value), others[0]
        if not others[1:]:
            if not isinstance(first, Tree) or first.data != "bracket":
                raise error("`in` takes a range such as 1..5, or a list such as (a, b)", first)
            if variable:
                return one_of(variable, (self._code(variable, word) for word in first.children))
            tests = (self._comparison(node, value, "==", x, depth, negated) for x in first.children)
            return Count(tuple(tests), 1)
        if variable:
            raise error(f"the words of {spell(variable.name)} have no order; list them", first)
        tally = _tally_in(value)
        read = self._constant if tally else self._amount
        start, end = (read(each, depth, "a range has fixed ends") for each in others)
        if start > end:
            ends = f"{decimal_text(start)}..{decimal_text(end)}"
            raise error(f"the range {ends} is empty; the low end comes first", first)
        if tally:
            return self._tally(tally, int(start), int(end), depth, negated)
        return self._bounded(self._sum(value, depth), End(start), End(end), node, negated)

    def _bit(self, token: Node, index: Node, depth: int) -> Bit:
        assert isinstance(token, Token)
        variable = None if name_of(token) in self.constants else self._input(token)
        if variable is None or variable.notation == "bit":
            raise error(f"{spell(name_of(token))} is no input of several bits", token)
        bit = self._constant(index, depth + 1, "a bit has a fixed place")
        if not 0 <= bit < variable.width:
            raise error(f"{spell(variable.name)} has the bits 0 to {variable.width - 1}", index)
        return Bit(variable, bit)

    def _words_of(self, node: Node) -> Variable | None:
        """The input that it names, if that holds words."""
        is_name = isinstance(node, Token) and node.type in NAMES
        variable = self.inputs.get(name_of(node)) if is_name else None
        return variable if variable and variable.words else None

    def _is_word(self, node: Node, of: Node) -> bool:
        variable = self._words_of(of)
        return bool(variable and isinstance(node, Token) and name_of(node) in variable.codes)

    def _same_word(self, variable: Variable, left: Node, right: Node) -> Condition:
        other = self._words_of(right)
        if other is None or other.words != variable.words:
            if other and other.name not in variable.codes:
                raise error("two inputs are compared only if their words and codes agree", right)
            return one_of(variable, [self._code(variable, right)])
        if self._is_word(right, left) or self._is_word(left, right):
            raise error("this names both an input and a word; rename one of them", right)
        return bounded(combined([(1, Sum({variable: 1})), (-1, Sum({other: 1}))]), End(0), End(0))

    def _code(self, variable: Variable, node: Node) -> int:
        word = name_of(node) if isinstance(node, Token) else ""
        if word not in variable.codes:
            hint = did_you_mean(word, variable.codes) or f": {variable.span}"
            raise error(f"this must be a word of {spell(variable.name)}{hint}", node)
        return variable.codes[word]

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
        joints = [_JOINTS.get(getattr(side, "data", "")) for side in children]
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
        if isinstance(right, Tree) and right.data in (
            "comparison",
            "membership",
            "inverse",
            "past",
        ):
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

    def _bounded(
        self, total: Sum, low: End | None, high: End | None, node: Node, negated: bool
    ) -> Condition:
        if total.factors and (duration := self._duration_in(node)):
            raise error(
                f"{duration} is a duration, and an input is compared with numbers", duration
            )
        check(limits.CASES, 0 if total.counts_bits else total.cases, node)
        if low and low == high and total.factors and not total.cases:
            _refuse_off_the_grid(combined([(1, total), (-1, Sum({}, low.number))]), node)
        condition = bounded(total, low, high)
        for within in (leaf for leaf in leaves(condition) if isinstance(leaf, Within)):
            sizes = (factor.bit_length() for _, factor in within.terms)
            check(limits.FACTOR_BITS, max(sizes, default=0), node)
        self.comparisons.append(Comparison(node, condition, negated))
        return condition

    def _amount(self, node: Node, depth: int, why: str) -> Exact:
        total = self._sum(node, depth)
        if total.factors:
            raise error(f"{why}, so this must be a number", node)
        return total.constant

    def _constant(self, node: Node, depth: int, why: str) -> int:
        total = self._sum(node, depth)
        if total.factors or total.constant.denominator > 1:
            raise error(f"{why}, so this must be a whole number", node)
        return int(total.constant)

    def _sum(self, node: Node, depth: int) -> Sum:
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
                if variable := self._words_of(node):
                    name = spell(variable.name)
                    raise error(f"{name} holds a word, not a number: {variable.span}", node)
                if variable := self._input(node):
                    return Sum({variable: variable.scale}, variable.offset)
                raise error(
                    f"{spell(name_of(node))} is not an input, and only inputs stand in sums and "
                    "comparisons; count conditions with atleast, atmost or exactly",
                    node,
                )
            case Tree(data="bracket", children=[inner]):
                return self._sum(inner, depth + 1)
            case Tree(data="absolute", children=[inner]):
                total = self._sum(inner, depth + 1)
                size = abs(Fraction(total.constant))
                return Sum({Absolute(total): 1}) if total.factors else Sum({}, size)
            case Tree(data="bit", children=[name, index]):
                return Sum({self._bit(name, index, depth): 1})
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
                        raise error("an input can be multiplied only by a number", other)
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
    while isinstance(node, Tree) and node.data == "bracket" and not node.children[1:]:
        node = node.children[0]
    return node if isinstance(node, Tree) and node.data == "tally" else None


def _is_variable(total: Sum) -> bool:
    return bool(total.factors)


def one_of(variable: Variable, codes: Iterable[int]) -> Condition:
    tests = [Within(((variable, 1),), *ends) for ends in merged((code, code) for code in codes)]
    return Count(tuple(tests), 1) if tests[1:] else tests[0]


def _is_a_bit(term: Term) -> bool:
    return isinstance(term, Bit) or (isinstance(term, Variable) and term.is_bit and term.is_boolean)


def _odd(operands: Sequence[Condition]) -> Condition:
    half = len(operands) // 2
    return Count((_odd(operands[:half]), _odd(operands[half:])), 1, 1) if half else operands[0]


def _refuse_off_the_grid(total: Sum, node: Node) -> None:
    """Where the sum is to be 0. That `2*x == 3` never holds is a slip like any other."""
    if total.is_plain or (total.constant / total.step).denominator == 1:
        return
    (variable, factor), *others = total.factors.items()
    why = f"its sum moves in steps of {decimal_text(total.step)}"
    if isinstance(variable, Variable) and not others:
        raw, name = Fraction(-total.constant) / factor, spell(variable.name)
        why = f"{name} takes {variable.span}"
        if variable.low < raw < variable.high:
            nearest = sorted(map(variable.amount, (floor(raw), ceil(raw))))
            why = f"the nearest values of {name} are {' and '.join(map(decimal_text, nearest))}"
    raise error(f"the two sides can never be equal, as {why}", node)


def _combined(parts: Iterable[tuple[Exact, Sum]], node: Node) -> Sum:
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
