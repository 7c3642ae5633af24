"""Queries on the edges of a program's comparisons or a table's cells. Random ones miss those."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from hwnet.base.variable import Values, Variable
from hwnet.kinds.logic.definition.conditions import Bit, Leaf, Within, leaves
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable, Row
from hwnet.kinds.logic.reasoning.meaning import meaning_of
from hwnet.kinds.logic.reasoning.program_check import decisive_rules
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline

_SECONDS_OF_SOLVING = 10
_GATES_FOR_THE_SOLVER = 500_000
_MOST_NEIGHBOURS = 200


def program_queries(
    program: Logic, centres: Mapping[int, Values], draw: random.Random
) -> Iterator[Values]:
    """For each rule a query, from `centres` if they have one, and the queries next to that."""
    variables = {variable.name: variable for variable in program.inputs}

    def around(index: int) -> Iterator[Values]:
        query = centres.get(index) or _anything(program.inputs, draw)
        yield query
        conditions = [program.rules[index].condition]
        seen: set[Leaf] = set()
        for condition in conditions:  # a queue: the nearest rules come first
            for leaf in leaves(condition):
                if leaf in seen or len(seen) > _MOST_NEIGHBOURS:
                    continue
                seen.add(leaf)
                if isinstance(leaf, Within):
                    yield from _on_the_bounds(leaf, query, draw)
                elif isinstance(leaf, Bit):
                    name = leaf.variable.name
                    yield {**query, name: leaf.variable.from_bits(query[name] ^ 1 << leaf.place)}
                elif leaf.name in variables:
                    yield {**query, leaf.name: 1 - query[leaf.name]}
                else:
                    conditions += [rule.condition for rule in program.rules_for[leaf.name]]

    return _in_turn([around(index) for index in range(len(program.rules))])


def deciding_inputs(program: Logic) -> dict[int, Values]:
    """For as many rules as a fixed effort allows, an input on which it alone decides an output."""
    search = LogicSearch(program.inputs, Deadline.after(_SECONDS_OF_SOLVING))
    meaning = meaning_of(search.graph, program, search.words)
    deciding = decisive_rules(program, search, meaning)
    step = 1 + len(deciding) * len(search.graph.gates) // _GATES_FOR_THE_SOLVER
    found: dict[int, Values] = {}
    with suppress(TimeLimitError):
        for index in range(0, len(deciding), step):
            if query := search.example(cases=[deciding[index], meaning.fired[index]]):
                found[index] = query
    return found


def _on_the_bounds(within: Within, query: Values, draw: random.Random) -> Iterator[Values]:
    """The query, changed so that the sum comes as near as it can to each side of each bound."""
    low, high = within.bounds
    for target, upwards in ((low, True), (low - 1, False), (high, False), (high + 1, True)):
        if not within.reach[0] < target + (not upwards) <= within.reach[1]:
            continue
        moved = dict(query)
        terms = draw.sample(within.terms, len(within.terms))
        missing = target - sum(factor * query[variable.name] for variable, factor in terms)
        for variable, factor in (*terms, *sorted(terms, key=lambda term: -abs(term[1]))):
            wanted = -(-missing // abs(factor)) if upwards else missing // abs(factor)
            value = _clipped(variable, moved[variable.name] + (wanted if factor > 0 else -wanted))
            missing -= factor * (value - moved[variable.name])
            moved[variable.name] = value
        yield moved


def table_queries(table: DecisionTable, draw: random.Random) -> Iterator[Values]:
    """For each row a point inside, and that point moved to both sides of each edge."""

    def around(row: Row) -> Iterator[Values]:
        cells = list(zip(table.inputs, row.cells, strict=True))
        inside = {variable.name: draw.randint(*draw.choice(cell)) for variable, cell in cells}
        yield inside
        edges = [
            (variable.name, value)
            for variable, cell in cells
            if cell != ((variable.low, variable.high),)
            for low, high in cell[:_MOST_NEIGHBOURS]
            for value in {low - 1, low, high, high + 1} - {inside[variable.name]}
            if variable.low <= value <= variable.high
        ]
        draw.shuffle(edges)
        yield from ({**inside, name: value} for name, value in edges)

    return _in_turn([around(row) for row in draw.sample(table.rows, len(table.rows))])


def then_varied(
    targeted: Iterable[Values], inputs: Sequence[Variable], draw: random.Random
) -> Iterator[Values]:
    """Without end: after the targeted queries, one of them with a few inputs changed, or any."""
    known = []
    for query in targeted:
        known.append(query)
        yield query
    while True:
        if not known or draw.random() < 0.1:
            yield _anything(inputs, draw)
            continue
        query = dict(draw.choice(known))
        for variable in draw.choices(inputs, k=draw.choice((1, 1, 1, 2, 3))):
            flipped = variable.from_bits(query[variable.name] ^ 1 << draw.randrange(variable.width))
            others = draw.choice(known)[variable.name], _any_value(variable, draw)
            query[variable.name] = draw.choice((flipped, flipped, *others))
        yield query


def _in_turn(groups: list[Iterator[Values]]) -> Iterator[Values]:
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def _anything(inputs: Sequence[Variable], draw: random.Random) -> Values:
    return {variable.name: _any_value(variable, draw) for variable in inputs}


def _any_value(variable: Variable, draw: random.Random) -> int:
    if draw.random() < 0.25:
        return draw.choice((variable.low, variable.high, 0))
    return draw.randint(variable.low, variable.high)


def _clipped(variable: Variable, value: int) -> int:
    return min(variable.high, max(variable.low, value))
