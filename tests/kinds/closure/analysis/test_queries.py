"""What an analyst asks of a context and its lattice in Python."""

import pytest
from hypothesis import given, settings

from hwnet.base.errors import InputError
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.analysis import lattice_oracle as oracle

BIRDS = Context([[1, 1, 0], [1, 0, 1], [1, 1, 1]], ["owl", "auk", "duck"], ["bird", "flies", "<b>"])


@settings(max_examples=25)
@given(oracle.contexts(6, 5))
def test_the_order_is_that_of_the_extents(context):
    lattice = concept_lattice(context)
    for one in lattice:
        above = tuple(other for other in lattice if set(one.extent) < set(other.extent))
        below = tuple(other for other in lattice if set(one.extent) > set(other.extent))
        assert lattice.above(one) == tuple(other for other in lattice if one < other) == above
        assert lattice.below(one) == tuple(other for other in lattice if one > other) == below
        assert [other for other in lattice if one <= other <= one] == [one]
        assert lattice.concept_of(objects=one.extent) == lattice.concept_of(one.intent) == one


def test_derivations_by_name():
    assert BIRDS.objects_with(["flies"]) == BIRDS.objects_with("flies") == ("owl", "duck")
    assert BIRDS.attributes_of(["owl", "auk"]) == ("bird",)
    lattice = concept_lattice(BIRDS)
    assert lattice.concept_of(objects="owl").extent == ("owl", "duck")
    with pytest.raises(InputError, match="did you mean 'duck'"):
        lattice.concept_of(objects=["ducks"])
    with pytest.raises(InputError, match="either attributes or objects"):
        lattice.concept_of(["bird"], objects=["owl"])
    with pytest.raises(InputError, match="another lattice"):
        assert lattice.top <= concept_lattice(BIRDS).top


def test_frames_keep_the_names():
    assert Context(BIRDS.to_frame()) == BIRDS
    assert BIRDS.to_frame().loc["auk"].tolist() == [True, False, True]
    assert concept_lattice(BIRDS).to_frame().loc[0].tolist() == [BIRDS.objects, ("bird",), 3]


def test_a_notebook_shows_the_cross_table_as_text():
    page = BIRDS._repr_html_()
    assert page.count("<td>×</td>") == 7
    assert "&lt;b&gt;" in page and "<b>" not in page
    assert "60 × 3 are shown" in oracle.random_context(5000, 3, 0.5)._repr_html_()
