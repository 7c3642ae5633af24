"""The verdicts on Verilog that has been edited by hand."""

import re

import pytest

import hwnet
from benchmarks.edits import FAULTS, HARMLESS, edited
from hwnet.verification.reading import Reading

PIPELINED, SCAN = {"arch": "pipelined"}, {"arch": "scan"}
LOADABLE = {"arch": "scan", "loadable": True}


@pytest.fixture
def shapes(build, examples):
    """The folder with an edit, and the edit's first line."""

    def shapes(edit, options):
        folder = build(examples / "shapes.cxt", **options)
        text, line = edited((folder / "core.v").read_text(), edit)
        (folder / "core.v").write_text(text)
        return folder, line

    return shapes


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sides swapped", {}, "second driver"),
        ("second driver", PIPELINED, "second driver"),
        ("blocking enable", PIPELINED, "races"),
        ("short sensitivity list", {}, "sensitivity list lacks"),
        ("read before write", {}, "read before it is written"),
        ("latch", {}, "latch"),
        ("delayed register", PIPELINED, "delay"),
        ("late first values", SCAN, "delay"),
        ("ifdef", {}, "`ifdef"),
        ("translate_off", {}, "only synthesis obeys"),
        ("case equality", {}, "==="),
        ("unknown bit", {}, "X or Z"),
        ("finish", {}, r"\$finish"),
    ],
)
def test_what_tools_may_read_apart_is_never_proved_and_its_line_is_named(
    shapes, name, options, cause
):
    folder, line = shapes(FAULTS[name], options)
    proof = hwnet.prove(folder)
    line += name == "translate_off"
    assert not proof and re.match(rf"core\.v:{line}: .*{cause}", proof.reason)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assign (weak0, weak1) y = a;", "strength"),
        ("wand w; assign w = a; assign y = w;", "`wand`"),
        ("reg r; always @* casex (a) 1: r = 0; default: r = 1; endcase assign y = r;", "`casex`"),
        ("reg r; always @* (* full_case *) case (a) 1: r = 0; endcase assign y = r;", "full_case"),
        (
            "reg r; always @* case (i) // synopsys full_case\n 1: r = 0; endcase assign y = r;",
            "obeys",
        ),
        ("reg r; always @* r <= a; assign y = r;", "<= without a clock"),
        ("reg r; always @* r = 1; assign y = r;", "reads nothing"),
        ("reg r; always @(posedge a) begin r <= 0; @(posedge a) r <= 1; end assign y = r;", "wait"),
        ("reg r; always @(posedge a) r <= 0; always @(posedge a) r <= 1; assign y = r;", "driver"),
        ("function f(input b); f = b & i[0]; endfunction assign y = f(a);", "does not call"),
        ("reg r; initial r = a; assign y = r;", "first value depends"),
        ("reg r = 0; initial r = 1; assign y = r;", "two first values"),
        ("wire [2:0] w = {3{a}}; assign y = w[i];", "pass the end"),
        ("assign y = i[2];", "element 2"),
        ("wire w; assign y = w;", "'w'"),
        ("assign a = 0; assign y = a;", "second driver"),
        ("assign y = a // \r ^ 1\n;", "ends a line"),
        ("reg r; always @(posedge a) for (r = 0; r < 1; r = 1); assign y = r;", "races"),
        ("reg r; wire c = a & (i[0] | !i[0]); always @(posedge c) r <= 1; assign y = r;", "edge"),
        ("assign y = a; initial force y = 0;", "force"),
        ("\n`ifndef SYNTHESIS\n`define SYNTHESIS\n`endif\nassign y = a;", "`ifndef"),
        ("// synthesis translate_off\n`define ONE 1\nassign y = a;", "obeys"),
    ],
)
def test_each_kind_of_doubt(body, cause):
    def doubt(text):
        module = f"module top(input a, input [1:0] i, output y);\n{text}\nendmodule"
        return Reading({"top.v": module.encode()}, "top").doubt()

    assert cause in doubt(body) and doubt("assign y = a & i[a];") is None


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_stays_provable(shapes, name):
    folder, _ = shapes(HARMLESS[name], LOADABLE if name == "wrapper module" else {})
    proof = hwnet.prove(folder)
    assert proof and hwnet.verify(folder), proof.reason


@pytest.mark.parametrize(
    ("edit", "options"),
    [
        ((r" +fetched_last <= 1'b0;\n", ""), SCAN),
        (FAULTS["reset takes a query"], SCAN),
        (FAULTS["reset takes a query"], PIPELINED),
        (FAULTS["valid in reset"], SCAN),
        (FAULTS["ready in reset"], PIPELINED),
        *((FAULTS[name], LOADABLE) for name in FAULTS if name.startswith("load")),
        (FAULTS["load ORs a bit"], {"arch": "tied", "loadable": True}),
        ((r"load_enable && (\(load_address == 3\))", r"\1"), {"arch": "tied", "loadable": True}),
        (FAULTS["latch"], {}),
    ],
)
def test_a_fault_fails_and_is_refuted(shapes, edit, options):
    folder, _ = shapes(edit, options)
    assert (hwnet.verify(folder).verdict, hwnet.prove(folder).verdict) == ("fail", "refuted")


def test_a_latch_that_no_vector_opens_is_no_pass(build):
    latch = (
        r"assign conflict = (.*);",
        r"reg r; always @* if (x != 12345) r = \1; assign conflict = r;",
    )
    verification = hwnet.verify(build(hwnet.Rules([], [*"abcdefghijklmnopqrstuvwxyz"]), latch))
    assert verification.verdict == "unknown" and "latch" in verification.reason


def test_a_write_that_is_wrong_for_one_word_is_refuted(shapes):
    rare = ("<= load_data;", "<= load_data ^ (load_data == 8'hb5 && load_address == 4'h6);")
    proof = hwnet.prove(shapes(rare, LOADABLE)[0])
    assert proof.counterexample["last_write"] == "0xb5 to address 6"


def test_a_core_that_is_wrong_only_for_other_contents_is_not_proved(shapes):
    ignored = (
        r"\(fetched && rows_0_word\[7\]",
        "(fetched && rows_0_word != 8'hb5 && rows_0_word[7]",
    )
    proof = hwnet.prove(shapes(ignored, LOADABLE)[0])
    assert not proof and (proof.counterexample or "any contents" in proof.reason)


def test_a_fault_that_needs_a_rare_run_is_found_from_reset(build):
    """A reset leaves a result behind only if it meets one word, in the query's last cycle."""
    sticks = (r"valid <= 1'b0;", "valid <= backward && s_axis_tdata == 24'habcdef;")
    proof = hwnet.prove(build(hwnet.Context([[1] * 24, [0] * 24]), sticks, arch="tied"))
    assert proof.verdict == "refuted" and "a search from reset" in proof.method


@pytest.mark.parametrize(
    ("name", "options", "port"),
    [
        ("narrow address", LOADABLE, "load_address"),
        ("wide input", {}, "x"),
        ("inout", {}, "conflict"),
    ],
)
def test_a_wrong_port_is_named(cli, shapes, name, options, port):
    folder, _ = shapes(FAULTS[name], options)
    for command in ("verify", "prove"):
        outcome = cli(command, folder)
        assert outcome.status == 1 and ["port", port] in map(str.split, outcome.out.splitlines())


@pytest.mark.cocotb
def test_a_core_that_ends_the_simulation_says_so(cli, shapes):
    outcome = cli("verify", shapes(FAULTS["finish"], {})[0])
    assert outcome.status == 3 and "$finish" in outcome.err


def test_the_page_marks_reports_on_changed_files(cli, build, examples):
    def verdicts():
        return re.findall(r'<p class="verdict[^>]*>([^<]*)', (folder / "report.html").read_text())

    folder = build(examples / "shapes.cxt", **LOADABLE)
    assert hwnet.verify(folder) and hwnet.prove(folder) and hwnet.synth(folder, device="ice40")
    assert verdicts()[:2] == ["pass", "proved"] and verdicts()[2].endswith("LUTs")
    assert "Assumed: words are written" in (folder / "report.html").read_text()
    for name, addition in {
        "core.v": b"\n",
        "core.onnx": b"\x32\x00",
        "core.source.cxt": b"\n",
    }.items():
        original = (folder / name).read_bytes()
        (folder / name).write_bytes(original + addition)
        assert hwnet.verify(folder) and verdicts() == ["pass", "out of date", "out of date"]
        (folder / name).write_bytes(original)
    (folder / "core.source.cxt").write_text("damaged")
    assert cli("verify", folder).status == 2 and verdicts() == ["not yet", *["out of date"] * 2]


def test_a_damaged_netlist_is_named(cli, build, examples):
    folder = build(examples / "shapes.cxt")
    (folder / "core.hwnet").write_bytes((folder / "core.hwnet").read_bytes()[:100])
    outcome = cli("verify", folder)
    assert outcome.status == 1 and "core.hwnet" in outcome.out
    assert '">fail<' in (folder / "report.html").read_text()
