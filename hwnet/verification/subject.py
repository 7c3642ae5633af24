"""A folder's core in one language, with the tools that judge that language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.ports import Port
from hwnet.verification.benches import ghdl, icarus
from hwnet.verification.benches.job import Bench
from hwnet.verification.effort import icarus_seconds
from hwnet.verification.reading import Reading as VerilogReading
from hwnet.verification.vhdl import Reading as VhdlReading
from hwnet.verification.vhdl import synthesis


class Reading(Protocol):
    """Of the files, with one module as their top."""

    def wrong_port(self, expected: Iterable[Port]) -> dict[str, Any] | None:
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


@dataclass(frozen=True)
class Subject:
    folder: BuildFolder
    language: str

    @property
    def manifest(self) -> Manifest:
        """The core's own. A bus around it is judged apart."""
        return self.folder.manifest.inner

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return self.folder.contents(self.language)

    @property
    def title(self) -> str:
        return "VHDL" if self.language == "vhdl" else "Verilog"

    @property
    def simulator(self) -> str:
        return "GHDL" if self.language == "vhdl" else "Icarus"

    @property
    def bench(self) -> Bench:
        return ghdl.simulate if self.language == "vhdl" else icarus.plain

    @cached_property
    def seconds_each(self) -> float:
        """For one query on that bench, by an estimate."""
        return icarus_seconds(self.folder) / (ghdl.SPEED if self.language == "vhdl" else 1)

    @cached_property
    def core(self) -> Reading:
        return self._reading(self.manifest.top)

    @cached_property
    def whole(self) -> Reading:
        return self._reading(self.folder.manifest.top) if self.folder.manifest.bus else self.core

    def spelled(self, name: str) -> str:
        """A module's or a port's name in what `for_yosys` gives."""
        return synthesis.spelled(name) if self.language == "vhdl" else name

    def wrong_port(self) -> dict[str, Any] | None:
        wrong = self.whole.wrong_port(self.folder.manifest.ports)
        if self.folder.manifest.bus:
            wrong = wrong or self.core.wrong_port(self.manifest.ports)
        return wrong and {"target": self.language, **wrong}

    def _reading(self, top: str) -> Reading:
        return (VhdlReading if self.language == "vhdl" else VerilogReading)(self.sources, top)
