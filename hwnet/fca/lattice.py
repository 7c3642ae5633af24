"""Concept lattices: what users ask of one, and the choice of the method that computes it."""

import math
import operator
import os
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np

from hwnet import bits, progress
from hwnet.errors import InputError
from hwnet.fca import pira
from hwnet.fca.context import Context
from hwnet.fca.hasse import Hasse, Indices, TooManyConcepts, from_covers, lectic_key
from hwnet.fca.lower_bound import surely_exceeds
from hwnet.fca.small_lattice import small_lattice
from hwnet.files import PathLike, write_file

Method = Literal["auto", "fast", "paper"]

DEFAULT_MAX_CONCEPTS = 5_000_000
_DEFAULT_MOST_WORDS = 2**27
"""Lowers the default limit where concepts are so wide that they would take over a gigabyte."""
_MOST_CONCEPTS = 2**30
"""Concepts are numbered with 32 bits."""


@dataclass(frozen=True, repr=False)
class Concept:
    """A concept of a lattice. It can stand wherever its index can."""

    _lattice: "Lattice"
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

    def __index__(self) -> int:
        return self.index

    def __repr__(self) -> str:
        return f"<Concept {self.index}: {{{', '.join(self.intent)}}}, support {self.support}>"


class Lattice:
    """The concepts of a context. The top is number 0, and each comes after all that are above it.

    >>> lattice = concept_lattice(Context([[1, 1, 0], [1, 0, 1]], ["a", "b"], ["p", "q", "r"]))
    >>> lattice.concept_of(["q"]).extent
    ('a',)
    >>> lattice.top.lower_covers
    (<Concept 1: {p, r}, support 1>, <Concept 2: {p, q}, support 1>)
    """

    context: Context
    min_support: int
    edges: Indices
    """The Hasse edges, as read-only pairs of indices (lower concept, upper concept)."""

    def __init__(self, context: Context, hasse: Hasse, min_support: int, by_extents: bool) -> None:
        """`hasse` holds the intents or, with `by_extents`, the extents: the narrower of the two."""
        self.context = context
        self.min_support = min_support
        self._by_extents = by_extents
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

    def concept_of(self, attributes: Iterable[str]) -> Concept:
        """The most general concept that has all of the named attributes."""
        return self.concept_of_mask(self.context.mask_of(attributes))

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
    def intent_rows(self) -> bits.Words:
        """Every concept's intent, packed and read-only."""
        if not self._by_extents:
            return self._sets
        width = len(self.context.attributes)
        intents = np.repeat(bits.from_masks([bits.full_mask(width)], width), len(self), axis=0)
        for index, row in enumerate(self.context.rows):
            intents[self._sets[::-1, index // 64] & np.uint64(1 << index % 64) != 0] &= row
        intents.flags.writeable = False
        return intents

    def intent_mask(self, concept: int | Concept) -> int:
        mask = self._stored_mask(concept)
        return self.context.intent(mask) if self._by_extents else mask

    def extent_mask(self, concept: int | Concept) -> int:
        mask = self._stored_mask(concept)
        return mask if self._by_extents else self.context.extent(mask)

    def concept_of_mask(self, attributes: int) -> Concept:
        extent = self.context.extent(attributes)
        if extent.bit_count() < self.min_support:
            raise InputError(
                f"this iceberg lattice lacks that concept: its support is {extent.bit_count():,}, "
                f"below the minimum of {self.min_support:,}"
            )
        mask = extent if self._by_extents else self.context.intent(extent)
        wanted = lectic_key(bits.from_masks([mask], 64 * self._sets.shape[1]))
        place = bisect_left(range(len(self)), wanted, key=lambda at: lectic_key(self._sets[at]))
        return self[-1 - place if self._by_extents else place]

    def save(self, path: PathLike) -> None:
        """Write the diagram as .svg or .dot, or every concept in full as .json."""
        from hwnet.fca.diagram import writer_for

        write_file(path, writer_for(path)(self))

    def _repr_svg_(self) -> str | None:
        """What a notebook shows. For a lattice too large to draw it falls back on the text."""
        from hwnet.fca.diagram.drawing import can_draw, svg

        return svg(self) if can_draw(self) else None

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
        row = self._sets[-1 - index if self._by_extents else index]
        return int.from_bytes(row.tobytes(), "little")

    def _neighbours(self, index: int, own_column: int) -> tuple[Concept, ...]:
        own_ends = self.edges[:, own_column]
        if own_column not in self._edge_orders:
            self._edge_orders[own_column] = np.argsort(own_ends, kind="stable")
        order = self._edge_orders[own_column]
        start, stop = (bisect_left(order, at, key=own_ends.item) for at in (index, index + 1))
        others = self.edges[order[start:stop], 1 - own_column]
        return tuple(Concept(self, other) for other in sorted(others.tolist()))


def concept_lattice(
    context: Context,
    *,
    method: Method = "auto",
    min_support: float = 0,
    max_concepts: int | None = None,
    threads: int | None = None,
) -> Lattice:
    """All concepts of a context with their Hasse edges, the same whatever the method and threads.

    `method` is "fast" (compiled), "paper" (the published steps of PIRA) or "auto", which is "fast"
    except that small lattices do not wait for it to start. `min_support` keeps only the concepts
    with at least that many objects (an integer) or that share of them (a float up to 1.0).
    Past `max_concepts`, by default 5,000,000, a LimitError is raised.
    `threads` defaults to all cores.
    """
    if not isinstance(context, Context):
        raise InputError(f"a concept lattice needs a Context, not a {type(context).__name__}")
    if method not in get_args(Method):
        raise InputError(f"the method must be auto, fast or paper, not {method!r}")
    height, width = len(context.objects), len(context.attributes)
    support = _support_count(min_support, height)
    # The walk runs along the narrower side, but support only prunes a walk from the top.
    by_extents = support == 0 and bits.word_count(height) < bits.word_count(width)
    if by_extents:
        height, width = width, height
    if max_concepts is None:
        max_concepts = min(DEFAULT_MAX_CONCEPTS, _DEFAULT_MOST_WORDS // bits.word_count(width))
    most = min(_positive("max_concepts", max_concepts), _MOST_CONCEPTS)
    threads = _usable_cores() if threads is None else _positive("threads", threads)

    columns = context.row_masks if by_extents else context.column_masks
    if surely_exceeds(columns, height, support, most):
        raise TooManyConcepts(most)
    hasse = None
    if method == "paper":
        hasse = _by_the_paper(context, support, most, by_extents)
    elif method == "auto" and not _kernel_is_loaded():
        hasse = small_lattice(columns, height, support, most)
    if hasse is None:
        from hwnet.fca.kernels.walk import fast_lattice

        hasse = fast_lattice(bits.from_masks(columns, height), height, support, most, threads)
    return Lattice(context, hasse, support, by_extents)


def _kernel_is_loaded() -> bool:
    return "hwnet.fca.kernels.walk" in sys.modules


def _by_the_paper(context: Context, min_support: int, most: int, by_extents: bool) -> Hasse:
    """The paper climbs from the bottom, so rare concepts are visited and count to the limit."""
    covers: dict[int, list[int]] = {}
    with progress.task("finding concepts") as update:
        for count, (concept, uppers) in enumerate(pira.climb(context), 1):
            if count > most:
                raise TooManyConcepts(most)
            update(count)
            if by_extents:
                covers[concept.extent] = [upper.extent for upper in uppers]
            elif concept.extent.bit_count() >= min_support:
                covers.setdefault(concept.intent, [])
                for upper in uppers:
                    covers.setdefault(upper.intent, []).append(concept.intent)
    return from_covers(covers, len(context.objects if by_extents else context.attributes))


def _support_count(min_support: object, object_count: int) -> int:
    if isinstance(min_support, Integral) and int(min_support) >= 0:
        count = int(min_support)
    elif isinstance(min_support, Real) and 0 <= float(min_support) <= 1:
        # Through its text, so that 0.07 of 100 objects is 7 and not 7.000000000000001.
        count = math.ceil(Fraction(str(min_support)) * object_count)
    else:
        raise InputError(
            "the minimum support must be a whole number of objects or a share from 0.0 to 1.0, "
            f"not {min_support!r}"
        )
    if count > object_count:
        raise InputError(f"the minimum support of {count:,} exceeds the {object_count:,} objects")
    return count


def _positive(name: str, number: object) -> int:
    if not isinstance(number, Integral) or int(number) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {number!r}")
    return int(number)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
