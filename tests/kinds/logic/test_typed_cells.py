"""Types and cells as engineers write them."""

import json
import re
import shlex

import pytest

import hwnet

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

TARIFF = """\
region:DE|EU|US,kg:u8*0.5,express:bool,price:out:u12*0.01,lane:out:air|road,why:note
"not(DE,EU)",-,TRUE,19.9,air,<b>by plane</b>
DE,<=2.5,any,4.5,road,
,,,,,a row that is only a remark
EU|DE,(2.5..30],no,9.99,Road,
-,-,-,40,air,all else
"""


def table(kind, *cells, separator=","):
    rows = ['"' + cell.replace('"', '""') + f'"{separator}1' for cell in cells]
    return hwnet.parse_table("\n".join([f"x:{kind}{separator}y:out", *rows]))


def raw_cell(*arguments, **options):
    read = table(*arguments, **options)
    assert hwnet.parse_table(read.text).rows[0].cells == read.rows[0].cells
    return list(read.rows[0].cells[0])


@pytest.mark.parametrize(
    ("kind", "cell", "ranges"),
    [
        ("u8", "22,23", [(22, 23)]),
        ("u16", "80,443", [(80, 80), (443, 443)]),
        ("u8", "1,5..7", [(1, 1), (5, 7)]),
        ("u8", "<10,>20", [(0, 9), (21, 255)]),
        ("u8", "not(22,23)", [(0, 21), (24, 255)]),
        ("u8", ">1.5", [(2, 255)]),
        ("u8", "[0..256)", [(0, 255)]),
        ("u8*0.1", "]1..10[", [(11, 99)]),
        ("u8*0.1", "0.3", [(3, 3)]),
        ("u8*0.1", "1.5,2.5", [(15, 15), (25, 25)]),
        ("u8*0.1", "1, 5", [(10, 10), (50, 50)]),
        ("u8*0.1", "[0,5..2,5]", [(5, 25)]),
        ("u8*-0.5+100", "> 99", [(0, 1)]),
        ("P|R|1|2", "2", [(3, 3)]),
        ("set|not set|any", "not set", [(1, 1)]),
        ("set|not set|any", '"any"', [(2, 2)]),
        ("a|b|c", "!B", [(0, 0), (2, 3)]),
        ("ipv4", "!128.0.0.0/1", [(0, 2**31 - 1)]),
    ],
)
def test_what_a_cell_fits(kind, cell, ranges):
    assert raw_cell(kind, cell) == ranges


def test_other_cells_and_the_separator_show_a_decimal_comma():
    assert raw_cell("u8*0.1", "1,5", "<20,5", separator=";") == [(15, 15)]
    assert raw_cell("u8*0,1", ">=12,5", separator=";") == [(125, 255)]
    assert raw_cell("u8", "22,23", separator=";") == [(22, 23)]
    with pytest.raises(hwnet.InputError, match="could group thousands"):
        table("u16*0.5", ">1.500", separator=";")
    with pytest.raises(hwnet.InputError, match="2:2: the point in"):
        hwnet.parse_table("x:u8;y:out:u16*0.5\n1;1.500\n2;2,5")
    assert raw_cell("u8*0.125", "1.125", separator=";") == [(9, 9)]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("kind", "cell", "words"),
    [
        ("u12*0.1", "12.34", "the nearest are 12.3 and 12.4"),
        ("u12*0.1", "!=12.34", "the nearest are 12.3 and 12.4"),
        ("u12*0.1", "(1.21..1.29)", "in steps of 0.1"),
        ("u12*0.1", "1,5", "write 1|5 for a list, or 1.5 for a decimal"),
        ("u12*0.1", "not(1,5)", "could part a list"),
        ("u16", "1,500", "1500 without grouping"),
        ("u16", ">=1,000", "1000 without grouping"),
        ("u16", ">=1.500", "whole number"),
        ("u8", ">1,5", "could part a list"),
        ("u8", ">255", "fits no value"),
        ("u8", "not(-)", "fits no value"),
        ("u8", "!(1..5)", "in doubt"),
        ("u8", "!22|23", "not(22, 23)"),
        ("u8", "!=22, !=23", "not(22, 23)"),
        ("u8*0.1", "0...5", "no range"),
        ("u8", "[1..5", "whole number"),
        ("DE|EU|US", "EUR", "did you mean 'EU'?"),
        ("DE|EU|US", "1", "which takes DE, EU, US"),
        ("DE|EU|US", ">DE", "no order"),
        ("tcp|udp|any", "any", "also a word"),
        ("DE|EU=5", "DE", "every word a code"),
        ("DE||EU", "DE", "cannot be empty"),
        ("u8*0", "0", "no type"),
    ],
)
def test_a_doubtful_cell_is_refused(kind, cell, words, separator):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        table(kind, cell, separator=separator)
    assert caught.value.column == 1


def test_run_speaks_in_words_and_units():
    tariff = hwnet.parse_table(TARIFF)
    answer = hwnet.run(tariff, "region=eu kg=2,5 express=no")
    assert (answer.outputs["price"], answer.words) == (40, {"lane": "air"})
    assert hwnet.run(tariff, {"region": "EU", "kg": 3.0}).outputs["price"] == 9.99
    # The code 3 is no word, so it is neither DE nor EU.
    assert hwnet.run(tariff, "region=3 express").outputs["price"] == 19.9
    assert hwnet.run(table("s8*0.5-40", "0"), {}).fired == ["line 2"]
    for kind, cell in (("A=1|B=2", "A"), ("u8+100", "100")):
        with pytest.raises(hwnet.InputError, match="x needs a value"):
            hwnet.run(table(kind, cell), {})
    with pytest.raises(hwnet.InputError, match="'3' is no word"):
        hwnet.run(table("P|R|1|2", "P"), "x=3")


def test_coverage_is_judged_on_the_declared_words():
    findings = hwnet.check(table("A=1|B=2|C=5", "A|B", "!A", "-", "not(A,B,C)"))
    assert findings.assumptions == ["assume x in (A, B, C)"]
    assert [(w["kind"], w["line"]) for w in findings.warnings] == [("shadowed", 4), ("shadowed", 5)]
    assert hwnet.check(table("A=1|B=2|C=5", "A|B", "C")).warnings == []
    assert hwnet.check(table("A=1|B=2|C=5", "A|B")).warnings[0]["input"] == {"x": "C"}


@pytest.mark.parametrize(
    ("old", "new", "by_place", "by_name"),
    [
        (("A|B|C", "!A"), ("A|B|C", "B|C"), "same", "same"),
        (("A|B|C", "B"), ("A|C|B", "B"), "different", "same"),
        (("A|B|C", "B"), ("A|C|B", "C"), "different", "different"),
        (("A|B|C", "A"), ("A|B|D", "A"), "different", "same"),
        (("A|B|C", "!A"), ("A|B|C|D", "B|C"), "different", "different"),
        (("u8*0.5", ">10"), ("u8", ">10"), "different", "same"),
        (("u8*0.5", ">10"), ("u8", ">20"), "different", "different"),
        (("u2", "1"), ("A|B|C", "B"), "same", "same"),
    ],
)
def test_a_changed_scale_or_code_is_a_difference(old, new, by_place, by_name):
    sides = table(*old), table(*new)
    assert hwnet.diff(*sides).verdict == by_place
    found = hwnet.diff(*sides, by_name=True)
    assert found.verdict == by_name
    if example := found.counterexample:
        answers = [hwnet.run(side, example["input"]).outputs for side in sides]
        assert answers == [example["old"], example["new"]]


def test_scaled_outputs_are_compared_by_their_values():
    old, new, raw = (
        hwnet.parse_table(f"x:bool,y:out:{kind}\n-,{value}")
        for kind, value in (("u8*0.5", 2), ("u8*0.25", 2), ("u8*0.25", 1))
    )
    assert not hwnet.diff(old, new) and hwnet.diff(old, new, by_name=True)
    assert hwnet.diff(old, raw, by_name=True).counterexample["new"]["y"] == 1
    with pytest.raises(hwnet.InputError, match="no value in common"):
        hwnet.diff(table("u8", "1"), table("u8+0.5", "1.5"), by_name=True)


def test_the_folder_of_a_typed_table_and_a_fault_in_its_core(cli, tmp_path):
    built = hwnet.build(hwnet.parse_table(TARIFF), tmp_path, name="t", emit=["c", "vhdl"])
    assert built.manifest["words"] == {"region": ["DE", "EU", "US"], "lane": ["air", "road"]}
    assert built.manifest["scaled"]["kg"] == {"scale": "0.5", "offset": "0"}
    texts = {path.suffix: path.read_text("utf-8") for path in tmp_path.glob("*.h")}
    sheet, core = ((tmp_path / name).read_text("utf-8") for name in ("t.md", "t.v"))
    assert "#define T_REGION_IS_US 2" in texts[".h"] and "T_IN_KG_SCALE 0.5" in texts[".h"]
    assert '"price" = raw * 0.01' in sheet and "all else" in sheet and "is no word" in sheet
    assert "&lt;b&gt;by plane" in (tmp_path / "report.html").read_text("utf-8")
    proof = hwnet.prove(tmp_path)
    assert proof and any("region in (DE, EU, US)" in each for each in proof.assumptions)

    (tmp_path / "t.v").write_text(re.sub(r"^(assign .*?)kg\[1\]", r"\1kg[2]", core, flags=re.M))
    outcome = cli("prove", tmp_path)
    found = json.loads((tmp_path / "t.prove.json").read_text())["counterexample"]
    assert outcome.status == 1 and found["input"]["region"] in ("DE", "EU")
    command = next(line for line in outcome.out.splitlines() if "hwnet run" in line)
    replayed = json.loads(cli(*shlex.split(command)[1:], "--json").out)
    assert replayed["outputs"] == found["expected"] != found["got"]
