import pytest

from hwnet.kinds.closure.definition.rules import Rules

pytestmark = pytest.mark.filterwarnings("error")


def test_the_whole_syntax(read):
    text = """# a comment
        attributes: monkey, mammal, big bird, 01/02, "size >= 5, adult"  # another
        attributes: "false", not ripe, "a\\"b\\\\c\\n\\u00e9"

        monkey->mammal,01/02
        mammal, big bird -> false
        "size >= 5, adult", not ripe → ⊥
        -> "false"
    """
    names = ["monkey", "mammal", "big bird", "01/02", "size >= 5, adult", "false", "not ripe"]
    assert read("a.rules", text) == Rules(
        [
            ("monkey", ["mammal", "01/02"]),
            (["mammal", "big bird"], False),
            (["size >= 5, adult", "not ripe"], False),
            ([], "false"),
        ],
        [*names, 'a"b\\c\né'],
    )


def test_without_a_declaration_the_order_is_that_of_appearance(read):
    assert read("a.rules", "c, a-b -> -5\nnotary -> c").attributes == ("c", "a-b", "-5", "notary")


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("a, b", 5, "expected '->'"),
        ("a => b", 7, "expected '->'"),
        ("b :- a.", 8, "the premise comes first"),
        ("C# -> a", 2, "quote a name"),
        ("a ->", 5, "expected a conclusion"),
        ("a,, b -> c", 3, "expected a name"),
        ("a, -> c", 4, "expected a name"),
        ("a -> b -> c", 8, "a second arrow"),
        ("a --> b", 3, "the arrow is '->'"),
        ("a <-> b", 3, "an equivalence"),
        ('"a" b -> c', 5, "expected a comma"),
        ('a -> "b', 6, "never closed"),
        ('a -> "b\\d"', 8, "unknown escape"),
        ("false -> a", 1, "can only be concluded"),
        ("a -> FALSE", 6, "write false"),
        ("attributes: a", 1, "before the first rule"),
        *((f"a, {no}b -> c", 4, "a closure only grows") for no in ["not ", *"!¬~-", "\\+ "]),
    ],
)
def test_faults_name_their_line_and_column(refusal, line, column, message):
    error = refusal("a.rules", f"x -> y\n\n{line}\n")
    assert (error.line, error.column) == (3, column)
    assert message in error.cause


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("attributes: monkey, mammal\nmonkey -> mamal", ":2:11: 'mamal' is not among the declared"),
        ("attributes: monkey, mammal\nMonkey -> mammal", "did you mean 'monkey'?"),
        ("attributes: a, b\nnot a -> b", "negation"),
        ("attributes: a, b, a", ":1:19: the attribute 'a' is declared twice"),
        ("attributes: a, false", ":1:16: false is the contradiction"),
        ("# nothing\n", "holds no rules"),
        ("", "empty"),
    ],
)
def test_faults_of_the_whole_file(refusal, text, message):
    assert message in str(refusal("a.rules", text))


@pytest.mark.parametrize(
    "line", ["a & b -> c", "a and b -> c", "a -> b;", "a -> C#", "true -> a", "a\u00a0b -> c"]
)
def test_a_name_that_may_be_a_slip_is_refused(refusal, line):
    error = refusal("a.rules", line)
    assert error.line == 1 and error.column and "quote" in error.cause


def test_names_that_differ_by_a_slip_are_refused_unless_quoted(read, refusal):
    error = refusal("a.rules", "A, a -> b\nowl -> bird\nBIRD -> animal")
    assert error.line == 3 and "'BIRD' and 'bird' would be two names" in error.cause
    assert len(read("a.rules", 'owl -> bird\n"BIRD" -> animal').attributes) == 4


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.rules", "# why\na -> b\n\nb -> false", (2, 4)),
        ("a.rules", "Rule 1: {a} -> {}\nRule 2: {a} ->\n  {b}\nRule 3: {b} -> {c}", (2, 4)),
        ("a.cnf", "p cnf 2 3\n1 -1 0\n-1\n2 0\n-2 0", (3, 5)),
    ],
)
def test_each_rule_knows_its_line(read, name, text, lines):
    rules = read(name, text)
    assert rules.lines == lines
    assert rules == Rules.from_indices(rules.rules, rules.attributes)


@pytest.mark.parametrize(
    ("line", "name", "reading"),
    [
        ("a, b -> trip // two of them", "trip // two of them", "only # starts a comment"),
        ("a -> b /* why */", "b /* why */", "only # starts a comment"),
        ("R1: a, b -> trip", "R1: a", "labels for its rules"),
        ("1. a -> trip", "1. a", "labels for its rules"),
        ("pressure > 3000 -> trip", "pressure > 3000", "not as a comparison, which a .logic"),
        ("mode != 2 -> trip", "mode != 2", "not as a comparison"),
        ("mode = 2 -> trip", "mode = 2", "not as a comparison"),
        ("tilt in -5..5 -> trip", "tilt in -5..5", "not as a comparison"),
        ("a + b -> trip", "a + b", "not as a formula, which a .logic"),
        ("a|b -> trip", "a|b", "not as a formula"),
        ("a xor b -> trip", "a xor b", "not as a formula"),
        ("2 of a, b, c -> trip", "2 of a", "not as a count, which a .logic"),
        ("(a), b -> trip", "(a)", "brackets and all"),
        ("a, b -> 0", "0", "the contradiction is 'false'"),
        ("1 -> alive", "1", "not as a truth value"),
    ],
)
def test_a_look_alike_is_refused_unless_quoted_or_declared(read, refusal, line, name, reading):
    error = refusal("a.rules", line)
    assert f":1:{line.index(name) + 1}: {name!r} would be read as one name" in str(error)
    rules = read("a.rules", line.replace(name, f'"{name}"'))
    assert reading in error.cause and name in rules.attributes
    assert read("a.rules", f"attributes: {', '.join(rules.attributes)}\n{line}") == rules


def test_ordinary_free_text_gets_no_warning(read):
    read("a.rules", "GO:0003674, C++, weight (kg), colour=red, 01/02 -> http://a.org/b, x-ray")
    read("a.rules", "2, 3 -> 0\n1 -> 2")


@pytest.mark.parametrize(
    ("line", "column"),
    [
        ("2 of (a, b, c) -> trip", 1),
        ("(a, b) -> trip", 1),
        ("x -> f(a), g[a, b]", 12),
        ("x in [0, 5) -> y", 1),
        ("(a -> b)", 1),
    ],
)
def test_a_bracket_across_names_is_an_error_unless_they_are_declared(read, refusal, line, column):
    error = refusal("a.rules", f"x -> y\n{line}")
    assert (error.line, error.column) == (2, column)
    assert "a bracket opens in the name" in error.cause and ".logic" in error.cause
    assert read("a.rules", f"attributes: {line.replace('->', ',')}\n{line}").rules
