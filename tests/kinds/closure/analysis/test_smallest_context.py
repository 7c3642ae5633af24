from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings

from hwnet.base import bits
from hwnet.base.errors import LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis import maximal_sets
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.analysis.smallest_context import component_contexts, smallest_context
from hwnet.kinds.closure.definition.rules import Rule, Rules
from tests.support.sources import meet, models, rule_sets

any_rules = rule_sets(8) | rule_sets(8, most_premise=1)


def pairs(count, conclusion):
    return Rules([([f"a{index}", f"b{index}"], conclusion) for index in range(count)])


def meet_irreducible(rules):
    closed = models(rules)
    return [
        mask
        for mask in closed
        if mask
        != meet((o for o in closed if o != mask and o & mask == mask), len(rules.attributes))
    ]


@settings(max_examples=300)
@given(any_rules)
def test_the_rows_are_the_meet_irreducible_closed_sets(rules):
    context = smallest_context(rules)
    assert context.attributes == rules.attributes
    assert sorted(context.row_masks) == meet_irreducible(rules)


@pytest.mark.parametrize("seed", range(20))
def test_components_with_conflicts_multiply(seed):
    random = np.random.default_rng(seed)
    rules = []
    for group in random.permutation(9).reshape(3, 3):
        rules.append(Rule(tuple(group[:2]), (group[2],), random.random() < 0.7))
        rules.append(Rule((group[2],), (random.choice(group),)))
    rules = Rules.from_indices(rules, "abcdefghi")
    assert sorted(smallest_context(rules).row_masks) == meet_irreducible(rules)


@settings(max_examples=150)
@given(any_rules)
def test_the_components_together_chain_forward(rules):
    width = len(rules.attributes)
    components = component_contexts(rules)
    assert sorted(index for part in components for index in part.attributes) == list(range(width))
    for mask in range(2**width):
        closed, conflict = 0, False
        for attributes, context, can_conflict in components:
            share = bits.mask_of(i for i, index in enumerate(attributes) if mask >> index & 1)
            own, no_row = context.close(share)
            closed |= bits.mask_of(attributes[index] for index in bits.members(own))
            conflict |= can_conflict and no_row
        assert (2**width - 1 if conflict else closed, conflict) == rules.close(mask)


def test_the_search_does_not_rely_on_the_solvers_first_answer_being_maximal(monkeypatch):
    from pysat.solvers import MinisatGH

    monkeypatch.setattr(MinisatGH, "set_phases", lambda *_: None)
    rules = pairs(4, "z")
    assert sorted(smallest_context(rules).row_masks) == meet_irreducible(rules)


def test_the_papers_example_has_a_row_for_each_animal(examples):
    context = smallest_context(formats.read(examples / "animals.rules"))
    assert sorted(context.objects) == ["donkey", "fowl", "frog", "monkey", "owl"]
    assert len(concept_lattice(context)) == 9


def test_independent_exclusions_are_small_apart_and_refused_together():
    rules = pairs(20, False)
    assert [len(part.context.objects) for part in component_contexts(rules)] == [2] * 20
    with pytest.raises(LimitError, match=r"1,048,576 rows.*--budget"):
        smallest_context(rules)


@pytest.mark.parametrize("function", [smallest_context, component_contexts])
def test_an_exponential_context_is_refused(function):
    with pytest.raises(LimitError, match="--budget"):
        function(pairs(30, "z"))


def test_the_budget_is_exact():
    assert len(smallest_context(pairs(5, "z"), 42).objects) == 2**5 + 10
    with pytest.raises(LimitError, match="budget of 41 rows"):
        smallest_context(pairs(5, "z"), 41)


def test_solver_work_is_bounded_where_rows_are_few(monkeypatch):
    monkeypatch.setattr(maximal_sets, "_CONFLICTS_PER_ROW", 0)
    rules = Rules([(pair, False) for pair in combinations("abcdefgh", 2)])
    with pytest.raises(LimitError, match=r"solver work.*--budget"):
        smallest_context(rules)


def test_a_hierarchy_spends_no_budget():
    tree = Rules([(str(index), str(index // 2)) for index in range(1, 300)])
    assert len(smallest_context(tree, budget=1).objects) == 300


def test_the_zoo_basis_gives_the_zoo_back(data):
    context = smallest_context(formats.read(data / "rules/zoo-basis.rules"))
    assert len(context.objects) == 59
    assert len(concept_lattice(context)) == 4579
    assert set(context.row_masks) <= set(formats.read(data / "contexts/zoo.ctx").row_masks)


@pytest.mark.parametrize("name", ["funcat", "gene-ontology"])
def test_real_hierarchies(data, name):
    rules = formats.read(data / f"rules/{name}.rules")
    context = smallest_context(rules)
    width = len(rules.attributes)
    assert len(context.objects) == width
    for query in np.random.default_rng(0).integers(width, size=(30, 3)):
        assert context.close(bits.mask_of(query)) == rules.close(bits.mask_of(query))
