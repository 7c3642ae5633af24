"""`--emit sby`: the reference model of each kind, and the job in SymbiYosys itself."""

import os
import re
import shlex
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.kinds.registry import kind_of
from tests.kinds.classifier.strategies import classifiers, committees
from tests.support.hardware import simulate_ports
from tests.support.logic import random_program, random_table
from tests.support.paths import FIXTURES
from tests.support.sources import oddly_named_contexts, rule_sets
from tests.support.tools import program

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

GUARD = "input n: s8, door\noutput y\nn > 76 and not door -> y\nassume n < 99\nnever y and n > 98"


def simulated(source, extras, folder, queries):
    """The reference's ports, for rows of input ports."""
    model = kind_of(source).specification(source, extras).reference()
    (folder / "model.v").write_text(model.text("model"))
    sides = model.signature.inputs, model.signature.outputs
    ports = [{field.port: field.lsb + field.width for field in side} for side in sides]
    return simulate_ports(folder / "model.v", *ports, queries), ports[1]


@pytest.mark.parametrize("seed", range(6))
def test_programs_and_tables_agree_with_an_oracle_of_their_own(tmp_path, seed):
    if seed % 3:
        case = random_program(seed, factors=(1, 1, -1, 2, -3, 5, 2**29, 2**63 + 1))
    else:
        case = random_table(seed)
    source = (hwnet.parse_logic if seed % 3 else hwnet.parse_table)(case.text)
    queries = list(case.queries(100))
    rows = [[query[x.name] % 2**x.width for x in source.inputs] for query in queries]
    expected = [
        [*(values[x.name] % 2**x.width for x in source.outputs), sum(1 << rule for rule in fired)]
        for values, fired in map(case.oracle, queries)
    ]
    assert simulated(source, ("fired",), tmp_path, rows)[0] == expected


def assert_equals_the_definition(source, folder):
    extras = ("scores",) if isinstance(source, hwnet.Classifier) else ()
    specification = kind_of(source).specification(source, extras)
    width, rng = sum(field.width for field in specification.inputs), np.random.default_rng(0)
    queries = [int.from_bytes(rng.bytes(width)) % 2**width for _ in range(150)]
    found, ports = simulated(source, extras, folder, [[query] for query in queries])
    starts = np.cumsum([0, *ports.values()]).tolist()
    answers = [sum(x << start for x, start in zip(row, starts, strict=False)) for row in found]
    assert answers == specification.answers(queries)


@settings(max_examples=24)
@given(st.one_of(oddly_named_contexts(), rule_sets(), classifiers(), committees()))
def test_closures_and_classifiers_equal_their_definition(tmp_path, source):
    assert_equals_the_definition(source, tmp_path)


def test_raw_inputs_pass_their_windows(tmp_path):
    assert_equals_the_definition(hwnet.read(FIXTURES / "version-2-windows.sllp"), tmp_path)


def job(folder, *tasks):
    """The failed assertions. It runs the heading's command where hwnet cannot be imported."""
    program("z3")
    (folder / "hwnet.py").write_text("raise ImportError")
    command = shlex.split(re.search("yowasp-sby.*", (folder / "core.sby").read_text())[0])
    settings = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder)}, "text": True}
    ran = subprocess.run([*command, *tasks], capture_output=True, **settings)
    failed = set(re.findall(r"failed assertion \S*?(\w+) at", ran.stdout))
    assert ran.returncode in ((2, 4) if failed else (0,)), ran.stdout  # 4: only induction failed
    return failed


def test_the_job_passes_a_core_and_finds_a_fault_or_a_broken_property(build):
    folder = build(hwnet.parse_logic(GUARD), emit="sby")
    assert job(folder) == set()
    reference = folder / "core_reference.v"
    reference.write_text(reference.read_text().replace("assumed = 0", "assumed = 1"))
    assert job(folder) == {"line_5"}
    edit = r"assign y = (.*);", r"assign y = (\1) && n != 8'd111;"
    assert job(build(hwnet.parse_logic(GUARD), edit, emit="sby", force=True)) == {"is_right"}


def test_the_job_passes_a_pipeline_and_finds_a_fault_that_needs_a_stall(build):
    rules = hwnet.Rules([(["a", "b"], "c"), (["a", "d"], False)])
    options = {"arch": "pipelined", "stages": 1, "tid": 2, "reset": "async-low", "emit": "sby"}
    assert job(build(rules, **options)) == set()
    folder = build(rules, ("skid_y <= y_bits", "skid_y <= ~y_bits"), force=True, **options)
    assert job(folder, "stalls") == {"is_right"}


TIMERS = """
tick 1ms
input go: async, stop, mode: u2
output on, late, many
(rise go or was on) and not stop -> on
(on for 7s) or ((on for 2) and mode[1]) -> late
((stop within 3) since (stop within 60s)) and count(fall go, stop) == 2 -> many
never on and stop
"""


def test_the_job_takes_a_clocked_program_to_the_end_of_its_timers(build):
    options = {"emit": "sby", "reset": "async-low", "force": True}
    folder = build(hwnet.parse_logic(TIMERS), **options)
    assert job(folder) == set()
    assert hwnet.verify(folder, vectors=1).files["core_reference.v"] == "pass"
    reference = folder / "core_reference.v"
    reference.write_text(reference.read_text().replace(">= 7000", ">= 6999"))
    assert job(folder, "answers") == {"is_right"}


def test_both_files_are_judged(build):
    folder = build(hwnet.parse_logic(GUARD), emit="sby")
    verification = hwnet.verify(folder)
    assert verification and any(x.target == "reference" and x.vectors for x in verification.checks)
    for name in ("core.sby", "core_reference.v"):
        (folder / name).write_text((folder / name).read_text().replace("assert (", "assume ("))
    files = hwnet.verify(folder).files
    assert files["core.sby"] == files["core_reference.v"] == "fail"


@pytest.mark.parametrize("option", [("--arch", "scan"), ("--bus", "axi-lite")])
def test_what_the_job_cannot_cover_is_refused(cli, examples, tmp_path, option):
    out = tmp_path / "out"
    refused = cli("build", examples / "shapes.cxt", "-o", out, "--emit", "sby", *option)
    assert refused.status == 2 and option[0] in refused.err and not out.exists()
