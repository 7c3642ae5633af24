"""A system in which only some counters are kept. The marks of the others are guessed freely.

Its move holds the inputs for any number of steps, up to the first one that changes a mark. So an
hour's wait is one move. The bits of long counters are interleaved, which keeps their sums small.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from oxidd.util import BooleanOperator

from hwnet.verification.proof.claims import Impossible
from hwnet.verification.proof.graph import FALSE, TRUE, Word, constant
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.reachability.diagrams import Diagram, Diagrams, Effort
from hwnet.verification.reachability.system import Counter, System, counted_on, in_order

_NODES_IN_A_PART = 2000
_LARGEST_INVARIANT_FOR_SAT = 5000
_CONFLICTS_FOR_AN_INVARIANT = 2000

Counts = tuple[int, ...]
"""A number for each of an abstraction's `numbers`."""


class Move(NamedTuple):
    """What matters of the inputs and comparisons, and of the marks that are guessed."""

    inputs: tuple[int, ...]
    guesses: tuple[int, ...]
    steps: int


class Number(NamedTuple):
    """The variables of a count and its marks, before a move and after it."""

    word: Word
    marks: dict[int, int]
    next_word: Word
    next_marks: dict[int, int]
    limit: int

    def literals(self, count: int, after: bool) -> set[int]:
        word, marks = (self.next_word, self.next_marks) if after else (self.word, self.marks)
        digits = {bit ^ ~count >> place & 1 for place, bit in enumerate(word)}
        return digits | {mark ^ (count < level) for level, mark in marks.items()}

    @property
    def pairs(self) -> dict[int, int]:
        before = *self.marks.values(), *self.word
        return dict(zip(before, (*self.next_marks.values(), *self.next_word), strict=True))


class Question(NamedTuple):
    """With `latest`, a state also has a time up to that. It may start at any, so a state that is
    reached at all is reached at every later time, and the search ends as soon as without time.
    """

    system: System
    goal: int
    latest: int | None
    kept: set[Counter]
    impossible: Collection[Impossible]
    full_at_rest: Collection[Counter]


class Abstraction:
    def __init__(self, question: Question, longest_stepped: int, effort: Effort) -> None:
        """A counter with a limit up to `longest_stepped` takes a move for each step."""
        system, goal, latest, kept, impossible, full_at_rest = question
        self.system, self.graph, self._goal = system, system.graph, goal
        self.longest_stepped = longest_stepped
        graph = self.graph
        self.kept: dict[Counter, Number] = {}
        self._free: dict[int, None] = {}
        (self._is_one_step,) = order = graph.variables(1)
        order += self._control_variables(kept, full_at_rest)
        long = [number for number in self.kept.values() if number.limit > self.longest_stepped]
        self.has_long_counters = bool(long)
        self.time = None if latest is None else self._number(latest, {})
        clock = [self.time] if self.time else []
        self.numbers = [*self.kept.values(), *clock]
        self._steps = graph.variables(max((len(each.word) for each in long + clock), default=1))
        words = (word for each in clock + long for word in (each.word, each.next_word))
        order += filter(None, chain(*[*zip_longest(self._steps, *words)][::-1]))
        self.diagrams = diagrams = Diagrams(graph, order, effort)

        sensible = diagrams.of(graph.all(self._facts()))
        for lemma in filter(self._are_free, impossible):
            sensible &= ~diagrams.cube(lemma)
        self.goal = diagrams.of(goal) & sensible
        self.goal_states = self.goal.exists(diagrams.cube(2 * node for node in self._free))
        starts = (number.literals(each.start, False) for each, number in self.kept.items())
        self.start = diagrams.cube(chain(*starts))
        if self.time:
            self.start &= diagrams.of(self._consistent(self.time))
        following = {a: b for number in self.numbers for a, b in number.pairs.items()}
        self._renaming = Diagram.make_substitution(
            (diagrams.numbers[after >> 1], diagrams.of(before))
            for before, after in following.items()
        )
        self._following = diagrams.cube(following.values())
        self._parts = self._scheduled(sensible, set(following.values()))

    def _number(self, limit: int, marks: dict[int, int]) -> Number:
        fresh = self.graph.variables
        later = dict(zip(marks, fresh(len(marks)), strict=True))
        if limit == 1 and marks:
            return Number([marks[1]], marks, [later[1]], later, limit)
        width = max(1, limit.bit_length())
        return Number(fresh(width), marks, fresh(width), later, limit)

    def _control_variables(
        self, kept: Collection[Counter], full_at_rest: Collection[Counter]
    ) -> Iterator[int]:
        """Depth first, so that what is read together stands together. A choice prefers rest."""
        system, seen = self.system, {0}
        waiting = [system.assumed >> 1, self._goal >> 1]
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            counter, gate = system.owners.get(node), self.graph.gates[node]
            if counter and counter in kept:
                number = self.kept[counter] = self._number(counter.limit, dict(counter.marks))
                seen.update(mark >> 1 for mark in counter.marks.values())
                pairs = list(number.pairs.items())
                is_long = counter.limit > self.longest_stepped
                for before, after in pairs[: len(counter.marks)] if is_long else pairs:
                    yield from (before + (counter in full_at_rest), after)
                waiting += [counter.advance >> 1, counter.clear >> 1]
            elif gate and node not in system.comparisons:
                waiting += [gate[1] >> 1, gate[0] >> 1]
            else:
                self._free[node] = None
                yield 2 * node + (counter in full_at_rest)

    def _are_free(self, literals: Iterable[int]) -> bool:
        return all(literal >> 1 in self._free for literal in literals)

    @property
    def guessed(self) -> list[Counter]:
        owners = self.system.owners
        return list(dict.fromkeys(owners[node] for node in self._free if node in owners))

    def _facts(self) -> Iterator[int]:
        """What is true of any counter: its marks are in order, and it is no further than time."""
        for counter in self.guessed:
            marks = {level: mark for level, mark in counter.marks.items() if self._are_free([mark])}
            yield in_order(self.graph, marks.values())
            if self.time and not counter.starts_full:
                for level, mark in marks.items():
                    yield self.graph.or_(mark ^ 1, self.graph.at_least(self.time.word, level))

    def _consistent(self, number: Number, after: bool = False) -> int:
        graph = self.graph
        word, marks = number[2:4] if after else number[:2]
        reached = [graph.at_least(word, level) for level in marks]
        wrong = graph.unequal([*marks.values()], reached)
        return graph.or_(wrong, graph.at_least(word, number.limit + 1)) ^ 1

    def _adds(self, number: Number, amount: Word) -> int:
        total = self.graph.add(number.word, amount)
        padding = [FALSE] * (len(total) - len(number.word))
        return self.graph.unequal(total, number.next_word + padding) ^ 1

    def _parts_of_a_move(self) -> Iterator[int]:
        graph, is_one_step = self.graph, self._is_one_step
        yield from (self._moved(each) for each in self.kept if each.limit <= self.longest_stepped)
        several = graph.any(self._steps[1:])
        yield graph.select(is_one_step, graph.and_(self._steps[0], several ^ 1), several)
        yield from (self._moved(each) for each in self.kept if each.limit > self.longest_stepped)
        if self.time:
            yield graph.and_(self._adds(self.time, self._steps), self._consistent(self.time, True))

    def _moved(self, counter: Counter) -> int:
        graph, number, is_one_step = self.graph, self.kept[counter], self._is_one_step
        after, marks = number.next_word, number.marks
        if counter.limit <= self.longest_stepped:
            rises = graph.and_(is_one_step, self._adds(number, [TRUE]))
        else:
            passes = (graph.and_(marks[n] ^ 1, graph.at_least(after, n + 1)) for n in marks)
            rises = graph.and_(self._adds(number, self._steps), graph.any(passes) ^ 1)
        restarts = graph.and_(graph.any(after) ^ 1, graph.or_(is_one_step, marks[min(marks)] ^ 1))
        advances = graph.and_(counter.advance, marks[counter.limit] ^ 1)
        goes_on = graph.select(advances, rises, graph.unequal(number.word, after) ^ 1)
        moved = graph.select(counter.clear, restarts, goes_on)
        return graph.and_(moved, self._consistent(number, after=True))

    def _scheduled(self, sensible: Diagram, following: set[int]) -> list[tuple[Diagram, Diagram]]:
        """Each part of a move, with the variables that no later one reads, which can go at once."""
        diagrams, parts = self.diagrams, [self.system.assumed, *self._parts_of_a_move()]
        last = {node: 0 for node in diagrams.numbers if 2 * node not in following}
        for place, part in enumerate(parts):
            nodes = self.graph.cone([part], diagrams.numbers)
            last |= {node: place for node in nodes if node in last}
        leaving: list[Word] = [[] for _ in parts]
        for node, place in last.items():
            leaving[place].append(2 * node)
        joined = [(sensible, diagrams.true)]
        for made, gone in zip(map(diagrams.of, parts), map(diagrams.cube, leaving), strict=True):
            # Each part costs a pass over the states, so small ones are taken together.
            before, earlier = joined[-1]
            if before.node_count() + made.node_count() < _NODES_IN_A_PART:
                joined[-1] = before & made, earlier & gone
            else:
                joined.append((made, gone))
        return joined

    def image(self, states: Diagram) -> Diagram:
        for part, leaving in self._parts:
            states = states.apply_exists(BooleanOperator.AND, part, leaving)
            self.diagrams.effort.spend(20)
        return states.substitute(self._renaming)

    def shifted(self, states: Diagram, amounts: Sequence[int]) -> Diagram:
        """With so much added to each number, where that changes none of its marks."""
        of, cube = self.diagrams.of, self.diagrams.cube
        for number, amount in zip(self.numbers, amounts, strict=True):
            if amount:
                adds = of(self._adds(number, constant(amount, amount.bit_length())))
                states = states.apply_exists(BooleanOperator.AND, adds, cube(number.word))
                states = states.substitute(self._renaming) & of(self._consistent(number))
                self.diagrams.effort.spend(20)
        return states

    def state(self, counts: Counts, after: bool = False) -> Diagram:
        pairs = zip(self.numbers, counts, strict=True)
        return self.diagrams.cube(chain(*(each.literals(count, after) for each, count in pairs)))

    def picked(self, choices: Diagram, steps: int = 1) -> tuple[Counts, Move]:
        literals = self.diagrams.picked(choices)
        true, owners = set(literals), self.system.owners
        true |= {each ^ 1 for each in self.diagrams.variables if each & 1 and each not in true}
        counts = tuple(
            sum(1 << place for place, bit in enumerate(number.word) if bit in true)
            for number in self.numbers
        )
        free = [literal for literal in literals if literal >> 1 in self._free]
        guesses = tuple(literal for literal in free if literal >> 1 in owners)
        return counts, Move(tuple(x for x in free if x >> 1 not in owners), guesses, steps)

    def move_to(self, counts: Counts, sources: Diagram) -> tuple[Counts, Move]:
        """One of these states, and its move to the counts."""
        target = self.state(counts, after=True)
        for part, _ in self._parts:
            sources &= part.apply_exists(BooleanOperator.AND, target, self._following)
        return self.picked(*self.diagrams.least(sources, self._steps))

    def is_contradicted(self, invariant: Diagram) -> bool:
        """Whether SAT finds that the states are no proof: they lack the start, or hold the goal, or
        one plain step leaves them. It works on the gates, and knows nothing of moves or lemmas.
        """
        if invariant.node_count() > _LARGEST_INVARIANT_FOR_SAT:
            return False
        graph, holds = self.graph, self.diagrams.as_gates(invariant)
        first: dict[int, int] = {}
        following: dict[int, int] = {}
        for each, number in self.kept.items():
            start = constant(each.start, len(number.word))
            later = counted_on(graph, number.word, each.clear, each.advance, each.limit)
            for values, word in (first, start), (following, later):
                values |= {old >> 1: new for old, new in zip(number.word, word, strict=True)}
                values |= {mark >> 1: graph.at_least(word, n) for n, mark in each.marks.items()}
        (at_first,), (afterwards,) = (graph.substituted([holds], v) for v in (first, following))
        leaves = graph.or_(self._goal, graph.and_(self.system.assumed, afterwards ^ 1))
        fails = graph.or_(at_first ^ 1, graph.all([holds, *self._facts(), leaves]))
        with GraphSolver() as solver:
            solver.encode_cone(graph, [fails])
            wanted = [solver.signed(fails)]
            return solver.solve_within(wanted, conflicts=_CONFLICTS_FOR_AN_INVARIANT) is True
