"""Programs and tables in words and units, against an oracle that uses fractions."""

import json
import os
import re
import shlex

import pandas as pd
import pytest

import hwnet
from tests.support import typed
from tests.support.hardware import simulate_ports

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

SEEDS = range(int(os.environ.get("HWNET_TYPED_SEEDS", "2")))
KINDS = {
    "table": (typed.random_table, hwnet.parse_table),
    "program": (typed.random_program, hwnet.parse_logic),
}
HEAD = "input p: u12*0.1, t: s16*0.5-40, mode: idle|run|stop, flags: u8\noutput y\n"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_form_in_run_and_in_icarus(tmp_path, kind, seed):
    make, parse = KINDS[kind]
    text, oracle = make(seed)
    source, queries = parse(text), list(typed.queries(250))
    meant, raw = zip(*(oracle(*query[:2]) for query in queries), strict=True)
    trace = hwnet.run(source, table=pd.DataFrame([query[2] for query in queries])).trace
    assert [list(row) for row in zip(*trace.values(), strict=True)] == list(meant)

    signature = hwnet.build(source, tmp_path, verify=False).manifest["signature"]
    ports = ({f["port"]: f["width"] for f in signature[side]} for side in ("inputs", "outputs"))
    rows = [[q[0][name] % 2**each.width for name, each in typed.INPUTS.items()] for q in queries]
    assert simulate_ports(tmp_path / "core.v", *ports, rows) == list(raw)
    if seed == 0:
        assert hwnet.prove(tmp_path)


def logic_of(source, folder):
    hwnet.build(source, folder, verify=False)
    return re.sub(r"\s*//.*", "", (folder / "core.v").read_text("utf-8"))


def test_new_forms_give_the_logic_of_the_old_ones(tmp_path):
    new = 'r:A|B|C,p:u8*0.5-4,y:out:u2\n!B,[1..10),2\n"A,B",not(>=0),3\n-,-,1'
    old = "r:u2,p:u8,y:out\n0|2..3,10..27,2\n0..1,0..7,3\n*,*,1"
    assert logic_of(hwnet.parse_table(new), tmp_path / "a") == logic_of(
        hwnet.parse_table(old), tmp_path / "b"
    )
    new = "input a: u8*0.1, b: u8*0.1\noutput y\nabs(a - b) > 1.5 or a >= 20.01 -> y"
    old = "input a: u8, b: u8\noutput y\nnot a - b in -15..15 or a >= 201 -> y"
    assert logic_of(hwnet.parse_logic(new), tmp_path / "c") == logic_of(
        hwnet.parse_logic(old), tmp_path / "d"
    )


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("p == 12.34 -> y", 1, "nearest values of p are 12.3 and 12.4"),
        ("-0.2 != t -> y", 1, "nearest values of t are -0.5 and 0"),
        ("flags == 2.5 -> y", 1, "are 2 and 3"),
        ("p + t == 0.05 -> y", 1, "steps of 0.1"),
        ("p > 409.5 -> y", 1, "p takes 0 to 409.5"),
        ("p in 1.01..1.09 -> y", 1, "the same for every input"),
        ("abs(p - t) < 0 -> y", 1, "the same for every input"),
        ("abs(p) == 0.05 -> y", 1, "the same for every input"),
        ("p > .5 -> y", 5, "as in 0.5"),
        ("flags[8] -> y", 7, "bits 0 to 7"),
        ("flags[p] -> y", 7, "fixed place"),
        ("flags[0] == 2 -> y", 1, "the same for every input"),
        ("p -> y", 1, "u12*0.1"),
        ("mode -> y", 1, "mode == idle"),
        ("mode == idel -> y", 9, "did you mean 'idle'?"),
        ("mode == 1 -> y", 9, "idle, run, stop"),
        ("mode in (idle, p) -> y", 16, "a word of mode"),
        ("mode > idle -> y", 1, "no order"),
        ("mode + 1 == 2 -> y", 1, "not a number"),
        ("p in 5 -> y", 6, "a range such as"),
        ("(p > 1, p < 3) -> y", 9, "only after `in`"),
        ("p > 1 | p < 3 -> y", 7, "write `or`"),
        ("p > 1 xor p > 2 for 3 -> y", 17, "needs brackets beside `xor`"),
        ("(p > 1) for 1.5 -> y", 13, "whole number"),
        ("input m: a|b|a", 10, "each word once"),
        ("input m: a|b=3", 10, "every word a code"),
        ("input m: a|", 11, "must follow"),
        ("input m: u8*", 10, "no type"),
    ],
)
def test_an_error_has_its_place_and_its_cure(line, column, words):
    with pytest.raises(hwnet.InputError, match=re.escape(words)) as caught:
        hwnet.parse_logic(HEAD + line)
    assert (caught.value.line, caught.value.column) == (3, column)


def test_the_new_words_are_still_names():
    program = hwnet.parse_logic(
        "input xor, abs: u4, bool, way: in|out|\n  true, back: in|out|true\noutput y, out\n"
        "bool -> y\nxor and abs > 2 xor\n xor -> y\nway == out and way != back -> out"
    )
    assert hwnet.run(program, "xor abs=2 way=out").outputs == {"y": 1, "out": 1}
    assert hwnet.run(program, "xor abs=3 way=out back=out").outputs == {"y": 0, "out": 0}


def test_properties_are_judged_on_the_words_and_the_core_on_all_codes(cli, tmp_path):
    path = tmp_path / "m.logic"
    path.write_text(f"{HEAD}mode != idle and p > t -> y\nalways y implies mode in (run, stop)\n")
    findings = hwnet.check(path)
    assert findings and findings.assumptions == ["assume mode in (idle, run, stop)"]
    built = hwnet.build(path, tmp_path / "out", verify=False)
    assert built.manifest["scaled"]["t"] == {"scale": "0.5", "offset": "-40"}
    assert "assume mode in (idle, run, stop)" in (tmp_path / "out/m.md").read_text("utf-8")
    assert "mode in (idle, run, stop)" in hwnet.prove(tmp_path / "out").assumptions[0]

    core = tmp_path / "out/m.v"
    wrong = re.subn(
        r"^assign y = (.*);", r"assign y = (\1) && mode != 3;", core.read_text(), flags=re.M
    )
    core.write_text(wrong[0])
    found = hwnet.prove(tmp_path / "out").counterexample
    assert wrong[1] and found["input"]["mode"] == 3
    assert hwnet.run(path, found["input"]).outputs == found["expected"] == {"y": 1}

    path.write_text(f"{HEAD}mode == stop and p == 0.3 and t == -0.5 -> y\nnever y\n")
    found = json.loads(cli("check", path, "--json").out)["counterexample"]
    assert found["input"] == {"p": 0.3, "t": -0.5, "mode": "stop", "flags": 0}
    command = next(line for line in cli("check", path).out.splitlines() if "hwnet run" in line)
    assert "with mode=stop, p=0.3, t=-0.5" in cli(*shlex.split(command)[1:]).out


def test_a_program_with_another_scale_is_compared_by_meaning():
    old, same, other = (
        hwnet.parse_logic(f"input a: u8*{scale}, b: u8\noutput y\na + b > {bound} -> y")
        for scale, bound in ((0.5, 30), (0.25, 30), (0.25, 30.5))
    )
    assert "was a u8*0.5 at bit 0 and is a u8*0.25" in hwnet.diff(old, same).reason
    assert hwnet.diff(old, same, by_name=True)
    found = hwnet.diff(old, other, by_name=True).counterexample["input"]
    assert found["a"] + found["b"] == 30.5


def test_single_bits_of_wide_inputs_in_every_file(tmp_path):
    program = hwnet.parse_logic(
        "input a: u64, b: s64, c: s3\noutput y, z\n"
        "a[63] xor b[63] xor a[0] -> y\nb[31] + a[62] + c[2] + c[0] >= 3 -> z"
    )
    assert hwnet.run(program, {"a": 2**63, "b": 2**31, "c": -1}).outputs == {"y": 1, "z": 1}
    assert hwnet.build(program, tmp_path, emit=["c"]).verification
    assert hwnet.prove(tmp_path)
    core = tmp_path / "core.v"
    core.write_text(core.read_text().replace("b[31]", "b[30]"))
    assert hwnet.prove(tmp_path).verdict == "refuted"
