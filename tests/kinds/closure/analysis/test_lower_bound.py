import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwnet.base.errors import LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.analysis.lower_bound import surely_exceeds
from tests.kinds.closure.analysis import lattice_oracle as oracle


@settings(max_examples=300)
@given(oracle.contexts(14, 9), st.integers(0, 4))
def test_the_bound_is_never_above_the_truth(context, min_support):
    height = len(context.objects)
    support = min(min_support, height)
    size = len(oracle.concepts(context, support))
    assert not surely_exceeds(context.column_masks, height, support, size)


def test_chess_is_refused_by_the_bound_and_has_an_iceberg(data):
    chess = formats.read(data / "contexts/chess.dat")
    assert surely_exceeds(chess.column_masks, len(chess.objects), 0, 5_000_000)
    with pytest.raises(LimitError, match="--min-support"):
        concept_lattice(chess)
    # pyfim finds 5,083 closed sets at 80%, and leaves out the empty one.
    assert len(concept_lattice(chess, min_support=0.8)) == 5084
