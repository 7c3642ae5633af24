"""A tree ensemble in one form, whichever library made it, and what it answers."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base import limits
from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.base.quantiser import rounded_up

if TYPE_CHECKING:
    import pandas as pd

NODES = limits.Limit(500_000, "nodes of trees")

Floats = NDArray[np.float64]
Rows = NDArray[np.floating]
"""A column for each of the ensemble's. A named category is its index, and NaN is missing."""
Answers = NDArray[np.int64 | np.float64]
"""The index of each row's class or, of a regressor, its prediction."""
Precision = type[np.floating]
Categories = Mapping[int, Sequence[Any]]
"""For a column whose categories the library has numbered, the value behind each number."""
Columns = Sequence["pd.Series"]
"""A table's pandas Series, in the order of the ensemble's columns."""

QUANTITY = ("value",)
"""The classes of a regressor."""
LARGEST_CATEGORY = 2**24 - 1
_LARGEST: dict[Precision, float] = {np.float32: float(np.finfo(np.float32).max), np.float64: 1e300}
"""LightGBM writes 1e300 for infinity."""


class Split(NamedTuple):
    """A row goes `inside` if an odd number of the edges are ≤ its value."""

    column: int
    edges: tuple[float, ...]
    missing_inside: bool
    outside: int
    inside: int

    def sends_inside(self, values: Rows) -> NDArray[np.bool_]:
        odd = np.searchsorted(self.edges, values, "right") % 2 == 1
        return np.where(np.isnan(values), self.missing_inside, odd)


def from_on(threshold: float, dtype: Precision = np.float32) -> tuple[float, ...]:
    """The edges of `x >= threshold`: the least value of this type for which it holds."""
    if not threshold <= (largest := _LARGEST[dtype]):
        return ()
    return (float(rounded_up(max(threshold, -largest), dtype)),)


def beyond(threshold: float, dtype: Precision = np.float32) -> tuple[float, ...]:
    """The edges of `x > threshold`.

    >>> from_on(2.5), beyond(2.5), beyond(2.5, np.float64), beyond(float("inf"))
    ((2.5,), (2.500000238418579,), (2.5000000000000004,), ())
    """
    return from_on(math.nextafter(threshold, math.inf), dtype)


def among(categories: Iterable[int]) -> tuple[float, ...]:
    """The edges of a set of whole numbers.

    >>> among([1, 2, 5])
    (1.0, 3.0, 5.0, 6.0)
    """
    chosen = set(categories)
    if max(map(abs, chosen), default=0) > LARGEST_CATEGORY:
        raise InputError("a category's number must lie within ±16,777,215, which float32 can hold")
    return tuple(map(float, sorted(chosen ^ {category + 1 for category in chosen})))


class Tree(NamedTuple):
    """Node 0 is the root, and a node that is no split is a leaf."""

    splits: Mapping[int, Split]
    values: Floats
    """Nodes × `classes`: what a leaf adds to these classes' scores."""
    classes: tuple[int, ...]
    weights: Floats
    """How much of the training data each node holds, as far as the library tells."""

    def nodes(self) -> list[int]:
        """Those that the root leads to, parents first."""
        found = [0]
        for node in found:
            if split := self.splits.get(node):
                found += split.outside, split.inside
            if len(found) > len(self.values):
                raise InputError("a tree's nodes form a circle")
        return found

    def leaves(self) -> list[int]:
        return [node for node in self.nodes() if node not in self.splits]

    def reached(self, rows: Rows) -> Integers:
        """Each row's leaf."""
        leaves = np.zeros(len(rows), np.int64)
        pending = [(0, np.arange(len(rows)))]
        while pending:
            node, here = pending.pop()
            if node not in self.splits:
                leaves[here] = node
            elif len(here):
                split = self.splits[node]
                inside = split.sends_inside(rows[here, split.column])
                pending += (split.outside, here[~inside]), (split.inside, here[inside])
        return leaves


class Original(NamedTuple):
    """The model in its own library."""

    library: str
    labels: Callable[["pd.DataFrame"], Answers]
    """Its answers to a DataFrame with the ensemble's columns in order."""
    takes_gaps: bool = True
    takes_codes: bool = False
    """Whether it takes a category as its place in the list."""


def winners(margins: Floats) -> Integers:
    """A single margin is that of the second class against 0."""
    table = np.reshape(margins, (len(margins), -1))
    return np.asarray(table[:, 0] > 0 if table.shape[1] == 1 else table.argmax(axis=1), np.int64)


@dataclass(frozen=True)
class Ensemble:
    """A class's score is its base plus a leaf of each tree. The first highest score wins.

    A regressor has one score, which is its prediction.
    """

    trees: Sequence[Tree]
    base: Floats
    classes: Sequence[str]
    width: int
    """The number of columns."""
    names: Sequence[str] | None = None
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """For each column whose categories have names, those names."""
    listed: Categories = field(default_factory=dict)
    """The library's own lists, of named categories and of whole numbers."""
    find_categories: Callable[[Columns | None], Categories] | None = None
    """Where a file does not settle those lists, what takes them from a table."""
    coded: frozenset[int] = frozenset()
    """The columns that are split by category."""
    dtype: Precision = np.float32
    """What the library rounds a value to before it compares."""
    marker: float | None = None
    """The number that stands for a missing value: NaN if none does, and None if unknown."""
    forgets_zeros: bool = False
    """Whether the library reads a sparse matrix's zeros as missing, and keeps no record of it."""
    gapless: frozenset[int] = frozenset()
    """The columns whose splits show that training had no missing value there."""
    original: Original | None = None
    """None where the library is not at hand."""
    regresses: bool = False
    adds_in: Precision = np.float64

    def __post_init__(self) -> None:
        limits.FEATURES.check(self.width)
        NODES.check(sum(len(tree.values) for tree in self.trees))
        if self.regresses and len(self.classes) != 1:
            raise InputError("the model has several outputs, and a core has one value")
        if not self.trees or (len(self.classes) < 2 and not self.regresses):
            raise InputError("the model needs at least one tree and two classes")
        if not all(
            np.isfinite(part).all() for part in [self.base, *(t.values for t in self.trees)]
        ):
            raise InputError("the model has a leaf or a base score that is no finite number")
        for split in self.splits():
            if not 0 <= split.column < self.width:
                raise InputError(f"a tree reads column {split.column} of {self.width}")

    def splits(self) -> Iterator[Split]:
        return (split for tree in self.trees for split in tree.splits.values())

    def with_splits(self, change: Callable[[Split], Split]) -> Self:
        trees = [
            tree._replace(splits={node: change(split) for node, split in tree.splits.items()})
            for tree in self.trees
        ]
        return replace(self, trees=trees)

    @property
    def columns(self) -> Sequence[str]:
        return self.names or [f"x{column}" for column in range(self.width)]

    def reached(self, rows: Rows) -> list[Integers]:
        """For each tree, each row's leaf."""
        by_column = np.asfortranarray(rows)
        return [tree.reached(by_column).astype(np.int32) for tree in self.trees]

    def scores(self, reached: Sequence[Integers]) -> Floats:
        scores = np.repeat(self.base[:, None], len(reached[0]), axis=1)
        for tree, leaves in zip(self.trees, reached, strict=False):
            scores[list(tree.classes)] += tree.values[leaves].T
        return scores.T

    def labels(self, reached: Sequence[Integers]) -> Answers:
        scores = self.scores(reached)
        return scores[:, 0] if self.regresses else np.asarray(scores.argmax(axis=1))

    @property
    def noise(self) -> float:
        """The most that the library's own rounding adds to a regressor's prediction."""
        size = np.abs(self.base).max() + sum(np.abs(t.values[t.leaves()]).max() for t in self.trees)
        return float((len(self.trees) + 4) * size * np.finfo(self.adds_in).eps)
