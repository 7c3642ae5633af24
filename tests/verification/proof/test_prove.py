import json
import random
import re

import pytest
from hypothesis import given, settings

import hwnet
from benchmarks.faults import with_a_fault
from hwnet.base.errors import ToolError
from hwnet.bundle.manifest import read_manifest
from hwnet.toolchain.yosys import run_yosys
from hwnet.verification import prove
from hwnet.verification.proof import export
from hwnet.verification.proof.aiger import parse_aiger
from tests.kinds.classifier.strategies import classifiers
from tests.support.hardware import simulate_comb
from tests.support.sources import (
    answers_of,
    every_input,
    one_hot_context,
    random_context,
    rule_sets,
)

pytestmark = pytest.mark.usefixtures("hasty_optimiser")

WIDE = random_context(25, 43, 0.4)
RULES = hwnet.Rules([("a", "b"), ("b", "c"), (["c", "d"], "e"), ("e", "a"), (["c", "f"], False)])
BOXES = {"p": [{"u": (3, 20), "v": (1, 9)}, {"v": (25, 28)}], "q": [{"u": (12, 30), "v": (6, 22)}]}
MAGIC = 0x5A5A5A5A5A5


@pytest.fixture
def without_replay(monkeypatch):
    """The prover's own finding, for tests that judge it themselves."""
    monkeypatch.setattr(prove, "replay", lambda folder, plan, query: {"input": query})


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (WIDE, {}),
        (WIDE, {"network": "positive", "optimize": False}),
        (one_hot_context(200, 5, 3), {}),
        (random_context(8, 7, 0.5), {"network": "rules", "arch": "recurrent"}),
        (WIDE, {"arch": "tied"}),
        (WIDE, {"arch": "tied", "loadable": True}),
        (WIDE, {"arch": "pipelined"}),
        (WIDE, {"arch": "scan"}),
        (WIDE, {"arch": "scan", "lanes": 4, "loadable": True, "capacity": 40}),
        (RULES, {"network": "negative", "arch": "scan"}),
        (RULES, {"network": "rules", "arch": "recurrent"}),
        (hwnet.Classifier.from_boxes(BOXES, bits=5), {"arch": "pipelined", "optimize": False}),
        (hwnet.Classifier.from_boxes(BOXES, bits=12), {}),
    ],
)
def test_right_cores_are_proved(build, source, options):
    proof = hwnet.prove(build(source, **options))
    assert proof, proof.reason
    assert ("m_axis_tvalid holds until the result is taken" in proof.claims) == ("arch" in options)


@settings(max_examples=6)
@given(rule_sets())
def test_any_rule_set_is_proved(build, rules):
    assert hwnet.prove(build(rules))


@settings(max_examples=8)
@given(classifiers())
def test_any_classifier_is_proved(build, model):
    assert hwnet.prove(build(model, optimize=False))


@pytest.mark.parametrize("source", [one_hot_context(40, 3, 3), RULES])
def test_the_verdict_on_a_fault_is_that_of_trying_every_input(build, without_replay, source):
    folder, width = build(source), len(source.attributes)
    right, expected = (folder / "core.v").read_text(), answers_of(source, every_input(width))
    for seed in range(6):
        (folder / "core.v").write_text(with_a_fault(right, random.Random(seed)))
        got = simulate_comb(folder / "core.v", width, list(range(2**width)))
        if proof := hwnet.prove(folder):
            assert got == expected
        else:
            query = proof.counterexample["input"]
            assert got[query] != expected[query]


@pytest.mark.parametrize("bits", [5, 12])
def test_a_classifier_that_is_wrong_on_one_input_is_refuted(build, bits):
    rare = (r"assign label = (.*);", rf"assign label = \1 ^ (x == {17 + (8 << bits)});")
    proof = hwnet.prove(build(hwnet.Classifier.from_boxes(BOXES, bits=bits), rare, optimize=False))
    assert proof.counterexample["input"] == {"u": 17, "v": 8}


def test_a_fault_on_one_input_in_trillions_is_named(cli, build):
    folder = build(
        WIDE, (r"assign conflict = (.*);", rf"assign conflict = \1 ^ (x == 43'd{MAGIC});")
    )
    outcome = cli("prove", folder, "--json")
    report = json.loads(outcome.out)
    assert (outcome.status, report["verdict"]) == (1, "refuted") and "Icarus" in report["method"]
    assert report["counterexample"]["input"] == list(WIDE.names_of(MAGIC))
    assert report == json.loads((folder / "core.prove.json").read_text())


@pytest.mark.parametrize(
    ("arch", "edit"),
    [
        ("tied", (r"assign deliver = .*;", "assign deliver = valid;")),
        ("tied", (r"assign s_axis_tready = .*;", "assign s_axis_tready = 1;")),
        ("tied", (r"valid <= 1'b0;", "")),
        (
            "tied",
            (r"assign m_axis_tdata = (.*);", r"assign m_axis_tdata = \1 | s_axis_tdata >> 47;"),
        ),
        ("scan", (r"kept <= \d+'h[0-9a-f]+;", "")),
        ("pipelined", (r"assign s_axis_tready = .*;", "assign s_axis_tready = 1;")),
        ("pipelined", (r"assign m_axis_tuser = .*;", "assign m_axis_tuser = 0;")),
        ("pipelined", (r"m_axis_tready(?=[ )])", "1'b1")),
    ],
)
def test_faults_of_clocked_cores_are_refuted(build, arch, edit):
    proof = hwnet.prove(build(WIDE, edit, arch=arch))
    assert proof.verdict == "refuted", proof.reason


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("posedge clk", "negedge clk"), "rising edge"),
        ((r"assign m_axis_tuser = .*;", ""), r"core\.v:\d+: .*m_axis_tuser"),
        (("endmodule", ""), r"core\.v:\d+: "),
    ],
)
def test_an_odd_core_is_not_proved(build, edit, cause):
    proof = hwnet.prove(build(RULES, edit, arch="pipelined"))
    assert not proof and re.search(cause, proof.reason)


def test_a_thermometer_classifier_is_proved_and_its_fault_refuted(build):
    model = hwnet.Classifier.from_boxes(
        {"p": [{"u": (1, 2), "v": (0, 2)}], "q": [{"u": (2, 3)}]}, bits=2
    )
    folder = build(model)
    assert "tau_p_ge_" in (folder / "core.v").read_text() and hwnet.prove(folder)
    assert hwnet.prove(build(model, (r"(assign x_u_ge_2 = ).*;", r"\1x[0];"))).verdict == "refuted"


def test_a_failure_that_icarus_does_not_confirm_is_unknown(build, monkeypatch):
    monkeypatch.setattr(prove, "replay", lambda folder, plan, query: None)
    proof = hwnet.prove(build(RULES, (r"assign conflict = .*;", "assign conflict = 0;")))
    assert proof.verdict == "unknown" and "Icarus showed no fault" in proof.reason


def test_a_time_limit_gives_unknown(cli, build):
    outcome = cli("prove", build(WIDE), "--time-limit", 0.001)
    assert (
        outcome.status == 3 and "Verdict: unknown" in outcome.out and "--time-limit" in outcome.err
    )


def test_a_truncated_export_cannot_pass(build, monkeypatch):
    folder, files = build(RULES), {}

    def remember(script, scratch, seconds):
        run_yosys(script, scratch, seconds)
        files.update({path.name: path.read_bytes() for path in scratch.iterdir()})

    def repeat(script, scratch, seconds):
        for name, content in files.items():
            (scratch / name).write_bytes(content)

    monkeypatch.setattr(export, "run_yosys", remember)
    assert hwnet.prove(folder)
    monkeypatch.setattr(export, "run_yosys", repeat)
    whole = files["core.aig"]
    for damaged in (b"aig 6 6 0 0 0\n", *(whole[:n] for n in range(len(whole)))):
        files["core.aig"] = damaged
        with pytest.raises(ToolError):
            export.export({}, export.Wanted(read_manifest(folder)), 1)
    assert hwnet.prove(folder).verdict == "unknown"


def test_the_order_of_the_exported_outputs_does_not_matter(build, monkeypatch):
    def backwards(content):
        logic = parse_aiger(content)
        last = len(logic.outputs) - 1
        names = {f"o{last - index}": logic.names[f"o{index}"] for index in range(last + 1)}
        return logic._replace(outputs=logic.outputs[::-1], names=logic.names | names)

    monkeypatch.setattr(export, "parse_aiger", backwards)
    assert hwnet.prove(build(RULES, arch="pipelined"))


def test_the_counterexample_is_the_same_on_any_number_of_processes(build, without_replay):
    chain = hwnet.Rules([(f"n{i}", f"n{i // 2}") for i in range(1, 80)])
    folder = build(chain, (r"assign y = (.*);", r"assign y = \1 | x[70] << 75;"))
    alone, shared = (hwnet.prove(folder, jobs=jobs) for jobs in (None, 2))
    assert alone == shared and alone.verdict == "refuted"
