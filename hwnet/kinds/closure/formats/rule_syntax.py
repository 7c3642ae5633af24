"""The tokens of a `.rules` line, and how names and rules are spelt so that they read back."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from hwnet.base.errors import InputError
from hwnet.base.names import UNESCAPED, fits_a_line, unquote
from hwnet.kinds.closure.definition.rules import Rule

CONTRADICTIONS = ("false", "⊥")
DECLARATION = re.compile(r"\s*attributes\s*:", re.IGNORECASE)
NEGATION = re.compile(r"not[\s(]|[!¬~]|\\\+|-\s*[^\W\d]", re.IGNORECASE)
LOOKS_LIKE_SYNTAX = re.compile(
    r"""\s(?:and|or|&&?|\|\|?)\s|[∧∨;"]|=>|<-|:-|^[{\['“„‘]|[}.]$|^(?:true|⊤)$""", re.IGNORECASE
)
"""Bare names that their author may not have meant as one name."""

_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<comma>,)
      | (?P<arrow><?-?->|[→⟶↔])
      | (?P<quoted>"(?:[^"\\]|\\.)*+")
      | (?P<end>\#|\Z)
      | (?P<bare>(?!")(?:[^,\#→⟶↔<-]++|(?!<?-?->)[<-])++)
      | (?P<unclosed>")
    )""",
    re.VERBOSE,
)
_ESCAPED = {character: f"\\{letter}" for letter, character in UNESCAPED.items()}
_NEEDS_QUOTES = re.compile(r"[,#→⟶↔]|->|^\(|^rule\s+\d+\s*:", re.IGNORECASE)


class Token(NamedTuple):
    kind: Literal["comma", "arrow", "quoted", "bare", "end"]
    text: str
    column: int


def tokens(line: str, start: int = 0) -> list[Token]:
    """The line's tokens up to any comment. The last is of kind `end`."""
    found: list[Token] = []
    for match in _TOKEN.finditer(line, start):
        kind = match.lastgroup
        assert kind is not None
        text, column = match[kind], match.start(kind) + 1
        if kind == "unclosed":
            raise InputError("this quote is never closed", column=column)
        text = unquote(text, column) if kind == "quoted" else text.rstrip()
        found.append(Token(kind, text, column))  # type: ignore[arg-type]
        if kind == "end":
            break
    return found


def spell(name: str) -> str:
    r"""The name as a `.rules` file has it: bare where that is beyond doubt, and else quoted.

    >>> print(spell("has wings"), spell("size >= 5, adult"), spell("false"), spell("a\nb"))
    has wings "size >= 5, adult" "false" "a\nb"
    """
    doubtful = (
        name.casefold() in CONTRADICTIONS
        or _NEEDS_QUOTES.search(name)
        or DECLARATION.match(name)
        or NEGATION.match(name)
        or LOOKS_LIKE_SYNTAX.search(name)
    )
    if fits_a_line(name) and name.isprintable() and not doubtful:
        return name
    escaped = "".join(map(_escape, name))
    if not unicodedata.is_normalized("NFC", escaped):
        escaped = "".join(letter if letter.isascii() else _code(letter) for letter in escaped)
    return f'"{escaped}"'


def _escape(character: str) -> str:
    if character in _ESCAPED:
        return _ESCAPED[character]
    return character if character.isprintable() else _code(character)


def _code(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def spell_all(names: Iterable[str]) -> str:
    return ", ".join(map(spell, names))


def rule_text(rule: Rule, spellings: Sequence[str]) -> str:
    """The rule as one line, given each attribute's spelling."""
    premise = ", ".join(spellings[index] for index in rule.premise)
    conclusion = ", ".join(spellings[index] for index in rule.conclusion)
    return f"{premise} -> {'false' if rule.contradiction else conclusion}".lstrip()
