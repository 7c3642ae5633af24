import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwnet.base.errors import InputError, LimitError
from hwnet.kinds.closure.definition.context import Context


def extents(values, scale):
    context = Context.from_table(pd.DataFrame({"v": values}), scale)
    columns = ("".join(".X"[int(cell)] for cell in column) for column in context.incidence.T)
    return list(zip(context.attributes, columns, strict=True))


@pytest.mark.parametrize(
    ("values", "scale", "expected"),
    [
        (["b", "?", None, "", " b"], "nominal", {"v=?": ".X...", "v=b": "X...X"}),
        (["NA", "n/a", "#N/A", "NaN", "NULL", "Na"], "nominal", {"v=Na": ".....X"}),
        (["NA", "EU", "N/A"], "nominal:NA", {"v=EU": ".X.", "v=NA": "X.."}),
        (pd.Categorical(["NA", None]), "nominal", {"v=NA": "X."}),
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
        ([1, 2], "atmost", {"v<=1": "X.", "v<=2": "XX"}),
        ([5, 18, None], "atleast:18,65", {"v>=18": ".X.", "v>=65": "..."}),
        (["hi", "lo"], "atleast:lo,hi", {"v>=lo": "XX", "v>=hi": "X."}),
        ([1, 2, 3, 90, None], "quantiles:2", {"1<=v<3": "XX...", "3<=v<=90": "..XX."}),
        ([0, 0, 0, 0, 1, 2], "quantiles:2", {"0<=v<1": "XXXX..", "1<=v<=2": "....XX"}),
        ([7, 7], "quantiles:3", {"7<=v<=7": "XX"}),
        ([5, 18, 65], "edges:18,65", {"v<18": "X..", "18<=v<65": ".X.", "v>=65": "..X"}),
        ([0, 30, "?"], "edges:0,18,65", {"0<=v<18": "X..", "18<=v<65": ".X."}),
        (["yes", "no", ""], "dichotomic", {"v": "X..", "not v": ".X."}),
        (["x", "", "?"], "dichotomic", {"v": "X..", "not v": ".X."}),
        (["m", "f", "NA"], "dichotomic", {"v=f": ".X.", "v=m": "X.."}),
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
        ("bins:18,65", "edges:18,65"),
        ("quantiles", "quantiles:4"),
        ("edges:65,18", "rising numbers"),
        ("edges:nan", "rising numbers"),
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


def test_a_third_value_is_no_dichotomy():
    with pytest.raises(InputError, match="'c', a third value"):
        extents(["a", "b", "c"], "dichotomic")


@pytest.mark.parametrize("count", [1, 3, 7])
def test_quantiles_are_as_even_as_can_be(count):
    values = np.random.default_rng(0).lognormal(0, 2, 100)
    sizes = [column.count("X") for _, column in extents(values, f"quantiles:{count}")]
    assert (len(sizes), sum(sizes)) == (count, 100)
    assert max(sizes) - min(sizes) <= 1


STUDY = """default = "nominal"
[columns]
"weight, kg" = "edges:2"
size = { atleast = ["<=5", "6, or more"] }
"""
PETS = pd.DataFrame({"weight, kg": [1, 3], "size": ["<=5", "6, or more"], "coat": ["down", "fur"]})


def test_a_file_of_scales(tmp_path):
    (path := tmp_path / "a=b.toml").write_text(STUDY)
    attributes = ("weight, kg<2", "weight, kg>=2", "size>=<=5", "size>=6, or more")
    assert Context.from_table(PETS, path).attributes == (*attributes, "coat=down", "coat=fur")
    assert Context.from_table(PETS, ["skip", str(path)]).attributes == attributes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("size =", "sise =", "did you mean 'size'"),
        ("[columns]", "[colums]", "not 'colums'"),
        ('"nominal"', "nominal", "line 1"),
        ('"edges:2"', "2", "'2' is none of"),
    ],
)
def test_faults_in_a_file_of_scales(tmp_path, old, new, message):
    (path := tmp_path / "study.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(InputError, match=f"study.toml: .*{message}"):
        Context.from_table(PETS, path)
