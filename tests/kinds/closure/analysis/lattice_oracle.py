"""Concept lattices by brute force on Python sets, and the contexts to try them on."""

import csv
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from hwnet.kinds.closure.definition.context import Context


def random_context(height, width, density, seed=0):
    return Context(np.random.default_rng(seed).random((height, width)) < density)


def all_but_diagonal(size):
    return Context(~np.eye(size, dtype=bool))


def contexts(most_objects=9, most_attributes=7):
    return st.builds(
        random_context,
        st.integers(0, most_objects),
        st.integers(0, most_attributes),
        st.sampled_from([0.15, 0.4, 0.6, 0.85]),
        st.integers(0, 10_000),
    )


def subsets(items):
    items = list(items)
    return (frozenset(part) for size in range(len(items) + 1) for part in combinations(items, size))


def row_sets(context):
    return [frozenset(np.array(context.attributes)[row].tolist()) for row in context.incidence]


def closure(context, attributes):
    above = (row for row in row_sets(context) if attributes <= row)
    return frozenset(context.attributes).intersection(*above)


def concepts(context, min_support=0):
    """The extent of each intent. The intents are all the intersections of rows."""
    rows = row_sets(context)
    intents = {frozenset(context.attributes)}
    for row in rows:
        intents |= {intent & row for intent in intents}
    extents = {
        intent: tuple(
            name for name, row in zip(context.objects, rows, strict=True) if intent <= row
        )
        for intent in intents
    }
    return {intent: extent for intent, extent in extents.items() if len(extent) >= min_support}


def covers(intents):
    pairs = set()
    for upper in intents:
        below = [intent for intent in intents if intent > upper]
        pairs |= {(lower, upper) for lower in below if not any(other < lower for other in below)}
    return pairs


def assert_is_the_lattice(lattice, context, min_support=0):
    expected = concepts(context, min_support)
    intents = [frozenset(concept.intent) for concept in lattice]
    assert len(lattice) == len(expected)
    assert {frozenset(concept.intent): concept.extent for concept in lattice} == expected
    edges = [(intents[lower], intents[upper]) for lower, upper in lattice.edges]
    assert len(edges) == len(set(edges))
    assert set(edges) == covers(expected)


def assert_identical(first, second):
    np.testing.assert_array_equal(first.intent_rows, second.intent_rows)
    np.testing.assert_array_equal(first.edges, second.edges)


def published_counts(data):
    """The rows of expected.tsv for the cross tables, with the file as a path."""
    with (data / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    chosen = [row for row in rows if row["file"].endswith((".cxt", ".ctx"))]
    assert chosen
    return [
        {key: data / value if key == "file" else int(value) for key, value in row.items()}
        for row in chosen
    ]
