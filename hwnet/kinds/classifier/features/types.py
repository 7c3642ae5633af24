"""The types that users state for a table's columns."""

from collections.abc import Iterable, Mapping, Sequence

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.quantiser import span_of
from hwnet.tables.columns import respelt

InputTypes = str | Iterable[str] | Mapping[str, str]
"""`TYPE` for all numeric columns, `COLUMN=TYPE` for one, several of these, or types by column."""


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
