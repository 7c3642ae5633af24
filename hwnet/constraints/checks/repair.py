"""A repair on sample scores, beside answers that owe nothing to its diagrams or cuts."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import warn
from hwnet.constraints.checks.diagrams import require
from hwnet.constraints.costs import Floats, ScoreMatrix
from hwnet.constraints.definition import Constraint, Constraints
from hwnet.constraints.sat import Formula, is_satisfiable
from hwnet.constraints.solvers import by_integer_program
from hwnet.toolchain.solver import Solver

_SAMPLES = 96
_SOLVED = 24
_SECONDS = 10
_SECONDS_PER_ROW = 2
_CERTAIN = 10_000


def check_samples(
    run: Callable[[ScoreMatrix], Sequence[Booleans]],
    constraints: Constraints,
    greedy: Sequence[int],
    columns: Sequence[int | None],
    threshold: np.float32 | np.float64,
    logits: bool,
) -> None:
    """Compare `run`, which gives `repaired` and `violated`, with independent answers.

    These come from an integer program, and for the `greedy` variables from a SAT solver. The
    scores have the type of `threshold`.
    """
    scores, margins = _samples(len(columns), threshold, logits)
    repaired, violated = run(scores)
    present = scores >= threshold
    known = [column for column, variable in enumerate(columns) if variable is not None]
    scored = np.array([columns[column] for column in known])
    unchanged = np.delete(repaired == present, known, axis=1)
    require(unchanged.all(), "a label without constraints is changed")
    _check_violations(constraints, scored, present[:, known], repaired[:, known], violated)

    is_greedy = np.isin(scored, greedy)
    formula = Formula(constraints)
    exempt = {variable + 1 for variable in greedy}
    clauses = tuple(clause for clause in constraints.clauses if abs(clause[0]) not in exempt)
    optimised = Constraints(constraints.variables, (Constraint(clauses, ""),), constraints.gates)
    # A valid row that is unchanged is the best, so the solvers' time goes to the others.
    doubtful = np.flatnonzero(violated.any(axis=1))[:_SOLVED].tolist()
    deadline, solved = time.process_time() + _SECONDS, 0
    with formula.solver(constraints.clauses) as solver:
        for row, labels in enumerate(repaired[:, known]):
            literals = np.where(labels, scored + 1, -scored - 1).tolist()
            require(is_satisfiable(solver, literals), "a repaired row breaks a constraint")
            if row not in doubtful or time.process_time() > deadline:
                continue
            gains, offered = margins[row, known], present[row, known] & is_greedy
            ranked = scored[offered][np.argsort(-gains[offered], kind="stable")]
            _check_greedy(solver, ranked + 1, scored[labels & is_greedy] + 1)
            objective = np.zeros(len(constraints.variables))
            objective[scored] = gains * ~is_greedy
            best = by_integer_program(optimised, objective, _SECONDS_PER_ROW)
            if best is not None:
                loss = objective[scored] @ (best[scored].astype(int) - labels)
                require(loss < 1e-4, "a repaired row is not the most probable")
                solved += 1
    if solved < len(doubtful):
        warn(f"in {_SECONDS} s, an optimum was found to check {solved} of {len(doubtful)} samples")


def _samples(
    columns: int, threshold: np.float32 | np.float64, logits: bool
) -> tuple[ScoreMatrix, Floats]:
    """Scores with few to many labels present, and what having each label gains."""
    random = np.random.default_rng(0)
    least = float(threshold)
    neutral = least if logits else np.log(least / (1 - least))
    drawn = neutral + random.normal(
        np.resize([0, -2, 1, -4, 2], (_SAMPLES, 1)), 2, (_SAMPLES, columns)
    )
    extreme = random.random(drawn.shape) < (np.arange(_SAMPLES)[:, None] % 8 == 7) / 4
    drawn[extreme] = random.choice([-np.inf, np.inf, np.nan], extreme.sum())
    with np.errstate(divide="ignore"):
        scaled = drawn if logits else 1 / (1 + np.exp(-drawn))
        scores = scaled.astype(np.float32) if isinstance(threshold, np.float32) else scaled
        exact = scores.astype(np.float64)
        margins = (exact if logits else np.log(exact / (1 - exact))) - neutral
    return scores, np.nan_to_num(margins.clip(-_CERTAIN, _CERTAIN))


def _check_violations(
    constraints: Constraints,
    scored: Integers,
    present: Booleans,
    repaired: Booleans,
    violated: Booleans,
) -> None:
    changed = (present != repaired).any(axis=1)
    require(np.array_equal(violated.any(axis=1), changed), "violations and changes disagree")
    # What the host does not score takes its value from the repair, which does not show it.
    unknown = set(range(1, len(constraints.variables) + 1)) - set((scored + 1).tolist())
    for number, gate in enumerate(constraints.gates, len(constraints.variables) + 1):
        if not unknown.isdisjoint(map(abs, gate.literals)):
            unknown.add(number)
    settled = [
        all(unknown.isdisjoint(map(abs, clause)) for clause in own.clauses)
        for own in constraints.constraints
    ]
    values = np.zeros((len(present), len(constraints.variables)), np.bool_)
    values[:, scored] = present
    agrees = (constraints.violated(values) == violated)[:, settled]
    require(agrees.all(), "`violated` names the wrong constraints")


def _check_greedy(solver: Solver, ranked: Integers, got: Integers) -> None:
    """`got` is valid, so only the labels that it lacks, and those that it adds, need a reason."""
    has = set(got.tolist())
    kept: list[int] = []
    for label in ranked.tolist():
        if label in has:
            kept.append(label)
        else:
            require(not is_satisfiable(solver, [label, *kept]), "a harmless label is dropped")
    for label in has.difference(kept):
        require(not is_satisfiable(solver, [-label, *kept]), "a label is added for no reason")
