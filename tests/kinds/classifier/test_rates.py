"""Operating points and detectors: their rates on new rows, their budgets and their cores."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.utils.estimator_checks import parametrize_with_checks

import hwnet
from hwnet.base.errors import HwnetWarning, InputError
from hwnet.kinds.classifier.definition.committee import Member
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training import detection, rates
from hwnet.kinds.classifier.training.detection import as_normal


def overlapping(rows, seed):
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=[0.5, 0.2, 0.3])
    return random.normal(size=(rows, 2)) + np.array([[0, 0], [1.5, 0], [0, 2]])[y], y


def normal_table(rows, seed):
    random = np.random.default_rng(seed)
    load = random.normal(50, 10, rows)
    columns = {"load": load, "current": load / 5 + random.normal(0, 0.3, rows)}
    columns["spikes"] = random.standard_t(3, rows)
    return pd.DataFrame(columns | {"kind": random.choice(["gear", "vane"], rows)})


@pytest.fixture(scope="module")
def alarm():
    estimator = hwnet.SLLPClassifier(positive=1, recall=0.9, reject=0.2, bits=4, max_luts=60)
    return estimator.fit(*overlapping(1_500, 0))


@pytest.fixture(scope="module")
def detector():
    return hwnet.SLLPDetector(false_alarms=0.05).fit(normal_table(400, 0))


def test_recall_and_rejection_hold_on_new_rows(alarm):
    (X, y), (recall, reject) = overlapping(20_000, 1), alarm.model_.record.rates
    label, accepted, _ = alarm.decide(X)
    assert recall.measured >= 0.9
    assert recall.interval[0] <= np.mean(label[y == 1] == 1) <= recall.interval[1]
    assert reject.interval[0] <= 1 - accepted.mean() <= reject.interval[1] < 0.5
    assert abs(alarm.predict_proba(X)[:, 1].mean() - 0.2) < 0.08


def test_rejected_rows_are_more_often_wrong():
    X, y = overlapping(5_000, 1)
    label, accepted, _ = hwnet.SLLPClassifier(reject=0.2).fit(*overlapping(300, 0)).decide(X)
    assert np.mean((label == y)[accepted]) > np.mean((label == y)[~accepted]) + 0.1


def test_false_alarms_and_rejection_of_a_perceptron():
    estimator = hwnet.SLLPClassifier("merge", 4, positive=2, false_alarms=0.05, reject=0.3)
    with pytest.warns(HwnetWarning):
        estimator.fit(*overlapping(400, 0))
    (X, y), (rate, reject) = overlapping(5_000, 1), estimator.model_.record.rates
    label, accepted, _ = estimator.decide(X)
    assert rate.measured <= 0.05
    assert rate.interval[0] <= np.mean(label[y != 2] == 2) <= rate.interval[1]
    assert reject.interval[0] <= 1 - accepted.mean() <= reject.interval[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": 1, "recall": 0.99}, "300 rows of '1' .* at least 600"),
        ({"positive": 1, "false_alarms": 0.001}, "at least 6,000"),
        ({"positive": 7, "recall": 0.9}, "no class '7'"),
        ({"positive": 1}, "together"),
        ({"recall": 0.9}, "together"),
        ({"positive": 1, "recall": 0.9, "false_alarms": 0.1}, "not both"),
        ({"reject": 5}, "such as 0.05"),
    ],
)
def test_a_rate_that_cannot_be_set_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        hwnet.SLLPClassifier(**options).fit(*overlapping(300, 0))


@pytest.mark.parametrize("size", [1, 25])
def test_intervals_cover_what_they_claim_also_for_groups(size):
    random, groups = np.random.default_rng(0), np.arange(400) // size
    rows = as_normal(Labelled(np.arange(400.0)[:, None], groups, ["x"], [], groups=groups))
    covered = 0
    for _ in range(120):
        old, new = random.random((2, 400)) < random.beta(2, 8, (2, 400))[:, groups]
        low, high = rates.measured("reject", None, 0.2, old, rows, None).interval
        covered += low <= new.mean() <= high
    assert 0.89 < covered / 120 < 1


def test_a_detector_keeps_its_rate_and_sees_a_broken_relation(detector):
    new, (rate,) = normal_table(5_000, 1), detector.model_.record.rates
    assert rate.interval[0] <= np.mean(detector.predict(new) == -1) <= rate.interval[1] < 0.2
    # Each column alone is distributed as before, so only their relation can raise the rate.
    mirrored = new.assign(current=20 - new["current"])
    assert np.mean(detector.predict(mirrored) == -1) > 2 * rate.interval[1]


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
@pytest.mark.parametrize("column", ["load", "current", "spikes", "kind"])
def test_what_a_detector_never_saw_is_an_anomaly(detector, column):
    model, new = detector.model_, normal_table(200, 1)
    for value in ["screw", None] if column == "kind" else [1e3, -1e3, 1e300, -np.inf, np.nan]:
        rows = new.assign(**{column: value})
        assert (detector.predict(rows) == -1).all()
        codes = model.quantiser.codes(model.without_gaps(model.values(rows))[0])
        assert not model.decide_codes(codes).accepted.any()


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
@parametrize_with_checks([hwnet.SLLPDetector(max_luts=300, false_alarms=0.01)])
def test_scikit_learn_protocol(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check of the array API skips itself
    check(estimator)


@pytest.mark.parametrize("arch", ["comb", "pipelined"])
@pytest.mark.parametrize("name", ["alarm", "detector"])
def test_the_cores_are_verified_and_proved(request, tmp_path, name, arch):
    model = request.getfixturevalue(name).model_
    emit = ["c"] if arch == "comb" else []
    folder = hwnet.build(model, tmp_path / "out", name="core", arch=arch, emit=emit).path
    proof = hwnet.prove(folder).as_json()
    assert proof["verdict"] == "proved"
    if arch == "comb":
        assert proof["files"]["core.onnx"] == proof["files"]["core.c"] == "proved"
    assert "with 95% confidence" in (folder / "core.md").read_text()
    assert "with 95% confidence" in (folder / "report.html").read_text()


@pytest.mark.parametrize(("name", "file"), [("alarm", "v"), ("alarm", "onnx"), ("detector", "v")])
def test_a_wrong_margin_or_a_lost_fence_is_refuted(request, tmp_path, name, file):
    model = request.getfixturevalue(name).model_
    network = model.network
    wrong = replace(network, margin=network.margin + 1)
    if name == "detector":
        *members, fence = network.members
        wrong = replace(network, members=(*members, replace(fence, boxes=fence.boxes[:-1])))
    ours, theirs = (
        hwnet.build(replace(model, network=each), tmp_path / place, name="core", verify=False).path
        for each, place in ((network, "ours"), (wrong, "theirs"))
    )
    (ours / f"core.{file}").write_bytes((theirs / f"core.{file}").read_bytes())
    assert hwnet.prove(ours).verdict == "refuted"


def test_the_file_and_the_manifest_keep_the_point(alarm, tmp_path):
    hwnet.write(alarm.model_, tmp_path / "m.sllp")
    model, (X, _) = hwnet.read(tmp_path / "m.sllp"), overlapping(50, 2)
    assert (model, model.record) == (alarm.model_, alarm.model_.record)
    built = hwnet.build(model, tmp_path / "out", verify=False)
    assert hwnet.compile(model).layers[-1].margin == model.margin > 0
    stated = json.loads((built.path / "manifest.json").read_text())["probabilities"]
    logits = model.decide(X).scores / stated["temperature"] + stated["offsets"]
    assert np.allclose(softmax(logits, axis=1), alarm.predict_proba(X))


def test_one_class_from_the_command_line(cli, tmp_path):
    train, test, model = tmp_path / "train.csv", tmp_path / "test.csv", tmp_path / "m.sllp"
    normal_table(200, 0).assign(state="ok").to_csv(train, index=False)
    rows = normal_table(100, 1).assign(state=["ok"] * 90 + ["hot"] * 10)
    rows.loc[90:, "load"] = 500
    rows.to_csv(test, index=False)
    command = "train", train, "--one-class", "--target", "state", "-o", model
    assert "needs at least 600; it has 200" in cli(*command).err
    assert "normal rows alone" in cli("train", test, *command[2:]).err
    found = json.loads(cli(*command, "--false-alarms", 0.1, "--test", test, "--json").out)
    assert found["held_out_recall"]["anomaly"] == 1
    labels = cli("predict", model, test).out.split()
    assert labels[:90].count("anomaly") / 90 == found["rates"][0]["tested"] < 0.3


def test_a_far_value_outweighs_members_with_several_votes():
    table = normal_table(100, 0).iloc[:, :2]
    rows = as_normal(Labelled(table.to_numpy(), np.zeros(100, int), list(table), []))
    fence = detection._Fence(rows, [None, None], 6, 0.5, 0.05)
    model = fence.model((Member.of([{}], {detection.NORMAL: 5}),), 0)
    assert model.decide([[50, 10], [5000, 10]]).accepted.tolist() == [True, False]
