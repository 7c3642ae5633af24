"""A table's columns as users name them and spell their categories."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np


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
