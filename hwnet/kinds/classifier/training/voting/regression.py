"""A committee that estimates a quantity: the same members and backfitting, on squared error.

Most members vote 1, and a few that carry the trend vote more. Short trials on held-out rows choose
those votes, how to copy the rows and, without a budget, the size.
"""

import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.readout import Readout, finest_scale
from hwnet.kinds.classifier.training.area import Adders
from hwnet.kinds.classifier.training.outcome import Point
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.voting import BUDGETS, fitted_to_budget
from hwnet.kinds.classifier.training.voting.backfitting import Backfitting, Effort
from hwnet.kinds.classifier.training.voting.candidates import candidates
from hwnet.kinds.classifier.training.voting.copies import scattered
from hwnet.kinds.classifier.training.voting.pool import pooled
from hwnet.kinds.classifier.training.voting.squares import SquaredError

_WORTHS = (4, 2, 2, 1, 1, 1), (16, 8, 4, 2, 1), (1, 1, 1)
"""The votes of equal shares of the members."""
_REACHES = 1.0, 0.2, 0.02, 0.0
"""How far copies move, as a share of the usual distance. With 0 there are none."""
_ALL_VOTES = 1.1, 2.0
"""What all votes together come to, in ranges of the target."""
_OF_A_FEATURE = 127
_COPIES, _FEWEST_COPIES, _MOST_COPIES = 8, 1_000, 60_000
_MOST_TAUGHT_CELLS = 2_000_000
_MOST_TRIED_ROWS = 20_000
_FEWEST_TAUGHT_ROWS = 25
_FEWEST_TRIED_ROWS = 250
_FEWEST_BOOSTED_ROWS = 1_000
_JUDGED_ROWS = 200
_DRAWN = 10_000
_MOST_ROUNDS, _TRIAL_ROUNDS, _GROWING_ROUNDS = 160, 10, 6
_MOST_TURNS = 60_000
_COOLED = 0.65
"""Noise undoes more here than in a classifier, so most of the annealing is skipped."""
_TRIED_LUTS, _MOST_LUTS = 400, 1_600
_AS_GOOD = 1.04
"""The ratio of squared errors within which the smaller committee wins."""

_log = logging.getLogger(__name__)

Teacher = Callable[[Floats], Floats]
Pool = tuple[Integers, Floats, Floats]
"""Packed comparisons, targets and weights."""


class Regressor(NamedTuple):
    committee: Committee
    readout: Readout


class Recipe(NamedTuple):
    reach: float = _REACHES[0]
    worths: tuple[int, ...] = _WORTHS[0]
    all_votes: float = _ALL_VOTES[0]


class Regression:
    """`rows` have targets, and as labels the part of the targets' range in which they lie."""

    def __init__(self, rows: Rows, area: Adders, output_bits: int | None, seed: int) -> None:
        self._area, self._bits, self._random = area, output_bits, np.random.default_rng(seed)
        self._rows = self._sample = rows = rows.mixed(self._random)
        if len(rows) > _MOST_TRIED_ROWS:
            self._sample = rows.only(self._random.permutation(len(rows))[:_MOST_TRIED_ROWS])
        self._comparisons = candidates(self._sample, area, [], _OF_A_FEATURE)

    def best(
        self, most: int, size: Callable[[Regressor], int]
    ) -> tuple[Regressor, int, list[Point]]:
        """Within the budget, if there is one. With the size that it aimed at, and those tried."""
        rows, recipe, curve = self._rows, Recipe(), list[Point]()
        constant = _regressor(Committee((), (0,)), rows, self._bits)
        if (
            not self._comparisons
            or not np.ptp(_targets(rows))
            or not self._area.holds(most or _MOST_LUTS, 1)
        ):
            return constant, 0, curve
        # More members than rows have nothing left to learn.
        luts = min(most or _MOST_LUTS, max(BUDGETS[2], len(rows) * (4 if most else 1)))
        folds = (
            self._sample.folds(self._random, _JUDGED_ROWS)
            if len(rows) >= _FEWEST_TRIED_ROWS
            else []
        )
        if folds:
            recipe, curve = self._tried(
                folds, min(luts, _TRIED_LUTS), [] if most else [n for n in BUDGETS[1:] if n <= luts]
            )
        if curve:
            least = min(1 - point.accuracy for point in curve)
            luts = next(point.budget for point in curve if 1 - point.accuracy <= _AS_GOOD * least)
        fit, finished = self._started(self._pool(rows, recipe.reach), rows, recipe, luts)
        rounds = int(np.clip(min(len(rows) / 20, _MOST_TURNS / luts), _TRIAL_ROUNDS, _MOST_ROUNDS))
        effort = Effort(rounds, _DRAWN, _COOLED)
        with progress.task("training the committee", rounds) as update:
            for done in fit.rounds(luts, effort):
                update(done)
        if not most:
            return finished(), luts, curve
        holds = partial(self._area.holds, sums=len(self._worths(recipe, luts)))
        found = fitted_to_budget(fit, finished, size, most, luts, luts, effort, holds)
        return found or constant, luts, curve

    def _tried(
        self, folds: Sequence[tuple[Rows, Rows]], luts: int, sizes: Sequence[int]
    ) -> tuple[Recipe, list[Point]]:
        """One choice after the other, and then each of the sizes while they gain."""
        teachers = [cache(partial(_teacher, learned, self._random)) for learned, _ in folds]
        judged_targets = np.concatenate([_targets(judged) for _, judged in folds])
        unit = float(np.ptp(_targets(self._rows)))

        @cache
        def pools(reach: float) -> list[Pool]:
            pairs = zip(folds, teachers, strict=True)
            return [self._pool(learned, reach, teacher) for (learned, _), teacher in pairs]

        @cache
        def error(recipe: Recipe, luts: int) -> float:
            errors = []
            for (learned, judged), pool in zip(folds, pools(recipe.reach), strict=True):
                fit, finished = self._started(pool, learned, recipe, luts)
                list(fit.rounds(luts, Effort(_TRIAL_ROUNDS, _DRAWN // 3, _COOLED)))
                committee, readout = finished()
                given = readout.predictions(committee.decide(judged.codes.astype(np.int64)).scores)
                errors.append(np.square((given - _targets(judged)) / unit) * judged.weights)
            _log.info(
                "%s in %d LUTs: %.4g", recipe, luts, unit * np.concatenate(errors).mean() ** 0.5
            )
            return float(np.concatenate(errors).mean())

        recipe, curve, at_size = Recipe(), list[Point](), partial(error, luts=luts)
        with progress.task("trying committees on held-out rows"):
            recipe = min((recipe._replace(reach=each) for each in _REACHES), key=at_size)
            recipe = min((recipe._replace(worths=each) for each in _WORTHS), key=at_size)
            recipe = min((recipe._replace(all_votes=each) for each in _ALL_VOTES), key=at_size)
            variance = float(np.var(judged_targets / unit)) or 1.0
            for size in sizes:
                curve.append(Point(size, size, 1 - error(recipe, luts=size) / variance))
                if len(curve) > 2 and 1 - curve[-3].accuracy <= _AS_GOOD * (1 - curve[-1].accuracy):
                    break
        return recipe, curve

    def _pool(self, rows: Rows, reach: float, teacher: Callable[[], Teacher] | None = None) -> Pool:
        """With targets from 0 to 1. Copies get theirs from a stronger model."""
        copies = []
        if reach and rows.positions.size <= _MOST_TAUGHT_CELLS and len(rows) >= _FEWEST_TAUGHT_ROWS:
            taught = teacher() if teacher else _teacher(rows, self._random)
            count = min(max(_COPIES * len(rows), _FEWEST_COPIES), _MOST_COPIES) // (
                2 if teacher else 1
            )
            blocks = scattered(rows, count, self._random, reach)
            copies = [(moved, taught(moved), np.ones(len(moved), np.float32)) for moved in blocks]
        unlabelled = ((moved, np.zeros(len(moved), np.int64), ones) for moved, _, ones in copies)
        bits, _, weights = pooled(rows, self._comparisons, unlabelled)
        return bits, np.concatenate([_unit_targets(rows), *(copy[1] for copy in copies)]), weights

    def _worths(self, recipe: Recipe, luts: int) -> tuple[int, ...]:
        return recipe.worths if self._area.holds(luts / 2, len(recipe.worths)) else (1,)

    def _started(
        self, pool: Pool, rows: Rows, recipe: Recipe, luts: int
    ) -> tuple[Backfitting, Callable[[], Regressor]]:
        """Members that are just grown, and what makes a regressor of them at any time."""
        (bits, targets, weights), worths = pool, self._worths(recipe, luts)
        members = max(1, 0.65 * luts / self._area.member)
        loss = SquaredError(
            targets, weights, worths, recipe.all_votes / (members * float(np.mean(worths)))
        )
        fit = Backfitting(bits, loss, self._comparisons, self._area, self._random)
        list(fit.rounds(luts, Effort(_GROWING_ROUNDS, _DRAWN // 3)))

        def finished() -> Regressor:
            voting = (
                Member(m.boxes, ((0, worths[index] * votes),))
                for m in fit.committee().members
                for index, votes in m.votes
            )
            return _regressor(Committee(tuple(voting), (0,)), rows, self._bits)

        return fit, finished


def _regressor(committee: Committee, rows: Rows, bits: int | None) -> Regressor:
    """Without a width, the field holds every sum. The scale and offset have the least error."""
    scores = committee.decide(rows.codes.astype(np.int64)).scores
    needed, shift = max(1, sum(m.votes[0][1] for m in committee.members).bit_length()), 0
    if bits and bits < needed:
        shift = max(0, int(np.ptp(scores)).bit_length() - bits)
        bias = min(0, (1 << bits + shift) - 1 - int(scores.max()))
        committee, scores = replace(committee, biases=(bias,)), scores + bias
    readout, targets = Readout(bits or needed, shift, 1, 0), _targets(rows)
    values, weights = readout.values(scores), rows.weights.astype(np.float64)
    mean, middle = (float(np.average(x, weights=weights)) for x in (targets, values))
    spread = float(weights @ np.square(values - middle))
    scale = (
        float((weights * (values - middle)) @ (targets - mean)) / spread if np.ptp(values) else 0
    )
    least = finest_scale(2 * float(np.abs(targets).max()))
    if scale <= least:
        return Regressor(Committee((), (0,)), Readout(bits or 1, 0, max(1, least), mean))
    return Regressor(committee, replace(readout, scale=scale, offset=mean - scale * middle))


def _targets(rows: Rows) -> NDArray[np.float64]:
    assert rows.targets is not None
    return rows.targets


def _unit_targets(rows: Rows) -> Floats:
    targets = _targets(rows)
    return np.asarray((targets - targets.min()) / (np.ptp(targets) or 1), np.float32)


def _teacher(rows: Rows, random: np.random.Generator) -> Teacher:
    """A plane, and trees on what it leaves, as far as they explain rows that they have not seen."""
    middle, seed = np.median(rows.codes, axis=0), int(random.integers(2**31))
    x, y, weights = (rows.codes - middle) * rows.scales, _unit_targets(rows), rows.weights
    plane = RidgeCV(np.logspace(-3, 3, 7)).fit(x, y, weights)
    left = y - plane.predict(x)
    forest = ExtraTreesRegressor(
        min(40, 8 + len(y) // 10),
        min_samples_leaf=2,
        bootstrap=True,
        oob_score=True,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):  # that some rows are in every tree's sample
        unseen = forest.fit(x, left, weights).oob_prediction_
    trust = np.clip(unseen @ left / (unseen @ unseen or 1), 0, 1)
    trees = [forest]
    if len(y) >= _FEWEST_BOOSTED_ROWS:
        booster = HistGradientBoostingRegressor(
            learning_rate=0.15, max_iter=150, early_stopping=False, random_state=seed
        )
        trees.append(booster.fit(x, left, weights))

    def taught(positions: Floats) -> Floats:
        moved = (positions - middle) * rows.scales
        rest = trust * np.mean([model.predict(moved) for model in trees], axis=0)
        return np.asarray((plane.predict(moved) + rest).clip(0, 1), np.float32)

    return taught
