"""`hwnet.synth`."""

import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from hwnet import progress
from hwnet.api.reporting import record
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.bundle.ports import ports_of
from hwnet.compiler import compile_files
from hwnet.errors import InputError, LimitError, warn
from hwnet.files import PathLike, write_file
from hwnet.formats import Source
from hwnet.synthesis import plot as plotting
from hwnet.synthesis.devices import device_named
from hwnet.synthesis.flow import Design, Flow, measure
from hwnet.synthesis.sweep import Variant, built_variant, other_variants
from hwnet.toolchain.executor import executor


@dataclass(frozen=True)
class Synthesis:
    """The figures of one core. `mhz` is None unless it was placed; `unplaced` says why that failed.

    `sweep` holds the other architectures of the same source, if they were asked for.
    """

    device: str
    arch: str
    options: str
    luts: int
    flip_flops: int
    block_rams: int
    latency: int
    interval: int
    part: str | None
    mhz: float | None
    unplaced: str | None
    cells: dict[str, int]
    tools: list[str]
    sweep: tuple["Synthesis", ...] = ()

    def as_json(self) -> dict[str, Any]:
        content = asdict(self)
        for other in content["sweep"]:
            del other["sweep"]
        return content | {"sweep": list(content["sweep"])}


class _Job(NamedTuple):
    """The core that is on disk, or else a source to compile."""

    manifest: Manifest
    variant: Variant
    subject: Design | Source
    flow: Flow


def synth(
    folder: PathLike,
    *,
    device: str = "ecp5",
    place: bool = False,
    sweep: bool = False,
    plot: PathLike | None = None,
    seed: int = 0,
    time_limit: float = 3600,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Synthesis:
    """Measure a build folder's Verilog, and leave a report there.

    `plot` names a picture of the sweep, and implies it. Each tool has `time_limit` seconds.
    """
    if not 0 < time_limit < math.inf:
        raise InputError(f"--time-limit must be a positive number of seconds, not {time_limit}")
    flow = Flow(device_named(device, place), place, seed, time_limit)
    plot_kind = None if plot is None else plotting.plot_format(Path(plot))
    opened = BuildFolder.open(folder)
    manifest = opened.manifest
    design = Design(manifest.top, opened.verilog, ports_of(manifest))
    work = [_Job(manifest, built_variant(manifest), design, flow)]
    if sweep or plot_kind:
        variants = other_variants(manifest, opened.source)
        work += [_Job(manifest, variant, opened.source, flow) for variant in variants]

    cores: list[Synthesis] = []
    with executor(jobs, scheduler) as workers, progress.task("measuring", len(work)) as update:
        for done, (job, result) in enumerate(zip(work, workers.map(_run, work), strict=True), 1):
            if len(work) > 1:
                update(done)
            if isinstance(result, str):
                warn(f"{job.variant.options} is left out: {result}")
            else:
                cores.append(result)
    built, *others = cores
    synthesis = replace(built, sweep=tuple(others))
    record(opened, "synth", synthesis.as_json())
    if plot is not None and plot_kind:
        shown = [vars(core) for core in cores if core.mhz] or [vars(core) for core in cores]
        title = f"{manifest.top} on {device}"
        write_file(plot, plotting.plot(shown, title, flow.device.lut, plot_kind))
    return synthesis


def _run(job: _Job) -> Synthesis | str:
    """The figures, or why this variant cannot be built."""
    manifest, design = job.manifest, job.subject
    if not isinstance(design, Design):
        try:
            compiled = compile_files(design, manifest.top, *job.variant, budget=None)
        except LimitError as error:
            return getattr(error, "reason", error.cause)
        manifest = compiled.manifest
        verilog = {name: compiled.contents[name] for name in manifest.files["verilog"]}
        design = Design(manifest.top, verilog, ports_of(manifest))
    measured = measure(design, job.flow)
    return Synthesis(
        device=job.flow.device.name,
        arch=manifest.arch,
        options=job.variant.options,
        latency=manifest.latency,
        interval=manifest.interval,
        **measured.area._asdict(),
        **{key: value for key, value in vars(measured).items() if key != "area"},
    )
