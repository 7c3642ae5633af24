"""The part of the page where one sets a program's or a table's inputs, and sees what fires."""

from collections.abc import Sequence
from typing import assert_never

from hwnet.base.errors import InputError
from hwnet.base.numbers import decimal_text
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
from hwnet.kinds.logic.definition.stretches import edges_of
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.formats.durations import UNITS
from hwnet.page.part import MOST_LINES, Part, rendered

_Places = dict[str | Temporal, int]
"""Of each name among the values, and of each operator in the state."""

# Numbers travel as text, since JavaScript would round those past 2⁵³.


def program_part(program: Logic) -> Part:
    names = [*(variable.name for variable in program.inputs), *program.rules_for]
    places: _Places = {name: place for place, name in enumerate(names)}
    places |= {operator: place for place, operator in enumerate(program.operators)}
    claims = (*program.assumptions, *program.properties)
    data: dict[str, object] = {
        "names": len(names),
        "results": [places[output.name] for output in program.outputs],
        "strata": [[[places[name] for name in names], rules] for names, rules in program.strata],
        "rules": [
            [_encoded(rule.condition, places), [places[name] for name in rule.conclusions]]
            for rule in program.rules
        ],
        "claims": [_encoded(claim.condition, places) for claim in claims],
    }
    if program.has_time:
        data |= _time(program, places, len(names))
    rules = [(rule.place, rule.text) for rule in program.rules]
    return _part(program, "Rules", rules, [(claim.place, claim.text) for claim in claims], data)


def _time(program: Logic, places: _Places, first_claim: int) -> dict[str, object]:
    outputs = [output.name for output in program.outputs]
    claims = enumerate((*program.assumptions, *program.properties), first_claim)
    inner = [name for name in program.rules_for if name not in outputs]
    return {
        "operators": [_operator(operator, places) for operator in program.operators],
        "edges": [*map(edges_of, program.operators)],
        "tick": program.tick and program.tick.as_integer_ratio(),
        "units": {unit: seconds.as_integer_ratio() for unit, seconds in UNITS.items()},
        "waves": [
            *(
                (v.name, places[v.name], "bit" if v.is_boolean else "number")
                for v in program.inputs
            ),
            *((name, places[name], "output") for name in outputs),
            *((claim.name, place, "claim") for place, claim in claims),
            *((name, places[name], "inner") for name in inner),
        ],
    }


def _operator(operator: Temporal, places: _Places) -> list[object]:
    operand = _encoded(operator.operand, places)
    match operator:
        case Was() | Rise():
            return ["was" if isinstance(operator, Was) else "rise", operand]
        case OnDelay(_, steps) | OffDelay(_, steps):
            return ["for" if isinstance(operator, OnDelay) else "within", operand, steps]
        case Since(_, start):
            return ["since", operand, _encoded(start, places)]
        case Tally(_, reset, low, high):
            return ["tally", operand, _encoded(reset, places), low, high]
        case _:
            assert_never(operator)


def table_part(table: DecisionTable) -> Part:
    rows = [
        [
            [[[str(end) for end in ends] for ends in cell] for cell in row.cells],
            [*map(str, row.results)],
        ]
        for row in table.rows
    ]
    rules = [(f"row {index} (line {row.line})", row.text) for index, row in enumerate(table.rows)]
    return _part(table, "Rows", rules, [], {"rows": rows}, [row.remark for row in table.rows])


def _part(
    source: LogicFunction,
    title: str,
    rules: list[tuple[str, str]],
    claims: list[tuple[str, str]],
    data: dict[str, object],
    remarks: Sequence[str] = (),
) -> Part:
    inputs, outputs = ([*map(_type, side)] for side in (source.inputs, source.outputs))
    data |= {"inputs": inputs, "outputs": outputs, "texts": rules}
    sections = rendered(
        __package__,
        "logic.html.j2",
        source=source,
        start=_start,
        remarks=remarks if any(remarks) else (),
        title=title,
        rules=rules[:MOST_LINES],
        more=max(0, len(rules) - MOST_LINES),
        claims=claims,
    )
    return Part(sections, rendered(__package__, "scripts.html.j2", data=data))


def _type(variable: Variable) -> dict[str, object]:
    """`scale` and `offset` count in the last of so many decimal `places`."""
    amounts = variable.scale, variable.offset
    places = max(len(decimal_text(amount).partition(".")[2]) for amount in amounts)
    scale, offset = (str(int(amount * 10**places)) for amount in amounts)
    return {
        "name": variable.name,
        "low": str(variable.low),
        "high": str(variable.high),
        "isAddress": variable.notation == "ipv4",
        "isBoolean": variable.is_boolean,
        "hasNumerals": variable.has_numerals,
        "words": variable.words,
        "span": variable.span,
        "places": places,
        "scale": scale,
        "offset": offset,
    }


def _start(variable: Variable) -> tuple[str, str]:
    """The attribute that gives a field its first value. Only 0 goes without saying."""
    try:
        return "placeholder", variable.text(variable.zero)
    except InputError:
        return "value", variable.text(variable.declared[0][0])


def _encoded(condition: Condition, places: _Places) -> list[object]:
    match condition:
        case Name(name):
            return ["name", places[name]]
        case Bit(variable, place):
            return ["bit", places[variable.name], place]
        case Not(operand):
            return ["not", _encoded(operand, places)]
        case Count(operands, low, high):
            votes = [_encoded(operand, places) for operand in operands]
            return ["count", votes, low, len(votes) if high is None else high]
        case Within(terms):
            weighted = [[places[variable.name], str(factor)] for variable, factor in terms]
            return ["within", weighted, *map(str, condition.bounds)]
        case _:
            return ["past", places[condition]]
