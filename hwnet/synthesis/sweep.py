"""The same source in every architecture that suits it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hwnet.bundle.manifest import Manifest
from hwnet.rtl.architectures import ARCHITECTURES
from hwnet.rtl.schedule import Schedule

_MORE_LANES = (4, 16)
_FEWEST_ROWS_IN_A_LANE = 4


class Variant(NamedTuple):
    network: str
    schedule: Schedule

    @property
    def options(self) -> str:
        """Those of `hwnet build`, apart from the network."""
        words = [f"--arch {self.schedule.arch}"]
        for name in ("loadable", "tlast", "bus", "reset", "stages", "lanes", "capacity", "tid"):
            if (value := getattr(self.schedule, name)) != getattr(Schedule, name):
                words.append(f"--{name}" if value is True else f"--{name} {value}")
        return " ".join(words)


def built_variant(manifest: Manifest) -> Variant:
    is_staged = manifest.arch in ARCHITECTURES and "stages" in ARCHITECTURES[manifest.arch].options
    schedule = Schedule(
        manifest.arch,
        manifest.optimized,
        stages=manifest.latency - 1 if is_staged else None,
        lanes=manifest.lanes if manifest.lanes != 1 else None,
        loadable=manifest.capacity is not None,
        capacity=manifest.capacity,
        tlast=manifest.pinout.tlast,
        tid=manifest.tid,
        reset=manifest.pinout.reset,
        bus=manifest.bus,
    )
    return Variant(manifest.network, schedule)


def other_variants(manifest: Manifest, networks: Sequence[str]) -> list[Variant]:
    """Each on the build's network if it can run that, or on one of `networks`. None is loadable."""
    if manifest.stepped:
        return []
    choices = [manifest.network, *networks]
    most_lanes = (manifest.hidden or 0) // _FEWEST_ROWS_IN_A_LANE
    variants = []
    for name, architecture in ARCHITECTURES.items():
        runnable = [x for x in choices if x in architecture.networks or not architecture.networks]
        more = [n for n in _MORE_LANES if n <= most_lanes and "lanes" in architecture.options]
        for lanes in [None, *more] if runnable else ():
            schedule = Schedule(name, manifest.optimized, lanes=lanes, bus=manifest.bus)
            variants.append(Variant(runnable[0] if networks else "auto", schedule))
    built = replace(built_variant(manifest).schedule, stages=None)
    return [variant for variant in variants if variant.schedule != built]
