"""What has a meaning, but not the one that its author had in mind."""

import json
import re

import pytest

import hwnet
from hwnet.kinds.logic.reasoning.program_check import Examination
from hwnet.kinds.registry import kind_of
from hwnet.toolchain.programs import TimeLimitError

HEAD = "input start, stop, hot\ninput level: u8, tilt: s4\noutput y\n"
INTERLOCK = "input start, door\noutput valve\nstart -> valve\nnever door and valve\n"


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("(start or y) and not stop -> y", "`recursive y`"),
        ("level > 80 or (y and level > 70) -> y", "is no latch"),
        ("start -> y\ny and not stop -> held\nheld -> y\nrecursive y", "`recursive held`"),
        ("start -> y\nrecursive yy", "no rule concludes 'yy'"),
        ("start -> y, ready\nhot -> redy\nready -> y", "did you mean 'ready'?"),
        ("start -> y\nhot -> p\np -> q", "q is no output, and nothing reads it"),
        ("start -> y\nhot or q -> p\np -> q\nrecursive p, q", "no output or property depends"),
        ("level > 300 -> y", "level takes 0 to 255"),
        ("level < 0 or hot -> y", "`level < 0` is the same for every input"),
        ("level < 300 -> y", "level takes 0 to 255"),
        ("not level <= 255 -> y", "level takes 0 to 255"),
        ("tilt in 8..20 -> y", "tilt takes -8 to 7"),
        ("2*level == 7 -> y", "a multiple of 2"),
        ("level > level -> y", "no input changes it"),
        ("start -> y\nnever y and level == 256", "level takes 0 to 255"),
        ("input p1, p2: u12\np1 > p2 -> y", "declare `p1: u12`, or `p1: u1`"),
        ("input p1, p2, p3: u12\np1 + p3 > 9 -> y", "declare `p1: u12`"),
        ("input p1, p2: u12\np1 > 100 -> y", "declare `p1: u12`"),
        ("input p1: u12, p2\np1 > p2 -> y", "declare `p2: u12`"),
    ],
)
def test_a_slip_in_a_program_is_refused(rules, words):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        hwnet.parse_logic(HEAD + rules)
    assert caught.value.line > 3


@pytest.mark.parametrize(
    ("rules", "given"),
    [
        ("recursive y\n(start or y) and not stop -> y", {"start": 1}),
        ("input p1: u1, p2: u12\np1 > p2 -> y", {"p1": 1}),
        ("input p1, p2: u12\np1 and p2 < 5 -> y", {"p1": 1}),
        ("input recursive\nrecursive and not hot -> y", {"recursive": 1}),
        ("recursive: start -> recursive\nrecursive -> y", {"start": 1}),
        ("start -> y\nhot and y -> hazard\nnever hazard", {"start": 1}),
    ],
)
def test_what_says_that_it_is_meant_is_read(rules, given):
    program = hwnet.parse_logic(HEAD + rules)
    assert [hwnet.run(program, query).outputs["y"] for query in ({}, given)] == [0, 1]


def test_a_comparison_that_restates_a_type_is_only_named():
    with pytest.warns(hwnet.HwnetWarning, match="4:1: `level >= 0` is the same"):
        hwnet.parse_logic(HEAD + "level >= 0 and level < 9 -> y")


@pytest.mark.parametrize("flags", [(), ("--no-verify",)])
def test_a_broken_property_stops_the_build(cli, tmp_path, flags):
    (tmp_path / "a.logic").write_text(INTERLOCK)
    outcome = cli("build", tmp_path / "a.logic", "-o", tmp_path / "out", *flags)
    assert outcome.status == 1 and "a.logic:4: `never door and valve` is refuted" in outcome.err
    assert "start=1 door=1" in outcome.err and not (tmp_path / "out").exists()
    with pytest.raises(hwnet.HwnetError, match="start=1 door=1"):
        hwnet.build(hwnet.parse_logic(INTERLOCK), tmp_path / "out", verify=not flags)


def test_an_undecided_property_stops_the_build(cli, tmp_path, examples):
    out = tmp_path / "out"
    options = ["--time-limit", "1e-9", "--no-verify"]
    outcome = cli("build", examples / "interlock.logic", "-o", out, *options)
    assert outcome.status == 3 and "--time-limit" in outcome.err and not out.exists()


def test_a_time_limit_in_the_middle_of_a_property_stops_the_build(tmp_path, monkeypatch):
    def out_of_time(*_):
        raise TimeLimitError("no verdict")

    monkeypatch.setattr(Examination, "breach", out_of_time)
    with pytest.raises(hwnet.ToolError, match="`never door and valve` is undecided"):
        hwnet.build(hwnet.parse_logic(INTERLOCK), tmp_path, verify=False)


def test_a_table_given_as_an_input_is_told_its_flag(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.logic").write_text(INTERLOCK)
    ran = cli("run", "a.logic", "log.csv")
    assert ran.status == 2 and "write --table log.csv" in ran.err
    assert "there is no input 'log'" in cli("run", "a.logic", "log").err


def test_an_unread_input_is_named_and_no_property_is_no_proof(cli, tmp_path):
    path = tmp_path / "a.logic"
    path.write_text("input start\ninput estop\noutput y\nstart -> y\n")
    built, checked = cli("build", path, "-o", tmp_path / "out", "--no-verify"), cli("check", path)
    assert (built.status, checked.status) == (0, 2)
    assert all("a.logic:2: nothing reads the input estop" in o.err for o in (built, checked))
    assert json.loads(cli("check", path, "--json").out)["verdict"] == "nothing to check"
    assert not hwnet.check(path)


@pytest.mark.parametrize(("slack", "verdict"), [(2, "proved"), (10**9, "refuted")])
def test_sums_are_decided_by_arithmetic(slack, verdict):
    """At this width, SAT alone would not get through the adders."""
    first, second = 13 * 2**29 + 7 * 2**20 - 1, 11 * 2**29 + 5 * 2**21 - 1
    program = hwnet.parse_logic(
        "input a: u32, b: u32, c: u32, d: u32\noutput y\n"
        f"13*a + 7*b > {first} and 11*c + 5*d > {second} -> y\n"
        f"always not y or 13*a + 7*b + 11*c + 5*d >= {first + second + slack}"
    )
    assert hwnet.check(program).verdict == verdict


@pytest.mark.parametrize(
    ("hot", "cold"), [("TRUE", "FALSE"), ("yes", "No"), ("ON", "off"), ("True", "0")]
)
def test_true_is_1_in_the_core_and_in_its_stored_source(tmp_path, hot, cold):
    table = hwnet.parse_table(f"t:u8,fan:out\n80..255,{hot}\n*,{cold}")
    hwnet.build(table, tmp_path, verify=hot == "TRUE")
    assert hwnet.load(tmp_path / "core.hwnet").run([[90], [20]])["fan"].tolist() == [1, 0]
    assert hwnet.diff(table, tmp_path / "core.source.csv", first_match=True)


def test_a_workbooks_booleans_are_1_and_0_and_convert_says_how_to_read_it(cli, tmp_path):
    from openpyxl import Workbook

    book, path, out = Workbook(), tmp_path / "fan.xlsx", tmp_path / "fan.csv"
    for row in (["t:u8", "fan:out"], ["80..255", True], ["*", False]):
        book.active.append(row)
    book.save(path)
    assert hwnet.run(path, {"t": 90}, first_match=True).outputs["fan"] == 1
    assert "add --first-match" in cli("convert", path, out).err
    assert cli("convert", path, out, "--first-match").status == 0
    assert out.read_text() == "t:u8,fan:out\n80..255,1\n*,0\n"


def test_a_truth_table_does_not_pass_for_a_context(tmp_path):
    (tmp_path / "and.csv").write_text("a:u1,b:u1,y:out\n1,1,1\n0,1,0\n")
    with pytest.raises(hwnet.InputError, match="add --first-match"):
        hwnet.read(tmp_path / "and.csv")


def test_words_need_codes_and_then_keep_them(tmp_path):
    rows = "\n80,permit\n22,deny\n*,deny"
    with pytest.raises(hwnet.InputError, match=r"`action:out:permit=0\|deny=1`") as caught:
        hwnet.build(hwnet.parse_table(f"p:u16,action:out{rows}"), tmp_path / "out")
    assert not (tmp_path / "out").exists()
    heading = re.search("`(.*)`", str(caught.value))[1]
    edited = hwnet.parse_table(f"p:u16,{heading}\n80,deny\n*,Permit")
    assert [hwnet.run(edited, {"p": p}).outputs["action"] for p in (80, 22)] == [1, 0]


@pytest.mark.parametrize("heading", ["action:out", "action:out:permit=0|deny=1"])
def test_no_match_is_not_taken_for_a_word(tmp_path, heading):
    table = hwnet.parse_table(f"p:u5,{heading}\n0..22,permit\n24..31,deny")
    with pytest.raises(hwnet.InputError, match="the table does not cover p=23"):
        hwnet.build(table, tmp_path)


def test_a_word_is_stored_as_text_and_not_as_a_formula(tmp_path):
    table = hwnet.parse_table("p:u1,action:out\n0,=go()\n1,@no")
    _, stored = kind_of(table).stored(table)
    assert stored.decode().endswith("0,'=go()\n1,'@no\n")


def test_codes_may_leave_gaps_and_words_stay_text(tmp_path):
    table = hwnet.parse_table("p:u5,action:out:=go()=1|@no=5\n1,=go()\n2,@no")
    built = hwnet.build(table, tmp_path, emit="c")
    assert built.manifest["words"] == {"action": ["", "=go()", "", "", "", "@no"]}
    assert built.verification.verdict == "pass"
    assert (tmp_path / "core.source.csv").read_text().endswith("1,'=go()\n2,'@no\n")
    assert re.findall(r"_IS_\w* (\d+)", (tmp_path / "core.h").read_text()) == ["1", "5"]


def test_a_later_property_stops_the_build_too(tmp_path):
    program = hwnet.parse_logic(INTERLOCK.replace("never", "always valve or not start\nnever"))
    with pytest.raises(hwnet.HwnetError, match="`never door and valve` is refuted"):
        hwnet.build(program, tmp_path, verify=False)


def test_no_match_is_not_taken_for_a_word_of_a_later_column(tmp_path):
    table = hwnet.parse_table("p:u2,n:out,action:out:permit=0|deny=1\n0..1,2,permit\n3,3,deny")
    with pytest.raises(hwnet.InputError, match="the table does not cover p=2"):
        hwnet.build(table, tmp_path)
