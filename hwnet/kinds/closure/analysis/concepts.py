"""Concepts and the order between them, which is all that diagrams and measures need to know."""

import operator
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.kinds.closure.analysis.hasse import Hasse, Indices, lectic_key
from hwnet.kinds.closure.definition.context import Context


@dataclass(frozen=True, repr=False)
class Concept:
    """A concept of a lattice. It can stand wherever its index can.

    `a <= b` says that `a` is a subconcept of `b`: it has no object that `b` lacks.

    Attributes
    ----------
    index : int
        Its number in the lattice.
    extent, intent : tuple of str
        Its objects and its attributes, in the context's order.
    support : int
        The number of its objects.
    upper_covers, lower_covers : tuple of Concept
        Its neighbours, by rising index.
    """

    _lattice: "ConceptOrder"
    index: int

    @property
    def extent(self) -> tuple[str, ...]:
        objects = self._lattice.context.objects
        return tuple(objects[index] for index in bits.members(self._lattice.extent_mask(self)))

    @property
    def intent(self) -> tuple[str, ...]:
        return self._lattice.context.names_of(self._lattice.intent_mask(self))

    @property
    def support(self) -> int:
        """The number of objects in the extent."""
        return self._lattice.extent_mask(self).bit_count()

    @property
    def upper_covers(self) -> tuple["Concept", ...]:
        return self._lattice._neighbours(self.index, own_column=0)

    @property
    def lower_covers(self) -> tuple["Concept", ...]:
        return self._lattice._neighbours(self.index, own_column=1)

    def __le__(self, other: "Concept") -> bool:
        if not isinstance(other, Concept):
            return NotImplemented
        return not self._lattice.extent_mask(self) & ~self._lattice.extent_mask(other)

    def __lt__(self, other: "Concept") -> bool:
        return self.__le__(other) if self != other else False

    def __index__(self) -> int:
        return self.index

    def __repr__(self) -> str:
        return f"<Concept {self.index}: {{{', '.join(self.intent)}}}, support {self.support}>"


class ConceptOrder:
    """Concepts and their order. The top is number 0, and each comes after all above it."""

    context: Context
    min_support: int
    edges: Indices
    """The Hasse edges, as read-only pairs of indices (lower concept, upper concept)."""

    def __init__(self, context: Context, hasse: Hasse, min_support: int, by_extents: bool) -> None:
        """`hasse` holds the intents or, with `by_extents`, the extents: the narrower of the two."""
        self.context = context
        self.min_support = min_support
        self.by_extents = by_extents
        self._sets = hasse.sets
        self.edges = len(self) - 1 - hasse.edges[::-1, ::-1] if by_extents else hasse.edges
        self._sets.flags.writeable = self.edges.flags.writeable = False
        self._edge_orders: dict[int, bits.Integers] = {}

    def __len__(self) -> int:
        return len(self._sets)

    def __getitem__(self, index: int | Concept) -> Concept:
        return Concept(self, self._index(index))

    def __iter__(self) -> Iterator[Concept]:
        return (Concept(self, index) for index in range(len(self)))

    @property
    def top(self) -> Concept:
        return self[0]

    @property
    def bottom(self) -> Concept:
        """The concept of all attributes. An iceberg lattice may lack it."""
        return self.concept_of_mask(bits.full_mask(len(self.context.attributes)))

    def concept_of(
        self, attributes: Iterable[str] | None = None, *, objects: Iterable[str] | None = None
    ) -> Concept:
        """The most general concept with some attributes, or the most special with some objects.

        Parameters
        ----------
        attributes, objects : iterable of str
            Names of one of the two kinds.

        Returns
        -------
        Concept
        """
        if attributes is not None and objects is None:
            return self.concept_of_mask(self.context.mask_of(attributes))
        if objects is not None and attributes is None:
            return self.concept_of_mask(self.context.intent(self.context.object_mask_of(objects)))
        raise InputError("concept_of takes either attributes or objects=")

    def above(self, concept: int | Concept) -> tuple[Concept, ...]:
        """All concepts that are more general than this one, by rising index."""
        index = self._index(concept)
        others = self.intent_rows[:index] & ~self.intent_rows[index]
        return tuple(map(self.__getitem__, np.flatnonzero(~others.any(axis=1)).tolist()))

    def below(self, concept: int | Concept) -> tuple[Concept, ...]:
        """All concepts that are more special than this one, by rising index."""
        after = self._index(concept) + 1
        lacked = self.intent_rows[after - 1] & ~self.intent_rows[after:]
        return tuple(map(self.__getitem__, (after + np.flatnonzero(~lacked.any(axis=1))).tolist()))

    def meet(self, *concepts: int | Concept) -> Concept:
        """The greatest concept below all of them."""
        attributes = 0
        for concept in concepts:
            attributes |= self.intent_mask(concept)
        return self.concept_of_mask(attributes)

    def join(self, *concepts: int | Concept) -> Concept:
        """The least concept above all of them."""
        attributes = bits.full_mask(len(self.context.attributes))
        for concept in concepts:
            attributes &= self.intent_mask(concept)
        return self.concept_of_mask(attributes)

    @cached_property
    def supports(self) -> bits.Integers:
        """Every concept's number of objects."""
        if self.by_extents:
            return np.asarray(np.bitwise_count(self._sets[::-1]).sum(axis=1, dtype=np.int64))
        extents = map(self.context.extent, bits.to_masks(self._sets))
        return np.fromiter(map(int.bit_count, extents), np.int64, len(self))

    @property
    def stored(self) -> Hasse:
        """What it was made from. With `by_extents`, that has the concepts in reverse."""
        edges = len(self) - 1 - self.edges[::-1, ::-1] if self.by_extents else self.edges
        return Hasse(self._sets, edges)

    @property
    def stored_width(self) -> int:
        return len(self.context.objects if self.by_extents else self.context.attributes)

    @cached_property
    def intent_rows(self) -> bits.Words:
        """Every concept's intent, packed and read-only."""
        if not self.by_extents:
            return self._sets
        width = len(self.context.attributes)
        intents = np.repeat(bits.from_masks([bits.full_mask(width)], width), len(self), axis=0)
        for index, row in enumerate(self.context.rows):
            intents[self._sets[::-1, index // 64] & np.uint64(1 << index % 64) != 0] &= row
        intents.flags.writeable = False
        return intents

    def intent_mask(self, concept: int | Concept) -> int:
        mask = self._stored_mask(concept)
        return self.context.intent(mask) if self.by_extents else mask

    def extent_mask(self, concept: int | Concept) -> int:
        mask = self._stored_mask(concept)
        return mask if self.by_extents else self.context.extent(mask)

    def concept_of_mask(self, attributes: int) -> Concept:
        extent = self.context.extent(attributes)
        if extent.bit_count() < self.min_support:
            raise InputError(
                f"this iceberg lattice lacks that concept: its support is {extent.bit_count():,}, "
                f"below the minimum of {self.min_support:,}"
            )
        mask = extent if self.by_extents else self.context.intent(extent)
        wanted = lectic_key(bits.from_masks([mask], 64 * self._sets.shape[1]))
        place = bisect_left(range(len(self)), wanted, key=lambda at: lectic_key(self._sets[at]))
        return self[-1 - place if self.by_extents else place]

    def __repr__(self) -> str:
        iceberg = f", minimum support {self.min_support:,}" if self.min_support else ""
        return f"<Lattice of {len(self):,} concepts and {len(self.edges):,} edges{iceberg}>"

    def _index(self, concept: int | Concept) -> int:
        if isinstance(concept, Concept) and concept._lattice is not self:
            raise InputError("the concept belongs to another lattice")
        index = operator.index(concept)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no concept {index} among {len(self):,}")
        return index % len(self)

    def _stored_mask(self, concept: int | Concept) -> int:
        index = self._index(concept)
        row = self._sets[-1 - index if self.by_extents else index]
        return int.from_bytes(row.tobytes(), "little")

    def _neighbours(self, index: int, own_column: int) -> tuple[Concept, ...]:
        own_ends = self.edges[:, own_column]
        if own_column not in self._edge_orders:
            self._edge_orders[own_column] = np.argsort(own_ends, kind="stable")
        order = self._edge_orders[own_column]
        start, stop = (bisect_left(order, at, key=own_ends.item) for at in (index, index + 1))
        others = self.edges[order[start:stop], 1 - own_column]
        return tuple(Concept(self, other) for other in sorted(others.tolist()))
