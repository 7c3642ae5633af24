"""Trees with whole numbers for leaves as a committee.

The leaves of a tree exclude each other, so they need no adder among themselves: a member is the
union of those whose value has a certain bit, and votes with that bit's weight.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, product

from hwnet.base import bits
from hwnet.base.errors import LimitError
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.trees.coding import Coding, Product
from hwnet.kinds.classifier.trees.ensemble import Ensemble, Tree

MOST_BOXES = 500_000


def committee_of(ensemble: Ensemble, coding: Coding) -> Committee:
    biases = list(map(int, ensemble.base))
    votes: dict[tuple[Product, ...], Counter[int]] = defaultdict(Counter)
    room = MOST_BOXES
    for tree in ensemble.trees:
        regions = _Regions(tree, coding)
        for leaves, cast in regions.planes().items():
            if leaves == regions.under[0]:
                for label, vote in cast.items():
                    biases[label] += vote
                continue
            boxes: list[Product] = []
            for node in regions.covering(leaves):
                boxes += regions.boxes(node, room - len(boxes))
            room -= len(boxes)
            votes[tuple(sorted(boxes, key=_order))].update(cast)
    members = (Member(boxes, tuple(cast.items())) for boxes, cast in votes.items())
    return Committee(tuple(members), tuple(biases))


def _order(box: Product) -> list[tuple[int, float, float]]:
    return [
        (feature, -math.inf if low is None else low, math.inf if high is None else high)
        for feature, low, high in box
    ]


class _Regions:
    """Where each node of a tree is reached. Nodes that no code reaches are left out."""

    def __init__(self, tree: Tree, coding: Coding) -> None:
        self._tree, self._columns = tree, coding.columns
        self._cells: dict[int, dict[int, int]] = {0: {}}
        for node in tree.nodes():
            if node in self._cells and (split := tree.splits.get(node)):
                here, column = self._cells[node], coding.columns[split.column]
                cells, inside = here.get(split.column, column.every), column.inside(split)
                for child, part in (split.outside, cells & ~inside), (split.inside, cells & inside):
                    if part:
                        self._cells[child] = here if part == cells else here | {split.column: part}
        self._leaves = [node for node in self._cells if node not in tree.splits]
        self.under = {leaf: 1 << place for place, leaf in enumerate(self._leaves)}
        """The leaves below each node, as a mask."""
        for node in reversed(self._cells):
            if split := tree.splits.get(node):
                self.under[node] = sum(self.under.get(n, 0) for n in {split.outside, split.inside})

    def planes(self) -> dict[int, Counter[int]]:
        """Sets of leaves, and the votes of each."""
        found: dict[int, Counter[int]] = defaultdict(Counter)
        table = self._tree.values[self._leaves].astype(int).T.tolist()
        for label, values in zip(self._tree.classes, table, strict=True):
            for bit in range(max(values).bit_length()):
                if leaves := bits.mask_of(p for p, value in enumerate(values) if value >> bit & 1):
                    found[leaves][label] += 1 << bit
        return found

    def covering(self, leaves: int) -> Iterator[int]:
        """The fewest nodes that have just these leaves below them."""
        pending = [0]
        for node in pending:
            if chosen := self.under.get(node, 0) & leaves:
                if chosen == self.under[node]:
                    yield node
                else:
                    pending += self._tree.splits[node].outside, self._tree.splits[node].inside

    def boxes(self, node: int, room: int) -> list[Product]:
        cells = sorted(self._cells[node].items())
        choices = [self._columns[column].products(part) for column, part in cells]
        if math.prod(map(len, choices)) > room:
            raise LimitError(
                f"the trees need more than {MOST_BOXES:,} boxes; take fewer leaf bits or smaller "
                "trees, or add --missing none if no value is ever missing"
            )
        return [tuple(chain.from_iterable(parts)) for parts in product(*choices)]
