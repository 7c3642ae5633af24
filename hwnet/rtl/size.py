"""Refusing a design that is too large to write out, before any time goes into it."""

from hwnet.base.errors import LimitError
from hwnet.netlist.layers import Fixpoint, walk
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.patterns import as_implications, as_plane
from hwnet.netlist.recurrence import unrolled_wires
from hwnet.netlist.threshold_form import wires_of
from hwnet.rtl.ir import Goal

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


def check_wires(wires: int, most: int, way_out: str | None) -> None:
    """`way_out` are the options of a build that would fit, if there is one."""
    if wires > most and way_out:
        raise TooLargeToUnroll(wires, most, way_out)
    if wires > most:
        raise LimitError(f"this design has about {wires:,} wires, above the limit of {most:,}")


def check_unrolled(netlist: Netlist, goal: Goal) -> None:
    first, loops = netlist.layers[0], [x for x in netlist.layers if isinstance(x, Fixpoint)]
    wires = netlist.wires + sum(_repeated_wires(loop, goal.optimize) for loop in loops)
    if as_plane(netlist.layers, netlist.outputs):
        is_listed = goal.pipelined and not goal.optimize
        check_wires(wires, MOST_LISTED_WIRES if is_listed else MOST_WIRES, "--arch scan")
    elif isinstance(first, Fixpoint):
        check_wires(wires, MOST_LISTED_WIRES, "--arch recurrent")
    else:
        check_wires(wires, MOST_WIRES, None)


def _repeated_wires(loop: Fixpoint, optimize: bool) -> int:
    """What unrolling adds to a single copy of the body."""
    body = sum(map(wires_of, walk(loop.body)))
    if optimize and (rules := as_implications(loop)):
        return unrolled_wires(rules.premises, rules.conclusions, len(rules.attributes)) - body
    return body * (loop.bound - 1)
