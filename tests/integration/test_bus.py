"""`--bus axi-lite`."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

import hwnet
from hwnet.bundle.folder import BuildFolder
from hwnet.verification.bus.driver import check_driver
from tests.support.sources import answers_of, as_numbers, random_context

CONTEXT = random_context(7, 37, 0.7)
REGISTERS = "core_registers.v"


def cases_of(context):
    x = context.incidence & (np.random.default_rng(1).random(context.incidence.shape) < 0.15)
    x = np.vstack([x, np.ones(37, bool)])
    answers = [y | conflict << 37 for y, conflict in answers_of(context, x)]
    assert len(set(answers)) > 4
    return list(zip(as_numbers(x), answers, strict=True))


@pytest.fixture(scope="module")
def loadable(tmp_path_factory):
    options = {"arch": "scan", "loadable": True, "capacity": 9, "bus": "axi-lite"}
    return hwnet.build(CONTEXT, tmp_path_factory.mktemp("bus"), verify=False, **options).path


@pytest.fixture
def folder(loadable, tmp_path):
    return shutil.copytree(loadable, tmp_path / "out")


def test_cocotbext_axi_loads_rows_and_asks_in_either_order_and_under_stalls(folder, monkeypatch):
    rounds = [
        (hwnet.image(folder, context), cases_of(context))
        for context in (random_context(6, 37, 0.7, seed=5), CONTEXT)
    ]
    (folder / "job.json").write_text(json.dumps(rounds))
    runner, common = get_runner("icarus"), {"hdl_toplevel": "core", "build_dir": folder}
    runner.build(sources=[folder / x for x in ("core.v", "core_core.v", REGISTERS)], **common)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # with it, the runner exits at a failure
    monkeypatch.setenv("COCOTB_REWRITE_ASSERTION_FILES", "")
    assert get_results(runner.test(test_module="tests.integration.axil_bench", **common)) == (4, 0)


@pytest.mark.parametrize(
    ("file", "pattern", "replacement"),
    [
        (REGISTERS, r" && s_axil_wstrb\[1\] && awaddr_is_10", " && awaddr_is_10"),
        (REGISTERS, r"\(write_taken && \(!busy\)\)", "write_taken"),
        (REGISTERS, r"\(read_valid && \(!s_axil_rready\)\)", "1'b0"),
        (REGISTERS, r"done <= 1'b0", "done <= done"),
        (REGISTERS, r">= 9\b", ">= 10"),
        ("core.v", r"\.m_axis_tuser\(core_m_axis_tuser\)(,[^;]*;)",
         r".m_axis_tuser()\1 assign core_m_axis_tuser = 1'b0;"),
    ],
    ids=["strobe", "busy", "stall", "reset", "place", "wiring"],
)  # fmt: skip
def test_a_planted_fault_is_caught(folder, edit, file, pattern, replacement):
    edit(folder / file, pattern, replacement)
    assert "AXI4-Lite" in hwnet.verify(folder, vectors=8).counterexample["check"]
    assert hwnet.prove(folder).verdict == "refuted"


def test_a_fault_on_one_word_in_four_billion_is_refuted(folder, edit):
    rare = r"\1 && s_axil_wdata != 32'hdeadbeef);"
    edit(folder / REGISTERS, r"(assign may_write = .*)\);", rare)
    assert hwnet.prove(folder).verdict == "refuted"


def test_a_core_with_other_parameters_than_the_proved_one_is_not_proved(folder, edit):
    edit(folder / "core_core.v", r"module core_core \(", "module core_core #(parameter P = 0) (")
    edit(folder / "core.v", "core_core the_core", "core_core #(.P(1)) the_core")
    assert "without parameters" in hwnet.prove(folder).reason


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        ("CORE_STATUS_DONE", "CORE_STATUS_BUSY"),
        (r"return -1;\n    for", "return 0;\n    for"),
        (r"\? 1 : -1", "? 1 : 1"),
        (r"\? -1 : 0", "? 0 : 0"),
        ("== CORE_ID", ">= CORE_ID"),
        (r"    core_wait\(base\);", ""),
        (">= 9", "> 9"),
        ("<< 31", "<< 30"),
        ("volatile ", ""),
        (r" && first \+ byte < CORE_IN_BYTES", ""),
        (r" && first \+ byte < CORE_OUT_BYTES", ""),
    ],
)
def test_running_the_driver_shows_a_fault(folder, edit, pattern, replacement):
    edit(folder / "core_driver.c", pattern, replacement)
    assert check_driver(BuildFolder.open(folder), 0).counterexample


def test_running_the_right_driver_shows_none(loadable):
    assert not check_driver(BuildFolder.open(loadable), 0).counterexample


def test_a_driver_that_is_wrong_on_one_word_fails_and_is_not_proved(folder, edit):
    edit(folder / "core_driver.c", r"first, word\)", "first, word + (word == 0xdeadbeef))")
    assert hwnet.verify(folder, vectors=8).counterexample["target"] == "driver"
    assert hwnet.prove(folder).verdict == "refuted"


def test_the_driver_reports_a_reset_and_another_core(folder):
    (folder / "main.c").write_text("""#include "core.h"
        uint32_t hwnet_bus_read(uintptr_t address) { return 0; }
        void hwnet_bus_write(uintptr_t address, uint32_t word) {}
        int main(void) {
            uint8_t in[CORE_IN_BYTES] = {0}, out[CORE_OUT_BYTES];
            return -core_query(0, in, out) - core_collect(0, out) - core_check_id(0);
        }""")
    command = ["cc", "-DHWNET_BUS_FUNCTIONS", "main.c", "core_driver.c", "-o", "main"]
    subprocess.run(command, cwd=folder, check=True)
    assert subprocess.run([folder / "main"], timeout=60).returncode == 3


def test_the_id_follows_from_the_source(folder, tmp_path, edit):
    own = json.loads((folder / "manifest.json").read_text())["id"]
    ids = [
        hwnet.build(context, tmp_path / "other", bus="axi-lite", verify=False).manifest["id"]
        for context in (CONTEXT, random_context(7, 37, 0.7, seed=5))
    ]
    assert ids[0] == own != ids[1]
    edit(folder / "manifest.json", str(own), str(ids[1]))
    assert hwnet.verify(folder, vectors=8).files["manifest.json"] == "fail"


def test_the_driver_compiles_strictly_and_the_documents_have_the_map(folder):
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-c"]
    subprocess.run(["cc", *flags, "core_driver.c"], cwd=folder, check=True)
    assert "#define CORE_RESULT_OFFSET 24 " in (folder / "core.h").read_text()
    assert "| 0x18 to 0x1c | RESULT | read |" in (folder / "core.md").read_text()
    assert "<td>0x10 to 0x14<td>QUERY" in (folder / "report.html").read_text()


def test_a_manifest_with_another_map_is_refused(folder, edit):
    edit(folder / "manifest.json", '"result": 24', '"result": 28')
    with pytest.raises(hwnet.InputError, match="do not follow from"):
        hwnet.prove(folder)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"bus": "apb"}, "--bus must be"), ({"bus": "axi-lite", "tid": 2}, "--tid belongs to a str")],
)
def test_what_does_not_fit_is_named(tmp_path, options, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        hwnet.build(CONTEXT, tmp_path, arch="pipelined", **options)
