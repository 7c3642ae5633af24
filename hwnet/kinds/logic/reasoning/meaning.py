"""What a program or a table means, as literals of a graph. `check`, `diff` and `prove` share it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import gcd, lcm
from typing import NamedTuple, assert_never

from hwnet.base import bits
from hwnet.base.variable import Variable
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
)
from hwnet.kinds.logic.definition.function import LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import MATCHED, RULE, Cell, DecisionTable
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word

Words = Mapping[str, Word]
"""By name, each in two's complement."""

Past = Callable[[Temporal, int], int]
"""Whether an operator has counted at least so many earlier steps, from 1 up to its horizon.

A bit that is set counts as 1. `within` counts the steps without its operand, all before step 0 too.
"""


class Meaning(NamedTuple):
    """A word for each output, and a literal for each rule, property, assumption and comparison."""

    outputs: dict[str, Word]
    fired: Word
    properties: Word
    assumptions: Word
    comparisons: dict[Within, int]
    holds: Callable[[Condition], int] | None = None
    """The literal of any other condition of a program."""


def meaning_of(graph: Graph, source: LogicFunction, inputs: Words) -> Meaning:
    if isinstance(source, Logic):
        return program_meaning(graph, source, inputs, [TRUE] * len(source.rules))
    assert isinstance(source, DecisionTable)
    return table_meaning(graph, source, inputs)


def _before_step_0(operator: Temporal, _: int) -> int:
    return TRUE if isinstance(operator, OffDelay) else FALSE


def program_meaning(
    graph: Graph, program: Logic, inputs: Words, enabled: Word, past: Past = _before_step_0
) -> Meaning:
    """At one step. A rule can fire only where its literal in `enabled` is true.

    A name that `inputs` has keeps that value, whatever rules conclude it.
    """
    values = {name: word[0] for name, word in inputs.items()}
    comparisons: dict[Within, int] = {}

    def holds(condition: Condition) -> int:
        match condition:
            case Name(name):
                return values[name]
            case Bit(variable, place):
                return inputs[variable.name][place]
            case Within():
                if condition not in comparisons:
                    comparisons[condition] = _within(graph, inputs, condition)
                return comparisons[condition]
            case Not(operand):
                return holds(operand) ^ 1
            case Count(operands, low, high):
                return _count(graph, [holds(operand) for operand in operands], low, high)
            case Was():
                return counted(condition, 1)
            case Rise(operand):
                return graph.and_(holds(operand), counted(condition, 1))
            case Since(operand, start):
                return graph.or_(holds(start), graph.and_(holds(operand), counted(condition, 1)))
            case OnDelay(operand, steps):
                return graph.and_(holds(operand), counted(condition, steps))
            case OffDelay(operand, steps):
                return graph.or_(holds(operand), counted(condition, steps) ^ 1)
            case Tally(_, _, low, high):
                if high is None:
                    return tallied(condition, low)
                if low > high:
                    return FALSE
                return graph.and_(tallied(condition, low), tallied(condition, high + 1) ^ 1)
            case _:
                assert_never(condition)

    def counted(operator: Temporal, steps: int) -> int:
        return past(operator, steps) if steps > 0 else TRUE

    def tallied(tally: Tally, least: int) -> int:
        if least <= 0:
            return TRUE
        just_now = graph.and_(holds(tally.operand), counted(tally, least - 1))
        return graph.and_(holds(tally.reset) ^ 1, graph.or_(counted(tally, least), just_now))

    def fires(index: int) -> int:
        return graph.and_(enabled[index], holds(program.rules[index].condition))

    for stratum in program.strata:
        names = [name for name in stratum.names if name not in inputs]
        values |= dict.fromkeys(names, FALSE)
        for _ in names:
            reasons: dict[str, Word] = {name: [] for name in names}
            for index in stratum.rules:
                literal = fires(index)
                for name in reasons.keys() & program.rules[index].conclusions:
                    reasons[name].append(literal)
            values |= {name: graph.any(literals) for name, literals in reasons.items()}
    return Meaning(
        {output.name: [values[output.name]] for output in program.outputs},
        [fires(index) for index in range(len(program.rules))],
        [holds(statement.condition) for statement in program.properties],
        [holds(statement.condition) for statement in program.assumptions],
        comparisons,
        holds,
    )


def table_meaning(graph: Graph, table: DecisionTable, inputs: Words) -> Meaning:
    wins, matched = [], FALSE
    for fits in fitting_rows(graph, table, inputs):
        wins.append(graph.and_(fits, matched ^ 1))
        matched = graph.or_(matched, fits)
    columns = {RULE: list(range(len(wins)))}
    for place, result in enumerate(table.results):
        columns[result.name] = [row.results[place] for row in table.rows]
    outputs = {MATCHED: [matched]}
    for output in table.outputs[1:]:
        rows = list(zip(wins, columns[output.name], strict=True))
        outputs[output.name] = [
            graph.any(win for win, value in rows if value >> place & 1)
            for place in range(output.width)
        ]
    return Meaning(outputs, wins, [], [], {})


def fitting_rows(graph: Graph, table: DecisionTable, inputs: Words) -> Word:
    @cache
    def fits(place: int, cell: Cell) -> int:
        variable = table.inputs[place]
        word, least = _above_lowest(variable, inputs), variable.low
        return graph.any(_between(graph, word, low - least, high - least) for low, high in cell)

    return [graph.all(map(fits, range(len(row.cells)), row.cells)) for row in table.rows]


def _above_lowest(variable: Variable, inputs: Words) -> Word:
    """Its value less its lowest value, which is unsigned."""
    *rest, top = inputs[variable.name]
    return [*rest, top ^ variable.signed]


def _within(graph: Graph, inputs: Words, within: Within) -> int:
    """Scaled to the smallest factors, the first positive, so that equal sums are the same gates."""
    order = {name: place for place, name in enumerate(inputs)} if within.terms[1:] else {}
    terms = sorted(within.terms, key=lambda term: order.get(term[0].name, 0))
    (low, high), (least, most) = within.bounds, within.reach
    scale = gcd(*(factor for _, factor in terms)) or 1
    is_mirrored = bool(terms) and terms[0][1] < 0
    low, high = (most - high, most - low) if is_mirrored else (low - least, high - least)
    columns = defaultdict(list)
    for variable, factor in terms:
        # With its bits inverted, a word counts down from its highest value.
        word = [bit ^ ((factor < 0) != is_mirrored) for bit in _above_lowest(variable, inputs)]
        for shift in bits.members(abs(factor) // scale):
            for place, bit in enumerate(word, shift):
                columns[place].append(bit)
    return _between(graph, graph.total(columns), -(-low // scale), high // scale)


def _count(graph: Graph, votes: Word, low: int, high: int | None) -> int:
    if high is None and low in (1, len(votes)):
        return graph.any(votes) if low == 1 else graph.all(votes)
    return _between(graph, graph.total({0: votes}), low, len(votes) if high is None else high)


def _between(graph: Graph, word: Sequence[int], low: int, high: int) -> int:
    """The leading bits that both ends share are compared apart, which solvers find easier."""
    if low > high:
        return FALSE
    free = (low ^ high).bit_length()
    leading = [bit ^ (~low >> place & 1) for place, bit in enumerate(word)][free:]
    rest, mask = word[:free], bits.full_mask(free)
    inside = graph.and_(
        graph.at_least(rest, low & mask), graph.at_least(rest, (high & mask) + 1) ^ 1
    )
    return graph.and_(graph.all(reversed(leading)), inside)


def declared(graph: Graph, variables: Iterable[Variable], inputs: Words) -> int:
    """That no input holds a code that is no word."""
    return graph.all(
        graph.any(_between(graph, inputs[v.name], low, high) for low, high in v.declared)
        for v in variables
        if v.has_spare_codes
    )


def same_amount(graph: Graph, one: tuple[Variable, Word], other: tuple[Variable, Word]) -> int:
    """That two words, each with its own scale, stand for the same number."""
    first, second = replace(one[0], name="one"), replace(other[0], name="other")
    amounts = first.scale, -second.scale, second.offset - first.offset
    unit = lcm(*(amount.denominator for amount in amounts))
    factor, other_factor, gap = (int(amount * unit) for amount in amounts)
    within = Within(((first, factor), (second, other_factor)), gap, gap)
    return _within(graph, {"one": one[1], "other": other[1]}, within)
