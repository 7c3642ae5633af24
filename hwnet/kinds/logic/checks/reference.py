"""Programs and tables as reference models in Verilog."""

from collections.abc import Mapping

from hwnet.base.errors import InputError
from hwnet.base.signature import Type
from hwnet.kinds.logic.definition.conditions import Condition, Count, Name, Not, Within
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.verification.reference import Reference, all_of, any_of, between, number


def write_table(model: Reference, table: DecisionTable, has_fired: bool) -> None:
    matched, fields = model.outputs[0], model.signature.outputs
    model.remark("The first row that fits wins.")
    for index, row in enumerate(table.rows):
        cells = (
            any_of(between(name, low, high, (variable.low, variable.high)) for low, high in cell)
            for name, variable, cell in zip(model.inputs, table.inputs, row.cells, strict=True)
        )
        given = zip(model.outputs, fields, (1, index, *row.results), strict=False)
        results = [f"{name} = {number(value, field.width + 1)};" for name, field, value in given]
        results += [f"{_fired(model, index)} = 1;"] if has_fired else []
        model.remark(f"line {row.line}", row.text)
        model.when(all_of([f"!{matched}", *cells]), results)


def write_program(model: Reference, program: Logic, has_fired: bool) -> None:
    if program.has_time:
        raise InputError("--emit sby does not cover a program that looks back in time or is async")
    ports = zip((*program.inputs, *program.outputs), model.inputs + model.outputs, strict=False)
    names = {variable.name: name for variable, name in ports}
    for name in program.rules_for:
        if name not in names:
            names[name] = model.variable(name, Type())
            model.say(f"{names[name]} = 0;")
    for stratum in program.strata:
        with model.repeated(len(stratum.names)):
            for rule in (program.rules[index] for index in stratum.rules):
                model.remark(*rule.note)
                concluded = [f"{names[x]} = 1;" for x in rule.conclusions if x in stratum.names]
                model.when(_condition(rule.condition, names), concluded)
    for index, rule in enumerate(program.rules if has_fired else ()):
        model.say(f"{_fired(model, index)} = {_condition(rule.condition, names)};")
    if program.properties:
        with model.only_formal():
            assumed = model.variable("assumed", Type())
            model.say(f"{assumed} = 1;")
            for assumption in program.assumptions:
                model.remark(*assumption.note)
                model.when(_condition(Not(assumption.condition), names), [f"{assumed} = 0;"])
            for claim in program.properties:
                model.remark(*claim.note)
                label, condition = model.name(claim.name), _condition(claim.condition, names)
                model.when(assumed, [f"{label}: assert ({condition});"])


def _fired(model: Reference, index: int) -> str:
    return model.outputs[-1] + (f"[{index}]" if model.signature.outputs[-1].width > 1 else "")


def _condition(condition: Condition, names: Mapping[str, str]) -> str:
    match condition:
        case Name(name):
            return names[name]
        case Not(operand):
            return f"!{_bracketed(_condition(operand, names))}"
        case Count(operands, low, high):
            parts = [_condition(operand, names) for operand in operands]
            if high is None and low in (1, len(parts)):
                return any_of(parts) if low == 1 else all_of(parts)
            return between(" + ".join(map(_bracketed, parts)) or "0", low, high, (0, len(parts)))
        case Within(_, low, high):
            return between(_sum(condition, names), low, high, condition.reach)
    raise InputError("--emit sby does not cover one of this program's operators")


def _sum(condition: Within, names: Mapping[str, str]) -> str:
    """Verilog works it out as wide as the bound that it is compared with."""
    if [factor for _, factor in condition.terms] == [1]:
        return names[condition.terms[0][0].name]
    text = ""
    for variable, factor in condition.terms:
        name, size = names[variable.name], abs(factor)
        text += " - " if factor < 0 else " + "
        text += "" if size == 1 else f"{number(size, size.bit_length() + 1)} * "
        text += name if variable.signed else f"$signed({{1'b0, {name}}})"
    return text.removeprefix(" + ").strip() or "0"


def _bracketed(condition: str) -> str:
    return condition if condition.isidentifier() else f"({condition})"
