"""Durations such as `500ms`, as exact seconds."""

import re
from fractions import Fraction

from hwnet.base.numbers import decimal_text

UNITS = {
    **dict.fromkeys(("us", "µs", "μs"), Fraction(1, 10**6)),
    "ms": Fraction(1, 1000),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}

_DURATION = re.compile(rf"([0-9]{{1,30}}(?:\.[0-9]{{1,9}})?)({'|'.join(UNITS)})")


def seconds_of(text: str) -> Fraction | None:
    """
    >>> seconds_of("1.5s"), seconds_of("15")
    (Fraction(3, 2), None)
    """
    match = _DURATION.fullmatch(text.replace("_", ""))
    return Fraction(match[1]) * UNITS[match[2]] if match else None


def duration_text(seconds: Fraction) -> str:
    """
    >>> duration_text(Fraction(1, 4)), duration_text(Fraction(120))
    ('250ms', '2min')
    """
    unit = next((u for u in ("h", "min", "s", "ms") if seconds % UNITS[u] == 0), "us")
    return f"{decimal_text(seconds / UNITS[unit])}{unit}"
