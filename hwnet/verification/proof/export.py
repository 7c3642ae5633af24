"""The Verilog as Yosys reads it: one block of gates, with registers and memories cut out.

Each pin of a register or memory becomes a port named `CELL.PIN`. Unknown bits become
inputs too, so that a proof has to hold for any value of them.
"""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple, NotRequired, TypedDict

from hwnet.base.errors import ToolError
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.toolchain.yosys import run_yosys
from hwnet.verification.proof.aiger import Aiger, parse_aiger
from hwnet.verification.proof.graph import Word

# Nothing here optimises, beyond folding constants. Any other kind of register is an error.
# The check comes before opt_clean, which would merge a floating wire with a driven one.
# A ROM's write pins have no bits, and Yosys before 0.69 cannot export such a wire.
_SCRIPT = """
read_verilog -noautowire {files}
hierarchy -check -top {top}
{cut}
proc -norom
flatten
check -assert
delete t:$print
memory_collect
opt_clean
{resets}
techmap t:$add t:$sub t:$neg
setundef -undriven -anyseq
{words}
rename -enumerate -pattern cell$% t:$dff t:$mem_v2 t:$anyseq
json -o state.json t:$dff t:$mem_v2 a:init {instances}
expose -evert t:$dff t:$mem_v2 t:$anyseq {instances}
json -o ports.json x:*
delete s:0
splitnets -ports x:*
write_aiger2 core.aig
"""
# Between rising edges such a register shows its reset value at once, which a multiplexer models.
_ASYNCHRONOUS_RESETS = """
json -o resets.json t:$adff t:$not x:*
async2sync t:$adff
dffunmap
opt_clean
"""
# A reading of MyHDL puts `own$` before the name of each wire.
_WORDS = """
rename -hide t:$mux %co:+[Y] w:* %i
rename -enumerate -pattern word$% t:$mux %co:+[Y] w:* %i
expose w:word$* w:reached w:deciding w:level_plus_* w:level_minus_*
expose w:own$reached w:own$deciding w:own$level_plus_* w:own$level_minus_*
"""


class Cell(TypedDict):
    type: str
    parameters: dict[str, str]
    connections: dict[str, list[int | str]]


class _Wire(TypedDict):
    bits: list[int | str]
    attributes: dict[str, str]


class _Port(TypedDict):
    direction: str
    bits: list[int | str]
    offset: NotRequired[int]
    upto: NotRequired[int]


class _Module(TypedDict):
    ports: dict[str, _Port]
    cells: dict[str, Cell]


class Export(NamedTuple):
    """`cells` and `wires` are in Yosys's JSON form: the cut cells, and wires with a first value."""

    logic: Aiger
    inputs: dict[str, Word]
    outputs: dict[str, Word]
    cells: dict[str, Cell]
    wires: dict[str, _Wire]


class Wanted(NamedTuple):
    """`manifest` describes the top. A core behind a bus is cut out, with pins named `core.PIN`."""

    manifest: Manifest
    words: bool = False
    """Whether the result of each multiplexer is an output too, named `word$N`, and so are
    the wires of a search."""
    spelled: Callable[[str], str] = str
    """The name in the Verilog of each module and port."""


def export(verilog: Mapping[str, bytes], wanted: Wanted, seconds: float) -> Export:
    manifest, spelled = wanted.manifest, wanted.spelled
    top, inner = spelled(manifest.top), manifest.bus and spelled(manifest.inner.top)
    asynchronous = manifest.clocked and manifest.pinout.resets_at_once
    with scratch_folder() as folder:
        script = _SCRIPT.format(
            files=" ".join(f'"{name}"' for name in write_sources(verilog, folder)),
            top=top,
            cut=f"blackbox {inner}" if inner else "",
            instances=f"t:{inner}" if inner else "",
            words=_WORDS if wanted.words else "",
            resets=_ASYNCHRONOUS_RESETS if asynchronous else "",
        )
        run_yosys(script, folder, seconds)
        try:
            state, ports = (
                json.loads((folder / name).read_bytes())["modules"].get(top, {})
                for name in ("state.json", "ports.json")
            )
            if asynchronous:
                module = json.loads((folder / "resets.json").read_bytes())["modules"][top]
                _require_one_reset(module, manifest.pinout.reset_port)
            logic = parse_aiger((folder / "core.aig").read_bytes())
        except (OSError, ValueError):
            raise ToolError("Yosys did not finish its export of the core") from None
    cells = state.get("cells", {})
    names = {spelled(port.name): port.name for port in manifest.ports}
    if inner:
        instances = [name for name, cell in cells.items() if cell["type"] == inner]
        if len(instances) != 1:
            raise ToolError(f"the top must have one {manifest.inner.top}, without parameters")
        del cells[instances[0]]
        pins = (port.name for port in manifest.inner.ports)
        names |= {f"{instances[0]}.{spelled(pin)}": f"core.{pin}" for pin in pins}
    inputs, outputs = (
        {names.get(name, name): word for name, word in _words(ports, *side, logic.names).items()}
        for side in (("input", list(range(2, 2 * logic.inputs + 2, 2))), ("output", logic.outputs))
    )
    return Export(logic, inputs, outputs, cells, state.get("netnames", {}))


def _require_one_reset(module: _Module, port: str) -> None:
    """Any other signal could pulse between two edges, which a proof by cycles would not see."""
    (bit,), cells = module["ports"][port]["bits"], module["cells"].values()
    levels = {bit: int(port == "rst")}
    for cell in cells:
        if cell["type"] == "$not" and cell["connections"]["A"] == [bit]:
            levels[cell["connections"]["Y"][0]] = 1 - levels[bit]
    for cell in (cell for cell in cells if cell["type"] == "$adff"):
        (signal,), active = cell["connections"]["ARST"], int(cell["parameters"]["ARST_POLARITY"], 2)
        if levels.get(signal) != active:
            raise ToolError(f"a register has an asynchronous reset that is not {port} itself")


def _words(
    module: _Module, direction: str, literals: Word, names: dict[str, str]
) -> dict[str, Word]:
    """By the names of the split ports, since releases of Yosys list them in different orders."""
    found = [names.get(f"{direction[0]}{index}", "") for index in range(len(literals))]
    literal_of = dict(zip(found, literals, strict=True))
    bits_of = {
        name: [name] if name in literal_of and len(port["bits"]) == 1 else _bit_names(name, port)
        for name, port in module.get("ports", {}).items()
        if port["direction"] == direction
    }
    wanted = [bit for bits in bits_of.values() for bit in bits]
    if sorted(found) != sorted(wanted) or len(literal_of) < len(found):
        raise ToolError(f"Yosys's export does not match the core's {direction}s")
    return {name: [literal_of[bit] for bit in bits] for name, bits in bits_of.items()}


def _bit_names(name: str, port: _Port) -> list[str]:
    names = [f"{name}[{port.get('offset', 0) + index}]" for index in range(len(port["bits"]))]
    return names[::-1] if port.get("upto") else names
