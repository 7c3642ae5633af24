"""A few boxes that part the classes, from a decision tree. On some tables nothing beats them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Member, box_of
from hwnet.kinds.classifier.definition.sllp import Box
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.rows import Rows

_LEARNED_ERRORS = 0.25
_ERRORS_FOR_A_SPLIT = 0.35


def roundest(above: int, up_to: int, lowest: int) -> int:
    """The constant between two codes that needs the fewest of a code's bits to compare with.

    >>> roundest(17, 40, 0), roundest(-5, 3, -128)
    (32, 0)
    """
    unread = ((above - lowest) ^ (up_to - lowest)).bit_length() - 1
    return lowest + ((up_to - lowest) >> unread << unread)


class _Split(NamedTuple):
    comparison: Comparison
    below: "_Split | int"
    above: "_Split | int"


class Tree:
    """Grown best split first, so that its first splits are the best smaller tree."""

    def __init__(self, rows: Rows, area: Area, splits: int, seed: int) -> None:
        self._rows, self._area, self._classes, self._seed = rows, area, rows.classes, seed
        fitted = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=splits + 1, random_state=seed
        ).fit(rows.codes, rows.labels, rows.weights)
        nodes = fitted.tree_
        self._labels: list[int] = fitted.classes_[nodes.value[:, 0].argmax(axis=1)].tolist()
        self._below, self._above = nodes.children_left.tolist(), nodes.children_right.tolist()
        # Nodes are numbered as they are made.
        inner: list[int] = np.flatnonzero(nodes.children_left > 0).tolist()
        self._order = sorted(inner, key=self._below.__getitem__)
        self.comparisons: list[Comparison] = []
        reaching = {0: np.arange(len(rows))}
        for node in self._order:
            feature, here = int(nodes.feature[node]), reaching.pop(node)
            codes = rows.codes[here, feature]
            lower = codes <= nodes.threshold[node]
            reaching[self._below[node]], reaching[self._above[node]] = here[lower], here[~lower]
            gap = int(codes[lower].max()), int(codes[~lower].min())
            self.comparisons.append(self._cheapest(feature, *gap))

    def _cheapest(self, feature: int, above: int, up_to: int) -> Comparison:
        """Every constant in the gap parts the rows alike; its middle is safest for new ones."""
        margin = (up_to - above) // 4
        above, up_to = above + margin, up_to - margin
        known = (c for c in self.comparisons if c.feature == feature and above < c.least <= up_to)
        return next(
            known, Comparison(feature, roundest(above, up_to, self._area.spans[feature][0]))
        )

    def best_size(
        self, folds: list[tuple[Rows, Rows]], fits: Callable[[int], bool]
    ) -> tuple[int, float]:
        """The best number of splits that fits, and the errors of such trees on held-out rows."""
        most = 0
        while most < len(self.comparisons) and fits(most + 1):
            most += 1
        errors = np.zeros(most + 1)
        for learned, judged in folds:
            errors += Tree(learned, self._area, max(1, most), self._seed)._errors(judged, most)
        # A split that mends rows which were learned may have met none of the few held out.
        share = sum(len(judged) for _, judged in folds) / len(self._rows) or 1
        merit = errors + _LEARNED_ERRORS * share * self._errors(self._rows, most)
        merit += _ERRORS_FOR_A_SPLIT * share * np.arange(most + 1) * bool(folds)
        splits = int(merit.round(3).argmin())
        return splits, round(float(errors[splits]), 3)

    def _errors(self, rows: Rows, splits: int) -> NDArray[np.float64]:
        """The weight of the rows that are wrong after 0, 1, ... splits."""
        reaching = {0: np.arange(len(rows))}

        def wrong(node: int) -> float:
            here = reaching[node]
            return float(rows.weights[here][rows.labels[here] != self._labels[node]].sum())

        errors = [wrong(0)]
        for node, (feature, least) in zip(self._order, self.comparisons[:splits], strict=False):
            here, below, above = reaching[node], self._below[node], self._above[node]
            holds = rows.codes[here, feature] >= least
            reaching[below], reaching[above] = here[~holds], here[holds]
            errors.append(errors[-1] - wrong(node) + wrong(below) + wrong(above))
        return np.pad(errors, (0, splits + 1 - len(errors)), "edge")

    def luts(self, splits: int) -> float:
        found, pending = [], [self._cut(splits)]
        for node in pending:
            if isinstance(node, _Split):
                found.append(node.comparison)
                pending += node.below, node.above
        return self._area.tree(set(found), len(found), self._classes)

    def committee(self, splits: int) -> Committee:
        """A member for each class that has leaves."""
        boxes: dict[int, list[Box]] = {}
        pending: list[tuple[_Split | int, list[tuple[Comparison, bool]]]] = [
            (self._cut(splits), [])
        ]
        for node, path in pending:
            if isinstance(node, _Split):
                pending.append((node.below, [*path, (node.comparison, False)]))
                pending.append((node.above, [*path, (node.comparison, True)]))
            else:
                boxes.setdefault(node, []).append(box_of(path))
        members = (Member.of(boxes[label], {label: 1}) for label in sorted(boxes))
        return Committee(tuple(members), (0,) * self._classes)

    def _cut(self, splits: int) -> _Split | int:
        """The first splits, without those that change no label."""
        nodes: list[_Split | int] = list(self._labels)
        for node, comparison in reversed(
            list(zip(self._order, self.comparisons[:splits], strict=False))
        ):
            below, above = nodes[self._below[node]], nodes[self._above[node]]
            nodes[node] = below if below == above else _Split(comparison, below, above)
        return nodes[0]
