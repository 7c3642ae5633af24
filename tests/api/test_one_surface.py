"""The public functions and the commands take the same options, and answer and refuse alike."""

import inspect
import json
import subprocess
import sys

import pytest
import typer.main

import hwnet
from hwnet.cli.app import app
from hwnet.kinds.closure.analysis import lattice

COMMANDS = typer.main.get_command(app).commands
READING = {"encoding", "scale", "sheet", "pairs", "drop_non_horn", "part_of", "first_match"}
READERS = "attach build check convert diff image implications run"


def test_whatever_reads_a_source_takes_every_reading_keyword():
    for name in f"{READERS} read compile concept_lattice repair Repairer".split():
        assert set(inspect.signature(getattr(hwnet, name)).parameters) >= READING, name
    for name in f"{READERS} antichain closure lattice".split():
        assert {option.name for option in COMMANDS[name].params} >= READING, name


def test_a_misspelt_keyword_is_refused(examples):
    with pytest.raises(TypeError, match="encodnig"):
        hwnet.compile(examples / "animals.rules", encodnig="latin-1")


def test_the_keywords_reach_the_reader(tmp_path):
    table, scales = tmp_path / "sizes.csv", tmp_path / "scales.toml"
    table.write_text("name,Größe\na,S\nb,L\n", "latin-1")
    scales.write_text('default = "nominal"')
    reading = {"encoding": "latin-1", "scale": scales}
    assert hwnet.compile(table, **reading).inputs == ("Größe=L", "Größe=S")
    built = hwnet.build(table, tmp_path / "out", verify=False, **reading)
    assert built.manifest["inputs"] == ["Größe=L", "Größe=S"]
    assert len(hwnet.concept_lattice(table, **reading)) == 4
    assert hwnet.convert(table, tmp_path / "sizes.cxt", **reading).objects == ("a", "b")


def test_as_json_is_what_the_command_prints(cli, examples, tmp_path):
    rules, program = examples / "animals.rules", examples / "interlock.logic"
    for result, *arguments in [
        (hwnet.build(rules, tmp_path, verify=False), "build", rules, "-o", tmp_path, "--no-verify"),
        (hwnet.concept_lattice(rules), "lattice", rules),
        (hwnet.read(rules).closure(["owl"]), "closure", rules, "owl"),
        (hwnet.run(rules, ["owl"]), "run", rules, "owl"),
        (hwnet.check(program), "check", program),
        (hwnet.diff(rules, rules), "diff", rules, rules),
    ]:
        assert result.as_json() == json.loads(cli(*arguments, "--json").out), arguments[0]


def test_compile_refuses_what_build_refuses():
    with pytest.raises(hwnet.HwnetError, match=r"refuted.* n=77"):
        hwnet.compile(hwnet.parse_logic("input n: u8\noutput y\nn == 77 -> y\nnever y"))
    with pytest.raises(hwnet.InputError, match=r"action:out:deny=0\|permit=1"):
        hwnet.compile(hwnet.parse_table("port:u8,action:out\n22,deny\n*,permit"))


def test_a_limit_with_its_own_constructor_gets_its_place(cli, examples, monkeypatch):
    monkeypatch.setattr(lattice, "DEFAULT_MAX_CONCEPTS", 3)
    refused = cli("implications", examples / "shapes.cxt", "--min-confidence", "0.5")
    assert refused.status == 2 and "shapes.cxt: the lattice has more than 3" in refused.err


def test_the_help_lists_every_command_in_a_group(cli):
    lines = cli("--help").out.partition("Make hardware (start here):\n")[2].splitlines()
    listed = [line.split()[0] for line in lines if line[:2] == "  " and line[2] != " "]
    assert listed[0] == "build" and sorted(listed) == sorted(COMMANDS)


def test_reading_and_lattices_wait_for_no_compiler(examples):
    arguments = ["-X", "importtime", "-m", "hwnet", "lattice", examples / "shapes.cxt"]
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("| ")[2].strip() for line in ran.stderr.splitlines()}
    assert "hwnet.kinds.registry" in imported
    assert not imported & {"myhdl", "onnx", "pyslang", "jinja2", "pandas", "hwnet.verification"}
