import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from hwnet.base.errors import InputError
from hwnet.kinds.closure.definition.context import Context
from tests.support.sources import contexts, meet


@given(contexts())
def test_the_closure_is_what_the_fitting_objects_share(context):
    width = len(context.attributes)
    rows = [sum(int(cell) << i for i, cell in enumerate(row)) for row in context.incidence]
    for mask in range(2**width):
        fitting = [row for row in rows if row & mask == mask]
        assert context.close(mask) == (meet(fitting, width), not fitting)


def test_a_dataframe_brings_its_names():
    table = pd.DataFrame({"p": [True, False], 2: [1, 1]}, ["g", "h"])
    assert Context(table) == Context([[1, 1], [0, 1]], ["g", "h"], ["p", "2"])


def test_a_query_may_spell_accents_apart():
    assert Context([[1]], attributes=["é"]).closure(["e\u0301"]).attributes == ("é",)


@pytest.mark.parametrize(
    ("incidence", "message"),
    [
        ([[0, 2]], "holds 2 in row 0, column 1"),
        ([[np.nan]], "holds nan"),
        (pd.DataFrame({"colour": ["red"]}), "from_table"),
        ([[1], [1, 0]], "differ in length"),
        ([1, 0], "2 dimensions"),
    ],
)
def test_only_a_boolean_table_is_a_context(incidence, message):
    with pytest.raises(InputError, match=message):
        Context(incidence)
