"""A loop as a loop: one step of the rules in each cycle, until nothing changes."""

from hwnet.base.errors import InputError
from hwnet.netlist.check import body_vectors
from hwnet.netlist.layers import Fixpoint, inputs_of
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.patterns import as_implications
from hwnet.rtl import size
from hwnet.rtl.architectures.handshake import OneAtATime
from hwnet.rtl.cells import Update
from hwnet.rtl.ir import Goal, Values
from hwnet.rtl.logic import answer_words, logic_for
from hwnet.rtl.schedule import Engine, Request, Schedule


class Recurrent:
    interface = "axi-stream"
    options = ()
    networks = ("rules",)

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        size.check_wires(netlist.wires, size.MOST_WIRES, "--arch scan --network negative")
        loop, *rest = netlist.layers
        # The state overwrites the query, and only implications are known to settle in time.
        reads_query = any(INPUT in inputs_of(layer) for layer in rest)
        if not isinstance(loop, Fixpoint) or reads_query or not as_implications(loop):
            raise InputError(
                f"--arch recurrent needs --network rules, and cannot run the {netlist.network} "
                "network; comb and pipelined run every one"
            )
        circuit, goal, control = request.circuit, Goal(schedule.optimize), OneAtATime(request)
        state = circuit.register("state", len(netlist.inputs))
        known = Values(circuit, body_vectors(loop, netlist.vectors))
        with circuit.section("The bits of the state"):
            known.write_bits(loop.state, circuit.bits(state))
        (stepped,) = logic_for(loop.body, known, [loop.body[-1].output], goal).values()

        with circuit.section("Step until the state is fixed"), circuit.scope("state"):
            following = circuit.name(circuit.concat(stepped), "next_state")
            running = circuit.register("running")
            fixed = circuit.name(circuit.all([running, circuit.equal(following, state)]), "fixed")
            circuit.set_and_clear(running, control.accept, fixed, request.reset)
            writes = circuit.name(circuit.any([control.accept, running]), "write_state")
            circuit.updates[state] = Update(
                circuit.select(running, following, request.query), writes
            )
        closed = Values(circuit, netlist.vectors, {loop.output: known.bits[loop.state]})
        return control.finish(fixed, answer_words(netlist, rest, closed, goal), loop.bound + 2)
