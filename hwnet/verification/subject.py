"""A folder's core in one language, with the tools that judge that language."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, Protocol

from hwnet.base.ports import Port
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.verification import myhdl, reading, vhdl
from hwnet.verification.benches import ghdl, icarus, myhdl_bench
from hwnet.verification.benches.job import Bench
from hwnet.verification.effort import icarus_seconds
from hwnet.verification.verdict import Counterexample
from hwnet.verification.vhdl import synthesis


class Reading(Protocol):
    """Of the files, with one module as their top."""

    def wrong_port(self, expected: Iterable[Port]) -> Counterexample | None:
        """A counterexample."""

    def doubt(self) -> str | None:
        """The first place that simulation and synthesis may read differently."""

    def state(self) -> str | None:
        """The first place at which a core without a clock may remember something."""

    def for_yosys(self, seconds: float) -> Mapping[str, bytes]:
        """As Verilog."""

    @property
    def assumptions(self) -> list[str]:
        """Without which a simulator may not do what synthesis does."""

    @property
    def is_plain(self) -> bool:
        """Whether a simulation can have no unknown bits that a proof would miss."""


class Language(NamedTuple):
    title: str
    simulator: str
    bench: Bench
    speed: float
    """In multiples of Icarus's."""
    read: Callable[[Mapping[str, bytes], Manifest], Reading]
    spelled: Callable[[str], str] = str
    """A module's or a port's name in what `for_yosys` gives."""


_LANGUAGES = {
    "verilog": Language(
        "Verilog", "Icarus", icarus.plain, 1, lambda files, core: reading.Reading(files, core.top)
    ),
    "vhdl": Language(
        "VHDL",
        "GHDL",
        ghdl.simulate,
        ghdl.SPEED,
        lambda files, core: vhdl.Reading(files, core.top),
        synthesis.spelled,
    ),
    "myhdl": Language("MyHDL", "MyHDL", myhdl_bench.simulate, myhdl_bench.SPEED, myhdl.Reading),
}


class Subject:
    def __init__(self, folder: BuildFolder, language: str) -> None:
        self.folder, self.language, tools = folder, language, _LANGUAGES[language]
        self.title, self.simulator, self.bench, self.speed, self._read, self.spelled = tools
        self.manifest = folder.manifest.inner
        """The core's own. A bus around it is judged apart."""

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return self.folder.contents(self.language)

    @cached_property
    def seconds_each(self) -> float:
        """For one query on that bench, by an estimate."""
        return icarus_seconds(self.folder) / self.speed

    @cached_property
    def core(self) -> Reading:
        return self._read(self.sources, self.manifest)

    @cached_property
    def whole(self) -> Reading:
        manifest = self.folder.manifest
        return self._read(self.sources, manifest) if manifest.bus else self.core

    def wrong_port(self) -> Counterexample | None:
        wrong = self.whole.wrong_port(self.folder.manifest.ports)
        if self.folder.manifest.bus:
            wrong = wrong or self.core.wrong_port(self.manifest.ports)
        return {"target": self.language, **wrong} if wrong else None
