"""Rules and properties that do nothing: the literals that would show otherwise, and warnings."""

from collections.abc import Iterator

from hwnet.kinds.logic.definition.conditions import Count, Not
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement, names_read
from hwnet.kinds.logic.reasoning.meaning import Meaning
from hwnet.verification.proof.graph import Graph

Finding = dict[str, object]


def firing(program: Logic, meaning: Meaning) -> Iterator[tuple[int, int]]:
    """Each rule that ought to fire, by its index. `... -> hazard` may only serve a property."""
    watched = program.needed_for(names_read((*program.properties, *program.assumptions)))
    watched -= program.needed_for(output.name for output in program.outputs)
    for index, literal in enumerate(meaning.fired):
        if not watched.issuperset(program.rules[index].conclusions):
            yield index, literal


def premises(program: Logic, graph: Graph, meaning: Meaning) -> Iterator[tuple[int, int]]:
    """Each property that is written with `implies`, by its index."""
    assert meaning.holds
    for index, claim in enumerate(program.properties):
        given, rest = [], claim.condition
        while "implies" in claim.text and isinstance(rest, Count) and rest.operands[1:]:
            *before, last = rest.operands
            if (rest.low, rest.high) != (1, None) or not all(isinstance(x, Not) for x in before):
                break
            given += [meaning.holds(operand) ^ 1 for operand in before]
            rest = last
        if given:
            yield index, graph.all(given)


def idle_rule(program: Logic, index: int, kind: str, why: str = "") -> Finding:
    rule = program.rules[index]
    message = f"the rule {_named(rule)} {kind}{_where(program)}{why}"
    return {"kind": kind, "rule": rule.name, "line": rule.line, "message": message}


def vacuous_property(program: Logic, index: int) -> Finding:
    claim = program.properties[index]
    message = f"the property {_named(claim)} holds only because its premise is never reached"
    described = {"kind": "vacuous", "property": claim.name, "line": claim.line}
    return {**described, "message": message + _where(program)}


def _named(statement: Statement) -> str:
    return statement.label or f"`{statement.text}`"


def _where(program: Logic) -> str:
    return " on the assumed inputs" if program.assumptions else ""
