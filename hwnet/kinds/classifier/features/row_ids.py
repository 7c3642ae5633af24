"""Columns that only number or time a table's rows.

Where rows were recorded class by class, such a column predicts held-out rows and no new one. That a
column is sorted is never enough to tell, as a table may be sorted by a measurement.
"""

import re

import numpy as np
from numpy.typing import NDArray

FEW_VALUES = 20

# These match a name as lower-case words with one space between them.
_ROW_NAME = re.compile(r"|id|index|idx|row|no|nr|unnamed 0")
_ID = re.compile(r"(.* )?(id|uuid|guid)|id .*")
_SERIAL = re.compile(r"(.* )?(no|nr|num|number|serial|key|seq)|(row|sample|record) (index|idx)")
_DATE = re.compile(r"(.* )?(timestamp|time stamp|datetime|date|unix|utc)( .*)?|.*ed (at|on)")
_CLOCK = re.compile(
    r"((sample|log|event|start|end|wall|system|elapsed|record) )?"
    r"(time|t|ts|clock|epoch|elapsed|uptime|ticks?|millis|seconds?|secs?|minute|hour|day|zeit"
    r"|stamp|when|recorded|logged|created)( since (start|boot|reset|epoch))?"
    r"( (in )?([mun]?s|secs?|seconds|min|minutes|h|hours|days))?"
)
_QUANTITY = re.compile(
    r"^[xyz]$|\b(temp|pressure|volt|current|power|speed|rpm|freq|hz|level|load|flow|force|torque"
    r"|weight|mass|length|width|height|depth|size|distance|position|angle|age\b|dose|price|value"
    r"|score|humid|vibration|adc|reynolds)"
)
_WRITTEN_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?[- ][A-Z][a-z]{2,8}[- ]\d{2,4}|[A-Z][a-z]{2,8} \d\d?, \d{4}|(19|20)\d\d-[01]\d)"
    r"([T ,]+\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d([.,]\d+)?"
)
_UNIX_TIMES = [(0.94 * 1000**power, 2.2 * 1000**power) for power in range(3, 7)]
"""The years 2000 to 2039, in seconds and down to nanoseconds."""


def text_identifies(name: str, values: list[str], rows: int) -> bool:
    """`values` are the column's distinct ones, and `rows` counts the table's distinct rows."""
    dates = sum(bool(_WRITTEN_DATE.fullmatch(value)) for value in values)
    return 2 * dates > len(values) or _is_named_as_id(_words(name), len(values), rows)


def numbers_identify(name: str, column: NDArray[np.float64]) -> bool:
    """Whether the name and the values agree on it. The column is that of the distinct rows."""
    words, values = _words(name), np.unique(column)
    whole, mostly_distinct = not (values % 1).any(), 2 * len(values) > len(column)
    if whole and _is_named_as_id(words, len(values), len(column)):
        return True
    if len(values) > 2 and _DATE.fullmatch(words):
        return True
    if len(column) < FEW_VALUES or len(values) < 2 or _QUANTITY.search(words):
        return False
    if _CLOCK.fullmatch(words) and name != "T":
        return mostly_distinct or _is_in_order(column)
    if _SERIAL.fullmatch(words) and whole and len(values) == len(column):
        return True
    is_unix_time = any(first < values[0] and values[-1] < last for first, last in _UNIX_TIMES)
    return is_unix_time and len(values) >= FEW_VALUES


def counts(name: str, column: NDArray[np.float64]) -> bool:
    """Whether the values are spaced as a counter's or a clock's are, in any order."""
    values = np.unique(column)
    if len(values) < FEW_VALUES or _QUANTITY.search(_words(name)):
        return False
    evenness = np.diff(values).min() * (len(values) - 1) / np.ptp(values)
    # Among n measurements some two nearly meet: n * evenness exceeds k once in exp(k / 2) tables.
    if len(values) * evenness < FEW_VALUES - 1:
        return False
    repeats = len(column) - len(values)
    return bool(evenness > 0.4 and repeats <= len(column) / 50) or (
        not repeats and _is_in_order(column)
    )


def _is_named_as_id(words: str, values: int, rows: int) -> bool:
    if _ROW_NAME.fullmatch(words) or _ID.fullmatch(words):
        return values == rows or values > max(FEW_VALUES, rows / 10)
    return False


def _is_in_order(column: NDArray[np.float64]) -> bool:
    """But for a few steps back, where recordings were joined."""
    steps = np.diff(column)
    rising, falling = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rising, falling) <= (rising + falling) / 50)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
