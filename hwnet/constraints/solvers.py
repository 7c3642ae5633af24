"""The best valid values for one row, by a solver. This needs no diagram, and no ONNX holds it."""

import math

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from hwnet.base.bits import Booleans
from hwnet.base.errors import ToolError
from hwnet.constraints.costs import Floats
from hwnet.constraints.definition import Clause, Constraints
from hwnet.toolchain.solver import max_sat

# A cost is at least 10⁻⁸, so this makes a whole number of it without rounding.
_WHOLE = 2.0**80
# HiGHS stops within 10⁻⁶ of the optimum, which is coarser than the costs that break ties.
_MAGNIFIED = 2.0**20


def best_values(constraints: Constraints, gains: Floats) -> Booleans:
    """The values that satisfy the constraints and have the highest sum of gains."""
    values = gains > 0
    if not constraints.violated(values[None]).any():
        return values
    # MaxSAT is exact at any precision, but very slow on counts and sums.
    best = (by_integer_program if constraints.gates else _by_max_sat)(constraints, gains)
    if best is None:
        raise ToolError("the solver found no best labels for a row of scores")
    return best


def _by_max_sat(constraints: Constraints, gains: Floats) -> Booleans:
    weights = [
        (number if gain > 0 else -number, int(abs(gain) * _WHOLE))
        for number, gain in enumerate(gains.tolist(), 1)
        if gain
    ]
    return np.isin(np.arange(len(gains)) + 1, max_sat(len(gains), constraints.clauses, weights))


def by_integer_program(
    constraints: Constraints, gains: Floats, seconds: float = math.inf
) -> Booleans | None:
    """None if the time runs out."""
    clauses = list(constraints.clauses)
    while True:
        result = milp(
            np.pad(-_MAGNIFIED * gains, (0, len(constraints.gates))),
            constraints=_inequalities(constraints, clauses),
            integrality=1,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0, "time_limit": seconds},
        )
        if not result.success:
            return None
        values: Booleans = result.x[: len(gains)] > 0.5
        if not constraints.violated(values[None]).any():
            return values
        # Within the solver's tolerance, a sum with large weights can just miss its bound.
        clauses.append(tuple(-n if value else n for n, value in enumerate(values, 1)))


def _inequalities(constraints: Constraints, clauses: list[Clause]) -> LinearConstraint:
    # Each row is literals, their weights and the least sum. The first always holds.
    rows: list[tuple[tuple[int, ...], tuple[int, ...], int]] = [((1,), (1,), 0)]
    rows += ((clause, (1,) * len(clause), 1) for clause in clauses)
    count = len(constraints.variables)
    for number, (literals, weights, least) in enumerate(constraints.gates, count + 1):
        missing = sum(weights) - least + 1
        rows.append(((*literals, -number), (*weights, least), least))
        rows.append(((*(-x for x in literals), number), (*weights, missing), missing))
    terms, factors = np.hstack([np.array(row[:2]) for row in rows])
    places = np.repeat(np.arange(len(rows)), [len(row[0]) for row in rows])
    shape = (len(rows), count + len(constraints.gates))
    matrix = coo_array((np.sign(terms) * factors, (places, abs(terms) - 1)), shape)
    bounds = [row[2] for row in rows] - np.bincount(places, factors * (terms < 0))
    return LinearConstraint(matrix, bounds)
