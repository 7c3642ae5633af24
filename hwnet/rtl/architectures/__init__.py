"""The ways to run a netlist in time, a module for each."""

from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures import comb, pipelined, recurrent, scan, tied
from hwnet.rtl.schedule import Core, Schedule
from hwnet.rtl.size import check_size

_BUILDERS = {
    "comb": comb.build,
    "tied": tied.build,
    "pipelined": pipelined.build,
    "scan": scan.build,
    "recurrent": recurrent.build,
}


def build_core(netlist: Netlist, schedule: Schedule) -> Core:
    check_size(netlist, schedule)
    return _BUILDERS[schedule.arch](netlist, schedule)
