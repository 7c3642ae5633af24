import pytest
from hypothesis import given, settings

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.kinds import formats
from hwnet.kinds.closure.definition.explanation import explain
from hwnet.kinds.closure.definition.rules import Rule, Rules
from tests.support.sources import meet, models, rule_sets


@settings(max_examples=150)
@given(rule_sets())
def test_chaining_gives_the_least_model_and_the_fixed_point_of_steps(rules):
    width = len(rules.attributes)
    all_models = models(rules)
    for mask in range(2**width):
        above = [model for model in all_models if model & mask == mask]
        expected = (meet(above, width), not above)
        assert rules.close(mask) == expected
        state = (mask, False)
        for _ in range(width + 1):
            state = step(rules, state[0])
        assert state == expected


@given(rule_sets())
def test_an_explanation_replays_to_the_closure(rules):
    for mask in range(2 ** len(rules.attributes)):
        known = set(bits.members(mask))
        derivations = explain(rules, mask)
        for rule, gives in derivations:
            assert known >= set(rule.premise)
            assert set(gives) <= set(rule.conclusion) - known
            known |= set(gives)
        closed, conflict = rules.close(mask)
        assert conflict == any(rule.contradiction for rule, _ in derivations)
        assert conflict or bits.mask_of(known) == closed


def test_a_conflict_is_explained_by_the_rules_behind_it_alone():
    rules = Rules([("a", "idle"), ("a", "b"), ("b", False)])
    assert [rule for rule, _ in explain(rules, 1)] == list(rules.rules[1:])


def test_the_papers_example(examples):
    rules = formats.read(examples / "animals.rules")
    assert len(rules.rules) == 9
    assert len({rules.close(mask)[0] for mask in range(128)}) == 9
    first, conflict = step(rules, rules.mask_of(["donkey", "fowl"]))
    assert (rules.names_of(first), conflict) == (("donkey", "fowl", "mammal", "bird"), False)
    assert step(rules, first) == (127, True)


def test_a_long_chain_in_the_worst_order():
    length = 20_000
    chain = [Rule((index,), (index + 1,)) for index in reversed(range(length))]
    rules = Rules.from_indices(chain, map(str, range(length + 1)))
    assert rules.close(1) == (bits.full_mask(length + 1), False)


def test_rules_from_names():
    rules = Rules([(["b", "a", "b"], "c"), ((), {"a"}), ("c", False), ("a", [])])
    assert rules.attributes == ("b", "a", "c")
    assert rules.rules == (Rule((0, 1), (2,)), Rule((), (1,)), Rule((2,), (), True))
    assert Rules([("a", "b")], ["z", "b", "a"]).rules == (Rule((2,), (1,)),)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([("mamal", "x")], ["mammal", "x"]), "did you mean 'mammal'"),
        ((["a -> b"],), "a rule is a pair"),
        (([("a", None)],), "a rule is a pair"),
        (([], ["a", "a"]), "2 attributes are named 'a'"),
    ],
)
def test_bad_rules_from_python(arguments, message):
    with pytest.raises(InputError, match=message):
        Rules(*arguments)


def step(rules, mask):
    """One step x ∨ T_P(x), and whether a ⊥ rule fires in it."""
    known = set(bits.members(mask))
    fired = [rule for rule in rules.rules if known.issuperset(rule.premise)]
    if any(rule.contradiction for rule in fired):
        return bits.full_mask(len(rules.attributes)), True
    return bits.mask_of(known.union(*(rule.conclusion for rule in fired))), False
