"""No clock: the outputs follow the inputs."""

from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.lowering import Lowering, input_width
from hwnet.rtl.schedule import Core, Schedule


def build(netlist: Netlist, schedule: Schedule) -> Core:
    circuit = Circuit(share=schedule.optimize)
    x = circuit.input(INPUT, input_width(netlist))
    answer = Lowering(circuit, netlist, schedule.optimize).whole(x)
    circuit.output(netlist.outputs[0], answer.data, is_vector=True)
    circuit.output(netlist.outputs[1], answer.flag)
    return Core(circuit, latency=0, interval=1)
