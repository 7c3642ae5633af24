"""A kind that is added through the table alone gets the whole chain."""

import json
import subprocess

import pytest

import hwnet
from hwnet.kinds.registry import KINDS
from tests.kinds.toy import Thermostat, ThermostatKind
from tests.support.hardware import lint, simulate_ports


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(KINDS, "thermostat", ThermostatKind())


@pytest.mark.parametrize("arch", ["comb", "pipelined"])
def test_it_builds_verifies_and_is_proved(cli, tmp_path, arch):
    (tmp_path / "room.thermostat").write_text('{"low": -3, "high": 24}')
    out = tmp_path / "out"
    assert cli("build", tmp_path / "room.thermostat", "-o", out, "--arch", arch).status == 0
    verification = hwnet.verify(out, vectors=4096)
    assert verification and verification.checks[0].exhaustive and hwnet.prove(out)
    lint(out / "room.v")
    subprocess.run(["iverilog", "-o", "tb.vvp", "room.v", "room_tb.v"], cwd=out, check=True)
    assert subprocess.check_output(["vvp", "tb.vvp"], cwd=out).startswith(b"PASS")
    for name in ("room.md", "report.html"):
        assert all(word in (out / name).read_text() for word in ("a thermostat", "gap", "s8"))

    hwnet.build(Thermostat(-3, 25), tmp_path / "other", name="room", arch=arch, verify=False)
    (out / "room.v").write_bytes((tmp_path / "other" / "room.v").read_bytes())
    for result in (hwnet.verify(out, vectors=4096), hwnet.prove(out)):
        assert not result and result.counterexample["input"]["temperature"] == 25


def test_its_ports_have_its_own_names(tmp_path):
    signature = hwnet.build(Thermostat(-3, 24), tmp_path).manifest["signature"]
    assert signature["inputs"][0] == {
        "name": "temperature", "width": 7, "signed": True, "port": "temperature", "lsb": 0,
    }  # fmt: skip
    ports = {"temperature": 7, "target": 5}, {"heat": 1, "cool": 1, "gap": 8}
    assert simulate_ports(tmp_path / "core.v", *ports, [[128 - 4, 20], [25, 3]]) == [
        [1, 0, 256 - 24],
        [0, 1, 22],
    ]


@pytest.mark.parametrize("change", [{"signed": False}, {"name": "other"}, {"width": 9}])
def test_the_signature_is_checked_against_the_source(tmp_path, change):
    manifest = hwnet.build(Thermostat(-3, 24), tmp_path, verify=False).manifest
    manifest["signature"]["outputs"][2] |= change
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    for judge in (hwnet.verify, hwnet.prove):
        with pytest.raises(hwnet.InputError, match="not those of the manifest"):
            judge(tmp_path)


def test_what_it_cannot_have_is_refused_by_name(tmp_path):
    for options, cause in [
        ({"arch": "scan"}, "--arch scan"),
        ({"network": "rules"}, "a thermostat"),
    ]:
        with pytest.raises(hwnet.InputError, match=cause):
            hwnet.build(Thermostat(0, 1), tmp_path, **options)


def test_it_is_read_written_run_checked_and_compared(cli, tmp_path):
    room, copy, odd = (tmp_path / f"{name}.thermostat" for name in ("room", "copy", "odd"))
    hwnet.write(Thermostat(-3, 24), room)
    hwnet.write(Thermostat(9, 2), odd)
    assert cli("convert", room, copy).status == 0 and hwnet.read(copy) == Thermostat(-3, 24)
    assert cli("run", room, "temperature=30", "target=20").out == "heat = 0\ncool = 1\ngap = 10\n"
    assert hwnet.compile(room).inputs == ("temperature", "target")
    assert [cli("check", path).status for path in (room, odd)] == [0, 1]
    assert hwnet.diff(room, copy) and "heat: was 0, is 1" in cli("diff", room, odd).out
    with pytest.raises(hwnet.InputError, match=r"cannot hold a thermostat; use \.thermostat"):
        hwnet.convert(room, tmp_path / "room.cxt")
    with pytest.raises(hwnet.InputError, match=r"must be one of .*\.thermostat"):
        hwnet.read(tmp_path / "room.unknown")
