"""No clock: the outputs follow the inputs."""

from hwnet.netlist.netlist import Netlist
from hwnet.rtl import size
from hwnet.rtl.ir import Goal
from hwnet.rtl.logic import answer_words, query_values
from hwnet.rtl.schedule import Engine, Request, Schedule


class Comb:
    interface = "wires"
    options = ()
    networks = ()

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        goal = Goal(schedule.optimize)
        size.check_unrolled(netlist, goal)
        given = query_values(request.circuit, netlist, request.fields)
        answer = answer_words(netlist, netlist.layers, given, goal)
        return Engine(answer, request.result_ready, request.query_valid, latency=0, interval=1)
