"""GHDL's synthesis of the VHDL, as Verilog that Yosys can read."""

import re
from collections.abc import Mapping

from hwnet.base.errors import ToolError
from hwnet.base.identifiers import vhdl_name
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.vhdl.subset import folded

STANDARD = "--std=08"


def synthesised(vhdl: Mapping[str, bytes], top: str, seconds: float) -> bytes:
    """Names are in lower case, but for extended identifiers. `spelled` gives each."""
    with scratch_folder() as folder:
        files = write_sources(vhdl, folder)
        command = [programs.GHDL.require(), "--synth", STANDARD, "--out=verilog", "-Wno-hide"]
        command += [*files, "-e", vhdl_name(top)]
        log = programs.run(command, seconds=seconds, folder=folder, output=folder / "hwnet.out")
        text = (folder / "hwnet.out").read_text("latin-1")
    # It warns of a bit that nothing drives, which is U in simulation.
    if warning := re.search(r".*:warning:.*", log):
        raise ToolError(f"GHDL's synthesis warns: {warning[0]}")
    text = folded(re.sub(r"/\*.*?\*/", "", text))
    # GHDL 2 writes extended identifiers and wide constants as they are in VHDL.
    text = re.sub(r"\\(\w+)\\", r"extended$\1$", text)
    text = re.sub(r'"([01]+)"', lambda found: f"{len(found[1])}'b{found[1]}", text)
    # In lower case, a name such as Input is a keyword.
    text = re.sub(r"^module (\S+)", r"module \\\1 ", text, flags=re.MULTILINE)
    if '"' in text:
        raise ToolError("GHDL's synthesis has a constant with unknown bits")
    return text.encode("latin-1")


def spelled(name: str) -> str:
    """A module's or a port's name in that Verilog. No name in VHDL has a dollar sign."""
    return name.lower() if vhdl_name(name) == name else f"extended${name}$"
