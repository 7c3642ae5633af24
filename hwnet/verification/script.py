"""What a bench does to a core, step by step. A bench only plays it, and knows no rule or answer."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from hwnet.base.bits import full_mask
from hwnet.base.ports import Port
from hwnet.base.signature import Field, Signature, runs
from hwnet.bundle.manifest import Manifest

NEVER_STALLS, ALWAYS_STALLS = 2**32 - 1, 0
STALL_PATTERNS = ((0.0, 0.0), (0.0, 0.5), (0.0, 0.0), (0.5, 0.0), (0.0, 0.0), (0.5, 0.5))
"""The probabilities of an idle sender and of a stalling receiver, each for some queries in turn."""

_QUERIES_FOR_A_PATTERN = 16
_LONGEST_SILENCE = 100
# The benches drive and watch these themselves.
_HANDLED = ("clk", "m_axis_tready", "s_axis_tready", "m_axis_tvalid")


class Step(NamedTuple):
    """Inputs that are held for some cycles or, with `until_ready`, until the core takes them."""

    stimulus: int
    cycles: int = 1
    until_ready: bool = False
    takes: int = NEVER_STALLS
    """Bit n is `m_axis_tready` in each cycle whose number is n, modulo 32."""
    query: int | None = None
    """The one that is offered."""
    resets: bool = False


class Bus:
    """The ports of one direction that carry data, as one word. Fields lie inside it."""

    def __init__(self, manifest: Manifest, direction: str, fields: Sequence[Field]) -> None:
        # A script's reset is always active high. The adapter turns it round where it is low.
        low_reset = manifest.clocked and "rst_n"
        handled = _HANDLED[:1] if manifest.stepped else _HANDLED if manifest.clocked else ()
        self.ports: list[Port] = [
            port._replace(name="rst") if port.name == low_reset else port
            for port in manifest.ports
            if port.direction == direction and port.name not in handled
        ]
        *starts, self.width = accumulate((port.width for port in self.ports), initial=0)
        self.starts = {port.name: start for port, start in zip(self.ports, starts, strict=True)}
        self._masks = {port.name: full_mask(port.width) for port in self.ports}
        self._moves = [
            (run.start, self.starts[run.port] + run.lsb, full_mask(run.width))
            for run in runs(fields)
        ]
        self.field_bits = sum(mask << place for _, place, mask in self._moves)
        prefix = "s_axis_" if direction == "input" else "m_axis_"
        beside = manifest.pinout.sideband
        self._sideband_start = min((self.starts[prefix + name] for name in beside), default=0)
        self._sideband_mask = full_mask(sum(beside.values()))
        self.used_bits = self.field_bits | self._sideband_mask << self._sideband_start
        if all(start == place for start, place, _ in self._moves):
            self._moves = [(0, 0, self.field_bits)]

    def spread(self, fields: int) -> int:
        return sum((fields >> start & mask) << place for start, place, mask in self._moves)

    def value(self, word: int, port: str) -> int:
        return word >> self.starts[port] & self._masks[port]

    def sideband(self, word: int) -> int:
        return word >> self._sideband_start & self._sideband_mask

    def gather(self, word: int) -> int:
        return sum((word >> place & mask) << start for start, place, mask in self._moves)


def buses(manifest: Manifest) -> tuple[Bus, Bus]:
    """The stimulus and the response."""
    signature = Signature((), ()) if manifest.bus else manifest.signature
    return Bus(manifest, "input", signature.inputs), Bus(manifest, "output", signature.outputs)


class Script:
    """Adds steps. Whatever the core must ignore or only carry is filled with noise."""

    def __init__(self, manifest: Manifest, seed: int) -> None:
        self.manifest, self.rng = manifest, random.Random(seed)
        self.steps: list[Step] = []
        self._bus, _ = buses(manifest)
        self._patience = manifest.latency + manifest.interval + 70
        self._ignored = sum(
            full_mask(port.width) << self._bus.starts[port.name]
            for port in self._bus.ports
            if manifest.clocked and port.name not in ("rst", "s_axis_tvalid", "load_enable")
        )
        if manifest.clocked:
            self.reset()

    def ask(self, queries: Iterable[int]) -> list[int]:
        """Offer the queries and wait for the results. Gives the number of each one's step."""
        if not self.manifest.clocked:
            first = len(self.steps)
            self.steps += (Step(self._bus.spread(query), query=query) for query in queries)
            return list(range(first, len(self.steps)))
        numbers = []
        for place, query in enumerate(queries):
            idle, stall = STALL_PATTERNS[place // _QUERIES_FOR_A_PATTERN % len(STALL_PATTERNS)]
            takes = self.rng.getrandbits(32) | 1 if stall else NEVER_STALLS
            while self.rng.random() < idle:
                self.cycle(takes=takes)
            numbers.append(self.offer(query, takes))
        self.wait(self.manifest.latency + 2)
        return numbers

    def offer(self, query: int, takes: int = NEVER_STALLS, **ports: int) -> int:
        self.steps.append(Step(self._stimulus(query, ports), self._patience, True, takes, query))
        return len(self.steps) - 1

    def cycle(self, query: int | None = None, takes: int = NEVER_STALLS, **ports: int) -> None:
        step = Step(self._stimulus(query, ports), 1, False, takes, query, bool(ports.get("rst")))
        self.steps.append(step)

    def wait(self, cycles: int, takes: int = NEVER_STALLS) -> None:
        if cycles:
            self.steps.append(Step(self._stimulus(None, {}), cycles, False, takes))

    def reset(self, query: int | None = None, takes: int = ALWAYS_STALLS) -> None:
        self.cycle(query, takes, rst=1)

    def try_resets(self, queries: Sequence[int], most: int) -> None:
        """Reset an idle core, and then a busy one at every phase, the first and last ones first.

        A query that is cut short, or offered during the reset, must leave no trace.
        """
        last = self.manifest.latency + 1
        silence = min(last + 1, _LONGEST_SILENCE)
        self.reset()
        self.reset(queries[0])
        self.wait(silence)
        phases = sorted(range(last + 1), key=lambda phase: min(phase, last - phase))
        manners = [(True, ALWAYS_STALLS), (False, NEVER_STALLS)]
        trials = [(phase, *manner) for manner in manners for phase in phases][:most]
        for number, (phase, offers, takes) in enumerate(trials):
            cut, other = (queries[(number + shift) % len(queries)] for shift in (0, 1))
            self.offer(cut, takes)
            self.wait(phase, takes)
            self.reset(other if offers else None, takes)
            self.wait(silence)
            self.ask([other])

    def _stimulus(self, query: int | None, ports: Mapping[str, int]) -> int:
        bus = self._bus
        word = self.rng.getrandbits(bus.width) & self._ignored
        if query is not None:
            word = word & ~bus.field_bits | bus.spread(query) | 1 << bus.starts["s_axis_tvalid"]
        for port in bus.ports if ports else ():
            if port.name in ports:
                word &= ~(full_mask(port.width) << bus.starts[port.name])
                word |= ports[port.name] << bus.starts[port.name]
        return word
