"""`status` passes exactly the folder that was verified and proved."""

import json
import shutil
import subprocess
import sys

import pytest

import hwnet


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    source = hwnet.parse_logic("input a, b\noutput y\na and not b -> y\nassume a\nnever y and b")
    folder = hwnet.build(source, tmp_path_factory.mktemp("judged"), emit="c").path
    shutil.copy(folder / "core.verify.json", folder / "quick.json")
    assert hwnet.verify(folder) and hwnet.prove(folder)
    return folder


@pytest.fixture
def folder(judged, tmp_path):
    return shutil.copytree(judged, tmp_path / "moved")


def change_report(path, **entries):
    path.write_text(json.dumps(json.loads(path.read_text()) | entries))


def test_it_says_what_the_verdicts_rest_on(folder, cli):
    outcome, status = cli("status", folder), hwnet.status(folder)
    assert outcome.status == 0 and status.as_json() == json.loads(
        cli("status", folder, "--json").out
    )
    assert (status.files["core.v"], status.files["core_tb.v"]) == ("proved", "tested")
    assert {"iverilog", "cocotb", "yosys", "python-sat", "onnxruntime", "cc"} <= status.tools.keys()
    assert status.tools["hwnet"] == hwnet.__version__ and "unknown" not in status.tools.values()
    for text in (outcome.out, (folder / "report.html").read_text()):
        assert "Proved on every input" in text and "Only tested" in text and "assume a" in text
        assert f"yosys {status.tools['yosys']}" in text
    assert "on every input: the Verilog" in (folder / "core.md").read_text()


def test_a_change_or_loss_of_any_file_fails(folder, cli):
    for name in hwnet.status(folder).files:
        content = (folder / name).read_bytes()
        for spoil in (
            lambda path, text=content: path.write_bytes(text + b" "),
            type(folder).unlink,
        ):
            spoil(folder / name)
            outcome = cli("status", folder)
            assert outcome.status == 1 and name in outcome.out
        (folder / name).write_bytes(content)
    assert hwnet.status(folder)


def test_git_may_change_the_line_endings_of_texts_either_way(folder):
    texts = [path for path in folder.iterdir() if path.suffix not in (".onnx", ".hwnet")]
    for path in texts:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert hwnet.status(folder) and hwnet.verify(folder)
    assert "out of date</p>" not in (folder / "report.html").read_text()
    for path in texts:
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
    assert hwnet.status(folder)
    model = folder / "core.onnx"
    model.write_bytes(model.read_bytes().replace(b"\n", b"\r\n"))
    assert "core.onnx has changed" in hwnet.status(folder).problems[0]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda x: shutil.copy(x / "quick.json", x / "core.verify.json"), "quick verification"),
        (lambda x: (x / "core.prove.json").unlink(), "core.prove.json is missing"),
        (lambda x: (x / "core.prove.json").write_text("<<<<<<<"), "core.prove.json is damaged"),
        (lambda x: shutil.copy(x / "core.verify.json", x / "core.prove.json"), "is damaged"),
        (lambda x: change_report(x / "core.prove.json", tools={}), "an earlier release"),
        (lambda x: change_report(x / "core.prove.json", verdict="unknown"), "prove is unknown"),
        (lambda x: change_report(x / "core.verify.json", verdict="fail"), "verify is fail"),
        (lambda x: (x / "core.vhd").write_text("entity core is end;"), "know of core.vhd"),
    ],
)
def test_what_does_not_count(folder, spoil, problem):
    spoil(folder)
    status = hwnet.status(folder)
    assert not status and problem in status.problems[0]


def test_notes_and_copies_of_judged_files_do_no_harm(folder):
    (folder / "notes.txt").write_text("for the review")
    (folder / "work").mkdir()
    shutil.copy(folder / "core.v", folder / "work")
    assert hwnet.status(folder)


def test_another_folder_is_bad_input(cli, tmp_path):
    assert cli("status", tmp_path).status == 2


def test_it_needs_no_tool_and_no_slow_import(folder):
    command = [sys.executable, "-X", "importtime", "-m", "hwnet", "status", folder]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("| ")[2].strip() for line in ran.stderr.splitlines()}
    assert "hwnet.verification.status" in imported
    assert not imported & {"numpy", "jinja2", "pyslang", "hwnet.toolchain", "hwnet.targets"}
