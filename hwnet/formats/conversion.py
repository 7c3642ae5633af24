"""What a source becomes on its way to another format: rules a context, or a context rules."""

import numpy as np

from hwnet import bits, formats
from hwnet.errors import InputError
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.fca.smallest_context import smallest_context
from hwnet.files import PathLike


def converted(source: formats.Source, path: PathLike, reduce: bool, budget: int) -> formats.Source:
    """The source, reduced if that is asked, as a kind that the path's format can hold."""
    kinds = formats.kinds_written(path)
    if not isinstance(source, Context | Rules):
        if reduce:
            raise InputError("--reduce applies to contexts and rules, not to a classifier")
        return source
    if isinstance(source, Rules):
        if Rules in kinds:
            return _basis(_with_conflicts_of(source, budget)) if reduce else source
        if Context not in kinds:
            return source
        source = smallest_context(source, budget)
    if reduce:
        from hwnet.fca.reduce import reduce as reduced

        source = reduced(source)
    return _basis(source) if kinds == {Rules} else source


def _basis(context: Context) -> Rules:
    from hwnet.fca.basis import canonical_basis

    return canonical_basis(context)


def _with_conflicts_of(rules: Rules, budget: int) -> Context:
    """Without a ⊥ rule nothing conflicts, which a context shows by an object with everything."""
    context = smallest_context(rules, budget)
    if rules.can_conflict:
        return context
    width = len(rules.attributes)
    rows = np.concatenate([context.rows, bits.from_masks([bits.full_mask(width)], width)])
    return Context.from_rows(rows, [*context.objects, "everything"], rules.attributes)
