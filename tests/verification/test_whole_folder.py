"""Every file of a build folder is judged, and by the source rather than by the manifest."""

import json
import re
import shutil

import onnx
import pytest

import hwnet

TABLE = """\
heat:u4,door:u1,mode:out:off=0|slow=1|fast=2
12..15,0,fast
6..11,0,slow
*,*,off
"""


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    source = tmp_path_factory.mktemp("full") / "fan.csv"
    source.write_text(TABLE)
    options = {"first_match": True, "emit": "vhdl,c", "bus": "axi-lite", "verify": False}
    return hwnet.build(source, source.parent / "out", **options).path


@pytest.fixture
def folder(full, tmp_path):
    return shutil.copytree(full, tmp_path / "out")


def swap(one, other):
    return lambda text: re.sub(f"{one}|{other}", lambda m: other if m[0] == one else one, text)


def replace(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, count=1)


def edit(path, change):
    before = path.read_text()
    assert change(before) != before, "the edit found nothing to change"
    path.write_text(change(before))


def negate_in_onnx(path):
    model = onnx.load(path)
    last = next(node for node in model.graph.node if "matched" in node.output)
    last.output[list(last.output).index("matched")] = "before"
    model.graph.node.append(onnx.helper.make_node("Not", ["before"], ["matched"]))
    onnx.save(model, path)


def put_another_netlist(path):
    source = path.parent.parent / "other.csv"
    source.write_text(TABLE.replace("6..11", "7..11"))
    other = hwnet.build(source, source.with_suffix(""), name="fan", first_match=True, verify=False)
    shutil.copy(other.path / path.name, path)


CODES_SWAPPED = swap("_IS_SLOW", "_IS_FAST")
TEXT_EDITS = {
    "manifest.json": swap('"slow"', '"fast"'),
    "fan.source.csv": replace(r"6\.\.11", "7..11"),
    "fan.v": replace(r"\.door\(core_door\)", ".door(!core_door)"),
    "fan_core.v": replace(r"assign matched = (.*);", r"assign matched = !(\1);"),
    "fan_registers.v": replace(r"assign s_axil_rdata = ", "assign s_axil_rdata = 32'd2 ^ "),
    "fan.vhd": replace(r"\bdoor => core_door", "door => '0'"),
    "fan_core.vhd": replace(r"\bmatched <= (.*);", r"matched <= not (\1);"),
    "fan_registers.vhd": replace(r"s_axil_bresp <= .*;", 's_axil_bresp <= "10";'),
    "fan.c": replace(r"out\[0\] = ", "out[0] = 2 ^ "),
    "fan.h": CODES_SWAPPED,
    "fan_constants.vh": CODES_SWAPPED,
    "fan_constants.vhd": CODES_SWAPPED,
    "fan_driver.c": replace("FAN_RESULT_OFFSET", "FAN_QUERY_OFFSET"),
    "fan_tb.v": replace(r"errors = errors \+ 1", "errors = 0"),
    "fan_tb.hex": replace(r"(?m)_0$", "_1"),
    "fan.sdc": replace(r"-period 10\.0", "-period 100.0"),
    "fan.core": replace('toplevel: "fan"', 'toplevel: "fan_core"'),
    "fan.md": swap('"slow"', '"fast"'),
}
OTHER_EDITS = {"fan.onnx": negate_in_onnx, "fan.hwnet": put_another_netlist}


def spoil(folder, name):
    if name in TEXT_EDITS:
        edit(folder / name, TEXT_EDITS[name])
    else:
        OTHER_EDITS[name](folder / name)


def test_each_file_has_a_verdict_and_an_edit_below(folder):
    names = {path.name for path in folder.iterdir()} - {"report.html"}
    assert names == {*TEXT_EDITS, *OTHER_EDITS}
    verification = hwnet.verify(folder)
    assert verification.files == dict.fromkeys(names, "pass")
    assert verification.hashes.keys() == names and verification.not_judged == []


@pytest.mark.parametrize("name", [*TEXT_EDITS, *OTHER_EDITS])
def test_an_edit_of_any_file_fails(folder, name):
    spoil(folder, name)
    verification = hwnet.verify(folder)
    assert verification.verdict == "fail"
    assert verification.files[name.replace(".source.csv", "_core.v")] == "fail"


@pytest.fixture(scope="module")
def plain(full):
    """Without a bus and VHDL, whose proofs take longest."""
    options = {"first_match": True, "emit": "c", "verify": False}
    return hwnet.build(full.parent / "fan.csv", full.parent / "plain", **options).path


@pytest.mark.parametrize(
    "name", ["manifest.json", "fan.h", "fan_constants.vh", "fan.c", "fan.onnx"]
)
def test_a_folder_with_such_an_edit_is_never_proved(plain, tmp_path, name):
    folder = shutil.copytree(plain, tmp_path / "out")
    spoil(folder, name)
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.files[name], proof.files["fan.v"]) == (*["refuted"] * 2, "proved")


def forget_hashes(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["written"]
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_manifest_that_hides_an_edit_does_not_hide_swapped_codes(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    spoil(folder, "fan.h")
    forget_hashes(folder)
    assert hwnet.verify(folder).files["fan.h"] == "fail"


def test_words_swapped_in_a_manifest_without_hashes_fail(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    spoil(folder, "manifest.json")
    forget_hashes(folder)
    assert hwnet.verify(folder).counterexample["check"] == "has the 'words' of the source"


def test_a_deleted_file_fails_and_a_comment_does_not(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    edit(folder / "fan.h", lambda text: f"/* Ours. */\n{text}")
    assert hwnet.verify(folder)
    (folder / "fan_constants.vh").unlink()
    assert (hwnet.verify(folder).verdict, hwnet.prove(folder).verdict) == ("fail", "refuted")


def test_ports_swapped_in_the_verilog_and_the_manifest_are_refuted(tmp_path):
    (tmp_path / "valve.logic").write_text("input go, stop\noutput open\ngo and not stop -> open\n")
    folder = hwnet.build(tmp_path / "valve.logic", tmp_path / "out", verify=False).path
    edit(folder / "valve.v", swap(r"go", r"stop"))
    edit(folder / "manifest.json", swap('"port": "go"', '"port": "stop"'))
    proof = hwnet.prove(folder)
    assert proof.verdict == "refuted" and proof.counterexample["expected"] == "go in go"


def test_hardware_that_is_not_of_the_build_is_named(cli, plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    (folder / "fan.vhd").write_text("broken")
    for command in ("verify", "prove"):
        assert "Not judged: fan.vhd" in cli(command, folder).out


@pytest.mark.parametrize("name", ["fan.source.csv", "manifest.json"])
def test_a_proof_that_ends_early_leaves_no_outdated_report(cli, plain, tmp_path, name):
    folder = shutil.copytree(plain, tmp_path / "out")
    assert hwnet.prove(folder) and (folder / "fan.prove.json").exists()
    (folder / name).write_text("damaged")
    assert cli("prove", folder).status == 2 and not (folder / "fan.prove.json").exists()


def test_emit_adds_up(cli, examples, tmp_path):
    emit = ["--emit", "vhdl", "--emit", "c", "--no-verify"]
    assert cli("build", examples / "shapes.cxt", "-o", tmp_path, *emit).status == 0
    assert (tmp_path / "shapes.vhd").exists() and (tmp_path / "shapes.c").exists()


@pytest.mark.parametrize(
    ("name", "change", "check"),
    [
        ("fan_tb.v", TEXT_EDITS["fan_tb.v"], "passes the core, and fails one planted vector"),
        ("fan_tb.hex", lambda text: text + "none\n", "holds vectors"),
        ("fan_tb.hex", TEXT_EDITS["fan_tb.hex"], "says what the source gives"),
        ("fan.md", TEXT_EDITS["fan.md"], "lists the source's names in order"),
        ("fan_constants.vh", lambda text: text + "`define MORE 1\n", "says what the source gives"),
    ],
)
def test_without_hashes_a_file_is_judged_by_what_it_says(plain, tmp_path, name, change, check):
    folder = shutil.copytree(plain, tmp_path / "out")
    edit(folder / name, change)
    forget_hashes(folder)
    verification = hwnet.verify(folder)
    assert (verification.files[name], verification.counterexample["check"]) == ("fail", check)


def test_an_edited_file_that_cannot_be_tested_leaves_the_proof_unknown(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    (folder / "fan.onnx").write_bytes(b"")
    proof = hwnet.prove(folder)
    assert (proof.verdict, proof.files["fan.onnx"]) == ("unknown", "unknown")


def test_a_file_of_a_later_release_is_named_as_not_judged(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    edit(folder / "manifest.json", replace('"files": {', '"files": {"later": "fan.later",'))
    (folder / "fan.later").write_text("")
    assert hwnet.verify(folder).not_judged == ["fan.later"]


def test_an_edited_image_fails(build, examples):
    folder = build(examples / "shapes.cxt", arch="scan", loadable=True)
    name = json.loads((folder / "manifest.json").read_text())["files"]["image"]
    edit(folder / name, replace(r"(?m)^[0-9a-f]+\b", lambda found: "0" * len(found[0])))
    forget_hashes(folder)
    assert hwnet.verify(folder).files[name] == "fail"


def test_an_edit_beside_the_constants_fails_too(plain, tmp_path):
    folder = shutil.copytree(plain, tmp_path / "out")
    edit(folder / "fan.core", replace(r"fan\.v\b", "other.v"))
    assert hwnet.verify(folder).files["fan.core"] == "fail"
