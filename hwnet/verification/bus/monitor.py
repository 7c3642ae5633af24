"""Reading what a bench saw on AXI4-Lite, against the data sheet's rules and register map."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hwnet.base import registers
from hwnet.base.bits import full_mask
from hwnet.base.registers import BUSY, DONE, OKAY, SLVERR, WORD_BITS, WORD_BYTES
from hwnet.bundle.manifest import Manifest
from hwnet.verification.load_port import loaded_answer
from hwnet.verification.script import Bus, Step, buses
from hwnet.verification.trace import Outcome

Pins = Mapping[str, int]


class _Violation(Exception):
    pass


class _Write(NamedTuple):
    cycle: int
    address: int
    word: int
    strobes: int


def read_bus_trace(
    answer_to: Callable[[int], int],
    image: Sequence[int],
    manifest: Manifest,
    steps: Sequence[Step],
    lines: Iterable[str],
) -> Outcome:
    """A core with an `image` answers from what is loaded into it, and not by `answer_to`."""
    (stimulus, response), model = buses(manifest), _Registers(manifest, answer_to, image)
    monitor, was_reset = _Monitor(model), False
    try:
        for line in lines:
            number, cycle, _, ready, valid, digits = line.split()
            step = steps[int(number)]
            if step.resets:
                if manifest.pinout.resets_at_once and valid == "1":
                    raise _Violation("a handshake or a response during a reset")
                model.reset()
                monitor, was_reset = _Monitor(model), True
            elif was_reset:
                if (ready + valid).strip("01") or digits.lower().strip("0123456789abcdef"):
                    raise _Violation("an output is unknown")
                pins = _pins(stimulus, step.stimulus) | _pins(response, int(digits, 16))
                monitor.see(int(cycle), pins, int(number) if step.until_ready else None)
        monitor.see_end()
    except _Violation as violation:
        return Outcome({}, str(violation), model.asked)
    return Outcome({})


def _pins(bus: Bus, word: int) -> dict[str, int]:
    return {port.name.removeprefix("s_axil_"): bus.value(word, port.name) for port in bus.ports}


class _Registers:
    """A query ends at some time up to `done_by`, and each response may tell more about when."""

    def __init__(
        self, manifest: Manifest, answer_to: Callable[[int], int], image: Sequence[int]
    ) -> None:
        self.manifest, self.map = manifest, manifest.register_map
        self.answer_to, self.image = answer_to, list(image)
        self.reset()

    def reset(self) -> None:
        self.query = self.asked = self.result = self.earlier_result = self.started = 0
        self.done_by: int | None = None

    def write(self, write: _Write, response: int) -> None:
        may_be_busy = self.done_by is not None and write.cycle < self.done_by
        allowed = {OKAY, SLVERR} if may_be_busy else {OKAY}
        is_empty = bool(self.map.id) and not write.strobes
        if response not in (
            {OKAY} if is_empty else allowed if self._is_writable(write) else {SLVERR}
        ):
            told = f"{write.word:#x} to {write.address:#x} with the strobes {write.strobes:04b}"
            raise _Violation(f"the response to a write of {told} is {response:02b}")
        if response == OKAY and not is_empty:
            self.done_by = self.done_by and min(self.done_by, write.cycle)
            self._apply(write)

    def readable(self, cycle: int, address: int) -> set[int]:
        is_done = self.done_by is not None and cycle >= self.done_by
        if address == registers.STATUS:
            return {0} if self.done_by is None else {DONE} if is_done else {BUSY, DONE}
        if address == registers.ID:
            return {self.map.id or 0}
        if address not in self.map.result_addresses:
            return {0}
        low = self.map.result_addresses.index(address) * WORD_BITS
        results = {self.result} if is_done else {self.result, self.earlier_result}
        return {result >> low & full_mask(WORD_BITS) for result in results}

    def saw_done(self, cycle: int) -> None:
        """A query that has started since then is another one."""
        if self.done_by is not None and cycle > self.started:
            self.done_by = min(self.done_by, cycle)

    def _is_writable(self, write: _Write) -> bool:
        if write.address == registers.LOAD:
            return write.strobes == 0b1111 and write.word & ~registers.IN_USE < len(self.image)
        return write.address == registers.CONTROL or write.address in self.map.query_addresses

    def _apply(self, write: _Write) -> None:
        width = self.map.query_bits
        if write.address == registers.LOAD:
            in_use = bool(write.word & registers.IN_USE)
            self.image[write.word & ~registers.IN_USE] = self.query | in_use << width
        elif write.address != registers.CONTROL:
            low = self.map.query_addresses.index(write.address) * WORD_BITS
            mask = sum(0xFF << 8 * byte for byte in range(WORD_BYTES) if write.strobes >> byte & 1)
            self.query = (self.query & ~(mask << low) | (write.word & mask) << low) & full_mask(
                width
            )
        elif write.strobes & write.word & registers.START:
            self.asked, self.earlier_result = self.query, self.result
            self.result = (
                loaded_answer(self.image, width, self.query)
                if self.image
                else self.answer_to(self.query)
            )
            self.started, self.done_by = write.cycle, write.cycle + self.manifest.latency + 2


class _Monitor:
    """A bench writes a line for each cycle in which a ready or a valid of the core is 1."""

    def __init__(self, model: _Registers) -> None:
        self.model = model
        self.write: _Write | None = None
        self.response: int | None = None
        self.read: tuple[int, int, set[int]] | None = None
        """Its cycle, its address, and the words that it may give."""
        self.waiting: int | None = None
        """The step whose offer has not been taken yet."""

    def see(self, cycle: int, pins: Pins, patient_step: int | None) -> None:
        may_write, may_read = not pins["bvalid"], not pins["rvalid"]
        self._see_write_response(pins)
        self._see_read_response(pins)
        if pins["awready"] != pins["wready"]:
            raise _Violation("a write's address and data are not taken together")
        writes = pins["awready"] and pins["awvalid"] and pins["wvalid"]
        reads = pins["arready"] and pins["arvalid"]
        if (writes and not may_write) or (reads and not may_read):
            raise _Violation("a transfer is taken while the last one's response waits")
        if writes:
            self.write = _Write(cycle, pins["awaddr"] & ~3, pins["wdata"], pins["wstrb"])
        if reads:
            address = pins["araddr"] & ~3
            self.read = cycle, address, self.model.readable(cycle, address)
        if self.waiting not in (None, patient_step):
            self.see_end()
        self.waiting = None if writes or reads else patient_step

    def see_end(self) -> None:
        if self.waiting is not None:
            raise _Violation("a transfer is offered but not taken")

    def _see_write_response(self, pins: Pins) -> None:
        if pins["bvalid"] != (self.write is not None):
            raise _Violation("s_axil_bvalid does not last from a write until its response is taken")
        if self.write and self.response is None:
            self.model.write(self.write, pins["bresp"])
        elif self.write and self.response != pins["bresp"]:
            raise _Violation("a write's response changed before it was taken")
        self.response = pins["bresp"]
        if pins["bready"] or not self.write:
            self.write = self.response = None

    def _see_read_response(self, pins: Pins) -> None:
        if pins["rvalid"] != (self.read is not None):
            raise _Violation("s_axil_rvalid does not last from a read until its word is taken")
        if self.read:
            (cycle, address, allowed), word = self.read, pins["rdata"]
            if word not in allowed or pins["rresp"] != OKAY:
                wanted = " or ".join(f"{x:#x}" for x in sorted(allowed))
                got = f"{word:#x} with the response {pins['rresp']:02b}"
                raise _Violation(f"a read of {address:#x} gives {got}, and not {wanted} with OKAY")
            if address == registers.STATUS and word == DONE and len(allowed) > 1:
                self.model.saw_done(cycle)
            self.read = None if pins["rready"] else (cycle, address, {word})
