"""The ports that users wire up, and the Verilog as a reviewer reads it."""

import re

import pytest

import hwnet
from scripts.regenerate_examples import ROOT
from tests.support.hardware import lint
from tests.support.sources import cross_table

STREAM_IN = (
    "input clk, input rst, input [7:0] s_axis_tdata, input s_axis_tvalid, input m_axis_tready"
)
LOAD = "input load_enable, input [3:0] load_address, input [7:0] load_data"
STREAM_OUT = (
    "output s_axis_tready, output [7:0] m_axis_tdata, output m_axis_tuser, output m_axis_tvalid"
)
# What a generator falls back on: a letter or a stock word, then counters and stages.
MEANINGLESS = re.compile(r"(not_)?([a-z]|tmp|temp|logic_[a-z]+)(_?s?\d+)*")


def built(tmp_path, source, **options):
    hwnet.build(source, tmp_path, name="core", verify=False, **options)
    return (tmp_path / "core.v").read_text()


@pytest.mark.parametrize(
    ("source", "options", "ports"),
    [
        ("shapes.cxt", {}, "input [6:0] x, output [6:0] y, output conflict"),
        ("pumps.sllp", {}, "input [29:0] x, output [1:0] label, output accepted"),
        ("pumps.sllp", {"arch": "pipelined"}, f"{STREAM_IN.replace('7', '31')}, {STREAM_OUT}"),
        ("animals.rules", {"arch": "recurrent"}, f"{STREAM_IN}, {STREAM_OUT}"),
        *(
            ("shapes.cxt", {"arch": a}, f"{STREAM_IN}, {STREAM_OUT}")
            for a in ("pipelined", "tied", "scan")
        ),
        *(
            ("shapes.cxt", {"arch": arch, "loadable": True}, f"{STREAM_IN}, {LOAD}, {STREAM_OUT}")
            for arch in ("tied", "scan")
        ),
    ],
)
def test_the_released_ports_keep_their_names_widths_and_order(
    tmp_path, examples, source, options, ports
):
    text = built(tmp_path, examples / source, **options)
    declared = re.search(r"^module core \((.*?)\);", text, re.DOTALL | re.MULTILINE)[1]
    assert " ".join(word for word in declared.split() if word != "wire") == ports
    assert re.findall("`default_nettype .*", text) == [
        f"`default_nettype {x}" for x in ("none", "wire")
    ]
    assert text.endswith("`default_nettype wire\n") and "-1:" not in text and "-1]" not in text
    assert_well_named(text)


def assert_well_named(text):
    names = re.findall(r"^(?:wire|reg) (?:\[\d+:0\] )?(\w+)", text, re.MULTILINE)
    assert names and 10 * sum(bool(MEANINGLESS.fullmatch(name)) for name in names) <= len(names)


@pytest.mark.parametrize("path", sorted(ROOT.glob("hdl/*.v")), ids=lambda path: path.name)
def test_the_example_cores_name_their_signals(path):
    assert_well_named(path.read_text())


def test_the_signature_says_where_each_field_is(tmp_path, examples):
    def fields(arch):
        manifest = hwnet.build(examples / "pumps.sllp", tmp_path, arch=arch, verify=False).manifest
        signature = manifest["signature"]
        return [tuple(field.values()) for field in (signature["inputs"][2], *signature["outputs"])]

    assert fields("comb") == [
        ("pressure", 6, False, "x", 12),
        ("label", 2, False, "label", 0),
        ("accepted", 1, False, "accepted", 0),
    ]
    assert [field[3] for field in fields("pipelined")] == [
        "s_axis_tdata",
        "m_axis_tdata",
        "m_axis_tuser",
    ]


@pytest.mark.parametrize(
    "options", [{}, {"optimize": False}, {"arch": "pipelined"}, {"arch": "recurrent"}], ids=str
)
def test_a_rule_stands_above_its_gate(tmp_path, options):
    source = tmp_path / "own.rules"
    source.write_text("# two rules and a fact\na, b -> c\n\nc, d -> false\n-> e\n")
    text = built(tmp_path / "out", source, network="rules", **options)
    assert '// line 2: "a, b -> c"\nassign rule_1 = ' in text
    assert '// line 4: "c, d -> false"\nassign violated_2 = ' in text
    assert '// line 5: "-> e"' in text


def test_no_name_becomes_a_directive(tmp_path):
    hostile = "a\nsynthesis translate_off"
    sources = [
        hwnet.Classifier.from_boxes({hostile: [{"u": (1, 900)}], "b": [{"u": (5, 9)}]}, bits=12),
        hwnet.Rules([(hostile, "verilator lint_off")]),
    ]
    for source, name in zip(sources, ("verilator_rules", "synopsys_rules"), strict=True):
        hwnet.build(source, tmp_path / name, name=name, verify=False)
        path = tmp_path / name / f"{name}.v"
        assert not re.search(r"^\s*//\s*(synthesis|synopsys|verilator)", path.read_text(), re.M)
        lint(path)


@pytest.mark.parametrize("name", ["synthesis off", "verilator public"])
def test_a_field_that_is_named_like_a_directive_is_proved(tmp_path, name):
    source = hwnet.Classifier.from_boxes({name: [{name: (1, 9)}], "b": [{name: (12, 14)}]}, bits=4)
    built(tmp_path, source, emit="vhdl")
    for path in tmp_path.glob("*.v*"):
        assert not re.search(rf"(//|--|/\*)\W*{name}", path.read_text())
    assert hwnet.prove(tmp_path).verdict == "proved"


def test_verilator_accepts_any_name_of_a_port(tmp_path):
    source = tmp_path / "alarm.logic"
    rules = "delete and set -> alarm\nnot far -> switch\n"
    source.write_text(f"input delete, set, far\noutput alarm, switch\n{rules}")
    manifest = hwnet.build(source, tmp_path / "out", verify=False).manifest
    ports = [field["port"] for side in manifest["signature"].values() for field in side]
    assert sorted(ports) == ["alarm", "delete", "far", "set", "switch"]
    lint(tmp_path / "out" / "alarm_core.v")
    with pytest.raises(hwnet.InputError, match="use --name set_core"):
        hwnet.build(source, tmp_path / "other", name="set")


def test_first_values_stand_apart_from_declarations(tmp_path, examples):
    """Later releases of Verilator warn of the other form, as PROCASSINIT."""
    text = built(tmp_path, examples / "shapes.cxt", arch="tied")
    registers = re.findall(r"^reg (?:\S+ )?(\w+);$", text, re.MULTILINE)
    assert len(registers) == text.count("\nreg ") > 0
    assert registers == re.findall(r"^initial (\w+) = ", text, re.MULTILINE)


def test_no_loop_is_too_long_for_quartus(tmp_path):
    text = built(tmp_path, cross_table("X."), arch="scan", loadable=True, capacity=18000, lanes=2)
    steps = [int(end) - int(start) for start, end in re.findall(r"i = (\d+); i < (\d+);", text)]
    assert sum(steps) == 9000 and max(steps) <= 5000


def test_a_huge_tied_core_is_refused_at_once(tmp_path, examples):
    with pytest.raises(hwnet.LimitError, match="--arch scan --loadable"):
        built(tmp_path, examples / "shapes.cxt", arch="tied", loadable=True, capacity=100_000)
