"""The codes of an ensemble's columns, chosen so that no split moves.

A column's edges cut it into cells, in which every split goes one way. A set of cells is a mask.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hwnet.base.errors import InputError
from hwnet.base.quantiser import Quantiser, outside, span_of, to_float32
from hwnet.kinds.classifier.definition.committee import Committee, Interval
from hwnet.kinds.classifier.definition.model import Indicator, Model
from hwnet.kinds.classifier.features.types import InputTypes, not_of_type, stated_types, unused
from hwnet.kinds.classifier.trees.ensemble import Ensemble, Rows, Split, beyond

Product = tuple[Interval, ...]


class Column:
    """Each cell is given by one value in it. NaN is the last one, if it has a cell of its own."""

    def __init__(self, feature: int, values: Iterable[float]) -> None:
        self.feature = feature
        self.values = np.array(list(values), np.float64)
        self.every = (1 << len(self.values)) - 1

    def inside(self, split: Split) -> int:
        flags = np.packbits(split.sends_inside(self.values), bitorder="little")
        return int.from_bytes(flags.tobytes(), "little")

    def products(self, cells: int) -> list[Product]:
        """Boxes whose union is these cells."""
        raise NotImplementedError


class Ordered(Column):
    """One feature, on which cell i starts at the code `starts[i]`."""

    def __init__(self, feature: int, values: Iterable[float], starts: Sequence[int]) -> None:
        super().__init__(feature, values)
        self._starts = starts

    def products(self, cells: int) -> list[Product]:
        found: list[Product] = []
        while cells:
            first = (cells & -cells).bit_length() - 1
            carried = cells + (1 << first)
            end = (carried & -carried).bit_length() - 1
            low = self._starts[first] if first else None
            high = self._starts[end] - 1 if end < len(self._starts) else None
            found.append((Interval(self.feature, low, high),))
            cells &= carried
        return found


class Named(Column):
    """An indicator for each category. All are 0 in the last cell: a missing or unknown value."""

    def products(self, cells: int) -> list[Product]:
        places = range(len(self.values) - 1)
        if cells >> len(places):
            return [tuple(Interval(self.feature + p, None, 0) for p in places if ~cells >> p & 1)]
        return [(Interval(self.feature + p, 1, None),) for p in places if cells >> p & 1]


class _Feature(NamedTuple):
    name: str
    type: str
    edges: tuple[float, ...] | None = None
    missing: int | None = None


class Coding:
    """A missing value keeps its way through the trees, unless it is known never to occur."""

    def __init__(
        self, ensemble: Ensemble, option: InputTypes | None, rows: Rows | None, complete: bool
    ) -> None:
        self._ensemble = ensemble
        self._features: list[_Feature] = []
        self.indicators: list[Indicator] = []
        self.columns: list[Column] = []
        names, named = ensemble.columns, ensemble.categories
        numeric = [name for column, name in enumerate(names) if column not in named]
        stated = stated_types(option, numeric, {names[column] for column in named})
        tests: list[set[Split]] = [set() for _ in names]
        for split in ensemble.splits():
            tests[split.column].add(split._replace(outside=0, inside=0))
        self._double_input = False
        for column, name in enumerate(names):
            values = None if rows is None else rows[:, column]
            if column in named:
                self._add_named(name, named[column])
            elif type_name := stated.get(name, stated.get(None)):
                self._add_raw(name, type_name, tests[column], values)
            else:
                gaps = values is None or column not in ensemble.gapless or np.isnan(values).any()
                self._add_real(name, tests[column], gaps and not complete)
                if ensemble.dtype is np.float64:
                    self._double_input |= _too_fine_for_float32(self._features[-1].edges, values)

    def _add_named(self, name: str, categories: Sequence[str]) -> None:
        self.columns.append(Named(len(self._features), [*range(len(categories)), np.nan]))
        taken = {*self._ensemble.columns, *self.features}
        for category in categories:
            self.indicators.append(Indicator(len(self._features), name, category))
            self._features.append(_Feature(unused(f"{name}={category}", taken), "u1"))

    def _add_raw(self, name: str, type_name: str, tests: set[Split], values: Rows | None) -> None:
        low, high = span_of(type_name)
        edges = {math.ceil(edge) for test in tests for edge in test.edges}
        starts = [low, *sorted(edge for edge in edges if low < edge <= high)]
        column, missing = Ordered(len(self._features), starts, starts), None
        if values is not None and (faulty := outside(values, type_name)).any():
            raise InputError(not_of_type(name, values[faulty.argmax()], type_name))
        self._refuse_lost_splits(name, type_name, tests)
        if (cell := _like_missing(column, tests)) is not None:
            missing = starts[cell]
        elif values is not None and np.isnan(values).any():
            raise InputError(
                f"column {name!r} has missing values, which the trees treat like no number of "
                f"{type_name}; give it no type, so that they get a code of their own"
            )
        self.columns.append(column)
        self._features.append(_Feature(name, type_name, None, missing))

    def _refuse_lost_splits(self, name: str, type_name: str, tests: set[Split]) -> None:
        low, high = span_of(type_name)
        for test in sorted(tests, reverse=True):
            # Several edges enclose categories, or the number that stands for a missing value.
            edges = [edge for edge in test.edges if not self._is_at_marker(edge)]
            spare = len(test.edges) > 1 or test.column in self._ensemble.coded
            for edge in edges:
                if low - spare < math.ceil(edge) <= high + spare:
                    continue
                # XGBoost parts gaps from all numbers at up to twice the farthest one, and a little.
                if self._ensemble.forgets_zeros and 2 * low - 1 < edge < 2 * high + 1:
                    inside = test.sends_inside(np.array([low, high], float))
                    is_beside_whole = 0 < abs(edge - round(edge)) < 1e-4 or edge == 2 * high > 256
                    if (inside != test.missing_inside).any() and is_beside_whole:
                        continue
                raise InputError(
                    f"the trees split column {name!r} at {edge:.7g}, but {type_name} has only "
                    f"whole numbers from {low} to {high}; give --input a wider type, or none"
                )

    def _is_at_marker(self, edge: float) -> bool:
        marker, dtype = self._ensemble.marker, self._ensemble.dtype
        return marker is not None and edge in (marker, *beyond(marker, dtype))

    def _add_real(self, name: str, tests: set[Split], has_gaps: bool | np.bool_) -> None:
        edges = tuple(sorted({edge for test in tests for edge in test.edges}))
        values = [-np.inf, *edges]
        column = Ordered(len(self._features), values, range(len(values)))
        missing = _like_missing(column, tests)
        if missing is None and has_gaps:
            missing = len(values)
            column = Ordered(column.feature, [*values, np.nan], range(missing + 1))
        width = max(1, (len(column.values) - 1).bit_length())
        self.columns.append(column)
        self._features.append(_Feature(name, f"u{width}", edges, missing))

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self._features)

    @property
    def quantiser(self) -> Quantiser:
        _, types, edges, missing = zip(*self._features, strict=True)
        offsets, scales = (0.0,) * len(types), (1.0,) * len(types)
        double = self._ensemble.dtype is np.float64 and any(edges)
        return Quantiser(1, offsets, scales, types, missing, edges, double, self._double_input)

    def model(self, committee: Committee) -> Model:
        classes = tuple(self._ensemble.classes)
        return Model(committee, self.quantiser, self.features, classes, tuple(self.indicators))

    def values(self, rows: Rows) -> Rows:
        """The rows with a column for each feature."""
        parts = (
            rows[:, [index]] == column.values[:-1]
            if isinstance(column, Named)
            else rows[:, [index]]
            for index, column in enumerate(self.columns)
        )
        return np.hstack(list(parts), dtype=self._ensemble.dtype)


def _too_fine_for_float32(edges: Sequence[float] | None, values: Rows | None) -> bool:
    """Whether rounding would take a likely value across an edge.

    Likely are the rows' values, whole numbers, and a threshold that is a short decimal.
    """
    if not edges:
        return False
    thresholds = np.nextafter(edges, -np.inf).tolist()
    likely = np.array([t for t in thresholds if float(f"{t:.7g}") == t], np.float64)
    likely = likely if values is None else np.r_[likely, values]
    cells = [np.searchsorted(edges, part, "right") for part in (likely, to_float32(likely))]
    return max(map(abs, edges)) > 2**24 or not np.array_equal(cells[0], cells[1])


def _like_missing(column: Column, tests: Iterable[Split]) -> int | None:
    """A cell that every split sends where it sends a missing value."""
    cells = column.every
    for test in tests:
        if not (cells := cells & (column.inside(test) ^ (0 if test.missing_inside else -1))):
            return None
    return (cells & -cells).bit_length() - 1
