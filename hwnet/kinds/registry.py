"""The table of the kinds of source."""

import os
from pathlib import Path
from typing import Any

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds import formats
from hwnet.kinds.classifier.kind import ClassifierKind
from hwnet.kinds.closure.kind import ContextKind, RulesKind
from hwnet.kinds.kind import Compilation, Kind, Options
from hwnet.kinds.logic.kind import ProgramKind, TableKind
from hwnet.reasoning.subject import Subject

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (ContextKind(), RulesKind(), ClassifierKind(), ProgramKind(), TableKind())
}


def kind_of(source: object) -> Kind:
    for kind in KINDS.values():
        if isinstance(source, kind.source_type):
            return kind
    types = ", ".join(kind.source_type.__name__ for kind in KINDS.values())
    raise InputError(
        f"a source is a path, a fitted SLLPClassifier or one of {types}, "
        f"not this {type(source).__name__}"
    )


def subject_of(source: object) -> Subject:
    return kind_of(source).subject(source)


def as_source(given: Any, **reading: Any) -> Any:
    """A source as it is, a fitted `SLLPClassifier`'s model, or the file at a path."""
    if isinstance(given, str | os.PathLike):
        return read_source(given, **reading)
    source = getattr(given, "model_", given)
    kind_of(source)
    return source


def read_source(path: PathLike, encoding: str = "utf-8", **options: Any) -> Any:
    """The options are those of `hwnet.read`."""
    for kind in KINDS.values():
        if Path(path).suffix.lower() in kind.suffixes:
            return kind.read(path, encoding)
    return formats.read(path, encoding=encoding, **options)


def compile_source(source: object, options: Options) -> Compilation:
    kind = kind_of(source)
    networks = ["auto", *dict.fromkeys(name for other in KINDS.values() for name in other.networks)]
    if options.network not in networks:
        raise InputError(f"--network must be one of {', '.join(networks)}, not {options.network!r}")
    if options.network not in ("auto", *kind.networks):
        raise InputError(f"--network {options.network} is not for {kind.noun}")
    for extra in options.extras:
        if extra not in kind.extras:
            raise InputError(f"--{extra} is not for {kind.noun}")
    return kind.compile(source, options)
