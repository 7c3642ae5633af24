import numpy as np
import pytest

from hwnet.base.errors import HwnetWarning, InputError, LimitError
from hwnet.base.limits import Limit
from hwnet.kinds.formats import read
from hwnet.tables import frames as table
from hwnet.tables.frames import read_table
from hwnet.tables.numbers import looks_numeric, numbers

pytestmark = pytest.mark.filterwarnings("error")


def test_a_table_as_a_spreadsheet_saves_it(saved):
    text = "\ufeffMessung, Mai;;\r\n;;\r\nLänge, cm;Art; n\r\n1,5; a ;1\r\n;;\r\n2,25;;2\r\n"
    frame = read_table(saved("a.csv", text))
    assert frame.to_dict("index") == {
        4: {"Länge, cm": "1,5", "Art": "a", "n": "1"},
        6: {"Länge, cm": "2,25", "Art": "", "n": "2"},
    }
    assert numbers(frame, "Länge, cm").tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v\n1\n-2.5e3\n.5\n", [1, -2500, 0.5]),
        ("v,w\n1.234,a\n", [1.234]),
        ("v;w\n1,234;a\n", [1.234]),
        ("v;w\n1.234;0.5\n", [1.234]),
        ("v;w\n1.234;0,5\n", [1234]),
        ("v;w\n1.234,5;a\n7;b\n", [1234.5, 7]),
        ("v;w\n1\u00a0234,5;a\n−1;b\n", [1234.5, -1]),
        ('v,w\n"1,234.5",a\n"2,000",b\n', [1234.5, 2000]),
        ('v,w\n"1,5",a\n', [1.5]),
        ("v\tw\n900\t0,5\n2.500\t0,5\n", [900, 2500]),
        ("v|w\n900|0,5 bar\n2.500|1 bar\n", [900, 2500]),
        ("v,w\n-$38,a\n$-2.5,b\n0,c\n", [-38, -2.5, 0]),
        ("v,w\n-,a\n–,b\n7,c\n", [np.nan, np.nan, 7]),
        ("v\tw\n0,125\ta\n", [0.125]),
        ("v,w\n,a\n?,b\nNA,c\n3,d\n", [np.nan, np.nan, np.nan, 3]),
    ],
)
def test_numbers(saved, text, expected):
    np.testing.assert_array_equal(numbers(read_table(saved("a.csv", text)), "v"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v,w\n1,a\n#DIV/0!,b\n", ":3: column 'v' holds '#DIV/0!', which is not a number"),
        ("v,w\n1,a\ninf,b\n", ":3: .*not a number"),
        ("v,w\n1,a\n1e999,b\n", ":3: .*not a number"),
        ("v,w\n1,a\n1_0,b\n", ":3: .*not a number"),
        ('v,w\n1,a\n"1,234",b\n', ":3: .*may be 1234 or 1.234"),
        ("v;w\n1;a\n1.234;b\n", ":3: .*may be 1.234 or 1234"),
        ("v;w\n1,5;a\n2.5;b\n", ":3: .*other decimal mark"),
        ("v,w\n10%,a\n20%,b\n0.3,c\n", ":4: .*other numbers are in %"),
        ("v,w\n1 kg,a\n2 kg,b\n30 g,c\n", ":4: .*other numbers are in kg"),
        ("v\n1,5\n2,5\n", ":2: this row holds numbers"),
        ("v,w\n1,5,2,5\n3,5,4,5\n", ":2: "),
        ("v,w\n1,a\n2,b\n3,5,c,d\n", ":4: column 3"),
        ("v,w\n", ":1: the table has a header but no rows"),
        (",,\n", "the table is empty"),
    ],
)
def test_doubtful_tables_are_refused_by_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        numbers(read_table(saved("a.csv", text)), "v")


def test_one_stray_word_does_not_make_a_column_categorical(saved):
    frame = read_table(saved("a.csv", "v,w,e\n1,a,\nabout 2,b,\n3,4,\n?,?,\n"))
    assert [looks_numeric(frame, column) for column in frame] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\nx,1,2\nTotal,1,2\n", ":3: .*'Total' .* is left out"),
        ("Exported,today\n\na,b,c\nx,1,2\n", ":3: this is taken as the header"),
        ("Pumps, plant 3, January, 2026\n\na,b,c\nx,y,z\n", ":3: this is taken as the header"),
        ("Pumps, plant 3, January\n\na,b,c\nx,1,2\n", ":3: this is taken as the header"),
        ("Pumps, plant 3, January, final\na,b,c\nx,1,2\n", ":2: this is taken as the header"),
    ],
)
def test_guesses_are_told(saved, text, message):
    with pytest.warns(HwnetWarning, match=message):
        assert list(read_table(saved("a.csv", text))) == ["a", "b", "c"]


def test_a_title_with_commas_above_a_wider_table(saved):
    with pytest.warns(HwnetWarning, match="taken as the header"):
        frame = read_table(saved("a.csv", "Pumps, plant 3, January\n\na,b,c,k\n1,2,3,x\n4,5,6,y\n"))
    assert frame["k"].tolist() == ["x", "y"]


def test_an_empty_line_below_the_header_makes_no_title(saved):
    assert list(read_table(saved("a.csv", "a,b,c\n\nx,NA,z\nx,1,z\n"))) == ["a", "b", "c"]


def test_a_last_row_of_totals_is_no_data(saved):
    text = "k,v,w\na,1,5\nb,2,6\n"
    with pytest.warns(HwnetWarning, match="left out"):
        assert read_table(saved("a.csv", text + "Total,3,11\nMean,1.5,5.5\n")).shape == (2, 3)
    with pytest.raises(InputError, match=":4: this row says 'Total'"):
        read_table(saved("a.csv", text + "Total,9,9\n"))


def test_guarded_words_are_read_as_they_were_meant(saved):
    frame = read_table(saved("a.csv", "'=k,v\n'@home,'tis\n''=1,-2\n"))
    assert frame.to_dict("list") == {"=k": ["@home", "'=1"], "v": ["'tis", "-2"]}


def test_thousands_that_nothing_settles_are_refused(saved):
    with pytest.raises(InputError, match=r":3: .*may be 2.5 or 2500"):
        numbers(read_table(saved("a.csv", "v,w\n900,a\n2.500,b\n")), "v")


def test_a_column_of_mostly_dashes_is_numeric(saved):
    assert looks_numeric(read_table(saved("a.csv", "v,w\n-,a\n-,a\n-,a\n1,b\n9,b\n")), "v")


def test_scaling_reads_thousands_alike(saved):
    path = saved("a.tsv", "rpm\tload\n900\t0,5\n2.500\t0,5\n")
    assert read(path, scale="ordinal").attributes[:2] == ("rpm<=900", "rpm<=2500")


def test_the_limit_on_cells(saved, monkeypatch):
    monkeypatch.setattr(table.limits, "TABLE_CELLS", Limit(3, "cells"))
    with pytest.raises(LimitError, match=":3: 4 cells"):
        read_table(saved("a.csv", "a,b\n1,2\n3,4\n5,6\n"))
