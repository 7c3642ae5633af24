import pytest
from hypothesis import given

from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.reduce import irreducible_rows, reduce
from tests.kinds.closure.analysis import lattice_oracle as oracle


def check_rows(context):
    rows, everything = oracle.row_sets(context), frozenset(context.attributes)
    expected = [
        index
        for index, row in enumerate(rows)
        if rows.index(row) == index
        and everything.intersection(*(other for other in rows if other > row)) != row
    ]
    assert irreducible_rows(context.rows, len(everything)).tolist() == expected


@given(oracle.contexts(most_objects=30))
def test_irreducible_rows_follow_the_definition(context):
    check_rows(context)


@pytest.mark.parametrize("shape", [(300, 70, 0.03), (200, 130, 0.99), (400, 10, 0.6)])
def test_irreducible_rows_of_larger_contexts(shape):
    check_rows(oracle.random_context(*shape))


@given(oracle.contexts())
def test_reducing_keeps_the_lattice_and_leaves_nothing_to_drop(context):
    reduced = reduce(context)
    intents = oracle.concepts(context)
    assert set(oracle.concepts(reduced)) == {part & set(reduced.attributes) for part in intents}
    assert len(oracle.concepts(reduced)) == len(intents)
    edges = oracle.covers(intents)
    for kept, end in ((reduced.attributes, 0), (reduced.objects, 1)):
        assert len(kept) == sum(sum(e[end] == intent for e in edges) == 1 for intent in intents)


def test_published_counts(data):
    for row in oracle.published_counts(data):
        reduced = reduce(formats.read(row["file"]))
        expected = row["irreducible_objects"], row["irreducible_attributes"]
        assert (len(reduced.objects), len(reduced.attributes)) == expected, row
