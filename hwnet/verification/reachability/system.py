"""A machine whose state is counters. A bit is a counter that stops at 1."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from hwnet.verification.proof.graph import FALSE, Graph, Word

Run = list[tuple[int, int]]
"""The input bits from step 0 on, each with the number of steps for which they are held."""


@dataclass(frozen=True, eq=False)
class Counter:
    """At a step it goes to 0 with `clear`, and else up by one with `advance`, as far as its limit.

    Logic reads only its marks: for some numbers, rising, a variable for "it is at least that".
    """

    clear: int
    advance: int
    marks: Mapping[int, int]
    starts_full: bool = False

    @cached_property
    def limit(self) -> int:
        return max(self.marks)

    @property
    def start(self) -> int:
        return self.limit if self.starts_full else 0


@dataclass(frozen=True)
class System:
    """A run goes on only from a step at which `assumed` holds.

    `comparisons` are nodes over the inputs alone, whose gates are better left to SAT.
    """

    graph: Graph
    inputs: Word
    counters: Sequence[Counter]
    assumed: int
    comparisons: frozenset[int]

    @cached_property
    def owners(self) -> dict[int, Counter]:
        """By the node of each mark."""
        return {mark >> 1: each for each in self.counters for mark in each.marks.values()}

    def read_by(self, literals: Iterable[int]) -> list[Counter]:
        nodes = self.graph.cone(literals, self.comparisons)
        return list(dict.fromkeys(self.owners[node] for node in nodes if node in self.owners))

    def influence(self, goals: Iterable[int]) -> list[Counter]:
        """The counters that the goals and the assumption depend on, at any distance."""
        found: dict[Counter, None] = {}
        literals = [*goals, self.assumed]
        while new := [each for each in self.read_by(literals) if each not in found]:
            found |= dict.fromkeys(new)
            literals = [*controls(new)]
        return list(found)


def controls(counters: Iterable[Counter]) -> Iterator[int]:
    return (literal for each in counters for literal in (each.clear, each.advance))


def in_order(graph: Graph, marks: Iterable[int]) -> int:
    """That each mark is reached if a later one is."""
    return graph.all(graph.or_(low, high ^ 1) for low, high in pairwise(marks))


def counted_on(graph: Graph, word: Word, clear: int, advance: int, limit: int) -> Word:
    """A counter's binary number after one step."""
    more = graph.add(word, [graph.and_(advance, graph.at_least(word, limit) ^ 1)])
    return graph.select_word(clear, [FALSE] * len(word), more[:-1])
