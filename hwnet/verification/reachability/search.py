"""Whether a system can ever meet a goal, and by which shortest run.

Most goals depend on the values of few counters. So the search starts without any, plays each run
that it finds on the whole system, and keeps those counters whose marks it has guessed wrongly.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from oxidd.bcdd import BCDDManager
from oxidd.util import DDMemoryError

from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline, Inconclusive
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.reachability.abstraction import Abstraction, Move
from hwnet.verification.reachability.diagrams import MOST_NODES, Effort, new_manager
from hwnet.verification.reachability.inputs import Inputs
from hwnet.verification.reachability.simulation import Simulator
from hwnet.verification.reachability.system import Counter, Run, System, controls, in_order
from hwnet.verification.reachability.traversal import Loop, Traversal, unrolled

_CONFLICTS_WITHOUT_STATE = 2000
_BITS_KEPT_AT_ONCE = 24
_MODEST_WORK = 300_000
_WORK_FOR_THE_SHORTEST = 20_000_000
_MOST_CHANGES_IN_A_RUN = 10_000_000


class Witness(NamedTuple):
    """A run whose last step meets the goal. It is shortest unless that was too hard to settle."""

    run: Run
    is_shortest: bool


class Reachability:
    """A question that is not settled raises `TimeLimitError` or `Inconclusive`."""

    def __init__(self, system: System, goals: Sequence[int], deadline: Deadline) -> None:
        """Random walks look for all `goals` at once, which is cheaper than a search for each."""
        self.system, self._deadline, self._solver = system, deadline, GraphSolver()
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
        self._runs = simulator.walks(changes)

    @cached_property
    def _manager(self) -> BCDDManager:
        return new_manager()

    def witness(self, goal: int, shortest: bool = True) -> Witness | None:
        """None is a proof that no run meets the goal."""
        if (run := self._any_run(goal, math.inf)) is None:
            return None
        if (steps := sum(held for _, held in run)) == 1:
            return Witness(run, True)
        with suppress(TimeLimitError, Inconclusive):
            work = _WORK_FOR_THE_SHORTEST if shortest else _MODEST_WORK
            return Witness(self._refined(goal, steps - 2, work) or run, True)
        return Witness(run, False)

    def is_met(self, goal: int) -> bool | None:
        """None if a modest effort does not tell."""
        with suppress(Inconclusive):
            return self._any_run(goal, _MODEST_WORK) is not None
        return None

    def _any_run(self, goal: int, work: float) -> Run | None:
        if goal not in self._runs:
            self._deadline.check()
            graph = self.system.graph
            facts = [in_order(graph, each.marks.values()) for each in self.system.read_by([goal])]
            self._solver.encode_cone(graph, [goal, *facts])
            if self._solver.refutes([goal, *facts], _CONFLICTS_WITHOUT_STATE):
                return None
            if (run := self._refined(goal, None, work)) is None:
                return None
            self._runs[goal] = run
        return self._runs[goal]

    def _refined(self, goal: int, latest: int | None, work: float) -> Run | None:
        """With `latest`, the run that meets the goal first, if that is at that step or before."""
        system, effort = self.system, Effort(self._deadline, work)
        simulator, kept = Simulator(system, [goal]), set[Counter]()
        while True:
            kept |= self._nearest_bits([goal, system.assumed, *controls(kept)], kept)
            lemmas = self._inputs.impossible
            with _within_memory():
                view = Abstraction(system, kept, goal, latest, lemmas, self._manager, effort)
                traversal = Traversal(view)
                if (path := traversal.path()) is None:
                    if latest is None and view.is_contradicted(traversal.reached):
                        raise Inconclusive("SAT contradicts the diagrams, which is a bug in hwnet")
                    return None
            known = len(kept) + len(lemmas)
            if run := self._played(path, simulator, kept, effort):
                return run
            assert len(kept) + len(lemmas) > known, "the diagrams and the simulation disagree"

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
        self, path: list[Move | Loop], simulator: Simulator, kept: set[Counter], effort: Effort
    ) -> Run | None:
        """The path as a run to the goal. If it is none, `kept` or the lemmas have grown."""
        (goal,), counts, run = simulator.goals, simulator.start, Run()
        wrong: set[Counter] = set()
        for literals, guesses, left in unrolled(path):
            if (inputs := self._inputs.meeting(literals)) is None:
                return None
            while left:
                effort.spend(1)
                truth, steps, counts = simulator.hold(inputs, counts, left)
                held = run.pop()[1] if run and run[-1][0] == inputs else 0
                run.append((inputs, held + (1 if truth[goal] else steps)))
                if truth[goal]:
                    return run
                wrong.update(self.system.owners[x >> 1] for x in guesses if not truth[x])
                if not truth[self.system.assumed]:
                    kept |= wrong
                    return None
                left -= steps
            if len(run) > _MOST_CHANGES_IN_A_RUN:
                raise Inconclusive("a trace that may decide it is too long to replay")
        kept |= wrong
        return None


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except DDMemoryError:
        raise Inconclusive(f"its states do not fit {MOST_NODES:,} nodes of a diagram") from None
