"""From syntax trees to conditions, with every name resolved."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from lark import Token, Tree

from hwnet.base.errors import did_you_mean
from hwnet.base.numbers import decimal_text
from hwnet.base.variable import Variable, spell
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
from hwnet.kinds.logic.formats.amounts import Amounts, checked_sum
from hwnet.kinds.logic.formats.intervals import RELATIONS, End, whole_bounds
from hwnet.kinds.logic.formats.sums import Sum, Term, bounded, combined
from hwnet.kinds.logic.formats.syntax import NAMES, Node, check, error, name_of

_JOINTS = {"all": "and", "parity": "xor", "any": "or"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Comparison(NamedTuple):
    """As it was written. `negated` counts `!=` and each `not` above it."""

    node: Node
    condition: Condition
    negated: bool


class Scope(Amounts):
    def __init__(self, inputs: Mapping[str, Variable], concluded: Collection[str]) -> None:
        super().__init__(inputs, concluded)
        self.comparisons: list[Comparison] = []
        self.written: dict[Temporal, Node] = {}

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
                variable = self.input_of(node)
                if variable and not (variable.is_bit and variable.is_boolean):
                    name, first = spell(variable.name), variable.text(variable.declared[0][0])
                    if variable.words:
                        raise error(f"{name} holds a word: write {name} == {spell(first)}", node)
                    raise error(f"{name} is {variable.full_type}, so compare it: {name} != 0", node)
                return Name(name_of(node))
            case Tree(data="bracket", children=[inner]):
                return self.condition(inner, depth + 1, negated)
            case Tree(data="bit", children=[name, index]):
                return self.bit_of(name, index, depth)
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
                count = self.whole_number(number, depth + 1, f"{word} starts with a count")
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
        if _tally_in(right) or (self.words_of(right) and not self._is_word(right, left)):
            left, relation, right = right, _MIRRORED.get(relation, relation), left
        relation = "==" if relation == "!=" else relation
        if tally := _tally_in(left):
            number = self.whole_number(right, depth, "a count is compared with a constant")
            return self._tally(
                tally, *whole_bounds(*RELATIONS[relation](number), 1, 0), depth, negated
            )
        if variable := self.words_of(left):
            if relation != "==":
                name = spell(variable.name)
                raise error(f"the words of {name} have no order; use `==`, `!=` or `in`", node)
            return self._same_word(variable, left, right)
        sides = [(1, self._side(left, right, depth)), (-1, self._side(right, left, depth))]
        return self._bounded(checked_sum(sides, node), *RELATIONS[relation](0), node, negated)

    def _side(self, node: Node, other: Node, depth: int) -> Sum:
        """Beside a bit, `true` and `false` are 1 and 0."""
        if node in ("true", "false"):
            terms = self.sum_of(other, depth).factors
            if [*terms.values()] == [1] and all(map(_is_a_bit, terms)):
                return Sum({}, int(node == "true"))
        return self.sum_of(node, depth)

    def _membership(
        self, node: Node, value: Node, others: Sequence[Node], depth: int, negated: bool
    ) -> Condition:
        """`others` are the two ends of a range, or a list."""
        variable, first = self.words_of(value), others[0]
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
        read = self.whole_number if tally else self.exact_amount
        start, end = (read(each, depth, "a range has fixed ends") for each in others)
        if start > end:
            ends = f"{decimal_text(start)}..{decimal_text(end)}"
            raise error(f"the range {ends} is empty; the low end comes first", first)
        if tally:
            return self._tally(tally, int(start), int(end), depth, negated)
        return self._bounded(self.sum_of(value, depth), End(start), End(end), node, negated)

    def _is_word(self, node: Node, of: Node) -> bool:
        variable = self.words_of(of)
        return bool(variable and isinstance(node, Token) and name_of(node) in variable.codes)

    def _same_word(self, variable: Variable, left: Node, right: Node) -> Condition:
        other = self.words_of(right)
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
        steps = self.whole_number(right, depth, f"`{word}` takes a fixed time")
        if steps < 0:
            raise error(f"a time cannot be negative, and this is {steps} steps", right)
        check(limits.COUNTER_BITS, steps.bit_length(), right)
        return OnDelay(operand, steps) if word == "for" else OffDelay(operand, steps)

    def _bounded(
        self, total: Sum, low: End | None, high: End | None, node: Node, negated: bool
    ) -> Condition:
        if total.factors and (duration := self.duration_in(node)):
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


def _tally_in(node: Node) -> Tree[Token] | None:
    while isinstance(node, Tree) and node.data == "bracket" and not node.children[1:]:
        node = node.children[0]
    return node if isinstance(node, Tree) and node.data == "tally" else None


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
