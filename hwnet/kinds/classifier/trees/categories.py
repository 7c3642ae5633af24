"""Categorical columns. Trees test a value's place in a list, and users give the value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees.ensemble import (
    LARGEST_CATEGORY,
    Categories,
    Columns,
    Ensemble,
    Floats,
    Split,
    among,
)
from hwnet.tables import cells
from hwnet.tables.columns import category_texts

if TYPE_CHECKING:
    import pandas as pd

_Placing = tuple[int, ...]
"""The column of each list."""


def with_categories(ensemble: Ensemble, listed: Categories) -> Ensemble:
    """Whole numbers stay numbers, and each split on their places becomes one on their values."""
    named = {c: list(map(str, v)) for c, v in listed.items() if not all(map(_is_whole, v))}
    for column, names in named.items():
        if len({"", *(name.strip() for name in names)}) <= len(names):
            raise InputError(
                f"column {ensemble.columns[column]!r} has categories that are blank or differ only "
                "in spaces, which no table tells apart; rename them and train again"
            )

    def on_values(split: Split) -> Split:
        if split.column in named or split.column not in listed:
            return split
        # A value that training never saw goes where a missing one does.
        values = listed[split.column]
        apart = split.sends_inside(np.arange(len(values), dtype=float)) != split.missing_inside
        edges = among(int(value) for value, chosen in zip(values, apart, strict=True) if chosen)
        sides = split.outside, split.inside
        return Split(split.column, edges, False, *(sides[::-1] if split.missing_inside else sides))

    changed = ensemble.with_splits(on_values)
    return replace(changed, categories=named, listed=listed, find_categories=None)


def _is_whole(value: object) -> bool:
    return isinstance(value, int | float) and value % 1 == 0 and abs(value) <= LARGEST_CATEGORY


def settled(ensemble: Ensemble, columns: Columns | None) -> Ensemble:
    """With the categories that its file left open, as the table shows them."""
    find = ensemble.find_categories
    return with_categories(ensemble, find(columns)) if find else ensemble


def places(column: "pd.Series", values: Sequence[object]) -> Floats:
    """Each cell's place in a list of categories, or NaN. They match as they do in `predict`."""
    from hwnet.kinds.classifier.features.categories import (
        Categories as Spellings,  # pandas is slow to import
    )

    texts = category_texts(column)
    found = Spellings.of(texts).among(list(map(str, values)))
    return np.where((found < 0) | (texts == ""), np.nan, found)


def from_dtypes(wanted: Sequence[int], names: Sequence[str], columns: Columns | None) -> Categories:
    """XGBoost before 3.1 takes a DataFrame's own numbering of categories, and does not store it."""
    for column in wanted:
        if columns is None or columns[column].dtype.name != "category":
            raise InputError(
                f"XGBoost saved only the codes of the categories of {names[column]!r}, and not "
                "their values; train with XGBoost 3.1 or later, or in Python give the training "
                "DataFrame, with its categorical columns, as `X` or `table`"
            )
    return {c: columns[c].cat.categories.tolist() for c in wanted} if columns else {}


def placed(
    lists: Sequence[Sequence[object]], seen: Sequence[str], columns: Columns | None
) -> Categories:
    """LightGBM lists a DataFrame's categories in the order of their columns, but names no column.

    `seen` has the codes that each column held: `0:2:1` if it was split by category, `[0:2]` if by
    size, as ordered categories are, and `none` if it never varied.
    """
    typed = [c for c, column in enumerate(columns or ()) if column.dtype.name == "category"]
    unordered = [c for c, text in enumerate(seen) if text[0] not in "[n"]
    # Words in a column that is taken for numbers are an error, so the likeliest place is safe.
    are_words = all(any(isinstance(v, str) and cells.number(v) is None for v in x) for x in lists)

    def fits(place: int, column: int, fully: bool) -> bool:
        values, text = lists[place], seen[column]
        if text != "none":
            codes = np.array(text.strip("[]").split(":"), float)
            least = 0 if text[0] == "[" else -1
            if (codes % 1).any() or codes.min() < least or codes.max() >= len(values):
                return False
            if fully and are_words and columns is None and least == 0:
                return bool(codes.max() == len(values) - 1)
        if columns is None:
            return True
        cells_given = columns[column].drop_duplicates()
        present = np.array([t.casefold() not in cells.MISSING for t in category_texts(cells_given)])
        known = ~np.isnan(places(cells_given, values))[present]
        return bool(known.all() if fully else known.any() or not len(known))

    def all_fit(placing: Sequence[int]) -> bool:
        return len(placing) == len(lists) and all(fits(*p, False) for p in enumerate(placing))

    if all_fit(typed):
        return dict(zip(typed, lists, strict=True))
    if are_words and all_fit(unordered):
        return dict(zip(unordered, lists, strict=True))
    for fully in True, False:
        # For each number of lists, up to two ways to place them that differ in their effect.
        ways: list[dict[_Placing, _Placing]] = [{(): ()}, *({} for _ in lists)]
        for column in range(len(seen)):
            for place in reversed(range(len(lists))):
                if ways[place] and len(ways[place + 1]) < 2 and fits(place, column, fully):
                    idle = list(lists[place]) == list(range(len(lists[place])))
                    for effect, placing in ways[place].items():
                        key = effect if idle else (*effect, column)
                        ways[place + 1].setdefault(key, (*placing, column))
        if len(ways[-1]) == 1:
            return dict(zip(*ways[-1].values(), lists, strict=True))
        if ways[-1]:
            break
    advice = "give rows with --table, or " if columns is None else "the table does not settle it; "
    raise InputError(
        f"LightGBM does not tell which columns its lists of categories belong to; {advice}in "
        "Python give the training DataFrame, with its categorical columns, as `X` or `table`"
    )
