"""Each kind of source and each interface, in all languages. The benchmark has all their pairs."""

import subprocess

import pytest

import hwnet
from benchmarks.integration import built


@pytest.mark.parametrize(
    ("kind", "interface", "reset"),
    [
        ("context", "bus on a stream", "async-low"),
        ("rules", "stream", "async-high"),
        ("SLLP", "bus on wires", "sync-low"),
        ("committee", "wires", None),
        ("program", "bus on a stream", "sync-high"),
        ("table", "stream", "sync-low"),
    ],
)
def test_it_verifies_is_proved_lints_and_passes_its_bench(tmp_path, ghdl, kind, interface, reset):
    files = built(kind, interface, reset, tmp_path).manifest["files"]
    verification, proof = hwnet.verify(tmp_path, vectors=20), hwnet.prove(tmp_path)
    assert verification, verification
    assert {check.target for check in verification.checks} >= {"verilog", "vhdl", "onnx", "c"}
    assert proof and "VHDL" in proof.claims[-1], proof
    for command in (
        ["verilator", "--lint-only", "-Wall", *files["verilog"]],
        [ghdl, "-a", "--std=93", "--warn-error", files["constants"][1], *files["vhdl"]],
        ["iverilog", "-o", "tb.vvp", *files["verilog"], files["testbench"]],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    assert subprocess.check_output(["vvp", "tb.vvp"], cwd=tmp_path).startswith(b"PASS")
