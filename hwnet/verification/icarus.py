"""Running a job on Icarus Verilog through cocotb."""

import json
import os
import sys
import tempfile
from pathlib import Path

from hwnet import progress
from hwnet.errors import ToolError
from hwnet.toolchain import programs
from hwnet.verification import simulation
from hwnet.verification.simulation import Answer, Job, Outcome

# cocotb and its runner would obey these, and a user's own benches may have set them.
_FOREIGN_SETTINGS = ("COCOTB_", "PYTEST_", "SIM_CMD_", "WAVES", "GUI")


def simulate(job: Job, update: progress.Update = lambda done: None) -> Outcome:
    programs.IVERILOG.require()
    programs.VVP.require()
    with tempfile.TemporaryDirectory(prefix="hwnet-") as scratch:
        folder = Path(scratch)
        _write_job(job, folder)
        answers_file = folder / "answers"
        answers_file.touch()
        with answers_file.open() as answers:
            received: list[str] = []
            count = 0

            def advanced() -> bool:
                nonlocal count
                received.append(answers.read())
                count += received[-1].count("\n")
                update(count)
                return bool(received[-1])

            log = programs.run(
                [sys.executable, "-m", "hwnet.verification.cocotb_bench"],
                seconds=simulation.SECONDS_WITHOUT_AN_ANSWER,
                folder=folder,
                environment=_environment(),
                advanced=advanced,
                check=False,
                name="Icarus",
            )
            advanced()
        # The runner ends normally even when a bench fails, so only the bench's last word counts.
        if not (folder / "ending").exists():
            cause = programs.telling_line(log).replace(f"{folder.resolve()}{os.sep}", "")
            raise ToolError(f"Icarus could not simulate the core: {cause}")
        return Outcome(
            [Answer(*map(_value, line.split())) for line in "".join(received).splitlines()],
            (folder / "ending").read_text() or None,
            (folder / f"{job.manifest.top}.fst").read_bytes() if job.waves else None,
        )


def _write_job(job: Job, folder: Path) -> None:
    manifest = job.manifest
    description = {
        "top": manifest.top,
        "sources": simulation.write_verilog(job.verilog, folder),
        "clocked": manifest.clocked,
        "latency": manifest.latency,
        "interval": manifest.interval,
        "input_width": manifest.input_width,
        "outputs": manifest.output_names,
        "loadable": manifest.capacity is not None,
        "queries": [*map(hex, job.queries)],
        "image": [*map(hex, job.image)],
        "moods": simulation.MOODS,
        "queries_per_mood": simulation.QUERIES_PER_MOOD,
        "seed": job.seed,
        "waves": job.waves,
    }
    (folder / "job.json").write_text(json.dumps(description))


def _environment() -> dict[str, str]:
    kept = {
        key: value for key, value in os.environ.items() if not key.startswith(_FOREIGN_SETTINGS)
    }
    # The bench starts in another folder, and must find the same packages.
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return kept | {"PYTHONPATH": paths, "COCOTB_REWRITE_ASSERTION_FILES": ""}


def _value(text: str) -> int | None:
    return None if text == "x" else int(text, 16)
