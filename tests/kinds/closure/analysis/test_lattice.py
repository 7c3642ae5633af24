import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hwnet
from hwnet.base import bits
from hwnet.base.errors import InputError, LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.analysis import lattice_oracle as oracle
from tests.kinds.closure.analysis.lattice_oracle import all_but_diagonal, contexts, random_context

pytestmark = pytest.mark.usefixtures("auto_avoids_the_kernel")

METHODS = ["auto", "fast", "paper"]


def check_every_method(context, min_support=0):
    first, *others = (
        concept_lattice(context, method=method, min_support=min_support) for method in METHODS
    )
    oracle.assert_is_the_lattice(first, context, min_support)
    for other in others:
        oracle.assert_identical(first, other)
    assert (first.edges[:, 0] > first.edges[:, 1]).all()
    masks = [context.mask_of(concept.intent) for concept in first]
    assert bits.to_masks(first.intent_rows) == masks


@given(contexts())
def test_every_method_equals_brute_force(context):
    check_every_method(context)


@given(contexts(most_objects=14), st.integers(1, 6))
def test_icebergs_equal_brute_force(context, min_support):
    check_every_method(context, min(min_support, len(context.objects)))


@pytest.mark.parametrize("min_support", [0, 2])
@pytest.mark.parametrize(
    "shape",
    [
        (63, 5, 0.6), (64, 6, 0.9), (65, 6, 0.9), (700, 7, 0.7), (5, 64, 0.6), (6, 65, 0.5),
        (7, 300, 0.6), (70, 130, 0.03), (130, 128, 0.02), (2, 1000, 0.5),
    ],
)  # fmt: skip
def test_shapes_around_word_boundaries(shape, min_support):
    check_every_method(random_context(*shape), min_support)


@pytest.mark.parametrize("fill", [False, True])
@pytest.mark.parametrize(
    "shape", [(0, 0), (0, 3), (3, 0), (1, 1), (3, 3), (0, 70), (70, 0), (2, 70)]
)
def test_empty_and_full_tables(shape, fill):
    check_every_method(Context(np.full(shape, fill)))


def test_a_long_chain():
    for table in (np.tri(150, dtype=bool), np.tri(150, dtype=bool)[:, ::-1]):
        lattice = concept_lattice(Context(table), method="fast")
        assert lattice.edges.tolist() == [[index + 1, index] for index in range(149)]


def test_published_counts(data):
    for row in oracle.published_counts(data):
        lattice = concept_lattice(formats.read(row["file"]))
        assert (len(lattice), len(lattice.edges)) == (row["concepts"], row["hasse_edges"]), row


@pytest.mark.parametrize(("groups", "published"), [(6, 8377), (7, 14190), (9, 26065)])
def test_table_1_of_the_paper(groups, published):
    values = np.random.default_rng(0).integers(groups, size=(1000, groups))
    context = Context(np.eye(groups, dtype=bool)[values].reshape(1000, -1))
    assert len(concept_lattice(context)) == pytest.approx(published, rel=0.025)


@given(contexts() | st.builds(random_context, st.just(4), st.just(70), st.just(0.5)), st.data())
def test_navigation_follows_the_definitions(context, draws):
    lattice = concept_lattice(context)
    first, second = (lattice[draws.draw(st.integers(0, len(lattice) - 1))] for _ in range(2))
    assert set(lattice.meet(first, second).extent) == set(first.extent) & set(second.extent)
    assert set(lattice.join(first, second.index).intent) == set(first.intent) & set(second.intent)
    assert lattice.top == lattice[0] == lattice.meet()
    assert lattice.top.extent == context.objects
    assert lattice.bottom == lattice[-1] == lattice.join()
    assert lattice.bottom.intent == context.attributes
    some = frozenset(first.intent[:1] + second.intent[-1:])
    assert set(lattice.concept_of(some).intent) == oracle.closure(context, some)
    assert first.support == len(first.extent)
    edges = lattice.edges.tolist()
    assert [c.index for c in first.upper_covers] == sorted(b for a, b in edges if a == first.index)
    assert [c.index for c in first.lower_covers] == sorted(a for a, b in edges if b == first.index)


def test_misuse_gets_a_message():
    context = Context([[1, 0], [1, 1]], attributes=["bird", "owl"])
    lattice = concept_lattice(context)
    with pytest.raises(InputError, match="did you mean 'bird'"):
        lattice.concept_of(["brid"])
    with pytest.raises(IndexError, match="no concept 2"):
        lattice[2]
    with pytest.raises(InputError, match="another lattice"):
        lattice.meet(concept_lattice(context).top)
    with pytest.raises(ValueError, match="read-only"):
        lattice.edges[0] = 0
    with pytest.raises(InputError, match="expected a context or rules, not a program"):
        hwnet.concept_lattice(hwnet.parse_logic("input a\noutput y\na -> y"))


@pytest.mark.parametrize(
    "option",
    [
        {"method": "quick"}, {"min_support": -1}, {"min_support": 1.5}, {"min_support": 4},
        {"min_support": float("nan")}, {"min_support": "2"}, {"max_concepts": 0}, {"threads": 0},
    ],
)  # fmt: skip
def test_bad_options_are_refused(option):
    with pytest.raises(InputError):
        concept_lattice(all_but_diagonal(3), **option)


@pytest.mark.parametrize(("given", "count"), [(1, 1), (1.0, 100), (0.07, 7), (0.071, 8)])
def test_a_float_is_a_share_of_the_objects(given, count):
    assert concept_lattice(random_context(100, 3, 0.5), min_support=given).min_support == count


def test_an_iceberg_says_which_concepts_it_lacks():
    lattice = concept_lattice(all_but_diagonal(4), min_support=3)
    assert lattice.join(1, 2) == lattice.top
    for lookup in (lambda: lattice.meet(1, 2), lambda: lattice.bottom):
        with pytest.raises(InputError, match="below the minimum of 3"):
            lookup()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("context", [all_but_diagonal(5), random_context(30, 9, 0.4)])
def test_the_limit_is_exact(method, context):
    size = len(oracle.concepts(context))
    assert len(concept_lattice(context, method=method, max_concepts=size)) == size
    with pytest.raises(LimitError, match=r"--min-support.*--max-concepts"):
        concept_lattice(context, method=method, max_concepts=size - 1)


def test_small_and_plainly_huge_contexts_do_not_load_numba():
    program = """
import sys
import numpy as np
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis.basis import canonical_basis
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.analysis.reduce import reduce

small = Context(np.random.default_rng(0).random((400, 67)) < 0.1)
assert len(concept_lattice(reduce(small))) > 3000
canonical_basis(Context(np.eye(9)))
try:
    concept_lattice(Context(1 - np.eye(24)))
except LimitError:
    print("numba" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "False\n", run.stderr
