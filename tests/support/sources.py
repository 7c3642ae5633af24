"""Small sources for tests, and their closure by a brute force that uses nothing of hwnet."""

import random

import numpy as np
from hypothesis import strategies as st

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Member
from hwnet.kinds.classifier.training.voting.tables import boxes_of
from hwnet.kinds.closure.definition.rules import Rule
from tests.support.names import any_name


def cross_table(*rows, attributes=None):
    return hwnet.Context([[cell == "X" for cell in row] for row in rows], attributes=attributes)


def random_context(objects, attributes, density, seed=0):
    return hwnet.Context(np.random.default_rng(seed).random((objects, attributes)) < density)


def one_hot_context(objects, groups, values, seed=0):
    codes = np.random.default_rng(seed).integers(values, size=(objects, groups))
    return hwnet.Context(np.eye(values, dtype=bool)[codes].reshape(objects, -1))


@st.composite
def contexts(draw, most_objects=9, most_attributes=7):
    width = draw(st.integers(1, most_attributes))
    rows = draw(st.lists(st.integers(0, 2**width - 1), max_size=most_objects))
    return hwnet.Context(every_input(width)[rows])


@st.composite
def oddly_named_contexts(draw):
    cells = draw(contexts(5, 5)).incidence
    names = (st.lists(any_name, min_size=n, max_size=n, unique=True) for n in cells.shape)
    return hwnet.Context(cells, *map(draw, names))


@st.composite
def rule_sets(draw, most_attributes=7, most_premise=3, most_rules=8, names=None):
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
    return hwnet.Rules.from_indices(draw(st.lists(rule, max_size=most_rules)), attributes)


def every_input(width):
    return (np.arange(2**width)[:, None] >> np.arange(width) & 1).astype(bool)


def closure_of(source, x):
    """`y` and `conflict` for each row of `x`."""
    if isinstance(source, hwnet.Context):
        table = source.incidence
        extents = [table[table[:, row].all(axis=1)] for row in x]
        y = np.array([rows.all(axis=0) for rows in extents]).reshape(x.shape)
        return y, np.array([not len(rows) for rows in extents], bool)
    y, conflict = x.copy(), np.zeros(len(x), bool)
    for _ in range(x.shape[1] + 1):
        for premise, conclusion, contradiction in source.rules:
            fires = y[:, list(premise)].all(axis=1)
            y[np.ix_(fires, conclusion)] = True
            conflict |= fires & contradiction
    return y | conflict[:, None], conflict


def as_numbers(rows):
    return [sum(1 << int(bit) for bit in np.flatnonzero(row)) for row in rows]


def answers_of(source, x):
    y, conflict = closure_of(source, x)
    return list(zip(as_numbers(y), conflict.tolist(), strict=True))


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


def random_committee(classes, members, inputs=6, votes=(1,), features=12):
    rng = random.Random(0)
    comparisons = [Comparison(f, least) for f in range(features) for least in (-700, 0, 37, 1024)]
    chosen = [
        Member.of(
            boxes_of(rng.sample(comparisons, inputs), rng.getrandbits(64)) or [{}],
            {label: rng.choice(votes)},
        )
        for label in range(classes)
        for _ in range(members)
    ]
    quantiser = Quantiser(6, (0,) * features, (1,) * features, ("s12",) * features)
    names = [f"f{index}" for index in range(features)], [f"c{index}" for index in range(classes)]
    return Classifier(Committee(chosen, [0] * classes), quantiser, *names)


def one_tree():
    """A committee whose members are the leaves of a decision tree."""
    leaves = [
        ({0: (None, -1)}, {1: 1}),
        ({0: (0, 2), 1: (4, None)}, {2: 5, 0: 2}),
        ({0: (5, None), 1: (2, 6)}, {0: -9, 1: -1, 2: -1}),
    ]
    committee = Committee([Member.of([box], votes) for box, votes in leaves], (0, 0, 0))
    return Classifier(committee, Quantiser(3, (0, 0), (1, 1), ("s4", None)), "uv", "abc")
