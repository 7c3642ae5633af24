import pytest

from hwnet.base.errors import HwnetWarning, LimitError
from hwnet.kinds.closure.definition.context import Context

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "B\n\n2\n3\n\n1\nq\np\nq\nGröße\nXX.\nX.X\n"
CONTEXT = Context([[1, 1, 0], [1, 0, 1]], ["1", "q"], ["p", "q", "Größe"])
FORMS = {
    "clean": CLEAN,
    "a title": CLEAN.replace("B\n", "B\nA title", 1),
    "a number as title": CLEAN.replace("B\n", "B\n2024", 1),
    "no title line": CLEAN.replace("B\n", "B", 1),
    "lower case": CLEAN.replace("X", "x"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "padding": CLEAN.replace("\n", " \t\n "),
    "no final newline": CLEAN.rstrip(),
    "trailing empty lines": CLEAN + "\n \n\n",
    "line 5 absent": CLEAN.replace("3\n\n", "3\n"),
    "empty lines between the parts": CLEAN.replace("\nXX.", "\n\nXX.").replace("\np", "\n\np"),
    "accents apart": CLEAN.replace("ö", "o\u0308"),
}


@pytest.mark.parametrize("name", ["a.cxt", "a.ctx", "A.CXT"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_context(read, name, form):
    assert read(name, FORMS[form]) == CONTEXT


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("X.X", "X.", 12, "a row of 3 cells"),
        ("XX.", "XX..", 11, "a row of 3 cells"),
        ("X.X", "X?X", 12, "cell 2 is '?'"),
        ("X.X", "X×X", 12, "cell 2 is '×'"),
        ("2\n3", "3\n3", 3, "ends in 2 rows of 3 cells"),
        ("2\n3", "2\n2", 3, "need 6 lines"),
        ("2\n3", "3\n1", 10, "a row of 1 cells"),
        ("2\n3", "two\n3", 3, "number of objects"),
        ("B", "A", 1, "'B'"),
        ("Größe", "p", 10, "two attributes are named 'p'"),
    ],
)
def test_faults_name_their_line(refusal, old, new, line, message):
    error = refusal("a.cxt", CLEAN.replace(old, new))
    assert error.line == line
    assert message in error.cause


def test_two_objects_of_one_name_are_kept(read):
    with pytest.warns(HwnetWarning, match="2 objects are named 'q'"):
        context = read("a.cxt", CLEAN.replace("\n1\n", "\nq\n"))
    assert context.row_masks == CONTEXT.row_masks


def test_an_empty_name(read):
    assert read("a.cxt", CLEAN.replace("\n1\n", "\n\n")).objects == ("", "q")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_must_be_named(read, refusal, encoding):
    assert "--encoding" in refusal("a.cxt", CLEAN.encode(encoding)).cause
    assert read("a.cxt", CLEAN.encode(encoding), encoding=encoding) == CONTEXT


@pytest.mark.parametrize("counts", ["2000000000\n3", "2\n2000000000", "4000000\n40000"])
def test_a_huge_header_is_refused_before_anything_is_allocated(refusal, counts):
    assert isinstance(refusal("a.cxt", CLEAN.replace("2\n3", counts)), LimitError)
