"""The `out` columns of a decision table: typed, or else whole numbers, Booleans or words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base.errors import InputError
from hwnet.base.names import excerpt
from hwnet.base.numbers import whole_number
from hwnet.base.variable import BOOLEANS, MAX_WIDTH, Variable, spell, unquoted
from hwnet.tables.grid import Row

_BITS = BOOLEANS | {"0": 0, "1": 1}
_ANY_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,\s]*(?:[eE][+-]?\d+)?%?")


class OutColumn(NamedTuple):
    variable: Variable
    codes: list[int]
    is_settled: bool = True
    """False where the codes depend on the order of the rows."""


def read(heading: Variable | str, place: int, records: Sequence[Row], stored: bool) -> OutColumn:
    """`heading` is only a name if it has no type. `stored` says that the table is a folder's."""
    texts = [record.cells[place] for record in records]

    def refusal(text: str, cause: str) -> InputError:
        return InputError(cause, None, records[texts.index(text)].line, place + 1)

    if isinstance(heading, Variable):
        codes = {}
        for text in dict.fromkeys(texts):
            try:
                codes[text] = _typed_value(heading, text)
            except InputError as error:
                raise refusal(text, error.cause) from None
        return OutColumn(heading, [codes[text] for text in texts])

    # A build folder holds Booleans as numbers, and words with their codes. If it has neither,
    # its core numbers the words as they appear.
    if not stored:
        texts = [unquoted(t) if whole_number(unquoted(t)) is None else t for t in texts]
        if all(text.lower() in _BITS for text in texts):
            texts = [str(_BITS[text.lower()]) for text in texts]
    name, distinct = heading, dict.fromkeys(texts)
    for text in distinct:
        if cause := _fault(name, text, texts[0]):
            raise refusal(text, cause)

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


def _typed_value(variable: Variable, text: str) -> int:
    if not text:
        raise InputError(f"{spell(variable.name)} needs a value in every row")
    if variable.words:
        return variable.code_of(text if text in variable.codes else unquoted(text))
    return variable.value(unquoted(text))


def _fault(name: str, text: str, first: str) -> str | None:
    if text in ("", "*"):
        return f"{spell(name)} needs a word or a whole number in every row"
    if not text.isprintable() and not _ANY_NUMBER.fullmatch(text):
        return f"{excerpt(text)} holds a character that does not print"
    is_word = whole_number(text) is None
    if is_word != (whole_number(first) is None):
        both = f"{excerpt(first)}, {excerpt(text)}"
        return f"{spell(name)} holds both words and numbers: {both}"
    # An address, as of a next hop, is a fair word.
    if is_word and _ANY_NUMBER.fullmatch(text) and text.count(".") != 3:
        cure = f"leave out grouping, and for decimals give a type as in {name}:out:s16*0.01"
        return f"{excerpt(text)} is not a whole number in plain digits, nor a word; {cure}"
    return None


def _as_they_appear(name: str, texts: list[str]) -> OutColumn:
    codes = {word: code for code, word in enumerate(dict.fromkeys(texts))}
    return OutColumn(Variable.of_words(name, [*codes.items()]), [codes[text] for text in texts])
