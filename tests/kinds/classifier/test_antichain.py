from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hwnet.base import bits
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.classifier.antichain import antichain_classifier
from hwnet.kinds.classifier.formats.sllp import read_sllp
from hwnet.kinds.closure.analysis import pira
from hwnet.kinds.closure.definition.context import Context


@pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")
@given(arrays(bool, st.tuples(st.integers(0, 8), st.integers(1, 6)), fill=st.nothing()))
def test_it_fires_under_no_upper_cover_of_the_bottom_concept(incidence):
    context = Context(incidence)
    covers = [cover.intent for cover in pira.upper_covers(context, pira.bottom(context))]
    model = antichain_classifier(context)
    inputs = np.array(list(product([0, 1], repeat=incidence.shape[1])))
    masks = [bits.mask_of(np.flatnonzero(row)) for row in inputs]
    assert model.decide(inputs).accepted.tolist() == [
        all(mask & ~cover for cover in covers) for mask in masks
    ]
    assert model.dendrites == max(1, len(covers))


def test_a_full_row_is_announced():
    with pytest.warns(HwnetWarning, match="rows with every attribute"):
        antichain_classifier(Context([[1, 1], [1, 0]]))


def test_the_command(cli, tmp_path, examples):
    (tmp_path / "c.cxt").write_text("B\n\n2\n3\n\ng\nh\np\nq\nr\nXX.\nX.X\n")
    assert cli("antichain", tmp_path / "c.cxt", "-o", tmp_path / "n.sllp").status == 0
    model = read_sllp(tmp_path / "n.sllp")
    assert model.features == ("p", "q", "r")
    assert model.decide([[1, 1, 0], [0, 1, 1]]).accepted.tolist() == [False, True]
    refused = cli("antichain", examples / "animals.rules", "-o", tmp_path / "n.sllp")
    assert (refused.status, "expected a context" in refused.err) == (2, True)
