"""Programs and tables as people type them, rightly and wrongly."""

import random
import re

import pytest

import hwnet

HEAD = "input door, t1, level: u8\noutput y\n"


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("dor -> y", 1, "did you mean 'door'?"),
        ("door -> y, t1", 12, "'t1' is an input"),
        ("level -> y", 1, "level != 0"),
        ("door & t1 -> y", 6, "write `and`"),
        ("!door -> y", 1, "write `not`"),
        ("door AND t1 -> y", 6, "did you mean 'and'?"),
        ("NOT door -> y", 5, "did you mean 'not'?"),
        ("at_least(2, door, t1) -> y", 9, "did you mean 'atleast'?"),
        ("door, t1 -> y", 5, "expected `and`, `or` or `->`, not ','"),
        ("door", 5, "`->`, not the end of the line"),
        ("level = 3 -> y", 7, "`==`"),
        ("1 < level < 5 -> y", 11, "do not chain"),
        ("level > 2.5.1 -> y", 9, "not a number"),
        ("level in 5..1 -> y", 10, "empty"),
        ("level in 1..t1 -> y", 13, "fixed ends"),
        ("level * t1 > 1 -> y", 9, "only by a number"),
        ("y + 1 > 1 -> y", 1, "not an input"),
        ("(door or t1) > 0 -> y", 2, "not a number"),
        ("level + 1 -> y", 1, "not a condition"),
        ("atleast(3, door, t1) -> y", 9, "from 0 to 2"),
        ("atleast(door, t1) -> y", 9, "starts with a count"),
        ("(door or t1 -> y", 1, "never closed"),
        ('"door -> y', 1, "never closed"),
        ("door -> false", 9, "never CONDITION"),
        ("input always", 7, '"always"'),
        ("input door", 7, "in line 1"),
        ("input n: u65", 10, "from 1 to 64"),
        ("input n: uint8_t", 10, "did you mean u8?"),
        ("output z: u8", 11, "one bit"),
        ("output valve\ndoor -> y, valv", 8, "did you mean 'valv'?"),
        ("a: not y -> y", 1, "not y -> y"),
        ("atmost(1, door, p) -> y\ny -> q\nq -> p", 1, "not p -> y -> q -> p"),
        ("door -> y // why", 11, "`#`"),
    ],
)
def test_an_error_has_its_place_and_its_cure(line, column, words):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        hwnet.parse_logic(HEAD + line)
    assert (caught.value.line, caught.value.column) == (3, column)


def test_a_label_is_used_once():
    with pytest.raises(hwnet.InputError, match="4:1: 'r' is a label already, in line 3"):
        hwnet.parse_logic(HEAD + "r: door -> y\nr: t1 -> y")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 100_000 + "door",
        "not " * 3_000 + "door -> y",
        "level > " + "- " * 3_000 + "1 -> y",
        "level > " + "9" * 100_000 + " -> y",
        "level" + " * 65536" * 5 + " > 1 -> y",
        "#" * 1_000_001,
        "door -> y\ndoor -> " + "n" * 201,
        "input " + ", ".join(f"n{i}: u64" for i in range(256)),
        "".join(f"p{i} -> y, p{(i + 1) % 300}\n" for i in range(300)),
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(hwnet.LimitError, match="exceed the limit"):
        hwnet.parse_logic(HEAD + text)


def test_statements_go_on_over_lines_and_any_name_can_be_quoted():
    program = hwnet.parse_logic(
        '\ufeffinput "door open", "input",\r\n  tür # comment\r\noutput wire\r\n'
        '"r 1": ("door open" # the front one\r\n  or "input")\r\n\tand tu\u0308r ->\r\n wire'
    )
    assert [str(rule) for rule in program.rules] == [
        'r 1 (line 4): ("door open" or "input") and tür -> wire'
    ]
    assert hwnet.run(program, {"input": 1, "tür": True}).fired == ["r 1"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("port,action:out\n1,a", (1, 1), "port:u8,action:out"),
        ("port:u8,action:output\n1,a", (1, 2), "did you mean 'out'?"),
        ("port:u8,rule:out\n1,a", (1, 2), "rename"),
        ("port:u8,port:out\n1,a", (1, 2), "two columns"),
        ("port:u8,a:out\n", (1, None), "no row"),
        ("port:u8,a:out\n256,a", (2, 1), "0 to 255"),
        ("port:u8,a:out\n5-9,a", (2, 1), "LO..HI"),
        ("port:u8,a:out\n9..5,a", (2, 1), "empty"),
        ("port:u8,a:out\n1|,a", (2, 1), "lacks a value"),
        ("port:u16,a:out\n1.000,a", (2, 1), "whole number"),
        ("ip:ipv4,a:out\n10.0.0.1/8,a", (2, 1), "write 10.0.0.0/8"),
        ("ip:ipv4,a:out\n10.0.0.0/33,a", (2, 1), "/32"),
        ("ip:ipv4,a:out\n10.0.0.256,a", (2, 1), "not an address"),
        ("port:u8,a:out\n1,a\n2,", (3, 2), "every row"),
        ("port:u8,a:out\n1,7\n2,l0", (3, 2), "both words and numbers"),
        ("port:u8,a:out\n1,1E+03", (2, 2), "not a whole number"),
        ("port:u8,a:out\n1,2.5", (2, 2), "not a whole number"),
        ("Ports,Result\n22,deny\nport:u8,a:out\n1,a", (2, None), "above the headings"),
        ("port:u8,a:out\n1,deny\n2,Deny", (3, 2), "differ only in case"),
        ("port:u8,a:out:deny=0|permit=1\n1,permt", (2, 2), "did you mean 'permit'?"),
        ("port:u8,a:out:deny=0|permit=0\n1,deny", (1, 2), "the same code"),
        ("port:u8,a:out:deny=0|deny=1\n1,deny", (1, 2), "each word once"),
        ("port:u8,a:out:deny=0|permit\n1,deny", (1, 2), "every word a code"),
        ("port:u8,a:out:deny=-1\n1,deny", (1, 2), "from 0 up"),
    ],
)
def test_a_table_error_has_its_line_and_cell(text, place, words):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        hwnet.parse_table(text)
    assert (caught.value.line, caught.value.column) == place


def test_a_table_as_a_spreadsheet_saves_it():
    clean = hwnet.parse_table("port:u16,action:out\n22|23,deny\n80,permit")
    saved = hwnet.parse_table(
        'Ports\r\n\r\n"port : U16";action:OUT;\r\n23 | 22; deny ;\r\n80.0;permit;\r\n;;'
    )
    assert hwnet.diff(clean, saved).verdict == "same"
    assert hwnet.run(hwnet.parse_table("port:u8\n1|2\n3|4"), {"port": 4}).outputs["rule"] == 1


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
@pytest.mark.parametrize(
    ("name", "parse"), [("interlock.logic", hwnet.parse_logic), ("firewall.csv", hwnet.parse_table)]
)
def test_fuzzed_text_is_read_and_runs_or_is_refused_in_one_line(examples, name, parse):
    draw, outcomes = random.Random(0), []
    lines = (examples / name).read_text("utf-8").splitlines(keepends=True)
    if parse is hwnet.parse_logic:
        lines = [
            "input door, t1: u1, level: u8\noutput y\n",
            "r: atleast(1, door, not t1) or 2*level - t1 in -3..0x9 -> y, p\n",
            'never "p"',
        ]
    pieces = re.findall(r"\w+|\s+|->|\.\.|.", "".join(lines))
    strange = [*'()"\\#:,*|/-+<=>.\n\t\0é²٣\u2028\ud800', "not", "true", "in", "99" * 30, "input"]
    for _ in range(1500):
        text = list(pieces)
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(text))
            text[at : at + draw.randint(0, 2)] = draw.choices(
                pieces + strange, k=draw.randint(0, 2)
            )
        try:
            outcomes.append(bool(hwnet.run(parse("".join(text)), explain=True).explanation))
        except hwnet.InputError as error:
            assert "\n" not in str(error) and str(error).startswith("<text>")
            outcomes.append(False)
    assert 50 < sum(outcomes) < 1450
