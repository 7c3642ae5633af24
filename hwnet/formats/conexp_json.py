"""The JSON that conexp-clj saves: a context as an adjacency list, or implications."""

import json
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from hwnet import bits, limits
from hwnet.errors import InputError
from hwnet.fca.closure import distinct_attributes
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.files import PathLike
from hwnet.formats import names


def parse_json(text: str, path: PathLike) -> Context | Rules:
    try:
        # Numbers serve as names, so they stay as they are spelt.
        document = json.loads(text, parse_int=str, parse_float=str, object_hook=_with_shared_names)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno, error.colno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path) from None
    match document:
        case {"adjacency-list": list(entries)}:
            return _context(entries, _declared(document), path)
        case {"implications": list(entries)}:
            return _rules(entries, _declared(document))
        case {"context": {"adjacency-list": list(entries)} as context}:
            return _context(entries, _declared(context), path)
    raise InputError(
        'expected a JSON object with an "adjacency-list" (a context) or "implications" (rules)'
    )


def _with_shared_names(entry: dict[str, Any]) -> dict[str, Any]:
    """A string of its own for every cross would take most of the memory."""
    if isinstance(entry.get("attributes"), list):
        with suppress(TypeError):  # reported later, with its place
            entry["attributes"] = list(map(sys.intern, entry["attributes"]))
    return entry


def _declared(document: dict[str, Any]) -> list[str] | None:
    return _names(document["attributes"], '"attributes"') if "attributes" in document else None


def _names(value: object, place: str) -> list[str]:
    if not isinstance(value, list) or not set(map(type, value)) <= {str}:
        raise InputError(f"{place} must be a list of names")
    return value


def _context(entries: list[Any], declared: list[str] | None, path: PathLike) -> Context:
    limits.OBJECTS.check(len(entries))
    objects, intents = [], []
    for number, entry in enumerate(entries, 1):
        match entry:
            case {"object": str(name), "attributes": intent}:
                objects.append(name)
                intents.append(_names(intent, f"the attributes of {names.excerpt(name)}"))
            case _:
                raise InputError(
                    f'entry {number} of the "adjacency-list" needs an "object" and its "attributes"'
                )
    if declared is None:
        declared = list(dict.fromkeys(name for intent in intents for name in intent))
    limits.ATTRIBUTES.check(len(declared))
    limits.CELLS.check(len(objects) * len(declared))
    bit_of = {name: 1 << index for index, name in enumerate(distinct_attributes(declared))}
    try:
        masks = [sum(map(bit_of.__getitem__, set(intent))) for intent in intents]
    except KeyError as error:
        raise InputError(f'an object has {error.args[0]!r}, which "attributes" lacks') from None
    names.warn_of_repeated_objects(objects, path)
    return Context.from_rows(bits.from_masks(masks, len(declared)), objects, declared)


def _rules(entries: list[Any], declared: list[str] | None) -> Rules:
    limits.RULES.check(len(entries))
    pairs: list[Any] = []
    for number, entry in enumerate(entries, 1):
        place = f"implication {number}"
        match entry:
            case {"premise": premise, "contradiction": True}:
                pairs.append((_names(premise, f"the premise of {place}"), False))
            case {"premise": premise, "conclusion": conclusion}:
                premise = _names(premise, f"the premise of {place}")
                pairs.append((premise, _names(conclusion, f"the conclusion of {place}")))
            case _:
                raise InputError(f'{place} needs a "premise" and a "conclusion"')
    return Rules(pairs, declared)


def json_bytes(source: Context | Rules) -> bytes:
    attributes = np.array(source.attributes, object)
    entries: list[dict[str, object]] = []
    if isinstance(source, Context):
        key = "adjacency-list"
        for name, row in zip(source.objects, source.incidence, strict=True):
            entries.append({"object": name, "attributes": attributes[row].tolist()})
    else:
        key = "implications"
        for rule in source.rules:
            # Other programs know no ⊥, and read it as what it implies: everything.
            conclusion = attributes if rule.contradiction else attributes[list(rule.conclusion)]
            entries.append(
                {
                    "premise": attributes[list(rule.premise)].tolist(),
                    "conclusion": conclusion.tolist(),
                    **({"contradiction": True} if rule.contradiction else {}),
                }
            )
    lines = ",".join(f"\n  {json.dumps(entry)}" for entry in entries)
    return f'{{"attributes": {json.dumps(source.attributes)},\n "{key}": [{lines}]}}\n'.encode()
