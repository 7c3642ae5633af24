"""Running a job on Icarus Verilog: through cocotb, or from a plain bench that starts far sooner."""

import json
import os
import sys
from pathlib import Path

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.benches import job as jobs
from hwnet.verification.benches.job import ADAPTER, Job
from hwnet.verification.trace import Outcome

# cocotb and its runner would obey these, and a user's own benches may have set them.
_FOREIGN_SETTINGS = ("COCOTB_", "PYTEST_", "SIM_CMD_", "WAVES", "GUI")
_SECONDS_TO_COMPILE = 3600


def plain(job: Job, update: progress.Update = jobs.unwatched) -> Outcome:
    """It writes no waveforms."""
    iverilog, vvp = programs.IVERILOG.require(), programs.VVP.require()
    top = f"{ADAPTER}_player"
    verilog = jobs.with_adapter(job) | {f"{top}.v": jobs.rendered("player.v.j2", job).encode()}
    with scratch_folder() as folder:
        sources = write_sources(verilog, folder)
        command = [iverilog, "-g2012", "-s", top, "-o", "bench.vvp", *sources]
        try:
            programs.run(command, seconds=_SECONDS_TO_COMPILE, folder=folder)
        except ToolError as error:
            raise ToolError(f"Icarus could not simulate the core: {error}") from None
        return jobs.play(job, [vvp, "-n", "bench.vvp"], folder, update, "Icarus")


def through_cocotb(job: Job, update: progress.Update = jobs.unwatched) -> Outcome:
    programs.IVERILOG.require()
    programs.VVP.require()
    with scratch_folder() as folder:
        description = {
            "top": ADAPTER,
            "sources": write_sources(jobs.with_adapter(job), folder),
            "clocked": job.manifest.clocked,
            "latency": job.manifest.latency,
            "stepped": job.manifest.stepped,
            "waves": job.waves,
        }
        (folder / "job.json").write_text(json.dumps(description))
        command = [sys.executable, "-m", f"{__package__}.cocotb_player"]
        return jobs.play(job, command, folder, update, "Icarus", _environment())


def _environment() -> dict[str, str]:
    kept = {
        key: value for key, value in os.environ.items() if not key.startswith(_FOREIGN_SETTINGS)
    }
    # The bench starts in another folder, and must find the same packages.
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return kept | {"PYTHONPATH": paths, "COCOTB_REWRITE_ASSERTION_FILES": ""}
