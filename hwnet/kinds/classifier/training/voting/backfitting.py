"""Training a committee of one-LUT members, by backfitting on a loss of their votes.

Each member in turn is taken out, swaps an input, takes the truth table that helps the others most
and is put back. It judges by a sample of the rows, which is small at first and grows, so the noise
falls as in annealing. All along, members are added or dropped so that they fill what the
comparisons leave of the budget.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Member
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.rows import Floats
from hwnet.kinds.classifier.training.voting.kernels import Counts, count_votes, refit, transposed
from hwnet.kinds.classifier.training.voting.loss import Loss
from hwnet.kinds.classifier.training.voting.tables import boxes_of

_GROWING_ROUNDS = 4
_SETTLING = 0.85
"""From this share of the rounds on, no comparison is added."""
_FORCED, _FORCING_ROUNDS = 0.5, 50
"""The share of the members whose swap is forced at first, and the most rounds until none is. Only
so are inputs found that say nothing alone."""
_LAST_SAMPLE = 5
"""In times the usual one."""
_SEEN_FOR_A_DRAWN = 25
"""A round draws from a stretch of the rows, so that its time does not grow with their number."""
_PRICE = 1.2
"""What a LUT of comparisons must earn, as a share of the loss for each LUT of the budget."""
_UNAFFORDABLE = 1e30


class Effort(NamedTuple):
    rounds: int
    drawn: int
    """The rows that a sum's members usually see in a round, drawn where the loss is."""
    start: float = 0
    """How much of the annealing is skipped, for members that are trained already."""

    def sample(self, done: float) -> int:
        """The longer a training, the more noise it can start with."""
        first = min(1, (12 / self.rounds) ** (1 / 3))
        factors = np.log([first, 1, _LAST_SAMPLE])
        return int(self.drawn * np.exp(np.interp(done, [0, _SETTLING, 1], factors)))

    def forced(self, done: float) -> float:
        return _FORCED * max(0, 1 - done / min(_SETTLING, _FORCING_ROUNDS / self.rounds))


class Backfitting:
    """Members that add to some sums. A row's bit i + 1 is comparison i; its bit 0 is never set."""

    def __init__(
        self,
        bits: Integers,
        loss: Loss,
        comparisons: Sequence[Comparison],
        area: Area,
        random: np.random.Generator,
    ) -> None:
        self._all_bits, self._all_planes, self._whole_loss = bits, transposed(bits), loss
        self._comparisons, self._area, self._random = comparisons, area, random
        self._costs = np.array([0, *map(area.comparison, comparisons)], np.float32)
        self._uses = np.zeros(len(self._costs), np.int64)
        self._uses[0] = 2**40
        self._inputs = [np.zeros((0, area.lut_size), np.int64) for _ in loss.shares]
        self._tables = [np.zeros(0, np.int64) for _ in loss.shares]
        self._look_at(slice(0, self._all_planes.shape[1]))

    def rounds(self, budget: float, effort: Effort) -> Iterator[int]:
        """Train for a budget of estimated LUTs. It yields after each round, and may run again."""
        for number in range(effort.rounds):
            done = effort.start + (1 - effort.start) * number / effort.rounds
            settling = done >= _SETTLING
            drawn = effort.sample(done + (1 - effort.start) / effort.rounds / 2)
            self._move_on(drawn * _SEEN_FOR_A_DRAWN)
            grown = 1 if effort.start else min(1, (number + 1) / _GROWING_ROUNDS)
            # Members leave room for the comparisons that they will come to need.
            reserved = 0.25 * (1 - grown) * budget * min(1, self._costs.mean())
            sizes = self._shared(budget - reserved)
            loss = self._loss.reset(self._votes, max(*sizes, *map(len, self._tables)))
            prices = self._costs * np.float32(_PRICE * min(1, 0.2 + 2 * done) * loss / budget)
            if settling:
                prices[(self._uses == 0) & (self._costs > 0)] = _UNAFFORDABLE
            for index in self._random.permutation(len(sizes)).tolist():
                size = max(int(np.ceil(sizes[index] * grown)), len(self._tables[index]))
                self._visit(index, min(size, sizes[index]), effort.forced(done), drawn, prices)
            yield number + 1

    def votes(self, planes: Integers) -> Counts:
        """Sums × the rows of these planes."""
        votes = np.empty((len(self._tables), 64 * planes.shape[1]), np.int16)
        for inputs, tables, own in zip(self._inputs, self._tables, votes, strict=True):
            count_votes(planes, inputs, tables, own)
        return votes

    @property
    def estimate(self) -> float:
        return self._comparing() + self._area.votes(list(map(len, self._tables)))

    def _move_on(self, rows: int) -> None:
        """To another stretch of so many rows, or to all if they are not many more."""
        words = self._all_planes.shape[1]
        stretches = max(1, 64 * words // rows)
        if stretches > 1 or self._planes.shape[1] < words:
            chosen = int(self._random.integers(stretches))
            self._look_at(slice(chosen * words // stretches, (chosen + 1) * words // stretches))

    def _look_at(self, words: slice) -> None:
        rows = slice(64 * words.start, 64 * words.stop)
        self._bits, self._loss = self._all_bits[rows], self._whole_loss.on(rows)
        self._planes = np.ascontiguousarray(self._all_planes[:, words])
        self._votes = self.votes(self._planes)

    def _comparing(self) -> float:
        used = np.flatnonzero(self._uses[1:]).tolist()
        return self._area.comparisons(self._comparisons[index] for index in used)

    def _shared(self, budget: float) -> list[int]:
        """Members for each sum. Those that do not go round go to the sums that matter most."""
        places = np.argsort(np.argsort(-self._whole_loss.shares, kind="stable")).tolist()
        count, left = len(places), budget - self._comparing()

        def shared(members: int) -> list[int]:
            return [(members + count - 1 - place) // count for place in places]

        totals = range(count + 1, int(budget) + 1)
        return shared(count + bisect(totals, left, key=lambda n: self._area.votes(shared(n))))

    def _visit(self, index: int, size: int, forced: float, drawn: int, prices: Floats) -> None:
        """Bring the sum to that many members, and give each of them a turn."""
        random, width, before = self._random, self._area.lut_size, len(self._tables[index])
        kept = min(size, before)
        if size != before:
            np.subtract.at(self._uses, self._inputs[index][kept:], 1)
            self._inputs[index] = np.pad(self._inputs[index][:kept], ((0, size - kept), (0, 0)))
            self._tables[index] = np.pad(self._tables[index][:kept], (0, size - kept))
        if size < before:
            self._recount(index)
        # A new member has a turn for each of its inputs.
        members = np.concatenate([np.arange(kept, size).repeat(width), random.permutation(kept)])
        given_up = random.integers(width, size=len(members))
        given_up[(random.random(len(members)) >= forced) | (members >= kept)] = -1
        turns = np.column_stack([members, given_up])
        rows, odds, wanted, weights, step = self._loss.batch(index, drawn, random)
        inputs, tables = self._inputs[index], self._tables[index]
        bits = self._bits.take(rows, axis=0)
        refit(bits, odds, wanted, weights, step, inputs, tables, turns, self._uses, prices)
        self._recount(index)

    def _recount(self, index: int) -> None:
        before = self._votes[index].copy()
        count_votes(self._planes, self._inputs[index], self._tables[index], self._votes[index])
        self._loss.update(index, before, self._votes[index])

    def committee(self) -> Committee:
        """With a class for each sum. Equal members become one with more votes."""
        members, biases = Counter[Member](), [0] * len(self._tables)
        for owner, (inputs, tables) in enumerate(zip(self._inputs, self._tables, strict=True)):
            label = owner
            if (owner, len(biases)) == (0, 2):
                # One counter serves both: not to vote for the first is to vote for the second.
                label, tables, biases[0] = 1, ~tables, len(tables)
            for indices, table in zip(inputs.tolist(), tables.tolist(), strict=True):
                boxes = boxes_of([self._comparisons[i - 1] if i else None for i in indices], table)
                if boxes == [{}]:
                    biases[label] += 1
                elif boxes:
                    members[Member.of(boxes, {label: 1})] += 1
        merged = (Member(m.boxes, ((m.votes[0][0], votes),)) for m, votes in members.items())
        return Committee(tuple(merged), tuple(bias - min(biases) for bias in biases))
