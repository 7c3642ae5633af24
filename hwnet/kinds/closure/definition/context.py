"""Formal contexts and their closure operator, straight from the definition."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from hwnet.base import bits
from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.names import check_size
from hwnet.kinds.closure.definition import scaling
from hwnet.kinds.closure.definition.closure import ClosureOperator, distinct_attributes
from hwnet.kinds.closure.definition.scales import parse_scales
from hwnet.kinds.reading import ScaleOption

if TYPE_CHECKING:
    import pandas

_ROWS_IN_A_NOTEBOOK, _COLUMNS_IN_A_NOTEBOOK = 60, 60


class Context(ClosureOperator):
    """A cross table: which objects (rows) have which attributes (columns).

    Parameters
    ----------
    incidence : array-like or pandas.DataFrame
        Booleans, or 0 and 1. A DataFrame's labels are the default names.
    objects, attributes : iterable, optional
        The names of the rows and of the columns; by default `g0`, `g1`, … and `m0`, `m1`, ….

    Attributes
    ----------
    objects, attributes : tuple of str
        The names.
    incidence : numpy.ndarray
        A new Boolean array, objects × attributes.

    Examples
    --------
    >>> context = Context([[1, 1, 0], [1, 0, 1]], attributes=["p", "q", "r"])
    >>> context.closure([])
    Closure(attributes=('p',), conflict=False)
    >>> context.closure(["q", "r"])
    Closure(attributes=('p', 'q', 'r'), conflict=True)
    """

    objects: tuple[str, ...]
    rows: bits.Words
    """The incidence, packed and read-only."""

    def __init__(
        self,
        incidence: ArrayLike,
        objects: Iterable[object] | None = None,
        attributes: Iterable[object] | None = None,
    ) -> None:
        if hasattr(incidence, "columns"):
            objects = getattr(incidence, "index", None) if objects is None else objects
            attributes = incidence.columns if attributes is None else attributes
        cells = _boolean_table(incidence)
        self.objects = _names(objects, "objects", "g", cells.shape[0])
        self.attributes = distinct_attributes(_names(attributes, "attributes", "m", cells.shape[1]))
        self.rows = bits.pack(cells)
        self.rows.flags.writeable = False

    @staticmethod
    def from_table(table: "pandas.DataFrame", scale: ScaleOption) -> "Context":
        """The context of a many-valued table.

        Parameters
        ----------
        table : pandas.DataFrame
            Its index names the objects.
        scale : str, list of str, dict or path
            `"nominal"`, `"COLUMN=bins:4"` or the like, a list of such, a dictionary from columns
            to scales, or a `.toml` file of scales.

        Returns
        -------
        Context

        Examples
        --------
        >>> import pandas
        >>> table = pandas.DataFrame({"legs": [2, 4], "coat": ["down", "fur"]}, ["hen", "cat"])
        >>> Context.from_table(table, ["nominal", "legs=ordinal"]).attributes
        ('legs<=2', 'legs<=4', 'coat=down', 'coat=fur')
        """
        if not hasattr(table, "set_axis"):
            raise InputError(f"expected a pandas DataFrame, not {type(table).__name__}")
        columns = list(distinct_attributes(table.columns))
        scales = parse_scales(scale, columns)
        scaled = scaling.scale_table(table.set_axis(columns, axis=1), scales, table.index)
        return Context.from_rows(*scaled)

    @classmethod
    def from_rows(cls, rows: bits.Words, objects: Iterable[str], attributes: Iterable[str]) -> Self:
        """A context of rows that are packed already, with no bit set beyond the attributes."""
        context = cls.__new__(cls)
        context.objects = tuple(objects)
        context.attributes = distinct_attributes(attributes)
        assert rows.shape == (len(context.objects), bits.word_count(len(context.attributes)))
        context.rows = np.ascontiguousarray(rows).view()
        context.rows.flags.writeable = False
        return context

    @property
    def incidence(self) -> bits.Booleans:
        """The cross table as a new Boolean array, objects × attributes."""
        return bits.unpack(self.rows, len(self.attributes))

    def to_frame(self) -> "pandas.DataFrame":
        """The cross table with its names.

        Returns
        -------
        pandas.DataFrame
            Booleans, with the objects as the index and the attributes as the columns.
        """
        import pandas

        return pandas.DataFrame(self.incidence, list(self.objects), list(self.attributes))

    def objects_with(self, attributes: Iterable[str]) -> tuple[str, ...]:
        """The objects that have all of some attributes.

        Parameters
        ----------
        attributes : iterable of str

        Returns
        -------
        tuple of str
        """
        count = len(self.objects)
        fits = bits.unpack(bits.from_masks([self.extent(self.mask_of(attributes))], count), count)
        return tuple(self.objects[index] for index in np.flatnonzero(fits))

    def attributes_of(self, objects: Iterable[str]) -> tuple[str, ...]:
        """The attributes that some objects share.

        Parameters
        ----------
        objects : iterable of str
            A name that several objects have stands for all of them.

        Returns
        -------
        tuple of str
        """
        return self.names_of(self.intent(self.object_mask_of(objects)))

    def object_mask_of(self, names: Iterable[str]) -> int:
        known, wanted = set(self.objects), set()
        for given in [names] if isinstance(names, str) else map(str, names):
            name = given if given in known else unicodedata.normalize("NFC", given)
            if name not in known:
                raise InputError(f"there is no object {name!r}{did_you_mean(name, self.objects)}")
            wanted.add(name)
        return bits.to_mask(np.array([name in wanted for name in self.objects], bool))

    @cached_property
    def row_masks(self) -> list[int]:
        """For each object, its attributes."""
        return bits.to_masks(self.rows)

    @cached_property
    def column_masks(self) -> list[int]:
        """For each attribute, its objects."""
        return bits.to_masks(bits.transpose(self.rows, len(self.attributes)))

    def extent(self, attributes: int) -> int:
        """A′: the objects that have all of the attributes."""
        objects = bits.full_mask(len(self.objects))
        for attribute in bits.members(attributes):
            objects &= self.column_masks[attribute]
        return objects

    def intent(self, objects: int) -> int:
        """B′: the attributes that all of the objects share."""
        if not objects:
            return bits.full_mask(len(self.attributes))
        # Only an attribute that any one of them has can be shared.
        shared = int.from_bytes(self.rows[objects.bit_length() - 1].tobytes(), "little")
        columns = self.column_masks
        return bits.mask_of(m for m in bits.members(shared) if objects & columns[m] == objects)

    def close(self, mask: int) -> tuple[int, bool]:
        objects = self.extent(mask)
        return self.intent(objects), objects == 0

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Context)
            and (self.objects, self.attributes) == (other.objects, other.attributes)
            and np.array_equal(self.rows, other.rows)
        )

    def __repr__(self) -> str:
        return f"<Context of {len(self.objects)} objects × {len(self.attributes)} attributes>"

    def _repr_html_(self) -> str:
        """What a notebook shows: the table's top left corner."""
        import pandas

        objects = self.objects[:_ROWS_IN_A_NOTEBOOK]
        attributes = self.attributes[:_COLUMNS_IN_A_NOTEBOOK]
        crosses = np.where(bits.unpack(self.rows[: len(objects)], len(attributes)), "×", "")
        corner = pandas.DataFrame(crosses, list(objects), list(attributes))
        size = f"{len(self.objects):,} objects × {len(self.attributes):,} attributes"
        if corner.shape != (len(self.objects), len(self.attributes)):
            size += f", of which {len(objects)} × {len(attributes)} are shown"
        # Without these classes, a notebook would set a name between dollar signs as a formula.
        return f"{corner.to_html(classes='tex2jax_ignore mathjax_ignore')}<p>{size}</p>"


def _boolean_table(incidence: ArrayLike) -> bits.Booleans:
    try:
        cells = np.asarray(incidence)
    except ValueError:
        raise InputError("the rows of the incidence differ in length") from None
    if cells.ndim != 2:
        raise InputError(f"the incidence must have 2 dimensions, not {cells.ndim}")
    check_size(*cells.shape)
    if cells.dtype == np.bool_:
        return cells
    if cells.dtype.kind in "iuf":
        boolean = (cells == 0) | (cells == 1)
    else:
        boolean = np.frompyfunc(_is_zero_or_one, 1, 1)(cells).astype(bool)
    if not boolean.all():
        row, column = np.argwhere(~boolean)[0]
        raise InputError(
            f"the incidence holds {cells.item(row, column)!r} in row {row}, column {column}; "
            "only Booleans, 0 and 1 are allowed, and Context.from_table scales a many-valued table"
        )
    return cells.astype(np.bool_)


def _is_zero_or_one(cell: object) -> bool:
    return isinstance(cell, int | float | np.number | np.bool_) and cell in (0, 1)


def _names(given: Iterable[object] | None, kind: str, prefix: str, count: int) -> tuple[str, ...]:
    if given is None:
        return tuple(f"{prefix}{index}" for index in range(count))
    names = tuple(map(str, given))
    if len(names) != count:
        raise InputError(f"the incidence has {count} {kind}, but {len(names)} names are given")
    return names
