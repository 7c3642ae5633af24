"""The `.sllp` file: a classifier as versioned JSON, a line for each feature and each dendrite."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.base.limits import Limit
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Interval, Member
from hwnet.kinds.classifier.definition.model import Indicator, Window
from hwnet.kinds.classifier.definition.readout import Readout
from hwnet.kinds.classifier.definition.record import Record
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.kinds.closure.formats import contexts
from hwnet.tables.records import TABLES

VERSION = 3

_OTHER_KINDS = {
    **dict.fromkeys(contexts.SUFFIXES, "a context, which `hwnet lattice` shows"),
    **dict.fromkeys(TABLES, "a table, from which `hwnet train` learns"),
    ".rules": "a rule set",
}
_FORMAT = "hwnet-sllp"
_SIZE = Limit(2**26, "bytes of classifier")
_SIGNS = {True: "+", False: "-"}


def sllp_bytes(classifier: Classifier) -> bytes:
    """Equal classifiers give equal bytes, all of them ASCII, in the oldest version that will do."""
    quantiser, network = classifier.quantiser, classifier.network
    features: list[dict[str, object]] = [
        {"name": name, "offset": offset, "scale": scale}
        for name, offset, scale in zip(
            classifier.features, quantiser.offsets, quantiser.scales, strict=True
        )
    ]
    for indicator in classifier.indicators:
        features[indicator.feature] |= {"column": indicator.column, "value": indicator.value}
    added = {"type": quantiser.types, "missing": quantiser.missing, "edges": quantiser.edges}
    for key, entries in added.items():
        for feature, entry in zip(features, entries, strict=False):
            feature |= {} if entry is None else {key: entry}
    for feature, unit in zip(features, classifier.units, strict=False):
        feature["unit"] = unit
    for window in classifier.windows:
        features[window.feature] |= {"shift": window.shift, "start": window.start}
    lists = {"features": map(json.dumps, features)}
    if isinstance(network, SLLP):
        lists["classes"] = map(_class_text, classifier.classes, network.neurons)
    else:
        pairs = zip(classifier.classes, network.biases, strict=True)
        lists["classes"] = map(json.dumps, ({"name": name, "bias": bias} for name, bias in pairs))
        lists["members"] = map(_member_text, network.members)
    version = 1 if isinstance(network, SLLP) and not any(added.values()) else 2
    head = {"format": _FORMAT, "version": version, "bits": classifier.bits}
    if classifier.units:
        head["version"] = 3
    if quantiser.double:
        head |= {"version": 3, "double": True, "double_input": quantiser.double_input}
    if classifier.readout:
        head |= {"version": 3, "value": asdict(classifier.readout)}
    if classifier.margin:
        head |= {"version": 3, "margin": classifier.margin}
    body = ",\n".join(f'"{key}": {_lines(entries, "  ")}' for key, entries in lists.items())
    if record := msgspec.to_builtins(classifier.record):
        head["version"] = 3
        body += f',\n"record": {json.dumps(record)}'
    content = f"{json.dumps(head).removesuffix('}')},\n{body}}}\n".encode()
    _SIZE.check(len(content))
    return content


def _member_text(member: Member) -> str:
    boxes = _lines(map(json.dumps, member.boxes), "    ")
    return f'{{"votes": {json.dumps(member.votes)}, "boxes": {boxes}}}'


def _class_text(name: str, neuron: Neuron) -> str:
    dendrites = (
        {
            "sign": _SIGNS[dendrite.excitatory],
            "synapses": [[_SIGNS[s.excitatory], s.feature, s.weight] for s in dendrite.synapses],
        }
        for dendrite in neuron.dendrites
    )
    return (
        f'{{"name": {json.dumps(name)}, "sign": "{_SIGNS[neuron.excitatory]}", '
        f'"combine": "{neuron.combine}", '
        f'"dendrites": {_lines(map(json.dumps, dendrites), "    ")}}}'
    )


def _lines(entries: Iterable[str], indent: str) -> str:
    return "[" + ",".join(f"\n{indent}{entry}" for entry in entries) + "]"


def read_sllp(path: files.PathLike) -> Classifier:
    with files.os_errors_as_input("read", path):
        _SIZE.check(Path(path).stat().st_size, path)
    content = files.read_bytes(path)
    if not content.lstrip().startswith(b"{") and Path(path).suffix.lower() in _OTHER_KINDS:
        kind = _OTHER_KINDS[Path(path).suffix.lower()]
        raise InputError(f"not a classifier file: this is {kind}", path)
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(
            f"not a classifier file, or a damaged one: {error.msg}", path, error.lineno, error.colno
        ) from None
    except (ValueError, RecursionError):
        raise InputError("not a classifier file, or a damaged one", path) from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise InputError("not a classifier file; `hwnet train` writes one", path)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"this classifier has format version {version}, and this release reads up to "
            f"{VERSION}; upgrade hwnet",
            path,
        )
    try:
        return _classifier(document)
    except InputError as error:
        raise type(error)(f"damaged classifier: {error.cause}", path) from None


def _classifier(document: dict[str, object]) -> Classifier:
    version = _field(document, "version", int)
    if version < 1:
        raise InputError("its format version never existed")
    features, classes = _field(document, "features", list), _field(document, "classes", list)
    names = tuple(_field(feature, "name", str) for feature in features)

    def added(key: str, kind: type) -> tuple[Any, ...]:
        return tuple(_field(f, key, kind) if key in f and version > 1 else None for f in features)

    quantiser = Quantiser(
        _field(document, "bits", int),
        tuple(_field(feature, "offset", float, int) for feature in features),
        tuple(_field(feature, "scale", float, int) for feature in features),
        added("type", str),
        added("missing", int),
        added("edges", list),
        *(key in document and _field(document, key, bool) for key in ("double", "double_input")),
    )
    network: SLLP | Committee
    if version > 1 and "members" in document:
        members = tuple(map(_member, _field(document, "members", list)))
        biases = tuple(_field(entry, "bias", int) for entry in classes)
        network = Committee(members, biases, _field({"margin": 0} | document, "margin", int))
    else:
        network = SLLP(tuple(map(_neuron, classes)))
    return Classifier(
        network,
        quantiser,
        names,
        tuple(_field(entry, "name", str) for entry in classes),
        tuple(
            Indicator(index, _field(feature, "column", str), _field(feature, "value", str))
            for index, feature in enumerate(features)
            if "column" in feature or "value" in feature
        ),
        tuple(
            Window(index, shift, _field(features[index], "start", int))
            for index, shift in enumerate(added("shift", int))
            if shift is not None
        ),
        tuple(unit for unit in added("unit", str) if unit is not None),
        _readout(document["value"]) if "value" in document else None,
        _record(document.get("record", {})),
    )


def _record(entry: object) -> Record:
    try:
        return msgspec.convert(entry, Record)
    except msgspec.ValidationError as error:
        raise InputError(f"in its record: {error}") from None


def _readout(entry: object) -> Readout:
    return Readout(
        *(_field(entry, key, int) for key in ("bits", "shift")),
        *(_field(entry, key, float, int) for key in ("scale", "offset")),
    )


def _member(entry: object) -> Member:
    boxes = (
        tuple(Interval(*part) for part in _rows(box, 3, "an interval must be [feature, low, high]"))
        for box in _field(entry, "boxes", list)
    )
    votes = _rows(_field(entry, "votes", list), 2, "a vote must be [class, number]")
    return Member(tuple(boxes), tuple(votes))


def _rows(entry: object, length: int, fault: str) -> list[Any]:
    if not isinstance(entry, list) or any(type(r) is not list or len(r) != length for r in entry):
        raise InputError(fault)
    return entry


def _neuron(entry: object) -> Neuron:
    dendrites = tuple(
        Dendrite(
            tuple(map(_synapse, _field(dendrite, "synapses", list))),
            _is_excitatory(_field(dendrite, "sign", str)),
        )
        for dendrite in _field(entry, "dendrites", list)
    )
    excitatory = _is_excitatory(_field(entry, "sign", str))
    return Neuron(dendrites, _field(entry, "combine", str), excitatory)


def _synapse(entry: Any) -> Synapse:
    match entry:
        case [sign, feature, weight]:
            return Synapse(feature, weight, _is_excitatory(sign))
    raise InputError("a synapse must be [sign, feature, weight]")


def _is_excitatory(sign: object) -> bool:
    if sign not in _SIGNS.values():
        raise InputError('a sign must be "+" or "-"')
    return sign == _SIGNS[True]


def _field(entry: object, key: str, *kinds: type) -> Any:
    if not isinstance(entry, dict) or type(entry.get(key)) not in kinds:
        raise InputError(f"{key!r} is missing or of the wrong type")
    return entry[key]
