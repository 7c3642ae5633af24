"""Training a committee of one-LUT members, by backfitting on the cross-entropy of their votes.

Each member in turn is taken out, swaps an input, takes the truth table that helps the others most
and is put back. Swaps are forced at first, and ever less often, as in annealing. All along,
members are added or dropped so that they fill what the comparisons leave of the budget.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Member
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.voting.kernels import count_votes, refit
from hwnet.kinds.classifier.training.voting.pool import Pool, transposed
from hwnet.kinds.classifier.training.voting.tables import boxes_of

_GROWING_ROUNDS = 4
_SETTLING = 0.85
"""From this share of the rounds on, no swap is forced and no comparison is added."""
_TEMPERATURE = 0.25
"""Times the square root of a class's members."""
_COLDEST = 0.6
_PRICE = 0.6
"""What a LUT of comparisons must earn, as a share of the loss for each LUT of the budget."""
_LEAST_LOSS = 0.02
_UNAFFORDABLE = 1e30


class Effort(NamedTuple):
    rounds: int
    drawn: int
    """The rows that a class's members see in a round, drawn where the loss is."""


def backfit(
    pool: Pool,
    comparisons: Sequence[Comparison],
    area: Area,
    budget: float,
    effort: Effort,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> Committee:
    """The pool's bit i + 1 is comparison i. Its bit 0 is never set, and stands for no input."""
    fit = _Fit(pool, comparisons, area, budget, random)
    for number in range(effort.rounds):
        done = number / effort.rounds
        settling = done >= _SETTLING
        sizes = fit.affordable(reserve=0.25 * max(0, 1 - number / _GROWING_ROUNDS))
        grown = min(1, (number + 1) / _GROWING_ROUNDS)
        fit.begin_round(sizes, price=_PRICE * min(1, 0.2 + 2 * done), closed=settling)
        for label in random.permutation(pool.classes):
            size = int(np.ceil(sizes[label] * grown))
            forced = max(0, 1 - done / _SETTLING)
            fit.visit(label, size, forced, effort.drawn * (3 if settling else 1))
        advance(done)
    return fit.committee()


class _Fit:
    def __init__(
        self,
        pool: Pool,
        comparisons: Sequence[Comparison],
        area: Area,
        budget: float,
        random: np.random.Generator,
    ) -> None:
        self.pool, self.comparisons, self.area = pool, comparisons, area
        self.budget, self.random = budget, random
        self.planes = transposed(pool.bits, len(comparisons) + 1)
        self.costs = np.array([0, *map(area.comparison, comparisons)], np.float32)
        self.uses = np.zeros(len(self.costs), np.int64)
        self.uses[0] = 2**40
        self.inputs = [np.zeros((0, area.lut_size), np.int64) for _ in range(pool.classes)]
        self.tables = [np.zeros(0, np.int64) for _ in range(pool.classes)]
        self.votes = np.zeros((pool.classes, self.planes.shape[1] * 64), np.float32)
        # A lower class wins a tie, so it counts as half a vote ahead, and a higher one behind.
        self.leads = np.sign(pool.labels - np.arange(pool.classes)[:, None]).astype(np.float32) / 2
        # The classes with the most rows get the members that do not go round.
        shares = np.bincount(pool.labels, pool.weights, pool.classes)
        self.ranked = sorted(range(pool.classes), key=lambda label: -shares[label])

    def affordable(self, reserve: float) -> Integers:
        """Members for each class, with that share of the budget left for comparisons to come."""
        used = (self.comparisons[index] for index in np.flatnonzero(self.uses[1:]).tolist())
        reserved = reserve * self.budget * min(1, self.costs.mean())
        left = self.budget - self.area.comparisons(used) - reserved
        count = len(self.ranked)

        def shared(members: int) -> list[int]:
            return [(members + count - 1 - place) // count for place in range(count)]

        members = max(count, int(left / 2) + 4 * count)
        while members > count and self.area.votes(shared(members)) > left:
            members -= 1
        sizes = np.zeros(self.pool.classes, np.int64)
        sizes[self.ranked] = shared(members)
        return sizes

    def begin_round(self, sizes: Integers, price: float, closed: bool) -> None:
        rows, labels = len(self.pool.labels), self.pool.labels
        self.step = 1 / max(_COLDEST, _TEMPERATURE * float(np.sqrt(sizes.max())))
        scores = self.votes[:, :rows] + self.leads
        self.powers = np.exp(np.float32(self.step) * (scores - scores.max(axis=0)).clip(-40))
        self.total = self.powers.sum(axis=0)
        losses = np.log(self.total / self.powers[labels, np.arange(rows)])
        loss = np.clip(np.average(losses, weights=self.pool.weights), _LEAST_LOSS, 0.5)
        each = price * loss * self.pool.weights.sum() / self.step / self.budget
        self.prices = (self.costs * each).astype(np.float32)
        if closed:
            self.prices[(self.uses == 0) & (self.costs > 0)] = _UNAFFORDABLE

    def visit(self, label: int, size: int, forced: float, drawn: int) -> None:
        """Bring the class to that size, and give each of its members a turn."""
        pool, random, width = self.pool, self.random, self.area.lut_size
        kept = min(size, len(self.tables[label]))
        np.subtract.at(self.uses, self.inputs[label][kept:], 1)
        dropped = kept < len(self.tables[label])
        self.inputs[label] = np.pad(self.inputs[label][:kept], ((0, size - kept), (0, 0)))
        self.tables[label] = np.pad(self.tables[label][:kept], (0, size - kept))
        own = self.powers[label]
        others = np.maximum(self.total - own, np.float32(1e-6) * self.total)
        if dropped:
            self._recount(label, others)

        members = np.r_[np.arange(kept, size).repeat(width), random.permutation(kept)]
        given_up = np.where(
            random.random(len(members)) < forced, random.integers(width, size=len(members)), -1
        )
        given_up[: (size - kept) * width] = -1
        wanted = (pool.labels == label).astype(np.float32)
        chances = _chances(own / self.total, wanted, pool.weights, drawn)
        rows = np.flatnonzero(random.random(len(chances), np.float32) < chances)
        refit(
            pool.bits[rows],
            (own[rows] / others[rows]).clip(1e-12, 1e12),
            wanted[rows],
            pool.weights[rows] / chances[rows],
            self.inputs[label],
            self.tables[label],
            np.c_[members, given_up],
            self.step,
            self.uses,
            self.prices,
        )
        self._recount(label, others)

    def _recount(self, label: int, others: NDArray[np.float32]) -> None:
        rows = len(others)
        before = self.votes[label, :rows].copy()
        count_votes(self.planes, self.inputs[label], self.tables[label], self.votes[label])
        change = np.float32(self.step) * (self.votes[label, :rows] - before)
        self.powers[label] *= np.exp(change.clip(-30, 30))
        self.total = others + self.powers[label]

    def committee(self) -> Committee:
        members, biases = [], [0] * self.pool.classes
        for owner, (inputs, tables) in enumerate(zip(self.inputs, self.tables, strict=True)):
            label = owner
            if (owner, self.pool.classes) == (0, 2):
                # One counter serves both: not to vote for the first is to vote for the second.
                label, tables, biases[0] = 1, ~tables, len(tables)
            for indices, table in zip(inputs.tolist(), tables.tolist(), strict=True):
                boxes = boxes_of([self.comparisons[i - 1] if i else None for i in indices], table)
                if boxes == [{}]:
                    biases[label] += 1
                elif boxes:
                    members.append(Member.of(boxes, {label: 1}))
        return Committee(tuple(members), tuple(bias - min(biases) for bias in biases))


def _chances(
    probabilities: NDArray[np.float32],
    wanted: NDArray[np.float32],
    weights: NDArray[np.float32],
    drawn: int,
) -> NDArray[np.float32]:
    """Of drawing each row: high where it is wrong, or where a few votes could make it so."""
    doubt = np.abs(probabilities - wanted) + probabilities * (1 - probabilities)
    need: NDArray[np.float32] = weights * (doubt + np.float32(1e-6))
    for _ in range(2):
        need = np.minimum(need * np.float32(drawn / need.sum()), 1)
    return need
