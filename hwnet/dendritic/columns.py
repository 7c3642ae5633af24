"""A table's columns as users name them, spell their categories and state their types."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hwnet.dendritic.quantiser import span_of
from hwnet.errors import InputError, did_you_mean

InputTypes = str | Iterable[str] | Mapping[str, str]
"""`TYPE` for all numeric columns, `COLUMN=TYPE` for one, several of these, or types by column."""


def category_texts(column: Any) -> Any:
    """A DataFrame's column as the texts that indicators match; "" where a value is missing."""

    def text(value: object) -> str:
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

    if column.dtype.name == "category":
        # Beside a gap, pandas would turn the whole numbers of the categories into floats.
        texts = np.array([*map(text, column.cat.categories), ""], object)
        return texts[column.cat.codes.to_numpy()]
    return column.astype(object).where(column.notna(), "").map(text).to_numpy(object)


def respelt(columns: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """Each column that is a wanted name but for case and spacing, where that is beyond doubt.

    >>> respelt(["OIL TEMP", "x", "X", "y"], ["oil_temp", "x", "Y"])
    {'OIL TEMP': 'oil_temp', 'y': 'Y'}
    """
    theirs, ours = dict.fromkeys(columns), dict.fromkeys(wanted)
    groups: dict[str, list[str]] = {}
    for name in (*theirs, *ours):
        if (name in theirs) != (name in ours):
            groups.setdefault(re.sub(r"[\s_]+", " ", name.casefold()).strip(), []).append(name)
    pairs = (group for group in groups.values() if len(group) == 2)
    return {first: second for first, second in pairs if first in theirs and second in ours}


def unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    taken.add(name)
    return name


def not_of_type(name: str, value: float, type_name: str) -> str:
    low, high = span_of(type_name)
    return (
        f"column {name!r} holds {value:.15g}, but {type_name} has only whole numbers from {low} "
        f"to {high}"
    )


def stated_types(
    option: InputTypes | None, numeric: Sequence[str], categorical: set[str]
) -> dict[str | None, str]:
    """The type of each column that has its own, and under None that of all others."""
    pairs: list[tuple[str | None, str]] = []
    if isinstance(option, Mapping):
        pairs += ((str(column), name) for column, name in option.items())
    elif option is not None:
        for item in option if isinstance(option, list | tuple) else [option]:
            column, equals, name = str(item).rpartition("=")
            pairs.append((column if equals else None, name))
    spelling = respelt((column for column, _ in pairs if column), numeric)
    stated: dict[str | None, str] = {}
    for given, name in pairs:
        span_of(name)
        known = None if given is None else spelling.get(given, given)
        if known in categorical:
            raise InputError(f"column {known!r} holds categories, so it can have no type")
        if known is not None and known not in numeric:
            raise InputError(f"there is no feature {known!r}{did_you_mean(known, numeric)}")
        if stated.setdefault(known, name) != name:
            raise InputError(f"two types are given for {repr(known) if known else 'all columns'}")
    return stated
