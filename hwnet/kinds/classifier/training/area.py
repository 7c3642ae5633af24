"""How many LUTs a committee's `comb` core takes, known without synthesis.

The parts are counted as the compiler builds them. The factors are what Yosys adds to that count
or saves; docs/benchmarks/classifiers.md says how near the estimates come.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hwnet.kinds.classifier.definition.committee import Committee, Comparison

LUT_SIZES = (6, 4)

_COMPARISON = {6: 1.0, 4: 0.85}
"""What is left of the comparisons' LUTs once they share some."""
_COUNTER = {6: 1.05, 4: 2.15}
"""LUTs for each bit by which a counter's output is narrower than its input."""
_ARGMAX = {6: (1.0, 1.2, 1.4, 1.9, 1.6, 2.7), 4: (1.0, 1.3, 1.9, 2.5, 3.1)}
"""LUTs for each bit of each score but one, by the scores' width; the last for all greater."""
_SPLIT = {6: 0.7, 4: 1.2}
"""LUTs for each split of a tree, beside its comparison."""
_TREE = 0.87
"""What is left of a tree once its comparisons have merged into its multiplexers."""


@dataclass(frozen=True)
class Area:
    lut_size: int
    spans: Sequence[tuple[int, int]]
    """Each feature's lowest and highest code."""

    def comparison(self, comparison: Comparison) -> int:
        """Its own LUTs. Zeros at the constant's low end are free, and its leading bits shared."""
        low, high = self.spans[comparison.feature]
        distance = comparison.least - low
        unread = (distance & -distance).bit_length() - 1
        read = (high - low).bit_length() - unread
        return self._gates(min(read, read - self._leading(comparison) + 1))

    def comparisons(self, comparisons: Iterable[Comparison]) -> float:
        total = 0.0
        leading: dict[tuple[int, bool], set[int]] = {}
        for comparison in comparisons:
            total += self.comparison(comparison)
            low, high = self.spans[comparison.feature]
            if (high - low).bit_length() > self.lut_size and self._leading(comparison) > 1:
                key = comparison.feature, comparison.least < 0
                leading.setdefault(key, set()).add(self._leading(comparison))
        total += sum(self._gates(max(runs)) + (len(runs) - 1) / 4 for runs in leading.values())
        return total * _COMPARISON[self.lut_size]

    def votes(self, sizes: Sequence[int]) -> float:
        """Members of one LUT each, so many for each class, with their counters and the argmax."""
        if len(sizes) == 2:
            sizes = [sum(sizes)]
        counted = sum(size - size.bit_length() + (size > 1) for size in sizes)
        width = max(1, *sizes).bit_length()
        compared = width * (len(sizes) - 1) * _ARGMAX[self.lut_size][:width][-1]
        return sum(sizes) + counted * _COUNTER[self.lut_size] + max(compared, 2)

    def tree(self, comparisons: Iterable[Comparison], splits: int, classes: int) -> float:
        label_bits = (classes - 1).bit_length()
        logic = splits * _SPLIT[self.lut_size] * math.sqrt(label_bits / 2)
        return _TREE * (self.comparisons(comparisons) + logic + label_bits * bool(splits))

    def committee(self, committee: Committee) -> float:
        """For what the trainer makes: members of one LUT, or a tree with a member for a class."""
        sizes = [0] * len(committee.biases)
        for member in committee.members:
            sizes[member.votes[0][0]] += member.votes[0][1]
        if max(sizes) > 1:
            return self.comparisons(committee.comparisons) + self.votes(sizes)
        leaves = sum(len(member.boxes) for member in committee.members)
        return self.tree(committee.comparisons, max(0, leaves - 1), len(sizes))

    def _leading(self, comparison: Comparison) -> int:
        """How many bits below the sign only say whether the code is near 0, as the constant is."""
        low, high = self.spans[comparison.feature]
        least = comparison.least
        return max(0, high.bit_length() - (~least if least < 0 else least).bit_length()) * (
            least != 0 or low == 0
        )

    def _gates(self, inputs: int) -> int:
        return max(0, math.ceil((inputs - 1) / (self.lut_size - 1)))


class Adders(Area):
    """For a regressor, whose members add up to one number."""

    @property
    def member(self) -> float:
        return 1 + _COUNTER[self.lut_size]

    def votes(self, sizes: Sequence[int]) -> float:
        return self.member * sum(sizes)

    def holds(self, budget: float, sums: int) -> bool:
        return 1.5 * self.member * sums <= budget

    def committee(self, committee: Committee) -> float:
        return self.comparisons(committee.comparisons) + self.votes([len(committee.members)])
