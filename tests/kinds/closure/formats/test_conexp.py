"""ConExp's XML and conexp-clj's JSON."""

import pytest

from hwnet.kinds import formats
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules

CONTEXT = Context([[0, 1], [0, 0]], ["1", "h"], ["a & b", "2"])
ELEMENT = """<Context Identifier="0" Type="Binary"><Attributes>
<Attribute Identifier="5"><Name>a &amp; b</Name></Attribute>
<Attribute Identifier="3"><Name> 2 </Name></Attribute></Attributes><Objects>
<Object><Name>1</Name><Intent><HasAttribute AttributeIdentifier="3" /></Intent></Object>
<Object><Name>h</Name><Intent /></Object></Objects></Context>"""
CEX = f"<ConceptualSystem><Contexts>{ELEMENT}</Contexts><Lattices /></ConceptualSystem>"
JSON = """{"attributes": ["a & b", 2], "adjacency-list": [
{"object": 1, "attributes": [2, "2"]}, {"object": "h", "attributes": []}]}"""


def test_contexts(read):
    assert read("a.cex", CEX) == read("a.json", JSON) == CONTEXT


CROSS = '<HasAttribute AttributeIdentifier="3" />'


@pytest.mark.parametrize(
    "spelling",
    [
        "<HasAttribute  AttributeIdentifier=' 3'></HasAttribute>",
        f"{CROSS}\n{CROSS}",
        f"{CROSS}<!-- <Intent>{CROSS.replace('3', '5')} -->",
    ],
)
def test_crosses_in_any_spelling_of_xml(read, spelling):
    assert read("a.cex", CEX.replace(CROSS, spelling)) == CONTEXT


def test_one_of_several_contexts_must_be_chosen(read, refusal):
    text = CEX.replace(ELEMENT, ELEMENT + ELEMENT.replace(">h<", ">i<"))
    assert read("a.cex", text, sheet=1) == CONTEXT
    second = read("a.cex", text, sheet="2")
    assert "i" in second.objects and second.row_masks == CONTEXT.row_masks
    for sheet in (None, 3):
        assert "--sheet 1" in refusal("a.cex", text, sheet=sheet).cause


def test_implications(read):
    text = '{"implications": [{"premise": ["b", 1], "conclusion": ["a"]}]}'
    assert read("a.json", text) == Rules([(["b", "1"], "a")])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cex", CEX[:-5], ":5:"),
        ("a.cex", CEX.replace('AttributeIdentifier="3"', 'AttributeIdentifier="4"'), ":4: no"),
        ("a.cex", CEX.replace(" 2 ", "a &amp; b"), ":3: two attributes"),
        ("a.cex", CEX.replace("Binary", "ManyValued"), "many-valued"),
        ("a.cex", '<!DOCTYPE a [<!ENTITY e "x">]>' + CEX, "entities"),
        ("a.cex", "<html />", "no <Context>"),
        ("a.json", JSON[:-1], ":2:"),
        ("a.json", JSON.replace('"2"]', '"3"]'), "'3', which \"attributes\" lacks"),
        ("a.json", JSON.replace("[]", '"a"'), "must be a list of names"),
        ("a.json", JSON.replace('"object": "h", ', ""), "entry 2"),
        ("a.json", '{"implications": [{"premise": []}]}', "implication 1"),
        ("a.json", "[1]", "adjacency-list"),
        ("a.json", "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_faults(refusal, name, text, message):
    assert message in str(refusal(name, text))


def test_the_seven_segment_basis_has_the_closed_sets_of_its_context(data, read):
    path = data / "rules/seven-segment.json"
    context = formats.read(data / "contexts/seven-segment.json")
    # No implication mentions segment b, so the file alone cannot tell that it exists.
    alone = formats.read(path)
    assert len({alone.close(mask) for mask in range(2**6)}) == 24
    rules = read("a.json", '{"attributes": ["a","b","c","d","e","f","g"],' + path.read_text()[1:])
    closed = [rules.close(mask) for mask in range(2**7)]
    assert closed == [context.close(mask) for mask in range(2**7)]
    assert len(set(closed)) == 48
