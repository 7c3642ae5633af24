"""Deciding claims with CaDiCaL, in batches that can be sent to other machines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from hwnet.base import bits, progress
from hwnet.toolchain.executor import Executor
from hwnet.toolchain.solver import Solver
from hwnet.verification.proof.claims import Claim, Failure, Impossible
from hwnet.verification.proof.graph import FALSE, Graph
from hwnet.verification.proof.limits import Deadline

# Batches do not depend on the number of workers, and so neither does a counterexample.
_MOST_BATCHES = 8
_FEWEST_CLAIMS_IN_A_BATCH = 64


class GraphSolver(Solver):
    """A solver that is given a graph's gates as clauses, by Tseitin's encoding."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers = {0: 1}
        """The variable of each node that has been encoded."""
        self.add_clause([-1])

    def encode(self, gates: Iterable[tuple[int, tuple[int, int] | None]]) -> None:
        """Each node comes after its operands."""
        for node, gate in gates:
            if node not in self.numbers:
                number = self.numbers[node] = len(self.numbers) + 1
                if gate:
                    a, b = map(self.signed, gate)
                    self.add_clauses([[-number, a], [-number, b], [number, -a, -b]])

    def encode_cone(self, graph: Graph, literals: Iterable[int]) -> None:
        self.encode((node, graph.gates[node]) for node in graph.cone(literals, self.numbers))

    def signed(self, literal: int) -> int:
        return -self.numbers[literal >> 1] if literal & 1 else self.numbers[literal >> 1]

    def refutes(self, literals: Iterable[int], conflicts: int) -> bool:
        """Whether so many conflicts suffice to show that the literals are never all true."""
        return self.solve_within([*map(self.signed, literals)], conflicts=conflicts) is False


class _Batch(NamedTuple):
    """The nodes that the claims depend on, in rising order, with their gates."""

    gates: dict[int, tuple[int, int] | None]
    lemmas: Sequence[Impossible]
    claims: Sequence[Claim]
    deadline: Deadline


def first_failure(
    graph: Graph,
    claims: Sequence[Claim],
    pool: Executor,
    deadline: Deadline,
    lemmas: Sequence[Impossible] = (),
) -> Failure | None:
    """None means that every claim holds."""
    unsettled = [claim for claim in claims if FALSE not in claim.violation]
    size = max(_FEWEST_CLAIMS_IN_A_BATCH, -(-len(unsettled) // _MOST_BATCHES))

    def batches() -> Iterator[_Batch]:
        for start in range(0, len(unsettled), size):
            part = unsettled[start : start + size]
            nodes = graph.cone(chain([FALSE], *(claim.violation for claim in part)))
            gates = {node: graph.gates[node] for node in nodes}
            useful = [lemma for lemma in lemmas if all(bit >> 1 in gates for bit in lemma)]
            yield _Batch(gates, useful, part, deadline)

    with progress.task("solving", len(unsettled)) as update:
        for number, failure in enumerate(pool.map(_solve, batches()), 1):
            if failure:
                return failure
            update(min(number * size, len(unsettled)))
    return None


def may_be_satisfiable(graph: Graph, literals: Sequence[int], conflicts: int) -> list[bool]:
    """False only for a literal that so many conflicts suffice to show never true."""
    with GraphSolver() as solver:
        solver.encode_cone(graph, literals)
        return [not solver.refutes([literal], conflicts) for literal in literals]


def _solve(batch: _Batch) -> Failure | None:
    batch.deadline.check()
    with GraphSolver() as solver:
        signed = solver.signed
        solver.encode(batch.gates.items())
        solver.add_clauses([-signed(bit) for bit in lemma] for lemma in batch.lemmas)
        for claim in batch.claims:
            assumptions = [*map(signed, claim.violation)]
            if solver.solve(assumptions, batch.deadline.check):
                model = set(solver.model())
                ones = (
                    place
                    for place, bit in enumerate(claim.query)
                    if bit >> 1 in batch.gates and signed(bit) in model
                )
                return Failure(claim.statement, bits.mask_of(ones))
            solver.add_clause([-literal for literal in assumptions])
    return None
