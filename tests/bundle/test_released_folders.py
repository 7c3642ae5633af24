"""Folders that the release eeffe64 wrote keep their meaning, though their sources are refused."""

import shutil

import pytest

import hwnet
from tests.support.paths import FIXTURES

FROZEN = FIXTURES / "build-eeffe64"


@pytest.mark.parametrize("name", ["loop", "lax", "words", "rules", "committee"])
def test_it_verifies_and_is_proved(tmp_path, name):
    folder = shutil.copytree(FROZEN / name, tmp_path / name)
    assert hwnet.verify(folder).verdict == "pass"
    assert hwnet.prove(folder).verdict == "proved"


def test_one_that_breaks_its_own_property_fails(tmp_path):
    folder = shutil.copytree(FROZEN / "broken", tmp_path / "broken")
    verification, proof = hwnet.verify(folder), hwnet.prove(folder)
    assert (verification.verdict, proof.verdict) == ("fail", "refuted")
    for found in (verification.counterexample, proof.counterexample):
        assert (found["property"], found["input"]) == ("line 4", {"start": 1, "door": 1})
    assert [entry["verdict"] for entry in proof.properties] == ["refuted"]
