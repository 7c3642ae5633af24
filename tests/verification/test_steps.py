"""`verify` and `prove` on clocked programs: right cores pass, and planted faults do not."""

import os
import re
import shutil

import pytest

import hwnet
from tests.support.clocked import random_clocked
from tests.support.tools import program

SEEDS = range(int(os.environ.get("HWNET_CLOCKED_PROOF_SEEDS", "2")))
PUMP = """
    tick 1ms
    input start: async, stop, level: u8
    output run, alarm, warm
    (rise start or was run) and not stop -> run
    (run and level < 17) for {dry} -> alarm
    was run within {cooling} -> warm
    always alarm implies run and level < 17
"""
DIVIDED = {"clock": "50MHz", "device": "xilinx"}  # which is not placed


def build(folder, dry="20ms", cooling="9ms", **options):
    source = hwnet.parse_logic(PUMP.format(dry=dry, cooling=cooling))
    return hwnet.build(source, folder, name="pump", verify=False, **options).path


def edit(path, old, new):
    text, count = re.subn(old, new, path.read_text(), count=1)
    assert count
    path.write_text(text)


def assert_caught(folder, target="verilog", vectors=300):
    verification, proof = hwnet.verify(folder, vectors=vectors), hwnet.prove(folder)
    assert (verification.verdict, proof.verdict) == ("fail", "refuted"), proof
    for found in (verification.counterexample, proof.counterexample):
        assert found["target"] == target and found["expected"] != found["got"]
    return proof


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"))


@pytest.fixture
def copy(plain, tmp_path):
    return shutil.copytree(plain, tmp_path / "copy")


@pytest.mark.cocotb
def test_timers_of_an_hour_behind_a_divider_reach_their_ends_in_every_language(tmp_path):
    program("ghdl")
    build(tmp_path, "1h", "30min", emit="vhdl,myhdl,c", reset="async-low", **DIVIDED)
    verification = hwnet.verify(tmp_path, vectors=300)
    assert verification and set(verification.files.values()) == {"pass"}, verification
    skipped = {"line 6: for 3600000": "skipped to", "line 7: within 1800000": "skipped to"}
    assert verification.details["timers"] == dict.fromkeys(("verilog", "vhdl", "myhdl"), skipped)
    proof = hwnet.prove(tmp_path)
    assert proof and "a step takes 50,000 cycles, which is a tick at 50 MHz" in proof.claims, proof
    assert [entry["verdict"] for entry in proof.properties] == ["proved"]
    assert "set_false_path -from [get_ports start]" in (tmp_path / "pump.sdc").read_text()
    assert "`step`" not in (tmp_path / "pump.md").read_text()


def test_short_timers_are_waited_for(copy):
    verification = hwnet.verify(copy, vectors=300)
    assert verification and set(verification.details["timers"]["verilog"].values()) == {
        "waited for"
    }


def test_a_count_of_edges_reaches_its_end(tmp_path):
    source = hwnet.parse_logic("input a, r\noutput y\ncount(rise a, r) >= 100 -> y")
    timers = hwnet.build(source, tmp_path).verification.details["timers"]
    assert timers == {"verilog": {"line 3: count to 100": "waited for"}}


def test_a_timer_that_no_trace_ends_is_not_claimed(tmp_path):
    hwnet.build(hwnet.parse_logic("input a\noutput y\na or (rise a for 3) -> y"), tmp_path)
    verification = hwnet.verify(tmp_path, vectors=50)
    assert verification.details["timers"] == {"verilog": {"line 3: for 3": "not reached"}}
    assert "reaches the end of 0 of 1 timer" in [check.name for check in verification.checks]


@pytest.mark.parametrize(
    "right, wrong, options",
    [
        ({"dry": "20ms"}, {"dry": "19ms"}, {}),
        ({"cooling": "9ms"}, {"cooling": "10ms"}, {}),
        ({"dry": "1h"}, {"dry": "3600001ms"}, DIVIDED),
        ({"cooling": "1h"}, {"cooling": "3599999ms"}, {}),
    ],
)
def test_a_timer_that_is_off_by_one(right, wrong, options, tmp_path):
    folder = build(tmp_path / "right", **right, **options)
    shutil.copy(build(tmp_path / "wrong", **wrong, **options) / "pump.v", folder)
    found = assert_caught(folder).counterexample
    assert ("skipped" in found) == ("1h" in right.values())
    if "trace" in found and found["steps"] < 1000:
        rows = [found["trace"], *zip(*found["trace"].values(), strict=True)]
        (tmp_path / "trace.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        replayed = hwnet.run(folder / "pump.source.logic", table=tmp_path / "trace.csv").trace
        assert {name: values[-1] for name, values in replayed.items()} == found["expected"]


@pytest.mark.parametrize(
    "old, new",
    [
        (r" was_run <= 1'b0;", ""),
        (r" was_not_start <= 1'b0;", ""),
        (r" warm_timer <= 4'h0;", ""),
        (r"start_sync <= start_meta", "start_sync <= start"),
        (r"if \(step\)", "if (1'b1)"),
        (r"(alarm_timer_changes = \()step && ", r"\1"),
    ],
    ids=["latch", "edge", "timer", "synchroniser", "step", "counter_step"],
)
def test_a_planted_fault(old, new, copy):
    edit(copy / "pump.v", old, new)
    assert_caught(copy)


def test_an_output_that_follows_a_pin_between_two_steps(copy):
    edit(copy / "pump.v", r"assign alarm = \w+", r"\g<0> && !(stop && start)")
    assert_caught(copy, vectors=None)


def test_a_divider_that_is_off_by_one(tmp_path):
    folder = build(tmp_path / "right", **DIVIDED)
    wrong = build(tmp_path / "wrong", **DIVIDED | {"clock": "50.001MHz"})
    shutil.copy(wrong / "pump.v", folder)
    assert_caught(folder)


def test_a_fault_in_the_vhdl_alone(tmp_path):
    program("ghdl")
    folder = build(tmp_path / "right", "1h", emit="vhdl")
    shutil.copy(build(tmp_path / "wrong", "3599999ms", emit="vhdl") / "pump.vhd", folder)
    assert_caught(folder, "vhdl")


@pytest.mark.parametrize("role, file", [("onnx", "pump.onnx"), ("c", "pump.c")])
def test_a_fault_in_a_model_alone(role, file, tmp_path):
    folder = build(tmp_path / "right", "1h", emit="c")
    shutil.copy(build(tmp_path / "wrong", "3599999ms", emit="c") / file, folder)
    found = hwnet.verify(folder, vectors=100).counterexample
    assert found["target"] == role and 3_599_999 <= found["steps"] <= 3_600_010


def test_a_fault_that_only_the_solver_finds_is_replayed(tmp_path):
    source = hwnet.parse_logic("input n: u32\noutput y\nwas (n > 5) -> y")
    hwnet.build(source, tmp_path, verify=False)
    edit(tmp_path / "core.v", r"(y_before <= \w+_\w+);", r"\1 && n != 32'hdeadbeef;")
    proof = hwnet.prove(tmp_path)
    assert proof.verdict == "refuted" and 0xDEADBEEF in proof.counterexample["trace"]["n"]


def test_a_false_property_in_the_stored_source_is_refuted(copy):
    edit(copy / "pump.source.logic", "always alarm .*", "never alarm")
    proof = hwnet.prove(copy)
    assert proof.verdict == "refuted" and proof.counterexample["steps"] == 22
    assert [entry["verdict"] for entry in proof.properties] == ["refuted"]


def test_properties_that_look_back_give_the_core_no_clock(tmp_path):
    text = "input a\noutput y\nnot a -> y\nalways rise y implies fall a"
    assert hwnet.build(hwnet.parse_logic(text), tmp_path).manifest["interface"] == "wires"
    assert hwnet.prove(tmp_path).properties[0]["verdict"] == "proved"


def test_names_of_the_core_are_left_to_it(tmp_path):
    program("ghdl")
    text = """
        tick 1ms
        input clk: async, rst, step, rst_n, m_axis_tready, y_timer: u2
        output y, divider
        (clk and step and y_timer > 1) for 20 -> y
        rst or rst_n and m_axis_tready -> divider
    """
    options = {"emit": "vhdl,myhdl", "fired": True, "name": "y_timer_2", **DIVIDED}
    built = hwnet.build(hwnet.parse_logic(text), tmp_path, **options)
    ports = [field["port"] for field in built.manifest["signature"]["inputs"]]
    assert ports[:4] == ["clk_2", "rst_2", "step_2", "rst_n_2"] and built.verification
    assert built.verification.details["timers"]["vhdl"] == {"line 5: for 20": "skipped to"}


def test_synchronisers_alone_make_a_clocked_core(tmp_path):
    built = hwnet.build(
        hwnet.parse_logic("input a: async\noutput y\nnot a -> y"), tmp_path, emit="c"
    )
    assert built.manifest["state"] == [] and hwnet.verify(tmp_path, vectors=50)
    assert hwnet.prove(tmp_path)


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_are_proved(seed, tmp_path):
    case = random_clocked(seed, asynchronous=seed % 3, longest=[5, 40, 3000][seed % 3])
    options = {"clock": "1kHz", "device": "xilinx"} if seed % 2 else {}
    reset = ["sync-high", "async-low", "sync-low", "async-high"][seed // 2 % 4]
    source = hwnet.parse_logic(case.text)
    built = hwnet.build(source, tmp_path, reset=reset, fired=seed % 5 == 1, **options)
    assert built.verification and hwnet.prove(tmp_path), case.text


def test_an_example_is_proved_with_its_properties(examples, tmp_path):
    built = hwnet.build(examples / "two_hand.logic", tmp_path)
    assert "not reached" not in built.verification.details["timers"]["verilog"].values()
    proof = hwnet.prove(tmp_path)
    assert proof and {entry["verdict"] for entry in proof.properties} == {"proved"}
