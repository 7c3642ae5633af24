"""Running a job on GHDL."""

import re
from collections.abc import Mapping

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.identifiers import vhdl_name
from hwnet.base.ports import Port
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.benches import job as jobs
from hwnet.verification.benches.job import ADAPTER, Job
from hwnet.verification.trace import Outcome
from hwnet.verification.vhdl import Reading
from hwnet.verification.vhdl.subset import key
from hwnet.verification.vhdl.synthesis import STANDARD

SPEED = 0.5
"""In multiples of Icarus's."""

_SECONDS_TO_COMPILE = 3600
_SKIPS = f"{ADAPTER}_skips"
_PACKAGE = """library ieee;
use ieee.std_logic_1164.all;
package {} is
    signal stimulus : std_logic_vector({} downto 0) := (others => '0');
end package;
"""


def simulate(job: Job, update: progress.Update = jobs.unwatched) -> Outcome:
    """It writes no waveforms."""
    ghdl, declared = programs.GHDL.require(), Reading(job.sources, job.manifest.top).ports or {}

    def is_vector(port: Port) -> bool:
        found = declared.get(key(port.name))
        return found.is_vector if found else port.width > 1

    player = jobs.rendered("player.vhd.j2", job, is_vector=is_vector, vhdl=vhdl_name)
    with scratch_folder() as folder:
        sources = write_sources({**_with_skips(job), f"{ADAPTER}.vhd": player.encode()}, folder)
        try:
            command = [ghdl, "-a", STANDARD, "-Wno-hide", *sources]
            programs.run(command, seconds=_SECONDS_TO_COMPILE, folder=folder)
        except ToolError as error:
            raise ToolError(f"GHDL could not simulate the core: {error}") from None
        command = [ghdl, "--elab-run", STANDARD, ADAPTER, "--ieee-asserts=disable"]
        return jobs.play(job, command, folder, update, "GHDL")


def _with_skips(job: Job) -> Mapping[str, bytes]:
    """GHDL cannot reach into a core, so in a copy each counter's own process sets it forward."""
    if not job.skips:
        return job.sources
    files = {f"{_SKIPS}.vhd": _PACKAGE.format(_SKIPS, job.buses[0].width - 1).encode()}
    for file, text in job.sources.items():
        for name, bits in job.skips.items():
            amount = f"unsigned(work.{_SKIPS}.stimulus({bits[-1]} downto {bits[0]}))"
            added = f"if falling_edge(clk) and {amount} /= 0 then {name} <= {name} + "
            added += f"resize({amount}, {name}'length); end if; "
            assignment = rf"(?ims)^\s+{name} <= .*?(?=end process)"
            text = re.sub(assignment.encode(), rb"\g<0>" + added.encode(), text, count=1)
        files[file] = text
    return files
