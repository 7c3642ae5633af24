"""Which outside programs are there, for `hwnet doctor`."""

import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from hwnet.base.errors import ToolError
from hwnet.toolchain.eda import PORTABLE_PREFIX
from hwnet.toolchain.nextpnr import NEXTPNR_ECP5, NEXTPNR_ICE40
from hwnet.toolchain.programs import CC, GHDL, IVERILOG, VERILATOR, VVP, Program
from hwnet.toolchain.yosys import YOSYS

PROGRAMS = (IVERILOG, VVP, VERILATOR, GHDL, CC, YOSYS, NEXTPNR_ECP5, NEXTPNR_ICE40)


@dataclass(frozen=True)
class Finding:
    name: str
    needed_for: str
    found: bool
    path: str | None
    version: str | None
    install: str


def survey() -> list[Finding]:
    return [_look_for(program) for program in PROGRAMS]


def version_number(program: Program) -> str | None:
    """A YoWASP program is not started for this, since its first start takes minutes."""
    name = Path(program.find() or "").stem
    try:
        text = metadata.version(name) if name.startswith(PORTABLE_PREFIX) else program.version()
    except (metadata.PackageNotFoundError, ToolError):
        return None
    number = re.search(r"\d+\.\d+", text)
    return number[0] if number else None


def versions(tools: Iterable[str]) -> dict[str, str]:
    """Of hwnet, and of those among these programs and Python packages that are there."""
    # An import of the package would be one of every layer above this.
    found = {"hwnet": sys.modules["hwnet"].__version__, "python": platform.python_version()}
    programs = {program.command: program for program in PROGRAMS}
    for name in sorted(set(tools)):
        if name not in programs:
            found[name] = _package_version(name)
        elif path := programs[name].find():
            found[name] = _version_at(programs[name], path)
    return found


_package_version = cache(metadata.version)


@cache
def _version_at(program: Program, path: str) -> str:
    return version_number(program) or "unknown"


def _look_for(program: Program) -> Finding:
    path = program.find()
    version = version_number(program) if path else None
    return Finding(program.command, program.purpose, bool(path), path, version, program.install)
