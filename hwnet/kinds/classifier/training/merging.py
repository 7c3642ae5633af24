"""Training by merging: join boxes of one class, nearest first, while no foreign point is inside."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite
from hwnet.kinds.classifier.training.covering import assemble, enclosing, never_winning
from hwnet.kinds.classifier.training.samples import Samples

_PAIRS_IN_A_ROUND = 10_000
_FEWEST_NEIGHBOURS = 6


def merge(samples: Samples, budget: int | None) -> SLLP:
    samples = samples.consistent()
    groups: list[list[Dendrite]] = []
    with progress.task("merging boxes", len(samples.codes)) as update:
        for label in range(samples.classes):
            boxes = _Boxes(samples.of_class(label), samples.outside_class(label))
            earlier_rows = int((samples.labels < label).sum())
            merged = True
            while merged:
                merged = False
                for first, second in boxes.near_pairs():
                    merged |= boxes.join(first, second)
                    update(earlier_rows + boxes.joins)
            groups.append(boxes.dendrites(samples.top) or [never_winning(samples.top)])
    return assemble(groups, "max", samples, budget)


class _Boxes:
    """Disjoint sets of one class's points, each with its hull."""

    def __init__(self, points: Integers, foreign: Integers) -> None:
        self.low, self.high = points.astype(np.uint16), points.astype(np.uint16)
        self.foreign = np.ascontiguousarray(foreign.T, np.uint16)
        self.parent = list(range(len(points)))
        self.size = [1] * len(points)
        self.joins = 0
        # Hulls only grow, so a pair that was refused stays refused.
        self.refused: set[tuple[int, int]] = set()

    def roots(self) -> list[int]:
        return [box for box, parent in enumerate(self.parent) if box == parent]

    def near_pairs(self) -> list[list[int]]:
        """Pairs by the distance of their centres: all of them, or each box's nearest few."""
        roots = np.array(self.roots())
        if len(roots) < 2:
            return []
        centres = self.low[roots].astype(float) + self.high[roots]
        count = min(len(roots) - 1, max(_FEWEST_NEIGHBOURS, _PAIRS_IN_A_ROUND // len(roots)))
        distances, neighbours = NearestNeighbors(n_neighbors=count).fit(centres).kneighbors()
        pairs = np.c_[roots.repeat(count), roots[neighbours.ravel()]]
        nearest_first: list[list[int]] = pairs[distances.ravel().argsort(kind="stable")].tolist()
        return nearest_first

    def join(self, first: int, second: int) -> bool:
        first, second = sorted((self._root(first), self._root(second)))
        if first == second or (first, second) in self.refused:
            return False
        low = np.minimum(self.low[first], self.low[second])
        high = np.maximum(self.high[first], self.high[second])
        if ((self.foreign >= low[:, None]) & (self.foreign <= high[:, None])).all(axis=0).any():
            self.refused.add((first, second))
            return False
        self.low[first], self.high[first] = low, high
        self.parent[second] = first
        self.size[first] += self.size[second]
        self.joins += 1
        return True

    def _root(self, box: int) -> int:
        while self.parent[box] != box:
            self.parent[box] = box = self.parent[self.parent[box]]
        return box

    def dendrites(self, top: int) -> list[Dendrite]:
        return [
            enclosing(self.low[box].astype(np.int64), self.high[box].astype(np.int64), top)
            for box in sorted(self.roots(), key=self.size.__getitem__, reverse=True)
        ]
