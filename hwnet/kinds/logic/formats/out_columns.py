"""The `out` columns of a decision table: whole numbers, Booleans, or words with codes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.names import excerpt
from hwnet.base.variable import BOOLEANS, MAX_WIDTH, Variable, spell, whole_number
from hwnet.kinds.logic.definition import limits
from hwnet.tables.grid import Row

_BITS = BOOLEANS | {"0": 0, "1": 1}
_ANY_NUMBER = re.compile(r"[+-]?[.,]?\d[\d., ]*(?:[eE][+-]?\d+)?%?")
# A word may hold `=` and `|` itself, so only `=CODE|` ends one.
_CODE = re.compile(r"=\s*([0-9]\w*)\s*(?:\||\Z)")


class OutColumn(NamedTuple):
    variable: Variable
    codes: list[int]
    is_settled: bool = True
    """False where the codes depend on the order of the rows."""


def declared(name: str, listing: str) -> Variable:
    """
    >>> declared("action", "deny=2 | permit=0").words
    ('permit', '', 'deny')
    """
    *parts, rest = (part.strip() for part in _CODE.split(listing))
    words: dict[int, str] = {}
    for word, code in zip(parts[::2], map(whole_number, parts[1::2]), strict=True):
        if code is None or not word or not word.isprintable():
            break
        limits.WORD_CODE.check(code)
        if code in words:
            raise InputError(f"{excerpt(words[code])} and {excerpt(word)} have the same code")
        words[code] = word
    if rest or not words or 2 * len(words) != len(parts) or len({*words.values()}) < len(words):
        raise InputError(
            f"{excerpt(listing)} must give each word once, with a code from 0 up, as in "
            "action:out:deny=0|permit=1"
        )
    return _with_words(name, words)


def read(heading: Variable, place: int, records: Sequence[Row], stored: bool) -> OutColumn:
    """`stored` says that the table is a build folder's."""
    name, texts = heading.name, [record.cells[place] for record in records]

    def refusal(text: str, cause: str) -> InputError:
        return InputError(cause, None, records[texts.index(text)].line, place + 1)

    # A build folder holds Booleans as numbers, and words with their codes. If it has neither,
    # its core numbers the words as they appear.
    if not (heading.words or stored) and all(text.lower() in _BITS for text in texts):
        texts = [str(_BITS[text.lower()]) for text in texts]
    distinct = dict.fromkeys(texts)
    for text in distinct:
        if cause := _fault(heading, text, texts[0]):
            raise refusal(text, cause)

    if heading.words:
        exact = {word: code for code, word in enumerate(heading.words) if word}
        folded = {word.casefold(): code for word, code in exact.items()}
        codes = {}
        for word in distinct:
            if word not in exact and (word.casefold() not in folded or len(folded) < len(exact)):
                hint = did_you_mean(word, exact) or "; add it there, with a code"
                raise refusal(word, f"the heading of {spell(name)} lacks {excerpt(word)}{hint}")
            codes[word] = exact.get(word, folded[word.casefold()])
        return OutColumn(heading, [codes[text] for text in texts])

    if numbers := [number for number in map(whole_number, texts) if number is not None]:
        variable = Variable.holding(name, min(numbers), max(numbers))
        if variable.width > MAX_WIDTH:
            raise InputError(f"the numbers of {spell(name)} need more than {MAX_WIDTH} bits")
        return OutColumn(variable, numbers)

    if stored:
        return _as_they_appear(name, texts)
    spellings: dict[str, str] = {}
    for text in distinct:
        if (other := spellings.setdefault(text.casefold(), text)) != text:
            cure = "write them alike, or give each a code in the heading"
            raise refusal(text, f"{excerpt(text)} and {excerpt(other)} differ only in case; {cure}")
    return _as_they_appear(name, texts)._replace(is_settled=False)


def _fault(heading: Variable, text: str, first: str) -> str | None:
    if text in ("", "*"):
        return f"{spell(heading.name)} needs a word or a whole number in every row"
    if not text.isprintable():
        return f"{excerpt(text)} holds a character that does not print"
    if heading.words:
        return None
    is_word = whole_number(text) is None
    if is_word != (whole_number(first) is None):
        both = f"{excerpt(first)}, {excerpt(text)}"
        return f"{spell(heading.name)} holds both words and numbers: {both}"
    # An address, as of a next hop, is a fair word.
    if is_word and _ANY_NUMBER.fullmatch(text) and text.count(".") != 3:
        return f"{excerpt(text)} is not a whole number in plain digits, nor a word"
    return None


def _as_they_appear(name: str, texts: list[str]) -> OutColumn:
    codes = {word: code for code, word in enumerate(dict.fromkeys(texts))}
    return OutColumn(_with_words(name, dict(enumerate(codes))), [codes[text] for text in texts])


def _with_words(name: str, words: dict[int, str]) -> Variable:
    by_code = tuple(words.get(code, "") for code in range(max(words) + 1))
    return Variable.holding(name, 0, max(words), by_code)
