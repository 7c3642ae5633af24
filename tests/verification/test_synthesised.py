"""`prove --netlist`, on what Yosys makes of a core for each family, and on spoilt copies."""

import json
import re
import shutil
import subprocess

import pytest

import hwnet

SUM = "input a: u6, b: u6\noutput y\na > b + 3 -> y"
TIMER = "input a: async, b\noutput y\n(a for 300) since b -> y"
CARRIES = {"ice40": "SB_CARRY", "ecp5": "CCU2C", "xilinx": "CARRY4"}
RULES = hwnet.Rules([(["a", "b"], "c"), (["c", "d"], "e"), (["a", "e"], False)])


def synthesised(source, folder, device="ice40", **options):
    hwnet.build(source, folder / "out", verify=False, **options)
    figures = hwnet.synth(folder / "out", device=device, netlist=folder / "net.v")
    return folder / "out", (folder / "net.v").read_text(), figures


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return synthesised(RULES, tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return synthesised(RULES, tmp_path_factory.mktemp("stream"), arch="pipelined")


def flipped(text, found, bit):
    return f"{text[: found.start(1)]}{int(found[1], 16) ^ 1 << bit:04x}{text[found.end(1) :]}"


def luts(text):
    return list(re.finditer(r"LUT_INIT\(16'h(\w+)", text))


@pytest.mark.parametrize(
    ("device", "source", "options"),
    [
        ("ice40", SUM, {"arch": "pipelined", "stages": 1, "reset": "async-low"}),
        ("ecp5", TIMER, {}),
        ("xilinx", TIMER, {"reset": "async-low"}),
    ],
    ids=CARRIES,
)
def test_luts_carries_and_flip_flops_are_proved(tmp_path, device, source, options):
    folder, text, figures = synthesised(hwnet.parse_logic(source), tmp_path, device, **options)
    assert text.count(f"  {CARRIES[device]} ") == figures.cells[CARRIES[device]]
    proof = hwnet.prove(folder, netlist=tmp_path / "net.v")
    assert (proof.verdict, proof.files) == ("proved", {"net.v": "proved"}), proof.reason


def test_a_load_port_and_a_bus_are_logic_like_any_other(tmp_path):
    context = hwnet.Context([[1, 0], [1, 1]])
    folder, *_ = synthesised(context, tmp_path, arch="tied", loadable=True, bus="axi-lite")
    assert hwnet.prove(folder, netlist=tmp_path / "net.v")


def answers(text, folder):
    """To every query, on Icarus, with a model of the LUT that is written here."""
    (folder / "all.v").write_text(f"""{text}
        module SB_LUT4 #(parameter [15:0] LUT_INIT = 0) (input I0, I1, I2, I3, output O);
            assign O = LUT_INIT[{{I3, I2, I1, I0}}];
        endmodule
        module bench; integer x; wire [5:0] y; core c(.x(x[4:0]), .y(y[4:0]), .conflict(y[5]));
            initial for (x = 0; x < 32; x = x + 1) #1 $display(y);
        endmodule""")
    subprocess.run(["iverilog", "-o", "all.vvp", "all.v"], cwd=folder, check=True)
    return subprocess.check_output(["vvp", "all.vvp"], cwd=folder)


def test_a_changed_lut_bit_is_refuted_exactly_if_it_matters(small, saved, tmp_path):
    folder, text, _ = small
    right, by_effect = answers(text, tmp_path), {}
    for changed in (flipped(text, found, bit) for found in luts(text) for bit in (1, 12)):
        by_effect[answers(changed, tmp_path) == right] = changed
    assert hwnet.prove(folder, netlist=saved("harmless.v", by_effect[True]))
    proof = hwnet.prove(folder, netlist=saved("wrong.v", by_effect[False]))
    assert (proof.verdict, proof.counterexample["file"]) == ("refuted", "wrong.v")


def test_a_pipeline_with_a_wrong_answer_or_handshake_is_refuted(stream, saved):
    folder, text, _ = stream
    for output in ("m_axis_tuser", "s_axis_tready"):
        found = luts(text[: text.index(f".O({output})")])[-1]
        proof = hwnet.prove(folder, netlist=saved("net.v", flipped(text, found, 0)))
        assert proof.verdict == "refuted", output


def test_retimed_registers_are_named(stream, tmp_path):
    folder = shutil.copytree(stream[0], tmp_path / "out")
    early = "reg early = 0; always @(posedge clk) if (moving) early <= &s_axis_tdata[1:0];"
    text = (folder / "core.v").read_text().replace("x_a && x_b", "early")
    (folder / "core.v").write_text(text.replace("wire x_a;", f"wire x_a; {early}"))
    hwnet.synth(folder, device="ice40", netlist=tmp_path / "net.v")
    proof = hwnet.prove(stream[0], netlist=tmp_path / "net.v")
    assert proof.verdict == "unknown" and "retimed" in proof.reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("SB_LUT4 #", "SB_MAC16 #", "the cell SB_MAC16 is unknown"),
        ("endmodule", "endmodule\nmodule SB_LUT4(output O); endmodule", "its own SB_LUT4"),
        ("module core", "module other", "has no module core"),
        ("endmodule", "`ifndef YOSYS\nassign y = 0;\n`endif\nendmodule", "'`ifndef' differently"),
        ("endmodule", "// synthesis translate_off\nendmodule", "differently"),
        ("endmodule", "initial force y = 0;\nendmodule", "only wires and cells"),
        ("endmodule", "assign conflict = 1'b0;\nendmodule", "two drivers"),
        ("endmodule", "", "net.v:"),
    ],
)
def test_what_cannot_be_trusted_is_unknown(small, saved, old, new, reason):
    proof = hwnet.prove(small[0], netlist=saved("net.v", small[1].replace(old, new, 1)))
    assert proof.verdict == "unknown" and reason in proof.reason


def test_an_assignment_the_wrong_way_round_drives_nothing(small, saved):
    text = small[1].replace(".O(conflict)", ".O(turned)")
    text = text.replace("wire conflict;", "wire conflict, turned; assign turned = conflict;")
    assert text != small[1] and not hwnet.prove(small[0], netlist=saved("net.v", text))


def test_its_report_never_stands_in_for_the_cores(small, tmp_path, cli):
    folder = shutil.copytree(small[0], tmp_path / "out")
    assert hwnet.verify(folder)
    (folder / "net.v").write_text(small[1].replace("\n", "\r\n"))
    outcome = cli("prove", folder, "--netlist", folder / "net.v", "--json")
    assert json.loads(outcome.out) == json.loads((folder / "core.netlist.json").read_text())
    assert outcome.status == 0 and "core.prove.json is missing" in cli("status", folder).out
    shutil.copy(folder / "core.netlist.json", folder / "core.prove.json")
    assert "proof of a netlist" in cli("status", folder).out
    assert hwnet.prove(folder) and hwnet.status(folder).files["net.v"] == "proved"


def test_synth_keeps_no_netlist_in_place_of_a_file_of_the_build(small, cli):
    assert cli("synth", small[0], "--netlist", small[0] / "core.v").status == 2
