"""Outside programs on a machine with limits and odd folders, and the log of their calls."""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
from functools import partial

import pytest

import hwnet
from hwnet.base.errors import ToolError
from hwnet.toolchain import ulimits
from hwnet.toolchain.executor import executor
from hwnet.toolchain.programs import run
from hwnet.toolchain.scratch import ScratchError, scratch_folder
from hwnet.toolchain.yosys import run_yosys


@pytest.fixture
def folder(tmp_path, examples):
    return hwnet.build(examples / "shapes.cxt", tmp_path / "out", verify=False).path


@pytest.fixture
def spaced_tmpdir(tmp_path, monkeypatch):
    spaced = tmp_path / "my temporary files"
    spaced.mkdir()
    monkeypatch.setenv("TMPDIR", str(spaced))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return spaced


def under_ulimit(limit, *arguments):
    """With -B, since a limit on file sizes can leave Python's own cached code cut short."""
    command = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", sys.executable, "-Bm", "hwnet"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


def test_verilator_builds_under_a_path_with_spaces(folder, spaced_tmpdir, caplog):
    caplog.set_level(logging.INFO, "hwnet")
    assert hwnet.verify(folder, simulator="verilator").verdict == "pass"
    assert any(spaced_tmpdir.name in line and "--build" in line for line in caplog.messages)


def test_yosys_is_given_a_temporary_folder_without_spaces(spaced_tmpdir, monkeypatch):
    """A native Yosys hands it to ABC through a shell. The tests' own Yosys has no shell."""
    native = spaced_tmpdir / "yosys"
    native.write_text("#!/bin/sh\necho Yosys 0.60\n[ $1 = -V ] || echo made > $TMPDIR/hwnet.log\n")
    native.chmod(0o755)
    monkeypatch.setenv("PATH", str(spaced_tmpdir))
    with scratch_folder() as scratch:
        assert " " in str(scratch) and run_yosys("", scratch, 60) == "made\n"


@pytest.mark.parametrize("command", ["verify", "prove", "synth"])
def test_a_limit_on_file_sizes_is_one_line(folder, command):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    ran = under_ulimit("-f 2", command, folder)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 3 and ("ulimit -f" in line or "File too large" in line)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_file_that_a_program_left_cut_short_is_an_error(monkeypatch):
    monkeypatch.setattr(ulimits, "file_bytes", lambda: 512)
    with scratch_folder() as scratch:
        (scratch / "answers").write_bytes(bytes(511))
    with pytest.raises(ScratchError, match="512 bytes"), scratch_folder() as scratch:
        (scratch / "answers").write_bytes(bytes(512))
    assert not scratch.exists()


def test_a_limit_on_address_space_is_named(folder, monkeypatch):
    """A YoWASP program reserves more than this. A native one, which does not, is hidden."""
    shell = folder.parent / "sh"
    shell.symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(shell.parent))
    ran = under_ulimit("-v 4000000", "synth", folder, "--place", "--device", "ice40")
    line = ran.stderr.splitlines()[-1]
    assert ran.returncode == 3 and "mmap failed" in line and "`ulimit -v`" in line


@pytest.mark.parametrize(
    "script, cause",
    [
        ("echo starting; echo an Error; echo more; exit 1", "an Error"),
        ("exit 7", "exit status 7"),
        ("echo placing; kill -KILL $$", r"Killed.* \(signal 9\), after: placing"),
    ],
)
def test_a_failure_comes_with_its_cause(script, cause):
    with pytest.raises(ToolError, match=f"^sh failed: {cause}$"):
        run(["sh", "-c", script], seconds=60)


def test_of_a_traceback_only_the_last_exception_is_told():
    script = "try: 1 / 0\nexcept Exception as error: raise OSError('no room:\\n  disk full')"
    with pytest.raises(ToolError, match=r"failed: no room: disk full$"):
        run([sys.executable, "-c", script], seconds=60)


@pytest.mark.parametrize("flags", [("-v", "verify"), ("verify", "-v")])
def test_verbose_logs_steps_and_command_lines_once(cli, folder, flags):
    outcome = cli(*flags, folder, "--json")
    lines = outcome.err.splitlines()
    assert json.loads(outcome.out)["verdict"] == "pass" and lines.count("hwnet: simulating") == 1
    assert any(line.startswith("hwnet: $ ") for line in lines)
    assert cli("doctor").err == ""


def test_the_log_of_workers_comes_back_even_with_an_error(caplog):
    caplog.set_level(logging.INFO, "hwnet")
    commands = [["sh", "-c", "echo one"], ["sh", "-c", "exit 2"]]
    with executor(2) as pool:
        results = pool.map(partial(run, seconds=60), commands)
        assert next(results) == "one\n"
        with pytest.raises(ToolError, match="exit status 2"):
            next(results)
    called = [line for line in caplog.messages if line.startswith("$")]
    assert called == ["$ sh -c 'echo one'", "$ sh -c 'exit 2'"]
