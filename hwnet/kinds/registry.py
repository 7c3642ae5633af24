"""The table of the kinds of source."""

from typing import Any

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.kind import ClassifierKind
from hwnet.kinds.closure.kind import ContextKind, RulesKind
from hwnet.kinds.kind import Compilation, Kind, Options
from hwnet.kinds.logic.kind import ProgramKind, TableKind

_OWN: list[Kind[Any]] = [ContextKind(), RulesKind(), ClassifierKind(), ProgramKind(), TableKind()]
KINDS = {kind.name: kind for kind in _OWN}


def kind_of(source: object) -> Kind[object]:
    for kind in KINDS.values():
        if isinstance(source, kind.source_type):
            return kind
    types = ", ".join(kind.source_type.__name__ for kind in KINDS.values())
    raise InputError(
        f"a source is a path, a fitted SLLPClassifier or one of {types}, "
        f"not this {type(source).__name__}"
    )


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
