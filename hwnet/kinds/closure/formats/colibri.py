"""Colibri's `.con` files: `object: attribute attribute ;`, over as many lines as it takes."""

import re

from hwnet.base import names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.formats.pairs import context_of_pairs

# Colibri-Java starts a comment with %. The original and conexp-clj also take # and --, but these
# can be part of a name.
_COMMENT = re.compile(r"%.*|(?:^|(?<=[\s;]))(?:#|--(?!\S)).*")
_ENTRY = re.compile(r"\s*+([^:;\n]++)\s*+:([^;]*+);")


def parse_con(text: str, path: PathLike) -> Context:
    text = _COMMENT.sub("", text).rstrip()
    intents: dict[str, list[str]] = {}
    end = 0

    def fault(at: int, cause: str) -> InputError:
        return InputError(cause, path, text.count("\n", 0, at) + 1)

    while entry := _ENTRY.match(text, end):
        if lost := re.search(r"(?<=\n)[^\n:]*:(?!\S)", entry[2]):
            raise fault(entry.start(2) + lost.start(), "the entry above does not end in ';'")
        intents.setdefault(entry[1].strip(), []).extend(entry[2].split())
        end = entry.end()
    if end < len(text) or not intents:
        rest = text[end:].lstrip()
        found = names.excerpt(rest.partition("\n")[0])
        raise fault(len(text) - len(rest), f"expected 'object: attribute … ;', not {found}")
    pairs = ((name, attribute) for name, intent in intents.items() for attribute in intent)
    return context_of_pairs(pairs, list(intents))
