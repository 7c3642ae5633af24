"""Random rule sets and contexts, and their closure by brute force."""

import numpy as np
from hypothesis import strategies as st

from hwnet.fca.context import Context
from hwnet.fca.rules import Rule, Rules

AWKWARD = [
    "1", "Größe", "size >= 5, adult", "false", "False", "⊥", "a -> b", "C#", '5" disk', "not a",
    "attributes: x", "=1+1", "'=1", "-5", "<script>", '"]; a -> b', "two\nlines", "back\\slash",
    "a;b", "X", "1 < 3 > a ==> b;", "{a}", "Rule 1: {a", "(#{a", "A-", "tab\there", "👨\u200d💻",
]  # fmt: skip

any_name = (
    st.sampled_from(AWKWARD) | st.text(max_size=5) | st.text('a ,#"\\->\n\r\u0303', max_size=5)
)


@st.composite
def rule_sets(draw, most_attributes=7, most_premise=3, names=None):
    width = draw(st.integers(1, most_attributes))
    index = st.integers(0, width - 1)
    sizes = st.sampled_from([0, *range(1, most_premise + 1), *range(1, most_premise + 1), 1])
    rule = st.builds(
        Rule,
        sizes.flatmap(lambda size: st.tuples(*[index] * size)),
        st.lists(index, min_size=1, max_size=2).map(tuple),
        st.sampled_from([False, False, False, True]),
    )
    attributes = (
        [f"m{number}" for number in range(width)]
        if names is None
        else draw(st.lists(names, min_size=width, max_size=width, unique=True))
    )
    return Rules.from_indices(draw(st.lists(rule, max_size=8)), attributes)


@st.composite
def contexts(draw, names=any_name):
    attributes = draw(st.lists(names, min_size=1, max_size=5, unique=True))
    objects = draw(st.lists(names, max_size=5, unique=True))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    return Context(random.random((len(objects), len(attributes))) < 0.5, objects, attributes)


def models(rules):
    """Every set that breaks no rule."""

    def holds(mask, rule):
        if not all(mask >> attribute & 1 for attribute in rule.premise):
            return True
        return not rule.contradiction and all(mask >> index & 1 for index in rule.conclusion)

    everything = range(2 ** len(rules.attributes))
    return [mask for mask in everything if all(holds(mask, rule) for rule in rules.rules)]


def meet(masks, width):
    result = 2**width - 1
    for mask in masks:
        result &= mask
    return result
