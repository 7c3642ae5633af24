"""From runs of steps to clock cycles: what a bench drives, and what the outputs must show.

Between two steps the inputs are noise, so that a core fails if it samples at any other edge.
"""

import random
from collections.abc import Container, Iterator
from typing import NamedTuple

from hwnet.base.bits import full_mask
from hwnet.base.stepping import Register
from hwnet.bundle.manifest import Manifest
from hwnet.verification.script import Step, buses
from hwnet.verification.steps.specification import Run, Stretch

_CYCLES_AFTER_A_SKIP = 4
_STEPS_AROUND_A_SKIP = 3


class _Held(NamedTuple):
    """Cycles in which the logic sees one query. Its `async` bits were on the pins earlier."""

    query: int
    cycles: int
    controls: int


class Mark(NamedTuple):
    """From this cycle on, the outputs show the answer after so many steps of the run."""

    cycle: int
    answer: int
    run: Run
    steps: int
    has_skipped: bool


class Waveform:
    """It waits through `spare` cycles. Then it sets the counters forward that are `reachable`."""

    def __init__(
        self, manifest: Manifest, late: int, spare: int, reachable: Container[str], seed: int
    ) -> None:
        self._manifest, self._late, self._spare = manifest, late, spare
        self._reachable, self._rng = reachable, random.Random(seed)
        self._bus, _ = buses(manifest)
        self._period = manifest.cycles_per_step or 1
        self._step = 0 if manifest.cycles_per_step else 1 << self._bus.starts["step"]
        self._held: list[_Held] = []
        self._mark = Mark(0, 0, (), 0, False)
        self.now = 0
        self.marks: list[Mark] = []
        self.skips: dict[str, range] = {}
        self.ends: dict[str, bool] = {}
        """For each timer that came to its end, whether the bench waited for all of that."""
        self.steps_taken = 0
        self._reset(2)

    def play(self, run: Run) -> None:
        """As far as it can be afforded, and then a reset, perhaps between two steps."""
        self._mark = self._mark._replace(run=run)
        for stretch in run:
            has_skipped = self._mark.has_skipped
            if not self._stretch(stretch):
                break
            for timer in stretch.ends:
                self.ends[timer] = self.ends.get(timer, False) or not has_skipped
        self._noise(self._rng.randrange(min(self._period, 3) if not self._step else 3))
        self._reset(self._rng.choice((1, 1, 1, 2)))

    def script(self) -> Iterator[Step]:
        """Two single cycles follow each longer hold, so the query after next is two edges ahead."""
        ahead = [held.query for held in self._held[2:]] + [0, 0]
        for (query, cycles, controls), early in zip(self._held, ahead, strict=True):
            pins = query & ~self._late | early & self._late
            yield Step(self._bus.spread(pins) | controls, cycles)

    def _stretch(self, stretch: Stretch) -> bool:
        cycles, is_long = stretch.steps * self._period, stretch.steps > 2 * _STEPS_AROUND_A_SKIP
        cost = cycles if is_long or self._period > _CYCLES_AFTER_A_SKIP else 0
        if cost <= self._spare:
            self._spare -= cost
            self._take(stretch, stretch.steps, self._period)
            return True
        period, divider = min(self._period, _CYCLES_AFTER_A_SKIP), self._manifest.divider
        each = {divider: self._period - period} if divider and period < self._period else {}
        skipped = stretch.steps - _STEPS_AROUND_A_SKIP if is_long else 0
        strides = zip(self._manifest.state or (), stretch.strides, strict=True)
        once = {register: skipped * stride for register, stride in strides if skipped * stride}
        if any(register.name not in self._reachable for register in each | once):
            return False
        self._mark = self._mark._replace(has_skipped=True)
        for place in range(stretch.steps - skipped):
            if place == 1:
                self._mark = self._mark._replace(steps=self._mark.steps + skipped)
            self._take(stretch, 1, period, self._skip(each | once if place == 1 else each))
        return True

    def _take(self, stretch: Stretch, steps: int, period: int, skip: int = 0) -> None:
        idle = self._rng.choice((0, 0, 0, 0, 1, 2)) if self._step else period - 1
        self._noise(idle, skip)
        self._hold(stretch.query, 1, self._step | (0 if idle else skip))
        mark = self._mark = self._mark._replace(steps=self._mark.steps + 1)
        self.marks.append(mark._replace(cycle=self.now, answer=stretch.answer))
        self._hold(stretch.query, (steps - 1) * period, self._step)
        self._mark = mark._replace(steps=mark.steps + steps - 1)
        if steps > 1:
            self.marks.append(self._mark._replace(cycle=self.now, answer=stretch.answer))
        self.steps_taken += steps

    def _reset(self, cycles: int) -> None:
        # Before the first edge nothing is known.
        at_once = self._manifest.pinout.resets_at_once and self.now
        self._mark = Mark(self.now + (not at_once), 0, (), 0, False)
        self.marks.append(self._mark)
        for _ in range(cycles):
            controls = 1 << self._bus.starts["rst"] | self._rng.choice((0, self._step))
            self._hold(self._rng.getrandbits(self._manifest.input_width), 1, controls)

    def _noise(self, cycles: int, skip: int = 0) -> None:
        for count in (1, cycles - 3, 1, 1) if cycles > 3 else (1,) * cycles:
            self._hold(self._rng.getrandbits(self._manifest.input_width), count, skip)
            skip = 0

    def _hold(self, query: int, cycles: int, controls: int) -> None:
        counts = (cycles - 2, 1, 1) if cycles > 3 else (1,) * cycles
        self._held += (_Held(query, count, controls) for count in counts)
        self.now += cycles

    def _skip(self, amounts: dict[Register, int]) -> int:
        """The bits of a stimulus with which the bench adds these amounts to the counters."""
        word = 0
        for register, amount in amounts.items():
            start = self._bus.width + sum(map(len, self.skips.values()))
            bits = self.skips.setdefault(register.name, range(start, start + register.width))
            word |= (amount & full_mask(register.width)) << bits.start
        return word
