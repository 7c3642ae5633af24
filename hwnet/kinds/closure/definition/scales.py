"""Which scale each column of a table gets, as an option or a study's TOML file says."""

import math
import os
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from hwnet.base import limits
from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.files import read_text
from hwnet.base.names import located
from hwnet.kinds.reading import ScaleOption
from hwnet.tables.cells import folded

_PLAIN = ("dichotomic", "boolean", "names", "skip")
_ORDERED = ("ordinal", "atmost", "atleast", "interordinal")
_COUNTED = ("bins", "quantiles")
_KINDS = ("nominal", *_ORDERED, *_COUNTED, "edges", *_PLAIN)


class Scale(NamedTuple):
    kind: str
    levels: tuple[str, ...] = ()


Scales = dict[str | None, Scale]
"""By column; None stands for all the others."""


def parse_scales(option: ScaleOption, columns: list[str]) -> Scales:
    """What is given directly overrides a file, and a later file an earlier one."""
    scales: Scales = {}
    pairs: list[tuple[str | None, object]] = []
    if isinstance(option, Mapping):
        pairs += ((str(column), scale) for column, scale in option.items())
    else:
        is_one = isinstance(option, str) or not isinstance(option, Iterable)
        for item in [option] if is_one else option:  # type: ignore[union-attr]
            if isinstance(item, os.PathLike) or str(item).lower().endswith(".toml"):
                scales |= _from_file(str(item), columns)
            else:
                name, equals, text = str(item).rpartition("=")
                pairs.append((name if equals else None, text))
    try:
        scales |= _by_column(pairs, columns)
    except InputError as error:
        raise type(error)(f"--scale: {error.cause}") from None
    if sum(scales.get(name, scales.get(None)) == Scale("names") for name in columns) > 1:
        raise InputError("--scale: only one column can hold the objects' names")
    return scales


def _from_file(path: str, columns: list[str]) -> Scales:
    text = unicodedata.normalize("NFC", read_text(path))
    try:
        study = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", path) from None
    with located(path):
        by_column = study.pop("columns", {})
        pairs = [(None, study.pop("default"))] if "default" in study else []
        if study or not isinstance(by_column, dict) or not (pairs or by_column):
            found = f", not {next(iter(study))!r}" if study else ""
            raise InputError(f"a file of scales has a `default` and a table [columns]{found}")
        return _by_column([*pairs, *by_column.items()], columns)


def _by_column(pairs: Iterable[tuple[str | None, object]], columns: list[str]) -> Scales:
    scales: Scales = {}
    for column, scale in pairs:
        if column is not None and column not in columns:
            alike = [name for name in columns if folded(name) == folded(column)]
            if len(alike) != 1:
                raise InputError(f"no column is {column!r}{did_you_mean(column, columns)}")
            column = alike[0]
        if column in scales:
            raise InputError(f"a scale is given twice for {column or 'all columns'}")
        scales[column] = _checked(*_parts(scale))
    return scales


def _parts(scale: object) -> tuple[str, tuple[str, ...]]:
    """Of `"ordinal:S,M"`, or of `{"ordinal": ["S", "M"]}`, whose levels may hold any character."""
    if isinstance(scale, Mapping) and len(scale) == 1:
        ((kind, given),) = scale.items()
        levels = given if isinstance(given, list | tuple) else [given]
    else:
        kind, colon, rest = str(scale).partition(":")
        levels = rest.split(",") if colon else []
    return str(kind).strip().lower(), tuple(str(level).strip() for level in levels)


def _checked(kind: str, levels: tuple[str, ...]) -> Scale:
    if kind not in _KINDS:
        raise InputError(f"{kind[:40]!r} is none of {', '.join(_KINDS)}")
    if kind in _PLAIN and levels:
        raise InputError(f"{kind} takes nothing after a colon")
    if kind == "nominal" and any(map(str.isdecimal, levels)):
        raise InputError("nominal takes nothing after a colon but words, as in nominal:NA")
    if kind in _COUNTED:
        count = levels[0] if len(levels) == 1 else ""
        if not (count.isdecimal() and len(count) < 10 and int(count)):
            raise InputError(
                f"{kind} needs their number, as in {kind}:4; edges:18,65 says where bins part"
            )
        limits.ATTRIBUTES.check(int(count))
    if kind == "edges" and not _rise(levels):
        raise InputError("edges needs rising numbers, as in edges:18,65")
    if not all(levels) or len(set(levels)) < len(levels):
        raise InputError(f"the levels of {kind}:{','.join(levels)} must be distinct and not empty")
    return Scale(kind, levels)


def _rise(levels: tuple[str, ...]) -> bool:
    try:
        edges = [-math.inf, *map(float, levels), math.inf]
    except ValueError:
        return False
    return bool(levels) and all(left < right for left, right in pairwise(edges))
