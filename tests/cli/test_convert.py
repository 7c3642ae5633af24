import json

import pytest
from hypothesis import given

import hwnet
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.smallest_context import DEFAULT_BUDGET
from hwnet.kinds.closure.definition.context import Context
from tests.support.sources import oddly_named_contexts, rule_sets


def answers(operator):
    return [operator.close(mask) for mask in range(2 ** len(operator.attributes))]


@pytest.mark.parametrize("suffix", ["cxt", "ctx", "csv", "tsv", "dat", "json", "rules"])
@pytest.mark.parametrize("example", ["animals.rules", "shapes.cxt"])
def test_every_format_keeps_closure_and_conflicts(cli, examples, tmp_path, example, suffix):
    outcome = cli("convert", examples / example, tmp_path / f"a.{suffix}")
    assert (outcome.status, outcome.err) == (0, "")
    original = formats.read(examples / example)
    assert answers(formats.read(tmp_path / f"a.{suffix}")) == answers(original)


@given(context=oddly_named_contexts())
def test_the_rules_of_a_context_parse_back(cli, tmp_path, context):
    formats.write(context, tmp_path / "a.json")
    outcome = cli("convert", tmp_path / "a.json", tmp_path / "a.rules")
    rules = formats.read(tmp_path / "a.rules")
    assert (outcome.status, rules.attributes) == (0, context.attributes)
    assert answers(rules) == answers(context)


def test_the_rules_of_a_context_keep_a_conflict_that_its_basis_lacks(cli, tmp_path):
    (tmp_path / "a.csv").write_text(",a,b\ng,1,0\nh,0,1\n")
    assert cli("convert", tmp_path / "a.csv", tmp_path / "a.rules").err == ""
    assert (tmp_path / "a.rules").read_text() == "attributes: a, b\na, b -> false\n"


@given(rules=rule_sets())
def test_reduced_rules_give_the_same_answers(cli, tmp_path, rules):
    formats.write(rules, tmp_path / "a.rules")
    assert cli("convert", tmp_path / "a.rules", tmp_path / "b.rules", "--reduce").status == 0
    reduced = formats.read(tmp_path / "b.rules")
    assert answers(reduced) == answers(rules)
    assert len(reduced.rules) <= len(rules.rules)


def test_a_reduced_context(cli, tmp_path):
    formats.write(Context([[1, 1, 0], [1, 0, 1], [1, 0, 0]], "ghi", "pqr"), tmp_path / "a.cxt")
    outcome = cli("convert", tmp_path / "a.cxt", tmp_path / "b.cxt", "--reduce", "--json")
    assert json.loads(outcome.out) == {
        "file": str(tmp_path / "b.cxt"),
        "objects": 2,
        "attributes": 2,
    }
    assert formats.read(tmp_path / "b.cxt") == Context([[1, 0], [0, 1]], "gh", "qr")


def test_the_budget(cli, examples, tmp_path):
    out = tmp_path / "a.cxt"
    outcome = cli("convert", examples / "animals.rules", out, "--budget", 4)
    assert (outcome.status, out.exists()) == (2, False)
    assert "animals.rules" in outcome.err
    assert "--budget" in outcome.err
    outcome = cli("convert", examples / "animals.rules", out, "--budget", 5)
    assert outcome.out == f"{out}: 5 objects, 7 attributes\n"
    assert str(DEFAULT_BUDGET) in cli("convert", "--help").out


def test_reading_options(cli, tmp_path):
    table, formula, out = tmp_path / "a.csv", tmp_path / "a.cnf", tmp_path / "out.json"
    table.write_bytes("Größe\nS\nS\nL\n".encode("latin-1"))
    assert cli("convert", table, out, "--encoding", "latin-1", "--scale", "nominal").status == 0
    assert formats.read(out).attributes == ("Größe=L", "Größe=S")
    formula.write_text("p cnf 2 2\n1 2 0\n-1 0\n")
    assert cli("convert", formula, out).status == 2
    outcome = cli("convert", formula, out, "--drop-non-horn")
    assert outcome.status == 0
    assert "warning" in outcome.err


@pytest.mark.parametrize("name", ["a.pdf", "a.sllp"])
def test_a_format_that_does_not_fit(cli, examples, tmp_path, name):
    outcome = cli("convert", examples / "shapes.cxt", tmp_path / name)
    assert outcome.status == 2
    assert ".cxt" in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", [None, 7, b"a.cxt"])
def test_what_is_no_path_is_refused_by_name(path):
    context = Context([[1]])
    for call in (
        lambda: hwnet.convert(context, path),
        lambda: hwnet.write(context, path),
        lambda: hwnet.read(path),
        lambda: hwnet.concept_lattice(context).save(path),
    ):
        with pytest.raises(hwnet.InputError, match=f"expected the path .* not {path!r}"):
            call()
