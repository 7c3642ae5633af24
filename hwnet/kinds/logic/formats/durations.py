"""Durations such as `500ms`, as exact seconds."""

import re
from fractions import Fraction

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
