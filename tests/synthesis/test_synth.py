"""Real Yosys and nextpnr runs are few and tiny, since each takes seconds."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import hwnet
from hwnet.api import synthesising
from hwnet.bundle.folder import BuildFolder
from hwnet.rtl import size
from hwnet.synthesis.devices import DEVICES, Area
from hwnet.synthesis.figures import Synthesis
from hwnet.synthesis.flow import Measurement
from tests.support.sources import random_context


def build(source, folder, **options):
    hwnet.build(source, folder, verify=False, **options)
    return folder


@pytest.fixture
def pairs(tmp_path):
    """Each of the 60 outputs z is one LUT, and there are 361 ports. The name is an ECP5 cell's."""
    rules = hwnet.Rules([([f"a{i}", f"b{i}"], f"z{i}") for i in range(60)])
    return build(rules, tmp_path / "my core", network="rules", name="LUT4")


@pytest.fixture
def measured(monkeypatch):
    """Stands in for the tools, where only what surrounds them is tested."""
    designs = []

    def measure(design, flow):
        designs.append(design)
        placement = ("part", 100.0) if flow.place else ()
        return Measurement(Area(len(design.verilog["core.v"]), 1, 0), {}, ["none"], *placement)

    monkeypatch.setattr(synthesising, "measure", measure)
    return designs


@pytest.mark.parametrize("device", ["ecp5", "ice40"])
def test_a_core_with_more_ports_than_pins_is_placed(cli, pairs, device):
    outcome = cli("synth", pairs, "--device", device, "--place", "--json")
    result = json.loads(outcome.out)
    assert (result["luts"], result["flip_flops"], result["block_rams"]) == (60, 0, 0)
    assert outcome.status == 0 and 100 < result["mhz"] < 1500
    assert BuildFolder.open(pairs).read_report("synth", Synthesis).as_json() == result


def test_a_scan_takes_block_ram_on_xilinx(tmp_path):
    folder = build(random_context(4, 16, 0.5), tmp_path, arch="scan", loadable=True, capacity=1024)
    result = synthesising.synth(folder, device="xilinx")
    assert (result.block_rams, result.mhz) == (1, None)
    assert 3 * 16 < result.flip_flops < 120 and 16 < result.luts < 100


def test_a_sweep_on_two_processes(cli, tmp_path):
    model = hwnet.Classifier.from_boxes({"in": [{"u": (3, 6)}], "out": [{"u": (9, 12)}]}, bits=4)
    outcome = cli(
        "synth", build(model, tmp_path), "--device=ice40", "--sweep", "--jobs=2", "--json"
    )
    comb = json.loads(outcome.out)
    assert [core["arch"] for core in comb["sweep"]] == ["pipelined", "serial"]
    assert comb["flip_flops"] == 0 < min(core["flip_flops"] for core in comb["sweep"])


def test_broken_verilog_is_the_tools_failure(cli, pairs):
    (pairs / "LUT4.v").write_text("module LUT4(;")
    outcome = cli("synth", pairs)
    assert outcome.status == 3 and "yosys failed: LUT4.v:1" in outcome.err


def test_a_sweep_is_a_table_and_a_plot(cli, tmp_path, measured):
    folder = build(random_context(30, 12, 0.5), tmp_path / "out", arch="pipelined", stages=2)
    outcome = cli("synth", folder, "--place", "--plot", tmp_path / "sweep.svg")
    rows = outcome.out.splitlines()[1:-1]
    names = ["pipelined --stages 2", "comb", "tied", "scan", "scan --lanes 4"]
    assert [row.split("  ")[0] for row in rows] == names
    assert "25,000,000" in rows[2]
    assert measured[0].verilog == {"core.v": (folder / "core.v").read_bytes()}
    assert len({design.verilog["core.v"] for design in measured}) == 5
    picture = (tmp_path / "sweep.svg").read_text()
    assert ElementTree.fromstring(picture).tag.endswith("svg")
    assert all(name in picture for name in names)


def test_rules_are_swept_through_all_five_architectures(tmp_path, examples, measured):
    result = synthesising.synth(
        build(examples / "animals.rules", tmp_path, name="core"), sweep=True
    )
    assert {core.arch for core in result.sweep} == {"pipelined", "tied", "scan", "recurrent"}


def test_a_sweep_leaves_out_what_is_too_large(cli, tmp_path, measured, monkeypatch):
    folder = build(random_context(8, 8, 0.5), tmp_path, arch="scan")
    monkeypatch.setattr(size, "MOST_WIRES", 1)
    outcome = cli("synth", folder, "--sweep")
    assert outcome.status == 0 and "--arch comb is left out" in outcome.err and len(measured) == 1


def test_a_core_too_large_to_place_still_has_its_area(cli, pairs, monkeypatch):
    tiny = DEVICES["ice40"].parts[0]._replace(logic_cells=100)
    monkeypatch.setitem(DEVICES, "ice40", replace(DEVICES["ice40"], parts=(tiny,)))
    outcome = cli("synth", pairs, "--device", "ice40", "--place")
    assert outcome.status == 2 and "too much to place" in outcome.err
    assert outcome.out.splitlines()[1].split()[:2] == ["comb", "60"]


def test_the_smallest_part_that_fits_is_taken():
    ecp5 = DEVICES["ecp5"]
    assert ecp5.smallest_part(Area(500, 500, 56)).name == "LFE5U-25F-6"
    assert ecp5.smallest_part(Area(500, 500, 57)).name == "LFE5U-45F-6"
    with pytest.raises(hwnet.LimitError, match="too much to place on the LFE5U-85F"):
        ecp5.smallest_part(Area(90_000, 0, 0))


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--device", "gowin"], "one of ecp5, ice40, xilinx"),
        (["--device", "xilinx", "--place"], "--place needs"),
        (["--plot", "sweep.docx"], ".svg, .png or .pdf"),
        (["--time-limit", "0"], "positive number"),
    ],
)
def test_bad_options_are_refused_before_any_work(cli, tmp_path, measured, options, cause):
    outcome = cli("synth", build(random_context(2, 2, 0.5), tmp_path), *options)
    assert outcome.status == 2 and cause in outcome.err and not measured
