"""Exact numbers as people type them, and as they are shown."""

import re
from fractions import Fraction

# Spreadsheets and data frames may write 22 as 22.0, but 22.000 could be thousands.
_WHOLE = re.compile(r"([+-]?)(?:0x([0-9a-f]{1,40})|0b([01]{1,160})|([0-9]{1,50})(?:\.00?)?)")
# A spreadsheet shows a large number rounded, as 1E+03, so only a negative exponent is read.
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,50}|[0-9]{0,50}\.[0-9]{1,70})(?:e-[0-9]{1,2})?")


def whole_number(text: str) -> int | None:
    """
    >>> whole_number("-0x10"), whole_number("007"), whole_number("1.5")
    (-16, 7, None)
    """
    match = _WHOLE.fullmatch(text.lower().replace("−", "-"))
    if not match:
        return None
    sign, hexadecimal, binary, decimal = match.groups()
    size = int(hexadecimal, 16) if hexadecimal else int(binary, 2) if binary else int(decimal)
    return -size if sign == "-" else size


def exact_number(text: str) -> int | Fraction | None:
    """
    >>> exact_number("0x10"), exact_number("-.25"), exact_number("1/2")
    (16, Fraction(-1, 4), None)
    """
    if (whole := whole_number(text)) is not None:
        return whole
    text = text.lower().replace("−", "-")
    return Fraction(text) if _DECIMAL.fullmatch(text) else None


def decimal_text(number: int | Fraction) -> str:
    """With all its digits, of which there must be an end.

    >>> decimal_text(Fraction(-1, 40)), decimal_text(Fraction(30))
    ('-0.025', '30')
    """
    places = number.denominator.bit_length()
    digits, rest = divmod(abs(number.numerator) * 10**places, number.denominator)
    assert not rest
    whole, part = divmod(digits, 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{part:0{places}}".rstrip("0").rstrip(".")
