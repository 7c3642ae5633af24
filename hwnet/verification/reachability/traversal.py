"""All states of an abstraction, breadth first, and the way to a goal among them.

A blinker beside a long timer would take a move for each blink. So where the search goes on for
long, it looks for a loop in its last moves, and takes that any number of times at once.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hwnet.verification.reachability.abstraction import Abstraction, Counts, Move
from hwnet.verification.reachability.diagrams import Diagram

_MOVES_BEFORE_A_LOOP = 24
_LONGEST_LOOP = 384
_LOOPS_TRIED = 3


class Loop(NamedTuple):
    """Each time round adds `gains`. Numbers that it may restart are `fixed`: they end as before."""

    body: Sequence["Move | Loop"]
    gains: Counts
    fixed: frozenset[int]
    times: int = 1


def unrolled(path: Iterable[Move | Loop], once: bool = False) -> Iterator[Move]:
    for part in path:
        if isinstance(part, Loop):
            for _ in range(1 if once else part.times):
                yield from unrolled(part.body, once)
        else:
            yield part


class _Ring(NamedTuple):
    """New states, and the earlier ones that lead to them by a move or else by the loop."""

    states: Diagram
    sources: Diagram
    loop: Loop | None = None


class Traversal:
    def __init__(self, abstraction: Abstraction) -> None:
        self._abstraction, self._diagrams = abstraction, abstraction.diagrams
        self.reached = abstraction.start
        self._rings = [_Ring(abstraction.start, self._diagrams.false)]
        self._in_time = self._diagrams.true

    def path(self) -> list[Move | Loop] | None:
        """One to the goal, and if states have a time, the earliest. None leaves `reached` whole."""
        abstraction, diagrams = self._abstraction, self._diagrams
        frontier, found = self.reached, None
        moves, patience = 0, _MOVES_BEFORE_A_LOOP
        while frontier.satisfiable():
            if (hit := frontier & abstraction.goal_states).satisfiable():
                if not abstraction.time:
                    found = hit
                    break
                found, time = diagrams.least(hit, abstraction.time.word)
                self._in_time = ~diagrams.of(diagrams.graph.at_least(abstraction.time.word, time))
                frontier &= self._in_time
            frontier = self._added(abstraction.image(frontier), frontier)
            moves += 1
            if moves >= patience and abstraction.has_long_counters and frontier.satisfiable():
                # Further back than the last look, so as to see a loop around that one's loop.
                further = self._round_a_loop(frontier, min(3 * patience, _LONGEST_LOOP))
                patience = patience if further.satisfiable() else min(2 * patience, _LONGEST_LOOP)
                frontier, moves = frontier | further, 0
        if found is None:
            return None
        counts, last = abstraction.picked(found & abstraction.goal)
        return [*[part for _, part in self._backwards(counts)][::-1], last]

    def _added(self, states: Diagram, sources: Diagram, loop: Loop | None = None) -> Diagram:
        new = self.reached.imp_strict(states & self._in_time)
        self._rings.append(_Ring(new, sources, loop))
        self.reached |= new
        return new

    def _backwards(self, counts: Counts) -> Iterator[tuple[Counts, Move | Loop]]:
        """Each earlier state on a way to this one, with what leads on from it."""
        abstraction = self._abstraction
        state = abstraction.state(counts)
        part: Move | Loop
        for states, sources, loop in self._rings[:0:-1]:
            if (states & state).satisfiable():
                self._diagrams.effort.spend(200)
                if loop:
                    pairs = zip(counts, loop.gains, strict=True)
                    counts, part = tuple(count - loop.times * gain for count, gain in pairs), loop
                else:
                    counts, part = abstraction.move_to(counts, sources)
                state = abstraction.state(counts)
                yield counts, part

    def _round_a_loop(self, frontier: Diagram, moves: int) -> Diagram:
        """The new states from the loops in so many last moves."""
        end, _ = self._abstraction.picked(frontier)
        history = list(islice(self._backwards(end), moves))[::-1]
        loops = self._loops_in([counts for counts, _ in history] + [end], [p for _, p in history])
        further = self._diagrams.false
        for counts, loop in islice(loops, _LOOPS_TRIED):
            further |= self._repeated(counts, loop)
        return further

    def _repeated(self, counts: Counts, loop: Loop) -> Diagram:
        """The new states from going round once, twice, four times and so on."""
        abstraction, diagrams, further = self._abstraction, self._diagrams, self._diagrams.false
        required: set[int] = set()
        for place, number in enumerate(abstraction.numbers):
            literals = number.literals(counts[place], after=False)
            marks = {literal for literal in literals if literal & ~1 in number.marks.values()}
            required |= literals if place in loop.fixed else marks
        sources = self.reached & diagrams.cube(required)
        while True:
            shifted = abstraction.shifted(sources, [loop.times * gain for gain in loop.gains])
            if not sources.imp_strict(shifted & self._in_time).satisfiable():
                return further
            further |= self._added(shifted, sources, loop)
            sources |= shifted & self._in_time
            loop = loop._replace(times=2 * loop.times)

    def _loops_in(
        self, states: list[Counts], parts: list[Move | Loop]
    ) -> Iterator[tuple[Counts, Loop]]:
        """Latest first: moves after which the marks are as before, and some counter is further."""
        numbers, counters = self._abstraction.numbers, len(self._abstraction.kept)
        levels = [list(number.marks) for number in numbers]
        marks = [tuple(map(bisect_right, levels, counts)) for counts in states]
        longest = self._abstraction.longest_stepped
        stepped = [place for place in range(counters) if numbers[place].limit <= longest]
        restarts = [
            part.fixed
            if isinstance(part, Loop)
            else {place for place in range(counters) if not 0 < before[place] <= after[place]}
            for part, before, after in zip(parts, states, states[1:], strict=False)
        ]
        seen: set[Counts] = set()
        for end in reversed(range(len(states))):
            fixed, is_a_wait = set(stepped), True
            for start in reversed(range(end)):
                fixed |= restarts[start]
                is_a_wait &= marks[start] == marks[end] and isinstance(parts[start], Move)
                if marks[start] != marks[end] or is_a_wait:
                    continue
                gains = tuple(b - a for a, b in zip(states[start], states[end], strict=True))
                if any(gains[:counters]) and not any(gains[place] for place in fixed):
                    if gains not in seen:
                        seen.add(gains)
                        yield states[start], Loop(parts[start:end], gains, frozenset(fixed))
                    break
