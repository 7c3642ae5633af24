"""Deciding claims with CaDiCaL, in batches that can be sent to other machines."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pysat.solvers import Cadical195

from hwnet.base import bits, progress
from hwnet.toolchain.executor import Executor
from hwnet.verification.proof.claims import Claim, Failure, Impossible
from hwnet.verification.proof.graph import FALSE, Graph
from hwnet.verification.proof.limits import Deadline

# Batches do not depend on the number of workers, and so neither does a counterexample.
_MOST_BATCHES = 8
_FEWEST_CLAIMS_IN_A_BATCH = 64
_CONFLICTS_BETWEEN_LOOKS = 2000


class _Batch(NamedTuple):
    """The nodes that the claims depend on, in rising order, with their gates."""

    nodes: list[int]
    gates: list[tuple[int, int] | None]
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
            present = set(nodes)
            useful = [lemma for lemma in lemmas if all(bit >> 1 in present for bit in lemma)]
            yield _Batch(nodes, [graph.gates[node] for node in nodes], useful, part, deadline)

    with progress.task("solving", len(unsettled)) as update:
        for number, failure in enumerate(pool.map(_solve, batches()), 1):
            if failure:
                return failure
            update(min(number * size, len(unsettled)))
    return None


def may_be_satisfiable(graph: Graph, literals: Sequence[int], conflicts: int) -> list[bool]:
    """False only for a literal that so many conflicts suffice to show never true."""
    nodes = graph.cone([FALSE, *literals])
    with Cadical195() as solver:
        signed = _encode(solver, nodes, [graph.gates[node] for node in nodes])
        results = []
        for literal in literals:
            solver.conf_budget(conflicts)
            results.append(solver.solve_limited([signed(literal)]) is not False)
    return results


def _encode(
    solver: Any, nodes: list[int], gates: list[tuple[int, int] | None]
) -> Callable[[int], int]:
    """Gives the solver's name for a literal."""
    numbers = {node: number for number, node in enumerate(nodes, 1)}

    def signed(literal: int) -> int:
        return -numbers[literal >> 1] if literal & 1 else numbers[literal >> 1]

    solver.add_clause([-signed(FALSE)])
    for number, gate in enumerate(gates, 1):
        if gate:
            a, b = map(signed, gate)
            solver.append_formula([[-number, a], [-number, b], [number, -a, -b]])
    return signed


def _solve(batch: _Batch) -> Failure | None:
    batch.deadline.check()
    with Cadical195() as solver:
        signed = _encode(solver, batch.nodes, batch.gates)
        solver.append_formula([-signed(bit) for bit in lemma] for lemma in batch.lemmas)
        for claim in batch.claims:
            assumptions = [*map(signed, claim.violation)]
            satisfiable = None
            while satisfiable is None:
                batch.deadline.check()
                solver.conf_budget(_CONFLICTS_BETWEEN_LOOKS)
                satisfiable = solver.solve_limited(assumptions)
            if satisfiable:
                model, nodes = set(solver.get_model()), set(batch.nodes)
                ones = (
                    place
                    for place, bit in enumerate(claim.query)
                    if bit >> 1 in nodes and signed(bit) in model
                )
                return Failure(claim.statement, bits.mask_of(ones))
            solver.add_clause([-literal for literal in assumptions])
    return None
