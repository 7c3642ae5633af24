"""A port for the input and for each output, and no handshake."""

from hwnet.base.errors import InputError
from hwnet.base.ports import Pinout, wire_ports
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces.packing import field_words, port_words
from hwnet.rtl.schedule import Engine, Request


class Wires:
    def __init__(self, circuit: Circuit, netlist: Netlist, pinout: Pinout) -> None:
        if pinout != Pinout():
            option = next(iter(pinout.sideband), "reset")
            raise InputError(f"--{option} needs a core with a clock, such as --arch pipelined")
        self.circuit, self.signature = circuit, netlist.signature
        self._ranged = ranged_ports(netlist)
        inputs = {
            port.name: circuit.input(port.name, port.width if port.name in self._ranged else None)
            for port in wire_ports(self.signature)
            if port.direction == "input"
        }
        fields, always = field_words(circuit, self.signature.inputs, inputs), circuit.constant(1)
        self.request = Request(circuit, fields, always, always, circuit.constant(0), _no_load_port)

    def connect(self, engine: Engine) -> None:
        assert not engine.latency, "wires cannot say when a result is there"
        for port, word in port_words(self.circuit, self.signature.outputs, engine.answer).items():
            self.circuit.output(port, word, port in self._ranged)


def ranged_ports(netlist: Netlist) -> set[str]:
    return {
        field.port
        for name, fields in netlist.fields.items()
        for field in fields
        if field.width > 1 or _has_a_range(netlist, name)
    }


def _has_a_range(netlist: Netlist, vector: str) -> bool:
    """A row or an index is declared as [0:0] even where it is a single bit."""
    is_index = netlist.is_scalar(vector) and not netlist.vectors[vector].is_bits
    return is_index or netlist.form(vector) in ("row", "word")


def _no_load_port(capacity: int) -> WritePort:
    raise AssertionError("a write port needs a clock")
