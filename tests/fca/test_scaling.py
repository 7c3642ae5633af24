import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwnet.errors import InputError, LimitError
from hwnet.fca.context import Context


def extents(values, scale):
    context = Context.from_table(pd.DataFrame({"v": values}), scale)
    columns = ("".join(".X"[int(cell)] for cell in column) for column in context.incidence.T)
    return list(zip(context.attributes, columns, strict=True))


@pytest.mark.parametrize(
    ("values", "scale", "expected"),
    [
        (["b", "?", None, "", " b"], "nominal", {"v=?": ".X...", "v=b": "X...X"}),
        ([10, 2, np.nan], "nominal", {"v=2": ".X.", "v=10": "X.."}),
        (pd.array([1, None], "Int64"), "nominal", {"v=1": "X."}),
        (np.float32([0.1, 2]), "ordinal", {"v<=0.1": "X.", "v<=2": "XX"}),
        (["3", "?", "1.5"], "ordinal", {"v<=1.5": "..X", "v<=3": "X.X"}),
        ([1, 2], "interordinal", {"v<=1": "X.", "v<=2": "XX", "v>=1": "XX", "v>=2": ".X"}),
        ([5, 18, 70], "ordinal:17,64", {"v<=17": "X..", "v<=64": "XX."}),
        (["hi", "lo", None], "ordinal:lo,hi", {"v<=lo": ".X.", "v<=hi": "XX."}),
        (pd.Categorical(["a", "z"], ["z", "a"], True), "ordinal", {"v<=z": ".X", "v<=a": "XX"}),
        ([0, 5, 10, np.nan], "bins:2", {"0<=v<5": "X...", "5<=v<=10": ".XX."}),
        ([7, 7], "bins:3", {"7<=v<=7": "XX"}),
        ([True, False, None], "boolean", {"v": "X.."}),
        ([1, 2], "skip", {}),
        ([np.nan], "bins:2", {}),
    ],
)
def test_scales(values, scale, expected):
    assert extents(values, scale) == list(expected.items())


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.integers(1, 9))
def test_each_value_is_in_the_one_bin_that_its_name_says(values, count):
    context = Context.from_table(pd.DataFrame({"v": values}), f"bins:{count}")
    for value, row in zip(values, context.row_masks, strict=True):
        (name,) = context.names_of(row)
        low, closed, high = re.fullmatch("(.+)<=v<(=?)(.+)", name).groups()
        assert float(low) <= value < float(high) or (closed and value == float(high))


def test_scales_by_column():
    table = pd.DataFrame({"who": ["p", "q"], "a=b": [1, 2], "ok": [True, False], 7: ["x", "y"]})
    context = Context.from_table(table, {"who": "names", "a=b": "ordinal", 7: "nominal"})
    assert context.objects == ("p", "q")
    assert context.attributes == ("a=b<=1", "a=b<=2", "ok", "7=x", "7=y")
    listed = ["nominal", "who=names", "a=b=ordinal", "ok=boolean"]
    assert Context.from_table(table, listed) == context


@pytest.mark.parametrize(
    ("scale", "message"),
    [
        ("colr=nominal", "did you mean 'colour'"),
        ("one-hot", "none of nominal"),
        ("bins", "bins:4"),
        ("bins:0", "bins:4"),
        ("nominal:3", "nothing after a colon"),
        ("ordinal", "'red', which is not a number"),
        ("ordinal:blue,green", "'red', which is not among its levels"),
        ("ordinal:red,red", "distinct"),
        ([], "column 'colour' holds 'red'"),
        (["nominal", "ordinal"], "twice"),
    ],
)
def test_bad_scales(scale, message):
    with pytest.raises(InputError, match=message):
        Context.from_table(pd.DataFrame({"colour": ["red", "blue"]}), scale)


def test_a_column_of_too_many_values_is_named():
    with pytest.raises(LimitError, match="column 'v'"):
        extents(np.arange(50_001), "nominal")
