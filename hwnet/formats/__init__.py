"""Users' files, a module per format, told apart by their extensions."""

from pathlib import Path

from hwnet.dendritic.classifier import Classifier
from hwnet.errors import InputError
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.files import PathLike, write_file
from hwnet.formats import conexp_json, cxt, names, rules, sllp
from hwnet.formats.text import read_normalised

Source = Context | Rules | Classifier

_PARSERS = {
    ".cxt": cxt.parse_cxt,
    ".ctx": cxt.parse_cxt,
    ".json": conexp_json.parse_json,
    ".rules": rules.parse_rules,
}


def read(
    path: PathLike, *, encoding: str = "utf-8", scale: object = None, drop_non_horn: bool = False
) -> Source:
    """Read a context or a rule set; the extension tells the format."""
    suffix = Path(path).suffix.lower()
    if suffix == ".sllp":
        return sllp.read_sllp(path)
    if suffix not in _PARSERS:
        raise InputError(f"unknown extension; hwnet reads {', '.join(_PARSERS)}", path)
    with names.located(path):
        return _PARSERS[suffix](read_normalised(path, encoding), path)


def write(source: Source, path: PathLike) -> None:
    """Write the source in the format that the extension names."""
    with names.located(path):
        write_file(path, _encode(source, Path(path).suffix.lower()))


def lossless(source: Source) -> tuple[str, bytes]:
    """An extension and reproducible bytes that `read` gives back exactly, whatever the names."""
    if isinstance(source, Classifier):
        suffix = ".sllp"
    elif isinstance(source, Rules):
        suffix = ".rules"
    else:
        suffix = ".cxt" if cxt.cxt_can_hold(source) else ".json"
    return suffix, _encode(source, suffix)


def _encode(source: Source, suffix: str) -> bytes:
    match source, suffix:
        case Context() as context, ".cxt" | ".ctx":
            return cxt.cxt_bytes(context)
        case Rules() as rule_set, ".rules":
            return rules.rules_bytes(rule_set)
        case Classifier() as classifier, ".sllp":
            return sllp.sllp_bytes(classifier)
        case Context() | Rules() as operator, ".json":
            return conexp_json.json_bytes(operator)
    raise InputError(f"cannot write this source as {suffix!r}")
