"""A scikit-learn pipeline as trees on its own input.

No formula is inverted. The pipeline itself is asked where each threshold lies, so that it moves
exactly, in the pipeline's own arithmetic.
"""

import copy
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError
from hwnet.base.quantiser import least_reaching, to_floats
from hwnet.kinds.classifier.trees.ensemble import (
    Answers,
    Ensemble,
    Original,
    Precision,
    Rows,
    Split,
    beyond,
)
from hwnet.kinds.classifier.trees.gaps import with_marker
from hwnet.kinds.classifier.trees.scikit import answers_of, as_fitted
from hwnet.kinds.classifier.trees.steps import Origin, Steps

_FARTHEST = 1e30
"""Thresholds are sought within it, since a step refuses what the one before has made infinite."""
_CELLS_AT_ONCE = 2**22


def from_pipeline(pipeline: Pipeline, inner: Ensemble, samples: object) -> Ensemble:
    """`inner` is its last step. On columns that `samples` has as float32, steps compute in that."""
    *earlier, (_, last) = pipeline.steps
    if not (
        earlier := [(name, step) for name, step in earlier if step not in (None, "passthrough")]
    ):
        return inner
    if inner.categories or inner.find_categories:
        raise InputError("in a pipeline, the trees must get numbers; encode the categories")
    try:
        return _on_the_input(_Front(Pipeline(copy.deepcopy(earlier)), samples), last, inner)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"scikit-learn cannot run the pipeline's steps: {cause}") from None


def _on_the_input(front: "_Front", last: BaseEstimator, inner: Ensemble) -> Ensemble:
    if len(front.origins) != inner.width:
        raise InputError(
            f"the pipeline's steps give {len(front.origins)} columns, not {inner.width}"
        )
    if inner.marker is not None:
        inner = with_marker(inner, inner.marker)
    inner = _before_rounding(inner)
    if inner.forgets_zeros and issparse(front.given(front.usual[None])):
        inner = with_marker(inner, 0)

    def labels(table: pd.DataFrame) -> Answers:
        with warnings.catch_warnings(action="ignore"):
            given = last.predict(front.given(table.to_numpy(front.dtype)))
        return answers_of(last, given, inner.regresses)

    takes_gaps = False
    with suppress(ValueError):
        takes_gaps = bool(len(labels(pd.DataFrame(np.full((1, len(front.kept)), np.nan)))))
    cells, readers = _Cells(front, inner), list(enumerate(front.origins))
    with_gaps = {origin.column for at, origin in readers if at not in inner.gapless}
    return replace(
        inner,
        trees=replace(inner, width=max(inner.width, len(front.kept)))
        .with_splits(cells.moved)
        .trees,
        width=len(front.kept),
        names=front.names,
        categories={c: list(map(_name, values)) for c, values in front.named.items()},
        listed={},
        coded=frozenset(x.column for at, x in readers if at in inner.coded and x.is_plain),
        dtype=front.dtype,
        marker=None,
        forgets_zeros=False,
        gapless=frozenset(range(len(front.kept))) - with_gaps,
        original=Original("scikit-learn", labels, takes_gaps),
    )


def _before_rounding(ensemble: Ensemble) -> Ensemble:
    """On float64, since a sparse matrix leaves out the zeros, and not what is rounded to zero."""
    edges = sorted({edge for split in ensemble.splits() for edge in split.edges})
    least = least_reaching(
        lambda x: to_floats(x, ensemble.dtype) >= np.array(edges), len(edges), np.float64
    )
    moved = dict(zip(edges, least.tolist(), strict=True))
    ensemble = ensemble.with_splits(lambda s: s._replace(edges=tuple(moved[e] for e in s.edges)))
    return replace(ensemble, dtype=np.float64)


def _single_columns(samples: object, names: list[str], width: int) -> set[int]:
    if not isinstance(samples, pd.DataFrame):
        return set(range(width if getattr(samples, "dtype", None) == np.float32 else 0))
    dtypes = samples.dtypes.reindex(names) if names else samples.dtypes[:width]
    return {column for column, dtype in enumerate(dtypes) if str(dtype) == "float32"}


def _name(value: object) -> str:
    return "" if pd.isna(value) else str(value)


class _Front:
    """The earlier steps, on rows in hwnet's form. A named column that none reads is left out."""

    def __init__(self, steps: Pipeline, samples: object) -> None:
        # A step that does not know its width is none that is taken, and is refused below.
        self._steps, self._width = steps, getattr(steps, "n_features_in_", 0)
        found = Steps()
        try:
            origins = found.through(steps, list(map(Origin, range(self._width))))
        except (AttributeError, NotFittedError):
            raise InputError("a step of this Pipeline is not fitted") from None
        names = list(getattr(steps, "feature_names_in_", ()))
        read = found.selected | found.categories.keys() | {origin.column for origin in origins}
        self.kept = sorted(read) if names else list(range(self._width))
        self.names = [names[column] for column in self.kept] if names else None
        places = {column: place for place, column in enumerate(self.kept)}
        self.origins = [origin._replace(column=places[origin.column]) for origin in origins]
        singles = _single_columns(samples, names, self._width)
        self._dtypes = dict.fromkeys(singles, np.float32) | dict.fromkeys(found.objects, object)
        self.dtype: Precision = np.float32 if singles >= set(self.kept) else np.float64
        self.cuts: dict[int, list[float]] = {}
        """Around each category that is a number."""
        self.named: dict[int, list[object]] = {}
        """Each text column's categories. The last is the gap, unless that counts as unknown."""
        for column, values in found.categories.items():
            present = [value for value in values if not pd.isna(value)]
            if all(isinstance(value, Real) for value in present):
                dtype: Precision = np.float32 if column in singles else np.float64
                own = to_floats(np.array(present), dtype).tolist()
                self.cuts[places[column]] = [*own, *(e for x in own for e in beyond(x, dtype))]
                continue
            gaps = {repr(value): value for value in values if pd.isna(value)} or {"": np.nan}
            named = self.named[places[column]] = [*present, *gaps.values()]
            if len({_name(value).strip() for value in named}) < len(named):
                raise InputError(
                    f"column {names[column] if names else column!r} has categories that are blank "
                    "or differ only in spaces, which no table tells apart; rename them"
                )
        self.usual = np.zeros(len(self.kept), self.dtype)
        for place, values in self.named.items():
            gap, unknown = self.derived({place: np.array([len(values) - 1, np.nan])})
            if np.array_equal(gap, unknown, equal_nan=True):
                values.pop()

    def given(self, rows: Rows) -> ArrayLike:
        """What the last step gets."""
        full = np.zeros((len(rows), self._width), self.dtype)
        full[:, self.kept] = rows
        table = pd.DataFrame(full).astype(self._dtypes)
        for place, values in self.named.items():
            unknown = "?" + max(map(str, values), key=len)
            codes = np.nan_to_num(rows[:, place], nan=len(values)).astype(np.int64)
            table[self.kept[place]] = pd.Series(
                np.array([*values, unknown], object)[codes], dtype=object
            )
        with warnings.catch_warnings(action="ignore"):
            given: ArrayLike = self._steps.transform(as_fitted(self._steps, table))
        return given

    def derived(self, columns: dict[int, Rows]) -> Rows:
        """What the trees read for these values of some columns, each from the first row on."""
        rows = np.tile(self.usual, (max(map(len, columns.values()), default=1), 1))
        for column, values in columns.items():
            rows[: len(values), column] = values
        step = max(1, _CELLS_AT_ONCE // len(self.origins))
        parts = (self.given(rows[first : first + step]) for first in range(0, len(rows), step))
        return np.vstack([to_floats(part, np.float64) for part in parts])


class _Cells:
    """Each column of the input, cut so that every split goes one way within a cell."""

    def __init__(self, front: _Front, inner: Ensemble) -> None:
        self._front = front
        cuts = self._thresholds(inner)
        for column, values in front.cuts.items():
            cuts[column].update(values)
        self._starts: dict[int, Rows] = {
            column: to_floats(
                range(len(front.named[column]))
                if column in front.named
                else [-_FARTHEST, *sorted(cuts[column])],
                front.dtype,
            )
            for column in range(len(front.kept))
        }
        self._derived = front.derived(self._starts)
        self._at_gap = cache(self._derived_of_gap)
        self._moved = cache(self._move)

    def _thresholds(self, inner: Ensemble) -> dict[int, set[float]]:
        """For each edge of the trees, the least input that reaches it."""
        front = self._front
        sought: dict[int, set[tuple[int, float]]] = defaultdict(set)
        for split in inner.splits():
            if (origin := front.origins[split.column]).rises:
                sought[origin.column].update((split.column, edge) for edge in split.edges)
        entries = [
            (row, column, *edge) for column, own in sought.items() for row, edge in enumerate(own)
        ]
        cuts: dict[int, set[float]] = defaultdict(set)
        if not entries:
            return cuts
        rows, columns, derived, edges = map(np.array, zip(*entries, strict=True))
        places = {column: np.flatnonzero(columns == column) for column in sought}

        def reaches(values: Rows) -> Booleans:
            tried = {c: values[own].clip(-_FARTHEST, _FARTHEST) for c, own in places.items()}
            return np.asarray(front.derived(tried)[rows, derived] >= edges)

        for column, cut in zip(
            columns.tolist(),
            least_reaching(reaches, len(entries), front.dtype).tolist(),
            strict=True,
        ):
            if abs(cut) < _FARTHEST:
                cuts[column].add(cut)
        return cuts

    def _derived_of_gap(self, column: int) -> Rows:
        """Of a missing number or an unknown category. Where a step refuses that, it is NaN."""
        try:
            return self._front.derived({column: np.array([np.nan])})
        except ValueError:
            return np.full((1, len(self._front.origins)), np.nan)

    def _move(self, test: Split) -> tuple[Split, bool]:
        """The same test on the input, and whether its sides are exchanged."""
        column = self._front.origins[test.column].column
        starts = self._starts[column]
        inside = test.sends_inside(self._derived[: len(starts), test.column])
        at_gap = test.sends_inside(self._at_gap(column)[:, test.column])[0]
        edges = tuple(starts[1:][inside[1:] != inside[:-1]].tolist())
        return Split(column, edges, bool(at_gap != inside[0]), 0, 0), bool(inside[0])

    def moved(self, split: Split) -> Split:
        test, exchanged = self._moved(split._replace(outside=0, inside=0))
        sides = split.outside, split.inside
        return Split(*test[:3], *(sides[::-1] if exchanged else sides))
