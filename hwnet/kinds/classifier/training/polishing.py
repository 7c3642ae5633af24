"""Local search on whole-number biases, with the hard min and max and the real rule for ties.

With few bits a step of one code is large, so rounding loses much of what gradients found.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.rows import Floats
from hwnet.kinds.classifier.training.samples import Samples, sides

ABSENT = 10_000
"""The bias of a side that has no synapse."""

_SWEEPS = 5
_MOVES = 6
_NEW_SYNAPSES = 2
_NEGLIGIBLE = 0.01
_SHARPNESS = 6.0
_MOST_WORK = 10**9
_FEWEST_ROWS = 5_000

Levels = NDArray[np.int16]


def polish(biases: Integers, owners: Integers, pool: Samples, budget: int) -> Integers:
    """Better biases, dendrites × sides, with at most `budget` of them present.

    Each sweep lets every dendrite move its faces and gain new ones while that lowers the loss,
    and then takes away the synapses that are missed least.
    """
    rows = _MOST_WORK // (len(owners) * pool.features * pool.top)
    if rows < _FEWEST_ROWS:
        # A model this large would only learn the few rows that there is time for.
        return biases
    network = _Network(
        biases, owners, replace(pool, codes=pool.codes[:rows], labels=pool.labels[:rows])
    )
    best, lowest = biases, network.loss()
    with progress.task("polishing", _SWEEPS) as update:
        for sweep in range(_SWEEPS):
            for dendrite in range(len(owners)):
                _View(network, dendrite).improve()
                network.refresh(dendrite)
            cheapest = [_View(network, d).cheapest_removal() for d in range(len(owners))]
            for _ in range(np.count_nonzero(network.biases != ABSENT) - budget):
                dendrite = min(range(len(owners)), key=cheapest.__getitem__)
                network.biases[dendrite, cheapest[dendrite][1]] = ABSENT
                network.refresh(dendrite)
                cheapest[dendrite] = _View(network, dendrite).cheapest_removal()
            if (loss := network.loss()) < lowest:
                best, lowest = network.biases.astype(np.int64), loss
            update(sweep + 1)
    return best


class _Network:
    """Every τ on every row. The loss is cross-entropy, with ties counted as they fall."""

    def __init__(self, biases: Integers, owners: Integers, pool: Samples) -> None:
        self.biases, self.owners = biases.astype(np.int16), owners
        self.labels, self.top = pool.labels, pool.top
        self.codes = pool.codes.astype(np.int16)
        self.sides = np.ascontiguousarray(sides(pool.codes).T, np.int16)
        self.sharpness = np.float32(_SHARPNESS / np.sqrt(pool.top))
        self.taus = np.stack([self._tau(dendrite) for dendrite in range(len(owners))])
        self.scores = np.stack([self.taus[owners == c].max(axis=0) for c in range(pool.classes)])
        # A lower class wins a tie, so it counts as half a step ahead, and a higher one behind.
        classes = np.arange(pool.classes)[:, None]
        self.leads = np.sign(self.labels - classes).astype(np.float32) / 2
        self.truth = self.scores[self.labels, np.arange(len(self.labels))]
        self.odds = self.exp(self.scores - self.truth + self.leads)

    def exp(self, steps: NDArray[np.number]) -> Floats:
        powers: Floats = np.exp((self.sharpness * steps).clip(-30, 30))
        return powers

    def _tau(self, dendrite: int) -> Levels:
        present = self.biases[dendrite] != ABSENT
        tau: Levels = (self.sides[present] + self.biases[dendrite, present, None]).min(axis=0)
        return tau

    def refresh(self, dendrite: int) -> None:
        owner = self.owners[dendrite]
        self.taus[dendrite] = self._tau(dendrite)
        scores = self.taus[self.owners == owner].max(axis=0)
        rows = np.flatnonzero(scores != self.scores[owner])
        self.scores[owner] = scores
        self.truth[rows] = self.scores[self.labels[rows], rows]
        self.odds[:, rows] = self.exp(self.scores[:, rows] - self.truth[rows] + self.leads[:, rows])

    def loss(self) -> float:
        return float(np.log(self.odds.sum(axis=0)).sum())


class _View:
    """One dendrite with all others held still, on the rows where its τ can matter."""

    def __init__(self, network: _Network, dendrite: int) -> None:
        self.network, self.biases = network, network.biases[dendrite]
        owner = network.owners[dendrite]
        siblings = network.owners == owner
        siblings[dendrite] = False
        self.floor = network.taus[siblings].max(axis=0, initial=-ABSENT)
        self.score = network.scores[owner]
        own = network.labels == owner
        others = network.odds[:owner].sum(axis=0) + network.odds[owner + 1 :].sum(axis=0)
        self.fixed = np.where(own, network.odds[owner], others)
        self.moving = np.where(own, others, network.odds[owner])
        self.direction = np.where(own, np.int16(-1), np.int16(1))

        tau, top = network.taus[dendrite], network.top
        swing = self._losses(tau + (top + 1) // 2) - self._losses(tau - top)
        self.rows = rows = np.flatnonzero(np.abs(swing) > _NEGLIGIBLE)
        self.floor, self.score, self.fixed = self.floor[rows], self.score[rows], self.fixed[rows]
        self.moving, self.direction = self.moving[rows], self.direction[rows]

    def _losses(self, tau: Levels) -> Floats:
        change = self.direction * (np.maximum(tau, self.floor) - self.score)
        losses: Floats = np.log(self.fixed + self.moving * self.network.exp(change))
        return losses

    def _faces(self) -> tuple[Integers, Levels, NDArray[np.bool_], Levels]:
        """The sides present, τ, where each face alone sets it, and τ without that face."""
        present = np.flatnonzero(self.biases != ABSENT)
        parts = self.network.sides[present].take(self.rows, axis=1) + self.biases[present, None]
        tau = parts.min(axis=0)
        tight = parts == tau
        second = (parts + tight * np.int16(ABSENT)).min(axis=0)
        return present, tau, tight & (tight.sum(axis=0, dtype=np.int16) == 1), second

    def cheapest_removal(self) -> tuple[float, int]:
        """The rise in the loss, and the side."""
        present, tau, alone, second = self._faces()
        if len(present) == 1:
            return np.inf, 0
        costs = alone @ (self._losses(second) - self._losses(tau))
        return float(costs.min()), int(present[costs.argmin()])

    def improve(self) -> None:
        if not len(self.rows):
            return
        codes = self.network.codes[self.rows]
        below = np.hstack([codes <= code for code in range(self.network.top)]).astype(np.float32)
        most = np.count_nonzero(self.biases != ABSENT) + _NEW_SYNAPSES
        for _ in range(_MOVES):
            present, tau, alone, _second = self._faces()
            now = self._losses(tau)
            raised, lowered = self._losses(tau + 1) - now, self._losses(tau - 1) - now
            loosened = alone @ raised
            tightened, biases = self._tightenings(tau, below)
            if len(present) >= most:
                tightened[self.biases == ABSENT] = 0
            side, choice = np.unravel_index(tightened.argmin(), tightened.shape)
            moves = [
                (tightened[side, choice], side, biases[side, choice] - self.biases[side]),
                (loosened.min(), present[loosened.argmin()], 1),
                (raised.sum(), present, 1),
                (lowered.sum(), present, -1),
            ]
            change, moved, step = min(moves, key=lambda move: move[0])
            if change > -_NEGLIGIBLE:
                return
            self.biases[moved] += step

    def _tightenings(self, tau: Levels, below: Floats) -> tuple[Floats, Integers]:
        """The change in the loss from one more face, and its bias, both sides × choices.

        A face costs a row each level from its τ down to the face's own value. So one product
        gives, for each level and threshold, the cost to the rows under that threshold.
        """
        top, features = self.network.top, len(self.biases) // 2
        levels = np.arange(tau.min() - top, tau.max() + 1, dtype=np.int16)
        losses = self._losses(levels[:, None])
        drops = (losses[:-1] - losses[1:]) * (levels[1:, None] <= tau)
        everyone = drops.sum(axis=1)[:, None, None]
        under = (drops @ below).reshape(len(drops), top, features)
        costs = np.zeros((len(drops), top + 2, 2 * features), np.float32)
        costs[:, 1:-1] = np.concatenate([under, everyone - under[:, ::-1]], axis=2)
        costs[:, -1:] = everyone
        least_values = levels[:-1].astype(np.int64)
        thresholds = (levels[1:] - least_values[:, None]).clip(0, top + 1)
        changes = costs[np.arange(len(drops)), thresholds].sum(axis=1).T
        return changes, least_values + np.repeat([0, top], features)[:, None]
