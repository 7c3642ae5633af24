"""The files of a core in one language: a module in each, and a top that joins them for a bus."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import jinja2

from hwnet.backends.hdl.comments import about_core, header
from hwnet.backends.hdl.converter import to_verilog, to_vhdl
from hwnet.backends.hdl.myhdl_block import signal, to_myhdl
from hwnet.backends.hdl.myhdl_source import IMPORTS
from hwnet.base.description import Description
from hwnet.base.identifiers import python_names, vhdl_name
from hwnet.rtl.circuit import Circuit, Note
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
    parts = [
        (
            about_core(arch, core, description),
            language.module(core.circuit, inner, description.listing),
        )
    ]
    if core.registers:
        about = f"The AXI4-Lite registers of {name}. Its data sheet, {name}.md, has their map."
        parts.append(([about], language.module(core.registers, around[0], ())))
        about = f"It puts {inner} behind AXI4-Lite. The data sheet, {name}.md, has the map."
        parts.append(([about], _top(language, modules, core.circuit, core.registers)))
    return {
        module + language.suffix: (header(module, about, language.comment) + text).encode()
        for module, (about, text) in zip(modules, parts, strict=True)
    }


def myhdl_file(name: str, arch: str, core: Core, description: Description) -> str:
    """All of its blocks."""
    language, modules = Language(".py", "#", to_myhdl), module_names(name, core)
    blocks = [to_myhdl(core.circuit, modules[0], description.listing)]
    about = about_core(arch, core, description)
    if core.registers:
        blocks.append(to_myhdl(core.registers, modules[1]))
        blocks.append(_top(language, modules, core.circuit, core.registers))
        about.insert(0, f"It puts {modules[0]}, which these lines describe, behind AXI4-Lite.")
    return "\n\n".join([f"{header(name, about, '#')}\n{IMPORTS}", *blocks])


def _top(language: Language, modules: list[str], core: Circuit, registers: Circuit) -> str:
    """Wires and two instances, since MyHDL would flatten them."""
    wires = {port.name: port for port in registers.ports if port.name.startswith(PIN)}
    return (
        _templates()
        .get_template(f"top{language.suffix}.j2")
        .render(
            top=modules[-1],
            modules=modules[:2],
            ports=[
                (direction, port)
                for direction, ports in (("in", registers.inputs), ("out", registers.outputs))
                for port in ports
                if port.name not in wires
            ],
            wires=wires.values(),
            instances={
                "the_core": (
                    modules[0],
                    {x.name: PIN + x.name if PIN + x.name in wires else x.name for x in core.ports},
                ),
                "the_registers": (modules[1], {x.name: x.name for x in registers.ports}),
            },
        )
    )


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(
        loader=loader,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["vhdl"] = vhdl_name
    environment.globals.update(python_names=python_names, signal=signal)
    return environment
