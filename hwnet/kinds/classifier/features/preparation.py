"""A table's columns as a classifier's features, for the commands and the estimator alike.

A table is a DataFrame. One that was read from a file holds text, is indexed by line, and has its
`path` in `attrs`.
"""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base import limits
from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.base.quantiser import outside, to_float32
from hwnet.kinds.classifier.definition.model import Indicator, Model
from hwnet.kinds.classifier.features import row_ids
from hwnet.kinds.classifier.features.categories import Categories
from hwnet.kinds.classifier.features.labelled import Labelled, Values, equal_rows
from hwnet.kinds.classifier.features.types import not_of_type, unused
from hwnet.tables import numbers
from hwnet.tables.columns import category_texts, respelt

_BOOLEANS = {"true": "1", "false": "0"}
_PYTHON_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
_QUANTITY = re.compile(r"[+-]?\d[\d.,]*\s?([^\d\s.,+-][^\d\s]{0,9})")
_CODE = re.compile(r"\d+(st|nd|rd|th|[A-Za-z])")
"""Such as `2nd` and `3B`, whose letters are no unit."""
_FEWEST_LEVELS = 32


class _Numbers(NamedTuple):
    values: Values
    unit: str


def features_of(
    table: pd.DataFrame, keep: Collection[str] = (), categorical: Collection[str] = ()
) -> Labelled:
    """A feature for each column of numbers, and for each value of any other column. No labels.

    A column in `keep` stays even if it only tells rows apart, and each spelling in it is a value.
    """
    table = with_columns(table, [*keep, *categorical])
    read = {name: _read(table, name, name in categorical) for name in table}
    columns = _informative(read, table, {*keep, *categorical})
    names, units, indicators = [], [], []
    parts: list[Values] = []
    taken = set(table.columns)
    for name, column in columns.items():
        if isinstance(column, _Numbers):
            _check_precision(table, name, column.values)
            names.append(name)
            units.append(column.unit)
            parts.append(column.values)
            continue
        if name not in keep:
            column = column.merged(name)
        limits.FEATURES.check(len(parts) + len(column.names))
        limits.TABLE_CELLS.check(len(table) * (len(parts) + len(column.names)))
        for code, value in enumerate(column.names):
            indicators.append(Indicator(len(parts), name, value))
            names.append(unused(f"{name}={value}", taken))
            units.append("")
            parts.append(column.codes == code)
    limits.FEATURES.check(len(parts))
    values = np.stack(parts, axis=1, dtype=np.result_type(np.uint8, *{p.dtype for p in parts}))
    return Labelled(values, np.zeros(len(table), np.int64), names, (), indicators, units=units)


def without_unseen_categories(data: Labelled) -> Labelled:
    unseen = {one.feature for one in data.indicators if not data.values[:, one.feature].any()}
    kept = [feature for feature in range(len(data.features)) if feature not in unseen]
    places = {feature: place for place, feature in enumerate(kept)}
    seen = (one for one in data.indicators if one.feature in places)
    return data._replace(
        values=data.values[:, kept],
        features=[data.features[feature] for feature in kept],
        indicators=[one._replace(feature=places[one.feature]) for one in seen],
        units=[data.units[feature] for feature in kept],
    )


def values_of(table: pd.DataFrame, model: Model) -> NDArray[np.float64]:
    """Rows × the model's features, which are found by name. Other columns are ignored.

    A missing number is NaN, and so is each indicator of a column whose value is unknown.
    """
    # A table may bring the indicators themselves, under their features' names.
    indicators = [one for one in model.indicators if model.features[one.feature] not in table]
    derived = {indicator.feature for indicator in indicators}
    plain = {name: index for index, name in enumerate(model.features) if index not in derived}
    known: dict[str, dict[str, int]] = {}
    for feature, column, value in indicators:
        known.setdefault(column, {})[value] = feature
    table = with_columns(table, [*plain, *known])
    limits.TABLE_CELLS.check(len(table) * len(model.features), table.attrs.get("path"))
    values = np.empty((len(table), len(model.features)), order="F")
    for name, feature in plain.items():
        values[:, feature] = _numbers_for(table, name, model, feature)
    for name, places in known.items():
        texts = category_texts(table[name])
        codes = Categories.of(texts).among(list(places))
        if model.takes_any_category and "" not in places:
            codes[texts == ""] = -1  # to a library, a gap is not the category `NA`
        other = 0 if model.takes_any_category else np.nan
        unknown = (codes < 0) & (texts != "")
        if model.takes_any_category and "path" in table.attrs and unknown.any():
            cause = f"holds {table[name].iloc[unknown.argmax()][:40]!r}, none of the model's values"
            warn(str(fault(table, unknown, f"column {name!r} {cause}")))
        for code, feature in enumerate(places.values()):
            values[:, feature] = np.where(codes < 0, other, codes == code)
    return values


def check_raw_types(table: pd.DataFrame, model: Model, values: NDArray[np.floating]) -> None:
    """Refuses `values_of` the table that a core's raw input cannot carry."""
    for feature in filter(model.quantiser.is_raw, range(values.shape[1])):
        name, type_name = model.features[feature], str(model.quantiser.type_of(feature))
        if (faulty := outside(values[:, feature], type_name)).any():
            raise fault(
                table, faulty, not_of_type(name, values[faulty.argmax(), feature], type_name)
            )


def first_unlearned(table: pd.DataFrame, model: Model, values: Values) -> InputError | None:
    """The first gap or category among `values_of` the table for which the model has no code."""
    unlearned = np.isnan(values) & ~model.takes_gaps
    if not (rows := np.asarray(unlearned.any(axis=1))).any():
        return None
    feature = unlearned[rows.argmax()].argmax()
    name = model.features[feature]
    if name not in table:
        name = next((one.column for one in model.indicators if one.feature == feature), name)
    text = category_texts(with_columns(table, [name])[name])[rows.argmax()]
    content = f"holds {text[:40]!r}" if text else "has no value"
    return fault(table, rows, f"column {name!r} {content}, which training never saw")


def with_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The table, which must have these columns, with their names spelt as they are here."""
    names = list(names)
    table = table.rename(columns=respelt(table.columns, names))
    for name in names:
        if name not in table:
            some = ", ".join(repr(column[:40]) for column in table.columns[:8])
            more = ", …" if table.shape[1] > 8 else ""
            hint = did_you_mean(name, table.columns) or f"; the table has {some}{more}"
            raise InputError(f"there is no column {name!r}{hint}", table.attrs.get("path"))
        if table[name].ndim > 1:
            raise InputError(f"several columns are named {name!r}")
    return table


def fault(table: pd.DataFrame, rows: NDArray[np.bool_], cause: str) -> InputError:
    """An error at the first of these rows."""
    if "path" in table.attrs:
        return InputError(cause, table.attrs["path"], int(table.index[rows.argmax()]))
    return InputError(f"row {rows.argmax()}: {cause}")


def _read(table: pd.DataFrame, name: str, is_categorical: bool) -> _Numbers | Categories:
    column = table[name]
    if is_categorical or column.dtype.name == "category" or name in table.attrs.get("nominal", ()):
        return Categories.of(category_texts(column))
    if _holds_numbers(column) or numbers.looks_numeric(_cells(table, name), name):
        return _numbers(table, name)
    categories = Categories.of(category_texts(column))
    quantities = [match for text in categories.names if (match := _QUANTITY.fullmatch(text))]
    examples = list({match[1]: match[0] for match in quantities}.values())
    are_codes = all(_CODE.fullmatch(match[0]) for match in quantities)
    if 2 * len(quantities) > len(categories.names) and not are_codes:
        raise fault(
            table,
            categories.codes == categories.names.index(examples[-1]),
            f"column {name!r} holds {' and '.join(map(repr, examples[-2:]))}; write bare numbers "
            f"in one unit, or {_how_to(table, 'categorical', name)} if they are categories",
        )
    return categories


def _holds_numbers(column: pd.Series) -> bool:
    return bool(pd.api.types.infer_dtype(column) in _PYTHON_NUMBERS)


def _cells(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table, with this column as a file would give it and Booleans as digits."""
    codes, texts = pd.factorize(category_texts(table[name]))
    cells = [text.strip() for text in texts]
    cells = [_BOOLEANS.get(cell.lower(), cell) for cell in cells]
    if "path" in table.attrs and cells == list(texts):
        return table
    table = table.copy(deep=False) if "path" in table.attrs else pd.DataFrame()
    table[name] = np.array(cells, object)[codes]
    return table


def _numbers(table: pd.DataFrame, name: str) -> _Numbers:
    column = table[name]
    if column.dtype.name == "category":
        column = column.astype(object)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return _Numbers(column.to_numpy(), "")
    if _holds_numbers(column):
        return _Numbers(column.to_numpy(object, na_value=np.nan).astype(np.float64), "")
    cells = _cells(table, name)
    unit = unicodedata.normalize("NFKC", numbers.unit_of(cells, name))
    return _Numbers(numbers.numbers(cells, name), "".join(unit.split()))


def _numbers_for(table: pd.DataFrame, name: str, model: Model, feature: int) -> Values:
    values, unit = _numbers(table, name)
    if unit and model.units and (learned := model.units[feature]) != unit:
        raise fault(
            table,
            ~np.isnan(values),
            f"column {name!r} is in {unit}, but the model learned it "
            f"{f'in {learned}' if learned else 'as bare numbers'}; write it as in training",
        )
    return values


def _informative(
    columns: Mapping[str, _Numbers | Categories], table: pd.DataFrame, keep: Collection[str]
) -> dict[str, _Numbers | Categories]:
    """The columns that can say something about a new row."""
    parts = (c.values if isinstance(c, _Numbers) else c.codes for c in columns.values())
    distinct = equal_rows(parts)[1]
    rows = len(distinct)
    reasons: dict[str, str] = {}
    counters, varying = [], set()
    for name, column in columns.items():
        if isinstance(column, _Numbers):
            present = column.values[distinct].astype(np.float64)
            present = present[np.isfinite(present)]
            count = len(np.unique(present))
            if count and row_ids.numbers_identify(name, present):
                reasons[name] = "only numbers or times the rows"
            elif row_ids.counts(name, present):
                counters.append(name)
        else:
            texts = [text for text in column.names if text]
            count = len(texts)
            if row_ids.text_identifies(name, texts, rows):
                reasons[name] = "only names or times the rows"
            elif count > max(row_ids.FEW_VALUES, rows / 2):
                reasons[name] = "holds other text in most rows"
        if not count:
            reasons[name] = "is empty"
        if count > 1:
            varying.add(name)
    # Where nothing else varies, evenly spaced values are a sweep of the input.
    if varying - {*reasons, *counters}:
        reasons |= dict.fromkeys(counters, "counts up like a row number or a clock")
    left_out = [name for name in columns if name in reasons and name not in keep]
    notes = [
        f"column {name!r} {reasons[name]} and is left out"
        + ("" if reasons[name] == "is empty" else f"; {_how_to(table, 'keep', name)} to keep it")
        for name in left_out
    ]
    if len(left_out) == len(columns):
        raise InputError(f"there is nothing to learn from: {notes[0]}", table.attrs.get("path"))
    for note in notes:
        warn(note)
    return {name: column for name, column in columns.items() if name not in left_out}


def _check_precision(table: pd.DataFrame, name: str, values: Values) -> None:
    """The quantiser reads float32, which must leave the values apart."""
    if values.itemsize < 4 or values.dtype == np.float32:
        return
    distinct = np.unique(values[np.abs(values) < np.finfo(np.float32).max]).astype(np.float64)
    # Fractions that differ only in a double's last digits are one value, computed in two ways.
    if len(distinct) < 2 or np.ptp(distinct) < min(1, 1e-13 * abs(distinct[0])):
        return
    merges = len(np.unique(to_float32(distinct))) < min(len(distinct) / 2 + 1, _FEWEST_LEVELS)
    step = np.spacing(to_float32(np.abs(distinct).max()))
    if merges and step > np.ptp(distinct) / _FEWEST_LEVELS:
        raise InputError(
            f"column {name!r} varies only in digits that float32 rounds away; subtract its "
            f"common part, such as {distinct[0]:.16g}, from every value, or "
            f"{_how_to(table, 'categorical', name)} if they are categories",
            table.attrs.get("path"),
        )


def _how_to(table: pd.DataFrame, option: str, name: str) -> str:
    if "path" in table.attrs:
        return f"give --{option} {shlex.quote(name)}"
    return f"give keep=[{name!r}]" if option == "keep" else "give it the dtype 'category'"
