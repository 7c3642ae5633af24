"""A committee whose output is a value, from its file to its proofs."""

import json
import random
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import hwnet
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.readout import Readout
from hwnet.kinds.classifier.frontend import classifier_network
from tests.kinds.classifier.strategies import plain_scores
from tests.support.hardware import emit, simulate_ports
from tests.support.paths import FIXTURES
from tests.support.sources import random_committee

STORED = FIXTURES / "version-3-regressor.sllp"
ROWS = np.random.default_rng(0).integers(-1500, 1500, (300, 3))


def regressor():
    """Its scores leave the field at both ends."""
    model = random_committee(1, 12, inputs=3, votes=(-5, 3, 6, 9), features=3)
    committee = Committee(model.network.members, (-12,))
    return replace(model, network=committee, readout=Readout(3, 1, 0.25, -1.5))


def plain_values(model):
    return [min(max(plain_scores(model.network, x)[0] // 2, 0), 7) for x in ROWS.tolist()]


def test_the_value_saturates_in_python_onnx_and_icarus(build, tmp_path):
    model = regressor()
    scores, values = model.decide(ROWS).scores, plain_values(model)
    assert scores.min() < 0
    assert scores.max() > 15
    assert model.predict(ROWS) == [value / 4 - 1.5 for value in values]
    words = [[sum(int(x) % 4096 << 12 * at for at, x in enumerate(row))] for row in ROWS]
    path = emit(classifier_network(model), tmp_path)
    assert simulate_ports(path, {"x": 36}, {"value": 3}, words) == [[value] for value in values]

    folder = build(model)
    rows = np.vstack([ROWS, [0, np.nan, 0]]).astype(np.float32)
    session = onnxruntime.InferenceSession(folder / "core.onnx")
    value, accepted = session.run(["value", "accepted"], {"x": rows})
    assert value[:-1].tolist() == values
    assert accepted.tolist() == [*(True for _ in values), False]
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["value_scale"], manifest["value_offset"]) == (0.25, -1.5)


@pytest.mark.parametrize("options", [{"emit": ["c", "sby"]}, {"arch": "pipelined"}])
def test_it_is_verified_and_proved(build, cli, options):
    folder = build(regressor(), **options)
    assert cli("verify", folder).status == 0
    proof = json.loads(cli("prove", folder, "--json").out)
    assert proof["verdict"] == "proved"


def test_a_core_that_is_wrong_on_one_input_is_refuted(build, cli):
    rare = random.Random(0).getrandbits(36)
    folder = build(regressor(), (r"\bvalue = ", f"value = {{2'd0, x == 36'd{rare}}} ^ "))
    assert json.loads(cli("prove", folder, "--json").out)["verdict"] == "refuted"


def test_the_files_of_another_model_are_refuted(cli, tmp_path):
    model = regressor()
    rare = Member.of([{0: (5, 5), 1: (77, 77), 2: (-9, -9)}], {0: -1000})
    other = replace(model, network=replace(model.network, members=(*model.network.members, rare)))
    assert other.predict([[5, 77, -9]]) != model.predict([[5, 77, -9]])
    assert hwnet.diff(model, other).counterexample["input"] == {"f0": 5, "f1": 77, "f2": -9}
    ours, theirs = (
        hwnet.build(source, tmp_path / name, name="core", verify=False).path
        for source, name in ((model, "ours"), (other, "theirs"))
    )
    (ours / "core.onnx").write_bytes((theirs / "core.onnx").read_bytes())
    assert json.loads(cli("prove", ours, "--json").out)["verdict"] == "refuted"


def test_the_stored_file_in_every_command(cli, tmp_path):
    model, table = hwnet.read(STORED), tmp_path / "rows.csv"
    assert model == regressor()
    np.savetxt(table, ROWS, "%d", ",", header="f0,f1,f2", comments="")
    expected = [value / 4 - 1.5 for value in plain_values(model)]
    assert json.loads(cli("predict", STORED, table, "--json").out)["values"] == expected
    assert list(map(float, cli("predict", STORED, table).out.split())) == expected
    assert hwnet.run(STORED, table=table).trace["value"] == expected
    assert "The prediction is value * 0.25 - 1.5" in cli("show", STORED).out
    assert "leave out --scores" in cli("build", STORED, "--scores", "-o", tmp_path / "out").err
    assert hwnet.diff(model, STORED).verdict == "same"
    moved = replace(model, readout=replace(model.readout, offset=0))
    assert hwnet.diff(model, moved).verdict == "different"
