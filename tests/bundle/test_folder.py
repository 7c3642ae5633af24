import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import fields

import hwnet
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest

TESTS = Path(__file__).parent.parent
STORED = TESTS / "fixtures" / "build-format-1"

BUILD_ALL = """
import sys, hwnet
examples, out = sys.argv[1:]
for number, (source, options) in enumerate([
    ("animals.rules", {"verify": True}),
    ("animals.rules", {"arch": "recurrent"}),
    ("shapes.cxt", {"arch": "pipelined"}),
    ("shapes.cxt", {"arch": "tied"}),
    ("shapes.cxt", {"arch": "scan", "loadable": True, "lanes": 2}),
    ("pumps.sllp", {"arch": "pipelined"}),
]):
    hwnet.build(f"{examples}/{source}", f"{out}/{number}", **{"verify": False} | options)
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "closure", tmp_path / "moved größe")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    entries = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: value for key, value in entries.items() if value is not None}))


@pytest.mark.parametrize("kind", ["closure", "classifier"])
def test_a_folder_of_format_1_verifies_and_is_proved_wherever_it_is(tmp_path, kind):
    """These fixtures are never regenerated: they stand for what users have stored."""
    moved = shutil.copytree(STORED / kind, tmp_path / "moved größe")
    assert hwnet.verify(moved).verdict == "pass"
    assert hwnet.prove(moved).verdict == "proved"
    opened = BuildFolder.open(moved)
    assert list(hwnet.load(opened.file("netlist")).inputs) == opened.manifest.inputs


def test_builds_are_byte_identical_and_name_no_path(tmp_path, examples):
    builds = []
    for seed in ("1", "2"):
        out = tmp_path / f"seed {seed}"
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run(
            [sys.executable, "-c", BUILD_ALL, examples, out], env=environment, check=True
        )
        builds.append({path.relative_to(out): path.read_bytes() for path in out.glob("*/*")})
    assert len(builds[0]) > 60
    assert [path for path in builds[0] if builds[0][path] != builds[1][path]] == []
    assert not any(bytes(examples) in content for content in builds[0].values())


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"format": 2}, "format 2.*upgrade hwnet"),
        ({"format": "1"}, "names no format"),
        ({"inputs": None}, "'inputs' is missing"),
        ({"latency": -1}, "'latency' is missing or of the wrong type"),
        ({"inputs": [1, 2]}, "'inputs' is missing or of the wrong type"),
        ({"top": "a; shell"}, "not a module name"),
        ({"files": {"verilog": []}}, "lacks 'verilog'"),
        (
            {"files": {"verilog": ["a/../../b.v"], "onnx": "a", "netlist": "b", "source": "c"}},
            "not a plain path",
        ),
    ],
)
def test_a_damaged_or_newer_manifest_is_refused_in_one_line(cli, folder, examples, changes, cause):
    edit_manifest(folder, **changes)
    with pytest.raises(hwnet.InputError, match=cause):
        BuildFolder.open(folder)
    for command in (["verify"], ["synth"], ["build", examples / "shapes.cxt", "-o"]):
        outcome = cli(*command, folder)
        assert outcome.status == 2 and outcome.err.count("\n") == 1
        assert "manifest.json" in outcome.err


def test_a_cut_manifest_names_its_line(folder):
    (folder / "manifest.json").write_text('{\n  "format": 1,\n  "top')
    with pytest.raises(hwnet.InputError, match=r"manifest\.json:3: not JSON"):
        BuildFolder.open(folder)


def test_a_folder_without_a_manifest(tmp_path):
    with pytest.raises(hwnet.InputError, match="not a build folder"):
        BuildFolder.open(tmp_path)


def test_fields_that_a_later_release_adds_are_ignored(folder):
    before = BuildFolder.open(folder).manifest
    edit_manifest(folder, colour="blue")
    assert BuildFolder.open(folder).manifest == before


def test_a_source_that_is_not_the_manifests(folder):
    names = BuildFolder.open(folder).manifest.inputs
    edit_manifest(folder, inputs=names[::-1])
    assert hwnet.verify(folder).counterexample["file"] == "manifest.json"
    edit_manifest(folder, inputs=["another", *names[1:]])
    with pytest.raises(hwnet.InputError, match="not those of the manifest"):
        hwnet.verify(folder)


def test_every_field_and_role_is_documented(folder):
    page = (TESTS.parent / "docs/reference/build-folder.md").read_text()
    names = [*(field.name for field in fields(Manifest)), *BuildFolder.open(folder).manifest.files]
    assert [name for name in names if f"`{name}`" not in page] == []
