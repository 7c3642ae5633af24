"""A committee of small neurons on integer codes, straight from the definition.

A tree ensemble has the same form, with a member for each leaf.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.base.quantiser import whole_number
from hwnet.kinds.classifier.definition.sllp import Box, Decision

MAX_SCORE = 2**24
"""Up to here every score, and every sum on the way to it, is exact in int32 and in float32."""
MAX_BOUND = 2**25


class Interval(NamedTuple):
    """The lowest and the highest code of a feature, both included. None is an open end."""

    feature: int
    low: int | None
    high: int | None

    @property
    def literals(self) -> Iterator[tuple["Comparison", bool]]:
        """The comparisons that make up the interval, each with the value that it has inside."""
        if self.low is not None:
            yield Comparison(self.feature, self.low), True
        if self.high is not None:
            yield Comparison(self.feature, self.high + 1), False


class Comparison(NamedTuple):
    """`code[feature] >= least`."""

    feature: int
    least: int


def box_of(conditions: Iterable[tuple[Comparison, bool]]) -> Box:
    """Where each comparison has the given value."""
    box: dict[int, tuple[int | None, int | None]] = {}
    for (feature, least), value in conditions:
        low, high = box.get(feature, (None, None))
        if value:
            box[feature] = least if low is None else max(low, least), high
        else:
            box[feature] = low, least - 1 if high is None else min(high, least - 1)
    return box


@dataclass(frozen=True)
class Member:
    """Fires on the union of its boxes, and then adds each of its votes to that class's score.

    A box without intervals holds everywhere.
    """

    boxes: tuple[tuple[Interval, ...], ...]
    votes: tuple[tuple[int, int], ...]
    """Pairs of a class's index and a whole number, which may be negative."""

    def __post_init__(self) -> None:
        boxes = tuple(tuple(map(_checked, box)) for box in self.boxes)
        votes = tuple(
            (whole_number(label, "a class's index"), whole_number(vote, "a vote"))
            for label, vote in self.votes
        )
        if not boxes:
            raise InputError("a member needs at least one box")
        if any(len({interval.feature for interval in box}) < len(box) for box in boxes):
            raise InputError("a box has two intervals for one feature")
        if len(dict(votes)) < len(votes):
            raise InputError("a member has two votes for one class")
        object.__setattr__(self, "boxes", boxes)
        object.__setattr__(self, "votes", tuple(sorted(pair for pair in votes if pair[1])))

    @classmethod
    def of(cls, boxes: Iterable[Box], votes: Mapping[int, int]) -> Self:
        """From boxes like `{feature: (low, high)}` and votes like `{class: vote}`."""
        intervals = (
            tuple(Interval(feature, *ends) for feature, ends in sorted(box.items()))
            for box in boxes
        )
        return cls(tuple(intervals), tuple(votes.items()))

    @cached_property
    def products(self) -> list[list[tuple[Comparison, bool]]]:
        """Each box as the comparisons that must all have the given value."""
        return [[part for interval in box for part in interval.literals] for box in self.boxes]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return sorted({comparison for product in self.products for comparison, _ in product})


def _checked(interval: Interval) -> Interval:
    feature, *ends = interval
    low, high = (None if end is None else whole_number(end, "a bound") for end in ends)
    if low is None and high is None:
        raise InputError("an interval needs at least one bound")
    if low is not None and high is not None and low > high:
        raise InputError(f"the interval [{low}, {high}] is empty")
    if max(abs(low or 0), abs(high or 0)) > MAX_BOUND:
        raise InputError(f"a bound must lie within ±{MAX_BOUND:,}")
    return Interval(whole_number(feature, "a feature's index"), low, high)


@dataclass(frozen=True)
class Committee:
    """A class's score is its bias plus the votes of the members that fire.

    The highest score wins, and on a tie the lowest index. It is accepted if it is at least 0,
    and at least `margin` ahead of every other.

    >>> low, high = Member.of([{0: (None, 3)}], {0: 2}), Member.of([{0: (2, 5)}], {1: 1})
    >>> Committee((low, high), biases=(0, 0)).decide(np.array([[2], [4], [9]])).scores.tolist()
    [[2, 1], [0, 1], [0, 0]]
    """

    members: tuple[Member, ...]
    biases: tuple[int, ...]
    margin: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", tuple(self.members))
        object.__setattr__(self, "biases", tuple(whole_number(b, "a bias") for b in self.biases))
        if not self.biases:
            raise InputError("a classifier needs at least one class")
        object.__setattr__(self, "margin", whole_number(self.margin, "the margin"))
        if not 0 <= self.margin <= MAX_SCORE * (len(self.biases) > 1):
            raise InputError(f"a margin needs two classes, and is from 0 to {MAX_SCORE:,}")
        reach = list(map(abs, self.biases))
        for member in self.members:
            for label, vote in member.votes:
                if not 0 <= label < len(reach):
                    raise InputError(f"there is no class {label} among {len(reach)} classes")
                reach[label] += abs(vote)
        if max(reach) > MAX_SCORE:
            raise InputError(f"a class's bias and votes must add up to at most {MAX_SCORE:,}")

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return sorted({comparison for member in self.members for comparison in member.comparisons})

    def firing(self, codes: Integers) -> Iterator[Booleans]:
        """For each member, the rows of codes on which it fires."""
        rows, columns = len(codes), np.ascontiguousarray(np.transpose(codes))
        # Sets of rows as Python integers: thousands of boxes then take microseconds each.
        holds = {
            comparison: int.from_bytes(np.packbits(columns[comparison.feature] >= comparison.least))
            for comparison in self.comparisons
        }
        size = -(-rows // 8)
        every_row = (1 << 8 * size) - 1
        for member in self.members:
            fires = 0
            for product in member.products:
                inside = every_row
                for comparison, value in product:
                    inside &= holds[comparison] if value else every_row ^ holds[comparison]
                fires |= inside
            packed = np.frombuffer(fires.to_bytes(size), np.uint8)
            yield np.unpackbits(packed, count=rows).view(np.bool_)

    def decide(self, codes: Integers) -> Decision:
        """Classify rows of codes, samples × features."""
        scores = np.repeat(np.array(self.biases, np.int64)[:, None], len(codes), axis=1)
        for member, fires in zip(self.members, self.firing(codes), strict=True):
            for label, vote in member.votes:
                scores[label] += vote * fires
        return self.decision(scores.T.copy())

    def decision(self, scores: Integers) -> Decision:
        """What follows from scores, samples × classes."""
        best = scores.max(axis=1)
        accepted = best >= 0
        if self.margin:
            accepted &= best - np.sort(scores, axis=1)[:, -2] >= self.margin
        return Decision(scores.argmax(axis=1), accepted, scores)
