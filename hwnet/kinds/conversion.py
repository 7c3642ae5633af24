"""What a source becomes on its way to another format: rules a context, or a context rules."""

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.basis import basis_with_conflicts
from hwnet.kinds.closure.analysis.reduce import reduce as reduced
from hwnet.kinds.closure.analysis.smallest_context import context_with_conflicts, smallest_context
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.source import Source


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
