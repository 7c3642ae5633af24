"""Workbooks, ARFF and Parquet."""

import io
import json
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

import hwnet
from hwnet.base.errors import HwnetWarning, InputError, LimitError, ToolError
from hwnet.kinds.closure.definition.context import Context
from hwnet.tables.frames import read_table
from hwnet.tables.numbers import looks_numeric, numbers
from tests.support.paths import FIXTURES

pytestmark = pytest.mark.filterwarnings("error")

BIRDS = Context([[1, 1], [1, 0]], ["duck", "7"], ["flies", "2"])
ROWS = [[None, "flies", 2], ["duck", "x", True], [7, 1, None]]
ARFF = """% birds
@RELATION birds
@ATTRIBUTE 'wing span'\tINTEGER
@attribute seen date "yyyy-MM-dd"
@attribute coat {down, 'fur, thick'}
@data
1.5,2020-01-02,down

% a comment
?,?,'fur, thick'
{0 3}
"""


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_sheet_with_a_title_and_a_margin(read):
    assert read("a.xlsx", workbook(a=ROWS)) == read("a.csv", workbook(a=ROWS)) == BIRDS
    framed = [[], [None, None, "Birds"], [], *([None, None, *row] for row in ROWS)]
    assert read("a.xlsx", workbook(a=framed)) == BIRDS


def open_document(rows):
    """A cell is a value, or its own XML from the attributes on."""

    def cell(value):
        rest = f' office:value-type="string"><text:p>{value}</text:p>' if value else ">"
        if isinstance(value, int):
            rest = f' office:value-type="float" office:value="{value:d}">'
        elif value and value.startswith(" "):
            rest = value
        return f"<table:table-cell{rest}</table:table-cell>"

    xml = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{xml}</table:table>')
    return content.getvalue()


def edited(content, part, old, new):
    """The workbook with a change in one part of its archive."""
    source = zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(result := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            text = source.read(name)
            assert name != part or old in text
            archive.writestr(name, text.replace(old, new) if name == part else text)
    return result.getvalue()


def test_an_open_document(read):
    assert read("a.ods", open_document(ROWS)) == BIRDS


def test_the_choice_of_sheet(read, refusal):
    assert read("a.xlsx", workbook(cover=[["A study"], ["of birds"]], birds=ROWS)) == BIRDS
    content = workbook(other=[[None, "p"], ["g", 1]], birds=ROWS)
    assert "'other', 'birds' each hold a table; add --sheet" in refusal("a.xlsx", content).cause
    for sheet in ("birds", 3, "3"):
        assert read("a.xlsx", content, sheet=sheet) == BIRDS
    assert "did you mean 'birds'" in refusal("a.xlsx", content, sheet="bird").cause
    assert "from 1" in refusal("a.xlsx", content, sheet=0).cause
    assert "empty" in refusal("a.xlsx", content, sheet=1).cause


def test_a_fault_names_the_row_of_the_sheet(refusal):
    rows = [[], [], *ROWS, ["two\nlines", 1, 0], ["owl", 1, 5]]
    assert refusal("a.xlsx", workbook(a=rows)).line == 7


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("#DIV/0!", "the error #DIV/0!"), ("#REF!", "the error #REF!"), ("=1*1", "never calculated")],
)
def test_a_cell_without_a_value_is_refused(read, refusal, cell, cause):
    content = workbook(a=[*ROWS, ["owl", cell, 1]], b=ROWS)
    error = refusal("a.xlsx", content, sheet="a")
    assert "cell B4" in error.cause and cause in error.cause and error.line == 4
    assert read("a.xlsx", content, sheet="b") == BIRDS


@pytest.mark.parametrize(
    "cell",
    [
        ' table:formula="of:=1*1">',
        ' table:formula="of:=#REF!" office:value-type="string"><text:p>#REF!</text:p>',
    ],
)
def test_a_cell_without_a_value_in_an_open_document(refusal, cell):
    assert "cell B4" in refusal("a.ods", open_document([*ROWS, ["owl", cell, 1]])).cause


def test_a_formula_counts_by_its_result_unless_that_is_a_placeholder(read, refusal):
    content = workbook(a=[*ROWS[:2], [7, 42, None]])

    def with_result(result):
        formula = b"<f>1*1</f><v>%d</v>" % result
        return edited(content, "xl/worksheets/sheet2.xml", b"<v>42</v>", formula)

    assert read("a.xlsx", with_result(1)) == BIRDS
    assert "never calculated" in refusal("a.xlsx", with_result(0)).cause


def test_a_merge_gives_its_value_to_all_that_it_covers(saved):
    rows = [["p", "q", "r"], [80, None, "a"], [None, None, "b"]]
    merged = (
        ' table:number-columns-spanned="2" table:number-rows-spanned="2"'
        ' office:value-type="float" office:value="80">'
    )
    for path in (
        saved("a.xlsx", workbook(a=rows, merge="A2:B3")),
        saved("a.ods", open_document([rows[0], [merged, None, "a"], rows[2]])),
    ):
        assert read_table(path).to_numpy().tolist() == [["80", "80", "a"], ["80", "80", "b"]]


def test_the_old_format_of_excel():
    path = FIXTURES / "sheets.xls"  # written by xlwt
    rows = read_table(path, sheet="merged").to_numpy().tolist()
    assert rows == [["80", "80", "a"], ["1", "2.5", "TRUE"]]
    for sheet, cause in (("error", "the error #REF!"), ("formula", "a formula that was never")):
        with pytest.raises(InputError, match=f"C3 holds {cause}"):
            read_table(path, sheet=sheet)


def test_a_merged_title_stays_a_title(read):
    assert read("a.xlsx", workbook(a=[["Birds"], *ROWS], merge="A1:C1")) == BIRDS


def test_a_stray_cell_is_refused_before_the_sheet_is_loaded(refusal):
    stray = b'<row r="1048576"><c r="Z1048576"><v>1</v></c></row></sheetData>'
    content = edited(workbook(a=ROWS), "xl/worksheets/sheet2.xml", b"</sheetData>", stray)
    assert "reaches to Z1048576" in refusal("a.xlsx", content).cause


def test_files_that_expand_hugely_are_refused(refusal, tmp_path):
    padding = b" " * 40_000_000 + b"</sheetData>"
    content = edited(workbook(a=ROWS), "xl/worksheets/sheet2.xml", b"</sheetData>", padding)
    assert "unpack to a far larger table" in refusal("a.xlsx", content).cause
    zeros = pyarrow.repeat(0, 3_000_000)
    pyarrow.parquet.write_table(pyarrow.table({"a": zeros, "b": zeros}), tmp_path / "a.parquet")
    with pytest.raises(LimitError, match="unpack to a far larger table"):
        read_table(tmp_path / "a.parquet")


def test_text_in_a_workbook_follows_the_decimal_mark_of_other_text(saved):
    rows = [["v", "stored"], ["12.104", 1.234], ["0,72", 2.5]]
    frame = read_table(saved("a.xlsx", workbook(a=rows)))
    assert numbers(frame, "v").tolist() == [12104, 0.72]
    assert numbers(frame, "stored").tolist() == [1.234, 2.5]
    frame = read_table(saved("a.xlsx", workbook(a=[["v", "k"], [12.104, "a"], ["0,72", "b"]])))
    assert numbers(frame, "v").tolist() == [12.104, 0.72]
    frame = read_table(saved("a.xlsx", workbook(a=[["v", "k"], ["12.104", "a"], [3, "b"]])))
    with pytest.raises(InputError, match=r"may be 12.104 or 12104"):
        numbers(frame, "v")


def test_long_whole_numbers_stay_apart_or_are_refused(saved, refusal):
    serials = [1234567890123456, 1234567890123457]
    frame = read_table(saved("a.xlsx", workbook(a=[["v", "k"], *([v, "a"] for v in serials)])))
    assert frame["v"].tolist() == list(map(str, serials))
    content = workbook(a=[["v", "k"], [9999999999999937, "a"]])
    assert "store it as text" in refusal("a.xlsx", content, scale="nominal").cause
    frame = read_table(saved("a.csv", "v,k\n9007199254740992,a\n9007199254740993,b\n"))
    with pytest.raises(InputError, match="too many digits"):
        numbers(frame, "v")


def test_stored_numbers_are_beyond_doubt_and_merged_cells_count(saved):
    rows = [["kg", "text", "group"], [1.234, "1,5", "a"], [900, "2,5", None]]
    frame = read_table(saved("a.xlsx", workbook(a=rows, merge="C2:C3")))
    assert numbers(frame, "kg").tolist() == [1.234, 900]
    assert numbers(frame, "text").tolist() == [1.5, 2.5]
    assert frame["group"].tolist() == ["a", "a"]


def test_arff(saved, refusal):
    frame = read_table(saved("a.arff", ARFF))
    assert list(frame) == ["wing span", "seen", "coat"]
    assert frame.T.to_dict("list") == {
        7: ["1.5", "2020-01-02", "down"],
        10: ["", "", "fur, thick"],
        11: ["3", "0", "down"],
    }
    assert refusal("a.arff", ARFF.replace("02,down", "02,fur"), scale="nominal").line == 7


WEKA = r"""@relation 'a b' % a comment
@attribute 'keeper\'s word' {'it\'s', "50%", plain} % a comment
@attribute	grade	{1,2,3}
@attribute kg real
@data
"""


@pytest.mark.parametrize(
    "rows",
    [
        "'it\\'s',1,1.234\n'50%',3,?",
        "'it\\'s'\t1\t1.234\n\"50%\" ,\t3, ?",
        "'it\\'s',1,1.234 % why, 'and\n'50%',3,?% more",
        "'it\\'s',1,1.234,{1}\n{0 '50%', 1 3, 2 ?}, {1.0}",
    ],
)
def test_arff_as_weka_takes_it(saved, rows):
    frame = read_table(saved("a.arff", WEKA + rows))
    assert list(frame) == ["keeper's word", "grade", "kg"]
    assert frame.to_numpy().tolist() == [["it's", "1", "1.234"], ["50%", "3", ""]]
    assert [looks_numeric(frame, name) for name in frame] == [False, False, True]


def test_arff_with_weights_and_with_faults(saved, refusal):
    with pytest.warns(HwnetWarning, match="each row counts once"):
        assert len(read_table(saved("a.arff", WEKA + "plain,1,2,{5}"))) == 1
    for row in ("'50%',4,1", "plain,1", "'open,1,2", "{7 1}"):
        assert refusal("a.arff", WEKA + row, scale="nominal").line == 6


@pytest.mark.parametrize(("name", "shape"), [("anneal", (898, 39)), ("hypothyroid", (3772, 30))])
def test_wekas_own_files(data, name, shape):
    assert read_table(data / f"tables/{name}.arff").shape == shape


def test_parquet(tmp_path):
    path = tmp_path / "a.parquet"
    BIRDS.to_frame().to_parquet(path)
    assert hwnet.read(path) == BIRDS
    table = pd.DataFrame({"kg": [1.234, None], "coat": pd.Categorical(["down", "fur"])})
    table.to_parquet(path)
    scale = ["nominal", "kg=ordinal"]
    assert hwnet.read(path, scale=scale) == Context.from_table(
        table.rename(index="g{}".format), scale
    )
    pd.DataFrame({"many": [[1], [2]]}).to_parquet(path)
    with pytest.raises(hwnet.InputError, match="column 'many' holds list"):
        hwnet.read(path)


def test_without_the_extra_the_message_says_how_to_get_it(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "arff", None)
    with pytest.raises(ToolError, match=r'pip install "\.\[tables\]"'):
        hwnet.read(saved("a.arff", ARFF))


@pytest.mark.filterwarnings("default")
def test_a_classifier_learns_from_a_workbook_as_from_csv(cli, saved, examples, tmp_path):
    table = pd.read_csv(examples / "pumps.csv").head(60)
    plain = saved("a.csv", table.to_csv(index=False))
    book = saved("a.xlsx", workbook(birds=ROWS, pumps=[list(table), *table.to_numpy().tolist()]))
    results = []
    for source in ([plain], [book, "--sheet", "pumps"]):
        model = tmp_path / "a.sllp"
        assert (
            cli("train", *source, "--target", "state", "--method", "merge", "-o", model).status == 0
        )
        results.append((model.read_bytes(), cli("predict", model, *source).out))
    assert results[0] == results[1]
    assert results[0][1].count("\n") == 60


def test_a_context_is_no_classifier(cli, examples):
    outcome = cli("show", examples / "shapes.cxt")
    assert outcome.status == 2
    assert "this is a context" in outcome.err
    outcome = cli("train", examples / "shapes.cxt", "--target", "k", "-o", "a.sllp")
    assert "this is a context" in outcome.err


def test_cores_are_built_and_checked_from_a_sheet(cli, saved, examples, tmp_path):
    table = pd.read_csv(examples / "pumps.csv").head(5)
    pairs = [["duck", "flies"], ["duck", "2"], [7, "flies"]]
    rows = [list(table), *table.to_numpy().tolist()]
    book = saved("a.xlsx", workbook(birds=ROWS, pairs=pairs, pumps=rows))
    out = tmp_path / "out"
    assert cli("build", book, "--sheet", "pairs", "--pairs", "-o", out, "--no-verify").status == 0
    assert hwnet.read(out / "a.source.cxt") == BIRDS
    out = hwnet.build(examples / "pumps.sllp", tmp_path / "pumps", verify=False).path
    outcome = cli("verify", out, "--table", book, "--sheet", "pumps", "--vectors", 20, "--json")
    assert (outcome.status, json.loads(outcome.out)["table_rows"]) == (0, 5)


def test_a_workbook_with_both_marks_is_trained_on_and_predicted_by_value(cli, saved, tmp_path):
    """Beside `0,72`, the text `12.104` is twelve thousand, and so is greater than `950,5`."""
    rows = [["0,72", "low"], ["950,5", "low"], ["12.104", "high"], ["15.300", "high"]]
    book, model = saved("a.xlsx", workbook(a=[["v", "y"], *rows])), tmp_path / "a.sllp"
    options = ["--target", "y", "--method", "merge", "--holdout", 0, "-o", model]
    assert cli("train", book, *options).status == 0
    assert hwnet.read(model).predict([[12.104], [12104]]) == ["low", "high"]
    plain = saved("a.csv", "v\n0.72\n950.5\n12104\n15300\n")
    assert cli("predict", model, book).out == cli("predict", model, plain).out != ""


def test_a_stored_number_beside_a_decimal_comma_is_trained_on_as_it_is(cli, saved, tmp_path):
    rows = [["0,72", "low"], [12.104, "low"], ["950,5", "high"], ["990,5", "high"]]
    book, model = saved("a.xlsx", workbook(a=[["v", "y"], *rows])), tmp_path / "a.sllp"
    options = ["--target", "y", "--method", "merge", "--holdout", 0, "-o", model]
    assert cli("train", book, *options).status == 0
    assert hwnet.read(model).predict([[12.104], [12104]]) == ["low", "high"]
    assert cli("predict", model, book).out.split() == [label for _, label in rows]


def test_a_workbook_with_sixteen_digits_is_not_trained_on_as_if_they_were_equal(cli, saved):
    rows = [[1234567890123456, "a"], [1234567890123457, "b"]] * 3
    book = saved("a.xlsx", workbook(a=[["v", "y"], *rows]))
    model = book.with_suffix(".sllp")
    outcome = cli("train", book, "--target", "y", "--method", "merge", "-o", model)
    assert outcome.status == 2 and "'v'" in outcome.err and not model.exists()
