"""A netlist of an FPGA's cells, as one module of plain Verilog, by Yosys's models of the cells.

Tools differ on much of Verilog, so a netlist may hold only wires and instances.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import pyslang
from pyslang import syntax

from hwnet.base.errors import ToolError
from hwnet.toolchain.scratch import scratch_folder
from hwnet.toolchain.yosys import run_yosys
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.reading.doubt import Node, found_in, start_of
from hwnet.verification.reading.subset import PRAGMA

Kind = syntax.SyntaxKind


class _Family(NamedTuple):
    """`name` is the folder of Yosys's models, and `cells` a pattern."""

    name: str
    title: str
    cells: str

    def lacks(self, cells: Iterable[str]) -> list[str]:
        return [cell for cell in cells if not re.fullmatch(self.cells, cell)]


_ICE40 = _Family("ice40", "iCE40", "SB_(LUT4|CARRY|GB|DFFN?E?(SR|R|SS|S)?)")
_ECP5 = _Family("ecp5", "ECP5", "LUT[24]|CCU2C|PFUMX|L6MUX21|TRELLIS_FF|INV|VLO|VHI")
_XILINX = _Family(
    "xilinx",
    "Xilinx",
    "LUT[1-6]|LUT6_2|INV|CARRY4|MUXCY|XORCY|MUXF[78]|FD[RSCP]E(_1)?|SRLC?16E|SRLC32E"
    "|[IO]BUF|BUFG|VCC|GND",
)
_STRUCTURE = """
CompilationUnit ModuleDeclaration ModuleHeader AnsiPortList NonAnsiPortList ImplicitAnsiPort
ImplicitNonAnsiPort PortReference PortDeclaration NetPortHeader VariablePortHeader NetDeclaration
Declarator EqualsValueClause VariableDimension RangeDimensionSpecifier ImplicitType ContinuousAssign
HierarchyInstantiation HierarchicalInstance InstanceName NamedPortConnection OrderedPortConnection
ParameterValueAssignment NamedParamAssignment AssignmentExpression ConcatenationExpression
IntegerLiteralExpression IntegerVectorExpression StringLiteralExpression IdentifierName
IdentifierSelectName ElementSelect BitSelect SimpleRangeSelect SimplePropertyExpr SimpleSequenceExpr
"""
_OTHER_KINDS = [kind for name, kind in Kind.__members__.items() if name not in _STRUCTURE.split()]
_STRING = r'"(?:\\.|[^"\\\n])*"'
_LEXEMES = re.compile(
    rf"(?P<kept>{_STRING}|\\\S+)|(?P<comment>//[^\r\n]*|/\*(?s:.*?)\*/)"
    rf'|\(\*(?:{_STRING}|[^"])*?\*\)|`timescale +\d+ *\w+ */ *\d+ *\w+|`default_nettype \w+'
    r"|(?P<refused>[`\0\r]\w*|\b(?:w(?:and|or)|tri(?:[01]|and|or|reg)?|supply[01]|inout)\b)",
    re.ASCII,
)
# Buffers give each assignment its direction, so that `check` finds every second driver. A bit
# that nothing drives becomes X. The inverter of an asynchronous reset may be a LUT.
_SCRIPT = """
read_verilog -defer +/{family}/cells_sim.v
read_verilog -noautowire netlist.v
hierarchy -check -top {top}
proc -norom -noopt
insbuf * *LUT* %d {modules}
flatten -wb -noscopeinfo
setundef -undriven -undef
check -assert
opt_clean -purge
opt_expr -keepdc
opt_clean -purge
select -set resets t:$adff %ci1:+[ARST] t:$adff %d %ci*:-$adff:-$dff
simplemap @resets
opt_expr -keepdc -mux_bool t:$_*
opt_clean -purge
rename -hide
write_verilog -noattr plain.v
"""


def flattened(name: str, text: str, top: str, modules: Collection[str], seconds: float) -> bytes:
    """`modules` are those of the core, which are all that the netlist may define."""
    text = _bare(name, text)
    sources = pyslang.SourceManager()
    tree = syntax.SyntaxTree.fromText(text, sources)

    def refusal(place: pyslang.SourceLocation, cause: str) -> Inconclusive:
        return Inconclusive(f"{name}:{sources.getLineNumber(place)}: {cause}")

    for found in tree.diagnostics:
        if found.isError():
            raise refusal(found.location, pyslang.DiagnosticEngine(sources).formatMessage(found))
    defined = {x.header.name.valueText: x for x in found_in(tree.root, [Kind.ModuleDeclaration])}
    if top not in defined:
        raise Inconclusive(f"{name} has no module {top}")
    families = (
        (_ECP5, _XILINX, _ICE40) if re.search(r"\.Z\s*\(", text) else (_XILINX, _ECP5, _ICE40)
    )
    for module, node in defined.items():
        if module not in modules or not all(family.lacks([module]) for family in families):
            cause = f"it defines its own {module}, but only Yosys's models of cells are trusted"
            raise refusal(start_of(node), cause)
    for node in found_in(tree.root, _OTHER_KINDS):
        raise refusal(start_of(node), "a synthesised netlist holds only wires and cells")
    instances: list[Node] = found_in(tree.root, [Kind.HierarchyInstantiation])
    cells = {x.type.valueText: x for x in instances[::-1] if x.type.valueText not in defined}
    family = min(families, key=lambda family: len(family.lacks(cells)))
    for cell in family.lacks(cells):
        cause = f"the cell {cell} is unknown: it is no LUT, carry or flip-flop of {family.title}"
        raise refusal(start_of(cells[cell]), cause)
    with scratch_folder() as folder:
        (folder / "netlist.v").write_text(text, "latin-1")
        script = _SCRIPT.format(family=family.name, top=top, modules=" ".join(defined))
        try:
            run_yosys(script, folder, seconds)
        except ToolError as error:
            if "check -assert" in str(error):
                raise Inconclusive(f"{name} has a wire with two drivers, or a loop") from None
            raise
        return (folder / "plain.v").read_bytes()


def _bare(name: str, text: str) -> str:
    """Without comments and attributes, on the same lines. Yosys would obey some of them."""

    def replacement(found: re.Match[str]) -> str:
        if found["refused"] or PRAGMA.match(found["comment"] or ""):
            line = text.count("\n", 0, found.start()) + 1
            raise Inconclusive(f"{name}:{line}: tools may read {found[0][:40]!r} differently")
        return found["kept"] or " " + "\n" * found[0].count("\n")

    return _LEXEMES.sub(replacement, text)
