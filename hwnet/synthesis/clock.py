"""The fewest pipeline stages that reach a clock rate, by an estimate and then by placing."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from hwnet.base.errors import InputError, MismatchError, ToolError
from hwnet.bundle.manifest import Clock
from hwnet.rtl.architectures import architecture_for
from hwnet.rtl.schedule import Core, Schedule
from hwnet.synthesis.devices import Device, device_named
from hwnet.synthesis.flow import Design, Flow, measure
from hwnet.toolchain.yosys import YOSYS

_MHZ_IN = {"ghz": 1e3, "mhz": 1.0, "": 1.0, "khz": 1e-3, "hz": 1e-6}
_SLOWEST_MHZ, _FASTEST_MHZ = 0.001, 2000
MOST_PLACEMENTS = 6


@dataclass(frozen=True)
class Target:
    mhz: float
    device: Device

    @property
    def logic_ns(self) -> float:
        """The part of the period that the registers leave."""
        return max(1000 / self.mhz - self.device.register_ns, 0.1)


def clock_target(rate: str | float | None, device: str | None) -> Target | None:
    """A number without a unit is in MHz."""
    if rate is None:
        if device is not None:
            raise InputError("--device needs --clock")
        return None
    found = re.fullmatch(r"(\d+\.?\d*) *([gmk]?hz|)", str(rate).strip().lower(), re.ASCII)
    mhz = round(float(found[1]) * _MHZ_IN[found[2]], 6) if found else 0
    if not _SLOWEST_MHZ <= mhz <= _FASTEST_MHZ:
        raise InputError(f"--clock takes a rate from 1kHz to 2GHz, such as 200MHz, not {rate!r}")
    return Target(mhz, device_named(device or "ecp5", place=False))


class Draft(Protocol):
    @property
    def core(self) -> Core: ...

    @property
    def design(self) -> Design: ...


D = TypeVar("D", bound=Draft)


def meet(target: Target, schedule: Schedule, draft: Callable[[Schedule], D]) -> tuple[D, Clock]:
    """The draft to keep, and what is known of its rate. Only a pipeline has stages to choose."""
    if "stages" in architecture_for(schedule).options and not schedule.stages:
        chosen, clock = _fewest_stages(target, schedule, draft)
    else:
        chosen = draft(schedule)
        clock = _judged(target, chosen)
    if clock.reached_mhz and clock.reached_mhz < target.mhz:
        advice = f"--clock {clock.reached_mhz:g}MHz"
        if "stages" in architecture_for(schedule).options:
            advice += f" --stages {chosen.core.latency - 1}"
        if chosen.core.interface != "steps" and (schedule.stages or schedule.arch != "pipelined"):
            advice += ", or --arch pipelined without --stages"
        raise MismatchError(f"the clock target is missed: {clock} at best; use {advice}")
    return chosen, clock


def _fewest_stages(
    target: Target, schedule: Schedule, draft: Callable[[Schedule], D]
) -> tuple[D, Clock]:
    def stages_at(depth: int) -> int:
        return draft(replace(schedule, depth=depth)).core.latency - 1

    stages = stages_at(max(1, int(target.logic_ns / target.device.lut_ns)))
    first = draft(replace(schedule, stages=stages))
    tried = {stages: (first, _judged(target, first))}
    if tried[stages][1].basis != "nextpnr":
        return tried[stages]

    most = stages_at(1)
    too_few, enough = 0, most + 1
    while True:
        reached = tried[stages][1].reached_mhz or 0.0
        too_few, enough = (too_few, stages) if reached >= target.mhz else (stages, enough)
        if too_few + 1 >= enough or len(tried) == MOST_PLACEMENTS:
            break
        # The logic's share of the period falls as the stages grow in number.
        spent = 1000 / reached - target.device.register_ns
        stages = min(max(math.ceil(stages * spent / target.logic_ns), too_few + 1), enough - 1)
        candidate = draft(replace(schedule, stages=stages))
        try:
            tried[stages] = candidate, _judged(target, candidate)
        except (MismatchError, ToolError):  # so many registers do not fit
            break
    return tried.get(enough) or max(tried.values(), key=lambda x: x[1].reached_mhz or 0)


def _judged(target: Target, draft: Draft) -> Clock:
    device = target.device
    if device.placer and device.placer.find() and YOSYS.find():
        measured = measure(draft.design, Flow(device, place=True))
        if measured.mhz:
            return Clock(target.mhz, device.name, "nextpnr", measured.mhz, measured.part)
        error = ToolError if measured.part else MismatchError
        raise error(
            f"the core could not be placed on {device.name}: {measured.unplaced}; use another "
            "--device, or --stages in place of --clock"
        )
    if not draft.core.depth:
        return Clock(target.mhz, device.name, "none")
    estimate = 1000 / (device.register_ns + draft.core.depth * device.lut_ns)
    return Clock(target.mhz, device.name, "estimate", round(estimate, 1))
