"""Running a job on Verilator: a slow build, and then many thousands of queries a second."""

from functools import lru_cache

from hwnet.base import progress
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.benches import job as jobs
from hwnet.verification.benches.job import ADAPTER, Job
from hwnet.verification.trace import Outcome

_SECONDS_TO_BUILD = 3600
_OPTIONS = (
    "--cc --exe --build --prefix Vcore -o bench --Mdir build -Wno-fatal -Wno-lint -Wno-style "
    "--x-assign unique --x-initial unique --no-timing --timescale 1ns/1ps --output-split 20000 "
    "--output-split-cfuncs 2000 -MAKEFLAGS OPT_FAST=-O1 -MAKEFLAGS OPT_GLOBAL=-O0 "
    # Verilator's makefile refuses a folder with a space in its path, though it never uses the path.
    "-MAKEFLAGS CURDIR=."
)


def simulate(job: Job, update: progress.Update = jobs.unwatched) -> Outcome:
    verilog, player = jobs.with_adapter(job), jobs.rendered("player.cpp.j2", job)
    bench = _build(tuple(verilog.items()), player, job.waves)
    with scratch_folder() as folder:
        program = folder / "bench"
        program.write_bytes(bench)
        program.chmod(0o700)
        return jobs.play(job, [program, str(job.seed)], folder, update, "Verilator")


@lru_cache(maxsize=1)
def _build(verilog: tuple[tuple[str, bytes], ...], player: str, waves: bool) -> bytes:
    """The program. Each worker builds it once, for its own kind of machine."""
    verilator = programs.VERILATOR.require()
    with scratch_folder() as folder:
        sources = write_sources(dict(verilog), folder)
        (folder / "player.cpp").write_text(player, encoding="utf-8")
        options = [*_OPTIONS.split(), "--top-module", ADAPTER]
        if waves:
            options.append("--trace-fst")
        command = [verilator, *options, *sources, "player.cpp"]
        programs.run(command, seconds=_SECONDS_TO_BUILD, folder=folder)
        return (folder / "build" / "bench").read_bytes()
