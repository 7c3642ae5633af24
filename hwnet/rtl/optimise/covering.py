"""ORs of one set of signals, made smaller by covering each with the others.

Greedy grouping cuts every OR into disjoint parts. But an OR does not mind a signal twice, nor one
that implies another of its signals, so a gate can often be made from fewer, overlapping gates.
"""

import random
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_

import numpy as np

from hwnet.base import bits
from hwnet.rtl.optimise.groups import LUT_INPUTS, Grouped, common_groups

_MOST_ROUNDS = 30
# In words of memory visited, which is about two seconds.
_WORK = 10**9
_WORK_PER_GATE = 200_000
_MOST_USERS_TO_REWIRE = 6
# The share of gates that a round takes apart although they pay, to leave a local minimum.
_PERTURBATION = 0.1


def fewest_luts(
    sets: Sequence[Sequence[int]], signals: int, implying: Sequence[int] | None = None
) -> Grouped:
    """ORs for the sets. `implying[s]` is the mask of s and of the signals that imply it."""
    if implying is not None:
        sets = [_essential(members, implying) for members in sets]
    grouped = common_groups(sets, signals)
    gates = len(grouped.groups) + len(sets)
    work = gates * (_WORK_PER_GATE + 4 * (signals + gates) * bits.word_count(signals))
    rounds = min(_MOST_ROUNDS, gates // 2, _WORK // max(1, work))
    if not rounds:
        return grouped

    network = _Network(implying or [1 << signal for signal in range(signals)], grouped)
    rng = random.Random(0)
    best = network.cost, network.as_grouped()
    for remaining in reversed(range(rounds)):
        network.cover_anew(rng, _PERTURBATION if remaining > 1 else 0)
        if network.cost <= best[0]:
            best = network.cost, network.as_grouped()
        if remaining:
            network.regroup()
    return best[1]


def luts_for(inputs: int) -> int:
    return max(0, -(-(inputs - 1) // (LUT_INPUTS - 1)))


def _essential(members: Sequence[int], implying: Sequence[int]) -> list[int]:
    implied = reduce(or_, (implying[member] ^ 1 << member for member in members), 0)
    return [member for member in members if not implied >> member & 1]


class _Network:
    """The first nodes are the signals, and every other is the OR of its `parts`.

    A node's `reach` is the mask of all signals that are known to imply it. No two nodes have one
    reach, and a part's is a proper subset of its gate's, so there are no cycles.
    """

    def __init__(self, implying: Sequence[int], grouped: Grouped) -> None:
        self.signals = self.count = len(implying)
        self.reach = dict(enumerate(implying))
        self.by_reach = {reach: signal for signal, reach in self.reach.items()}
        self.parts: dict[int, list[int]] = {}
        self.users: dict[int, set[int]] = {signal: set() for signal in self.reach}
        self.roots = [self._gate(parts) for parts in self._add_groups(grouped)]
        self._is_root = set(self.roots)
        self._sweep()

    @property
    def cost(self) -> int:
        return sum(luts_for(len(parts)) for parts in self.parts.values())

    def as_grouped(self) -> Grouped:
        gates = self._rising()
        numbers = {gate: self.signals + place for place, gate in enumerate(gates)}
        return Grouped(
            [[numbers.get(part, part) for part in self.parts[gate]] for gate in gates],
            [[numbers.get(root, root)] for root in self.roots],
        )

    def regroup(self) -> None:
        gates = list(self.parts)
        grouped = common_groups([self.parts[gate] for gate in gates], self.count)
        for gate, parts in zip(gates, self._add_groups(grouped), strict=True):
            if gate not in parts:
                self._connect(gate, parts)
        self._sweep()

    def cover_anew(self, rng: random.Random, perturbation: float) -> None:
        """Make each gate from the largest that fit, and drop gates whose users can do without."""
        nodes = list(self.reach)
        rng.shuffle(nodes)
        covers = _Covers(nodes, self.reach, self.signals)
        gates = [node for node in nodes if node in self.parts]
        for gate in gates:
            parts = covers.cover(gate)
            if len(parts) <= len(self.parts[gate]):
                self._connect(gate, parts)
        for gate in gates:
            if gate in self._is_root or len(self.users[gate]) > _MOST_USERS_TO_REWIRE:
                continue
            covers.offer(gate, False)
            rewired = {
                user: covers.cover(user, [part for part in self.parts[user] if part != gate])
                for user in sorted(self.users[gate])
            }
            before = sum(_weight(self.parts[node]) for node in (gate, *rewired))
            if sum(map(_weight, rewired.values())) <= before or rng.random() < perturbation:
                for user, parts in rewired.items():
                    self._connect(user, parts)
                self._dissolve(gate)
            else:
                covers.offer(gate, True)
        self._sweep()

    def _add_groups(self, grouped: Grouped) -> list[list[int]]:
        """Makes the gates of the groups, and returns the sets in terms of them."""
        first = self.count
        made: list[int] = []

        def nodes(members: list[int]) -> list[int]:
            return [member if member < first else made[member - first] for member in members]

        for members in grouped.groups:
            made.append(self._gate(nodes(members)))
        return [*map(nodes, grouped.sets)]

    def _gate(self, parts: list[int]) -> int:
        reach = reduce(or_, (self.reach[part] for part in parts), 0)
        if reach not in self.by_reach:
            gate = self.by_reach[reach] = self.count
            self.count += 1
            self.reach[gate], self.users[gate], self.parts[gate] = reach, set(), []
            self._connect(gate, parts)
        return self.by_reach[reach]

    def _connect(self, gate: int, parts: Iterable[int]) -> None:
        for part in self.parts[gate]:
            self.users[part].discard(gate)
        self.parts[gate] = sorted(set(parts))
        for part in self.parts[gate]:
            self.users[part].add(gate)

    def _sweep(self) -> None:
        for gate in reversed(self._rising()):
            if gate not in self._is_root and len(self.users[gate]) <= 1:
                self._dissolve(gate)

    def _dissolve(self, gate: int) -> None:
        for user in list(self.users[gate]):
            self._connect(user, {*self.parts[user], *self.parts[gate]} - {gate})
        self._connect(gate, [])
        del self.by_reach[self.reach.pop(gate)], self.parts[gate], self.users[gate]

    def _rising(self) -> list[int]:
        return sorted(self.parts, key=lambda gate: self.reach[gate].bit_count())


def _weight(parts: list[int]) -> int:
    """LUTs first; a spare input counts a little, since a later change may need it."""
    return 10 * luts_for(len(parts)) + len(parts)


class _Covers:
    """Greedy set cover over the nodes on offer. On a tie, the earlier in the list wins."""

    def __init__(self, nodes: list[int], reach: dict[int, int], signals: int) -> None:
        self.nodes = nodes
        self.reach = reach
        self.places = {node: place for place, node in enumerate(nodes)}
        self.table = np.ascontiguousarray(bits.from_masks([reach[n] for n in nodes], signals).T)
        self.on_offer = np.ones(len(nodes), np.bool_)
        self._inside: dict[int, bits.Integers] = {}

    def offer(self, node: int, offered: bool) -> None:
        self.on_offer[self.places[node]] = offered

    def cover(self, gate: int, kept: Sequence[int] = ()) -> list[int]:
        target = self.table[:, self.places[gate], None]
        if gate not in self._inside:
            inside = np.flatnonzero(~(self.table & ~target).any(axis=0))
            self._inside[gate] = inside[inside != self.places[gate]]
        places = self._inside[gate][self.on_offer[self._inside[gate]]]
        covered = np.bitwise_or.reduce(self.table[:, [self.places[n] for n in kept]], axis=1)
        gains = self.table[:, places] & ~covered[:, None]
        chosen = list(kept)
        while len(places):
            counts = np.bitwise_count(gains).sum(axis=0, dtype=np.int32)
            best = counts.argmax()
            if not counts[best]:
                break
            chosen.append(self.nodes[places[best]])
            gains &= ~gains[:, best, None]
        return self._irredundant(chosen)

    def _irredundant(self, chosen: list[int]) -> list[int]:
        later = list(accumulate((self.reach[node] for node in reversed(chosen)), or_, initial=0))
        needed, earlier = [], 0
        for node, rest in zip(chosen, later[-2::-1], strict=True):
            if self.reach[node] & ~(earlier | rest):
                needed.append(node)
                earlier |= self.reach[node]
        return needed
