"""The same source in every architecture that suits it."""

from dataclasses import replace
from typing import NamedTuple

from hwnet.bundle.manifest import Manifest
from hwnet.fca.rules import Rules
from hwnet.formats import Source
from hwnet.rtl.schedule import Schedule

_MORE_LANES = (4, 16)
_FEWEST_ROWS_IN_A_LANE = 4


class Variant(NamedTuple):
    network: str
    schedule: Schedule

    @property
    def options(self) -> str:
        """Those of `hwnet build`, apart from the network."""
        schedule = self.schedule
        counts = {"stages": schedule.stages, "lanes": schedule.lanes, "capacity": schedule.capacity}
        words = [f"--arch {schedule.arch}", *["--loadable"] * schedule.loadable]
        return " ".join(words + [f"--{name} {count}" for name, count in counts.items() if count])


def built_variant(manifest: Manifest) -> Variant:
    schedule = Schedule(
        manifest.arch,
        manifest.optimized,
        stages=manifest.latency - 1 if manifest.arch == "pipelined" else None,
        lanes=manifest.lanes if manifest.lanes != 1 else None,
        loadable=manifest.capacity is not None,
        capacity=manifest.capacity,
    )
    return Variant(_network(manifest), schedule)


def other_variants(manifest: Manifest, source: Source) -> list[Variant]:
    """Each on the build's network if it can run that. None is loadable."""
    network, optimize = _network(manifest), manifest.optimized
    variants = [Variant(network, Schedule(arch, optimize)) for arch in ("comb", "pipelined")]
    if not manifest.classes:
        one_pass = network.replace("rules", "negative")
        most = (manifest.hidden or 0) // _FEWEST_ROWS_IN_A_LANE
        variants += [Variant(one_pass, Schedule(arch, optimize)) for arch in ("tied", "scan")]
        variants += [
            Variant(one_pass, Schedule("scan", optimize, lanes=lanes))
            for lanes in _MORE_LANES
            if lanes <= most
        ]
    # The canonical basis of a context can take very long to find.
    if network == "rules" or isinstance(source, Rules):
        variants.append(Variant("rules", Schedule("recurrent", optimize)))
    built = replace(built_variant(manifest).schedule, stages=None)
    return [variant for variant in variants if variant.schedule != built]


def _network(manifest: Manifest) -> str:
    return "auto" if manifest.classes else manifest.network
