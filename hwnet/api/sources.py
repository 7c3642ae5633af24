"""What the public functions take as a source: one in memory, a fitted estimator, or a path."""

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, origin_of, refuse_overwriting
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.formats import read
from hwnet.kinds.reading import Reading
from hwnet.kinds.registry import kind_of


def as_source(given: object, reading: Reading, out: PathLike | None = None) -> object:
    """`out` is a file that will be written, and so must be none of those that are read."""
    scale = reading["scale"]
    refuse_overwriting(out, given, *(scale if isinstance(scale, list | tuple) else [scale]))
    path = origin_of(given)
    source = getattr(given, "model_", given) if path is None else read(path, **reading)
    kind_of(source)
    return source


def as_closure(
    given: object, reading: Reading, why: str, out: PathLike | None = None
) -> Context | Rules:
    if isinstance(source := as_source(given, reading, out), Context | Rules):
        return source
    cause = f"expected a context or rules, not {kind_of(source).noun}; {why}"
    raise InputError(cause, origin_of(given))


def as_context(given: object, reading: Reading, why: str, out: PathLike | None = None) -> Context:
    if isinstance(source := as_source(given, reading, out), Context):
        return source
    raise InputError(f"expected a context, not {kind_of(source).noun}; {why}", origin_of(given))
