"""Programs with time as one system of counters, for the search among their traces."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from hwnet.base.variable import Shown, Values, unpacked
from hwnet.kinds.logic.definition.conditions import Temporal
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.registers import registers_of
from hwnet.kinds.logic.definition.stretches import Trace
from hwnet.kinds.logic.reasoning.meaning import Meaning, Words, program_meaning
from hwnet.kinds.logic.reasoning.transition import controls_of
from hwnet.reasoning.search import Search
from hwnet.verification.proof.graph import FALSE, TRUE, Word
from hwnet.verification.reachability.search import Witness
from hwnet.verification.reachability.system import Counter, System

_MOST_VALUES_LISTED = 50_000_000


class Found(NamedTuple):
    """A trace whose last step shows something."""

    trace: Trace
    is_shortest: bool

    @property
    def steps(self) -> int:
        return sum(steps for _, steps in self.trace)

    def described(
        self, shown: Callable[[Values], Mapping[str, Shown]], most_values: int = _MOST_VALUES_LISTED
    ) -> dict[str, object]:
        """For a counterexample. `trace` is left out where it would fill the memory."""
        rows = [(shown(query), steps) for query, steps in self.trace]
        held = [{"input": row, "steps": steps} for row, steps in rows]
        described = {"steps": self.steps, "shortest": self.is_shortest, "held": held}
        if self.steps * len(rows[0][0]) > most_values:
            return described
        trace: dict[str, list[Shown]] = defaultdict(list)
        for row, steps in rows:
            for name, value in row.items():
                trace[name] += [value] * steps
        return {**described, "trace": dict(trace)}


class Machine:
    """Its programs run side by side on the inputs of a search."""

    def __init__(self, search: Search) -> None:
        self._search, self._graph = search, search.graph
        self.inputs = [bit for word in search.words.values() for bit in word]
        self.comparisons: Word = []
        self._counters: list[Counter] = []

    def add(self, program: Logic, inputs: Words) -> Meaning:
        """What the program means at any step."""
        registers = registers_of(program.operators)
        marks = [{register.limit: self._graph.variables(1)[0]} for register in registers]
        own = {each: marks[place] for place, r in enumerate(registers) for each in r.operators}

        def past(operator: Temporal, steps: int) -> int:
            if steps not in own[operator]:
                (own[operator][steps],) = self._graph.variables(1)
            return own[operator][steps]

        meaning = program_meaning(self._graph, program, inputs, [TRUE] * len(program.rules), past)
        controls = [controls_of(register, meaning) for register in registers]
        for register, pair, levels in zip(registers, controls, marks, strict=True):
            rising = dict(sorted(levels.items()))
            self._counters.append(Counter(*pair, rising, starts_full=register.kind == "within"))
        self.comparisons += meaning.comparisons.values()
        return meaning

    def has_failed(self, literal: int, times: int = 1) -> int:
        """That it was false at so many earlier steps."""
        (mark,) = self._graph.variables(1)
        self._counters.append(Counter(FALSE, literal ^ 1, {times: mark}))
        return mark

    def system(self, assumed: int) -> System:
        comparisons = frozenset(literal >> 1 for literal in self.comparisons if literal > TRUE)
        return System(self._graph, self.inputs, tuple(self._counters), assumed, comparisons)

    def found(self, witness: Witness) -> Found:
        query = cache(lambda packed: unpacked(self._search.inputs, packed))
        return Found([(query(bits), steps) for bits, steps in witness.run], witness.is_shortest)
