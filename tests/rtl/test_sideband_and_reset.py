"""`--tlast`, `--tid` and `--reset`, on every clocked architecture."""

import re
import subprocess

import pytest

import hwnet
from tests.support.hardware import lint

CORES = {
    "pipelined": ("pumps.sllp", {"tlast": True, "tid": 5, "reset": "async-low", "stages": 2}),
    "tied": ("shapes.cxt", {"tlast": True, "reset": "async-high", "loadable": True}),
    "scan": ("shapes.cxt", {"tid": 64, "reset": "sync-low"}),
    "recurrent": ("animals.rules", {"tlast": True, "tid": 1, "reset": "async-low"}),
}


@pytest.fixture
def build(tmp_path, examples):
    def build(arch, verify=False):
        source, options = CORES[arch]
        return hwnet.build(
            examples / source, tmp_path, name="core", arch=arch, verify=verify, **options
        )

    return build


@pytest.mark.parametrize("arch", CORES)
def test_it_verifies_is_proved_and_passes_its_own_bench(build, tmp_path, arch):
    assert build(arch, verify=True).verification
    proof = hwnet.prove(tmp_path)
    assert "tlast and tid are those of the result's query" in proof.claims, proof.reason
    lint(tmp_path / "core.v")
    subprocess.run(["iverilog", "-o", "tb.vvp", "core.v", "core_tb.v"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["vvp", "tb.vvp"], cwd=tmp_path).startswith(b"PASS")


def test_the_ports_and_an_asynchronous_low_reset(build, tmp_path):
    build("recurrent")
    (tmp_path / "bench.v").write_text("""module bench;
        reg clk = 0, rst_n = 1; wire valid, last, id;
        core dut(.clk(clk), .rst_n(rst_n), .s_axis_tvalid(1'b1), .s_axis_tdata(8'd4),
                 .s_axis_tlast(1'b1), .s_axis_tid(1'b0), .m_axis_tready(1'b0),
                 .m_axis_tvalid(valid), .m_axis_tlast(last), .m_axis_tid(id));
        initial begin
            repeat (20) #5 clk = !clk;
            #1 $write(valid, last, id); rst_n = 0; #1 rst_n = 1; #1 $write(valid);
        end
    endmodule""")
    subprocess.run(["iverilog", "core.v", "bench.v"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["vvp", "a.out"], cwd=tmp_path) == b"1100"


@pytest.mark.parametrize(
    ("arch", "pattern", "replacement"),
    [
        ("scan", r"(assign m_axis_tid = .*);", r"\1 & ~64'h100;"),
        ("recurrent", r"assign m_axis_tlast = .*;", "assign m_axis_tlast = s_axis_tlast;"),
        ("pipelined", r"skid_sideband <= .*;", "skid_sideband <= sideband_0;"),
        ("recurrent", ", negedge rst_n", ""),
        ("scan", r"if \(\(!rst_n\)\)", "if (1'b0)"),
    ],
)
def test_a_planted_fault_is_caught(build, tmp_path, arch, pattern, replacement):
    build(arch)
    text, count = re.subn(pattern, replacement, (tmp_path / "core.v").read_text())
    (tmp_path / "core.v").write_text(text)
    assert count and hwnet.verify(tmp_path, vectors=100).verdict == "fail"
    assert hwnet.prove(tmp_path).verdict == "refuted"


def test_another_asynchronous_signal_is_not_proved(build, tmp_path):
    build("tied")
    text = (tmp_path / "core.v").read_text().replace("posedge rst", "posedge load_enable")
    (tmp_path / "core.v").write_text(text.replace("if (rst)", "if (load_enable)"))
    proof = hwnet.prove(tmp_path)
    assert not proof and "not rst itself" in proof.reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tlast": True}, "--tlast needs a core with a clock"),
        ({"reset": "sync-low"}, "--reset needs a core with a clock"),
        ({"arch": "scan", "tid": 0}, "--tid must be"),
        ({"arch": "scan", "reset": "low"}, "--reset must be one of"),
    ],
)
def test_what_does_not_fit_is_named(tmp_path, examples, options, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        hwnet.build(examples / "shapes.cxt", tmp_path, **options)
