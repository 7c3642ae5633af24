"""The text that the parsers see."""

import unicodedata

from hwnet.errors import InputError
from hwnet.files import PathLike, read_text
from hwnet.limits import LINES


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
