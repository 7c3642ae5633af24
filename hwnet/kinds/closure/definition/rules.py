"""Rule sets (propositional Horn programs) and their closure operator, by forward chaining.

The chaining is the linear-time algorithm of Dowling and Gallier (1984): each rule counts the
attributes of its premise that are still missing.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple, Self

from hwnet.base import bits, limits
from hwnet.base.errors import InputError
from hwnet.kinds.closure.definition.closure import ClosureOperator, distinct_attributes


class Rule(NamedTuple):
    """Attribute indices. In a `Rules` they rise, and a ⊥ rule's conclusion is empty."""

    premise: tuple[int, ...]
    conclusion: tuple[int, ...]
    contradiction: bool = False


class Rules(ClosureOperator):
    """Implications between attributes, given as (premise, conclusion) pairs of names.

    Parameters
    ----------
    rules : iterable of pairs
        Each side is a name or a list of names. The conclusion `False` is ⊥: a conflict, from which
        every attribute follows. A rule that concludes nothing is left out.
    attributes : iterable of str, optional
        The bit order, which is otherwise that of first appearance.

    Attributes
    ----------
    lines : tuple of int or None
        For rules from a file, the line of each. It is no part of equality.

    Examples
    --------
    >>> rules = Rules([("owl", "bird"), (["bird", "frog"], False)])
    >>> rules.closure(["owl"])
    Closure(attributes=('owl', 'bird'), conflict=False)
    >>> rules.closure(["owl", "frog"])
    Closure(attributes=('owl', 'bird', 'frog'), conflict=True)
    """

    rules: tuple[Rule, ...]
    lines: tuple[int, ...] | None = None

    def __init__(
        self,
        rules: Iterable[tuple[Iterable[str], Iterable[str] | Literal[False]]],
        attributes: Iterable[object] | None = None,
    ) -> None:
        named = [_named_rule(rule) for rule in rules]
        if attributes is None:
            attributes = dict.fromkeys(name for left, right, _ in named for name in left + right)
        self.attributes = distinct_attributes(attributes)
        self._adopt(
            Rule(tuple(map(self.index_of, left)), tuple(map(self.index_of, right)), contradiction)
            for left, right, contradiction in named
        )

    @classmethod
    def from_indices(
        cls, rules: Iterable[Rule], attributes: Iterable[str], lines: Iterable[int] | None = None
    ) -> Self:
        self = cls.__new__(cls)
        self.attributes = distinct_attributes(attributes)
        rules = list(rules)
        self._adopt(rules)
        if lines is not None:
            numbered = zip(lines, rules, strict=True)
            self.lines = tuple(line for line, rule in numbered if _concludes(rule))
        return self

    def _adopt(self, rules: Iterable[Rule]) -> None:
        limits.ATTRIBUTES.check(len(self.attributes))
        self.rules = tuple(
            Rule(_rising(premise), () if contradiction else _rising(conclusion), contradiction)
            for premise, conclusion, contradiction in filter(_concludes, rules)
        )
        limits.RULES.check(len(self.rules))

    @cached_property
    def can_conflict(self) -> bool:
        return any(rule.contradiction for rule in self.rules)

    def close(self, mask: int) -> tuple[int, bool]:
        known = set(bits.members(mask))
        for rule in self.firings(known):
            if rule.contradiction:
                return bits.full_mask(len(self.attributes)), True
        return bits.mask_of(known), False

    def firings(self, known: set[int]) -> Iterator[Rule]:
        """The rules that fire, in the order of T_P's steps.

        Each rule's conclusion joins `known` just after the rule is yielded.
        """
        missing = self._premise_sizes.copy()
        ready = self._facts.copy()

        def learn(attribute: int) -> None:
            for index in self._rules_waiting_for[attribute]:
                missing[index] -= 1
                if not missing[index]:
                    ready.append(index)

        for attribute in sorted(known):
            learn(attribute)
        for index in ready:  # a queue: it grows during the loop
            yield self.rules[index]
            for attribute in self.rules[index].conclusion:
                if attribute not in known:
                    known.add(attribute)
                    learn(attribute)

    @cached_property
    def _premise_sizes(self) -> list[int]:
        return [len(rule.premise) for rule in self.rules]

    @cached_property
    def _facts(self) -> list[int]:
        return [index for index, rule in enumerate(self.rules) if not rule.premise]

    @cached_property
    def _rules_waiting_for(self) -> list[list[int]]:
        waiting: list[list[int]] = [[] for _ in self.attributes]
        for index, rule in enumerate(self.rules):
            for attribute in rule.premise:
                waiting[attribute].append(index)
        return waiting

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Rules)
            and self.attributes == other.attributes
            and self.rules == other.rules
        )

    def __repr__(self) -> str:
        return f"<Rules: {len(self.rules)} rules on {len(self.attributes)} attributes>"


def _concludes(rule: Rule) -> bool:
    return rule.contradiction or len(rule.conclusion) > 0


def _rising(indices: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(map(int, indices))))


def _named_rule(rule: object) -> tuple[list[str], list[str], bool]:
    match rule:
        case (Iterable() as premise, False):
            return _names(premise), [], True
        case (Iterable() as premise, Iterable() as conclusion):
            return _names(premise), _names(conclusion), False
    raise InputError(
        f"a rule is a pair of a premise and a conclusion, each of names, or False for a "
        f"contradiction; {rule!r} is not"
    )


def _names(side: Iterable[object]) -> list[str]:
    return [side] if isinstance(side, str) else list(map(str, side))
