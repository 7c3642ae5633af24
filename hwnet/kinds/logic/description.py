"""What the header, the data sheet and the page say of a program's or a table's core."""

from collections.abc import Iterator

from hwnet.base.description import Description, Scale
from hwnet.base.names import counted
from hwnet.base.numbers import decimal_text
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.logic.definition.function import FIRED, LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import MATCHED, RULE, DecisionTable

_TABLE_OUTPUTS = {MATCHED: "1 if any row fits", RULE: "the first row that fits, from 0"}


def describe_program(program: Logic, manifest: Manifest) -> Description:
    size = counted(len(program.rules), "rule")
    claims = (*program.assumptions, *program.properties)
    return Description(
        summary=f"A {'clocked' if program.clocked else 'logic'} program of {size}, "
        f"from {counted(len(program.inputs), 'input')} to "
        f"{counted(len(program.outputs), 'output')}.",
        size=size,
        meanings=dict(_meanings(program, manifest)),
        notes=[
            "An output is 1 exactly when a rule for it fires.",
            *_spare_codes_note(program, "It equals none of the words"),
            *_fired_note(manifest, "the rules that fire"),
        ],
        legends=legends(program),
        scales=scales(program),
        listing=[rule.note for rule in program.rules],
        properties=[claim.note for claim in claims],
    )


def describe_table(table: DecisionTable, manifest: Manifest) -> Description:
    size = counted(len(table.rows), "row")
    return Description(
        summary=f"A decision table of {size} on {counted(len(table.inputs), 'input')}, in which "
        "the first row that fits wins.",
        size=size,
        meanings=dict(_meanings(table, manifest)),
        notes=[
            f"`{RULE}` counts the rows from 0. Where no row fits, all outputs are 0.",
            *_spare_codes_note(table, "It fits only a cell that takes any value or is negated"),
            *_fired_note(manifest, "the winning row"),
        ],
        remarks=[
            "an IPv4 address, first byte highest" if v.notation == "ipv4" else ""
            for v in table.inputs
        ],
        legends=legends(table),
        scales=scales(table),
        annotations=[
            (f"row {index}", f"{row.remark} ({row.text})")
            for index, row in enumerate(table.rows)
            if row.remark
        ],
        listing=[(f"row {index}", row.text) for index, row in enumerate(table.rows)],
    )


def legends(source: LogicFunction) -> dict[str, tuple[str, ...]]:
    return {v.name: v.words for v in source.inputs + source.outputs if v.words}


def scales(source: LogicFunction) -> dict[str, Scale]:
    scaled = (v for v in source.inputs + source.outputs if v.is_scaled)
    return {v.name: Scale(decimal_text(v.scale), decimal_text(v.offset)) for v in scaled}


def _spare_codes_note(source: LogicFunction, effect: str) -> list[str]:
    note = (
        f"An input code that is not listed below is no word. {effect}. The core is proved on all "
        "codes, but properties and coverage assume that each input holds one of its words."
    )
    return [note] if any(variable.has_spare_codes for variable in source.inputs) else []


def _meanings(source: LogicFunction, manifest: Manifest) -> Iterator[tuple[str, str]]:
    """A stream's ports hold several fields, which the bit map explains."""
    if manifest.clocked and not manifest.stepped:
        return
    for field, variable in zip(manifest.signature.inputs, source.inputs, strict=True):
        kinds = {"bit": "an input bit", "ipv4": "an IPv4 address"}
        if field.name in (manifest.synchronisers or ()):
            kinds["bit"] = "an input bit that may change at any time; it passes two flip-flops"
        yield field.port, kinds.get(variable.notation, f"an input of type {variable.full_type}")
    for place, field in enumerate(manifest.signature.outputs):
        if place == len(source.outputs):
            yield field.port, "a bit for each rule that fires"
        elif isinstance(source, DecisionTable):
            yield field.port, _TABLE_OUTPUTS.get(field.name, "that row's value in this column")
        else:
            yield field.port, "1 if a rule for it fires"


def _fired_note(manifest: Manifest, marked: str) -> list[str]:
    note = f"`{FIRED}` marks {marked}, with bit 0 for the first in the file."
    return [note] if FIRED in (manifest.extras or ()) else []
