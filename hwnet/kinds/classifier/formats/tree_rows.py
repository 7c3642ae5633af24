"""A table's file as the rows that a tree ensemble reads."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.names import located
from hwnet.kinds.classifier.trees.categories import settled
from hwnet.kinds.classifier.trees.ensemble import Ensemble
from hwnet.kinds.classifier.trees.reading import as_spelt, require_columns
from hwnet.tables import cells
from hwnet.tables.frames import read_table
from hwnet.tables.numbers import looks_numeric, numbers
from hwnet.tables.records import Sheet

_LABELS = "label", "target", "class", "y"
_BOOLEANS = {"true": 1.0, "false": 0.0}


def read_tree_rows(
    path: PathLike, ensemble: Ensemble, ignore: Sequence[str], encoding: str, sheet: Sheet
) -> tuple[Ensemble, pd.DataFrame]:
    """Columns are found by name. For a model without names they are those of numbers, in order."""
    frame = read_table(path, encoding, sheet)
    given = list(frame.columns)
    wanted = as_spelt(ensemble, given)
    with located(path):
        require_columns((*ignore, *(wanted if ensemble.names else ())), given)
    if not set(wanted) <= set(given):
        wanted = [name for name in given if name not in ignore]
        if len(wanted) > ensemble.width and not (ensemble.categories or ensemble.find_categories):
            wanted = [n for n in wanted if looks_numeric(frame, n) or _is_boolean(frame, n)]
        if len(wanted) > ensemble.width:
            wanted = [name for name in wanted if name.casefold() not in _LABELS]
        if len(wanted) != ensemble.width:
            advice = "; leave the others out with --ignore" if len(wanted) > ensemble.width else ""
            raise InputError(
                f"the model reads {ensemble.width:,} columns without names, and the table has "
                f"{len(wanted):,}{advice}",
                path,
            )
    with located(path):
        ensemble = settled(ensemble, [frame[name] for name in wanted])
    columns = {
        name: frame[name].to_numpy() if column in ensemble.categories else _numbers(frame, name)
        for column, name in enumerate(wanted)
    }
    return ensemble, pd.DataFrame(columns)


def _numbers(frame: pd.DataFrame, name: str) -> NDArray[np.float64]:
    """A column of numbers, or of `True` and `False`, which the libraries read as 1 and 0."""
    if not _is_boolean(frame, name):
        return numbers(frame, name)
    return np.array([_BOOLEANS.get(cell.casefold(), np.nan) for cell in frame[name]])


def _is_boolean(frame: pd.DataFrame, name: str) -> bool:
    words = {cell.casefold() for cell in set(frame[name])}.difference(cells.MISSING)
    return bool(words) and words <= _BOOLEANS.keys()
