"""Refusing a program that has a meaning, but hardly the one that its author had in mind."""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from math import gcd

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.variable import Variable, spell
from hwnet.kinds.logic.definition.conditions import (
    Condition,
    Count,
    Not,
    Within,
    leaves,
    present_names,
)
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement, names_read
from hwnet.kinds.logic.formats.conditions import Comparison
from hwnet.kinds.logic.formats.syntax import Node, error, place, text_of


def refuse_ambiguous_bits(
    input_lists: Sequence[Sequence[Variable]], comparisons: Sequence[Comparison]
) -> None:
    """In other languages `p1, p2: u12` gives both names the type."""
    typed_after: dict[Variable, Variable] = {}
    typed_before: dict[Variable, Variable] = {}
    for variables in input_lists:
        typed_after |= _last_typed(variables[::-1])
        typed_before |= _last_typed(variables)
    tests = ((each.node, leaf) for each in comparisons for leaf in leaves(each.condition))
    for node, within in ((node, leaf) for node, leaf in tests if isinstance(leaf, Within)):
        factors = dict(within.terms)
        for bit, factor in within.terms:
            typed, earlier = typed_after.get(bit), typed_before.get(bit)
            # After `p1: u12, p2`, only a comparison of the one with the other is suspect.
            if earlier and factors.get(earlier) == -factor:
                typed = earlier
            if typed:
                name, kind = spell(bit.name), "|".join(typed.codes) or typed.full_type
                raise error(
                    f"{name} is compared as a number, but {kind} in line {bit.line} is the "
                    f"type of {spell(typed.name)} alone; declare `{name}: {kind}`, or "
                    f"`{name}: u1` if it is one bit",
                    node,
                )


def _last_typed(variables: Sequence[Variable]) -> dict[Variable, Variable]:
    """For each name without a type, the last name before it that has one, unless that is a bit."""
    found, typed = {}, None
    for variable in variables:
        if variable.notation != "bit":
            typed = variable
        elif typed and not typed.is_bit:
            found[variable] = typed
    return found


def idle_comparisons(program: Logic, comparisons: Sequence[Comparison]) -> list[tuple[Node, str]]:
    """Of those that the inputs' types decide, the harmless ones. Any other is refused."""
    starts = sorted(
        (statement.line, bool(statement.conclusions)) for statement in program.statements
    )
    idle = []
    for node, condition, negated in comparisons:
        if isinstance(condition, Not):
            condition, negated = condition.operand, not negated
        if (always := _fixed_truth(condition)) is None:
            continue
        within = condition if isinstance(condition, Within) else Within((), None, None)
        (low, high), (least, most), never = within.bounds, within.reach, not always
        step = gcd(*(factor for _, factor in within.terms)) or 1
        ranges = [f"{spell(v.name)} takes {v.span}" for v, _ in within.terms]
        why = (
            f"the sum is a multiple of {step}"
            if never and step > 1 and low <= high
            else ", ".join(ranges)
        )
        remark = (
            f"`{text_of(node, program.text)}` is the same for every input, as "
            f"{why or 'no input changes it'}"
        )
        # `level >= 0` only restates a type, but `level < 300` expects values that never come.
        beyond = within.terms and {within.low, within.high} - {None, least, most}
        _, in_rule = starts[bisect(starts, (place(node)[0], True)) - 1]
        if (never and not negated) or (in_rule and (never or negated or beyond)):
            raise error(f"{remark}; change the comparison, or the type of its input", node)
        idle.append((node, remark))
    return idle


def _fixed_truth(condition: Condition) -> bool | None:
    """None unless the inputs' types alone decide it."""
    match condition:
        case Within(terms):
            (low, high), step = condition.bounds, gcd(*(factor for _, factor in terms)) or 1
            if -(-low // step) > high // step:
                return False
            return (low, high) == condition.reach or None
        case Not(operand):
            return None if (truth := _fixed_truth(operand)) is None else not truth
        case Count(operands, low, high):
            truths = [*map(_fixed_truth, operands)]
            fewest, most = truths.count(True), len(truths) - truths.count(False)
            fits = {low <= n and (high is None or n <= high) for n in range(fewest, most + 1)}
            return fits.pop() if len(fits) == 1 else None
    return None


def refuse_undeclared_loops(
    program: Logic, recursive: Mapping[str, Node], with_was: Callable[[Statement, set[str]], str]
) -> None:
    for name, token in recursive.items():
        if name not in program.rules_for:
            raise error(f"no rule concludes {name!r}{did_you_mean(name, program.rules_for)}", token)
    for names, indices in program.strata:
        if missing := [spell(name) for name in names if name not in recursive]:
            members = set(names)
            for rule in (program.rules[index] for index in indices):
                if read := [name for name, _ in present_names(rule.condition) if name in members]:
                    raise InputError(
                        f"{spell(read[0])} depends on itself within one step, which is no latch; "
                        f"to read the step before, write `{with_was(rule, members)}`; or declare "
                        f"`recursive {', '.join(missing)}` if a name of the loop is to be true "
                        "only for a reason outside it",
                        line=rule.line,
                        column=rule.column,
                    )


def refuse_unread_conclusions(program: Logic, concluded: Mapping[str, Node]) -> None:
    outputs = [output.name for output in program.outputs]
    claimed = names_read((*program.properties, *program.assumptions))
    needed = program.needed_for([*outputs, *claimed])
    if unneeded := [name for name in concluded if name not in needed]:
        read = names_read(program.rules)
        name = next((name for name in unneeded if name not in read), unneeded[0])
        fault = "no output or property depends on it" if name in read else "nothing reads it"
        hint = did_you_mean(name, [other for other in concluded if other in needed])
        cure = hint or f"; declare `output {spell(name)}`, or delete it"
        raise error(f"{spell(name)} is no output, and {fault}{cure}", concluded[name])
