"""Columns that say which rows belong together, or when each was recorded."""

import warnings

import numpy as np
import pandas as pd

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.features.categories import Categories
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.features.preparation import fault
from hwnet.tables import numbers
from hwnet.tables.columns import category_texts


def grouped(data: Labelled, table: pd.DataFrame, group: str | None, time: str | None) -> Labelled:
    """By those columns of a table with the same rows. With both, whole groups are put in order."""
    groups = None if group is None else _groups(table, group)
    if time is not None:
        moments = _moments(table, time)
        if groups is not None:
            moments = _ranks(np.bincount(groups, moments) / np.bincount(groups))[groups]
        groups = moments
    if groups is not None and not groups.any():
        name = group if time is None else time
        cause = f"column {name!r} does not tell rows apart, so none can be held out by it"
        raise InputError(cause, table.attrs.get("path"))
    return data._replace(groups=groups, in_order=time is not None)


def _groups(table: pd.DataFrame, name: str) -> Integers:
    texts = category_texts(table[name])
    if (empty := texts == "").any():
        raise fault(table, empty, f"column {name!r} has no value, so the row is in no group")
    return Categories.of(texts).merged(name).codes


def _moments(table: pd.DataFrame, name: str) -> Integers:
    column = table[name]
    if "path" in table.attrs and numbers.looks_numeric(table, name):
        column = pd.Series(numbers.numbers(table, name))
    elif pd.api.types.infer_dtype(column) == "string":
        column = _dates(table, name)
    if (unknown := column.isna().to_numpy()).any():
        raise fault(table, unknown, f"column {name!r} has no number or date, such as 2024-03-31")
    return _ranks(column)


def _dates(table: pd.DataFrame, name: str) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):  # of the formats that pandas infers
        readings = [
            pd.to_datetime(table[name], errors="coerce", utc=True, format=form, dayfirst=first)
            for form, first in (("ISO8601", False), (None, False), (None, True))
        ]
    whole = [reading for reading in readings if not reading.isna().any()]
    if (
        len(whole) == 2
        and readings[0].isna().any()
        and (_ranks(whole[0]) != _ranks(whole[1])).any()
    ):
        cause = f"in column {name!r} the day or the month may come first; write 2024-03-31"
        raise InputError(cause, table.attrs.get("path"))
    return min(readings, key=lambda reading: reading.isna().sum())


def _ranks(values: object) -> Integers:
    return np.asarray(pd.factorize(values, sort=True)[0], np.int64)
