"""The `vote` method: the most accurate committee that fits a budget of LUTs.

Short trials on held-out rows decide how to augment the rows, and whether a smaller committee or a
few boxes are as accurate. The winner is then trained on all rows.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hwnet.base import progress
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.tree import Tree
from hwnet.kinds.classifier.training.voting import pool
from hwnet.kinds.classifier.training.voting.backfitting import Effort, backfit
from hwnet.kinds.classifier.training.voting.candidates import candidates
from hwnet.kinds.classifier.training.voting.pool import Copies

Copying = Callable[[Rows, int, np.random.Generator], Copies]

_ROUNDS = 200
_ROWS_FOR_A_ROUND = 40
_TRIAL_ROUNDS = 12
_MOST_WORK = 7e9
"""Of all rounds together, in words of rows that members look at."""
_COPIES = 16
_FEWEST_COPIES = 6_000
_MOST_COPIES = 360_000
_MOST_SCORES = 2e7
_MOST_TRIAL_CELLS = 6_000_000
_FEWEST_TRIAL_ROWS = 2_000
_MOST_DISTILLED_CELLS = 2_000_000
_MOST_SPLITS = 255
_SHRINKING = 3


class Plan(NamedTuple):
    copying: Copying
    budget: float


def vote(rows: Rows, area: Area, max_luts: int, seed: int) -> Committee:
    return _Trainer(rows, area, max_luts, seed).best()


class _Trainer:
    def __init__(self, rows: Rows, area: Area, max_luts: int, seed: int) -> None:
        self.max_luts, budget = max_luts, area.aim(max_luts)
        self.rows, self.area, self.budget, self.seed = rows, area, budget, seed
        self.random = np.random.default_rng(seed)
        most = max(_FEWEST_TRIAL_ROWS, _MOST_TRIAL_CELLS // len(rows.scales))
        self.sample = (
            rows if len(rows) <= most else rows.only(self.random.permutation(len(rows))[:most])
        )
        self.tree = Tree(self.sample, area, min(_MOST_SPLITS, 1 + int(budget)), seed)
        self.comparisons = candidates(self.sample, list(area.spans), self.tree.comparisons)
        large = self.sample.positions.size > _MOST_DISTILLED_CELLS
        self.folds = self.sample.folds(self.random, once=large)

    def best(self) -> Committee:
        splits, tree_errors = self.tree.best_size(
            self.folds, lambda splits: self.tree.luts(splits) <= self.budget
        )
        if self.folds and tree_errors and self.comparisons and self._holds_a_committee(self.budget):
            plan, errors = self._best_plan()
            if errors < tree_errors and (committee := self._within_budget(plan)):
                return committee
        tree = self.tree
        if self.sample is not self.rows:
            tree = Tree(self.rows, self.area, max(1, splits), self.seed)
        while tree.luts(splits) > self.budget:
            splits -= 1
        return tree.committee(splits)

    def _within_budget(self, plan: Plan) -> Committee | None:
        while self._holds_a_committee(plan.budget):
            with progress.task("training the committee", 100) as update:
                committee = self._fitted(self.rows, plan, lambda done: update(int(100 * done)))
            if (luts := self.area.committee(committee)) <= self.max_luts:
                return committee
            plan = plan._replace(budget=0.95 * plan.budget * self.max_luts / luts)
        return None

    def _holds_a_committee(self, budget: float) -> bool:
        return 1.5 * self.area.votes([2] * self.rows.classes) <= budget

    def _best_plan(self) -> tuple[Plan, float]:
        ways: list[Copying] = [pool.jittered]
        if self.rows.positions.size <= _MOST_DISTILLED_CELLS:
            ways += pool.distilled, pool.no_copies
        with progress.task("trying committees on held-out rows") as update:
            tried: dict[Plan, float] = {}

            def errors(plan: Plan) -> float:
                if plan not in tried:
                    tried[plan] = sum(self._errors(plan, *fold) for fold in self.folds)
                    update(len(tried))
                return tried[plan]

            def doubted(plan: Plan) -> float:
                """Copies gain more from a long training than a short trial shows."""
                return errors(plan) + (plan.copying is pool.no_copies) * math.sqrt(errors(plan))

            best = min((Plan(way, self.budget) for way in ways), key=doubted)
            while self._holds_a_committee(best.budget / _SHRINKING):
                smaller = Plan(best.copying, best.budget / _SHRINKING)
                # So does a larger committee, where the trial had only some of the rows.
                allowance = 0 if self.sample is self.rows else math.sqrt(errors(best))
                if errors(smaller) + allowance > errors(best):
                    break
                best = smaller
        return best, errors(best)

    def _errors(self, plan: Plan, learned: Rows, judged: Rows) -> float:
        labels = self._fitted(learned, plan).decide(judged.codes.astype(np.int64)).label
        return round(float(judged.weights[labels != judged.labels].sum()), 3)

    def _fitted(
        self, rows: Rows, plan: Plan, advance: Callable[[float], None] | None = None
    ) -> Committee:
        """Without `advance` it is a short trial."""
        count = min(max(_COPIES * len(rows), _FEWEST_COPIES), _MOST_COPIES)
        count = max(
            0, min(count if advance else count // 3, int(_MOST_SCORES / rows.classes) - len(rows))
        )
        learned = pool.pooled(rows, self.comparisons, plan.copying(rows, count, self.random))
        drawn = int(np.clip(len(learned.labels) / 90, 2_000, 5_000))
        work = plan.budget / 2 * drawn * (learned.bits.shape[1] + 4)
        rounds = min(_MOST_WORK / work, _ROUNDS, 3 * _TRIAL_ROUNDS + len(rows) / _ROWS_FOR_A_ROUND)
        rounds = max(int(rounds) if advance else 0, _TRIAL_ROUNDS)
        return backfit(
            learned,
            self.comparisons,
            self.area,
            plan.budget,
            Effort(rounds, drawn),
            self.random,
            advance or (lambda done: None),
        )
