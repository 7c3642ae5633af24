"""A closure as a reference model in Verilog."""

from hwnet.base.signature import Type
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.reference import Reference, all_of

_DIGITS_IN_A_NUMBER = 1024


def write_context(model: Reference, context: Context) -> None:
    width = len(context.attributes)
    row = model.variable("row", Type(width))
    for place, name in enumerate(context.attributes):
        model.remark(f"bit {place}", name)
    model.remark("y is what all objects share that have all of x. With none, it is a conflict.")
    model.say("y = ~y;")
    model.say("conflict = 1;")
    for name, mask in zip(context.objects, context.row_masks, strict=True):
        model.remark("object", name)
        model.say(f"{row} = {_binary(mask, width)};")
        model.when(f"(x & {row}) == x", [f"y = y & {row};", "conflict = 0;"])


def _binary(mask: int, width: int) -> str:
    """Icarus reads no number of many thousands of digits."""
    digits, step = f"{mask:0{width}b}", _DIGITS_IN_A_NUMBER
    parts = [digits[start : start + step] for start in range(0, width, step)]
    text = ", ".join(f"{len(part)}'b{part}" for part in parts)
    return f"{{{text}}}" if parts[1:] else text


def write_rules(model: Reference, rules: Rules) -> None:
    held = [model.variable(name, Type()) for name in rules.attributes]
    for place, name in enumerate(held):
        model.say(f"{name} = {f'x[{place}]' if held[1:] else 'x'};")
    concluded = {place for rule in rules.rules for place in rule.conclusion}
    adding = [rule for rule in rules.rules if not rule.contradiction]
    model.remark("A round that changes anything uses a further rule, and adds an attribute.")
    with model.repeated(min(len(adding), len(concluded))):
        for premise, conclusion, _ in adding:
            model.when(all_of(held[x] for x in premise), [f"{held[x]} = 1;" for x in conclusion])
    for premise, _, contradiction in rules.rules:
        if contradiction:
            model.when(all_of(held[x] for x in premise), ["conflict = 1;"])
    model.remark("Everything follows from a conflict.")
    for output, name in zip(model.outputs, held, strict=False):
        model.say(f"{output} = {name} || conflict;")
