"""The controller of a core that takes a query only once the result of the last has left."""

from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.schedule import Engine, Request


class OneAtATime:
    def __init__(self, request: Request) -> None:
        self.request, self.circuit = request, request.circuit
        circuit = self.circuit
        with circuit.section("Handshakes"):
            self.busy = circuit.register("busy")
            self.idle = circuit.invert(self.busy)
            self.accept = circuit.name(circuit.all([request.query_valid, self.idle]), "accept")

    def pulse_after(self, name: str, cause: Cell) -> Cell:
        """A flag of the controller, which a reset clears."""
        return self.circuit.delayed(name, Update(cause, clear=self.request.reset))

    def finish(self, last_step: Cell, answer: list[Cell], latency: int) -> Engine:
        """The answer must be right from the clock after `last_step` until the next query."""
        circuit = self.circuit
        with circuit.section("Handshakes"):
            valid = circuit.register("valid")
            deliver = circuit.name(circuit.all([valid, self.request.result_ready]), "deliver")
            circuit.set_and_clear(valid, last_step, deliver, self.request.reset)
            circuit.set_and_clear(self.busy, self.accept, deliver, self.request.reset)
        given = self.request.sideband
        sideband = given and circuit.delayed("sideband", Update(given, self.accept))
        return Engine(answer, self.idle, valid, latency, latency + 1, sideband)
