"""A loop as a loop: one step of the rules in each cycle, until nothing changes."""

from hwnet.errors import InputError
from hwnet.netlist.layers import Fixpoint
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures.stream import OneAtATime
from hwnet.rtl.cells import Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.lowering import Lowering
from hwnet.rtl.schedule import Core, Schedule


def build(netlist: Netlist, schedule: Schedule) -> Core:
    loop, *rest = netlist.layers
    if not isinstance(loop, Fixpoint):
        others = "comb or pipelined" if netlist.quantiser else "comb, tied, pipelined or scan"
        raise InputError(
            "--arch recurrent needs --network rules; "
            f"the {netlist.network} network runs as {others}"
        )
    circuit = Circuit(share=schedule.optimize)
    lowering = Lowering(circuit, netlist, schedule.optimize)
    stream = OneAtATime(circuit, len(netlist.inputs))
    state = circuit.register("state", len(netlist.inputs))
    known = lowering.unpack(state, loop.state)
    stepped = lowering.step(loop, known)

    with circuit.section("Step until the state is fixed"):
        following = circuit.name(circuit.concat(stepped), "next_state")
        running = circuit.register("running")
        fixed = circuit.name(circuit.all([running, circuit.equal(following, state)]), "fixed")
        stream.hold(running, stream.accept, fixed)
        writes = circuit.name(circuit.any([stream.accept, running]), "write_state")
        circuit.updates[state] = Update(circuit.select(running, following, stream.query), writes)
    stream.finish(fixed, lowering.answer(rest, {loop.output: known}))
    return Core(circuit, latency=loop.bound + 2, interval=loop.bound + 3)
