"""Why forward chaining gives what it gives."""

from typing import NamedTuple

from hwnet.base import bits
from hwnet.kinds.closure.definition.rules import Rule, Rules


class Derivation(NamedTuple):
    rule: Rule
    gives: tuple[int, ...]
    """The attributes that were new when the rule fired; none for a ⊥ rule."""


def explain(rules: Rules, mask: int) -> list[Derivation]:
    """The rule that first gave each attribute, in order; for a conflict, just those behind it."""
    known = set(bits.members(mask))
    derivations: list[Derivation] = []
    for rule in rules.firings(known):
        if rule.contradiction:
            return [*_leading_to(rule, derivations), Derivation(rule, ())]
        if new := tuple(attribute for attribute in rule.conclusion if attribute not in known):
            derivations.append(Derivation(rule, new))
    return derivations


def _leading_to(goal: Rule, derivations: list[Derivation]) -> list[Derivation]:
    needed = set(goal.premise)
    kept = []
    for rule, gives in reversed(derivations):
        if used := tuple(attribute for attribute in gives if attribute in needed):
            kept.append(Derivation(rule, used))
            needed.update(rule.premise)
    return kept[::-1]
