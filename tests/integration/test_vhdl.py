"""`--emit vhdl`."""

import shutil
import subprocess
import sys

import pytest

import hwnet
from hwnet.toolchain.programs import GHDL
from hwnet.verification.vhdl import Reading

AWKWARD = """input signal, In: u3, a__b, _c, q: u2, q_num, Work, clk, Hot
output Label, std_logic, pragma, "a -- synthesis off"
clk and Hot -> pragma
not clk -> "a -- synthesis off"
signal and In > 4 and not a__b -> Label
_c or q == 2 or (q_num and Work) -> bus
bus and not clk -> std_logic
"""

SMALL = """library ieee; use ieee.std_logic_1164.all;
entity top is port (clk, rst, a: in std_logic; y: out std_logic); end;
architecture rtl of top is signal s: std_logic; begin
  s <= a when rst = '0' else '1';
  process (clk, rst) begin
    if rst = '1' then y <= '0'; elsif rising_edge(clk) then y <= s; end if;
  end process;
end;"""
AROUND = """library ieee; use ieee.std_logic_1164.all;
entity outer is port (clk, a: in std_logic; y: out std_logic); end;
architecture rtl of outer is signal late: std_logic; begin
  late <= clk; inner: entity work.top port map (clk => late, rst => a, a => a, y => y);
end;"""


@pytest.fixture(scope="module")
def tied(tmp_path_factory, examples):
    options = {"name": "core", "arch": "tied", "emit": "vhdl", "verify": False}
    return hwnet.build(examples / "shapes.cxt", tmp_path_factory.mktemp("vhdl"), **options).path


@pytest.fixture
def folder(tied, tmp_path, ghdl):
    return shutil.copytree(tied, tmp_path / "out")


@pytest.mark.parametrize(("name", "bus"), [("Output", None), ("entity", "axi-lite")])
def test_names_that_vhdl_forbids_stay_the_ports(tmp_path, ghdl, name, bus):
    (tmp_path / "process.logic").write_text(AWKWARD)
    built = hwnet.build(tmp_path / "process.logic", tmp_path, name=name, emit="vhdl", bus=bus)
    assert built.verification and hwnet.prove(tmp_path)
    files = built.manifest["files"]
    assert "\\signal\\: in std_logic;" in (tmp_path / files["vhdl"][0]).read_text()
    subprocess.run([ghdl, "-a", "--std=93", *files["vhdl"]], cwd=tmp_path, check=True)


def test_a_bench_of_its_own_reads_a_class_through_the_package(tmp_path, examples, ghdl):
    model = hwnet.Classifier.from_boxes({"low": [{"u": (0, 3)}], "in": [{"u": (9, 15)}]}, bits=4)
    hwnet.build(model, tmp_path, name="gauge", emit="vhdl", verify=False)
    (tmp_path / "bench.vhd").write_text(r"""
        library ieee; use ieee.std_logic_1164.all, ieee.numeric_std.all, work.gauge_constants.all;
        entity bench is end;
        architecture test of bench is
            signal found: std_logic_vector(GAUGE_OUT_LABEL_WIDTH - 1 downto 0);
        begin
            dut: entity work.gauge port map (x => "1010", \label\ => found, accepted => open);
            process begin
                wait for 1 ns;
                report boolean'image(to_integer(unsigned(found)) = GAUGE_LABEL_IS_IN);
                wait;
            end process;
        end;""")
    command = [
        ghdl,
        "-c",
        "--std=93",
        "gauge_constants.vhd",
        "gauge.vhd",
        "bench.vhd",
        "-r",
        "bench",
    ]
    assert subprocess.check_output(command, cwd=tmp_path).strip().endswith(b"true")


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"m_axis_tuser <= (.*);", r"m_axis_tuser <= '0';"),
        (r"if \(rst = '1'\)", "if (rst = '1' and m_axis_tready = '1')"),
        (r"m_axis_tvalid <= valid;", "m_axis_tvalid <= valid after 12 ns;"),
        (r"m_axis_tuser <= .*;", ""),
        (r"m_axis_tdata: out std_logic_vector\(7", "m_axis_tdata: out std_logic_vector(8"),
    ],
    ids=["logic", "reset", "delay", "undriven", "port"],
)
def test_a_fault_in_the_vhdl_alone_is_caught(folder, edit, pattern, replacement):
    edit(folder / "core.vhd", pattern, replacement)
    assert hwnet.verify(folder).counterexample["target"] == "vhdl"
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.counterexample["target"]) == ("refuted", "vhdl")


def test_a_fault_on_one_input_in_four_billion_is_refuted(tmp_path, edit, ghdl):
    (tmp_path / "wide.logic").write_text("input a: u32\noutput big\na > 1000 -> big\n")
    hwnet.build(tmp_path / "wide.logic", tmp_path, emit="vhdl", verify=False)
    rare = r"""\nbig <= '0' when a = x"deadbeef" else \1;"""
    edit(tmp_path / "wide.vhd", r"\nbig <= (.*);", rare)
    assert str(0xDEADBEEF) in str(hwnet.prove(tmp_path).counterexample["input"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("else '1';", "else '1' after 1 ns;", "4: a proof does not cover `after`"),
        ("else '1';", "else 'Z';", "4: a proof does not cover `'z';`"),
        (" else '1';", ";", "4: a proof does not cover `;`"),
        ("rst = '0'", "is_x(rst)", "4: a proof does not cover `is_x`"),
        ("rst = '0'", "rising_edge(rst)", "4: a proof does not cover `rising_edge`"),
        ("(clk, rst) b", "(clk) b", "5: the sensitivity list"),
        ("rising_edge(clk)", "rising_edge(s)", "6: a proof does not cover `s`"),
        ("  s <=", "  -- pragma translate_off\n s <=", "4: this comment is an order"),
        ("s: std_logic", "s: bit", "3: a proof does not cover the type `bit`"),
        ("process;\nend;", "process;\nend;" + SMALL, "9: top has a second entity"),
        ("process;\nend;", "process;\nend;" + AROUND, "11: a clock must be the input clk"),
    ],
)
def test_what_simulation_and_synthesis_may_read_apart_is_a_doubt(old, new, cause):
    assert Reading({"top.vhd": SMALL.encode()}, "top").doubt() is None
    edited = SMALL.replace(old, new).encode()
    assert Reading({"top.vhd": edited}, "top").doubt().startswith(f"top.vhd:{cause}")


def test_without_ghdl_there_is_no_verdict(folder, examples, monkeypatch):
    find = type(GHDL).find
    monkeypatch.setattr(type(GHDL), "find", lambda tool: None if tool is GHDL else find(tool))
    for result in (hwnet.verify(folder), hwnet.prove(folder)):
        assert result.verdict == "unknown" and "apt install ghdl" in result.reason
    with pytest.warns(hwnet.HwnetWarning, match=r"not verified: core\.vhd"):
        hwnet.build(examples / "shapes.cxt", folder, name="core", emit="vhdl")


def test_fusesoc_gives_the_vhdl_under_its_flag(folder):
    fusesoc = [sys.executable, "-m", "fusesoc.main", "--cores-root", ".", "run", "--setup"]
    command = [*fusesoc, "--tool", "ghdl", "--flag", "vhdl", "hwnet:cores:core"]
    subprocess.run(command, cwd=folder, check=True)
    given = {path.name for path in folder.glob("build/**/src/*/*")}
    assert given == {"core.vhd", "core_constants.vhd"}
