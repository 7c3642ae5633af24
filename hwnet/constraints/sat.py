"""Constraints as a SAT solver takes them, and the reason why nothing satisfies them."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from hwnet.base.errors import LimitError
from hwnet.constraints.definition import Constraint, Constraints, Gate
from hwnet.toolchain.solver import Solver

# Python handles a signal only between two calls of the solver, so each call is short.
_PROPAGATIONS_PER_CALL = 1_000_000
_MOST_CALLS = 200
_MOST_PARTIAL_SUMS = 50_000


class Formula:
    """Clauses that give each gate its value, and numbers for further variables.

    Gates add up their variables in `order`, as far as it goes, and else the heaviest first.
    """

    def __init__(self, constraints: Constraints, order: Sequence[int] = ()) -> None:
        self._places = {variable + 1: place for place, variable in enumerate(order)}
        self.top = len(constraints.variables) + len(constraints.gates)
        self.true = self.fresh()
        self.clauses: list[Sequence[int]] = [[self.true]]
        for number, gate in enumerate(constraints.gates, len(constraints.variables) + 1):
            width = min(gate.threshold, sum(gate.weights) - gate.threshold + 1)
            if min(width * len(gate.weights), 2 ** len(gate.weights)) > _MOST_PARTIAL_SUMS:
                self._define_by_adders(number, gate)
            else:
                self._define(number, gate)

    def fresh(self) -> int:
        self.top += 1
        return self.top

    def solver(self, clauses: Iterable[Sequence[int]] = ()) -> Solver:
        solver = Solver("glucose4")
        solver.add_clauses(chain(self.clauses, clauses))
        return solver

    def _define(self, number: int, gate: Gate) -> None:
        """A variable for each claim "the terms from here on sum to so much" that can come up."""
        terms = sorted(zip(gate.weights, gate.literals, strict=True), reverse=True)
        terms.sort(key=lambda term: self._places.get(abs(term[1]), len(self._places)))
        _, *rests = accumulate((-weight for weight, _ in terms), initial=sum(gate.weights))
        claims = {gate.threshold: number}
        for (weight, literal), rest in zip(terms, rests, strict=True):
            needs = {need - taken for need in claims for taken in (0, weight)}
            following = {need: self.fresh() for need in sorted(needs) if 0 < need <= rest}
            for need, claim in claims.items():
                without = following.get(need, -self.true)
                beside = following.get(need - weight, self.true if need <= weight else -self.true)
                self.clauses += [-without, claim], [-literal, -beside, claim]
                self.clauses += [-claim, beside], [-claim, literal, without]
            claims = following

    def _define_by_adders(self, number: int, gate: Gate) -> None:
        """The gate is the last carry of its sum plus 2ⁿ − threshold."""
        size = sum(gate.weights).bit_length()
        terms = [*zip(gate.weights, gate.literals, strict=True)]
        terms.append((2**size - gate.threshold, self.true))
        carries: list[int] = []
        for bit in range(size):
            column = carries + [literal for weight, literal in terms if weight >> bit & 1]
            carries = []
            while len(column) > 1:
                three, carry, parity = (*column[:3], -self.true)[:3], self.fresh(), self.fresh()
                self._define(carry, Gate(three, (1, 1, 1), 2))
                self._define(parity, Gate((*three, -carry), (1, 1, 1, 2), 3))
                column = [*column[3:], parity]
                carries.append(carry)
        self._define(number, Gate(tuple(carries), (1,) * len(carries), 1))


def is_satisfiable(
    solver: Solver, assumptions: Sequence[int] = (), most_calls: int = _MOST_CALLS
) -> bool:
    for _ in range(most_calls):
        answer = solver.solve_within(assumptions, propagations=_PROPAGATIONS_PER_CALL)
        if answer is not None:
            return answer
    raise LimitError("these constraints are too hard for the SAT solver; simplify or split them")


def contradiction(constraints: Constraints) -> list[Constraint]:
    """Constraints that nothing satisfies, though it would without any one of them; or none."""
    formula = Formula(constraints)
    with formula.solver(constraints.clauses) as solver:
        if is_satisfiable(solver):
            return []
    switches = {formula.fresh(): constraint for constraint in constraints.constraints}
    switched = ((-switch, *clause) for switch, own in switches.items() for clause in own.clauses)
    with formula.solver(switched) as solver:
        is_satisfiable(solver, list(switches))
        needed: list[int] = []
        doubtful = sorted(solver.unsatisfiable_core())
        while doubtful:
            switch = doubtful.pop()
            if is_satisfiable(solver, needed + doubtful):
                needed.append(switch)
            else:
                doubtful = sorted(set(doubtful).intersection(solver.unsatisfiable_core()))
    return [switches[switch] for switch in sorted(needed)]
