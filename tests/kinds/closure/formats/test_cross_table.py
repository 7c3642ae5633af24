import csv
import re
import shlex

import pytest

from hwnet.base.errors import HwnetWarning
from hwnet.kinds import formats
from hwnet.kinds.closure.definition.context import Context

pytestmark = pytest.mark.filterwarnings("error")

CONTEXT = Context([[1, 0, 1], [0, 0, 0], [0, 1, 1]], ["owl", "eel", "bat"], ["p", "q", "r"])
CLEAN = ",p,q,r\nowl,1,0,1\neel,0,0,0\nbat,0,1,1\n"
FORMS = {
    "a named first column": "animal" + CLEAN,
    "a title": "Animals\n" + CLEAN,
    "a padded title": "Animals,,,\n,,,\n" + CLEAN,
    "notes": "# Exported: today\n# By: me\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\neel", "\n\n,,,\n  \neel") + ",,,\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "a separator at the end": CLEAN.replace("\n", ",\n"),
    "an empty column": CLEAN.replace(",", ",,"),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "numbers in other forms": CLEAN.replace("0", "0.00").replace("1", "1E+00"),
    "the names last": "p,q,r,\n1,0,1,owl\n0,0,0,eel\n0,1,1,bat\n",
    "the names in the middle": "p,Name,q,r\n1,owl,0,1\n0,eel,0,0\n0,bat,1,1\n",
    "Excel's hint": "sep=,\n" + CLEAN,
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("cross", ["X", "x", "1", "True", "yes"])
@pytest.mark.parametrize("blank", ["", ".", "0", "False", "no"])
def test_marks(read, separator, cross, blank):
    text = CLEAN.replace("1", cross).replace("0", blank).replace(",", separator)
    assert read("a.csv", text) == CONTEXT


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_context(read, separator, form):
    assert read("a.tsv", FORMS[form].replace(",", separator)) == CONTEXT


def test_the_first_column(read):
    assert read("a.csv", "p,q\n1,0\n0,0\n") == Context([[1, 0], [0, 0]], attributes="pq")
    assert read("a.csv", "id,q\n1,0\n2,1\n") == Context([[0], [1]], "12", "q")
    assert read("a.csv", ",q\n1,0\n0,1\n") == Context([[0], [1]], "10", "q")
    with pytest.warns(HwnetWarning, match="2 objects are named 'g'"):
        assert read("a.csv", ",q\ng,0\ng,1\n").row_masks == [0, 1]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (CLEAN.replace("bat,0", "bat,2"), 4, "column 'p' holds '2'"),
        (CLEAN.replace("bat,0", "bat,?"), 4, "column 'p' holds '?'"),
        (CLEAN.replace("bat,0,1", "bat,01"), 4, "only 3 of the header's 4 cells"),
        (CLEAN.replace("bat,0", "bat,10"), 4, "--scale"),
        (CLEAN.replace("bat,0", "bat,\1"), 4, "--scale"),
        (CLEAN + "ant,1,1,1,1\n", 5, "column 5 holds '1' but has no name"),
        (",shape\ng,x\nh,y\n", 3, "column 'shape' holds 'y'"),
        ("colour,p\nred,1\nred,0\n", 2, "column 'colour' holds 'red'"),
        (CLEAN.replace("q", "p"), 1, "2 columns are named 'p'"),
        (CLEAN.replace("eel", '"eel'), 3, "quote"),
        ('"a\nb",p\n"c\nd",1\ne,7\n', 5, "column 'p' holds '7'"),
    ],
)
def test_faults_name_their_line(refusal, text, line, message):
    error = refusal("a.csv", text)
    assert error.line == line
    assert message in error.cause


def test_a_many_valued_table(read, refusal):
    text = "Pets\nname;kg;coat;tame\nhen;1,5;down;ja\ncat;4;fur;\nelk;;fur;nein\n"
    assert "column 'kg'" in refusal("a.csv", text).cause
    context = read("a.csv", text, scale=["nominal", "kg=ordinal", "tame=skip"])
    assert context == Context(
        [[1, 1, 1, 0], [0, 1, 0, 1], [0, 0, 0, 1]],
        ["hen", "cat", "elk"],
        ["kg<=1.5", "kg<=4", "coat=down", "coat=fur"],
    )
    assert refusal("a.csv", text, scale="ordinal").line == 3


def test_distinct_values_in_a_scaled_first_column(read):
    assert read("a.csv", "kg,c\n1.5,a\n4,a\n", scale="nominal").attributes[0] == "kg=1.5"
    with pytest.warns(HwnetWarning, match="'size' is taken as the objects' names"):
        assert read("a.csv", "size,c\nS,a\nL,a\n", scale="nominal").objects == ("S", "L")
    assert (
        len(read("a.csv", "size,c\nS,a\nL,a\n", scale=["nominal", "size=nominal"]).attributes) == 3
    )


def test_no_name_becomes_a_formula(tmp_path):
    names = ["=1+1", "+a", "-a", "@a", "'=a"]
    context = Context([[1] * 5] * 5, names, names)
    formats.write(context, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    assert formats.read(tmp_path / "a.csv") == context


@pytest.mark.parametrize("scale", [None, "nominal"])
def test_a_row_of_units_is_not_taken_for_an_object(refusal, scale):
    error = refusal("a.csv", CLEAN.replace("owl", ",-,-,-\nowl"), scale=scale)
    assert error.line == 2 and "this row has no name" in error.cause


def test_an_empty_margin_names_no_objects(read):
    assert read("a.csv", ",p,q\n,1,0\n,0,0\n") == Context([[1, 0], [0, 0]], attributes="pq")


def with_column(name, *cells):
    rows = zip(CLEAN.split(), [name, *cells], strict=True)
    return "".join(f"{row},{cell}\n" for row, cell in rows)


def test_remarks_and_names_under_any_header(read):
    with pytest.warns(HwnetWarning, match="'Remarks' is left out"):
        assert read("a.csv", with_column("Remarks", "", "slippery", "")) == CONTEXT
    with pytest.warns(HwnetWarning, match="'animal' is taken as the objects' names"):
        assert read("a.csv", "p,q,r,animal\n1,0,1,owl\n0,0,0,eel\n0,1,1,bat\n") == CONTEXT
    scaled = read("a.csv", "c,name\nred,owl\nred,eel\n", scale="c=nominal")
    assert scaled == Context([[1], [1]], ["owl", "eel"], ["c=red"])
    for_all = read("a.csv", "c,name\nred,owl\nred,eel\n", scale="nominal")
    assert set(for_all.attributes) == {"c=red", "name=owl", "name=eel"}


@pytest.mark.parametrize("corner", ["", "animal"])
def test_the_advice_about_a_column_of_text_works(read, refusal, corner):
    text = corner + with_column("keeper's word", "wise", "", "wise")
    option = re.search("--scale (.*?) leaves the column out", refusal("a.csv", text).cause)[1]
    assert read("a.csv", text, scale=shlex.split(option)) == CONTEXT


def test_slips_of_typing(read, refusal):
    text = "name,COAT\nhen,soft down\nowl,Soft\xa0down.\n"
    error = refusal("a.csv", text, scale="coat=nominal")
    assert error.line == 3 and "and also 'soft down'" in error.cause
    context = read("a.csv", text, scale=shlex.split(error.cause.partition("--scale")[2]))
    assert context.objects_with("COAT=Soft down.") == ("owl",)
    with pytest.warns(HwnetWarning, match="--scale notes=skip"):
        read("a.csv", "name,notes\nhen,tame\n", scale="nominal")
