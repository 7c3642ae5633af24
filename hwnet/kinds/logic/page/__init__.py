"""The part of the page where one sets a program's or a table's inputs, and sees what fires."""

from collections.abc import Sequence
from typing import assert_never

from hwnet.base.errors import InputError
from hwnet.base.numbers import decimal_text
from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition.conditions import Condition, Count, Name, Not, Within
from hwnet.kinds.logic.definition.function import LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.page.part import MOST_LINES, Part, rendered

# Numbers travel as text, since JavaScript would round those past 2⁵³.


def program_part(program: Logic) -> Part:
    places = {
        name: place
        for place, name in enumerate([*(v.name for v in program.inputs), *program.rules_for])
    }
    claims = (*program.assumptions, *program.properties)
    data: dict[str, object] = {
        "names": len(places),
        "results": [places[output.name] for output in program.outputs],
        "strata": [[[places[name] for name in names], rules] for names, rules in program.strata],
        "rules": [
            [_encoded(rule.condition, places), [places[name] for name in rule.conclusions]]
            for rule in program.rules
        ],
        "claims": [_encoded(claim.condition, places) for claim in claims],
    }
    rules = [(rule.place, rule.text) for rule in program.rules]
    return _part(program, "Rules", rules, [(claim.place, claim.text) for claim in claims], data)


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


def _encoded(condition: Condition, places: dict[str, int]) -> list[object]:
    match condition:
        case Name(name):
            return ["name", places[name]]
        case Not(operand):
            return ["not", _encoded(operand, places)]
        case Count(operands, low, high):
            votes = [_encoded(operand, places) for operand in operands]
            return ["count", votes, low, len(votes) if high is None else high]
        case Within(terms):
            weighted = [[places[variable.name], str(factor)] for variable, factor in terms]
            return ["within", weighted, *map(str, condition.bounds)]
        case _:
            assert_never(condition)
