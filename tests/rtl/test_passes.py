"""Each pass alone, and the IR as `--dump-ir` prints it."""

import io
import json
import re
from dataclasses import replace

import pytest

import hwnet
from hwnet.netlist.layers import Union
from hwnet.rtl import passes
from hwnet.rtl.core import build_core
from hwnet.rtl.logic import dumping_to
from hwnet.rtl.schedule import Schedule
from tests.backends.test_any_netlist import assert_simulated, expected_values
from tests.support.netlists import random_rows
from tests.support.sources import one_tree

NAMES = [run.__name__ for run in (*passes.BEFORE_LOWERING, *passes.AFTER_LOWERING)]


def dumps(text):
    _, *parts = re.split(r"^== IR (?:from|after) (.*) ==\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize(
    ("source", "run", "line"),
    [
        ("shapes.cxt", "merge_planes", "y, conflict = plane(x, 9 terms)"),
        ("animals.rules", "order_rules", "closed = chain(x, 4 rules)"),
    ],
)
def test_the_ir_is_printed_after_each_pass(cli, examples, tmp_path, source, run, line):
    outcome = cli("build", examples / source, "-o", tmp_path, "--no-verify", "--dump-ir")
    found = dumps(outcome.out)
    assert [title for title in found if title in NAMES] == NAMES
    assert line in found[run].splitlines() and line not in found["the netlist"]
    assert found["narrow_gates"].startswith("unchanged") and ": u1 = or %" in found["lowering"]


def test_the_ir_stays_out_of_json(cli, examples, tmp_path, capsys):
    outcome = cli("build", examples / "pumps.sllp", "-o", tmp_path, "--dump-ir", "--json")
    assert json.loads(outcome.out)["top"] == "pumps" and "dendritic(x)" in outcome.err
    hwnet.build(examples / "pumps.sllp", tmp_path, verify=False, dump_ir=True)
    assert dumps(capsys.readouterr().out) == dumps(outcome.err)


SOURCES = {
    "skip_copies": "animals.rules",
    "merge_planes": "shapes.cxt",
    "order_rules": "animals.rules",
    "compare_levels": "../tests/fixtures/version-1.sllp",
    "branch_on_cuts": None,
    "share_inputs": "interlock.logic",
    "narrow_gates": "interlock.logic",
}


@pytest.mark.parametrize("name", NAMES)
def test_each_pass_alone_changes_the_form_and_not_the_function(monkeypatch, examples, name):
    for listed in ("BEFORE_LOWERING", "AFTER_LOWERING"):
        alone = [run for run in getattr(passes, listed) if run.__name__ == name]
        monkeypatch.setattr(passes, listed, alone)
    netlist = hwnet.compile(examples / SOURCES[name] if SOURCES[name] else one_tree())
    if name == "skip_copies":
        first, *rest = netlist.layers
        layers = Union(("x",), "copy"), replace(first, input="copy"), *rest
        netlist = replace(netlist, layers=layers)
    with dumping_to(text := io.StringIO()):
        core = build_core(netlist, Schedule("pipelined"))
    found = dumps(text.getvalue())
    assert found[name] not in ("unchanged\n", found["the netlist"], found["lowering"])
    rows = random_rows(netlist, 200)
    assert_simulated(netlist, core, rows, expected_values(netlist, rows))
