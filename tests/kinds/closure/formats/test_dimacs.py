import pytest

from hwnet.base.errors import HwnetWarning, InputError
from hwnet.kinds import formats
from hwnet.kinds.closure.definition.rules import Rules


def test_horn_clauses_are_rules(read):
    text = "c 3 clauses?\nc 1 big owl\nc 2$ bird\nc 3 frog\n"
    text += "p cnf 4 4\n-1 2 0 -2\n-3 0\n4 0\n1 -1 2 0\n%\n0"
    expected = Rules([("big owl", "bird"), (["bird", "frog"], False), ([], "4")])
    assert read("a.cnf", text) == expected


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("1 0", 1, "p cnf"),
        ("p cnf 2 1\n-3 0", 2, "from 1 to 2"),
        ("p cnf 2 2\n1 0", 1, "there are 1"),
        ("p cnf 2 1\n1 0\n2 0", 3, "more clauses"),
        ("p cnf 2 1\n1\n2 0", 2, "--drop-non-horn"),
        ("c 1 a\nc 2 a\np cnf 2 0", 2, "two attributes are named 'a'"),
        ("p cnf 2000000000 1\n1 0", 1, "limit"),
    ],
)
def test_faults_name_their_line(refusal, text, line, message):
    error = refusal("a.dimacs", text)
    assert error.line == line
    assert message in error.cause


def test_berkeleydb(data):
    path = data / "rules/berkeleydb.dimacs"
    with pytest.raises(InputError, match=r"3 clauses are not Horn clauses \(lines 163, 173, 253\)"):
        formats.read(path)
    with pytest.warns(HwnetWarning, match="3 clauses"):
        rules = formats.read(path, drop_non_horn=True)
    assert len(rules.rules) == 414
    assert "Logging" in rules.closure(["LoggingFiner"]).attributes


@pytest.mark.parametrize(
    ("comments", "names"),
    [
        ("3 variables", "1|2|3"),
        ("2 Clauses|3 Variables", "1|2|3"),
        ("3 vars, 0 clauses", "1|2|3"),
        ("2 pigeons in a hole", "1|2|3"),
        ("3 variables|1 a|2 b", "a|b|3"),
        ("1 a|2 b|3 c|3 variables|2 of them are free", "a|b|c"),
        ("1 loops|2 variables|3 big owl", "loops|variables|big owl"),
        ("2 owl", "1|owl|3"),
    ],
)
def test_prose_that_starts_with_a_number_is_no_name(read, comments, names):
    text = "".join(f"c {comment}\n" for comment in comments.split("|")) + "p cnf 3 0"
    assert read("a.cnf", text).attributes == tuple(names.split("|"))
