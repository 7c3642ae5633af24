"""Every form of a clocked program against a monitor, in benches that are not hwnet's own."""

import ctypes
import os
import random
import subprocess
from typing import NamedTuple

import numpy as np
import onnxruntime
import pytest

import hwnet
from hwnet.backends.c.model import c_model, model_declarations
from hwnet.backends.hdl.converter import to_verilog, to_vhdl
from hwnet.backends.onnx.model import onnx_model
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Schedule
from tests.support.clocked import random_clocked
from tests.support.hardware import lint
from tests.support.tools import program

SEEDS = range(int(os.environ.get("HWNET_CLOCKED_SEEDS", "18")))
RESETS = ["sync-high", "sync-high", "async-high", "sync-low", "async-low"]
PINS = ["b0", "b1", "b2", "n0"]


class Design(NamedTuple):
    name: str
    case: object
    netlist: object
    core: object
    reset: str

    @property
    def pins(self):
        """Each port, with the bench's signal for it."""
        reset = {"rst_n": "rst_n"} if self.reset.endswith("low") else {"rst": "rst"}
        step = {} if self.core.facts["cycles_per_step"] else {"step": "step"}
        return {"clk": "clk", **reset, **step, **{name: name for name in PINS}}


def design_of(case, seed):
    netlist, reset = hwnet.compile(hwnet.parse_logic(case.text)), RESETS[seed % 5]
    # A tick of the random programs is a quarter of a second, so this makes it 1 to 5 cycles.
    mhz = 4e-6 * (1 + seed // 2 % 5) if seed % 2 else None
    schedule = Schedule(optimize=seed % 7 > 0, reset=reset, mhz=mhz)
    return Design(f"core{seed}", case, netlist, build_core(netlist, schedule), reset)


@pytest.fixture(scope="module")
def designs():
    with pytest.warns(hwnet.HwnetWarning, match="read"):  # some ignore an input
        return [design_of(random_clocked(seed, asynchronous=seed % 3), seed) for seed in SEEDS]


@pytest.fixture(scope="module")
def cycles(designs):
    """The pins before each edge, with stalls and with resets of one cycle and of two."""
    draw, rows = random.Random(0), []
    for seed, length in enumerate([3, 60, 9, 90, 40, 120]):
        trace = designs[0].case.trace(length, seed)
        for now, values in enumerate(zip(*trace.values(), strict=True)):
            controls = {"rst": int(now < 2 - seed % 2), "step": int(draw.random() < 0.75)}
            rows.append(controls | dict(zip(trace, values, strict=True)))
    return rows


def expected_after_each_edge(design, cycles):
    case, period, runs = design.case, design.core.facts["cycles_per_step"], []
    for now, pins in enumerate(cycles):
        if pins["rst"]:
            runs.append(({name: [] for name in PINS}, taken := []))
        elif len(taken) % period == 0 if period else pins["step"]:
            for name, values in runs[-1][0].items():
                values.append(cycles[now - 2 * (name in case.asynchronous)][name])
        taken.append(len(runs[-1][0]["b0"]))
    shown = []
    for trace, taken in runs:
        answers = zip(*case.monitor(trace).values(), strict=True) if trace["b0"] else ()
        answers = ["000", *("".join(map(str, answer)) for answer in answers)]
        shown += (answers[steps] for steps in taken)
    return shown


def assert_shown(output, designs, cycles):
    """Each line has the three outputs of every design."""
    lines = output.split()
    assert len(lines) == len(cycles)
    for place, design in enumerate(designs):
        shown = [line[3 * place : 3 * place + 3] for line in lines]
        assert shown == expected_after_each_edge(design, cycles), design.case.text


def called(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def in_icarus(folder, designs, cycles):
    last = 3 * len(designs) - 1
    lines = [f"reg clk = 0, rst, step, b0, b1, b2; reg [2:0] n0; wire [0:{last}] y;"]
    lines.append("wire rst_n = !rst;")
    for place, design in enumerate(designs):
        pins = design.pins | {f"y{i}": f"y[{3 * place + i}]" for i in range(3)}
        connections = ", ".join(f".{port}({signal})" for port, signal in pins.items())
        lines.append(f"{design.name} dut{place}({connections});")
    lines.append("initial begin")
    for pins in cycles:
        lines += [f"{name} = {value};" for name, value in pins.items()]
        lines.append('#1 clk = 1; #1 $display("%b", y); clk = 0;')
    texts = [to_verilog(design.core.circuit, design.name) for design in designs]
    (folder / "all.v").write_text("\n".join([*texts, "module bench;", *lines, "end endmodule\n"]))
    called(folder, "iverilog", "all.v")
    return called(folder, "vvp", "a.out")


def test_the_verilog_agrees_with_the_monitor(designs, cycles, tmp_path):
    assert_shown(in_icarus(tmp_path, designs, cycles), designs, cycles)


def test_the_vhdl_agrees_with_the_monitor(designs, cycles, tmp_path):
    lines = [
        "library ieee; use ieee.std_logic_1164.all; use std.textio.all;",
        "entity bench is end; architecture a of bench is",
        "signal clk, rst, rst_n, step, b0, b1, b2: std_logic := '0';",
        'signal n0: std_logic_vector(2 downto 0) := "000";',
        f"signal y: std_logic_vector(0 to {3 * len(designs) - 1});",
        "begin rst_n <= not rst;",
    ]
    for place, design in enumerate(designs):
        pins = design.pins | {f"y{i}": f"y({3 * place + i})" for i in range(3)}
        connections = ", ".join(f"{port} => {signal}" for port, signal in pins.items())
        lines.append(f"dut{place}: entity work.{design.name} port map ({connections});")
    lines.append("process variable text: line; begin")
    for pins in cycles:
        lines += [f'n0 <= "{x:03b}";' if k == "n0" else f"{k} <= '{x}';" for k, x in pins.items()]
        lines.append("wait for 1 ns; clk <= '1'; wait for 1 ns; clk <= '0';")
        lines.append("write(text, y); writeline(output, text);")
    texts = [to_vhdl(design.core.circuit, design.name) for design in designs]
    (tmp_path / "all.vhd").write_text("\n".join([*texts, *lines, "wait; end process; end;\n"]))
    called(tmp_path, program("ghdl"), "-a", "--std=08", "all.vhd")
    output = called(tmp_path, "ghdl", "--elab-run", "--std=08", "bench", "--ieee-asserts=disable")
    assert_shown(output, designs, cycles)


def rows_of(trace):
    return list(zip(*trace.values(), strict=True))


def test_the_c_agrees_with_the_monitor(designs, tmp_path):
    for name, _, netlist, *_ in designs:
        declarations = model_declarations(name, netlist.stepping.registers)
        (tmp_path / f"{name}.h").write_text(f"#include <stdint.h>\n{declarations}")
    (tmp_path / "all.c").write_text("".join(c_model(x.netlist, x.name) for x in designs))
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    called(tmp_path, program("cc"), *strict, "all.c", "-o", "all.so")
    library = ctypes.CDLL(tmp_path / "all.so")
    for seed, (name, case, *_) in enumerate(designs):
        trace, state, shown = case.trace(60, seed), ctypes.create_string_buffer(b"\xff" * 64), []
        library[f"{name}_reset"](state)
        for b0, b1, b2, n0 in rows_of(trace):
            word = ctypes.create_string_buffer(bytes([b0 | b1 << 1 | b2 << 2 | n0 << 3]))
            library[f"{name}_step"](state, word, word)
            shown.append(tuple(word.raw[0] >> place & 1 for place in range(3)))
        assert shown == rows_of(case.monitor(trace)), case.text


def test_onnx_the_stored_netlist_and_run_agree_with_the_monitor(designs, tmp_path):
    for seed, (name, case, netlist, *_) in enumerate(designs):
        traces = [case.trace(30, seed), case.trace(30, seed + 1)]
        expected = np.array([rows_of(case.monitor(trace)) for trace in traces])
        netlist.save(tmp_path / "stored.hwnet")
        stored, kept = hwnet.load(tmp_path / "stored.hwnet"), None
        session = onnxruntime.InferenceSession(onnx_model(netlist, name).SerializeToString())
        state = np.zeros((2, session.get_inputs()[-1].shape[1]), bool)
        for now, rows in enumerate(zip(*map(rows_of, traces), strict=True)):
            columns = zip(PINS, np.array(rows).T, strict=True)
            feeds = {pin: x if pin == "n0" else x.astype(bool) for pin, x in columns}
            *shown, state = session.run([*case.outputs, "next_state"], feeds | {"state": state})
            *again, kept = stored.run(rows, kept).values()
            assert ([shown, again] == expected[:, now].T).all() and (kept == state).all(), case.text
        table = tmp_path / "trace.csv"
        table.write_text("\n".join(",".join(map(str, x)) for x in [PINS, *rows_of(traces[0])]))
        replayed = hwnet.run(hwnet.parse_logic(case.text), table=table)
        assert replayed.trace == case.monitor(traces[0])


@pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")
def test_counterexamples_of_check_replay_in_icarus(tmp_path):
    """Each property becomes an output, which the core must clear at the trace's last step alone."""
    refuted = 0
    for seed in SEEDS[::3]:
        case = random_clocked(seed, names=2, properties=1)
        case.text = case.text.replace("always ", "always (true for 3) implies (").rstrip() + ")"
        found = hwnet.check(hwnet.parse_logic(case.text)).counterexample
        if not found:
            continue
        refuted += 1
        *rules, claim = case.text.replace("output y0, y1", "output y0, y1, y2").splitlines()
        netlist = hwnet.compile(hwnet.parse_logic("\n".join([*rules, f"{claim[7:]} -> y2"])))
        design = Design("core", case, netlist, build_core(netlist, Schedule()), "sync-high")
        steps = [dict(zip(PINS, row, strict=True)) for row in rows_of(found["trace"])]
        cycles = [{"rst": 1, "step": 1} | steps[0], *({"rst": 0} | pins for pins in steps)]
        held = [line[2] for line in in_icarus(tmp_path, [design], cycles).split()[1:]]
        assert held == ["1"] * (len(steps) - 1) + ["0"], case.text
    assert refuted >= 3


def test_timers_on_one_condition_share_the_fewest_bits(tmp_path):
    text = """
        input a, b
        output y, z
        a for 255 -> y
        a for 7 -> y
        (b within 256) and (a for 0) -> z
        never y and (a for 100000) and not a
    """
    built = hwnet.build(hwnet.parse_logic(text), tmp_path, verify=False)
    state = [(register["name"], register["width"]) for register in built.manifest["state"]]
    assert state == [("y_timer", 8), ("z_timer", 9)]
    assert "reg [7:0] y_timer;" in (tmp_path / "core.v").read_text()
    lint(tmp_path / "core.v")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"arch": "pipelined"}, "--arch is not for a clocked program"),
        ({"stages": 2}, "--stages is not for a clocked program"),
        ({"bus": "axi-lite"}, "--bus is not for a clocked program"),
        ({"tlast": True}, "--tlast is not for a clocked program"),
        ({"loadable": True}, "--loadable is not for a clocked program"),
        ({"clock": "32.768kHz"}, "a tick would take 32.768 cycles at 0.032768MHz"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message, tmp_path):
    source = hwnet.parse_logic("tick 1ms\ninput a\noutput y\na for 2ms -> y")
    with pytest.raises(hwnet.InputError, match=message):
        hwnet.build(source, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_name_of_the_state_is_refused():
    with pytest.raises(hwnet.InputError, match="has its own 'state'"):
        hwnet.compile(hwnet.parse_logic("input state\noutput y\nwas state -> y"))
