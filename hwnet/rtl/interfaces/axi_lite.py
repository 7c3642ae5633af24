"""The registers through which a processor reaches a core, whichever ports that core has.

They are a circuit of their own, with a port `core_NAME` for each port of the core. So the core is
the same with and without them, and each of the two is proved alone.
"""

from collections.abc import Mapping

from hwnet.base import registers
from hwnet.base.ports import QUERY_PORT, Pinout, bus_ports, register_map
from hwnet.base.registers import WORD_BITS, WORD_BYTES
from hwnet.base.signature import runs
from hwnet.rtl.cells import Cell, Update
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.schedule import Core

PIN = "core_"


def register_file(core: Core, pinout: Pinout) -> Circuit:
    return _RegisterFile(core, pinout).circuit


class _RegisterFile:
    def __init__(self, core: Core, pinout: Pinout) -> None:
        self.circuit = circuit = Circuit()
        self.core, self.pinout = core, pinout
        self.map = register_map(core.signature, pinout)
        ports = bus_ports(core.signature, pinout)
        self.bus = {
            port.name.removeprefix("s_axil_"): circuit.input(
                port.name, port.width if port.width > 1 else None
            )
            for port in ports
            if port.direction == "input"
        }
        self.from_core = {
            port.name: circuit.input(PIN + port.name, port.cell.width if port.is_vector else None)
            for port in core.circuit.outputs
        }
        self.reset = circuit.invert(self.bus[pinout.reset_port], pinout.reset_port == "rst_n")
        circuit.asynchronous_reset = self.reset if pinout.resets_at_once else None
        self.busy = circuit.register("busy")
        self.to_master: dict[str, Cell] = {}
        self.to_core: dict[str, Cell] = {}

        self._read(*self._run(self._write()))
        for port in ports:
            if port.direction == "output":
                word = self.to_master[port.name.removeprefix("s_axil_")]
                circuit.output(port.name, word, port.width > 1)
        for pin in core.circuit.inputs:
            if pin.name in self.to_core:
                word = circuit.widen(self.to_core[pin.name], pin.cell.width)
                circuit.output(PIN + pin.name, word, pin.is_vector)

    def _write(self) -> Cell:
        """Gives the pulse that starts a query."""
        circuit, bus = self.circuit, self.bus
        with circuit.section("Writes"), circuit.scope("write"):
            offered = circuit.name(circuit.all([bus["awvalid"], bus["wvalid"]]), "write_offered")
            ready, taken, valid = self._handshake("write", offered, bus["bready"])
            allowed = circuit.name(circuit.all([taken, circuit.invert(self.busy)]), "may_write")
            strobes = circuit.bits(bus["wstrb"])
            words = [self._decode("awaddr", address) for address in self.map.query_addresses]
            control = self._decode("awaddr", registers.CONTROL)
            query = circuit.concat(
                self._register(
                    f"query_{byte}",
                    circuit.slice(bus["wdata"], low % WORD_BITS, min(8, self.map.query_bits - low)),
                    circuit.all([allowed, words[low // WORD_BITS], strobes[byte % WORD_BYTES]]),
                )
                for byte, low in enumerate(range(0, self.map.query_bits, 8))
            )
            for run in runs(self.core.signature.inputs):
                assert run.port == QUERY_PORT or not run.lsb
                self.to_core[run.port] = circuit.slice(query, run.start, run.width)
            accepted = [self._decode_query(), control, *self._load(allowed, query)]
            refused = circuit.any([self.busy, circuit.invert(circuit.any(accepted))])
            # An adapter from a wider bus makes writes without strobes, which must do no harm.
            refused = circuit.all([refused, circuit.any(strobes)])
            response = circuit.concat(
                [circuit.constant(0), self._register("write_refused", refused, taken)]
            )
            self.to_master |= {"awready": ready, "wready": ready, "bvalid": valid}
            self.to_master["bresp"] = response
            starts = [allowed, control, strobes[0], circuit.slice(bus["wdata"], 0)]
            return circuit.name(circuit.all(starts), "start")

    def _load(self, allowed: Cell, query: Cell) -> list[Cell]:
        """The row waits in QUERY, which saves a second register of its width."""
        circuit, data, capacity = self.circuit, self.bus["wdata"], self.pinout.capacity
        if not capacity:
            return []
        place, in_use = circuit.slice(data, 0, WORD_BITS - 1), circuit.slice(data, WORD_BITS - 1)
        width = next(x.cell.width for x in self.core.circuit.inputs if x.name == "load_address")
        address, above = circuit.slice(place, 0, width), circuit.bits(place)[width:]
        past_the_end = circuit.at_least(address, circuit.constant(capacity, width + 1))
        exists = circuit.invert(circuit.name(circuit.any([*above, past_the_end]), "no_such_place"))
        loads = [self._decode("awaddr", registers.LOAD), exists, *circuit.bits(self.bus["wstrb"])]
        fits = circuit.name(circuit.all(loads), "is_a_load")
        self.to_core |= {
            "load_enable": circuit.all([allowed, fits]),
            "load_address": address,
            "load_data": circuit.concat([query, in_use]),
        }
        return [fits]

    def _run(self, start: Cell) -> tuple[Cell, Cell]:
        """Gives the status and the result."""
        circuit, finished = self.circuit, self.busy
        with circuit.section("One query at a time"), circuit.scope("run"):
            if self.core.latency:
                offered = circuit.register("offered")
                circuit.set_and_clear(offered, start, self.from_core["s_axis_tready"], self.reset)
                self.to_core |= {"s_axis_tvalid": offered, "m_axis_tready": circuit.constant(1)}
                finished = self.from_core["m_axis_tvalid"]
            done = circuit.register("done")
            circuit.set_and_clear(self.busy, start, finished, self.reset)
            circuit.set_and_clear(done, finished, start, self.reset)
            answer = circuit.concat(
                circuit.slice(self.from_core[run.port], run.lsb, run.width)
                for run in runs(self.core.signature.outputs)
            )
            return circuit.concat([self.busy, done]), self._register("result", answer, finished)

    def _read(self, status: Cell, result: Cell) -> None:
        circuit = self.circuit
        assert self.map.id
        identity = circuit.constant(self.map.id, self.map.id.bit_length())
        words = {registers.STATUS: status, registers.ID: identity}
        for number, address in enumerate(self.map.result_addresses):
            low = number * WORD_BITS
            words[address] = circuit.slice(result, low, min(WORD_BITS, result.width - low))
        with circuit.section("Reads"), circuit.scope("read"):
            ready, taken, valid = self._handshake("read", self.bus["arvalid"], self.bus["rready"])
            word = circuit.widen(self._register("read_word", self._chosen(words), taken), WORD_BITS)
        okay = circuit.constant(registers.OKAY, 2)
        self.to_master |= {"arready": ready, "rvalid": valid, "rdata": word, "rresp": okay}

    def _chosen(self, words: Mapping[int, Cell]) -> Cell:
        circuit, width = self.circuit, max(word.width for word in words.values())
        nothing = circuit.constant(0, width)
        choices = (
            circuit.select(self._decode("araddr", address), circuit.widen(word, width), nothing)
            for address, word in words.items()
        )
        return circuit.any(choices, width)

    def _handshake(self, name: str, offered: Cell, response_taken: Cell) -> tuple[Cell, Cell, Cell]:
        """Ready follows a cycle after the offer, so that no output depends on an input."""
        circuit = self.circuit
        ready, valid = circuit.register(f"{name}_ready"), circuit.register(f"{name}_valid")
        free = circuit.invert(circuit.any([ready, valid]))
        circuit.updates[ready] = Update(circuit.all([offered, free]), clear=self.reset)
        taken = circuit.name(circuit.all([offered, ready]), f"{name}_taken")
        circuit.set_and_clear(valid, taken, response_taken, self.reset)
        return ready, taken, valid

    def _decode(self, port: str, address: int) -> Cell:
        word = self._word_number(port)
        is_it = self.circuit.equal(word, self.circuit.constant(address // WORD_BYTES, word.width))
        return self.circuit.name(is_it, f"{port}_is_{address:02x}")

    def _decode_query(self) -> Cell:
        circuit, word, window = self.circuit, self._word_number("awaddr"), self.map.query_addresses
        inside, past = (
            circuit.at_least(word, circuit.constant(end // WORD_BYTES, word.width))
            for end in (window.start, window.stop)
        )
        return circuit.name(circuit.all([inside, circuit.invert(past)]), "awaddr_is_query")

    def _word_number(self, port: str) -> Cell:
        return self.circuit.slice(self.bus[port], 2, self.map.address_width - 2)

    def _register(self, name: str, following: Cell, enable: Cell) -> Cell:
        return self.circuit.delayed(name, Update(following, enable, self.reset))
