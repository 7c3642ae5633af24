"""Programs and tables through the whole chain, against an oracle that shares no code with it."""

import json
import re
import shlex

import numpy as np
import onnxruntime
import pytest

import hwnet
from tests.support.hardware import lint, simulate_ports
from tests.support.logic import random_program, random_table

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

NEEDLE = "input n: u32\noutput y\nn in 0xDEADBEEF..0xDEADBEF0 -> y\n"


def built_like_its_oracle(source, case, folder, **options):
    manifest = hwnet.build(source, folder, verify=False, **options).manifest
    inputs, outputs = (manifest["signature"][side] for side in ("inputs", "outputs"))
    queries, expected = list(case.queries(120)), []
    for values, fired in map(case.oracle, queries):
        values["fired"] = sum(1 << rule for rule in fired)
        expected.append([values[field["name"]] % 2 ** field["width"] for field in outputs])

    rows = [[query[field["name"]] % 2 ** field["width"] for field in inputs] for query in queries]
    ports = ({field["port"]: field["width"] for field in side} for side in (inputs, outputs))
    assert simulate_ports(folder / "core.v", *ports, rows) == expected

    def as_words(tensors):
        def word(value, width):
            bits = sum(int(bit) << i for i, bit in enumerate(value)) if np.ndim(value) else value
            return int(bits) % 2**width

        columns = [[word(value, f["width"]) for value in tensors[f["name"]]] for f in outputs]
        return [list(row) for row in zip(*columns, strict=True)]

    feeds = {
        name: np.array([q[name] % 2**64 for q in queries], np.uint64).astype(
            np.int64 if kind else bool
        )
        for name, kind in case.types.items()
    }
    names = [field["name"] for field in outputs]
    session = onnxruntime.InferenceSession(folder / "core.onnx")
    assert as_words(dict(zip(names, session.run(names, feeds), strict=True))) == expected
    netlist = hwnet.load(folder / "core.hwnet")
    assert (
        as_words(netlist.run([[query[name] for name in case.types] for query in queries]))
        == expected
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_on_every_back_end(tmp_path, seed):
    case = random_program(seed, factors=(1, 1, -1, 2, -3, 5, 2**63 + 1))
    options = {"fired": seed % 2 == 0, "optimize": seed % 3 > 0}
    built_like_its_oracle(hwnet.parse_logic(case.text), case, tmp_path, **options)
    assert hwnet.prove(tmp_path).verdict == "proved"


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_random_tables_on_every_back_end(tmp_path, seed):
    case = random_table(seed, rows=100 if seed < 4 else 2, columns=5)
    options = {"fired": seed % 2 == 0, "optimize": seed % 3 > 0}
    built_like_its_oracle(hwnet.parse_table(case.text), case, tmp_path, **options)
    assert hwnet.prove(tmp_path).verdict == "proved"


@pytest.mark.parametrize(
    "source",
    [hwnet.parse_table(random_table(1, rows=150).text), "examples/interlock.logic"],
    ids=["table", "program"],
)
def test_a_pipeline_takes_a_query_in_every_cycle(tmp_path, examples, source):
    source = examples.parent / source if isinstance(source, str) else source
    built = hwnet.build(source, tmp_path, name="core", arch="pipelined", fired=True)
    assert (built.manifest["interval"], built.verification.verdict) == (1, "pass")
    assert hwnet.prove(tmp_path).verdict == "proved"
    lint(tmp_path / "core.v")


def test_one_word_against_another_and_long_sums(tmp_path):
    tests = ["a > b", "a <= b", "a == b", "a != c", "c >= b", "a < b + 1", "a - b in 0..1"]
    tests += [
        "100*a - 77*b + 13*c >= 12345",
        f"exactly(20, {', '.join(f'k{i}' for i in range(40))})",
    ]
    lines = [f"input a: u16, b: u16, c: s12, {', '.join(f'k{i}' for i in range(40))}"]
    lines += [f"output y{i}\n{test} -> y{i}" for i, test in enumerate(tests)]
    hwnet.build(hwnet.parse_logic("\n".join(lines)), tmp_path, verify=False)
    assert hwnet.prove(tmp_path, time_limit=60).verdict == "proved"
    text = (tmp_path / "core.v").read_text()
    assert "test_a_gt_b = (b < a);" in text and "test_a_le_b = (b >= a);" in text


@pytest.mark.parametrize("name", ["interlock.logic", "firewall.csv"])
def test_planted_faults_are_refuted_and_fail(tmp_path, examples, name):
    hwnet.build(examples / name, tmp_path, name="core", verify=False, first_match="csv" in name)
    core = (tmp_path / "core.v").read_text()
    faults = {
        "interlock.logic": [
            (r"\(key_setup && key_auto", "(key_setup || key_auto"),
            (r"tilt\[2\]", "tilt[1]"),
        ],
        "firewall.csv": [(r"src\[28\]", "src[27]"), (r"dport\[1\]", "dport[2]")],
    }
    for pattern, replacement in faults[name]:
        broken, count = re.subn(
            rf"^(assign .*?){pattern}", rf"\1{replacement}", core, count=1, flags=re.M
        )
        assert count
        (tmp_path / "core.v").write_text(broken)
        found = hwnet.prove(tmp_path).counterexample
        right = hwnet.run(examples / name, found["input"], first_match="csv" in name).outputs
        assert found["expected"] == right != found["got"]
    assert hwnet.verify(tmp_path).verdict == "fail"


def test_a_property_that_one_input_breaks_is_refuted_on_the_verilog(cli, tmp_path, monkeypatch):
    path = tmp_path / "needle.logic"
    path.write_text(f"{NEEDLE}y and n != 0xDEADBEF0 -> inner\nrare: never inner\n")
    monkeypatch.setattr("hwnet.kinds.logic.reasoning.admission.admit_program", lambda *_: None)
    assert cli("build", path, "-o", tmp_path / "out", "--no-verify").status == 0
    assert hwnet.verify(tmp_path / "out").counterexample["input"] == {"n": 0xDEADBEEF}
    outcome = cli("prove", tmp_path / "out")
    found = json.loads((tmp_path / "out/needle.prove.json").read_text())["counterexample"]
    assert (outcome.status, found["property"], found["input"]) == (1, "rare", {"n": 0xDEADBEEF})
    command = shlex.split(re.search(r"^  hwnet (run .*)", outcome.out, re.MULTILINE)[1])
    assert cli(*command).out.startswith("y = 1\nFired: line 3, line 4\n")


def test_assumptions_limit_the_properties_but_not_the_core(tmp_path):
    hwnet.build(hwnet.parse_logic(f"{NEEDLE}assume n < 9\nnever y"), tmp_path, verify=False)
    proof = hwnet.prove(tmp_path)
    assert proof and "line 5: never y" in proof.claims and "n < 9" in proof.assumptions[0]
    assert [(p["kind"], p["text"], p["line"], p["verdict"]) for p in proof.properties] == [
        ("property", "never y", 5, "proved"),
        ("assumption", "assume n < 9", 4, "assumed"),
    ]
    core = (tmp_path / "core.v").read_text()
    (tmp_path / "core.v").write_text(re.sub(r"assign y = .*", "assign y = 1'b0;", core))
    proof = hwnet.prove(tmp_path)
    assert proof.counterexample["expected"] == {"y": 1}
    assert proof.properties[0]["verdict"] == "unknown"

    with pytest.raises(hwnet.InputError, match="no input meets"):
        hwnet.build(hwnet.parse_logic(f"{NEEDLE}assume n < 9\nassume n > 9"), tmp_path / "other")


def test_any_name_builds_and_the_signature_tells_its_port(tmp_path):
    program = hwnet.parse_logic(
        'input wire, Hot, hot: u1, "door */ open", clk, unused, self, core, x: u3, größe, _i\n'
        'output reg, "module", level1, class\n'
        '"synthesis translate_off": wire and Hot and not hot -> reg\n'
        '"door */ open" or clk -> module\nx == 5 and self -> level1\nnot größe or _i -> class'
    )
    built = hwnet.build(program, tmp_path)
    signature = built.manifest["signature"]
    ports = {field["name"]: field["port"] for field in signature["inputs"] + signature["outputs"]}
    assert len({port.lower() for port in ports.values()}) == len(ports) == 15
    assert (ports["Hot"], ports["clk"], ports["level1"]) == ("Hot", "clk", "level1")
    assert built.verification.verdict == "pass"
    assert hwnet.prove(tmp_path).verdict == "proved"


def test_the_folder_names_rules_words_and_properties(tmp_path, examples):
    manifest = hwnet.build(
        examples / "firewall.csv", tmp_path, first_match=True, verify=False
    ).manifest
    assert manifest["words"] == {"action": ["permit", "deny"]} and manifest["rules"][0] == "line 2"
    assert '1  "deny"' in (tmp_path / "firewall.md").read_text()
    hwnet.build(examples / "interlock.logic", tmp_path / "other", fired=True, verify=False)
    sheet = (tmp_path / "other/interlock.md").read_text()
    assert re.search(r'1  line 18 +"overheated: ', sheet) and '"door_safe: never door_open' in sheet
    assert '// line 18: "overheated: atleast(2' in (tmp_path / "other/interlock.v").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["firewall.csv"], "add --first-match"),
        (["interlock.logic", "--first-match"], "reads a decision table"),
        (["animals.rules", "--fired"], "--fired is not for"),
        (["interlock.logic", "--arch", "scan"], "scan"),
    ],
)
def test_options_that_do_not_suit_the_source(cli, tmp_path, examples, arguments, words):
    outcome = cli("build", examples / arguments[0], "-o", tmp_path / "out", *arguments[1:])
    assert outcome.status == 2 and words in outcome.err


def test_a_chain_past_the_limit_is_refused_before_any_work():
    chain = "".join(f"not p{i} -> p{i + 1}\n" for i in range(300))
    with pytest.raises(hwnet.LimitError, match="301 levels"):
        hwnet.compile(hwnet.parse_logic(f"input a\noutput p300\na -> p0\n{chain}"))
