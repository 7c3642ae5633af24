"""The canonical (Duquenne–Guigues) basis: the fewest rules that have a context's closure.

The search is Close-by-One over the sets that are closed under the rules found so far, in lectic
order. Such a set is an intent, which the lattice tells at once, or else the premise of a new rule.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from operator import and_, or_

import numpy as np

from hwnet.base import bits, progress
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis.hasse import TooManyConcepts
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rule, Rules

MOST_ATTRIBUTES = 2_000
MOST_CONCEPTS = 1_000_000
MOST_RULES = 50_000

_Candidates = list[tuple[int, int]]
"""Attributes to add, falling, each with what adding it is already known to bring along."""
_Node = tuple[int, _Candidates, int]
"""An intent, its candidates, and the rules that cannot fire anywhere in its branch."""


def canonical_basis(context: Context) -> Rules:
    """The fewest rules with the context's closure, small premises first.

    Unless some object has every attribute, the rules that conclude every attribute become ⊥ rules.

    >>> canonical_basis(Context([[1, 1, 0], [1, 0, 1]])).rules[0]
    Rule(premise=(), conclusion=(0,), contradiction=False)
    """
    everything = bits.full_mask(len(context.attributes))
    can_conflict = not context.extent(everything)
    rules = [
        Rule(tuple(bits.members(premise)), (), contradiction=True)
        if can_conflict and closure == everything
        else Rule(tuple(bits.members(premise)), tuple(bits.members(closure ^ premise)))
        for premise, closure in pseudo_intents(context).items()
    ]
    rules.sort(key=lambda rule: (len(rule.premise), rule.premise))
    return Rules.from_indices(rules, context.attributes)


def pseudo_intents(context: Context, min_support: int = 0) -> dict[int, int]:
    """The premises of the canonical basis that enough objects have, each with its closure."""
    width = len(context.attributes)
    if width > MOST_ATTRIBUTES:
        raise _too_large(f"{MOST_ATTRIBUTES:,} attributes", advice="")
    # With the rare attributes first, fewer branches fail.
    order = sorted(range(width), key=lambda index: context.column_masks[index].bit_count())
    columns = bits.transpose(context.rows, width)[np.array(order, np.int64)]
    rows = bits.transpose(columns, len(context.objects))
    search = _Search(Context.from_rows(rows, context.objects, map(str, order)), min_support)
    search.run()

    def original(mask: int) -> int:
        return bits.mask_of(order[index] for index in bits.members(mask))

    return dict(zip(map(original, search.premises), map(original, search.closures), strict=True))


def basis_with_conflicts(context: Context) -> Rules:
    """The canonical basis and, if it alone would lose the conflicts, "all attributes → ⊥"."""
    basis = canonical_basis(context)
    everything = bits.full_mask(len(context.attributes))
    if basis.close(everything) == context.close(everything):
        return basis
    denial = Rule(tuple(range(len(context.attributes))), (), contradiction=True)
    return Rules.from_indices([*basis.rules, denial], context.attributes)


def _too_large(
    what: str, advice: str = "; `implications --min-support` finds its frequent part"
) -> LimitError:
    return LimitError(
        f"the canonical basis is out of reach: the context has more than {what}{advice}"
    )


class _Search:
    """Sets of rules are masks too, so that one OR tests an attribute against every premise."""

    def __init__(self, context: Context, min_support: int) -> None:
        self.context = context
        self.min_support = min_support
        # An attribute beyond the others, which too rare a set implies and every branch forbids.
        self.too_rare = 1 << len(context.attributes)
        try:
            lattice = concept_lattice(context, min_support=min_support, max_concepts=MOST_CONCEPTS)
        except TooManyConcepts:
            raise _too_large(f"{MOST_CONCEPTS:,} concepts") from None
        self.intents = set(bits.to_masks(lattice.intent_rows))
        self.premises: list[int] = []
        self.closures: list[int] = []
        self.rules_needing = [0] * len(context.attributes)

    def run(self) -> None:
        top = 0 if 0 in self.intents else self._add_rule(0)
        others = bits.members(bits.full_mask(len(self.context.attributes)) ^ top)
        path = [self._children(top, [(attribute, 0) for attribute in others][::-1], 0)]
        visited = 1
        with progress.task("finding rules", len(self.intents)) as update:
            while path:
                if node := next(path[-1], None):
                    path.append(self._children(*node))
                    visited += 1
                    if visited % 256 == 0:
                        update(visited)
                else:
                    path.pop()

    def _children(self, intent: int, candidates: _Candidates, barred: int) -> Iterator[_Node]:
        # A child lacks the candidates before its own. No rule found from here on needs those.
        needing = (self.rules_needing[attribute] for attribute, _ in reversed(candidates))
        barred_before = list(accumulate(needing, or_, initial=barred))[-2::-1]
        later: _Candidates = []
        for (attribute, brought), barred in zip(candidates, barred_before, strict=True):
            forbidden = ~intent & (1 << attribute) - 1 | self.too_rare
            if not brought & forbidden:
                start = intent | 1 << attribute | brought
                brought = self._close(start, start ^ intent, forbidden, later, barred)
                if not brought & forbidden:
                    remaining = [entry for entry in later if not brought >> entry[0] & 1]
                    yield brought, remaining, barred
                    brought = 0
            later.append((attribute, brought))

    def _close(self, known: int, new: int, forbidden: int, later: _Candidates, barred: int) -> int:
        """Chains the rules until an intent or a forbidden attribute; adds a rule if they stall."""
        rules_needing = self.rules_needing
        while known not in self.intents:
            touched, waiting, before = 0, barred, known
            for attribute in bits.members(new):
                touched |= rules_needing[attribute]
            for attribute, _ in later:
                if not known >> attribute & 1:
                    waiting |= rules_needing[attribute]
            firing = touched ^ (touched & waiting)
            while firing:
                rule = firing.bit_length() - 1
                known |= self.closures[rule]
                if known & forbidden or known in self.intents:
                    return known
                firing ^= 1 << rule
            if known == before:
                return self._add_rule(known)
            new = known ^ before
        return known

    def _add_rule(self, premise: int) -> int:
        extent = self.context.extent(premise)
        if extent.bit_count() < self.min_support:
            return self.too_rare
        if len(self.premises) == MOST_RULES:
            raise _too_large(f"{MOST_RULES:,} rules in it")
        closure = self._intent(extent)
        for attribute in bits.members(premise):
            self.rules_needing[attribute] |= 1 << len(self.premises)
        self.premises.append(premise)
        self.closures.append(closure)
        return closure

    def _intent(self, extent: int) -> int:
        context = self.context
        if extent.bit_count() > len(context.attributes):
            return context.intent(extent)
        rows = (context.row_masks[index] for index in bits.members(extent))
        return reduce(and_, rows, bits.full_mask(len(context.attributes)))
