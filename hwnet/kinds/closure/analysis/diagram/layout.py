"""Where to draw the nodes of a diagram whose edges are straight lines that all point upwards.

Nodes stand on levels. From several seeded starts, each level is sorted by where its neighbours
are; the least cluttered results are improved by swaps, and the best by sliding nodes off the lines
that pass them. Effort is counted in steps, not seconds, so a diagram always comes out the same.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.base.bits import Floats
from hwnet.kinds.closure.analysis.diagram.clutter import Clutter, Extents
from hwnet.kinds.closure.analysis.hasse import Indices

_GAP = 14.0
_LEAST_RISE = 46.0
_SWEEPS = 6
_EFFORT = 4000
"""Divided by the number of edges, this is how many starts are tried."""


class Layout(NamedTuple):
    x: Floats
    y: Floats


def layout(edges: Indices, extents: Extents) -> Layout:
    """`edges` are pairs (lower, upper), and every node comes after those above it."""
    level_of = _levels(edges, len(extents.width))
    levels = [np.flatnonzero(level_of == level) for level in np.unique(level_of)]
    y = _heights(levels, extents)
    if not len(edges):
        return Layout(np.zeros_like(y), y)
    rows, clutter = _Rows(levels, edges, extents.width, y), Clutter(edges, y, extents)
    random = np.random.default_rng(0)
    start_count = int(np.clip(_EFFORT // len(edges), 2, 40))
    starts = sorted((rows.sorted_from(random) for _ in range(start_count)), key=clutter.total)
    improved = [rows.swapped(x, clutter) for x in starts[: 1 + start_count // 10]]
    return Layout(rows.slid(min(improved, key=clutter.total), clutter), y)


def _levels(edges: Indices, count: int) -> bits.Integers:
    """Halfway between the highest and the lowest level that each node could take."""
    depth, height = [0] * count, [0] * count
    pairs = sorted(edges.tolist())
    for lower, upper in pairs:
        depth[lower] = max(depth[lower], depth[upper] + 1)
    for lower, upper in reversed(pairs):
        height[upper] = max(height[upper], height[lower] + 1)
    highest, lowest = np.array(depth), max(depth) - np.array(height)
    # An iceberg's last concepts have nothing below to pull them down.
    has_bottom = height.count(0) == 1
    return (highest + lowest) // 2 if has_bottom else highest


def _heights(levels: list[bits.Integers], extents: Extents) -> Floats:
    """Wide diagrams get taller levels, or their edges would be nearly flat."""
    widest = max((extents.width[level] + _GAP).sum() for level in levels)
    least_step = 0.6 * widest / max(len(levels) - 1, 3)
    y = np.zeros(len(extents.width))
    for above, below in pairwise(levels):
        labels = extents.below[above].max() + extents.above[below].max()
        y[below] = y[above[0]] + max(labels + _LEAST_RISE / 2, 1.5 * _LEAST_RISE, least_step)
    return y


class _Rows:
    """Moves nodes sideways, and keeps those of a level from overlapping."""

    def __init__(
        self, levels: list[bits.Integers], edges: Indices, width: Floats, y: Floats
    ) -> None:
        self.levels = levels
        self.half_width = (width + _GAP) / 2
        # Sparse levels spread out, as diamonds read better than narrow bundles.
        widest = max(self.half_width[level].sum() for level in levels)
        self.roomy = self.half_width.copy()
        for level in levels:
            self.roomy[level] = np.maximum(
                self.roomy[level], min(44, max(widest, 180) / len(level))
            )
        self.pull_up = np.zeros((len(y), len(y)))
        self.pull_up[edges[:, 0], edges[:, 1]] = 1 / (y[edges[:, 0]] - y[edges[:, 1]])
        self.pull = self.pull_up + self.pull_up.T

    def sorted_from(self, random: np.random.Generator) -> Floats:
        x = random.normal(size=len(self.pull)) * self.roomy.sum() / len(self.levels)
        for sweep in range(_SWEEPS):
            for level in self.levels[:: 1 if sweep % 2 else -1]:
                wanted = self._wanted(x, level)
                # Neighbours pull towards the middle; what tells is which side they pull to.
                order = np.lexsort((x[level], wanted.round(6)))
                self._place(x, level[order], wanted[order])
        return self._relaxed(x)

    def swapped(self, x: Floats, clutter: Clutter) -> Floats:
        """Exchanges nearby nodes of a level for as long as that helps."""
        best = x
        reach = 3 if len(x) <= 100 else 1
        for _ in range(4 if len(x) <= 200 else 1):
            x = x.copy()
            for level in self.levels:
                order = level[np.argsort(x[level])]
                for distance in range(1, reach + 1):
                    for left in range(len(order) - distance):
                        places = [left, left + distance]
                        pair = order[places]
                        stay, swap = clutter.around(x, pair, np.array([x[pair], x[pair[::-1]]]))
                        if swap < stay:
                            x[pair], order[places] = x[pair[::-1]], pair[::-1]
            x = self._relaxed(x)
            if clutter.total(x) >= clutter.total(best):
                break
            best = x
        return best

    def slid(self, x: Floats, clutter: Clutter) -> Floats:
        """Moves each node within the room that its level leaves it, to where it is clearest."""
        home, x = x, x.copy()
        steps = np.linspace(-48, 48, 17 if len(x) <= 200 else 5)
        for _ in range(3 if len(x) <= 200 else 1):
            for level in self.levels:
                for node in level:
                    others = level[level != node]
                    places = np.append(x[node], home[node] + steps)
                    room = np.abs(places[:, None] - x[others]) - self.half_width[others]
                    places = places[(room >= self.half_width[node] - 1e-6).all(axis=1)]
                    cost = clutter.around(x, np.array([node]), places[:, None])
                    x[node] = places[np.argmin(cost + np.abs(places - home[node]) / 24)]
        return x

    def _relaxed(self, x: Floats) -> Floats:
        """Draws each node towards its neighbours, in the order that it has."""
        orders = [level[np.argsort(x[level])] for level in self.levels]
        for sweep in range(_SWEEPS):
            for order in orders[:: 1 if sweep % 2 else -1]:
                self._place(x, order, self._wanted(x, order))
        return x

    def _wanted(self, x: Floats, nodes: bits.Integers) -> Floats:
        pull = self.pull[nodes]
        wanted: Floats = pull @ x / pull.sum(axis=1)
        return wanted

    def _place(self, x: Floats, order: bits.Integers, wanted: Floats) -> None:
        """As near to the wanted places as the order and the widths allow."""
        packed = np.cumsum(2 * self.roomy[order]) - self.roomy[order]
        x[order] = _nearest_rising(wanted - packed) + packed


def _nearest_rising(values: Floats) -> Floats:
    """Isotonic regression. Importing scipy's would slow every command that writes a page."""
    pools: list[tuple[float, int]] = []
    for total in values.tolist():
        size = 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            earlier_total, earlier_size = pools.pop()
            total, size = total + earlier_total, size + earlier_size
        pools.append((total, size))
    return np.array([total / size for total, size in pools for _ in range(size)])
