"""Whether a system can ever meet a goal, and by which shortest run.

Most goals depend on the values of few counters. So the search starts without any, plays each run
that it finds on the whole system, and keeps those counters whose marks it has guessed wrongly.
"""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from oxidd.util import DDMemoryError

from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline, Inconclusive
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.reachability.abstraction import Abstraction, Move, Question
from hwnet.verification.reachability.diagrams import Effort, Exhausted, Store
from hwnet.verification.reachability.inputs import Inputs
from hwnet.verification.reachability.simulation import Simulator
from hwnet.verification.reachability.system import Counter, Run, System, controls, in_order
from hwnet.verification.reachability.traversal import Loop, Traversal, unrolled

_CONFLICTS_WITHOUT_STATE = 2000
_BITS_KEPT_AT_ONCE = 8
_LONGEST_STEPPED = 127, 15, 16_383
_FIRST_WORK = 500_000
_ROUNDS_FOR_A_WARNING, _ROUNDS_FOR_THE_SHORTEST, _ROUNDS_FOR_A_VERDICT = 2, 4, 20
_MOVES_FOR_A_WARNING = 30_000


class _Budget(NamedTuple):
    deadline: Deadline
    rounds: int
    moves: int = 10_000_000


class _TooLong(Inconclusive):
    def __init__(self, path: list[Move | Loop]) -> None:
        super().__init__("a trace that may decide it is too long to replay")
        self.path = path


class Witness(NamedTuple):
    """A run whose last step meets the goal. It is shortest unless that was too hard to settle."""

    run: Run
    is_shortest: bool


class Reachability:
    """A question that is not settled raises `TimeLimitError` or `Inconclusive`."""

    def __init__(self, system: System, goals: Sequence[int], deadline: Deadline) -> None:
        """Random walks look for all `goals` at once, which is cheaper than a search for each."""
        self.system, self._deadline, self._solver = system, deadline, GraphSolver()
        self._store, self._ways = Store(), list(_LONGEST_STEPPED)
        self._inputs = inputs = Inputs(system, self._solver, deadline)
        simulator = Simulator(system, goals)
        leaves = {*system.comparisons, *(bit >> 1 for bit in system.inputs)}
        read = system.graph.cone([*goals, system.assumed, *controls(simulator.counters)], leaves)
        changes = [
            (inputs.mask([literal]), values)
            for node in filter(leaves.__contains__, read)
            for literal in (2 * node, 2 * node + 1)
            if (values := inputs.meeting((literal,))) is not None
        ]
        self._walked = simulator.walks(changes)

    def witness(self, goal: int, shortest: bool = True) -> Witness | None:
        """None is a proof that no run meets the goal. Without `shortest`, little goes into that."""
        if (run := self._any_run(goal, _Budget(self._deadline, _ROUNDS_FOR_A_VERDICT))) is None:
            return None
        last = sum(held for _, held in run) - 1
        is_shortest = last == 0
        with suppress(TimeLimitError, Inconclusive):
            # Verdicts on other goals matter more, so it leaves them half of the time.
            deadline = Deadline.after(self._deadline.remaining() / 2)
            budget = _Budget(deadline, _ROUNDS_FOR_THE_SHORTEST if shortest else 1)
            if last and (shorter := self._refined(goal, last - 1, budget)):
                return Witness(shorter, True)
            is_shortest = True
            if shortest and goal in self._walked:
                # A random walk sets inputs that do not matter.
                run = self._refined(goal, last, _Budget(deadline, 1)) or run
        return Witness(run, is_shortest)

    def is_met(self, goal: int) -> bool | None:
        """None if a modest effort does not tell."""
        budget = _Budget(self._deadline, _ROUNDS_FOR_A_WARNING, _MOVES_FOR_A_WARNING)
        try:
            return self._any_run(goal, budget) is not None
        except _TooLong as error:
            moves = set(unrolled(error.path, once=True))
            is_real = all(
                not m.guesses and self._inputs.meeting(m.inputs) is not None for m in moves
            )
            return is_real or None
        except Inconclusive:
            return None

    def _any_run(self, goal: int, budget: _Budget) -> Run | None:
        if goal in self._walked:
            return self._walked[goal]
        budget.deadline.check()
        graph = self.system.graph
        facts = [in_order(graph, each.marks.values()) for each in self.system.read_by([goal])]
        self._solver.encode_cone(graph, [goal, *facts])
        if self._solver.refutes([goal, *facts], _CONFLICTS_WITHOUT_STATE):
            return None
        return self._refined(goal, None, budget)

    def _refined(self, goal: int, latest: int | None, budget: _Budget) -> Run | None:
        """With `latest`, the run that meets the goal first, if that is at that step or before."""
        system, lemmas, kept = self.system, self._inputs.impossible, set[Counter]()
        simulator = Simulator(system, [goal])
        at_rest = zip(simulator.counters, simulator.hold(0, simulator.start, 1)[2], strict=True)
        full = {counter for counter, count in at_rest if count == counter.limit}
        question = Question(system, goal, latest, kept, lemmas, full)
        while True:
            kept |= self._nearest_bits([goal, system.assumed, *controls(kept)], kept)
            if (path := self._path(question, budget)) is None:
                return None
            known = len(kept) + len(lemmas)
            if run := self._played(path, simulator, kept, budget):
                return run
            assert len(kept) + len(lemmas) > known, "the diagrams and the simulation disagree"

    def _path(self, question: Question, budget: _Budget) -> list[Move | Loop] | None:
        """Jumps relate all counters that run at once, which single steps do not.

        So each way of dividing the counters gets a turn, with more work in each round.
        """
        limits = sorted(counter.limit for counter in question.kept)
        ways: dict[int, int] = {}
        for way in self._ways:
            ways.setdefault(bisect_right(limits, way), way)
        for work in (_FIRST_WORK * 5**power for power in range(budget.rounds)):
            for stepped, way in list(ways.items()):
                try:
                    path = _traversed(question, way, self._store.effort(work, budget.deadline))
                except Exhausted:
                    continue
                except DDMemoryError:
                    if work > _FIRST_WORK:
                        del ways[stepped]
                    continue
                self._ways.sort(key=way.__ne__)
                return path
        raise Exhausted

    def _nearest_bits(self, literals: list[int], kept: set[Counter]) -> set[Counter]:
        """Bits cost little, and keeping them saves rounds."""
        found: list[Counter] = []
        while len(found) < _BITS_KEPT_AT_ONCE:
            bits = [each for each in self.system.read_by(literals) if each.limit == 1]
            if not (new := [each for each in bits if each not in kept and each not in found]):
                break
            found += new
            literals = [*controls(new)]
        return set(found[:_BITS_KEPT_AT_ONCE])

    def _played(
        self, path: list[Move | Loop], simulator: Simulator, kept: set[Counter], budget: _Budget
    ) -> Run | None:
        """The path as a run to the goal. If it is none, `kept` or the lemmas have grown."""
        (goal,), counts, run, moves = simulator.goals, simulator.start, Run(), 0
        for literals, guesses, left in unrolled(path):
            if (inputs := self._inputs.meeting(literals)) is None:
                return None
            while left:
                budget.deadline.check()
                if (moves := moves + 1) > budget.moves:
                    raise _TooLong(path)
                truth, steps, counts = simulator.hold(inputs, counts, left)
                held = run.pop()[1] if run and run[-1][0] == inputs else 0
                run.append((inputs, held + (1 if truth[goal] else steps)))
                if truth[goal]:
                    return run
                kept.update(self.system.owners[x >> 1] for x in guesses if not truth[x])
                if not truth[self.system.assumed]:
                    return None
                left -= steps
        return None


def _traversed(question: Question, way: int, effort: Effort) -> list[Move | Loop] | None:
    abstraction = Abstraction(question, way, effort)
    traversal = Traversal(abstraction)
    path = traversal.path()
    if not (path or abstraction.time) and abstraction.is_contradicted(traversal.reached):
        raise Inconclusive("SAT contradicts the diagrams, which is a bug in hwnet")
    return path
