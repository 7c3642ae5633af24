"""Committees, raw inputs and `--scores` through `build`, `verify` and `prove`."""

import re
from dataclasses import replace
from importlib import import_module

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.checks import votes
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.model import Window
from hwnet.kinds.classifier.frontend import classifier_network
from tests.kinds.classifier.strategies import (
    classifiers,
    committees,
    every_code,
    plain_scores,
    plain_tau,
)
from tests.support.hardware import emit, lint, simulate_ports
from tests.support.sources import one_tree, random_committee

FOLLOWED = "counters and argmax in turn"


def assert_verilog_scores(model, scores_of, folder, shown):
    netlist = classifier_network(model, shown)
    path, inputs = emit(netlist, folder), every_code(model)[:600]

    def packed(fields, values):
        pairs = zip(fields, values, strict=True)
        return sum(value % 2**field.width << field.lsb for field, value in pairs)

    expected = [
        [scores.index(max(scores)), max(scores) >= 0]
        + ([packed(netlist.fields["scores"], scores)] if shown else [])
        for scores in map(scores_of, inputs)
    ]
    ports = {name: sum(f.width for f in fields) for name, fields in netlist.fields.items()}
    rows = [[packed(netlist.fields["x"], x)] for x in inputs]
    assert simulate_ports(path, {"x": ports.pop("x")}, ports, rows) == expected


@pytest.mark.parametrize("shown", [False, True])
@settings(max_examples=12)
@given(committees())
def test_any_committee_in_icarus(tmp_path, shown, model):
    assert_verilog_scores(model, lambda x: plain_scores(model.network, x), tmp_path, shown)


def with_a_window(model, kind, shift, start):
    count = len(model.features)
    quantiser = Quantiser(model.bits, (0,) * count, (1,) * count, (kind, None)[:count])
    return replace(model, quantiser=quantiser, windows=(Window(0, shift, start),))


@pytest.mark.parametrize("window", [("s6", 1, -3), ("u5", 0, 27), ("s3", 2, -1)])
@settings(max_examples=4)
@given(classifiers(most_features=2))
def test_any_window_in_icarus(tmp_path, window, model):
    model, (_, shift, start) = with_a_window(model, *window), window

    def scores_of(x):
        level = min(max(x[0] // 2**shift - start, 0), 2**model.bits - 1)
        return [plain_tau(neuron, [level, *x[1:]]) for neuron in model.network.neurons]

    assert_verilog_scores(model, scores_of, tmp_path, shown=True)


def test_leaves_become_a_tree_of_multiplexers(tmp_path):
    model = one_tree()
    assert_verilog_scores(model, lambda x: plain_scores(model.network, x), tmp_path, shown=False)
    assert "The decision tree" in (tmp_path / "core.v").read_text()


def test_onnx_has_the_codes_of_types_edges_and_missing_values(examples, tmp_path):
    model = hwnet.read(examples.parent / "tests/fixtures/version-2-committee.sllp")
    folder = hwnet.build(model, tmp_path / "out", name="core", verify=False).path
    x = [[-2048.6, 0.5, 9, 1], [-3.4, 0.49, np.nan, 0], [np.nan, np.nan, 1, 0], [1e9, np.inf, 0, 0]]
    session = onnxruntime.InferenceSession(folder / "core.onnx")
    codes, accepted = session.run(["codes", "accepted"], {"x": np.float32(x)})
    assert codes.tolist() == [[-2048, 1, 15, 1], [-3, 0, 0, 0], [-7, 3, 5, 0], [2047, 2, 0, 0]]
    assert accepted.tolist() == [True, False, True, True]
    assert hwnet.verify(folder) and hwnet.prove(folder)
    assert "-7 if missing" in (folder / "core.md").read_text()
    assert "calm starts at -1" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (random_committee(4, 17), {}),
        (random_committee(3, 6, inputs=4), {"arch": "pipelined", "scores": True}),
        (random_committee(2, 12, votes=(-3, 1, 2, 5)), {"optimize": False}),
    ],
)
def test_committees_are_proved_counter_by_counter(build, monkeypatch, model, options):
    monkeypatch.setattr(import_module("hwnet.rtl.counters"), "_FEWEST_KEPT", 100)
    folder = build(model, **options)
    assert ("(* keep *) wire member1;" in (folder / "core.v").read_text()) == (not options)
    lint(folder / "core.v")
    proof = hwnet.prove(folder)
    assert proof and FOLLOWED in proof.method


def test_verification_finds_most_single_faults(build):
    verification = hwnet.verify(build(random_committee(3, 6)))
    coverage = verification.as_json()["fault_coverage"]
    assert verification and coverage["caught"] > 0.9 * coverage["faults"] > 50


@pytest.mark.parametrize(
    ("edit", "simulated"),
    [
        ((r"(assign member7 = )(.*);", r"\1(\2) ^ (&x[11:0] && x[95:84] == 12'd5);"), False),
        ((r"(assign count_c1_all\w* = .*?)&&", r"\1||"), False),
        ((r"(assign count_c1_all\w* = .*?)&&", r"\1||"), True),
    ],
    ids=["a member on rare inputs", "a counter by SAT", "a counter by simulation"],
)
def test_a_wrong_member_or_counter_is_refuted(build, monkeypatch, edit, simulated):
    if not simulated:
        monkeypatch.setattr(votes, "_MOST_ROWS", 1)
    assert hwnet.prove(build(random_committee(2, 8), edit)).verdict == "refuted"


@pytest.mark.parametrize("options", [{"scores": True}, {"arch": "pipelined"}])
def test_a_perceptron_is_proved_from_its_raw_inputs(build, options, brief):
    X = np.random.default_rng(0).integers(-900, 500, (200, 2))
    estimator = hwnet.SLLPClassifier(max_synapses=8, bits=4, input_type="s16")
    folder = build(estimator.fit(X, (X[:, 0] > -300) * (1 + (X[:, 1] > 0))), **options)
    assert hwnet.verify(folder) and hwnet.prove(folder)
    text = (folder / "core.v").read_text()
    unsigned, count = re.subn(r"\b(x|query)\[15\]", "1'b0", text)
    (folder / "core.v").write_text(unsigned)
    assert count and hwnet.prove(folder).verdict == "refuted"


def test_scores_are_fields_of_the_signature(cli, examples, tmp_path):
    assert not cli("build", examples / "pumps.sllp", "-o", tmp_path / "out", "--scores").status
    outputs = hwnet.build(examples / "pumps.sllp", tmp_path / "out", scores=True, verify=False)
    fields = outputs.manifest["signature"]["outputs"][2:]
    assert [(f["name"], f["port"]) for f in fields] == [
        (name, "scores") for name in hwnet.read(examples / "pumps.sllp").classes
    ]
    refused = cli("build", examples / "animals.rules", "-o", tmp_path / "other", "--scores")
    assert "--scores is not for" in refused.err


def test_diff_of_committees():
    old = random_committee(3, 2, inputs=3)
    members = old.network.members
    assert (
        hwnet.diff(old, replace(old, network=Committee(members[::-1], [4] * 3))).verdict == "same"
    )
    rare = Member.of([{0: (77, 77), 1: (-5, -5), 2: (900, 900)}], {2: 9})
    found = hwnet.diff(old, replace(old, network=Committee((*members, rare), [0] * 3)))
    assert [found.counterexample["input"][f"f{index}"] for index in range(3)] == [77, -5, 900]
