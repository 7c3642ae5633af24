"""Text as the parsers see it, and its width in a picture."""

import unicodedata

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, read_text
from hwnet.base.limits import LINES

FONT_SIZE = 12
"""In pixels, in every picture."""


def read_normalised(path: PathLike, encoding: str) -> str:
    """The file's text with accents composed (NFC), so that names that look alike are equal."""
    text = read_text(path, encoding)
    if not text or text.isspace():
        raise InputError("the file is empty", path)
    LINES.check(text.count("\n"), path)
    if "\0" in text:
        raise InputError(
            "a NUL character: the file is not plain text, or needs --encoding, such as utf-16-le",
            path,
            text.count("\n", 0, text.index("\0")) + 1,
        )
    return unicodedata.normalize("NFC", text)


def text_width(text: str) -> float:
    """A generous guess, since the viewer picks the font."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%…":
            return 1.0
        if character in " iljtfrI.,:;'!|()[]/-":
            return 0.36
        return 0.72 if character.isupper() else 0.62

    return FONT_SIZE * sum(map(ems, text))
