"""JSON of other FCA programs: contexts of conexp-clj, FCApy and `concepts`, and implications."""

import json
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from hwnet.base import bits, limits, names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.closure import distinct_attributes
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.pairs import context_of_pairs


def parse_json(text: str, path: PathLike) -> Context | Rules:
    numbering = _Numbering()
    try:
        # Numbers serve as names, so they stay as they are spelt.
        document = json.loads(text, parse_int=str, parse_float=str, object_hook=numbering.apply)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno, error.colno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path) from None
    match document:
        case {"adjacency-list": list(entries)}:
            return _context(entries, _declared(document), numbering, path)
        case {"implications": list(entries)}:
            return _rules(entries, _declared(document))
        case {"context": {"adjacency-list": list(entries)} as context}:
            return _context(entries, _declared(context), numbering, path)
        case {"incidence": list(pairs)}:
            return _from_pairs(document, pairs)
        case {"context": {"incidence": list(pairs)} as context}:
            return _from_pairs(context, pairs)
        case {"objects": objects, "properties": attributes, "context": list(rows)}:
            attributes = _names(attributes, '"properties"')
            return _from_indices(_names(objects, '"objects"'), attributes, rows, path)
        case [{"Params": {"PTypes": _}}, *_]:
            raise InputError("this FCApy context is many-valued; save it as CSV and use --scale")
        case [{"ObjNames": objects, "Params": {"AttrNames": attributes}}, {"Data": list(rows)}]:
            rows = [row.get("Inds") if isinstance(row, dict) else None for row in rows]
            attributes = _names(attributes, '"AttrNames"')
            return _from_indices(_names(objects, '"ObjNames"'), attributes, rows, path)
        case {"format": str(kind)} if kind.startswith("hwnet"):
            raise InputError(f"this is a file of the kind {kind[:40]!r}, not a context or rules")
    raise InputError(
        'expected a context of conexp-clj (with an "incidence" or "adjacency-list"), of FCApy or '
        'of concepts, or "implications"'
    )


def _from_pairs(document: dict[str, object], pairs: list[Any]) -> Context:
    for number, pair in enumerate(pairs, 1):
        if type(pair) is not list or len(pair) != 2 or not type(pair[0]) is type(pair[1]) is str:
            raise InputError(f'entry {number} of "incidence" must be a pair of names')
    objects = _names(document["objects"], '"objects"') if "objects" in document else None
    return context_of_pairs(pairs, objects, _declared(document))


def _from_indices(
    objects: list[str], attributes: list[str], rows: list[object], path: PathLike
) -> Context:
    if len(rows) != len(objects):
        raise InputError(f"there are {len(objects):,} objects, but {len(rows):,} rows")
    names.check_size(len(objects), len(attributes))
    flags = {str(index): 1 << index for index in range(len(attributes))}
    masks = []
    for name, row in zip(objects, rows, strict=True):
        if not isinstance(row, list) or not all(type(at) is str and at in flags for at in row):
            cause = f"the row of {name!r} must list attributes by their numbers, below {len(flags)}"
            raise InputError(cause)
        masks.append(sum(map(flags.__getitem__, set(row))))
    names.warn_of_repeated_objects(objects, path)
    return Context.from_rows(bits.from_masks(masks, len(attributes)), objects, attributes)


class _Numbering(dict[object, int]):
    """Numbers the objects' attributes during parsing: a string per cross takes too much memory."""

    def __missing__(self, name: object) -> int:
        self[name] = len(self)
        return self[name]

    def apply(self, entry: dict[str, object]) -> dict[str, object]:
        if "object" in entry and isinstance(intent := entry.get("attributes"), list):
            with suppress(TypeError):  # the entry stays as it is, and is reported with its place
                entry["attributes"] = np.fromiter(
                    map(self.__getitem__, intent), np.int32, len(intent)
                )
        return entry


def _declared(document: dict[str, object]) -> list[str] | None:
    return _names(document["attributes"], '"attributes"') if "attributes" in document else None


def _names(value: object, place: str) -> list[str]:
    if not isinstance(value, list) or not set(map(type, value)) <= {str}:
        raise InputError(f"{place} must be a list of names")
    return value


def _context(
    entries: list[object], declared: list[str] | None, numbering: _Numbering, path: PathLike
) -> Context:
    used = _names(list(numbering), 'each object\'s "attributes"')
    attributes = distinct_attributes(used if declared is None else declared)
    names.check_size(len(entries), len(attributes))
    index_of = {name: index for index, name in enumerate(attributes)}
    try:
        columns = np.array([index_of[name] for name in used], np.intp)
    except KeyError as error:
        raise InputError(f'an object has {error.args[0]!r}, which "attributes" lacks') from None
    objects = []
    rows = np.zeros((len(entries), bits.word_count(len(attributes))), np.uint64)
    for index, entry in enumerate(entries):
        match entry:
            case {"object": str(name), "attributes": np.ndarray() as numbers}:
                objects.append(name)
                crosses = np.zeros(64 * rows.shape[1], np.bool_)
                crosses[columns[numbers]] = True
                rows[index] = np.packbits(crosses, bitorder="little").view(np.uint64)
            case _:
                raise InputError(
                    f'entry {index + 1} of the "adjacency-list" needs an "object", and its '
                    '"attributes" must be a list of names'
                )
    names.warn_of_repeated_objects(objects, path)
    return Context.from_rows(rows, objects, attributes)


def _rules(entries: list[object], declared: list[str] | None) -> Rules:
    limits.RULES.check(len(entries))
    pairs: list[tuple[list[str], list[str] | Literal[False]]] = []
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


def pairs_bytes(context: Context) -> bytes:
    """The one form of a context that conexp-clj reads today."""
    if len(set(context.objects)) < len(context.objects):
        raise InputError("pairs cannot tell apart objects of one name; rename them")
    attributes = np.array(list(map(json.dumps, context.attributes)), object)
    lines = ",".join(
        "\n  " + ", ".join(f"[{name}, {attribute}]" for attribute in attributes[row])
        for name, row in zip(map(json.dumps, context.objects), context.incidence, strict=True)
        if row.any()
    )
    return (
        f'{{"objects": {json.dumps(context.objects)},\n'
        f' "attributes": {json.dumps(context.attributes)},\n "incidence": [{lines}]}}\n'
    ).encode()
