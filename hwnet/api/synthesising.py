"""`hwnet.synth`."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hwnet.api.compiler import compile_files
from hwnet.api.folders import OpenBuild
from hwnet.base import progress
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike, refuse_overwriting, write_file
from hwnet.base.limits import checked_time_limit
from hwnet.bundle.manifest import MANIFEST, Manifest
from hwnet.kinds.kind import Options
from hwnet.synthesis import plot as plotting
from hwnet.synthesis.devices import device_named
from hwnet.synthesis.figures import Synthesis
from hwnet.synthesis.flow import Design, Flow, measure
from hwnet.synthesis.sweep import Variant, built_variant, other_variants
from hwnet.toolchain.executor import executor


class _Job(NamedTuple):
    """The core that is on disk, or else a source to compile."""

    manifest: Manifest
    variant: Variant
    subject: object
    flow: Flow


def synth(
    folder: PathLike,
    *,
    device: str = "ecp5",
    place: bool = False,
    sweep: bool = False,
    plot: PathLike | None = None,
    netlist: PathLike | None = None,
    seed: int = 0,
    time_limit: float = 3600,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Synthesis:
    """Measure the area of a build folder's Verilog with Yosys, and its clock rate with nextpnr.

    The report is left in the folder, as `NAME.synth.json`.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote.
    device : {"ecp5", "ice40", "xilinx"}
        The FPGA family.
    place : bool
        Also place and route, for the clock rate. "xilinx" has only the area.
    sweep : bool
        Also build and measure the source in its other architectures.
    plot : path, optional
        Sweep, and draw area against throughput in this `.svg`, `.png` or `.pdf` file.
    netlist : path, optional
        Keep the netlist that was measured in this Verilog file, which `prove` can take.
    seed : int
        The placer's seed.
    time_limit : float
        The seconds that each run of a tool may take.
    jobs : int, optional
        Share the work among this many local processes.
    scheduler : str, optional
        Share the work on the Dask cluster at this address instead.

    Returns
    -------
    Synthesis
        The figures. Where placing fails, they still hold the area.

    Raises
    ------
    ToolError
        If a tool is missing, or Yosys fails or runs out of time.

    Examples
    --------
    >>> import hwnet
    >>> rules = hwnet.Rules([(["a", "b"], "c")])
    >>> built = hwnet.build(rules, "out", verify=False)
    >>> figures = hwnet.synth(built.path, device="ice40")
    >>> figures.luts, figures.flip_flops
    (1, 0)
    """
    checked_time_limit(time_limit)
    flow = Flow(device_named(device, place), place, seed, time_limit)
    plot_kind = None if plot is None else plotting.plot_format(Path(plot))
    opened = OpenBuild(folder)
    manifest, hashes = opened.manifest, opened.folder.hashes()
    design = Design(manifest.top, opened.folder.verilog, manifest.ports)
    refuse_overwriting(netlist, opened.folder.path / MANIFEST, *opened.folder.own_files)
    own_flow = replace(flow, keeps_netlist=netlist is not None)
    work = [_Job(manifest, built_variant(manifest), design, own_flow)]
    if sweep or plot_kind:
        variants = other_variants(manifest, opened.kind.quick_networks(opened.source))
        work += [_Job(manifest, variant, opened.source, flow) for variant in variants]

    cores: list[Synthesis] = []
    with executor(jobs, scheduler) as workers, progress.task("measuring", len(work)) as update:
        for done, (job, result) in enumerate(zip(work, workers.map(_run, work), strict=True), 1):
            if len(work) > 1:
                update(done)
            if isinstance(result, str):
                warn(f"{job.variant.options} is left out: {result}")
            else:
                figures, kept = result
                cores.append(figures)
                if netlist is not None and kept:
                    write_file(netlist, kept)
    built, *others = cores
    synthesis = replace(built, sweep=tuple(others), hashes=hashes)
    opened.record("synth", synthesis.as_json())
    if plot is not None and plot_kind:
        shown = [vars(core) for core in cores if core.mhz] or [vars(core) for core in cores]
        title = f"{manifest.top} on {device}"
        write_file(plot, plotting.plot(shown, title, flow.device.lut, plot_kind))
    return synthesis


def _run(job: _Job) -> tuple[Synthesis, str | None] | str:
    """The figures and any netlist, or why this variant cannot be built."""
    manifest, design = job.manifest, job.subject
    if not isinstance(design, Design):
        try:
            options = Options(job.variant.network, extras=tuple(manifest.extras or ()))
            compiled = compile_files(design, manifest.top, options, job.variant.schedule)
        except InputError as error:
            return getattr(error, "reason", error.cause)
        manifest = compiled.manifest
        verilog = {name: compiled.contents[name] for name in manifest.names_for("verilog")}
        design = Design(manifest.top, verilog, manifest.ports)
    measured = measure(design, job.flow)
    figures = Synthesis(
        device=job.flow.device.name,
        arch=manifest.arch,
        options=job.variant.options,
        latency=manifest.latency,
        interval=manifest.interval,
        **measured.area._asdict(),
        **{key: value for key, value in vars(measured).items() if key not in ("area", "netlist")},
    )
    return figures, measured.netlist
