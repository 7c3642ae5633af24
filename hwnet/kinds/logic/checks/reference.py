"""Programs and tables as reference models in Verilog."""

from hwnet.base.errors import InputError
from hwnet.base.signature import Type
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
    horizon,
)
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.reasoning.transition import rule_registers
from hwnet.verification.reference import (
    Hint,
    Reference,
    SteppedReference,
    all_of,
    any_of,
    between,
    number,
)

_Names = dict[str | Temporal, str]
"""In the Verilog: of each name of the program, and of the register of each operator."""


def write_table(model: Reference, table: DecisionTable, has_fired: bool) -> None:
    model.name_inputs()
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
    if program.has_time and not isinstance(model, SteppedReference):
        raise InputError("--emit sby does not cover properties of time on a core without a clock")
    model.name_inputs()
    ports = zip((*program.inputs, *program.outputs), model.inputs + model.outputs, strict=False)
    names: _Names = {variable.name: name for variable, name in ports}
    for name in program.rules_for:
        if name not in names:
            names[name] = model.variable(name, Type())
            model.say(f"{names[name]} = 0;")
    if isinstance(model, SteppedReference):
        _remember(model, program, has_fired, names)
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
            _assert_properties(model, program, names)


def _assert_properties(model: Reference, program: Logic, names: _Names) -> None:
    """Without a clock an assumption only excuses properties, as the core is compared there too."""
    guard = "step && !rst" if program.clocked else model.variable("assumed", Type())
    if not program.clocked:
        model.say(f"{guard} = 1;")
    for assumption in program.assumptions:
        model.remark(*assumption.note)
        if program.clocked:
            model.when(guard, [f"assume ({_condition(assumption.condition, names)});"])
        else:
            model.when(_condition(Not(assumption.condition), names), [f"{guard} = 0;"])
    for claim in program.properties:
        model.remark(*claim.note)
        label, condition = model.name(claim.name), _condition(claim.condition, names)
        model.when(guard, [f"{label}: assert ({condition});"])


def _remember(model: SteppedReference, program: Logic, has_fired: bool, names: _Names) -> None:
    """A register for each operator of time. A core shares them, and the hints say how."""
    for index, variable in enumerate(program.inputs):
        if variable.name in program.asynchronous:
            model.synchronise(index)
            names[variable.name] = model.inputs[index]
    kinds = {operator: Type.holding(0, _limit(operator)) for operator in program.operators}
    for operator, kind in kinds.items():
        names[operator] = model.register(program.spellings.get(operator, "past"), kind)
    for operator in kinds:
        model.advance(names[operator], _following(operator, names))
    for place, shared in enumerate(rule_registers(program.core(has_fired))):
        model.limits.append(shared.limit)
        for operator in shared.operators:
            own, rest = _constant(_limit(operator)), _constant(shared.limit - _limit(operator))
            value = f"{{0}} < {own} ? {{0}} : {own}"
            if isinstance(operator, OffDelay):
                value = f"{{0}} > {rest} ? {{0}} - {rest} : 0"
            value = "{0}" if _limit(operator) == shared.limit else value
            model.hints.append(Hint(names[operator], kinds[operator].width, place, value))


def _limit(operator: Temporal) -> int:
    return max(0, horizon(operator))


def _constant(value: int) -> str:
    return number(value, value.bit_length() + 1)


def _following(operator: Temporal, names: _Names) -> str:
    own, limit = names[operator], _constant(_limit(operator))
    now = _bracketed(_condition(operator.operand, names))
    match operator:
        case Was():
            return now
        case Rise():
            return f"!{now}"
        case Since():
            return _condition(operator, names)
        case OnDelay():
            return f"{now} ? {own} + ({own} < {limit}) : 0"
        case OffDelay():
            return f"{now} ? {limit} : {own} - ({own} > 0)"
        case Tally(_, reset):
            cleared = _bracketed(_condition(reset, names))
            return f"{cleared} ? 0 : {own} + ({now} && {own} < {limit})"


def _fired(model: Reference, index: int) -> str:
    return model.outputs[-1] + (f"[{index}]" if model.signature.outputs[-1].width > 1 else "")


def _condition(condition: Condition, names: _Names) -> str:
    match condition:
        case Name(name):
            return names[name]
        case Bit(variable, place):
            return names[variable.name] + (f"[{place}]" if variable.width > 1 else "")
        case Not(operand):
            return f"!{_bracketed(_condition(operand, names))}"
        case Count(operands, low, high):
            parts = [_condition(operand, names) for operand in operands]
            if high is None and low in (1, len(parts)):
                return any_of(parts) if low == 1 else all_of(parts)
            return between(" + ".join(map(_bracketed, parts)) or "0", low, high, (0, len(parts)))
        case Within(_, low, high):
            return between(_sum(condition, names), low, high, condition.reach)
        case Was():
            return names[condition]
        case Rise(operand):
            return all_of([_condition(operand, names), names[condition]])
        case OnDelay(operand, steps):
            return all_of([_condition(operand, names), f"{names[condition]} >= {_constant(steps)}"])
        case OffDelay(operand):
            return any_of([_condition(operand, names), f"{names[condition]} > 0"])
        case Since(operand, start):
            kept = all_of([_condition(operand, names), names[condition]])
            return any_of([_condition(start, names), kept])
        case Tally(_, _, low, high):
            return between(f"({_following(condition, names)})", low, high, (0, _limit(condition)))


def _sum(condition: Within, names: _Names) -> str:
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
