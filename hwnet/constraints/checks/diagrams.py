"""The proof that decision diagrams accept exactly the models of their constraints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base import progress
from hwnet.base.errors import MismatchError
from hwnet.constraints.definition import Clause, Constraints, Gate
from hwnet.constraints.diagram import REJECT, Diagram
from hwnet.constraints.sat import Formula, is_satisfiable
from hwnet.toolchain.solver import Solver

_EMPTY = 0
_MOST_TALLIES = 10_000_000
_MOST_SOLVER_CALLS = 30
_ACCEPTS_TOO_MUCH = "the diagram accepts a broken constraint"
_REJECTS_TOO_MUCH = "the diagram rejects valid labels"


def check_diagrams(
    constraints: Constraints, diagrams: Sequence[Diagram], others: Sequence[int]
) -> None:
    """Prove that the diagrams together accept exactly what satisfies the constraints.

    The variables in `others` and their clauses are left out, and nothing may link them to the rest.
    """
    covered = sorted([*others, *(variable for own in diagrams for variable in own.variables)])
    require(covered == list(range(len(constraints.variables))), "a label is not decided once")
    owner = dict.fromkeys((variable + 1 for variable in others), -1)
    owner |= {v + 1: index for index, own in enumerate(diagrams) for v in own.variables}
    gates_of: dict[int, dict[int, Gate]] = defaultdict(dict)
    for number, gate in enumerate(constraints.gates, len(constraints.variables) + 1):
        owner[number] = _sole_owner(gate.literals, owner)
        gates_of[owner[number]][number] = gate
    clauses_of = defaultdict(list)
    for clause in constraints.clauses:
        clauses_of[_sole_owner(clause, owner)].append(clause)

    formula = Formula(constraints, [variable for own in diagrams for variable in own.variables])
    with (
        formula.solver(constraints.clauses) as solver,
        progress.task("proving the diagrams right", len(diagrams)) as update,
    ):
        # With no model at all, the solver would agree to anything.
        require(is_satisfiable(solver), _ACCEPTS_TOO_MUCH)
        for index, diagram in enumerate(diagrams):
            dead_ends = any((layer == REJECT).all(axis=1).any() for layer in diagram.layers)
            require(not dead_ends, "the diagram has a dead end")
            clauses = clauses_of[index]
            if not gates_of[index]:
                _prove_edge_by_edge(solver, diagram, clauses)
            elif not _prove_by_tallies(diagram, gates_of[index], clauses):
                _prove_at_once(formula, diagram, clauses)
            update(index + 1)


def _sole_owner(literals: Sequence[int], owner: dict[int, int]) -> int:
    owners = {owner[abs(literal)] for literal in literals}
    require(len(owners) == 1, "labels that a constraint links are decided apart")
    return owners.pop()


def _prove_by_tallies(diagram: Diagram, gates: dict[int, Gate], clauses: list[Clause]) -> bool:
    """Follow every walk, with a tally for each gate and clause. False if there are too many.

    Walks that agree in their node and all tallies are followed as one. This settles the sums on
    which a SAT solver is lost.
    """
    checks = [*gates.values(), *(Gate(clause, (1,) * len(clause), 1) for clause in clauses)]
    numbers = list(gates)
    unread = [len(check.literals) for check in checks]
    readers = defaultdict(list)
    for index, check in enumerate(checks):
        for literal, weight in zip(check.literals, check.weights, strict=True):
            readers[abs(literal)].append((index, literal > 0, weight))
    walks = np.zeros((1, len(checks) + 1), np.int32)  # the tallies, and last the node
    work = 0
    for variable, layer in zip(*diagram, strict=True):
        if (work := work + walks.size) > _MOST_TALLIES:
            return False
        walks, values = walks.repeat(2, axis=0), np.tile([0, 1], len(walks))
        walks[:, -1] = np.vstack([layer, [REJECT, REJECT]])[walks[:, -1], values]
        is_valid = np.ones(len(walks), np.bool_)
        known = [(variable + 1, values == 1)]
        for number, truth in known:  # a queue: a gate joins it once all its literals are known
            for index, sign, weight in readers[number]:
                tally, least = walks[:, index], checks[index].threshold
                tally[:] = np.minimum(tally + weight * (truth == sign), least)
                unread[index] -= 1
                if not unread[index]:
                    if index < len(numbers):
                        known.append((numbers[index], tally == least))
                    else:
                        is_valid &= tally == least
                    tally[:] = 0
        require((walks[~is_valid, -1] == REJECT).all(), _ACCEPTS_TOO_MUCH)
        walks = np.unique(walks[is_valid], axis=0)
    require((walks[:, -1] != REJECT).all(), _REJECTS_TOO_MUCH)
    return True


def _prove_at_once(formula: Formula, diagram: Diagram, clauses: list[Clause]) -> None:
    """For clauses with gates. A variable for each node says that the walk on is accepted."""
    top = formula.top
    definitions: list[list[int]] = []
    accepts = [formula.true]
    for variable, layer in zip(diagram.variables[::-1], diagram.layers[::-1], strict=True):
        below, accepts = accepts, list(range(top + 1, top + 1 + len(layer)))
        top += len(layer)
        for node, children in zip(accepts, layer.tolist(), strict=True):
            low, high = (-formula.true if child == REJECT else below[child] for child in children)
            for is_other, child in ((variable + 1, low), (-variable - 1, high)):
                definitions += [is_other, -node, child], [is_other, node, -child]
            definitions += [-node, low, high], [node, -low, -high]
    with formula.solver(definitions) as solver:
        for clause in clauses:
            breaking = [accepts[0], *(-literal for literal in clause)]
            require(not is_satisfiable(solver, breaking, _MOST_SOLVER_CALLS), _ACCEPTS_TOO_MUCH)
        solver.add_clauses(clauses)
        require(not is_satisfiable(solver, [-accepts[0]], _MOST_SOLVER_CALLS), _REJECTS_TOO_MUCH)


class _Remainder(NamedTuple):
    """What a walk leaves of the clauses it has begun, and its literals that later clauses share."""

    tails: frozenset[int]
    literals: tuple[int, ...]


class _Tails:
    """Clauses in the diagram's order. A tail is a literal and a shorter tail, and has a number."""

    def __init__(self, clauses: list[Clause], variables: list[int]) -> None:
        depth_of = {variable + 1: depth for depth, variable in enumerate(variables)}
        numbers: dict[tuple[int, int], int] = {}
        self.starting: list[set[int]] = [set() for _ in variables]
        self.last_depth = dict(depth_of)
        for clause in clauses:
            ordered = sorted(clause, key=lambda literal: -depth_of[abs(literal)])
            tail, last = _EMPTY, depth_of[abs(ordered[0])]
            for literal in ordered:
                tail = numbers.setdefault((literal, tail), len(numbers) + 1)
                self.last_depth[abs(literal)] = max(self.last_depth[abs(literal)], last)
            self.starting[depth_of[abs(ordered[-1])]].add(tail)
        self.parts = [(0, _EMPTY), *numbers]
        self.headed: list[set[int]] = [set() for _ in variables]
        for (literal, _), tail in numbers.items():
            self.headed[depth_of[abs(literal)]].add(tail)
        self._ends = set(self.last_depth.values())

    def after(self, before: _Remainder, depth: int, literal: int) -> _Remainder:
        touched = (before.tails & self.headed[depth]) | self.starting[depth]
        rests = (rest for head, rest in map(self.parts.__getitem__, touched) if head != literal)
        literals = (*before.literals, literal)
        if depth in self._ends:
            literals = tuple(own for own in literals if self.last_depth[abs(own)] > depth)
        return _Remainder((before.tails - touched).union(rests), literals)

    def denial(self, tail: int) -> Iterator[int]:
        while tail != _EMPTY:
            literal, tail = self.parts[tail]
            yield -literal


def _prove_edge_by_edge(solver: Solver, diagram: Diagram, clauses: list[Clause]) -> None:
    """By induction: all edges into a node leave equivalent clauses, and a rejection no model.

    The solver holds the clauses alone, so each question is small, however large the diagram is.
    """
    tails = _Tails(clauses, diagram.variables)
    nodes = {0: _Remainder(frozenset(), ())}
    for depth, (variable, layer) in enumerate(zip(*diagram, strict=True)):
        above, nodes = nodes, {}
        for node, before in above.items():
            for literal, child in zip(
                (-variable - 1, variable + 1), layer[node].tolist(), strict=True
            ):
                left = tails.after(before, depth, literal)
                if child == REJECT:
                    hopeless = _EMPTY in left.tails or not is_satisfiable(solver, left.literals)
                    require(hopeless, _REJECTS_TOO_MUCH)
                    continue
                require(_EMPTY not in left.tails, _ACCEPTS_TOO_MUCH)
                first = nodes.setdefault(child, left)
                for one, other in ((left, first), (first, left)):
                    for tail in other.tails - one.tails:
                        differs = is_satisfiable(solver, [*one.literals, *tails.denial(tail)])
                        require(not differs, "the diagram merges walks that differ")


def require(holds: object, fault: str) -> None:
    if not holds:
        raise MismatchError(f"the repair failed its check, which is a fault in hwnet: {fault}")
