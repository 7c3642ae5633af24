"""The ways to run a netlist in time, a module for each."""

from typing import Protocol

from hwnet.base.errors import InputError
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures.comb import Comb
from hwnet.rtl.architectures.pipelined import Pipelined
from hwnet.rtl.architectures.recurrent import Recurrent
from hwnet.rtl.architectures.scan import Scan
from hwnet.rtl.architectures.serial import Serial
from hwnet.rtl.architectures.tied import Tied
from hwnet.rtl.schedule import Engine, Request, Schedule


class Architecture(Protocol):
    @property
    def interface(self) -> str:
        """The one that it gets by default."""

    @property
    def options(self) -> tuple[str, ...]:
        """Which of `stages`, `lanes` and `loadable` it takes."""

    @property
    def networks(self) -> tuple[str, ...]:
        """Those that it can run, of which `auto` means the first. Empty if it runs all."""

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        """Raise InputError, with the architecture's name, for a netlist that it cannot run.

        Raise LimitError before any time goes into a design that is too large.
        """


ARCHITECTURES: dict[str, Architecture] = {
    "comb": Comb(),
    "pipelined": Pipelined(),
    "tied": Tied(),
    "scan": Scan(),
    "recurrent": Recurrent(),
    "serial": Serial(),
}


def architecture_for(schedule: Schedule) -> Architecture:
    if not isinstance(schedule.arch, str) or schedule.arch not in ARCHITECTURES:
        raise InputError(f"--arch must be one of {', '.join(ARCHITECTURES)}, not {schedule.arch!r}")
    architecture = ARCHITECTURES[schedule.arch]
    for option in ("stages", "lanes", "loadable"):
        if getattr(schedule, option) and option not in architecture.options:
            fitting = sorted(
                name for name, other in ARCHITECTURES.items() if option in other.options
            )
            raise InputError(f"--{option} needs --arch {' or '.join(fitting)}")
    return architecture
