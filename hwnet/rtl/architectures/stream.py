"""The AXI4-Stream ports that every clocked core has. No output depends on an input in one cycle."""

from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.lowering import Answer


class Stream:
    def __init__(self, circuit: Circuit, width: int) -> None:
        self.circuit = circuit
        circuit.input("clk")
        self.reset = circuit.input("rst")
        self.query = circuit.slice(circuit.input("s_axis_tdata", _whole_bytes(width)), 0, width)
        self.offered = circuit.input("s_axis_tvalid")
        self.wanted = circuit.input("m_axis_tready")

    def connect(self, ready: Cell, valid: Cell, answer: Answer) -> None:
        circuit = self.circuit
        padded = circuit.widen(answer.data, _whole_bytes(answer.data.width))
        circuit.output("s_axis_tready", ready)
        circuit.output("m_axis_tdata", padded, is_vector=True)
        circuit.output("m_axis_tuser", answer.flag)
        circuit.output("m_axis_tvalid", valid)

    def pulse_after(self, name: str, cause: Cell) -> Cell:
        """A flag of the controller, which a reset clears."""
        return self.circuit.delayed(name, Update(cause, clear=self.reset))

    def hold(self, flag: Cell, start: Cell, stop: Cell) -> None:
        """Make a register 1 from after `start` until after `stop`."""
        circuit = self.circuit
        following = circuit.any([start, circuit.all([flag, circuit.invert(stop)])])
        circuit.updates[flag] = Update(following, clear=self.reset)


class OneAtATime(Stream):
    """Takes a query only once the result of the last has left."""

    def __init__(self, circuit: Circuit, width: int) -> None:
        super().__init__(circuit, width)
        with circuit.section("Handshakes"):
            self.busy = circuit.register("busy")
            self.idle = circuit.invert(self.busy)
            self.accept = circuit.name(circuit.all([self.offered, self.idle]), "accept")

    def finish(self, last_step: Cell, answer: Answer) -> None:
        """The answer must be right from the clock after `last_step` until the next query."""
        circuit = self.circuit
        with circuit.section("Handshakes"):
            valid = circuit.register("valid")
            deliver = circuit.name(circuit.all([valid, self.wanted]), "deliver")
            self.hold(valid, last_step, deliver)
            self.hold(self.busy, self.accept, deliver)
        self.connect(self.idle, valid, answer)


def _whole_bytes(width: int) -> int:
    return -(-width // 8) * 8
