"""Inputs that can tell a wrong committee core from a right one.

One wrong vote changes the label only where two classes all but tie. So each box is tried on a
border of a class that its member votes for: on both sides of the border, and just outside a face.
"""

from collections.abc import Iterator

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.committee import Committee

ROWS_FOR_A_BOX = 4

_MOST_AT_ONCE = 256
_CELLS_AT_ONCE = 2**18
_MOST_PUSHES = 60
_EXTREMES = 32


class CommitteeStimuli:
    def __init__(self, committee: Committee, spans: list[tuple[int, int]], seed: int) -> None:
        self.committee, self.random = committee, np.random.default_rng(seed)
        self.lows, self.highs = np.array(spans).T
        self.at_once = max(8, min(_MOST_AT_ONCE, _CELLS_AT_ONCE // len(spans)))
        owned = [(member, box) for member in committee.members for box in member.boxes]
        # Boxes × intervals × (feature, low, high), filled up with repeats.
        longest = max([1, *(len(box) for _, box in owned)])
        self.boxes = np.array(
            [np.resize([self._closed(*part) for part in box or [(0, None, None)]], (longest, 3))
             for box in [box for _, box in owned] or [()]]
        )  # fmt: skip
        self.helpful: list[list[int]] = [[] for _ in committee.biases]
        self.concerned = np.zeros(len(self.boxes), np.int64)
        for index, (member, _) in enumerate(owned):
            for label, vote in member.votes:
                self.concerned[index] = label
                others = set(range(len(self.helpful))) - {label}
                for helped in [label] if vote > 0 else others:
                    self.helpful[helped].append(index)
        edges: list[set[int]] = [set(span) for span in spans]
        for feature, least in committee.comparisons:
            edges[feature] |= {least - 1, least}
        self.counts = np.array(list(map(len, edges)))
        self.starts = np.cumsum(self.counts) - self.counts
        self.edges = np.array([edge for own in edges for edge in sorted(own)])

    def _closed(self, feature: int, low: int | None, high: int | None) -> tuple[int, int, int]:
        least, most = self.lows[feature], self.highs[feature]
        return feature, least if low is None else low, most if high is None else high

    def blocks(self) -> Iterator[Integers]:
        """Rows of codes without end. The first round has every box; later ones try them anew."""
        yield np.stack([self.lows, self.highs])
        while True:
            order = self.random.permutation(len(self.boxes))
            for start in range(0, len(order), self.at_once):
                yield self._around(np.resize(order[start : start + self.at_once], self.at_once))
            yield self.random.integers(self.lows, self.highs + 1, (_EXTREMES, len(self.lows)))

    def points(self, count: int) -> Integers:
        """Each code beside a constant that it is compared with, or anywhere up to the next."""
        shape = count, len(self.lows)
        places = self.random.integers(self.counts - 1, size=shape) + self.starts
        low, high = self.edges[places], self.edges[places + 1]
        anywhere = self.random.integers(low, high + 1)
        codes: Integers = np.choose(self.random.integers(3, size=shape), [low, high, anywhere])
        return codes.clip(self.lows, self.highs)

    def _move_into(self, points: Integers, boxes: Integers) -> None:
        features, lows, highs = self.boxes[boxes].transpose(2, 0, 1)
        rows = np.arange(len(points))[:, None]
        inside = points[rows, features].clip(lows, highs)
        points[rows, features] = inside.clip(self.lows[features], self.highs[features])

    def _favouring(self, labels: Integers, boxes: Integers) -> Integers:
        """Points in those boxes, and in as many as may be of the boxes that help those classes."""
        points = self.points(len(labels))
        pushes = min(_MOST_PUSHES, 2 * len(self.committee.members) // len(self.helpful) + 1)
        choices = [self.random.choice(self.helpful[label] or [0], pushes) for label in labels]
        for chosen in (*np.transpose(choices), boxes):
            self._move_into(points, chosen)
        return points

    def _around(self, boxes: Integers) -> Integers:
        own, classes = self.concerned[boxes], len(self.helpful)
        rivals = (own + self.random.integers(1, max(2, classes), len(boxes))) % classes
        near, far = self._favouring(own, boxes), self._favouring(rivals, boxes)
        near, far = self._border(near, far)
        rows = np.arange(len(boxes))
        intervals = self.random.integers(self.boxes.shape[1], size=len(boxes))
        features, lows, highs = self.boxes[boxes, intervals].T
        either = self.random.random(len(boxes)) < 0.5
        below = (lows > self.lows[features]) & (either | (highs >= self.highs[features]))
        on, outside = near.copy(), near.copy()
        on[rows, features] = np.where(below, lows, highs)
        outside[rows, features] = np.where(below, lows - 1, highs + 1)
        found = np.stack([near, far, on, outside], axis=1).reshape(-1, len(self.lows))
        return found.clip(self.lows, self.highs)

    def _border(self, near: Integers, far: Integers) -> tuple[Integers, Integers]:
        """Features of `far` replace those of `near`, in a random order, until the label turns."""
        labels, width = self.committee.decide(near).label, near.shape[1]
        ranks = self.random.permuted(np.tile(np.arange(width), (len(near), 1)), axis=1)
        kept, turned = np.zeros((len(near), 1), int), np.full((len(near), 1), width)
        for _ in range((width - 1).bit_length()):
            middle = (kept + turned) // 2
            same = self.committee.decide(np.where(ranks < middle, far, near)).label == labels
            kept, turned = (
                np.where(same[:, None], middle, kept),
                np.where(same[:, None], turned, middle),
            )
        return np.where(ranks < kept, far, near), np.where(ranks < turned, far, near)
