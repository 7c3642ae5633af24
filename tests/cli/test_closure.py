import json

import pytest

from hwnet.kinds import formats


@pytest.fixture
def animals(examples):
    return examples / "animals.rules"


def test_a_query(cli, animals):
    outcome = cli("closure", animals, "owl")
    assert (outcome.status, outcome.out, outcome.err) == (0, "owl, bird\n", "")
    result = json.loads(cli("closure", animals, "--json").out)
    assert result == {"closure": [], "conflict": False}


@pytest.mark.parametrize("query", [["donkey", "fowl"], ["donkey,fowl"], ["donkey,", "fowl"]])
def test_a_conflict_is_explained(cli, animals, query):
    outcome = cli("closure", animals, *query, "--explain")
    assert outcome.status == 0
    assert outcome.out.splitlines() == [
        "monkey, donkey, owl, fowl, frog, mammal, bird",
        "conflict: a rule concludes false, so every attribute follows",
        "  mammal  by  donkey -> mammal",
        "  bird  by  fowl -> bird",
        "  conflict  by  mammal, bird -> false",
    ]


def test_a_context_is_explained_by_its_objects(cli, examples):
    shapes = examples / "shapes.cxt"
    outcome = cli("closure", shapes, "four sides", "equal sides", "--explain", "--json")
    assert json.loads(outcome.out) == {
        "closure": ["four sides", "equal sides", "parallel sides", "mirror symmetry"],
        "conflict": False,
        "objects": ["square", "rhombus"],
    }
    outcome = cli("closure", shapes, "three sides", "four sides", "--explain")
    assert "no object has all of: three sides, four sides" in outcome.out


def test_printed_rules_parse_back(cli, tmp_path):
    path = tmp_path / "a.rules"
    path.write_text('"size >= 5, adult" -> Größe, "false"\n', encoding="utf-8")
    outcome = cli("closure", path, "size >= 5, adult", "--explain", "--json")
    (entry,) = json.loads(outcome.out)["rules"]
    assert entry["gives"] == ["Größe", "false"]
    (tmp_path / "b.rules").write_text(entry["rule"], encoding="utf-8")
    assert formats.read(tmp_path / "b.rules") == formats.read(path)


def test_mistakes_get_one_line(cli, animals, tmp_path):
    outcome = cli("closure", animals, "donky")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.endswith("there is no attribute 'donky'; did you mean 'donkey'?\n")
    outcome = cli("closure", tmp_path / "absent.cxt")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
