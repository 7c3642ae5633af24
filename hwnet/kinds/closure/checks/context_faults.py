"""Every wrong weight of a context's network, counted exactly.

The weight at (object, attribute) can be wrong in the hidden layer, in the output layer or, where
the two share it, in both. `conflict` has one more column in the output layer, which no object has.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import and_

from hwnet.base import bits, progress
from hwnet.kinds.closure.definition.context import Context
from hwnet.verification.plan import Tally

# In operations on a short mask, which is about ten seconds.
_WORK = 200_000_000
_OBJECTS_THAT_COST_AN_OPERATION = 2000
_OPERATIONS_FOR_A_WEIGHT = 8


def context_faults(context: Context, queries: Sequence[int], reduced: bool) -> Tally | None:
    """With `reduced`, the network has only the rows that matter."""
    width, rows = len(context.attributes), context.row_masks
    cost = _OPERATIONS_FOR_A_WEIGHT * width * (1 + len(rows) // _OBJECTS_THAT_COST_AN_OPERATION)
    if len(rows) * cost > _WORK:
        return None
    if reduced:
        distinct = _Faults(list(dict.fromkeys(rows)), width)
        rows = [row for g, row in enumerate(distinct.rows) if distinct.needed_by(row) >> g & 1]
    possible, caught = _Faults(rows, width), _Faults(rows, width)
    possible.try_everything()
    total = possible.count
    with progress.task("rating the vectors", len(queries)) as update:
        for done, query in enumerate(queries):
            caught.try_on(query)
            if not done % 1024:
                update(done)
                if caught.count == total:
                    break
    return Tally(caught.count, total, len(queries), sampled=False)


class _Faults:
    """For each layer and attribute, the objects whose wrong weight there has shown."""

    def __init__(self, rows: list[int], width: int) -> None:
        self.rows, self.width = rows, width
        self.everyone = bits.full_mask(len(rows))
        self.columns = bits.to_masks(bits.transpose(bits.from_masks(rows, width), width))
        self.lacking = [self.everyone ^ column for column in [*self.columns, 0]]
        self.hidden, self.output, self.shared = [0] * width, [0] * (width + 1), [0] * width

    @property
    def count(self) -> int:
        return sum(map(int.bit_count, self.hidden + self.output + self.shared))

    def needed_by(self, x: int) -> int:
        """The objects without which the answer to x would differ."""
        extent, needed = self._extent(x), 0
        for lacking in self.lacking:
            if not (objects := extent & lacking) & (objects - 1):
                needed |= objects
        return needed

    def try_on(self, x: int) -> None:
        extent, closed, needed = self._extent(x), 0, 0
        for attribute, lacking in enumerate(self.lacking if extent else ()):
            objects = extent & lacking
            if objects & (objects - 1):
                continue
            # A sole object that lacks the attribute may gain it; if there is none, any may lose it.
            self.output[attribute] |= objects or extent
            needed |= objects
            if attribute < self.width:
                self.shared[attribute] |= objects or (0 if x >> attribute & 1 else extent)
                closed |= (not objects) << attribute
        # An object that answers to x by mistake shows unless it has the rest of the closure too.
        harmless = dict(self._near_misses(closed)) if extent else {}
        for attribute, objects in self._near_misses(x):
            self.hidden[attribute] |= objects | needed
            self.shared[attribute] |= objects & ~harmless.get(attribute, 0) | needed

    def try_everything(self) -> None:
        """A fault that shows at all shows on its object's row, or on that with its bit flipped."""
        for row in dict.fromkeys(self.rows):
            self.try_on(row)
        # These always show: the first on the attribute alone, the second on the object's row.
        for attribute, column in enumerate(self.columns):
            self.hidden[attribute] |= self.lacking[attribute]
            self.output[attribute] |= column
        extents = [*map(self._extent, self.rows)]
        for attribute, column in enumerate(self.columns):
            for g in list(bits.members(self.everyone & ~self.shared[attribute])):
                row = self.rows[g]
                if row >> attribute & 1:
                    shows = not self._extent(row ^ 1 << attribute) & ~column
                else:
                    above = extents[g] & column
                    shows = not above or self._closure(above) != row | 1 << attribute
                self.shared[attribute] |= shows << g

    def _extent(self, x: int) -> int:
        extent = self.everyone
        for attribute in bits.members(x):
            extent &= self.columns[attribute]
        return extent

    def _closure(self, extent: int) -> int:
        return bits.mask_of(m for m in range(self.width) if not extent & self.lacking[m])

    def _near_misses(self, x: int) -> Iterator[tuple[int, int]]:
        """For each attribute of x, the objects that have all of x but that."""
        attributes = list(bits.members(x))
        columns = [self.columns[attribute] for attribute in attributes]
        before = accumulate(columns, and_, initial=self.everyone)
        after = list(accumulate(reversed(columns), and_, initial=self.everyone))[-2::-1]
        for attribute, earlier, later in zip(attributes, before, after, strict=False):
            yield attribute, earlier & later & self.lacking[attribute]
