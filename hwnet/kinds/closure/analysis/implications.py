"""What holds in a context, and how often: the canonical basis, and Luxenburger's partial rules."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from hwnet.base import bits, limits
from hwnet.base.errors import InputError, LimitError
from hwnet.kinds.closure.analysis.basis import pseudo_intents
from hwnet.kinds.closure.analysis.lattice import concept_lattice, support_count
from hwnet.kinds.closure.definition.context import Context


class Implication(NamedTuple):
    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    support: int
    """The objects that have both the premise and the conclusion."""
    confidence: float
    """Their share among those that have the premise; 1 where none has it."""


def find_implications(
    context: Context, min_support: float = 0, min_confidence: float = 1.0
) -> list[Implication]:
    """By falling confidence, then by falling support, then with small premises first.

    >>> find_implications(Context([[1, 1], [1, 0]], attributes="pq"), min_confidence=0.5)[1]
    Implication(premise=('p',), conclusion=('q',), support=1, confidence=0.5)
    """
    least_support = support_count(min_support, len(context.objects))
    least_confidence = _share(min_confidence)
    found = [
        (premise, closure, context.extent(premise).bit_count(), 1.0)
        for premise, closure in pseudo_intents(context, least_support).items()
    ]
    if least_confidence < 1:
        found += _luxenburger_basis(context, least_support, least_confidence)
    found.sort(key=lambda rule: (-rule[3], -rule[2], rule[0].bit_count(), *bits.members(rule[0])))
    return [
        Implication(context.names_of(premise), context.names_of(whole ^ premise), count, share)
        for premise, whole, count, share in found
    ]


def _share(confidence: object) -> float:
    if isinstance(confidence, bool) or not isinstance(confidence, Real):
        raise InputError(f"the minimum confidence must be a number, not {confidence!r}")
    if not 0 <= float(confidence) <= 1:
        raise InputError(
            f"the minimum confidence is a share from 0 to 1, such as 0.8 or 80%, not {confidence}"
        )
    return float(confidence)


def _luxenburger_basis(
    context: Context, min_support: int, min_confidence: float
) -> list[tuple[int, int, int, float]]:
    """A rule for each edge of the iceberg lattice, from the upper intent to the lower."""
    lattice = concept_lattice(context, min_support=min_support)
    lower, upper = lattice.supports[lattice.edges.T]
    # As both sides are rounded once, a confidence of just the minimum is kept.
    confidences = lower / upper
    kept = np.flatnonzero(confidences >= min_confidence)
    if len(kept) > limits.RULES.most:
        raise LimitError(
            f"{len(kept):,} rules exceed the limit of {limits.RULES.most:,}; "
            "raise --min-support or --min-confidence"
        )
    intents = bits.to_masks(lattice.intent_rows)
    measures = zip(lower[kept].tolist(), confidences[kept].tolist(), strict=True)
    return [
        (intents[above], intents[below], support, confidence)
        for (below, above), (support, confidence) in zip(
            lattice.edges[kept].tolist(), measures, strict=True
        )
    ]
