"""Contexts as other FCA programs save them."""

import json

import pytest

import hwnet
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.formats.test_conexp import CEX
from tests.kinds.closure.formats.test_conexp import CONTEXT as IN_CEX

pytestmark = pytest.mark.filterwarnings("error")

BIRDS = Context([[1, 1], [1, 0]], ["duck", "owl"], ["flies", "swims"])
PAIRS = "duck,flies\nduck,swims\nowl,flies\n"
INCIDENCE = {
    "objects": ["duck", "owl"],
    "attributes": ["flies", "swims"],
    "incidence": [["duck", "flies"], ["duck", "swims"], ["owl", "flies"]],
}
CONCEPTS = (
    '{"context": [[0, 1], [0]], "objects": ["duck", "owl"], "properties": ["flies", "swims"]}'
)
FCAPY = (
    '[{"ObjNames":["duck","owl"],"Params":{"AttrNames":["flies","swims"]}},'
    '{"Count":2,"Data":[{"Count":2,"Inds":[0,1]},{"Count":1,"Inds":[0]}]}]'
)
SLF = "[Lattice]\n2\n2\n[Objects]\nduck\nowl\n[Attributes]\nflies\nswims\n[relation]\n1 1 \n1 0 \n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("conexp-clj.json", json.dumps(INCIDENCE)),
        ("with its lattice.json", json.dumps({"context": INCIDENCE, "lattice": {}})),
        ("concepts.json", CONCEPTS),
        ("fcapy.json", FCAPY),
        ("galicia.slf", SLF),
        ("conexp-clj.con", "duck:\tflies\tswims;\nowl:\tflies;\n"),
        ("colibri.con", "% birds\nduck: flies\n  swims ; # both\n-- next\nowl : ; owl: flies;"),
        ("r.csv", '"flies","swims"\n"duck",1,1\n"owl",1,0\n'),
        ("r with spaces.csv", '"flies" "swims"\n"duck" TRUE TRUE\n"owl" TRUE FALSE\n'),
    ],
)
def test_the_same_context(read, name, text):
    assert read(name, text) == BIRDS


def test_r_without_quotes(read, refusal):
    with pytest.warns(HwnetWarning, match="one cell short"):
        assert read("a.csv", "a,b\ng,1,0\nh,0,1\n") == Context([[1, 0], [0, 1]], "gh", "ab")
    # These are decimal commas, not names.
    assert "column 3" in refusal("a.csv", "kg,b\n1,5,1\n7,5,1\n", scale="nominal").cause


@pytest.mark.parametrize("head", ["", "Birds\n\n", "Object,Attribute\n"])
def test_a_list_of_pairs(read, head):
    assert read("a.csv", head + PAIRS + "owl,flies\n", pairs=True) == BIRDS


def test_a_header_finds_the_pairs_among_other_columns(read):
    text = "attribute,seen,object\nflies,May,duck\nswims,,duck\nflies,June,owl\n"
    assert read("a.csv", text, pairs=True) == BIRDS
    with pytest.warns(HwnetWarning, match="both 'flies' and 'Flies'"):
        read("a.csv", PAIRS + "bat,Flies\n", pairs=True)


def test_the_advice_leads_to_the_pairs(cli, saved, read):
    path = saved("a.csv", PAIRS)
    assert "--pairs" in cli("lattice", path).err
    assert "--pairs" in cli("lattice", path, "--scale", "nominal").err
    assert cli("lattice", path, "--pairs").out.startswith("objects:    2\nattributes: 2\n")
    with pytest.raises(hwnet.InputError, match=":1: this row may be a header"):
        read("a.csv", "bird,can\n" + PAIRS, pairs=True)


def test_conexp_clj_both_ways(cli, data, tmp_path):
    path = data / "contexts/seven-segment-pairs.json"
    assert len(hwnet.concept_lattice(hwnet.read(path))) == 48
    assert cli("convert", path, tmp_path / "a.json", "--write-pairs").status == 0
    # Its schema allows no further key.
    assert json.loads((tmp_path / "a.json").read_text()) == json.loads(path.read_text())
    assert cli("convert", path, tmp_path / "a.cxt", "--write-pairs").status == 2


def test_conexp_under_another_name_or_encoding(read):
    assert read("a.cxt", CEX) == read("a.cex", CEX.encode("utf-16")) == IN_CEX
    text = CEX.replace(">h<", ">Größe<")
    declared = '<?xml version="1.0" encoding="ISO-8859-1"?>' + text
    for name in ("a.cex", "a.cxt"):
        assert read(name, declared.encode("latin-1")).objects == ("1", "Größe")
    assert read("a.cex", text.encode("cp1252"), encoding="cp1252").objects == ("1", "Größe")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", json.dumps(INCIDENCE | {"objects": ["duck"]}), "'owl', which \"objects\" lacks"),
        ("a.json", json.dumps(INCIDENCE | {"objects": ["owl"] * 2}), "2 objects are named"),
        ("a.json", json.dumps(INCIDENCE | {"incidence": [["owl"]]}), "entry 1"),
        ("a.json", CONCEPTS.replace("[0]", "[2]"), "the row of 'owl'"),
        ("a.json", CONCEPTS.replace(", [0]", ""), "2 objects, but 1 rows"),
        ("a.json", FCAPY.replace('"AttrNames"', '"PTypes":[],"AttrNames"'), "many-valued"),
        ("a.json", '{"format": "hwnet-lattice"}', "'hwnet-lattice', not a context"),
        ("a.slf", SLF.replace("1 0", "1 2"), ":12: expected 2 cells"),
        ("a.slf", SLF.replace("owl\n", ""), ":2: the counts"),
        ("a.slf", SLF.replace("[relation]", ""), "[relation] is missing"),
        ("a.con", "duck: flies\nowl: flies;\n", ":2: the entry above does not end"),
        ("a.con", "duck: flies;\nowl flies;\n", ":2: expected"),
        ("a.cex", CEX.replace(">h<", ">ö<").encode("latin-1"), "--encoding"),
        ("a.cex", '<?xml version="1.0" encoding="Shift_JIS"?>' + CEX, "--encoding"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(refusal, name, text, message):
    assert message in str(refusal(name, text))
