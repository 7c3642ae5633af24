"""A build replaces an earlier one wholly or not at all, and touches nothing else."""

import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hwnet
from hwnet.api import building
from hwnet.api.folders import OpenBuild
from hwnet.base.errors import MismatchError
from tests.support.paths import FIXTURES
from tests.support.sources import cross_table

FIRST, SECOND = cross_table("XX.", "X.X"), cross_table("X..", ".XX")


def build(source, folder, **options):
    return hwnet.build(source, folder, **{"verify": False, "name": "first"} | options)


def snapshot(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    build(FIRST, tmp_path / "out", name="first", arch="scan", loadable=True)
    (tmp_path / "out/notes.txt").write_text("mine")
    return tmp_path / "out"


def at_move(monkeypatch, number, event):
    """Counts the renames that take an earlier file away or put a new one in its place."""
    replace, moves = Path.replace, []

    def counted(origin, destination):
        if "out" in (origin.parent.name, destination.parent.name):
            moves.append(origin)
            if len(moves) == number:
                event()
        return replace(origin, destination)

    monkeypatch.setattr(Path, "replace", counted)


def test_a_rebuild_removes_the_earlier_files_and_reports_only(folder, tmp_path):
    (folder / "first.synth.json").write_text("{}")
    build(SECOND, folder, name="second", force=True)
    build(SECOND, tmp_path / "fresh", name="second")
    assert snapshot(folder) == snapshot(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["second.v", "second_tb.v", "second.md"])
def test_a_foreign_file_is_not_overwritten(folder, name):
    (folder / name).write_text("mine too")
    before = snapshot(folder)
    with pytest.raises(hwnet.InputError, match=f"{name}: this file is not from an earlier build"):
        build(SECOND, folder, name="second", force=True)
    assert snapshot(folder) == before


def test_a_foreign_manifest_is_not_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(hwnet.InputError, match="not a hwnet manifest"):
        build(FIRST, tmp_path)
    assert snapshot(tmp_path) == {"manifest.json": b'{"name": "a web app"}'}


def test_a_build_from_the_stored_source_keeps_it(folder):
    stored = folder / "first.source.cxt"
    build(stored, folder, name="second", force=True)
    assert hwnet.read(stored) == FIRST and not (folder / "first.v").exists()


def test_a_core_that_fails_its_verification_is_not_kept(folder, monkeypatch):
    compile_files = building.compile_files

    def miscompile(source, *arguments):
        compiled = compile_files(source, *arguments)
        compiled.contents["first.v"] = compile_files(FIRST, *arguments).contents["first.v"]
        return compiled

    before = snapshot(folder)
    monkeypatch.setattr(building, "compile_files", miscompile)
    with pytest.raises(MismatchError):
        build(SECOND, folder, verify=True)
    assert snapshot(folder) == before


def test_an_interrupt_while_compiling_changes_nothing(folder, tmp_path, monkeypatch):
    before = snapshot(folder)
    monkeypatch.setattr(OpenBuild, "refresh", lambda _: signal.default_int_handler(2, None))
    for target in (folder, tmp_path / "new/deep"):
        with pytest.raises(KeyboardInterrupt):
            build(SECOND, target)
    assert snapshot(folder) == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize("move", [1, 5, 14, 23])
def test_a_failure_while_moving_is_undone(folder, monkeypatch, move):
    def fail():
        raise OSError(28, "No space left on device")

    before = snapshot(folder)
    at_move(monkeypatch, move, fail)
    with pytest.raises(hwnet.InputError, match="No space left"):
        build(SECOND, folder)
    assert snapshot(folder) == before


def test_an_interrupt_while_moving_waits_for_the_last_file(folder, tmp_path, monkeypatch):
    build(SECOND, tmp_path / "fresh")
    at_move(monkeypatch, 14, lambda: signal.raise_signal(signal.SIGINT))
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        build(SECOND, folder)
    signal.signal(signal.SIGINT, earlier_handler)
    assert snapshot(folder) == snapshot(tmp_path / "fresh") | {"notes.txt": b"mine"}


def test_a_users_own_waveforms_are_kept(folder):
    (folder / "first.fst").write_text("mine")
    for _ in range(2):
        build(SECOND, folder, name="first")
    assert (folder / "first.fst").read_text() == "mine"


def test_of_two_builds_at_once_the_later_stays_whole(tmp_path, monkeypatch):
    compile_files = building.compile_files

    def overtaken(*arguments):
        monkeypatch.undo()
        build(FIRST, tmp_path / "out")
        return compile_files(*arguments)

    monkeypatch.setattr(building, "compile_files", overtaken)
    build(SECOND, tmp_path / "out")
    build(SECOND, tmp_path / "fresh")
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "fresh")


def test_the_output_must_not_be_a_file(folder):
    with pytest.raises(hwnet.InputError, match="must be a folder"):
        build(FIRST, folder / "notes.txt")


@pytest.mark.parametrize("name", ["first.v", "first.sdc", "first.md", "manifest.json"])
def test_an_edit_is_kept_unless_the_rebuild_is_forced(cli, folder, tmp_path, name):
    path = folder / name
    path.write_text(path.read_text().replace("first", "first ", 1).replace('"first "', '"mine"'))
    hwnet.write(SECOND, tmp_path / "first.cxt")
    before, command = snapshot(folder), ["build", tmp_path / "first.cxt", "-o", folder]
    refused = cli(*command, "--no-verify")
    assert refused.status == 2 and "--force" in refused.err and snapshot(folder) == before
    assert name in refused.err or "the core mine" in refused.err
    assert cli(*command, "--no-verify", "--force").status == 0
    assert path.read_bytes() != before[name]


def test_another_core_is_not_replaced(folder):
    before = snapshot(folder)
    with pytest.raises(hwnet.InputError, match=r"holds the core first.*--force"):
        build(SECOND, folder, name="second")
    assert snapshot(folder) == before


def test_line_ends_that_git_changed_are_no_edit(folder):
    for path in (folder / "first.v", folder / "manifest.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    build(SECOND, folder)
    assert hwnet.read(folder / "first.source.cxt") == SECOND


def test_the_stored_source_may_be_edited_and_built_again(folder):
    hwnet.write(SECOND, folder / "first.source.cxt")
    assert build(folder / "first.source.cxt", folder, verify=True).verification
    assert hwnet.read(folder / "first.source.cxt") == SECOND


def test_a_link_or_a_read_only_file_is_not_replaced_and_a_mode_stays(folder, tmp_path):
    core, constraints = folder / "first.v", folder / "first.sdc"
    core.chmod(0o444)
    with pytest.raises(hwnet.InputError, match=r"read-only: first\.v"):
        build(SECOND, folder)
    core.chmod(0o600)
    constraints.symlink_to(constraints.rename(tmp_path / "shared.sdc"))
    with pytest.raises(hwnet.InputError, match=r"link: first\.sdc"):
        build(SECOND, folder)
    constraints.unlink()
    build(SECOND, folder)
    assert core.stat().st_mode & 0o777 == 0o600


def test_the_files_of_a_release_that_kept_no_hashes_are_saved(tmp_path):
    folder = shutil.copytree(FIXTURES / "build-format-1/closure", tmp_path / "out")
    (folder / "shapes.sdc").write_text("mine")
    with pytest.warns(hwnet.HwnetWarning, match=r"shapes\.earlier\.zip"):
        build(SECOND, folder, name="shapes")
    assert zipfile.ZipFile(folder / "shapes.earlier.zip").read("shapes.sdc") == b"mine"


KILLED_AT_A_MOVE = """
import os, pathlib, signal, sys, hwnet
replace, moves = pathlib.Path.replace, []
def counted(origin, destination):
    moves.extend([origin] if "out" in (origin.parent.name, destination.parent.name) else [])
    if len(moves) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(origin, destination)
pathlib.Path.replace = counted
hwnet.build(hwnet.Context([[1, 0]]), sys.argv[1], name="first", verify=False)
"""


@pytest.mark.parametrize("move", [4, 18])
def test_a_killed_build_does_not_block_the_next(folder, tmp_path, move):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_MOVE, folder, str(move)])
    assert killed.returncode == -signal.SIGKILL and not (folder / "manifest.json").exists()
    build(SECOND, folder)
    build(SECOND, tmp_path / "fresh")
    assert snapshot(folder) == snapshot(tmp_path / "fresh") | {"notes.txt": b"mine"}
