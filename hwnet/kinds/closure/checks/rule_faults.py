"""Wrong weights of the `rules` network: one attribute more or less on one side of one rule."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hwnet.base import bits
from hwnet.kinds.closure.definition.rules import Rule, Rules
from hwnet.verification.plan import Tally

_MOST_FAULTS = 300
_MOST_VECTORS = 50_000
_MOST_CELLS = 50_000_000
# In visits to a rule's attribute, which is about five seconds.
_WORK = 5_000_000
_FEWEST_FAULTS = 20


def rule_faults(rules: Rules, queries: Sequence[int], seed: int) -> Tally | None:
    width = len(rules.attributes)
    size = width + sum(len(rule.premise) + len(rule.conclusion) for rule in rules.rules)
    count = min(_MOST_FAULTS, _WORK // size)
    if count < _FEWEST_FAULTS:
        return None
    places = 2 * width * len(rules.rules)
    chosen = random.Random(seed).sample(range(places), min(places, count))
    faults = list(_mutants(rules, chosen))
    # Two rule sets that differ in one rule differ on one of its two premises, or nowhere.
    witnesses = [bits.mask_of(r.premise) for i, wrong in faults for r in (rules.rules[i], wrong)]
    tried = queries[: min(_MOST_VECTORS, _MOST_CELLS // width)]
    columns = bits.to_masks(bits.transpose(bits.from_masks([*tried, *witnesses], width), width))
    everywhere = bits.full_mask(len(tried) + len(witnesses))

    chain = _Chaining(rules, columns, everywhere)
    right = chain.outputs(rules.rules)
    caught = changing = 0
    for index, wrong in faults:
        outputs = chain.outputs([*rules.rules[:index], wrong, *rules.rules[index + 1 :]], index)
        differences = [a ^ b for a, b in zip(right, outputs, strict=True) if a != b]
        changing += bool(differences)
        caught += any(difference & bits.full_mask(len(tried)) for difference in differences)
    return Tally(caught, changing, len(tried), sampled=len(chosen) < places)


def _mutants(rules: Rules, places: Sequence[int]) -> Iterator[tuple[int, Rule]]:
    width = len(rules.attributes)
    for place in places:
        index, (side, attribute) = place // (2 * width), divmod(place % (2 * width), width)
        premise, conclusion, contradiction = rules.rules[index]
        sides = [premise, conclusion]
        sides[side] = tuple({*sides[side]} ^ {attribute})
        yield index, Rule(sides[0], sides[1], contradiction)


class _Chaining:
    """Forward chaining on all vectors at once. A column holds an attribute's bit of each."""

    def __init__(self, rules: Rules, columns: list[int], everywhere: int) -> None:
        self.columns, self.everywhere = columns, everywhere
        self.readers = defaultdict(list)
        for index, rule in enumerate(rules.rules):
            for attribute in rule.premise:
                self.readers[attribute].append(index)

    def outputs(self, rules: Sequence[Rule], changed: int | None = None) -> list[int]:
        """The columns of y and `conflict`. The `changed` rule may read any attribute."""
        known, conflict = list(self.columns), 0
        due = set(range(len(rules)))
        while due:
            grown = set()
            for premise, conclusion, contradiction in (rules[index] for index in sorted(due)):
                fires = self.everywhere
                for attribute in premise:
                    fires &= known[attribute]
                conflict |= fires if contradiction else 0
                for attribute in conclusion:
                    if (joined := known[attribute] | fires) != known[attribute]:
                        known[attribute] = joined
                        grown.add(attribute)
            due = {index for attribute in grown for index in self.readers[attribute]}
            if grown and changed is not None:
                due.add(changed)
        return [*(column | conflict for column in known), conflict]
