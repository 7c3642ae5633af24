"""`hwnet closure`: one query in software."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hwnet.base.errors import InputError
from hwnet.cli import display, options

if TYPE_CHECKING:
    from hwnet.kinds.closure.definition.context import Context
    from hwnet.kinds.closure.definition.rules import Rules

_OBJECTS_SHOWN = 20


def closure(
    source: options.Source,
    attributes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ATTRIBUTE]...", help="What is given; none asks what always holds."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the rules or the objects behind the answer.")
    ] = False,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
    scale: options.Scale = None,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    drop_non_horn: options.DropNonHorn = False,
    part_of: options.PartOf = False,
) -> None:
    """Print everything that follows from some attributes.

    \b
    Example:
      hwnet closure examples/animals.rules donkey fowl --explain
    """
    from hwnet.kinds import formats
    from hwnet.kinds.closure.definition.context import Context
    from hwnet.kinds.closure.definition.rules import Rules
    from hwnet.kinds.closure.formats.rule_syntax import spell_all

    operator = formats.read(
        source,
        encoding=encoding,
        scale=scale,
        sheet=sheet,
        pairs=pairs,
        drop_non_horn=drop_non_horn,
        part_of=part_of,
    )
    if not isinstance(operator, Context | Rules):
        raise InputError(
            "only contexts and rules have a closure; use `hwnet predict` or `hwnet run`", source
        )
    query = _query(operator, attributes or [], source)
    closed, conflict = operator.close(query)
    result: dict[str, object] = {"closure": operator.names_of(closed), "conflict": conflict}
    lines = [spell_all(operator.names_of(closed))]
    if conflict:
        reason = "a rule concludes false" if isinstance(operator, Rules) else "no object fits"
        lines.append(f"conflict: {reason}, so every attribute follows")
    if explain and isinstance(operator, Rules):
        result["rules"], reasons = _rules_behind(operator, query)
        lines += reasons
    elif explain and isinstance(operator, Context):
        result["objects"], reasons = _objects_behind(operator, query)
        lines += reasons
    if as_json:
        display.print_json(result)
    else:
        print(*lines, sep="\n")


def _query(operator: "Context | Rules", arguments: list[str], path: Path) -> int:
    """An argument is a name or, failing that, names with commas as in a rule."""
    from hwnet.base.names import located

    known = set(operator.attributes)
    names = []
    for argument in arguments:
        listed = [name.strip() for name in argument.split(",") if name.strip()]
        names += listed if argument not in known and known.issuperset(listed) else [argument]
    with located(path):
        return operator.mask_of(names)


def _rules_behind(rules: "Rules", query: int) -> tuple[list[dict[str, object]], list[str]]:
    from hwnet.kinds.closure.definition.explanation import explain
    from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell, spell_all

    spellings = list(map(spell, rules.attributes))
    entries: list[dict[str, object]] = []
    lines = []
    for rule, gives in explain(rules, query):
        names = [rules.attributes[attribute] for attribute in gives]
        text = rule_text(rule, spellings)
        entries.append({"rule": text, "gives": names, "conflict": rule.contradiction})
        lines.append(f"  {spell_all(names) or 'conflict'}  by  {text}")
    return entries, lines or ["  no rule adds anything"]


def _objects_behind(context: "Context", query: int) -> tuple[list[str], list[str]]:
    from hwnet.kinds.closure.formats.rule_syntax import spell_all

    count = len(context.objects)
    objects = list(context.objects_with(context.names_of(query)))
    if not objects:
        return [], [f"  no object has all of: {spell_all(context.names_of(query))}"]
    shown = spell_all(objects[:_OBJECTS_SHOWN]) + (", …" if objects[_OBJECTS_SHOWN:] else "")
    return objects, [f"  shared by the objects that fit ({len(objects):,} of {count:,}): {shown}"]
