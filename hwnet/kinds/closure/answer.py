"""What `hwnet closure` prints: a query's closure, and the rules or the objects behind it."""

from collections.abc import Iterable

from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.explanation import explain
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell, spell_all

_OBJECTS_SHOWN = 20


def answer(
    source: Context | Rules, arguments: Iterable[str], explained: bool
) -> tuple[dict[str, object], list[str]]:
    """As JSON and as lines. An argument is a name or, failing that, names with commas."""
    known, names = set(source.attributes), []
    for argument in arguments:
        listed = [name.strip() for name in argument.split(",") if name.strip()]
        names += listed if argument not in known and known.issuperset(listed) else [argument]
    closure = source.closure(names)
    result, lines = closure.as_json(), [spell_all(closure.attributes)]
    if closure.conflict:
        reason = "a rule concludes false" if isinstance(source, Rules) else "no object fits"
        lines.append(f"conflict: {reason}, so every attribute follows")
    if not explained:
        return result, lines
    if isinstance(source, Rules):
        result["rules"], reasons = _rules_behind(source, source.mask_of(names))
    else:
        result["objects"], reasons = _objects_behind(source, source.mask_of(names))
    return result, lines + reasons


def _rules_behind(rules: Rules, query: int) -> tuple[list[dict[str, object]], list[str]]:
    spellings = list(map(spell, rules.attributes))
    entries: list[dict[str, object]] = []
    lines = []
    for rule, gives in explain(rules, query):
        names = [rules.attributes[attribute] for attribute in gives]
        text = rule_text(rule, spellings)
        entries.append({"rule": text, "gives": names, "conflict": rule.contradiction})
        lines.append(f"  {spell_all(names) or 'conflict'}  by  {text}")
    return entries, lines or ["  no rule adds anything"]


def _objects_behind(context: Context, query: int) -> tuple[list[str], list[str]]:
    count = len(context.objects)
    objects = list(context.objects_with(context.names_of(query)))
    if not objects:
        return [], [f"  no object has all of: {spell_all(context.names_of(query))}"]
    shown = spell_all(objects[:_OBJECTS_SHOWN]) + (", …" if objects[_OBJECTS_SHOWN:] else "")
    return objects, [f"  shared by the objects that fit ({len(objects):,} of {count:,}): {shown}"]
