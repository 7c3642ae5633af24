from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwnet.base.errors import InputError, LimitError
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.formats.sllp import read_sllp, sllp_bytes
from tests.kinds.classifier.strategies import classifiers, committees
from tests.support.paths import FIXTURES

VERSION_1 = FIXTURES / "version-1.sllp"
COMMITTEE = VERSION_1.with_name("version-2-committee.sllp")
WINDOWS = VERSION_1.with_name("version-2-windows.sllp")


def test_version_1_keeps_its_meaning():
    model = read_sllp(VERSION_1)
    rows = pd.DataFrame({"größe": [0.2, 1.4, 1.4], "kind": ["b", "a", "b"]})
    assert model.decide(rows).scores.tolist() == [[1, -14], [-2, 1], [-2, -14]]
    assert model.predict(rows) == ["ring", "other", "ring"]
    assert sllp_bytes(model) == VERSION_1.read_bytes()


def test_a_committee_of_version_2_keeps_its_meaning():
    model = read_sllp(COMMITTEE)
    rows = pd.DataFrame(
        {"tilt": [-300, 5, None], "load": [0.1, 2.5, None], "heat": [9, 1, 1], "kind": list("abb")}
    )
    assert model.quantiser.codes(model.values(rows)).tolist() == [
        [-300, 0, 15, 1],
        [5, 2, 5, 0],
        [-7, 3, 5, 0],
    ]
    assert model.decide(rows).scores.tolist() == [[-1, 2], [0, 0], [1, -1]]
    assert sllp_bytes(model) == COMMITTEE.read_bytes()


def test_windows_of_version_2_keep_their_meaning():
    model = read_sllp(WINDOWS)
    assert model.decide([[-2048], [-33], [-32], [2047]]).scores.tolist() == [
        [1, -2],
        [0, -1],
        [-1, 0],
        [-6, 5],
    ]
    assert sllp_bytes(model) == WINDOWS.read_bytes()


def test_units_of_version_3_keep_their_meaning():
    path = VERSION_1.with_name("version-3-units.sllp")
    model = read_sllp(path)
    assert model.predict(pd.DataFrame({"heat": ["25 °C", "85 °C"], "load": 1})) == ["cool", "hot"]
    with pytest.raises(InputError, match="is in °F, but the model learned it in °C"):
        model.predict(pd.DataFrame({"heat": ["85 °F"], "load": 1}))
    assert sllp_bytes(model) == path.read_bytes()


@given(committees())
def test_round_trip_of_a_committee(tmp_path, model):
    (tmp_path / "m.sllp").write_bytes(sllp_bytes(model))
    assert read_sllp(tmp_path / "m.sllp") == model


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (COMMITTEE, '"s12"', '"s25"', "uN or sN"),
        (COMMITTEE, '"missing": -7', '"missing": 2048', "from -2048 to 2047"),
        (COMMITTEE, "[0.5, 2.5]", "[2.5, 0.5]", "must rise"),
        (COMMITTEE, "[0.5, 2.5]", "[1, 2, 3, 4]", "can count them"),
        (COMMITTEE, "[0.5, 2.5]", "[[1], 2]", "numbers"),
        (COMMITTEE, "[[1, 2]]", "[[2, 2]]", "no class 2"),
        (COMMITTEE, "[[1, 2]]", "[[1, 2], [1, 1]]", "two votes"),
        (COMMITTEE, "[[1, 2]]", "[[1, 99999999]]", "add up to"),
        (COMMITTEE, "[[1, 2]]", "[1, 2]", "a vote must be"),
        (COMMITTEE, "[0, null, -100]", "[4, null, -100]", "no feature 4"),
        (COMMITTEE, "[0, null, -100]", "[0, 5, -100]", "is empty"),
        (COMMITTEE, "[0, null, -100]", "[0, null, null]", "at least one bound"),
        (COMMITTEE, "[0, null, -100]", "[0, 1]", "an interval must be"),
        (WINDOWS, '"shift": 4', '"shift": 12', "less than"),
        (WINDOWS, '"start": -4', '"start": 128', "start within"),
        (WINDOWS, '"shift": 4, ', "", "one for each feature with a type"),
    ],
    ids=lambda part: str(part)[-20:],
)
def test_damage_to_version_2_is_named(tmp_path, path, old, new, message):
    (tmp_path / "m.sllp").write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_sllp(tmp_path / "m.sllp")


@given(classifiers(), st.text(), st.floats(-1e30, 1e30), st.floats(1e-30, 1e30))
def test_round_trip(tmp_path, model, name, offset, scale):
    count = len(model.features)
    model = replace(
        model,
        features=tuple(name + feature for feature in model.features),
        quantiser=Quantiser(model.bits, (offset,) * count, (scale,) * count),
    )
    (tmp_path / "m.sllp").write_bytes(sllp_bytes(model))
    assert read_sllp(tmp_path / "m.sllp") == model


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "upgrade hwnet"),
        ('"version": 1', '"version": 0', "never existed"),
        ("hwnet-sllp", "other", "not a classifier"),
        ('"bits": 4', '"bits": 400', "from 1 to 16"),
        ('"bits": 4', '"bits": true', "'bits' is missing or of the wrong type"),
        ("2.5", "NaN", "finite"),
        ("2.5", "1" + "0" * 400, "numbers"),
        ("-14", "9" * 5000, "damaged"),
        ("-14", "1.5", "whole number"),
        ('["-", 1, -14]', '["-", 2, -14]', "no feature 2"),
        ('["-", 1, -14]', '["-", -1, -14]', "cannot be -1"),
        ('["-", 1, -14]', "[[], 1, -14]", "a sign must be"),
        ('["-", 1, -14]', "7", "a synapse must be"),
        ('["-", 1, -14]', "", "at least one synapse"),
        ('["-", 1, -14]', "[" * 100_000, "damaged"),
        ('"min"', '"sum"', "'max' or 'min'"),
        ('"other"', '"ring"', "2 classes are named"),
        (', "value": "a"', "", "'value' is missing"),
        ("]}]}]}", "", r"m\.sllp:11:1: not a classifier file, or a damaged one"),
    ],
    ids=lambda text: text[:20],
)
def test_damage_is_named(tmp_path, old, new, message):
    (tmp_path / "m.sllp").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_sllp(tmp_path / "m.sllp")


def test_binary_and_oversized_files(tmp_path):
    path = tmp_path / "m.sllp"
    path.write_bytes(b"\x80\x04\x95\xff")
    with pytest.raises(InputError, match="not a classifier"):
        read_sllp(path)
    with path.open("wb") as file:
        file.truncate(2**26 + 1)
    with pytest.raises(LimitError):
        read_sllp(path)
