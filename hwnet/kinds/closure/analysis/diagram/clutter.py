"""How hard a straight-line diagram is to read, in units of one crossing of two edges."""

from typing import NamedTuple

import numpy as np

from hwnet.base import bits
from hwnet.base.bits import Floats
from hwnet.kinds.closure.analysis.hasse import Indices

_CLEARANCE = 17.0
_EDGE_THROUGH_NODE = 14.0
"""The worst fault, because it shows an order that is not there."""
_EDGE_BEHIND_LABEL = 0.7
_PER_SIDEWAYS_PIXEL = 1 / 150
_EDGES_AT_ONCE = 256


class Extents(NamedTuple):
    """The room that each node takes with its labels, from its centre up and down."""

    width: Floats
    above: Floats
    below: Floats


class Clutter:
    """Arguments named `x` hold a row of all nodes' places for each alternative to be judged."""

    def __init__(self, edges: Indices, y: Floats, extents: Extents) -> None:
        self.lower, self.upper = edges.T.astype(np.int64)
        self.y, self.extents = y, extents
        self.top, self.rise = y[self.upper], y[self.lower] - y[self.upper]

    def total(self, places: Floats) -> float:
        x, nodes = places[np.newaxis], np.arange(len(places))
        every_edge = np.arange(len(self.top))
        return sum(
            (self._crossings(x, edges) / 2 + self._near(x, edges, nodes) + self._slant(x, edges))[0]
            for edges in np.split(every_edge, every_edge[_EDGES_AT_ONCE::_EDGES_AT_ONCE])
        )

    def around(self, places: Floats, nodes: bits.Integers, alternatives: Floats) -> Floats:
        """The clutter that involves the nodes, for each row of alternative places for them."""
        x = np.repeat(places[np.newaxis], len(alternatives), axis=0)
        x[:, nodes] = alternatives
        moved = np.zeros(len(places), np.bool_)
        moved[nodes] = True
        attached = moved[self.lower] | moved[self.upper]
        edges = np.flatnonzero(attached)
        return (
            self._crossings(x, edges)
            + self._slant(x, edges)
            + self._near(x, edges, np.arange(len(places)))
            + self._near(x, np.flatnonzero(~attached), nodes)
        )

    def _x_at(self, x: Floats, edges: bits.Integers, y: Floats) -> Floats:
        start, end = x[:, self.upper[edges]], x[:, self.lower[edges]]
        between: Floats = start + (end - start) * ((y - self.top[edges]) / self.rise[edges])
        return between

    def _slant(self, x: Floats, edges: bits.Integers) -> Floats:
        sideways: Floats = np.abs(x[:, self.upper[edges]] - x[:, self.lower[edges]]).sum(axis=1)
        return sideways * _PER_SIDEWAYS_PIXEL

    def _crossings(self, x: Floats, edges: bits.Integers) -> Floats:
        """Two edges cross if they change sides within the heights that both span."""
        bottom = self.top + self.rise
        own, other = np.nonzero((self.top[edges, None] < bottom) & (self.top < bottom[edges, None]))
        own = edges[own]
        high = np.maximum(self.top[own], self.top[other])
        low = np.minimum(bottom[own], bottom[other])
        first, last = (self._x_at(x, own, y) - self._x_at(x, other, y) for y in (high, low))
        crossings: Floats = (first * last < -1e-3).sum(axis=1, dtype=np.float64)
        return crossings

    def _near(self, x: Floats, edges: bits.Integers, nodes: bits.Integers) -> Floats:
        """What it costs that the edges pass these nodes and their labels."""
        depth = self.y[nodes] - self.top[edges, None]
        edge, node = np.nonzero((depth > 1e-6) & (depth < self.rise[edges, None] - 1e-6))
        edge, node = edges[edge], nodes[node]
        aside = np.abs(self._x_at(x, edge, self.y[node]) - x[:, node])
        slope = (x[:, self.upper[edge]] - x[:, self.lower[edge]]) / self.rise[edge]
        closeness = np.maximum(0, 1 - aside / np.hypot(1, slope) / _CLEARANCE)
        behind = aside < self.extents.width[node] / 2
        cost: Floats = (_EDGE_THROUGH_NODE * closeness + _EDGE_BEHIND_LABEL * behind).sum(axis=1)
        return cost
