"""An AXI4-Stream in and one out. Within a cycle, outputs depend on no input but the reset."""

from itertools import repeat

from hwnet.base.ports import (
    FLAG_PORT,
    QUERY_PORT,
    RESULT_PORT,
    Pinout,
    Port,
    load_ports,
    stream_ports,
)
from hwnet.base.signature import Signature, placed
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import Cell, WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces.packing import field_words, port_words
from hwnet.rtl.schedule import Engine, Request


class AxiStream:
    def __init__(self, circuit: Circuit, netlist: Netlist, pinout: Pinout) -> None:
        carriers = [
            FLAG_PORT if netlist.form(name) == "flag" else RESULT_PORT
            for name in netlist.wired_outputs
            for _ in netlist.fields[name]
        ]
        self.circuit, self._sideband = circuit, pinout.sideband
        self.signature = Signature(
            placed(netlist.signature.inputs, repeat(QUERY_PORT)),
            placed(netlist.signature.outputs, carriers),
        )
        self._ports = stream_ports(self.signature, pinout)
        inputs = {p.name: self._input(p) for p in self._ports if p.direction == "input"}
        reset = circuit.invert(inputs[pinout.reset_port], pinout.reset_port == "rst_n")
        circuit.asynchronous_reset = reset if pinout.resets_at_once else None
        beside = [inputs[f"s_axis_{name}"] for name in pinout.sideband]
        self.request = Request(
            circuit,
            field_words(circuit, self.signature.inputs, inputs),
            query_valid=inputs["s_axis_tvalid"],
            result_ready=inputs["m_axis_tready"],
            reset=reset,
            load_port=self._load_port,
            sideband=circuit.concat(beside) if beside else None,
        )

    def connect(self, engine: Engine) -> None:
        circuit = self.circuit
        words = port_words(circuit, self.signature.outputs, engine.answer)
        words["m_axis_tvalid"] = engine.result_valid
        low = 0
        for name, width in self._sideband.items():
            assert engine.sideband
            words[f"m_axis_{name}"], low = circuit.slice(engine.sideband, low, width), low + width
        # A sender that leaves its reset earlier than the core must not think its query taken.
        running = circuit.invert(self.request.reset)
        words["s_axis_tready"] = circuit.all([engine.query_ready, running])
        for port in self._ports:
            if port.direction == "output":
                circuit.output(
                    port.name, circuit.widen(words[port.name], port.width), port.width > 1
                )

    def _load_port(self, capacity: int) -> WritePort:
        return WritePort(*map(self._input, load_ports(capacity, self.signature.input_width)))

    def _input(self, port: Port) -> Cell:
        has_range = port.width > 1 or port.name == "load_address"
        return self.circuit.input(port.name, port.width if has_range else None)
