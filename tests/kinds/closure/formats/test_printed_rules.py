import pytest

from hwnet.base.errors import HwnetWarning
from hwnet.kinds.closure.definition.rules import Rules

pytestmark = pytest.mark.filterwarnings("error")

TWO = Rules([(["a", "b"], "c"), ([], ["d", "a"])])


@pytest.mark.parametrize("name", ["a.rules", "a.txt"])
@pytest.mark.parametrize(
    "text", ["1 < 3 > a b ==> c;", "Rule 1: {a, b} -> {c}", '(#{"a" "b"} ⟶ #{"c"})']
)
def test_three_programs_print_the_same_rule(read, name, text):
    assert read(name, text) == Rules([(["a", "b"], "c")])


@pytest.mark.parametrize(
    "text",
    [
        "1 < 0 > a b ==> c;\r\n\r\n2 < 9 > { } ==> d a;\r\n",
        "1 < 3 > a b =[100%]=> < 3 > c;\n2 < 9 > { } =[100%]=> < 9 > d a;",
        "Implication set with 2 implications.\nRule 1: {a,\n  b} ->\n  {c}\nRule 2: {}\n -> {d, a}",
        "#> Implication set with 2 implications.\n#> Rule 1: {a, b} -> {c}\n#> Rule 2: {} -> {d,a}",
        "# typed\n{a,b} -> {c [1]}\n{} -> {d, a}\n",
        "((#{a b} ⟶ #{c}) (#{} ⟶ #{d a}))",
        '#{(#{:a :b}  ==>  #{:c})\n  (#{}\n ⟶ #{"d", "a"})} ; done',
    ],
)
def test_forms(read, text):
    assert read("a.txt", text) == TWO


def test_names_with_punctuation(read):
    assert read("a.txt", "Rule 1: {x is (1, 2], a = 1} -> {c}").attributes[0] == "x is (1, 2]"
    assert read("a.txt", '(#{"a} \\"b" [x 1]} ⟶ #{2})').attributes == ('a} "b', "[x 1]", "2")


def test_conexp_names_with_spaces(read, refusal):
    text = "1 < 3 > can fly ==> bird;\n2 < 1 > owl ==> can fly;\n"
    with pytest.warns(HwnetWarning, match="'can fly' is read as two attributes"):
        read("a.txt", text)
    expected = Rules([("can fly", "bird"), ("owl", "can fly")], ["owl", "bird", "can fly"])
    assert read("a.txt", "attributes: owl, bird, can fly\n" + text) == expected
    assert "attributes:" in refusal("a.txt", "1 < 3 > can fly ==> can move;").cause


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("1 < 3 > a ==> c;\n2 < 4 > b =[75%]=> < 3 > c;", 2, "below 100%"),
        ("1 < 1000 > b =[100%]=> < 999 > c;", 1, "below 100%"),
        ("1 < 3 > a ==> c;\n2 < 4 > b ==> c", 2, "expected a rule"),
        ("\nRule 1: {a} -> {c}\nRule 2: {a [0.5]} -> {c}", 3, "fuzzy"),
        ("Implication set with 2 implications.\nRule 1: {a} -> {c}", 1, "there are 1"),
        ("Rule 1: {a} -> {c}\nRule 2: {a} -> {c", 2, "expected a rule"),
        ("(#{a} ⟶ #{b})\n\n(#{a} ⟶ #{b)", 3, "expected a rule"),
        ("attributes: a, bird\n(#{a} ⟶ #{brid})", 2, "did you mean 'bird'"),
    ],
)
def test_faults_name_their_line(refusal, text, line, message):
    error = refusal("a.txt", text)
    assert error.line == line
    assert message in error.cause
