"""The inputs and outputs of programs and tables: integers of a fixed width, and what they mean.

A port, a condition and a cell hold the raw integer. People give and see words and scaled numbers.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from ipaddress import IPv4Address
from itertools import accumulate
from math import ceil, floor
from numbers import Number
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.limits import Limit
from hwnet.base.names import excerpt
from hwnet.base.numbers import decimal_text, exact_number, whole_number

WORD_CODE = Limit(65_535, "as the code of a word")
MAX_WIDTH = 64

KEYWORDS = frozenset(
    {"input", "output", "assume", "never", "always", "not", "and", "or", "in", "true", "false"}
    | {"atleast", "atmost", "exactly"}
)
BOOLEANS = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}
BARE_NAME = re.compile(r"[^\W\d]\w*")

QUOTED = r'"[^"]*"'

_TYPE = re.compile(r"([us])([0-9]{1,4})(?:\s*\*\s*(-?[0-9.]+))?(?:\s*([+-])\s*([0-9.]+))?")
# A word may hold `=` and `|` itself, so where words have codes only `=CODE|` ends one.
_CODE = re.compile(r"=\s*([0-9]\w*)\s*(?:\||\Z)")
_THOUSANDS = re.compile(r"[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WORDS_SHOWN = 8

Exact = int | Fraction
Shown = int | float | str
"""A value in its user's terms. A number that no float prints exactly is text, as a word is."""
Values = Mapping[str, int]
Column = NDArray[Any]
"""A variable's values for a batch of queries: uint64 for `u64`, else int64 or bool."""


@dataclass(frozen=True)
class Variable:
    """`notation` is how people write its values. `words[i]` is the word for i, or empty.

    The raw integer i stands for `i * scale + offset`.
    """

    name: str
    width: int = 1
    signed: bool = False
    notation: Literal["bit", "number", "ipv4"] = "bit"
    words: tuple[str, ...] = field(default=(), hash=False)
    scale: Exact = 1
    offset: Exact = 0
    line: int | None = field(default=None, compare=False)

    @classmethod
    def of_type(cls, name: str, spelling: str) -> Self:
        """
        >>> Variable.of_type("tilt", "s8").low, Variable.of_type("oil", "u8*0.5-40").text(255)
        (-128, '87.5')
        >>> Variable.of_type("action", "deny=2 | permit=0").words
        ('permit', '', 'deny')
        """
        if "|" in spelling or "=" in spelling:
            return cls.of_words(name, listed_words(spelling))
        if spelling.lower() == "bool":
            return cls(name)
        match = _TYPE.fullmatch(spelling.lower().replace("−", "-").replace(",", "."))
        is_grouped = re.search(r"[*+-]\s*[1-9]\d{0,2},\d{3}\b", spelling)
        if match and not is_grouped and 1 <= int(match[2]) <= MAX_WIDTH:
            scale = exact_number(match[3] or "1")
            offset = exact_number(match[4] + match[5]) if match[4] else 0
            if scale and offset is not None:
                return cls(name, int(match[2]), match[1] == "s", "number", (), scale, offset)
        near = re.fullmatch(r"(u?)(?:int|i)([0-9]{1,2})(?:_t)?", spelling.lower())
        hint = f"; did you mean {near[1] or 's'}{near[2]}?" if near else ""
        raise InputError(
            f"{excerpt(spelling)} is no type: a type is bool, words such as DE|EU, uN or sN with N "
            f"from 1 to {MAX_WIDTH}, or one of those scaled, such as s16*0.5-40"
            + (hint or did_you_mean(spelling, ["bool"]))
        )

    @classmethod
    def of_words(cls, name: str, listed: Sequence[tuple[str, int | None]]) -> Self:
        """Each word with its code. If none has one, they are numbered from 0."""
        if len({code is None for _, code in listed}) > 1:
            raise InputError("give every word a code from 0 up, as in DE=1|EU=2, or give none")
        words: dict[int, str] = {}
        for place, (word, code) in enumerate(listed):
            if not word.strip() or not word.isprintable():
                raise InputError("a word cannot be empty, or hold a character that does not print")
            WORD_CODE.check(code := place if code is None else code)
            if code in words:
                raise InputError(f"{excerpt(words[code])} and {excerpt(word)} have the same code")
            words[code] = word
        if len({*words.values()}) < len(words):
            raise InputError("a type must give each word once")
        by_code = tuple(words.get(code, "") for code in range(max(words) + 1))
        return cls.holding(name, 0, max(words), by_code)

    @classmethod
    def holding(cls, name: str, low: int, high: int, words: tuple[str, ...] = ()) -> Self:
        """The narrowest that holds 0 and every number from `low` to `high`."""
        width = max(high, ~low, 0).bit_length() + (low < 0)
        return cls(name, max(1, width), low < 0, "number", words)

    @property
    def low(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.width) - 1

    @property
    def type(self) -> str:
        return f"{'s' if self.signed else 'u'}{self.width}"

    @property
    def full_type(self) -> str:
        """`type` with any scale and offset."""
        scale = f"*{decimal_text(self.scale)}" if self.is_scaled else ""
        offset = f"{'+' if self.offset > 0 else ''}{decimal_text(self.offset)}"
        return self.type + scale + (offset if self.offset else "")

    @property
    def is_bit(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @property
    def is_scaled(self) -> bool:
        return (self.scale, self.offset) != (1, 0)

    @property
    def has_decimals(self) -> bool:
        return self.scale.denominator > 1 or self.offset.denominator > 1

    @property
    def is_boolean(self) -> bool:
        """Whether its values are true and false."""
        return self.width == 1 and not (self.words or self.is_scaled)

    @cached_property
    def codes(self) -> dict[str, int]:
        return {word: code for code, word in enumerate(self.words) if word}

    @property
    def has_spare_codes(self) -> bool:
        """Whether it has words, and its port can hold a code that is no word."""
        return 0 < len(self.codes) <= self.high

    @cached_property
    def has_numerals(self) -> bool:
        """Whether some word reads as a number, as in P|R|1|2. A code is then written as 0x3."""
        return any(exact_number(word) is not None for word in self.codes)

    @cached_property
    def declared(self) -> tuple[tuple[int, int], ...]:
        """The ranges of raw integers that mean something."""
        if not self.words:
            return ((self.low, self.high),)
        codes = set(self.codes.values())
        starts = sorted(code for code in codes if code - 1 not in codes)
        ends = sorted(code for code in codes if code + 1 not in codes)
        return tuple(zip(starts, ends, strict=True))

    @property
    def span(self) -> str:
        """Its values, for a message."""
        if self.words:
            words = [*map(spell, self.codes)]
            return ", ".join(words[:_WORDS_SHOWN]) + (", …" if words[_WORDS_SHOWN:] else "")
        ends = sorted(map(self.amount, (self.low, self.high)))
        steps = f" in steps of {decimal_text(abs(Fraction(self.scale)))}" if self.is_scaled else ""
        return " to ".join(map(decimal_text, ends)) + steps

    @property
    def dtype(self) -> np.dtype[np.integer]:
        return np.dtype(np.uint64 if self.high >> 63 else np.int64)

    def from_bits(self, pattern: int) -> int:
        """The value whose two's complement is the lowest bits of the pattern."""
        return ((pattern - self.low) & (1 << self.width) - 1) + self.low

    def value(self, given: object) -> int:
        """The raw integer for a word, a code, or a number in units or its text.

        >>> Variable("src", 32, notation="ipv4").value("10.0.0.1")
        167772161
        >>> Variable.of_type("pressure", "u12*0.1").value(0.3)
        3
        """
        if self.words:
            return self._code(str(given).strip())
        amount = self.amount_of(given)
        raw = Fraction(amount - self.offset) / self.scale if self.is_scaled else amount
        if not self.low <= raw <= self.high:
            raise InputError(f"{given} does not fit {spell(self.name)}, which takes {self.span}")
        if raw.denominator > 1:
            kind = "no value of" if self.is_scaled else "not a whole number, so no value of"
            nearest = sorted(map(self.amount, (floor(raw), ceil(raw))))
            raise InputError(
                f"{given} is {kind} {spell(self.name)}; the nearest are "
                + " and ".join(map(decimal_text, nearest))
            )
        return int(raw)

    def amount_of(self, given: object) -> Exact:
        """The number in units that was given, whether or not it is one of the values."""
        if isinstance(given, int | np.integer | np.bool_):
            return int(given)
        if isinstance(given, Fraction):
            return given
        amount = self._parse(str(given).strip()) if isinstance(given, str | Number) else None
        if amount is None:
            wanted = "a number" if self.is_scaled else "a whole number"
            wanted = "an address such as 10.0.0.1" if self.notation == "ipv4" else wanted
            raise InputError(f"{spell(self.name)} takes {wanted}, not {str(given)[:40]!r}")
        return amount

    def _parse(self, text: str) -> Exact | None:
        if self.notation == "ipv4":
            try:
                return int(IPv4Address(text)) if text.count(".") == 3 else whole_number(text)
            except ValueError as error:
                raise InputError(f"not an address: {str(error)[:100]}") from None
        if self.is_boolean and text.lower() in BOOLEANS:
            return BOOLEANS[text.lower()]
        if _THOUSANDS.fullmatch(text) and ("," in text or not self.has_decimals):
            return None
        return exact_number(text.replace(",", ".") if self.has_decimals else text)

    def code_of(self, word: str) -> int:
        """Case does not matter, unless two words differ only in it."""
        if word in self.codes:
            return self.codes[word]
        alike = [code for known, code in self.codes.items() if known.casefold() == word.casefold()]
        if len(alike) != 1:
            hint = did_you_mean(word, self.codes) or f", which takes {self.span}"
            raise InputError(f"{excerpt(word)} is no word of {spell(self.name)}{hint}")
        return alike[0]

    def _code(self, text: str) -> int:
        code = None if text in self.codes else whole_number(text)
        if code is None or not 0 <= code <= self.high or (self.has_numerals and "x" not in text):
            return self.code_of(text if text in self.codes else unquoted(text))
        return code

    @cached_property
    def zero(self) -> int:
        """The raw integer of an input that is left out."""
        raw = Fraction(-self.offset) / self.scale
        if raw.denominator > 1 or not any(low <= raw <= high for low, high in self.declared):
            raise InputError(f"{spell(self.name)} needs a value, as it has no 0: {self.span}")
        return int(raw)

    def amount(self, raw: int) -> Exact:
        return raw * self.scale + self.offset

    def number(self, raw: int) -> Shown:
        """In units, or a word's code."""
        amount = self.amount(raw)
        if amount.denominator == 1:
            return int(amount)
        is_exact = exact_number(repr(float(amount))) == amount
        return float(amount) if is_exact else decimal_text(amount)

    def word(self, raw: int) -> str:
        """Empty for a code that is no word."""
        return self.words[raw] if 0 <= raw < len(self.words) else ""

    def shown(self, raw: int) -> Shown:
        """For JSON. `value` reads it back."""
        return self.word(raw) or (hex(raw) if self.has_numerals else self.number(raw))

    def text(self, raw: int) -> str:
        """For a message or a command. `value` reads it back."""
        if self.notation == "ipv4":
            return str(IPv4Address(raw))
        return decimal_text(self.amount(raw)) if self.is_scaled else str(self.shown(raw))


def listed_words(listing: str) -> list[tuple[str, int | None]]:
    """
    >>> listed_words('DE | "a|b"'), listed_words("x=y=1|z=0")
    ([('DE', None), ('a|b', None)], [('x=y', 1), ('z', 0)])
    """
    *parts, rest = (part.strip() for part in _CODE.split(listing))
    codes = [*map(whole_number, parts[1::2])]
    if not rest and None not in codes:
        return list(zip(map(unquoted, parts[::2]), codes, strict=True))
    words = split_outside_quotes(listing, "|")
    if any("=" in word and word == unquoted(word) for word in words):
        raise InputError("give every word a code from 0 up, as in DE=1|EU=2, or give none")
    if any(_CODE.search(word) for word in words):
        raise InputError("a word cannot hold `=CODE|`")
    return [(unquoted(word), None) for word in words]


def split_outside_quotes(text: str, separators: str) -> list[str]:
    parts = [""]
    for piece in re.findall(rf'{QUOTED}|[^"{separators}]+|.', text, re.DOTALL):
        if piece in separators:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]


def unquoted(word: str) -> str:
    return word[1:-1].strip() if re.fullmatch(QUOTED, word) else word


def spell(name: str) -> str:
    """The name as a program writes it."""
    if BARE_NAME.fullmatch(name) and name not in KEYWORDS:
        return name
    return json.dumps(name, ensure_ascii=False)


def unpacked(variables: Sequence[Variable], word: int) -> dict[str, int]:
    """The values in a word that holds the variables in order, from bit 0."""
    places = accumulate((variable.width for variable in variables), initial=0)
    return {v.name: v.from_bits(word >> place) for v, place in zip(variables, places, strict=False)}
