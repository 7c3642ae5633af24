"""`diff` says "same" only if the new source can stand in for the old."""

import json

import pytest

import hwnet

OLD = """input start, door
input level: u8
output valve, alarm
start and not door -> valve
level > 200 -> alarm
door and valve -> hazard
never hazard
always not alarm or level > 100
"""


def edited(*pairs):
    text = OLD
    for before, after in pairs:
        assert before in text
        text = text.replace(before, after)
    return hwnet.parse_logic(text)


def test_an_assumption_of_one_side_hides_nothing():
    bypass = ("u8\n", "u8, bypass\nassume not bypass\n"), ("not door ->", "(not door or bypass) ->")
    for sides in ((edited(), edited(*bypass)), (edited(*bypass), edited())):
        found = hwnet.diff(*sides).counterexample["input"]
        assert found == {"start": 1, "door": 1, "level": 0, "bypass": 1}
    low = "u8\n", "u8\nassume level < 150\n"
    assert hwnet.diff(edited(low), edited(low, ("200", "210")))
    assert not hwnet.diff(edited(low), edited(("u8\n", "u8\nassume level > 150\n"), ("200", "210")))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("always not alarm or level > 100\n", ""), "`always not alarm or level > 100` is lost"),
        (("level > 100", "level > 50"), "is lost"),
        (("door and valve ->", "door and valve and alarm ->"), "`never hazard` is lost"),
        (("start, door", "door, start"), "'start' was a u1 at bit 0 and is a u1 at bit 1"),
        (("valve, alarm", "alarm, valve"), "the output 'valve' was"),
        (("input start", "input spare, start"), "'level' was a u8 at bit 2 and is a u8 at bit 3"),
        (("u8", "u12"), "is a u12"),
    ],
)
def test_a_difference_that_no_input_shows(cli, tmp_path, edit, words):
    old, new = tmp_path / "old.logic", tmp_path / "new.logic"
    old.write_text(OLD)
    new.write_text(edited(edit).text)
    outcome = cli("diff", old, new)
    assert outcome.status == 1 and words in outcome.out
    by_name = json.loads(cli("diff", old, new, "--by-name", "--json").out)
    assert by_name["verdict"] == ("different" if "lost" in words else "same")


@pytest.mark.parametrize(
    "edit",
    [
        ("level > 100", "level >= 150"),
        ("always not alarm or level > 100", "named: never alarm and level <= 100"),
        ("hazard", "danger"),
        ("never hazard", "never hazard\nnever valve and not start"),
        ("u8", "u8, spare"),
    ],
)
def test_a_property_may_be_reworded_or_tightened_and_an_input_appended(edit):
    assert hwnet.diff(edited(), edited(edit))


def test_fields_and_codes_of_other_sources_keep_their_places(tmp_path, examples):
    def table(header, rows="1,*,go,7\n*,*,halt,7"):
        return hwnet.parse_table(f"{header},queue:out\n{rows}")

    def boxes(classes, features):
        regions = {"low": [{"p": (0, 2)}], "high": [{"p": (3, 7)}]}
        ordered = {name: regions[name] for name in classes}
        return hwnet.Classifier.from_boxes(ordered, bits=3, features=features)

    old = table("a:u2,b:u2,act:out:go=0|halt=1")
    pairs = [
        (old, table("b:u2,a:u2,act:out:go=0|halt=1", "*,1,go,7\n*,*,halt,7")),
        (old, table("a:u2,b:u2,act:out:go=0|halt=1|log=2")),
        (hwnet.Rules([("a", "b")], ["a", "b"]), hwnet.Rules([("a", "b")], ["b", "a"])),
        (boxes(["low", "high"], "pq"), boxes(["low", "high"], "qp")),
        (boxes(["low", "high"], "pq"), boxes(["high", "low"], "pq")),
    ]
    for before, after in pairs:
        assert "--by-name" in hwnet.diff(before, after).reason
        assert hwnet.diff(before, after, by_name=True)
    context = examples / "shapes.cxt"
    hwnet.convert(context, tmp_path / "basis.rules")
    assert hwnet.diff(context, tmp_path / "basis.rules")
