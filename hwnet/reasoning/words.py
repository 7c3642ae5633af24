"""A query as a user types it. The page's `words.js` reads it in the same way."""

import shlex
import unicodedata
from collections.abc import Iterable, Iterator

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.numbers import whole_number
from hwnet.base.variable import BOOLEANS
from hwnet.reasoning.subject import Subject


def query_of(words: str | Iterable[str], subject: Subject) -> dict[str, str]:
    """A word is `NAME=VALUE`, or names bits that are 1. One text is split as a shell would."""
    given: dict[str, str] = {}
    for word in _split(words, subject) if isinstance(words, str) else words:
        if not isinstance(word, str):
            raise InputError(f"a query's words are texts such as 'level=3', not {word!r:.40}")
        for name, value in _pairs(word, subject):
            if given.setdefault(name, value) != value:
                raise InputError(f"{name!r} is given twice")
    return given


def _split(line: str, subject: Subject) -> list[str]:
    try:
        return [line] if line in subject.bits else shlex.split(line)
    except ValueError:
        raise InputError(f"a quote is not closed in {line!r:.60}") from None


def _pairs(word: str, subject: Subject) -> list[tuple[str, str]]:
    # A name and a category may both hold "=", so the last that fits parts them.
    readings = list(_readings(word, subject))
    listed = (pair for pair in readings if pair[1] in subject.categories.get(pair[0], ()))
    fitting = (pair for pair in readings if pair[0] not in subject.bits or _is_bit(pair[1]))
    if best := [*listed, *fitting, *readings][:1]:
        return best
    names = [unicodedata.normalize("NFC", name.strip()) for name in word.split(",") if name.strip()]
    if names and subject.bits.issuperset(names):
        return [(name, "1") for name in names]
    if word in subject.names:
        raise InputError(f"{word!r} needs a value: write {shlex.quote(word + '=VALUE')}")
    if "=" not in word and word.lower().endswith((".csv", ".tsv", ".xlsx")):
        raise InputError(f"{word!r} is no input; for a file, write --table {shlex.quote(word)}")
    name = word.rpartition("=")[0] or word
    raise InputError(f"there is no input {name!r}{did_you_mean(name, subject.names)}")


def _readings(word: str, subject: Subject) -> Iterator[tuple[str, str]]:
    for place in reversed(range(len(word))):
        if word[place] == "=" and (name := subject.name_for(word[:place])) is not None:
            yield name, word[place + 1 :]
    if (name := subject.name_for(word)) is not None and name in subject.bits:
        yield name, "1"


def _is_bit(text: str) -> bool:
    return text.strip().lower() in BOOLEANS or whole_number(text.strip()) in (0, 1)
