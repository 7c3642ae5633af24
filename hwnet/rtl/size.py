"""Refusing a design that is too large to write out, before any time goes into it."""

from hwnet import limits
from hwnet.errors import LimitError
from hwnet.netlist.layers import Fixpoint, Threshold, walk
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.recurrence import unrolled_wires
from hwnet.rtl.recognise import as_implications
from hwnet.rtl.schedule import Schedule

MOST_WIRES = 2_500_000
MOST_LISTED_WIRES = 400_000
"""Where neither masks nor sharing shorten the Verilog, so that it spells out every wire."""


class TooLargeToUnroll(LimitError):
    def __init__(self, wires: int, most: int, options: str) -> None:
        self.reason = (
            f"this design would unroll to about {wires:,} wires, above the limit of {most:,}"
        )
        self.options = options
        super().__init__(f"{self.reason}; use {options}")


def check_size(netlist: Netlist, schedule: Schedule) -> None:
    if schedule.arch == "scan":
        limits.CELLS.check((schedule.capacity or 0) * len(netlist.inputs))
        return
    if netlist.quantiser:
        return
    loops = [layer for layer in netlist.layers if isinstance(layer, Fixpoint)]
    wires, most, way_out = netlist.wires, MOST_WIRES, "--arch scan"
    if schedule.loadable:
        wires = 2 * (schedule.capacity or netlist.hidden) * len(netlist.inputs)
        way_out += " --loadable"
    elif loops and schedule.arch != "recurrent":
        wires += sum(_repeated_wires(loop, schedule.optimize) for loop in loops)
        most, way_out = MOST_LISTED_WIRES, "--arch recurrent"
    elif loops:
        way_out += " --network negative"
    elif schedule.arch == "pipelined" and not schedule.optimize:
        most = MOST_LISTED_WIRES
    if wires > most:
        raise TooLargeToUnroll(wires, most, way_out)


def _repeated_wires(loop: Fixpoint, optimize: bool) -> int:
    """What unrolling adds to a single copy of the body."""
    body = sum(layer.wires for layer in walk(loop.body) if isinstance(layer, Threshold))
    if optimize and (rules := as_implications(loop)):
        return unrolled_wires(rules.premises, rules.conclusions, len(rules.attributes)) - body
    return body * (loop.bound - 1)
