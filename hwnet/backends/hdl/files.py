"""The files of a core in one language: a module in each, and a top that joins them for a bus."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hwnet.backends.hdl.comments import about_core, header
from hwnet.backends.hdl.converter import to_verilog, to_vhdl
from hwnet.backends.hdl.myhdl_block import signal, to_myhdl
from hwnet.backends.hdl.myhdl_source import IMPORTS
from hwnet.backends.templates import templates
from hwnet.base.description import Description
from hwnet.netlist.layers import Note
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces.axi_lite import PIN
from hwnet.rtl.schedule import Core


class Language(NamedTuple):
    suffix: str
    comment: str
    module: Callable[[Circuit, str, Iterable[Note]], str]


LANGUAGES = {"verilog": Language(".v", "//", to_verilog), "vhdl": Language(".vhd", "--", to_vhdl)}


def module_names(name: str, core: Core) -> list[str]:
    """The core first and the top last, which is an order that VHDL can be analysed in."""
    return [f"{name}_core", f"{name}_registers", name] if core.registers else [name]


def hdl_files(
    language: Language, name: str, arch: str, core: Core, description: Description
) -> dict[str, bytes]:
    inner, *around = modules = module_names(name, core)
    text = language.module(core.circuit, inner, description.listing)
    parts = [(about_core(arch, core, description), text)]
    if core.registers:
        about = f"The AXI4-Lite registers of {name}. Its data sheet, {name}.md, has their map."
        parts.append(([about], language.module(core.registers, around[0], ())))
        about = f"It puts {inner} behind AXI4-Lite. The data sheet, {name}.md, has the map."
        parts.append(([about], _top(language.suffix, modules, core.circuit, core.registers)))
    return {
        module + language.suffix: (header(module, about, language.comment) + text).encode()
        for module, (about, text) in zip(modules, parts, strict=True)
    }


def myhdl_file(name: str, arch: str, core: Core, description: Description) -> str:
    """All of its blocks."""
    modules = module_names(name, core)
    blocks = [to_myhdl(core.circuit, modules[0], description.listing)]
    about = about_core(arch, core, description)
    if core.registers:
        blocks.append(to_myhdl(core.registers, modules[1]))
        blocks.append(_top(".py", modules, core.circuit, core.registers))
        about.insert(0, f"It puts {modules[0]}, which these lines describe, behind AXI4-Lite.")
    return "\n\n".join([f"{header(name, about, '#')}\n{IMPORTS}", *blocks])


def _top(suffix: str, modules: list[str], core: Circuit, registers: Circuit) -> str:
    """Wires and two instances, since MyHDL would flatten them."""
    wires = {port.name: port for port in registers.ports if port.name.startswith(PIN)}
    sides = ("in", registers.inputs), ("out", registers.outputs)
    pins = {x.name: PIN + x.name if PIN + x.name in wires else x.name for x in core.ports}
    template = templates(__package__, ".").get_template(f"top{suffix}.j2")
    return template.render(
        top=modules[-1],
        modules=modules[:2],
        ports=[(side, port) for side, ports in sides for port in ports if port.name not in wires],
        wires=wires.values(),
        instances={
            "the_core": (modules[0], pins),
            "the_registers": (modules[1], {x.name: x.name for x in registers.ports}),
        },
        signal=signal,
    )
