from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import hwnet
from hwnet.base.errors import LimitError, ToolError
from hwnet.cli import options
from hwnet.cli.display import notice, print_json
from hwnet.cli.options import flag, option

if TYPE_CHECKING:
    from hwnet.synthesis.figures import Synthesis


def synth(
    folder: options.BuildFolder,
    device: Annotated[str, option("ecp5|ice40|xilinx", "The FPGA family.")] = "ecp5",
    place: Annotated[
        bool, flag("--place", "Place and route for the clock rate (ecp5, ice40).")
    ] = False,
    sweep: Annotated[
        bool, flag("--sweep", "Also measure the source's other architectures.")
    ] = False,
    plot: Annotated[
        Path | None, option("FILE", "Sweep, and draw area and throughput: .svg, .png, .pdf.")
    ] = None,
    netlist: Annotated[
        Path | None, option("FILE.v", "Keep the netlist that was measured, for prove.")
    ] = None,
    seed: options.Seed = 0,
    time_limit: Annotated[float, option("SECONDS", "The limit for each run of a tool.")] = 3600,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Measure a core's area with Yosys, and its clock rate with nextpnr.

    With the tools of `pip install ".[eda]"`, the first call takes minutes to compile them.

    \b
    Example:
      hwnet synth out --device ice40 --place --plot sweep.svg
    """
    from hwnet.synthesis.devices import DEVICES

    built = hwnet.synth(
        folder,
        device=device,
        place=place,
        sweep=sweep,
        plot=plot,
        netlist=netlist,
        seed=seed,
        time_limit=time_limit,
        jobs=jobs,
        scheduler=scheduler,
    )
    if as_json:
        print_json(built.as_json())
    else:
        print(*_table([built, *built.sweep], DEVICES[device].lut, place), sep="\n")
        print(f"Measured for {device} with {' and '.join(built.tools)}")
    for core in built.sweep:
        if core.unplaced:
            notice(f"warning: {core.options} was not placed: {core.unplaced}")
    if built.unplaced:
        raise (ToolError if built.part else LimitError)(f"not placed: {built.unplaced}")


def _table(cores: Sequence["Synthesis"], lut: str, placed: bool) -> Iterator[str]:
    rows = [["core", lut, "flip-flops", "block RAMs", "latency", "interval"]]
    if placed:
        rows[0] += ["MHz", "results/s", "part"]
    for core in cores:
        counts = (core.luts, core.flip_flops, core.block_rams, core.latency, core.interval)
        rows.append([core.options.removeprefix("--arch "), *(f"{count:,}" for count in counts)])
        if core.mhz:
            rate = 1e6 * core.mhz / core.interval
            rounded = f"{float(f'{rate:.3g}'):,.0f}"
            rows[-1] += [f"{core.mhz:.0f}", rounded, core.part or ""]
        elif placed:
            rows[-1] += ["-"] * 3
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, figures, widths)])
