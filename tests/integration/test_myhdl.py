"""`--emit myhdl`."""

import json
import shutil
import subprocess
import sys

import pytest

import hwnet
from hwnet.bundle.folder import BuildFolder
from hwnet.verification.benches import myhdl_bench
from hwnet.verification.benches.job import Job
from tests.support.hardware import simulate_ports

AWKWARD = """input pass: u3, block, concat: u3, self, _c, pass_
output lambda, "a\\\\n import os", word
pass + concat > 7 and not block -> lambda
self or (_c and pass_) -> "a\\\\n import os"
pass == concat -> word
"""
TWO_BOXES = hwnet.Classifier.from_boxes({"p": [{"u": (3, 20)}], "q": [{"v": (12, 900)}]}, bits=16)
USERS_BENCH = """
import json, sys
sys.modules["hwnet"] = None
from myhdl import Signal, StopSimulation, block, delay, instance, intbv
from core_myhdl import core

inputs, outputs, rows = json.load(sys.stdin)
pins = [Signal(intbv(0)[n:] if n > 1 else False) for n in [*inputs.values(), *outputs.values()]]

@block
def bench():
    @instance
    def ask():
        for row in rows:
            for pin, value in zip(pins, row):
                pin.next = value
            yield delay(1)
            print([int(pin) for pin in pins[len(inputs):]])
        raise StopSimulation
    return core(*pins), ask

bench().run_sim(quiet=True)
"""


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    options = {"name": "core", "arch": "pipelined", "emit": "myhdl", "verify": False}
    return hwnet.build(TWO_BOXES, tmp_path_factory.mktemp("myhdl"), **options).path


@pytest.fixture
def folder(pipeline, tmp_path):
    return shutil.copytree(pipeline, tmp_path / "out")


def test_a_users_bench_without_hwnet_gets_the_answers_of_the_verilog(tmp_path):
    (tmp_path / "own.logic").write_text(AWKWARD)
    built = hwnet.build(tmp_path / "own.logic", tmp_path, name="core", emit="myhdl")
    assert built.manifest["files"]["myhdl"] == "core_myhdl.py" and built.verification
    assert "from core_myhdl import core" in (tmp_path / "core.md").read_text()
    inputs, outputs = (
        {field["port"]: field["width"] for field in fields}
        for fields in built.manifest["signature"].values()
    )
    rows = [[n * 37 >> at & 2**w - 1 for at, w in enumerate(inputs.values())] for n in range(256)]
    (tmp_path / "bench.py").write_text(USERS_BENCH)
    command, job = [sys.executable, "-E", "bench.py"], json.dumps([inputs, outputs, rows])
    said = subprocess.check_output(command, cwd=tmp_path, input=job, text=True)
    expected = list(map(list, simulate_ports(tmp_path / "core.v", inputs, outputs, rows)))
    assert list(map(json.loads, said.splitlines())) == expected
    assert len(set(map(tuple, expected))) > 4


@pytest.mark.parametrize(
    "options",
    [
        {"arch": "tied", "reset": "async-high", "tlast": True, "tid": 3},
        {"arch": "scan", "name": "pass"},
        {"arch": "recurrent", "name": "concat", "reset": "sync-low"},
        {"arch": "scan", "loadable": True, "capacity": 13, "bus": "axi-lite", "reset": "async-low"},
    ],
    ids=lambda options: options["arch"],
)
def test_a_clocked_block_is_simulated_and_proved(tmp_path, examples, options):
    built = hwnet.build(examples / "animals.rules", tmp_path, emit="myhdl", **options)
    name = built.manifest["files"]["myhdl"]
    assert (built.verification.files[name], hwnet.prove(tmp_path).files[name]) == ("pass", "proved")


def test_a_planted_fault_is_caught(folder, edit):
    edit(folder / "core_myhdl.py", r"(m_axis_tuser.next = )", r"\1not ")
    assert hwnet.verify(folder, vectors=8).counterexample["target"] == "myhdl"


def test_a_fault_on_one_query_is_refuted(folder, edit):
    pattern = r"(\.next = )(s_axis_tvalid|\(s_axis_tvalid.*)\n"
    edit(folder / "core_myhdl.py", pattern, r"\1\2 and s_axis_tdata != 0x1234567\n")
    proof = hwnet.prove(folder)
    assert (proof.files["core.v"], proof.files["core_myhdl.py"]) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"\Z", "{0}\n"),
        (r"(?m)^from myhdl", "{0}\nfrom myhdl"),
        (r"\n\):", "\n) -> {0}:"),
        (r",\n\):", "={0},\n):"),
        (r"@block", "@({0} and block)"),
        (r"Signal\(False\)", "Signal(not {0})"),
        (r"\.next = ", ".next = {0} and "),
        (r"    return ", "    {0}\n    return "),
    ],
)
def test_a_file_that_does_more_than_describe_hardware_is_not_run(
    folder, edit, tmp_path, pattern, replacement
):
    witness = tmp_path / "ran"
    edit(folder / "core_myhdl.py", pattern, replacement.format(f"open({str(witness)!r}, 'w')"))
    built = BuildFolder.open(folder)
    with pytest.raises(hwnet.ToolError, match=r"not run: core_myhdl.py:\d+: "):
        myhdl_bench.simulate(Job(built.manifest, built.contents("myhdl"), []))
    assert not witness.exists()


def test_such_a_file_neither_passes_nor_is_proved(folder, edit):
    edit(folder / "core_myhdl.py", r"\Z", "import os\n")
    assert hwnet.verify(folder, vectors=8).verdict == hwnet.prove(folder).verdict == "unknown"


def test_two_swapped_ports_fail(folder, edit):
    edit(folder / "core_myhdl.py", r"(    s_axis_tvalid,\n)(    m_axis_tready,\n)", r"\2\1")
    assert hwnet.verify(folder, vectors=8).counterexample["port"] == "s_axis_tvalid"
