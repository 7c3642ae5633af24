"""What every bench is given, and the files through which it works. A job can be sent elsewhere."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain import programs
from hwnet.verification.script import Bus, Step, buses
from hwnet.verification.trace import Outcome, read_trace

ADAPTER = "hwnet_adapter"
SECONDS_WITHOUT_AN_ANSWER = 300
# With these as its ready and its valid, a bench writes a line for each cycle in which a bus moves.
BUS_READIES = ("s_axil_awready", "s_axil_wready", "s_axil_arready")
BUS_VALIDS = (*BUS_READIES, "s_axil_bvalid", "s_axil_rvalid")


class Job(NamedTuple):
    manifest: Manifest
    sources: Mapping[str, bytes]
    steps: Sequence[Step]
    seed: int = 0
    waves: bool = False
    read: Callable[[Manifest, Sequence[Step], Iterable[str]], Outcome] = read_trace
    """What makes sense of the trace."""
    skips: Mapping[str, range] = {}
    """Counters inside the core, each with further bits of a stimulus that the bench adds to it."""

    @property
    def buses(self) -> tuple[Bus, Bus]:
        stimulus, response = buses(self.manifest)
        stimulus.width += sum(map(len, self.skips.values()))
        return stimulus, response


Bench = Callable[[Job, progress.Update], Outcome]
"""The second argument is told the number of steps that are done."""


def unwatched(done: int) -> None:
    pass


def with_adapter(job: Job) -> dict[str, bytes]:
    """The core, inside a module whose ports are the same for every core."""
    return {**job.sources, f"{ADAPTER}.v": rendered("adapter.v.j2", job).encode()}


def rendered(template: str, job: Job, **more: object) -> str:
    stimulus, response = job.buses
    facts = {"core": job.manifest, "stimulus": stimulus, "response": response, "waves": job.waves}
    facts |= {"readies": BUS_READIES, "valids": BUS_VALIDS, "skips": job.skips}
    return _templates().get_template(template).render(facts, adapter=ADAPTER, **more)


def play(
    job: Job,
    command: Sequence[str | Path],
    folder: Path,
    update: progress.Update,
    name: str,
    environment: Mapping[str, str] | None = None,
) -> Outcome:
    """Run a bench in its folder."""
    # A last idle cycle gives the trace a line at which an overdue result shows.
    steps = [*job.steps, Step(0)] if job.manifest.clocked else job.steps
    digits = -(-job.buses[0].width // 4)  # VHDL reads no fewer
    with (folder / "script").open("w") as script:
        script.writelines(
            f"{s.stimulus:0{digits}x} {s.cycles} {s.until_ready:d} {s.takes:08x}\n" for s in steps
        )
    (folder / "trace").touch()
    lines: list[str] = []
    with (folder / "trace").open() as trace:
        partial = ""

        def advanced() -> bool:
            nonlocal partial
            *whole, partial = (partial + trace.read()).split("\n")
            lines.extend(whole)
            if whole and whole[-1] != "end":
                update(int(whole[-1].split()[0]))
            return bool(whole)

        log = programs.run(
            command,
            seconds=SECONDS_WITHOUT_AN_ANSWER,
            folder=folder,
            environment=environment,
            advanced=advanced,
            check=False,
            name=name,
        )
        advanced()
    # A simulator ends normally whatever stops it, so only the bench's last word counts.
    if lines[-1:] != ["end"]:
        raise ToolError(f"{name} could not simulate the core: {_cause(log, folder)}")
    outcome = job.read(job.manifest, steps, lines[:-1])
    return outcome._replace(waves=next(folder.glob("*.fst")).read_bytes() if job.waves else None)


def _cause(log: str, folder: Path) -> str:
    if "SimFailure" in log or "error" not in log.lower():
        return "the simulation ended early, as a $finish, $stop or $fatal in the core makes it"
    return programs.telling_line(log).replace(f"{folder.resolve()}/", "")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__, ".")
    return jinja2.Environment(loader=loader, trim_blocks=True, undefined=jinja2.StrictUndefined)
