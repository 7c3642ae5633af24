"""Decision tables, and tables of queries for them, as people keep them."""

import csv
import datetime
import io
import re

import openpyxl
import pytest

import hwnet
from tests.kinds.closure.formats.test_stored_tables import open_document

pytestmark = pytest.mark.filterwarnings("error")

HEADER = ["temp:s12*0.5", "load:u7", "zone:DE|EU", "manual:bool", "fan:out:u4*0.25", "why:note"]
ROWS = [
    [">=80.5", "-", "DE", "false", "1.25", "hot"],
    ["-12.5", "100", "DE", "true", "0.5", "cold; full"],
    ["-", "<=40", "EU", "-", "0", ""],
]
CLEAN = "\n".join(map(",".join, [HEADER, *ROWS]))


def delimited(rows, separator=",", **options):
    csv.writer(text := io.StringIO(), delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def with_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def workbook(rows, merges=(), **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def meaning(table):
    return table.inputs, table.outputs, [(row.cells, row.results) for row in table.rows]


TYPED_CELLS = [
    [None, "Fans, rev: a|b"],
    [None, "Inputs", None, None, None, "Outputs"],
    [None, *HEADER],
    [],
    [None, ">=80.5", None, "DE", False, 1.25, "hot"],
    [None, -12.5, 1, None, True, 0.5],
    [None, "-", "<=40%", "EU", None, 0],
]
MERGES = "B1:G1", "B2:E2", "D5:D6", *(f"{column}3:{column}4" for column in "BCDEFG")
VARIANTS = {
    "tabs.tsv": delimited([HEADER, *ROWS], "\t"),
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "commas.csv": delimited(with_commas([HEADER, *ROWS]), ";"),
    "quoted_commas.csv": delimited([HEADER, *with_commas(ROWS)]),
    "bars.csv": delimited([HEADER, *ROWS], "|"),
    "stated.csv": "\ufeffsep=;\r\n" + delimited([HEADER, *ROWS], ";", quoting=csv.QUOTE_ALL),
    "title.csv": f"Fans, rev: a|b\n\n{CLEAN}\n,,,,,\n",
    "padded.csv": CLEAN.replace(",", " , "),
    "pages.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "percent.csv": CLEAN.replace("100", "100 %")
    .replace("40", "40%")
    .replace("1.25", "125%")
    .replace(",0.5", ",50%"),
    "text.xlsx": workbook([HEADER, *ROWS]),
    "typed.xlsx": workbook(TYPED_CELLS, MERGES, C6="0%", F5='0.00"%"'),
    "own_format.xlsx": workbook(TYPED_CELLS, MERGES, C6="0.0\\ %", F5="0%", F6="0.00%"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_every_ordinary_variant_is_the_same_table(read, name):
    table = read(name, VARIANTS[name], first_match=True)
    assert meaning(table) == meaning(hwnet.parse_table(table.text))
    assert meaning(table) == meaning(hwnet.parse_table(CLEAN))


@pytest.mark.parametrize(
    "cell", [datetime.date(2025, 1, 5), datetime.time(1, 5), "5-Jan", "01. Mai", "1/5/2025"]
)
@pytest.mark.parametrize("heading", ["n:u8", "n:out:u8*0.1"])
def test_a_cell_that_became_a_date_is_refused_with_its_place(refusal, heading, cell):
    content = workbook([[None, "x:u8", heading], [None, 1, cell]])
    error = refusal("t.xlsx", content, first_match=True)
    assert (error.line, error.column, "is a date" in error.cause) == (2, 3, True)


def test_a_percentage_in_an_open_document(read):
    cell = ' office:value-type="percentage" office:value="1">'
    table = read("t.ods", open_document([["load:u7", "y:out"], [cell, 1]]), first_match=True)
    assert table.rows[0].cells == (((100, 100),),)


def test_an_empty_workbook(refusal):
    assert refusal("t.xlsx", b"", first_match=True).cause == "the file is empty"


def test_a_percentage_that_the_type_leaves_in_doubt(read, refusal):
    def content(name):
        return workbook([[f"{name}:u10*0.1", "y:out"], [0.8, 1]], A2="0%")

    assert "could be 100 or 1" in refusal("t.xlsx", content("load"), first_match=True).cause
    assert read("t.xlsx", content("load %"), first_match=True).rows[0].cells == (((800, 800),),)


@pytest.mark.parametrize(
    ("text", "proposal"),
    [
        (
            'Rules\n\nport,src,ok,action,note\n>255,10.0.0.0/8,yes,deny,x\n"22,23",-,NO,Let in,\n',
            "port:u16,src:ipv4,ok:bool,action:out:deny=1|Let in=2,note:note",
        ),
        (
            "temp;zone;fan\n<-2,5;DE|eu;0,75\n[1..10);not(EU);1\n",
            "temp:s8*0.1;zone:DE|EU;fan:out:u8*0.01",
        ),
        (
            "size|action|on|why\n10mm|a|yes|x\n20mm|b|0|y\n",
            '"size:10mm|20mm"|"action:out:a=1|b=2"|on:out:bool|why:note',
        ),
        ("port;y\n22,23;on\n-;off\n", None),
        (
            ',a:u4,kind,y:out,z,\n1,<3,"""a:b""",1,5,\n2,-,-,2,-6,\n',
            'column 1:note,a:u4,"kind:""a:b""=1",y:out,z:out:s8,',
        ),
        ("n\tload\ty\n<0\t>=80%\ttrue\n", "n:s8\tload:u8\ty:out:bool"),
    ],
)
def test_the_proposed_header_works_when_pasted(refusal, saved, tmp_path, text, proposal):
    error = refusal("t.csv", text, first_match=True)
    lines = text.split("\n")
    lines[error.line - 1] = re.search("`(.*)`$", error.cause)[1]
    if proposal is None:
        assert re.search("mend line 2 .*could part a list", error.cause)
    else:
        assert lines[error.line - 1] == proposal
        hwnet.compile(saved("t.csv", "\n".join(lines)), first_match=True)


QUERIES = [
    ["temp", "load", "zone", "manual"],
    ["80.5", "3", "DE", "no"],
    ["-12.5", "100", "de", "1"],
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", delimited(QUERIES)),
        ("q.csv", "Trials\n\n" + delimited(with_commas(QUERIES), ";")),
        ("q.csv", delimited([HEADER, *([*row, "", ""] for row in QUERIES[1:])])),
        ("q.csv", delimited(QUERIES).replace("100", "100%").replace("temp", "Temp")),
        (
            "q.xlsx",
            workbook(
                [QUERIES[0], [80.5, 0.03, "DE", False], [-12.5, 1, "DE", True]], B2="0%", B3="0%"
            ),
        ),
    ],
    ids=["clean", "commas", "typed headings", "percent", "workbook"],
)
def test_queries_as_people_save_them(saved, name, content):
    answers = hwnet.run(hwnet.parse_table(CLEAN), table=saved(name, content))
    assert answers.trace["fan"] == [1.25, 0.5]
