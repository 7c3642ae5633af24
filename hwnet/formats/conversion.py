"""What a source becomes on its way to another format: rules a context, or a context rules."""

from hwnet import formats
from hwnet.errors import InputError
from hwnet.fca.basis import basis_with_conflicts
from hwnet.fca.context import Context
from hwnet.fca.reduce import reduce as reduced
from hwnet.fca.rules import Rules
from hwnet.fca.smallest_context import context_with_conflicts, smallest_context
from hwnet.files import PathLike
from hwnet.source import Source


def converted(source: Source, path: PathLike, reduce: bool, budget: int) -> Source:
    """The source, reduced if that is asked, as a kind that the path's format can hold."""
    kinds = formats.kinds_written(path)
    if not isinstance(source, Context | Rules):
        if reduce:
            raise InputError("--reduce applies to contexts and rules only")
        return source
    if isinstance(source, Rules):
        if Rules in kinds:
            return (
                basis_with_conflicts(context_with_conflicts(source, budget)) if reduce else source
            )
        if Context not in kinds:
            return source
        source = smallest_context(source, budget)
    if reduce:
        source = reduced(source)
    return basis_with_conflicts(source) if kinds == {Rules} else source
