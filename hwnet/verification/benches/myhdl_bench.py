"""Running a job on MyHDL's own simulator, in a process that does not import hwnet."""

import json
import sys
from pathlib import Path

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.identifiers import python_names
from hwnet.toolchain.scratch import scratch_folder
from hwnet.verification.benches import job as jobs
from hwnet.verification.myhdl import Reading
from hwnet.verification.script import buses
from hwnet.verification.trace import Outcome

SPEED = 0.03
"""In multiples of Icarus's."""


def simulate(job: jobs.Job, update: progress.Update = jobs.unwatched) -> Outcome:
    manifest, reading = job.manifest, Reading(job.sources, job.manifest)
    if reading.refusal:
        raise ToolError(f"the MyHDL was not run: {reading.refusal}")
    stimulus, response = buses(manifest)
    description = {
        "block": python_names([manifest.top])[manifest.top],
        "widths": {port.name: port.width for port in manifest.ports},
        "clocked": manifest.clocked,
        "stepped": manifest.stepped,
        "skips": {name: (bits.start, len(bits)) for name, bits in job.skips.items()},
        "stimulus": stimulus.starts,
        "response": response.starts,
        "readies": jobs.BUS_READIES if manifest.bus else ["s_axis_tready"],
        "valids": jobs.BUS_VALIDS if manifest.bus else ["m_axis_tvalid"],
    }
    with scratch_folder() as folder:
        (folder / "core.py").write_bytes(reading.source)
        (folder / "job.json").write_text(json.dumps(description))
        player = Path(__file__).absolute().with_name("myhdl_player.py")
        return jobs.play(job, [sys.executable, "-P", player], folder, update, "MyHDL")
