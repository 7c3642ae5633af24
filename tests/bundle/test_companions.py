"""The test bench, the FuseSoC file and the data sheet, in the tools that they are for."""

import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

import hwnet
from hwnet.base.signature import Field, Signature
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.vectors import vector_count
from tests.support.names import AWKWARD
from tests.support.sources import answers_of, cross_table, every_input, random_context

WIDE = random_context(12, 17, 0.5)
BOXES = hwnet.Classifier.from_boxes(
    {"a": [{"u": (3, 20), "v": (8, 30)}], "b": [{"u": (25, 60)}], "c": [{"v": (40, 50)}]}, bits=6
)
CORES = {
    "comb": (WIDE, {}),
    "one attribute": (cross_table("."), {}),
    "tied": (random_context(5, 8, 0.5), {"arch": "tied"}),
    "pipelined": (WIDE, {"arch": "pipelined"}),
    "loadable": (WIDE, {"arch": "scan", "loadable": True, "lanes": 4}),
    "one place": (cross_table("X."), {"arch": "tied", "loadable": True}),
    "recurrent": (hwnet.Rules(zip("abcdefghij", "bcdefghijk", strict=True)), {"arch": "recurrent"}),
    "classifier": (BOXES, {}),
    "pipelined classifier": (BOXES, {"arch": "pipelined"}),
}


def build(folder, kind):
    source, options = CORES[kind]
    return hwnet.build(source, folder, verify=False, **options).manifest


def run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def run_bench(folder):
    compiled = run(folder, "iverilog", "-g2005", "-Wall", "-o", "tb.vvp", "core.v", "core_tb.v")
    assert (compiled.returncode, compiled.stderr) == (0, "")
    return run(folder, "vvp", "tb.vvp")


@pytest.mark.parametrize("kind", CORES)
def test_the_bench_passes_and_the_instantiation_compiles(tmp_path, kind):
    assert build(tmp_path, kind)["files"]["verilog"] == ["core.v"]
    result = run_bench(tmp_path)
    assert result.returncode == 0 and result.stdout.startswith("PASS")

    pasted = re.search("```verilog\n(.*?)```", (tmp_path / "core.md").read_text(), re.DOTALL)[1]
    (tmp_path / "top.v").write_text(f"module top(input clk, rst);\n{pasted}endmodule\n")
    compiled = run(tmp_path, "iverilog", "-Wportbind", "-Wimplicit", "-tnull", "core.v", "top.v")
    assert (compiled.returncode, compiled.stderr) == (0, "")


@pytest.mark.parametrize(
    "kind, port, fault, message",
    [
        ("comb", "y", "(\\1) | 17'h100", "of 512 vectors"),
        ("comb", "conflict", "1'bx", "512 of 512"),
        ("classifier", "accepted", "1'b1", "of 512 vectors"),
        ("pipelined classifier", "m_axis_tdata", "(\\1) & 8'h01", "of 512 vectors"),
        ("tied", "m_axis_tuser", "1'b0", "of 256 vectors"),
        ("pipelined", "m_axis_tdata", "(\\1) | 24'h800000", "padding"),
        ("pipelined", "m_axis_tvalid", "1'b0", "no answer to vector 0"),
        ("pipelined", "m_axis_tvalid", "1'b1", "no query asked for"),
        ("pipelined", "s_axis_tready", "1'b1", "FAIL"),
    ],
)
def test_the_bench_fails_on_a_faulty_core(tmp_path, kind, port, fault, message):
    build(tmp_path, kind)
    core = tmp_path / "core.v"
    text, changes = re.subn(f"assign {port} = (.*);", f"assign {port} = {fault};", core.read_text())
    core.write_text(text)
    result = run_bench(tmp_path)
    assert changes == 1 and result.returncode != 0
    assert message in result.stdout and "PASS" not in result.stdout


def test_the_bench_fails_without_all_of_its_vectors(tmp_path):
    build(tmp_path, "comb")
    vectors = tmp_path / "core_tb.hex"
    whole = vectors.rename(tmp_path / "whole.hex")
    assert "vector 0 was not read" in run_bench(tmp_path).stdout
    vectors.write_text("\n".join(whole.read_text().splitlines()[:100]))
    assert "vector 99 was not read" in run_bench(tmp_path).stdout
    assert run(tmp_path, "vvp", "tb.vvp", "+vectors=whole.hex").stdout.startswith("PASS")


def test_the_vectors_of_a_small_core_are_its_truth_table(tmp_path):
    build(tmp_path, "tied")
    lines = (tmp_path / "core_tb.hex").read_text().splitlines()[1:]
    answers = answers_of(CORES["tied"][0], every_input(8))
    assert lines == [f"1_{x:02x}_{y:02x}_{flag:d}" for x, (y, flag) in enumerate(answers)]


def test_huge_cores_get_few_vectors(tmp_path):
    build(tmp_path, "loadable")
    manifest = BuildFolder.open(tmp_path).manifest
    assert vector_count(replace(manifest, latency=100_000), 10**7) == 4
    assert vector_count(replace(manifest, lanes=None), 10**7) == 10
    wide = Signature((Field("a", 50_000),), ())
    assert vector_count(replace(manifest, lanes=None, signature=wide), 1) == 20


def test_names_stay_text_in_the_data_sheet(tmp_path):
    names = [*AWKWARD, "```", "\n```\n<b>", "\u2028```"]
    hwnet.build(hwnet.Context([[1] * len(names)], attributes=names), tmp_path, verify=False)
    block = (tmp_path / "core.md").read_text().split("\n```text\n")[1].split("\n```\n")[0]
    places = [f"{port}[{bit}]" for port in "xy" for bit in range(len(names))]
    expected = ["bits", *places[: len(names)], "bits", *places[len(names) :], "conflict"]
    assert [line.split()[0] for line in block.splitlines()] == expected


def test_no_name_reaches_the_tcl_or_the_core_file(tmp_path):
    for folder, names in (("awkward", [*AWKWARD, "[exit]", "$x"]), ("plain", ["a"])):
        context = hwnet.Context([[1] * len(names)], attributes=names)
        hwnet.build(context, tmp_path / folder, verify=False)
    for name in ("core.sdc", "core.core"):
        assert (tmp_path / "awkward" / name).read_text() == (tmp_path / "plain" / name).read_text()


@pytest.mark.parametrize("target, sign", [("sim", "PASS: 512 vectors"), ("lint", "verilator")])
def test_fusesoc_runs_the_core_file(tmp_path, target, sign):
    build(tmp_path / "cores", "pipelined")
    fusesoc = [sys.executable, "-m", "fusesoc.main", "--cores-root", "cores"]
    result = run(tmp_path, *fusesoc, "run", "--target", target, "hwnet:cores:core")
    assert result.returncode == 0 and sign in result.stdout, result.stderr
