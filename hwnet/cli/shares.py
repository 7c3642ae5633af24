"""Options that take a count or a share."""

from decimal import Decimal

from hwnet.base.errors import InputError


def support(text: str) -> float:
    return _number(text, "--min-support takes a number of objects (2500) or a share (80% or 0.8)")


def confidence(text: str) -> float:
    return _number(text, "--min-confidence takes a share (80% or 0.8)")


def _number(text: str, expected: str) -> float:
    number = text.strip()
    try:
        if number.endswith("%"):
            return float(Decimal(number[:-1]) / 100)
        return float(number) if "." in number else int(number)
    except (ValueError, ArithmeticError):
        raise InputError(f"{expected}, not {text!r}") from None
