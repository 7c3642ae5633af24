"""Measuring one design. All that it needs is in the arguments, so any machine will do."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.errors import LimitError, ToolError
from hwnet.base.ports import Port
from hwnet.synthesis.devices import Area, Device, Part
from hwnet.synthesis.harness import harness
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.toolchain.survey import version_number
from hwnet.toolchain.yosys import YOSYS, run_yosys

# Above what a core reaches, so that the placer never stops trying.
_TARGET_MHZ = 400


class Design(NamedTuple):
    top: str
    verilog: Mapping[str, bytes]
    ports: Sequence[Port]


@dataclass(frozen=True)
class Flow:
    """`seconds` limits each run of a program."""

    device: Device
    place: bool = False
    seed: int = 0
    seconds: float = 3600
    keeps_netlist: bool = False


@dataclass(frozen=True)
class Measurement:
    """The area is the core's alone. `unplaced` says why there is no clock rate after all."""

    area: Area
    cells: dict[str, int]
    tools: list[str]
    part: str | None = None
    mhz: float | None = None
    unplaced: str | None = None
    netlist: str | None = None


def measure(design: Design, flow: Flow) -> Measurement:
    device = flow.device
    placer = device.placer if flow.place else None
    tools = []
    for program in filter(None, (YOSYS, placer)):
        program.require()
        tools.append(f"{program.command} {version_number(program) or '(unknown version)'}")
    with scratch_folder() as folder:
        with progress.task(f"synthesising for {device.name}"):
            cells, with_harness = _synthesise(design, flow, folder)
        measured = Measurement(device.area(cells), cells, tools)
        if flow.keeps_netlist:
            text = (folder / "netlist.out").read_text()
            text = text.replace(f"module {design.top}_measured(", f"module {design.top}(")
            measured = replace(measured, netlist=text)
        if not placer:
            return measured
        try:
            part = device.smallest_part(device.area(with_harness))
        except LimitError as error:
            return replace(measured, unplaced=error.cause)
        try:
            with progress.task(f"placing on the {part.name}"):
                return replace(measured, part=part.name, mhz=_place(placer, part, flow, folder))
        except ToolError as error:
            return replace(measured, part=part.name, unplaced=str(error))


def _synthesise(design: Design, flow: Flow, folder: Path) -> tuple[dict[str, int], dict[str, int]]:
    """The cells of the core, and of the core in its harness, which is mapped apart from it."""
    script = [f'read_verilog "{name}"' for name in write_sources(design.verilog, folder)]
    synthesis = flow.device.synthesis
    # The core's own name may be that of a cell in the device's library, such as LUT4.
    core = f"{design.top}_measured"
    script += [
        f"rename {design.top} {core}",
        f"{synthesis} -top {core}",
        "tee -q -o core.json stat -json",
    ]
    if flow.place:
        top = f"{design.top}_harness"
        (folder / f"{top}.v").write_text(harness(top, core, design.ports))
        script += [
            f"design -stash mapped; design -copy-from mapped {core}; blackbox {core}",
            f"read_verilog {top}.v; {synthesis} -top {top}",
            f"design -copy-from mapped {core}; hierarchy -top {top}; flatten",
            "write_json placeable.json",
        ]
    script.append("tee -q -o whole.json stat -json")
    if flow.keeps_netlist:  # last, since writing sorts the cells, which would move the placer
        script += ["design -load mapped"] if flow.place else []
        script.append("write_verilog -noattr netlist.out")
    run_yosys("\n".join(script), folder, flow.seconds)
    return _cells(folder / "core.json"), _cells(folder / "whole.json")


def _cells(statistics: Path) -> dict[str, int]:
    counts = json.loads(statistics.read_text())["design"]["num_cells_by_type"]
    return {cell: count for cell, count in counts.items() if not cell.startswith("$")}


def _place(placer: programs.Program, part: Part, flow: Flow, folder: Path) -> float:
    # nextpnr takes a seed of 0 badly.
    options = f"--seed {flow.seed + 1} --freq {_TARGET_MHZ} --timing-allow-fail --quiet"
    files = "--json placeable.json --report timing.json"
    command = [placer.require(), *f"{part.flags} {options} {files}".split()]
    programs.run(command, seconds=flow.seconds, folder=folder, name=placer.command)
    clocks = json.loads((folder / "timing.json").read_text())["fmax"].values()
    mhz: float = round(min(clock["achieved"] for clock in clocks), 1)
    return mhz
