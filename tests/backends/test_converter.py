"""These fail when a release of MyHDL outdates a patch or a rewrite of hwnet's."""

import re
from contextlib import nullcontext
from pathlib import Path

import myhdl
import pytest

import hwnet
from hwnet.backends.hdl import converter
from hwnet.backends.hdl.dialects import ForVerilog, ForVhdl
from hwnet.backends.hdl.myhdl_source import myhdl_source
from hwnet.rtl.cells import Memory, Update, WritePort
from hwnet.rtl.circuit import Circuit

DIALECTS = {"toVerilog": ForVerilog(), "toVHDL": ForVhdl()}


def source_for(function):
    """It has all that a rewrite looks for."""
    circuit = Circuit()
    circuit.input("clk")
    enable, address, data = circuit.input("pass"), circuit.input("a", 2), circuit.input("d", 40)
    rom = circuit.read(Memory("rom", 40, [1, 2, 2**39, 4]), address)
    ram = circuit.read(Memory("ram", 40, [0] * 4, WritePort(enable, address, data)), address)
    gate = circuit.name(circuit.all([enable, circuit.slice(data, 0)]), "gate")
    circuit.kept.add(gate)
    circuit.output("y", circuit.delayed("held", Update(circuit.select(gate, rom, ram))), True)
    circuit.output("z", circuit.slice(data, 1, 3), True)
    return myhdl_source(circuit, "entity", DIALECTS[function])


@pytest.mark.parametrize("function", DIALECTS)
def test_every_rewrite_finds_its_text(function):
    source = source_for(function)
    text = converter.converted(source, "entity", function)
    rewrites = {
        "toVerilog": converter.verilog_rewrites(source),
        "toVHDL": converter.vhdl_rewrites(source, "entity"),
    }
    for pattern, replacement in rewrites[function]:
        before, text = text, re.sub(pattern, replacement, text, flags=re.MULTILINE)
        assert text != before, pattern


@pytest.mark.parametrize("function", DIALECTS)
def test_the_patches_change_no_text_and_are_taken_back(function, monkeypatch):
    before = myhdl._instance._makeAST, len(myhdl._simulator._signals), myhdl.toVerilog.name
    text = converter.converted(source_for(function), "core", function)
    assert before == (
        myhdl._instance._makeAST,
        len(myhdl._simulator._signals),
        myhdl.toVerilog.name,
    )
    monkeypatch.setattr(converter, "patched", nullcontext)
    assert converter.converted(source_for(function), "core", function) == text


def test_the_patches_keep_myhdl_from_its_slow_ways(monkeypatch):
    monkeypatch.setattr("inspect.stack", None)
    monkeypatch.setattr(myhdl._util, "_dedent", None)
    monkeypatch.setattr(myhdl.conversion._VHDLNameValidation, "_usedNames", None)
    assert "entity core" in converter.converted(source_for("toVHDL"), "core", "toVHDL")


def test_no_other_file_uses_a_private_name_of_myhdl():
    files = Path(hwnet.__file__).parent.rglob("*.py")
    private = re.compile(r"\bmyhdl(\.\w+)*(\.| import )_")
    assert [path.name for path in files if private.search(path.read_text())] == ["converter.py"]
