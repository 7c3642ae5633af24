"""Short trainings on folds, which tell what each budget and each way of copying rows would give."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.voting.backfitting import Backfitting, Effort
from hwnet.kinds.classifier.training.voting.kernels import transposed

_EFFORT = Effort(rounds=8, drawn=2_000)
_LEAST_LAST_BUDGET = 200
NOISE = 0.3
"""Standard errors of a count of errors. Trials on the same rows differ by less than a whole one."""


class Fold(NamedTuple):
    learned: Rows
    judged: Rows
    bits: Integers
    """The comparisons of the judged rows."""


class Trial(NamedTuple):
    budget: int
    luts: float
    errors: float
    """The weight of the held-out rows that are wrong."""
    scores: list[Floats]
    """Those of each fold's held-out rows."""

    @property
    def noise(self) -> float:
        return NOISE * math.sqrt(self.errors)


def trial(fits: Sequence[Backfitting], folds: Sequence[Fold], budget: int, effort: Effort) -> Trial:
    """Each fold's committee is trained on, to that budget."""
    errors, scores = [], []
    for fit, (_, judged, bits) in zip(fits, folds, strict=True):
        planes = transposed(bits)
        # The mean of the last rounds has less of the search's own noise.
        late = (done for done in fit.rounds(budget, effort) if done > effort.rounds - 2)
        votes = [fit.votes(planes)[:, : len(judged)].T for _ in late]
        errors.append(np.mean([judged.weights @ (v.argmax(1) != judged.labels) for v in votes]))
        scores.append(votes[-1].astype(np.float32))
    luts = float(np.mean([fit.estimate for fit in fits]))
    return Trial(budget, luts, round(float(sum(errors)), 3), scores)


def grown(
    fits: Sequence[Backfitting], folds: Sequence[Fold], budgets: Sequence[int]
) -> list[Trial]:
    """The committees grow through the budgets, until two in turn have gained nothing."""
    trials: list[Trial] = []
    for budget in budgets:
        trials.append(trial(fits, folds, budget, _EFFORT))
        if not trials[-1].errors:
            break
        if len(trials) > 2 and budget >= _LEAST_LAST_BUDGET:
            earlier = min(one.errors for one in trials[:-2])
            if all(one.errors + one.noise >= earlier for one in trials[-2:]):
                break
    return trials


def best_of(trials: Sequence[Trial]) -> Trial:
    return min(trials, key=lambda one: one.errors)


def near_the_best(trials: Sequence[Trial]) -> list[Trial]:
    best = best_of(trials)
    return [one for one in trials if one.errors <= best.errors + best.noise]
