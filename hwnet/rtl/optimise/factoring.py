"""A family of sets as nested unions and products, which real data makes far smaller than a list.

Columns that vary together are clustered into a tree. At each node of it, the sets are cut in two,
and left halves that go with the same right halves form one product.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hwnet.base import bits


class Node(NamedTuple):
    is_union: bool
    parts: tuple[int, ...]


@dataclass
class Formula:
    """Numbers below `symbols` stand for the sets {symbol}, and number `symbols + i` for `nodes[i]`.

    A product holds every union of one set from each of its parts. Parts are older than their node.
    """

    symbols: int
    nodes: list[Node] = field(default_factory=list)
    _numbers: dict[Node, int] = field(default_factory=dict)

    def product(self, parts: Iterable[int]) -> int:
        return self._number(Node(False, tuple(sorted(set(parts)))))

    def union(self, parts: Iterable[int]) -> int:
        return self._number(Node(True, tuple(sorted(set(parts)))))

    def _number(self, node: Node) -> int:
        if len(node.parts) == 1:
            return node.parts[0]
        if node not in self._numbers:
            self._numbers[node] = self.symbols + len(self.nodes)
            self.nodes.append(node)
        return self._numbers[node]


@dataclass(frozen=True, eq=False)
class Cluster:
    columns: int
    halves: tuple["Cluster", ...] = ()


Affinity = Callable[[int, int, int], float]
"""From the numbers of distinct patterns in two clusters and in both together. The least merges."""


def factored(sets: bits.Words, symbols: int) -> tuple[Formula, int]:
    """A short formula and the number of the family in it. The family must not be empty."""
    table = bits.unpack(sets, symbols)
    attempts = []
    for affinity in (_added_patterns, _independence):
        formula = Formula(symbols)
        root = _factor(bits.to_masks(sets), _cluster_columns(table, affinity), formula)
        attempts.append((formula, root))
    return min(attempts, key=lambda attempt: sum(len(node.parts) for node in attempt[0].nodes))


def _added_patterns(left: int, right: int, together: int) -> float:
    return together - left - right


def _independence(left: int, right: int, together: int) -> float:
    return math.log(together, left * right) if min(left, right) > 1 else 0.0


def _cluster_columns(table: bits.Booleans, affinity: Affinity) -> Cluster:
    clusters = {index: Cluster(1 << index) for index in range(table.shape[1])}
    # For each cluster, a number for each row that is the same where the rows agree on it.
    patterns = {
        index: np.unique(column, return_inverse=True)[1] for index, column in enumerate(table.T)
    }
    counts = {index: int(numbers.max()) + 1 for index, numbers in patterns.items()}

    def joint(left: int, right: int) -> bits.Integers:
        numbers: bits.Integers = patterns[left] * counts[right] + patterns[right]
        return numbers

    def offer(left: int, right: int) -> tuple[float, int, int]:
        if counts[left] * counts[right] <= 16 * len(table):
            together = np.count_nonzero(np.bincount(joint(left, right)))
        else:
            together = np.count_nonzero(np.diff(np.sort(joint(left, right)))) + 1
        return affinity(counts[left], counts[right], int(together)), left, right

    offers = [offer(*pair) for pair in combinations(clusters, 2)]
    heapq.heapify(offers)
    for merged in range(len(clusters), 2 * len(clusters) - 1):
        _, left, right = heapq.heappop(offers)
        while left not in clusters or right not in clusters:
            _, left, right = heapq.heappop(offers)
        distinct, patterns[merged] = np.unique(joint(left, right), return_inverse=True)
        counts[merged] = len(distinct)
        halves = clusters.pop(left), clusters.pop(right)
        for other in clusters:
            heapq.heappush(offers, offer(other, merged))
        clusters[merged] = Cluster(halves[0].columns | halves[1].columns, halves)
    return clusters.popitem()[1]


def _factor(sets: Iterable[int], tree: Cluster, formula: Formula) -> int:
    @cache
    def family(members: frozenset[int], cluster: Cluster) -> int:
        if len(members) == 1 or not cluster.halves:
            return formula.union(
                formula.product(bits.members(member)) for member in sorted(members)
            )
        splits = [_products(members, half.columns) for half in cluster.halves]
        side = int(len(splits[1]) < len(splits[0]))
        near, far = cluster.halves[side], cluster.halves[1 - side]
        products = []
        for fars, nears in splits[side].items():
            products.append(formula.product([family(frozenset(nears), near), family(fars, far)]))
        return formula.union(products)

    return family(frozenset(sets), tree)


def _products(members: frozenset[int], columns: int) -> dict[frozenset[int], list[int]]:
    """For each family of far halves, the near halves that go with exactly these."""
    fars_of = defaultdict(set)
    for member in sorted(members):
        fars_of[member & columns].add(member & ~columns)
    nears_of = defaultdict(list)
    for near, fars in fars_of.items():
        nears_of[frozenset(fars)].append(near)
    return nears_of
