"""Groups of up to four members that many sets have in common, found greedily.

A gate of n inputs takes (n - 1) / 3 four-input LUTs. A group of k that c gates share therefore
saves c · (k - 1) thirds of a LUT, and costs three.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hwnet.base import bits

LUT_INPUTS = 4

# Taking a group that is nearly the best spares most of the searches.
_NEARLY = 0.9
_MOST_PARTNERS = 2048


class Grouped(NamedTuple):
    """Group i is member number `first_group + i`. It holds only members below itself."""

    groups: list[list[int]]
    sets: list[list[int]]


def common_groups(sets: Sequence[Sequence[int]], first_group: int) -> Grouped:
    holders = defaultdict(list)
    for index, members in enumerate(sets):
        for member in members:
            holders[member].append(index)
    rests: list[list[int]] = [[] for _ in sets]
    shareable = []
    for member, indices in sorted(holders.items()):
        if len(indices) > 1:
            shareable.append(member)
        else:
            rests[indices[0]].append(member)

    table = _Table([holders[member] for member in shareable], len(sets))
    groups = table.extract()
    members = [*shareable, *range(first_group, first_group + len(groups))]
    for column, member in enumerate(members):
        for index in table.holders(column):
            rests[index].append(member)
    return Grouped([[members[column] for column in group] for group in groups], rests)


class _Table:
    """A column for each member and group, with a bit for each set that holds it directly."""

    def __init__(self, holders: list[list[int]], set_count: int) -> None:
        self.size = len(holders)
        self.set_count = set_count
        self.members: list[set[int]] = [set() for _ in range(set_count)]
        self.columns = np.zeros((bits.word_count(set_count), 2 * self.size), np.uint64)
        for column, indices in enumerate(holders):
            row = np.zeros((1, set_count), np.bool_)
            row[0, indices] = True
            self.columns[:, column] = bits.pack(row)[0]
            for index in indices:
                self.members[index].add(column)
        self._list_live_columns()

    def holders(self, column: int) -> list[int]:
        held = bits.unpack(self.columns[None, :, column], self.set_count)[0]
        indices: list[int] = np.flatnonzero(held).tolist()
        return indices

    def extract(self) -> list[list[int]]:
        groups = []
        counts = np.bitwise_count(self.columns[:, : self.size]).sum(axis=0, dtype=np.int64)
        # Savings only fall, so the last one seen for a column bounds its next.
        bounds = [(-_saving(LUT_INPUTS, count), i) for i, count in enumerate(counts.tolist())]
        heapq.heapify(bounds)
        while bounds:
            _, column = heapq.heappop(bounds)
            saving, group = self._best_group(column)
            if saving <= 0:
                continue
            if not bounds or saving >= -_NEARLY * bounds[0][0]:
                heapq.heappush(bounds, (-saving, self._replace(group)))
                groups.append(group)
            heapq.heappush(bounds, (-saving, column))
        return groups

    def _best_group(self, column: int) -> tuple[int, list[int]]:
        words = np.flatnonzero(self.columns[:, column])
        candidates = self._partners(column)
        common = self.columns[words[:, None], candidates] & self.columns[words, column, None]
        group, best = [column], (0, [column])
        while len(group) < LUT_INPUTS:
            counts = np.bitwise_count(common).sum(axis=0, dtype=np.int32)
            kept = np.flatnonzero(counts > 1)
            if not len(kept):
                break
            if 2 * len(kept) < len(counts):
                common, candidates, counts = common[:, kept], candidates[kept], counts[kept]
            latest = int(counts.argmax())
            group = [*group, int(candidates[latest])]
            best = max(best, (_saving(len(group), int(counts[latest])), group))
            common = common & common[:, latest, None]
            common[:, latest] = 0
        return best

    def _partners(self, column: int) -> bits.Integers:
        """The columns worth comparing. A bound on them keeps the whole search linear."""
        if self.size > _MOST_PARTNERS:
            sets = [self.members[index] for index in self.holders(column)]
            if sum(map(len, sets)) <= _MOST_PARTNERS:
                counts = Counter(chain.from_iterable(sets))
                shared = [other for other, count in counts.items() if count > 1 and other != column]
                return np.array(sorted(shared), np.int64)
        if 8 * (self.size - self.listed) > len(self.live):
            self._list_live_columns()
        centre = int(np.searchsorted(self.live, column))
        start = max(0, min(centre - _MOST_PARTNERS // 2, len(self.live) - _MOST_PARTNERS))
        newest = np.arange(self.listed, self.size)[-_MOST_PARTNERS // 4 :]
        near = np.concatenate([self.live[start : start + _MOST_PARTNERS], newest])
        others: bits.Integers = near[near != column]
        return others

    def _list_live_columns(self) -> None:
        """Those that several sets still hold."""
        counts = np.bitwise_count(self.columns[:, : self.size]).sum(axis=0, dtype=np.int32)
        self.live: bits.Integers = np.flatnonzero(counts > 1)
        self.listed = self.size

    def _replace(self, group: list[int]) -> int:
        if self.size == self.columns.shape[1]:
            self.columns = np.hstack([self.columns, np.zeros_like(self.columns)])
        users = np.bitwise_and.reduce(self.columns[:, group], axis=1)
        self.columns[:, group] &= ~users[:, None]
        self.columns[:, self.size] = users
        for index in self.holders(self.size):
            self.members[index].difference_update(group)
            self.members[index].add(self.size)
        self.size += 1
        return self.size - 1


def _saving(members: int, users: int) -> int:
    return users * (members - 1) - (LUT_INPUTS - 1)
