import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import hwnet
from tests.support.sources import cross_table, random_context

pytestmark = pytest.mark.usefixtures("hasty_optimiser")

A_GIVES_B = hwnet.Rules([("a", "b")])
B_TIED_TO_0 = (r"assign y = .*;", "assign y = {1'b0, x[0]};")
WIDE = random_context(30, 40, 0.2)


@pytest.mark.cocotb
def test_the_report_says_what_was_checked(cli, build):
    folder = build(cross_table("XX.", "X.X"))
    outcome = cli("verify", folder, "--json", "--waves", "--seed", 5)
    report = json.loads(outcome.out)
    assert outcome.status == 0 and report == json.loads((folder / "core.verify.json").read_text())
    assert (report["verdict"], report["simulator"], report["seed"]) == ("pass", "icarus", 5)
    assert report["lattice"] == {"complete": True, "concepts": 4, "edges": 4}
    assert report["fault_coverage"]["share"] == 1
    for target in ("verilog", "onnx"):
        checks = [check for check in report["checks"] if check["target"] == target]
        assert len(checks) == 4 and (checks[0]["vectors"], checks[0]["exhaustive"]) == (8, True)
    assert (folder / "core.fst").stat().st_size > 100


def test_a_sample_is_called_a_sample(cli, build):
    out = cli("verify", build(WIDE), "--vectors", 12).out
    assert "pass (Verilog on a sample of 12 inputs" in out
    assert "Fault coverage: " in out and "Fault coverage: 100%" not in out


@pytest.mark.parametrize(
    ("rows", "arch"),
    [
        (["." * 16], "comb"),
        (["X.X", "XXX", "X.."], "scan"),
        (["X.", "X."], "tied"),
        (["X"], "comb"),
    ],
)
def test_degenerate_contexts_pass(build, rows, arch):
    assert hwnet.verify(build(cross_table(*rows), arch=arch), vectors=300)


def test_no_objects_pass(build):
    assert hwnet.verify(build(hwnet.Context(np.zeros((0, 3), bool)), arch="pipelined"))


def test_a_huge_lattice_is_only_walked(build):
    verification = hwnet.verify(build(hwnet.Context(~np.eye(24, dtype=bool))), vectors=300)
    assert verification and not verification.details["lattice"]["complete"]


def test_awkward_names_in_an_awkward_folder(cli, tmp_path):
    names = ["wire", "Hot", "hot", "2nd", "a-b", "a_b", "clk", "größe", "x*/y"]
    source = tmp_path / "3 rules.rules"
    source.write_text(f"attributes: {', '.join(names)}\nwire, hot -> größe\n", encoding="utf-8")
    assert cli("build", source, "-o", tmp_path / "my cores", "--no-verify").status == 0
    assert "Verilog on all 512 inputs" in cli("verify", tmp_path / "my cores").out
    assert cli("prove", tmp_path / "my cores").status == 0


def test_an_output_tied_to_0_fails_by_name(cli, build):
    outcome = cli("verify", build(A_GIVES_B, B_TIED_TO_0), "--json")
    found = json.loads(outcome.out)["counterexample"]
    assert outcome.status == 1
    assert (found["input"], found["expected"], found["got"]) == (["a"], ["a", "b"], ["a"])


def test_unknown_bits_fail(cli, build):
    outcome = cli("verify", build(A_GIVES_B, (r"assign conflict = .*;", "assign conflict = 1'bx;")))
    assert outcome.status == 1 and "unknown bits" in outcome.out


@pytest.mark.parametrize(
    ("arch", "place"),
    [("comb", r"\(x & 40'h"), ("comb", r"\(hidden\w* & 30'h"), ("scan", r"rows_0\[7\] = \d+'h")],
)
def test_one_wrong_weight_in_the_verilog_fails(cli, build, arch, place):
    flip = (f"({place})([0-9a-f]+)", lambda found: f"{found[1]}{int(found[2], 16) ^ 32:x}")
    folder = build(WIDE, flip, optimize=False, arch=arch)
    outcome = cli("verify", folder, "--json")
    found = json.loads(outcome.out)["counterexample"]
    assert (outcome.status, found["target"]) == (1, "verilog")
    assert found["expected"] == list(WIDE.closure(found["input"]).attributes)


def test_one_wrong_weight_in_the_onnx_file_fails(cli, build):
    folder = build(WIDE)
    model = onnx.load(folder / "core.onnx")
    matrix = max(model.graph.initializer, key=lambda tensor: np.prod(tensor.dims))
    weights = numpy_helper.to_array(matrix).copy()
    weights[tuple(np.argwhere(weights)[7])] = 0
    matrix.CopyFrom(numpy_helper.from_array(weights, matrix.name))
    onnx.save(model, folder / "core.onnx")
    outcome = cli("verify", folder, "--json")
    assert (outcome.status, json.loads(outcome.out)["counterexample"]["target"]) == (1, "onnx")


def test_a_dead_load_port_fails(build):
    dead = (r"if \(load_enable\)", "if (1'b0)")
    verification = hwnet.verify(build(cross_table("XX.", "X.X"), dead, arch="scan", loadable=True))
    assert "loaded" in verification.counterexample["check"]


@pytest.mark.cocotb
def test_a_broken_stream_rule_fails(cli, build):
    impatient = (r"assign deliver = .*;", "assign deliver = valid;")
    outcome = cli("verify", build(WIDE, impatient, arch="tied"), "--vectors", 200)
    assert outcome.status == 1 and "vanished before it was taken" in outcome.out


@pytest.mark.cocotb
def test_damaged_files_give_no_verdict(cli, build):
    folder = build(A_GIVES_B, ("endmodule", ""))
    (folder / "core.onnx").write_bytes(b"")
    outcome = cli("verify", folder)
    assert outcome.status == 3 and "Icarus" in outcome.err and "onnxruntime" in outcome.err


def test_without_a_simulator(cli, tmp_path, examples, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    built = cli("build", examples / "animals.rules", "-o", tmp_path / "out")
    assert built.status == 0 and "not verified: animals.v" in built.err
    for simulator, package in (("icarus", "iverilog"), ("verilator", "verilator")):
        outcome = cli("verify", tmp_path / "out", "--simulator", simulator)
        assert outcome.status == 3 and f"apt install {package}" in outcome.err


@pytest.mark.parametrize("option", [("--vectors", 0), ("--simulator", "vcs"), ("--jobs", 0)])
def test_bad_options_are_named(cli, build, option):
    outcome = cli("verify", build(A_GIVES_B), *option)
    assert outcome.status == 2 and option[0] in outcome.err


def test_verilator_finds_a_fault_on_wide_ports(build):
    context = random_context(20, 70, 0.5)
    rare = (r"assign conflict = (.*);", r"assign conflict = \1 ^ (x == 70'd1 << 69);")
    verification = hwnet.verify(build(context, rare), simulator="verilator", vectors=5000)
    assert verification.counterexample["input"] == [context.attributes[69]]
    assert (verification.checks[0].vectors, verification.checks[0].mismatches) == (5000, 1)


def test_shards_give_the_same_report_on_any_number_of_processes(build, monkeypatch):
    monkeypatch.setattr("hwnet.verification.campaign._SECONDS_FOR_A_SHARD", 0.02)
    folder = build(WIDE, (r"assign conflict = .*;", "assign conflict = 0;"))
    alone, shared = (hwnet.verify(folder, vectors=400, jobs=jobs) for jobs in (None, 2))
    assert alone == shared and alone.checks[0].vectors == 400 > alone.checks[0].mismatches > 0
