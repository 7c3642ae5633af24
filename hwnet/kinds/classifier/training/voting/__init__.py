"""The `vote` method: a committee that is as small and as accurate as the rows allow.

Short trials on held-out rows decide how to augment the rows, how large the committee should be, and
whether a tree's few boxes are as accurate. The winner is trained on all rows, and fitted to the
budget by measuring it.
"""

import itertools
import logging
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from hwnet.base import progress
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.outcome import HeldOut, Point
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.tree import Tree
from hwnet.kinds.classifier.training.voting.backfitting import Backfitting, Effort
from hwnet.kinds.classifier.training.voting.candidates import candidates
from hwnet.kinds.classifier.training.voting.copies import (
    Copying,
    distilled,
    jittered,
    no_copies,
    widely_jittered,
)
from hwnet.kinds.classifier.training.voting.loss import CrossEntropy
from hwnet.kinds.classifier.training.voting.pool import pooled
from hwnet.kinds.classifier.training.voting.trials import (
    NOISE,
    Fold,
    Trial,
    best_of,
    grown,
    near_the_best,
    trial,
)

_ROUNDS = 800
_FEWEST_ROUNDS = 12
_UNTRIED_ROUNDS = 60
_ROWS_FOR_A_ROUND = 40
_MOST_WORK = 4e10
"""Of all rounds together, in words of rows that members look at."""
_COPIES, _DISTILLED_COPIES = 48, 16
_FEWEST_COPIES = 10_000
_MOST_COPIES, _MOST_TRIED_COPIES = 2_000_000, 160_000
_MOST_COPIED_CELLS = 1.6e9
_MOST_SCORES = 2e7
_JUDGED_ROWS = 750
_MOST_JUDGED_ROWS = 5_000
_MOST_SAMPLED_CELLS = 6_000_000
_FEWEST_SAMPLED_ROWS = 2_000
_MOST_DISTILLED_CELLS = 2_000_000
_MOST_DISTILLED_CLASSES = 50
_SMALL_TABLE = 2_000
_MOST_SPLITS = 255
BUDGETS = (12, 25, 50, 100, 200, 400, 800, 1_600, 3_200, 6_400, 12_800)
_MOST_LUTS_OF_A_CLASS = 200
_FULL = 0.96
"""A core that takes this share of its budget is not trained further to fill it."""
_REFILLS = 2
_SAFELY, _MOST_GROWTH = 0.99, 1.3
_LONG_TRAINING = 100
_LEFT_BY_TRAINING = 0.9
"""The share of a trial's errors that the long training on a large table leaves."""
_LIKE_THE_TREE = 0.05
"""The rows on which the two may differ, as a share of those that are wrong."""
_CHANCE_ERRORS = 2
"""So few wrong rows do not show that a tree is worse."""
_USUAL_ERROR_RATE = 0.1

_log = logging.getLogger(__name__)
_Model = TypeVar("_Model")


class Budget(NamedTuple):
    luts: int
    size: Callable[[Committee], int]
    """The LUTs of a committee's core, or a bound on them."""


class Choice(NamedTuple):
    committee: Committee
    budget: int
    curve: Sequence[Point] = ()
    held_out: HeldOut | None = None


def vote(
    rows: Rows,
    area: Area,
    budget: Budget | None,
    seed: int,
    copyings: Sequence[Copying] = (),
    graded: bool = False,
) -> Choice:
    """Without a budget, the smallest committee within noise of the best. `copyings` go first.

    With `graded` the scores are to be cut at a threshold, so a tree will not do, and more members
    are better.
    """
    return _Trainer(rows, area, budget, seed).best(copyings, graded)


def vote_untried(
    rows: Rows, area: Area, luts: int, budget: Budget | None, seed: int
) -> Committee | None:
    """A committee of that size on the rows as they are, if one fits."""
    trainer = _Trainer(rows, area, budget, seed)
    if not (trainer.comparisons and trainer._holds_a_committee(luts)):
        return None
    return trainer._committee(no_copies, luts, _USUAL_ERROR_RATE, _UNTRIED_ROUNDS)


class _Trainer:
    def __init__(self, rows: Rows, area: Area, budget: Budget | None, seed: int) -> None:
        self.area, self.budget, self.seed = area, budget, seed
        self.random = np.random.default_rng(seed)
        self.rows = rows = rows.mixed(self.random)
        if budget:
            self.budgets = [*(luts for luts in BUDGETS if 1.4 * luts < budget.luts), budget.luts]
        else:
            most = min(_MOST_LUTS_OF_A_CLASS * rows.classes, max(len(rows), 40 * rows.classes, 200))
            self.budgets = [luts for luts in BUDGETS if luts <= most]
        most = max(_FEWEST_SAMPLED_ROWS, _MOST_SAMPLED_CELLS // len(rows.scales))
        self.sample = (
            rows if len(rows) <= most else rows.only(self.random.permutation(len(rows))[:most])
        )
        self.tree = Tree(self.sample, area, min(_MOST_SPLITS, self.budgets[-1]), seed)
        self.comparisons = candidates(self.sample, area, self.tree.comparisons)

    def best(self, copyings: Sequence[Copying], graded: bool) -> Choice:
        judged = (
            _JUDGED_ROWS
            if len(self.rows) <= _SMALL_TABLE
            else min(len(self.rows) * 2 // 5, _MOST_JUDGED_ROWS)
        )
        folds = self.rows.folds(self.random, judged)
        tree_folds = folds if self.sample is self.rows else self.sample.folds(self.random, 1)
        splits, errors = self.tree.best_size(
            tree_folds, lambda splits: self.tree.luts(splits) <= self.budgets[-1]
        )
        tree_accuracy = _accuracy(errors, tree_folds)
        budgets = [luts for luts in self.budgets if self._holds_a_committee(luts)]
        curve: list[Point] = []
        if folds and (errors or graded) and self.comparisons and budgets:
            copying, trials = self._tried(
                [*(copyings or self._copyings()), no_copies], folds, budgets
            )
            curve = [Point(t.budget, round(t.luts), _accuracy(t.errors, folds)) for t in trials]
            chosen = near_the_best(trials)[-1 if self.budget or graded else 0]
            # The tree's size was chosen on those same rows, which flatters it.
            likely = _accuracy(errors + NOISE * math.sqrt(errors), tree_folds)
            as_boxes = not graded and likely >= _accuracy(self._left(best_of(trials)), folds)
            error_rate = 1 - _accuracy(chosen.errors, folds)
            committee = None if as_boxes else self._committee(copying, chosen.budget, error_rate)
            if committee and (graded or not self._is_like_the_tree(committee, splits, error_rate)):
                held_out = HeldOut.of(chosen.scores, [judged for _, judged in folds])
                return Choice(committee, chosen.budget, curve, held_out)
        if graded:
            lack = "a larger budget of LUTs" if folds and self.comparisons else "more varied rows"
            raise InputError(f"a committee whose scores can be set to a rate needs {lack}")
        return self._boxes(splits, tree_folds, tree_accuracy, curve)

    def _left(self, best: Trial) -> float:
        """The errors that a fully trained committee is likely to make."""
        share = _LEFT_BY_TRAINING if len(self.rows) > _SMALL_TABLE else 1
        return max(share * best.errors, _CHANCE_ERRORS)

    def _is_like_the_tree(self, committee: Committee, splits: int, error_rate: float) -> bool:
        """Whether it has only learned the tree's few boxes in a longer way."""
        codes = self.sample.codes.astype(np.int64)
        differs = committee.decide(codes).label != self.tree.committee(splits).decide(codes).label
        unlike = np.average(differs, weights=self.sample.weights)
        is_larger = self.area.committee(committee) > self.tree.luts(splits)
        return is_larger and bool(unlike <= _LIKE_THE_TREE * error_rate)

    def _copyings(self) -> list[Copying]:
        rows = self.rows
        if rows.positions.size > _MOST_DISTILLED_CELLS or rows.classes > _MOST_DISTILLED_CLASSES:
            return [jittered, widely_jittered]
        return [distilled] if len(rows) <= _SMALL_TABLE else [distilled, jittered]

    def _holds_a_committee(self, budget: float) -> bool:
        return 1.5 * self.area.votes([2] * self.rows.classes) <= budget

    def _tried(
        self,
        copyings: Sequence[Copying],
        pairs: Sequence[tuple[Rows, Rows]],
        budgets: Sequence[int],
    ) -> tuple[Copying, list[Trial]]:
        """The best way to copy rows, and its trials. The first way finds a size to compare at."""
        folds = [Fold(*pair, pooled(pair[1], self.comparisons).bits) for pair in pairs]

        def started(copying: Copying) -> list[Backfitting]:
            copies = min(self._copies(folds[0].learned, copying) // 3, _MOST_TRIED_COPIES)
            return [self._backfitting(fold.learned, copying, copies) for fold in folds]

        with progress.task("trying committees on held-out rows", len(copyings) + 1) as update:
            fits, (first, *others) = started(copyings[0]), copyings
            trials = grown(fits, folds, budgets)
            luts, errors = trials[-1].budget, {first: best_of(trials).errors}
            rounds, drawn, _ = self._effort(luts)
            longer = Effort(max(_FEWEST_ROUNDS, rounds // 8), drawn * 2 // 3)
            if len(self.rows) > _SMALL_TABLE:
                errors[first] = trial(fits, folds, luts, longer).errors
            for copying in others:
                update(len(errors))
                errors[copying] = trial(started(copying), folds, luts, longer).errors
            update(len(errors))
            _log.info("held-out errors of each way to copy rows: %s", list(errors.values()))
            # Copies gain more from a long training than a trial shows, and the first ones most.
            # So another way must win by so many standard errors.
            doubts = dict.fromkeys(others, 1.0) | {first: 0, no_copies: 1.5}
            best = min(
                errors, key=lambda way: errors[way] + doubts[way] * math.sqrt(errors[way] + 1)
            )
            return best, trials if best is first else grown(started(best), folds, budgets)

    def _copies(self, rows: Rows, copying: Copying) -> int:
        each = _DISTILLED_COPIES if copying is distilled else _COPIES
        cells = max(len(rows.scales), len(self.comparisons))
        count = min(max(each * len(rows), _FEWEST_COPIES), _MOST_COPIES, _MOST_COPIED_CELLS / cells)
        return max(0, int(min(count, _MOST_SCORES / rows.classes - len(rows))))

    def _backfitting(
        self, rows: Rows, copying: Copying, copies: int, error_rate: float = _USUAL_ERROR_RATE
    ) -> Backfitting:
        bits, labels, weights = pooled(rows, self.comparisons, copying(rows, copies, self.random))
        loss = CrossEntropy(labels, weights, rows.classes, error_rate)
        return Backfitting(bits, loss, self.comparisons, self.area, self.random)

    def _effort(self, budget: float) -> Effort:
        drawn = int(np.clip(len(self.rows) / 2, 3_000, 7_000))
        work = budget / 2 * drawn * (len(self.comparisons) / 64 + 4)
        rounds = min(
            _MOST_WORK / work, _ROUNDS, 3 * _FEWEST_ROUNDS + len(self.rows) / _ROWS_FOR_A_ROUND
        )
        return Effort(max(int(rounds), _FEWEST_ROUNDS), drawn)

    def _committee(
        self, copying: Copying, luts: int, error_rate: float, rounds: int = _ROUNDS
    ) -> Committee | None:
        """Trained on all rows."""
        effort = self._effort(luts)
        effort = effort._replace(rounds=min(effort.rounds, rounds))
        with progress.task("training the committee", effort.rounds) as update:
            fit = self._backfitting(
                self.rows, copying, self._copies(self.rows, copying), error_rate
            )
            aim = float(luts)
            if self.budget and luts == self.budget.luts and effort.rounds >= _LONG_TRAINING:
                # A rough committee shows how Yosys counts this kind, while all can still adapt.
                list(fit.rounds(luts, effort._replace(rounds=_FEWEST_ROUNDS * 2)))
                ratio = fit.estimate / max(1, self.budget.size(fit.committee()))
                aim, effort = _SAFELY * luts * min(ratio, _MOST_GROWTH), effort._replace(start=0.01)
            for done in fit.rounds(aim, effort):
                update(done)
        if not self.budget:
            return fit.committee()
        most, size = self.budget
        return fitted_to_budget(
            fit, fit.committee, size, most, luts, aim, effort, self._holds_a_committee
        )

    def _boxes(
        self, splits: int, folds: Sequence[tuple[Rows, Rows]], accuracy: float, curve: list[Point]
    ) -> Choice:
        tree = self.tree
        if self.sample is not self.rows:
            tree = Tree(self.rows, self.area, max(1, splits), self.seed)
        while self.budget and (size := self.budget.size(tree.committee(splits))) > self.budget.luts:
            splits = min(splits - 1, splits * self.budget.luts // size)
        committee, luts = tree.committee(splits), math.ceil(tree.luts(splits))
        if not folds:
            return Choice(committee, luts)
        trials = (
            Tree(learned, self.area, max(1, splits), self.seed).committee(splits)
            for learned, _ in folds
        )
        judged = [rows for _, rows in folds]
        scores = [
            t.decide(r.codes.astype(np.int64)).scores.astype(np.float32)
            for t, r in zip(trials, judged, strict=True)
        ]
        curve = sorted([Point(luts, luts, accuracy), *(p for p in curve if p.budget != luts)])
        return Choice(committee, luts, curve, HeldOut.of(scores, judged))


def fitted_to_budget(
    fit: Backfitting,
    finished: Callable[[], _Model],
    size_of: Callable[[_Model], int],
    most: int,
    luts: int,
    aim: float,
    effort: Effort,
    holds_members: Callable[[float], bool],
) -> _Model | None:
    """The members train on while their core is over `most`, or well under `luts` if that is it."""
    fitting, filled = None, 0
    effort = Effort(max(6, effort.rounds // 8), effort.drawn, start=0.7)
    with progress.task("fitting the budget") as update:
        for attempt in itertools.count(1):
            size = size_of(model := finished())
            if filled <= size <= most:
                fitting, filled = model, size
                if luts < most or size >= _FULL * luts - 2:
                    break
            if fitting and attempt > _REFILLS:
                break
            ratio = (1 - 0.015 * attempt) * most / max(1, size)
            aim = min(aim, fit.estimate) * ratio if ratio < 1 else aim * min(ratio, _MOST_GROWTH)
            if not holds_members(aim):
                break
            for _ in fit.rounds(aim, effort):
                update(attempt)
    return fitting


def _accuracy(errors: float, folds: Sequence[tuple[Rows, Rows]]) -> float:
    return 1 - errors / (sum(float(judged.weights.sum()) for _, judged in folds) or 1)
