"""The search for stages runs against a stand-in placer; one test calls the real one."""

import json
from dataclasses import replace

import pytest

import hwnet
from hwnet.synthesis import clock
from hwnet.synthesis.devices import DEVICES, Area
from hwnet.synthesis.flow import Measurement
from hwnet.toolchain.eda import EdaProgram

CHAIN = hwnet.Rules([([f"a{i}", *(f"b{i}_{j}" for j in range(3))], f"a{i + 1}") for i in range(8)])


def build(folder, **options):
    return hwnet.build(CHAIN, folder, name="core", network="rules", verify=False, **options)


@pytest.fixture
def placer(monkeypatch):
    """Takes the rate for each number of stages, and gives the list of those that get placed."""
    placed = []

    def install(rate):
        def measure(design, flow):
            placed.append(max(n for n in range(99) if b"valid_%d" % n in design.verilog["core.v"]))
            return Measurement(Area(1, 1, 0), {}, [], "part", rate(placed[-1]), "no room")

        monkeypatch.setattr(clock, "measure", measure)
        return placed

    return install


@pytest.mark.parametrize("fewest", [1, 2, 5, 8])
def test_the_placer_overrules_the_estimate_either_way(tmp_path, placer, fewest):
    placed = placer(lambda stages: 150.0 * (stages / fewest) ** 0.5)
    manifest = build(tmp_path, clock="150MHz").manifest
    assert (manifest["arch"], manifest["latency"]) == ("pipelined", fewest + 1)
    assert (manifest["clock"]["basis"], manifest["clock"]["reached_mhz"]) == ("nextpnr", 150)
    assert len(set(placed)) == len(placed) <= clock.MOST_PLACEMENTS
    assert "-period 6.666 " in (tmp_path / "core.sdc").read_text()
    for name in ("core.md", "report.html"):
        assert "nextpnr gives 150 MHz" in (tmp_path / name).read_text()


def test_a_rate_out_of_reach_is_an_error_that_names_the_best(tmp_path, placer):
    placed = placer(lambda stages: 100.0 - stages)
    with pytest.raises(hwnet.HwnetError, match="missed: 150 MHz is asked for") as error:
        build(tmp_path / "out", clock=150)
    best = min(placed)
    assert len(placed) > 1 and f"use --clock {100 - best}MHz --stages {best}" in str(error.value)
    assert not (tmp_path / "out").exists()
    assert build(tmp_path, clock=f"{100 - best}MHz", stages=best).manifest["latency"] == best + 1


@pytest.mark.parametrize("options", [[], ["--stages", "1"]])
def test_a_missed_estimate_is_exit_1_too(cli, examples, tmp_path, options):
    target = ["--clock", "2GHz", "--device", "xilinx", *options]
    outcome = cli("build", examples / "animals.rules", "-o", tmp_path / "out", *target)
    assert outcome.status == 1 and "MHz on xilinx at best" in outcome.err


def test_given_stages_are_only_checked(tmp_path, placer):
    placed = placer(lambda stages: 500.0)
    assert build(tmp_path, clock="0.1 GHz", stages=4).manifest["latency"] == 5
    assert placed == [4]


def test_a_core_that_cannot_be_placed_gets_no_rate(tmp_path, placer):
    placer(lambda stages: None)
    with pytest.raises(hwnet.HwnetError, match="could not be placed on ecp5: no room"):
        build(tmp_path, clock=100)


def test_without_a_placer_the_figure_is_called_an_estimate(tmp_path, monkeypatch):
    absent = EdaProgram("nextpnr-absent", "placing")
    monkeypatch.setitem(DEVICES, "ecp5", replace(DEVICES["ecp5"], placer=absent))
    slow, fast = (build(tmp_path, clock=mhz).manifest for mhz in (50, 200))
    assert slow["latency"] < fast["latency"] and fast["clock"]["reached_mhz"] >= 200
    assert "an estimate without placing" in (tmp_path / "core.md").read_text()
    assert build(tmp_path, clock=50, arch="comb").manifest["clock"]["basis"] == "none"
    assert "set_max_delay 20.0 " in (tmp_path / "core.sdc").read_text()


def test_nextpnr_confirms_the_rate_of_a_core_that_is_then_proved(cli, examples, tmp_path):
    source = examples / "animals.rules"
    outcome = cli("build", source, "-o", tmp_path, "--clock", "20MHz", "--device", "ice40")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert outcome.status == 0 and "MHz on the iCE40HX8K" in outcome.out
    assert manifest["latency"] == 2 and manifest["clock"]["reached_mhz"] > 20
    assert hwnet.prove(tmp_path).verdict == "proved"


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--clock", "fast"], "such as 200MHz, not 'fast'"),
        (["--clock", "0"], "from 1kHz to 2GHz"),
        (["--clock", "200000000"], "from 1kHz to 2GHz"),
        (["--clock", "5ns"], "such as 200MHz"),
        (["--device", "ice40"], "--device needs --clock"),
        (["--clock", "1", "--device", "gowin"], "one of ecp5, ice40, xilinx"),
    ],
)
def test_a_bad_target_is_refused(cli, examples, tmp_path, options, cause):
    outcome = cli("build", examples / "animals.rules", "-o", tmp_path / "out", *options)
    assert outcome.status == 2 and cause in outcome.err and not (tmp_path / "out").exists()
