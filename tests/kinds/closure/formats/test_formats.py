"""What holds for all formats: real files, round trips, and damaged files."""

import csv
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from hwnet.base.errors import InputError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.registry import kind_of
from tests.kinds.closure.formats.test_conexp import CEX, JSON
from tests.support.names import AWKWARD, any_name
from tests.support.paths import FIXTURES
from tests.support.sources import oddly_named_contexts, rule_sets


def test_every_public_file_opens_with_the_expected_counts(data):
    with (data / "expected.tsv").open() as file:
        expected = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    for path in [*data.glob("contexts/*"), *data.glob("tables/*")]:
        context = formats.read(path, scale="nominal" if path.parent.name == "tables" else None)
        row = expected.pop(f"{path.parent.name}/{path.name}", None)
        if row:
            assert context.incidence.shape == (int(row["objects"]), int(row["attributes"])), path
        if row and len(context.objects) < 1000:
            assert len(concept_lattice(context)) == int(row["concepts"]), path
    assert not expected


def test_three_files_hold_the_same_mushrooms(data):
    def fingerprint(name, **options):
        incidence = formats.read(data / name, **options).incidence.astype(np.float32)
        return np.sort(incidence.T @ incidence, axis=None).tolist()

    table = fingerprint("tables/mushroom.csv", scale="nominal")
    assert fingerprint("contexts/mushroom.cxt") == fingerprint("contexts/mushroom.dat") == table


@settings(max_examples=200)
@given(source=oddly_named_contexts() | rule_sets(names=any_name))
@pytest.mark.filterwarnings("error::hwnet.base.errors.HwnetWarning")
def test_lossless_bytes_read_back_exactly(read, source):
    suffix, content = kind_of(source).stored(source)
    assert read(f"a{suffix}", content) == source


@pytest.mark.parametrize("suffix", [".cxt", ".csv", ".tsv", ".json"])
@pytest.mark.filterwarnings("ignore:.*no rows")
@settings(max_examples=100)
@given(context=oddly_named_contexts())
def test_a_context_is_written_exactly_or_not_at_all(tmp_path, suffix, context):
    path = tmp_path / f"a{suffix}"
    try:
        formats.write(context, path)
    except InputError as error:
        assert suffix != ".json"
        assert "cannot hold the name" in error.cause
    else:
        assert formats.read(path) == context


@given(rules=rule_sets(names=any_name))
def test_rules_survive_json(tmp_path, rules):
    formats.write(rules, tmp_path / "a.json")
    assert formats.read(tmp_path / "a.json") == rules


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (2, 0), (3, 64), (3, 65), (3000, 700)])
def test_sizes(read, shape):
    context = Context(np.random.default_rng(0).random(shape) < 0.5)
    assert read("a.cxt", kind_of(context).stored(context)[1]) == context


def test_files_in_earlier_build_folders_still_open():
    rules = formats.read(FIXTURES / "awkward-names-1.rules")
    assert rules == Rules([([], "1"), (["false", "two\nlines"], False), ("C#", "not a")], AWKWARD)
    context = formats.read(FIXTURES / "awkward-names-1.json")
    assert context == Context([[1, 0], [0, 0]], [" padded ", ""], ["two\nlines", "Größe"])


def test_round_trips_in_the_c_locale_without_heavy_imports(tmp_path):
    program = r"""
import sys
from hwnet.kinds import formats
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
names = ["1", "Gr\xf6\xdfe", "size >= 5, adult"]
context = Context([[1, 0, 1], [0, 0, 0]], ["1", "2"], names)
rules = Rules([(names[1:], names[0])], names)
for source, suffixes in [(context, "cxt csv tsv json"), (rules, "rules json")]:
    for suffix in suffixes.split():
        formats.write(source, "a." + suffix)
        assert formats.read("a." + suffix) == source, suffix
assert not {"pandas", "sklearn", "numba", "pysat", "scipy"} & set(sys.modules)
"""
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | locale, check=True
    )


SAMPLES = [
    ("a.cxt", "B\n\n2\n2\n\ng\nh\np\nq\nX.\n.x\n", {}),
    ("a.csv", 'Title\n,p,"q"\ng,X,\n"h",0,yes\n', {}),
    ("a.csv", "name;kg;c\ng;1,5;a\nh;2;?\n", {"scale": ["nominal", "kg=bins:2"]}),
    ("a.tsv", "v\tw\n1.5\t1,000.5\n2\t\n", {"scale": "interordinal"}),
    ("a.dat", "1 2\n\n30 2\n", {}),
    ("a.cex", CEX, {}),
    ("a.csv", "g,p\ng,q\nh,p\n", {"pairs": True}),
    ("a.slf", "[Lattice]\n1\n2\n[Objects]\ng\n[Attributes]\np\nq\n[relation]\n0 1 \n", {}),
    ("a.con", "% c\ng: p\n q ;\nh:;\n", {}),
    (
        "a.arff",
        "@relation r\n@attribute a {x,'y z'}\n@attribute b real\n@data\nx,1\n{1 2}\n",
        {"scale": "nominal"},
    ),
    ("a.json", '{"objects": [1], "attributes": ["a"], "incidence": [[1, "a"]]}', {}),
    ("a.json", '{"objects": ["g"], "properties": ["a"], "context": [[0]]}', {}),
    ("a.json", JSON, {}),
    ("a.json", '{"implications": [{"premise": ["a"], "conclusion": ["b"]}]}', {}),
    ("a.rules", 'attributes: a, "b\\u00e9"\na -> "bé" # c\n-> false\n', {}),
    ("a.txt", "1 < 3 > a b ==> c;\n2 < 3 > { } =[100%]=> < 3 > c;\n", {}),
    ("a.txt", "Implication set with 1 implications.\nRule 1: {a [1],\n b} -> {c}\n", {}),
    ("a.txt", '((#{"a\\n" b} ⟶ #{[c 1]})\n(#{} ⟶ #{:d}))\n', {}),
    ("a.cnf", "c 1 a\np cnf 2 2\n-1 2 0\n-2 0\n", {"drop_non_horn": True}),
]
PIECES = [
    *'\n\n\r\t ,;"\\#-<>{}[]()01X.?\0\x1c\u2028²٣é', "->", "9" * 12, "9" * 5000, "1e308", "null",
    "false", "\\U0010ffff", "\\ud800",
]  # fmt: skip


@pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")
@pytest.mark.parametrize(("name", "sample", "options"), SAMPLES, ids=range(len(SAMPLES)))
def test_damage_ends_in_a_source_or_our_own_error(read, name, sample, options):
    read(name, sample, **options)
    chance = random.Random(0)
    refused = 0
    for _ in range(int(os.environ.get("HWNET_DAMAGED_FILES", 300))):
        text = sample
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(text))
            copy = text[chance.randint(0, len(text)) :][:9]
            piece = chance.choice(["", copy, chance.choice(PIECES), chance.choice(PIECES)])
            text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 1, 4, 99]) :]
        try:
            source = read(name, text, **options)
        except InputError as error:
            assert error.path is not None
            assert "\n" not in str(error)
            refused += 1
        else:
            suffix, content = kind_of(source).stored(source)
            assert read(f"b{suffix}", content) == source
    assert refused


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.pdf", {}, ".cxt"),
        ("a.xlsx", {}, "cannot read this as a workbook"),
        ("a.parquet", {}, "cannot read this as Parquet"),
        ("a.csv", {"sheet": "a"}, "--sheet applies only to workbooks"),
        ("a.cxt", {"pairs": True}, "--pairs applies only"),
        ("a.csv", {"pairs": True, "scale": "nominal"}, "--pairs or --scale"),
        ("a.cxt", {"scale": "nominal"}, "--scale applies only"),
        ("a.cxt", {"encoding": "klingon"}, "not a known text encoding"),
    ],
)
def test_wrong_requests(refusal, name, options, message):
    assert message in refusal(name, "B", **options).cause


def test_a_refused_write_leaves_the_earlier_file(saved):
    path = saved("a.cxt", "earlier")
    for source in [Rules([("a", "b")]), Context([[1]], attributes=["two\nlines"])]:
        with pytest.raises(InputError, match="cannot hold"):
            formats.write(source, path)
    assert path.read_text() == "earlier"
