"""What a bench does on AXI4-Lite: a driver's work in every manner, and then noise."""

import random
from collections.abc import Sequence

from hwnet.base import registers
from hwnet.base.bits import full_mask
from hwnet.base.registers import WORD_BITS
from hwnet.bundle.manifest import Manifest
from hwnet.verification.script import Step, buses

_PATIENCE = 16
_ALL_BYTES = 0b1111
_CONTROLS = ("rst", "awvalid", "wvalid", "bready", "arvalid", "rready")


class Master:
    """Adds steps. Whatever the core must ignore is filled with noise."""

    def __init__(self, manifest: Manifest, seed: int) -> None:
        self.manifest, self.map, self.rng = manifest, manifest.register_map, random.Random(seed)
        self.steps: list[Step] = []
        self._bus, _ = buses(manifest)
        self.hold(rst=1)

    def exercise(self, queries: Sequence[int], suspect: int | None) -> None:
        """A `suspect` is a write, as its address above its strobes above its data."""
        self._read_all()
        for number, query in enumerate(queries):
            self._ask(query, in_parts=number % 3 == 1)
            if self.map.loadable and number % 2:
                place = self.rng.randrange(self.manifest.capacity or 1)
                self.write(registers.LOAD, place | registers.IN_USE * (number % 8 != 1))
                self._run()
        if suspect is not None:
            word, strobes = suspect & full_mask(WORD_BITS), suspect >> WORD_BITS & _ALL_BYTES
            for earlier in (0, *queries[:4]):
                self.hold(rst=1)
                self._send(earlier)
                self.write(suspect >> WORD_BITS + 4, word, strobes)
                self._finish()
                self._run()
        self._disturb(queries)
        for _ in queries:
            self._noise()

    def write(self, address: int, word: int, strobes: int = _ALL_BYTES, calm: bool = False) -> None:
        """Unless it is `calm`, either channel may come first and the response may have to wait."""
        ports = {"awaddr": address | self.rng.randrange(4), "wdata": word, "wstrb": strobes}
        if not calm and (early := self.rng.choice([None, "awvalid", "wvalid"])):
            self.hold(self.rng.randint(1, 3), **ports, **{early: 1})
        self.offer(awvalid=1, wvalid=1, **ports)
        if not calm and self.rng.random() < 0.3:
            self.hold(self.rng.randint(1, 3))
        self.hold(bready=1)

    def read(self, address: int) -> None:
        self.offer(arvalid=1, araddr=address | self.rng.randrange(4))
        if self.rng.random() < 0.3:
            self.hold(self.rng.randint(1, 3))
        self.hold(rready=1)

    def hold(self, cycles: int = 1, /, **ports: int) -> None:
        self.steps.append(Step(self._stimulus(ports), cycles, resets=bool(ports.get("rst"))))

    def offer(self, **ports: int) -> None:
        self.steps.append(Step(self._stimulus(ports), _PATIENCE, until_ready=True))

    def _stimulus(self, ports: dict[str, int]) -> int:
        word = self.rng.getrandbits(self._bus.width)
        given = dict.fromkeys(_CONTROLS, 0) | ports
        for port in self._bus.ports:
            if (name := port.name.removeprefix("s_axil_")) in given:
                word &= ~(full_mask(port.width) << self._bus.starts[port.name])
                word |= (given[name] & full_mask(port.width)) << self._bus.starts[port.name]
        return word

    def _ask(self, query: int, in_parts: bool = False) -> None:
        self._send(query, in_parts)
        self._run()

    def _send(self, query: int, in_parts: bool = False) -> None:
        padded = query | self.rng.getrandbits(WORD_BITS) << self.map.query_bits
        for number, address in enumerate(self.map.query_addresses):
            some = self.rng.getrandbits(4) if in_parts else _ALL_BYTES
            for strobes in dict.fromkeys([some, some ^ _ALL_BYTES] if in_parts else [some]):
                mask = sum(0xFF << 8 * byte for byte in range(4) if strobes >> byte & 1)
                noise = self.rng.getrandbits(WORD_BITS) & ~mask
                self.write(address, padded >> number * WORD_BITS & mask | noise, strobes)

    def _run(self) -> None:
        self._start()
        self._finish()

    def _start(self) -> None:
        self.write(registers.CONTROL, self.rng.getrandbits(WORD_BITS) | registers.START, calm=True)

    def _finish(self) -> None:
        self.read(registers.STATUS)
        self.hold(self.manifest.latency + 1)
        self._read_all()

    def _read_all(self) -> None:
        for address in (registers.STATUS, *self.map.result_addresses):
            self.read(address)

    def _disturb(self, queries: Sequence[int]) -> None:
        """Writes that must change nothing, and then resets of a finished and of a busy core."""
        window, capacity = self.map.query_addresses, self.manifest.capacity or 0
        for query in (queries[-1], 0):
            self._send(query)
            self._start()
            self.write(window.start, ~query, calm=True)
            self._finish()
            self._run()
        for address in self.map.offsets.values():
            self._start()
            self.write(address, self.rng.choice([0, registers.START]), strobes=0, calm=True)
            self._finish()
        for address in (registers.STATUS, registers.ID, window.stop):
            self.write(address, full_mask(WORD_BITS))
        for place, strobes in ((capacity, _ALL_BYTES), (1 << 30, _ALL_BYTES), (0, 0b0111)):
            self.write(registers.LOAD, place, strobes)
        self.write(registers.CONTROL, full_mask(WORD_BITS) ^ registers.START)
        self.write(registers.CONTROL, registers.START, _ALL_BYTES ^ 1)
        for address in (registers.CONTROL, registers.LOAD, registers.ID, window.start):
            self.read(address)
        for before_the_reset in (self._run, self._start):
            self._send(queries[0])
            before_the_reset()
            self.hold(rst=1)
            self._finish()
            self._run()

    def _noise(self) -> None:
        """Reads and writes at once. Offers may be withdrawn, which must do no harm either."""
        for _ in range(8):
            levels = {name: int(self.rng.random() < 0.75) for name in _CONTROLS if name != "rst"}
            self.hold(self.rng.randint(1, 3), **levels)
        self.hold(2, bready=1, rready=1)
        self.hold(self.manifest.latency + 2)
        self._read_all()
