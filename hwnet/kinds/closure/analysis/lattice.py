"""Concept lattices: what users ask of one, and the choice of the method that computes it."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from hwnet.base import bits, progress
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike, as_path, write_file
from hwnet.kinds.closure.analysis import diagram, pira
from hwnet.kinds.closure.analysis.concept_table import check_size, concept_table
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram.scene import can_draw
from hwnet.kinds.closure.analysis.hasse import Hasse, TooManyConcepts, from_covers
from hwnet.kinds.closure.analysis.lower_bound import surely_exceeds
from hwnet.kinds.closure.analysis.small_lattice import small_lattice
from hwnet.kinds.closure.analysis.stability import (
    Stability,
    bounded_stability,
    exact_stability,
    is_feasible,
)
from hwnet.kinds.closure.definition.context import Context
from hwnet.tables.spreadsheet import SEPARATORS, table_text

if TYPE_CHECKING:
    import pandas

Method = Literal["auto", "fast", "paper"]

DEFAULT_MAX_CONCEPTS = 5_000_000
_DEFAULT_MOST_WORDS = 2**27
"""Lowers the default limit where concepts are so wide that they would take over a gigabyte."""
_MOST_CONCEPTS = 2**30
"""Concepts are numbered with 32 bits."""
_MOST_CONCEPTS_FOR_STABILITY = 1_000_000


class Lattice(ConceptOrder):
    """The concepts of a context. The top is number 0, and each comes after all that are above it.

    `len(lattice)`, `lattice[index]` and iteration give the concepts. A notebook draws it.

    Attributes
    ----------
    context : Context
        What it was made from.
    min_support : int
        The fewest objects of a concept in it.
    edges : numpy.ndarray
        The Hasse edges, as read-only pairs of indices (lower concept, upper concept).
    top, bottom : Concept
        The concept of all objects, and that of all attributes.

    Examples
    --------
    >>> lattice = concept_lattice(Context([[1, 1, 0], [1, 0, 1]], ["a", "b"], ["p", "q", "r"]))
    >>> lattice.concept_of(["q"]).extent
    ('a',)
    >>> lattice.top.lower_covers
    (<Concept 1: {p, r}, support 1>, <Concept 2: {p, q}, support 1>)
    """

    def to_frame(self, *, stability: bool = False) -> "pandas.DataFrame":
        """A row for each concept.

        Parameters
        ----------
        stability : bool, default False
            Add each concept's stability: the share of its extent's subsets that have its intent.

        Returns
        -------
        pandas.DataFrame
            The columns `extent` and `intent`, as tuples of names, `support` and `stability`. Where
            the exact stability is out of reach it is NaN, and `stability_low` and `stability_high`
            bound it.
        """
        import pandas

        header, rows = self._table(stability)
        frame = pandas.DataFrame(rows, columns=header).rename_axis("concept")
        return frame.astype({"stability": float}) if stability else frame

    def save(self, path: PathLike, *, stability: bool = False) -> None:
        """Write the diagram, or the concepts.

        Parameters
        ----------
        path : path
            A picture (`.svg`, `.pdf`, or `.tex` for TikZ), a table as from `to_frame` (`.csv` or
            `.tsv`), a graph (`.dot`), or everything (`.json`).
        stability : bool, default False
            Add the stability to a table.
        """
        suffix = output_format(path, stability)
        if suffix in SEPARATORS:
            write_file(path, table_text(*self._table(stability), SEPARATORS[suffix]))
        else:
            write_file(path, diagram.WRITERS[suffix](self))

    def as_json(self) -> dict[str, int]:
        """What `hwnet lattice --json` prints."""
        sizes = {"objects": len(self.context.objects), "attributes": len(self.context.attributes)}
        sizes |= {"concepts": len(self), "edges": len(self.edges)}
        return sizes | {"min_support": self.min_support}

    def _table(self, stability: bool) -> tuple[list[str], Iterator[list[object]]]:
        check_size(self)
        return concept_table(self, self._stability if stability else None)

    @cached_property
    def _stability(self) -> Stability:
        """Exact values need the rare concepts too, which an iceberg lacks."""
        most = min(_MOST_CONCEPTS_FOR_STABILITY, 10**10 // max(1, len(self.context.objects)))
        with suppress(TooManyConcepts):
            whole = concept_lattice(self.context, max_concepts=most) if self.min_support else self
            if is_feasible(whole):
                values = exact_stability(whole)
                if whole is not self:
                    own = bits.to_masks(self.intent_rows)
                    values = values[[whole.concept_of_mask(intent).index for intent in own]]
                return Stability(values, values)
        bounds = bounded_stability(self)
        if open_count := np.count_nonzero(bounds.low != bounds.high):
            warn(
                f"the whole lattice is too large for the exact stability of {open_count:,} of the "
                "concepts; the columns stability_low and stability_high bound it"
            )
        return bounds

    def _repr_svg_(self) -> str | None:
        """What a notebook shows. For a lattice too large to draw it falls back on the text."""
        return diagram.svg(self) if can_draw(self) else None


def output_format(path: PathLike, stability: bool) -> str:
    """The path's extension, if a lattice can be written so."""
    suffix = as_path(path).suffix.lower()
    if suffix not in (*diagram.WRITERS, *SEPARATORS):
        cause = "a lattice can be written as .svg, .pdf, .tex, .csv, .tsv, .dot or .json"
        raise InputError(cause, path)
    if stability and suffix not in SEPARATORS:
        raise InputError("--stability adds a column to a table; write .csv or .tsv", path)
    return suffix


def concept_lattice(
    context: Context,
    method: Method = "auto",
    min_support: float = 0,
    max_concepts: int | None = None,
    threads: int | None = None,
) -> Lattice:
    """`hwnet.concept_lattice` says what the options mean."""
    if method not in get_args(Method):
        raise InputError(f"the method must be auto, fast or paper, not {method!r}")
    height, width = len(context.objects), len(context.attributes)
    support = support_count(min_support, height)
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
        from hwnet.kinds.closure.analysis.kernels.walk import fast_lattice

        hasse = fast_lattice(bits.from_masks(columns, height), height, support, most, threads)
    return Lattice(context, hasse, support, by_extents)


def _kernel_is_loaded() -> bool:
    return "hwnet.kinds.closure.analysis.kernels.walk" in sys.modules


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


def support_count(min_support: object, object_count: int) -> int:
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
