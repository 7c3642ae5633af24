"""From rules to the smallest context with the same closure, without listing the lattice.

Its rows are the meet-irreducible closed sets. They are found apart for each independent component
of the rules, since the components' contexts together can be exponentially smaller than the whole.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from hwnet.base import bits, limits, progress
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis import maximal_sets
from hwnet.kinds.closure.analysis.maximal_sets import Gaps
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rule, Rules

DEFAULT_BUDGET = 5000
"""Rows. A hierarchy, which needs no search and at most a row per attribute, spends none."""


class Component(NamedTuple):
    """Attributes that no rule links to the others, and the smallest context of their rules.

    A query conflicts exactly when, in a component that `can_conflict`, no row holds its share of
    the query. Its closure is then every attribute, and otherwise the union of the components'.
    """

    attributes: tuple[int, ...]
    context: Context
    can_conflict: bool


class _Part(NamedTuple):
    attributes: tuple[int, ...]
    rules: Rules
    gaps: Gaps


def component_contexts(rules: Rules, budget: int | None = None) -> list[Component]:
    """Every attribute is in exactly one component. They share the budget."""
    return [
        Component(attributes, _context(gaps, own.attributes), own.can_conflict)
        for attributes, own, gaps in _solved_parts(rules, budget or DEFAULT_BUDGET)
    ]


def smallest_context(rules: Rules, budget: int | None = None) -> Context:
    """The context with the fewest rows that has the rules' closed sets.

    >>> context = smallest_context(Rules([("owl", "bird"), (["bird", "frog"], False)]))
    >>> [context.names_of(row) for row in context.row_masks]
    [('frog',), ('bird',), ('owl', 'bird')]
    """
    budget = budget or DEFAULT_BUDGET
    parts = _solved_parts(rules, budget)
    if len(parts) == 1:
        return _context(parts[0].gaps, rules.attributes)
    # A row of the whole is a row of one part beside a largest consistent set of every other.
    largest, lesser = zip(*map(_largest_and_lesser, parts), strict=True) if parts else ((), ())
    choices = math.prod(len(gaps) for gaps in largest if gaps)
    count = (choices if any(largest) else 0) + sum(
        len(rest) * (choices // max(1, len(own))) for own, rest in zip(largest, lesser, strict=True)
    )
    if count > max(budget, sum(len(part.gaps) for part in parts)):
        size = f"{count:,}" if count < 10**15 else f"about 10^{math.log10(count):.0f}"
        raise LimitError(
            f"the smallest context of these rules has {size} rows, more than the budget of "
            f"{budget:,}; raise --budget"
        )
    limits.OBJECTS.check(count)
    limits.CELLS.check(count * len(rules.attributes))
    conflicting = {index: gaps for index, gaps in enumerate(largest) if gaps}
    whole: Gaps = {}
    if conflicting:
        for gap in map(sum, product(*conflicting.values())):
            whole[gap] = next(bits.members(gap))
    for index, rest in enumerate(lesser):
        if rest:
            others = (gaps for other, gaps in conflicting.items() if other != index)
            for beside in map(sum, product(*others)):
                whole.update({gap | beside: attribute for gap, attribute in rest.items()})
    return _context(whole, rules.attributes)


def context_with_conflicts(rules: Rules, budget: int | None = None) -> Context:
    """The smallest context, and a full row if no rule concludes ⊥, so that nothing conflicts."""
    context = smallest_context(rules, budget)
    if rules.can_conflict:
        return context
    width = len(rules.attributes)
    rows = bits.from_masks([*context.row_masks, bits.full_mask(width)], width)
    return Context.from_rows(rows, [*context.objects, "everything"], rules.attributes)


def _solved_parts(rules: Rules, budget_rows: int) -> list[_Part]:
    facts, conflict = rules.close(0)
    if conflict:
        everything = tuple(range(len(rules.attributes)))
        return [_Part(everything, Rules.from_indices([Rule((), (), True)], rules.attributes), {})]
    budget = maximal_sets.Budget(budget_rows)
    parts = []
    with progress.task("finding the context's rows") as update:
        for attributes, own in _independent(_given(rules, set(bits.members(facts)))):
            if not own.rules:
                gaps = {} if facts >> attributes[0] & 1 else {1: 0}
            elif maximal_sets.is_hierarchy(own):
                limits.CELLS.check(len(attributes) ** 2)
                gaps = maximal_sets.gaps_of_hierarchy(own)
            else:
                gaps = maximal_sets.gaps_by_search(own, budget, update)
            parts.append(_Part(attributes, own, gaps))
    return parts


def _given(rules: Rules, facts: set[int]) -> Rules:
    """The rules without what always holds, which would link components for nothing."""
    return Rules.from_indices(
        (
            Rule(tuple(set(premise) - facts), tuple(set(conclusion) - facts - set(premise)), falsum)
            for premise, conclusion, falsum in rules.rules
        ),
        rules.attributes,
    )


def _independent(rules: Rules) -> list[tuple[tuple[int, ...], Rules]]:
    """The connected components, by first attribute. No premise may be empty."""
    group_of = [[attribute] for attribute in range(len(rules.attributes))]
    for rule in rules.rules:
        for attribute in rule.premise + rule.conclusion:
            if group_of[attribute] is not group_of[rule.premise[0]]:
                smaller, larger = sorted((group_of[attribute], group_of[rule.premise[0]]), key=len)
                larger += smaller
                for moved in smaller:
                    group_of[moved] = larger
    groups = {group[0]: group for group in group_of}
    rules_of: dict[int, list[Rule]] = {key: [] for key in groups}
    for rule in rules.rules:
        rules_of[group_of[rule.premise[0]][0]].append(rule)
    return [_restricted(rules_of[key], sorted(group), rules) for key, group in groups.items()]


def _restricted(
    own: list[Rule], attributes: list[int], whole: Rules
) -> tuple[tuple[int, ...], Rules]:
    local = {attribute: index for index, attribute in enumerate(attributes)}.__getitem__
    renumbered = (
        Rule(tuple(map(local, premise)), tuple(map(local, conclusion)), contradiction)
        for premise, conclusion, contradiction in own
    )
    names = [whole.attributes[attribute] for attribute in attributes]
    return tuple(attributes), Rules.from_indices(renumbered, names)


def _largest_and_lesser(part: _Part) -> tuple[Gaps, Gaps]:
    """The part's rows in the whole's numbering: those just below a conflict, and the rest."""
    context = _context(part.gaps, part.rules.attributes) if part.rules.can_conflict else None
    everything = bits.full_mask(len(part.attributes))
    largest: Gaps = {}
    lesser: Gaps = {}
    for gap, attribute in part.gaps.items():
        is_largest = context is not None and context.extent(everything ^ gap).bit_count() == 1
        lifted = bits.mask_of(part.attributes[member] for member in bits.members(gap))
        (largest if is_largest else lesser)[lifted] = part.attributes[attribute]
    return largest, lesser


def _context(gaps: Gaps, attributes: Sequence[str]) -> Context:
    """A row is named after an attribute that it alone has, or else after the one it avoids."""
    everything = bits.full_mask(len(attributes))
    ordered = sorted(gaps, key=lambda gap: (gaps[gap], gap))
    rows = [everything ^ gap for gap in ordered]
    seen = shared = 0
    for row in rows:
        shared |= seen & row
        seen |= row
    uses: Counter[str] = Counter()
    names = []
    for gap, row in zip(ordered, rows, strict=True):
        own = next(bits.members(row & ~shared), None)
        name = f"not {attributes[gaps[gap]]}" if own is None else attributes[own]
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return Context.from_rows(bits.from_masks(rows, len(attributes)), names, attributes)
