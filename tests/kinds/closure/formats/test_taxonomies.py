import numpy as np
import pytest

import hwnet
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.closure.definition.rules import Rules
from tests.support.hosts import passing_on, run

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*part_of link")

OBO = r"""format-version: 1.2
! a comment

[Term]
name: owl ! the id need not come first
id: T:3
synonym: "is_a: T:9" []
is_a: T:2 {source="a book"} ! bird
is_a: T:2
is_a: T:4 ! gone
is_a: T:8 {gci_relation="part_of", gci_filler="T:1"}
relationship: eats T:1

[Typedef]
id: part_of
is_a: overlaps

[Term]
id: T:2
is_a: OTHER\:1

[Term]
id: T:4
is_a: T:2
is_obsolete: true

[Term]
id: T:1
is_obsolete: false
relationship: part_of T:3 ! owl"""


def test_obo(read):
    links, names = [("T:3", "T:2"), ("T:2", "OTHER:1")], ["T:3", "T:2", "T:1", "OTHER:1"]
    assert read("a.obo", OBO) == Rules(links, names)
    assert read("a.obo", OBO).lines == (8, 20)
    assert read("a.obo", OBO, part_of=True) == Rules([*links, ("T:1", "T:3")], names)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obo", "[Term]\nname: owl", ":1: a term needs one line 'id: ID'"),
        ("a.obo", "[Term]\nid: a\nid: b", ":3: a term needs one"),
        ("a.obo", "[Term]\nid: a\nis_a: ! b", ":3: expected one parent"),
        ("a.obo", "[Term]\nid: a\nis_a T:2", ":3: expected 'tag: value'"),
        ("a.obo", "a -> b", "no [Term]"),
        ("a.csv", "child,parent\nowl,bird\n,bird", ":3: the cell of 'child' is empty"),
        ("a.paths", "# none", "no paths"),
        ("a.paths", "a/" * 2000, "levels of a path exceed"),
        ("a.txt", "a/b\na/c,a/d", ":2: this line may hold more than a path"),
        ("a.txt", "a/b => c", "expected '->'"),
    ],
)
def test_faults(refusal, name, text, message):
    assert message in str(refusal(name, text))


def test_part_of_is_only_for_obo(refusal):
    assert "only to .obo" in refusal("a.rules", "a -> b", part_of=True).cause


def test_the_go_slim(data):
    path = data / "rules/goslim.obo"
    assert len(hwnet.read(path).attributes) == 149
    nucleus = "GO:0005634"
    assert "GO:0005694" in hwnet.read(path).closure("GO:0000228").attributes
    assert nucleus not in hwnet.read(path).closure("GO:0000228").attributes
    assert nucleus in hwnet.read(path, part_of=True).closure("GO:0000228").attributes
    assert hwnet.Repairer(hwnet.read(path, part_of=True)).method == "optimal"


@pytest.mark.parametrize(
    "text",
    [
        "child,parent\nowl,bird\nbird,animal",
        "Parent;Child\nbird; owl\nanimal;bird\nNULL;animal\nbird;owl",
        "Our taxonomy\n\nname\tparent name\nowl\tbird\nbird\tanimal\nanimal\t",
        "id,parent_id\nowl,bird\nbird,animal\nanimal,animal",
    ],
)
def test_a_table_of_parents_and_children(read, text):
    assert read("a.csv", text) == Rules([("owl", "bird"), ("bird", "animal")])


def test_further_columns_are_left_out_with_a_warning(read):
    with pytest.warns(HwnetWarning, match="from the columns 'name' and 'parent' alone"):
        assert read("a.csv", "id,name,parent\n1,owl,bird\n2,bird,") == Rules([("owl", "bird")])


def test_a_context_with_the_attribute_parent_stays_one(read):
    assert read("a.csv", "name,parent,child\nann,X,\nbob,,X").attributes == ("parent", "child")
    scaled = read("a.csv", "name,parent\nann,bob\nbob,eve", scale="nominal")
    assert scaled.attributes == ("parent=bob", "parent=eve")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# FunCat\n01/02/03\n01\n01/04", "01|01/02|01/02/03|01/04"),
        ("01/02/03@01/04", "01|01/02|01/02/03|01/04"),
        ("01.02.03 energy, 2 kinds\n01.04\tother", "01|01.02|01.02.03|01.04"),
        ("/a/b c/d/\n/a/e", "/a|/a/b c|/a/b c/d|/a/e"),
        ("7 - A, a > B/b > C\n9 - A, a > D", "A, a|A, a > B/b|A, a > B/b > C|A, a > D"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.paths"])
def test_paths(read, name, text, names):
    top, middle, leaf, other = names.split("|")
    links = [(middle, top), (leaf, middle), (other, top)]
    assert read(name, text) == Rules(links, names.split("|"))


def test_numbered_columns_hold_further_parents(read):
    table = "child,parent,parent 2\nbat,mammal,flier\ncat,mammal,"
    assert read("a.csv", table).closure("bat").attributes == ("bat", "mammal", "flier")


def test_rules_in_a_text_file_stay_rules(read):
    assert read("a.txt", "01/02 -> 03").attributes == ("01/02", "03")
    assert read("a.txt", "attributes: 01/02").attributes == ("01/02",)


def test_taxonomies_serve_closure_and_build(cli, saved, tmp_path):
    assert cli("closure", saved("a.txt", "01/02/03\n04"), "01/02").out == "01, 01/02\n"
    assert cli("build", saved("a.obo", OBO), "--part-of", "-o", tmp_path / "out").status == 0
    assert hwnet.load(tmp_path / "out/a.hwnet").run([0, 0, 1, 0])["y"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "child,parent\nowl,bird\nhen,Bird"),
        ("a.csv", "child,parent\nowl,bird\nbird.,animal"),
        ("a.paths", "\nbird/owl\nBird/hen"),
    ],
)
def test_names_that_differ_by_a_slip_get_a_warning(read, name, text):
    with pytest.warns(HwnetWarning, match=":3: .* and 'bird' are read as two names"):
        read(name, text)


def test_the_commands_follow_part_of(cli, saved):
    assert cli("closure", saved("a.obo", OBO), "T:1").out == "T:1\n"
    assert cli("closure", saved("a.obo", OBO), "T:1", "--part-of").out == "T:3, T:2, T:1, OTHER:1\n"


def terms(*stanzas):
    return "".join("[Term]\nid: " + stanza.replace("; ", "\n") + "\n" for stanza in stanzas)


@pytest.mark.parametrize(
    ("tags", "rules"),
    [
        ("relationship: is_a b ! why", [("a", "b")]),
        ("is_a: old", [("a", "b")]),
        ("disjoint_from: old", [(["a", "b"], False)]),
        ("equivalent_to: b", [("b", "a"), ("a", "b")]),
        ("union_of: b; union_of: c", [("b", "a"), ("c", "a")]),
        ("intersection_of: b; intersection_of: c", [("a", "b"), ("a", "c"), (["b", "c"], "a")]),
        (
            "intersection_of: b; intersection_of: c; intersection_of: eats c",
            [("a", "b"), ("a", "c")],
        ),
    ],
)
def test_what_obo_says_of_terms_is_kept(read, tags, rules):
    assert read("a.obo", terms(f"a; {tags}", "b; alt_id: old", "c")) == Rules(rules, "abc")


def test_links_of_parts_are_counted_or_followed(read):
    text = terms(
        "a; intersection_of: b; intersection_of: part_of c; relationship: part_of c",
        "b; disjoint_from: c; disjoint_from: d",
        "d; relationship: BFO:0000050 c",
    )
    with pytest.warns(HwnetWarning, match="2 part_of links were left out; --part-of"):
        assert read("a.obo", text).closure(["b", "c"]).conflict
    with pytest.warns(HwnetWarning, match="share a part"):
        rules = read("a.obo", text, part_of=True)
    assert rules.closure("a") == (("a", "b", "c"), False)
    assert rules.closure(["b", "d"]).conflict


def test_a_label_may_be_a_former_id(read):
    rules = read("a.obo", terms("owl; alt_id: old; is_a: bird", "old; is_obsolete: true", "bird"))
    assert rules.closure("old").attributes == ("owl", "bird")
    assert hwnet.repair([0.9, 0.4], rules, ["old", "bird"]).repaired.tolist() == [True, True]
    model = hwnet.attach(passing_on(2), rules, ["bird", "old"], ignore_unknown=True)
    assert run(model, np.array([[0, 1]], "f"))["closure"].all()
    with pytest.raises(hwnet.InputError, match="'old' is given twice, once as 'owl'"):
        hwnet.Repairer(rules, ["owl", "old"])
