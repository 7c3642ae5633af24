"""ConExp's `.cex` files: XML that holds contexts, of which the first is read."""

import re
import unicodedata
from xml.parsers import expat

from hwnet.base import bits, limits, names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, read_bytes, read_text
from hwnet.kinds.closure.definition.context import Context

_INTENT = b"<Intent>"
_PLAIN_CROSSES = re.compile(rb'(?:[ \t\r\n]*+<HasAttribute AttributeIdentifier="[0-9]++" ?/>)*+')
_BLANKED = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


def read_cex(path: PathLike, encoding: str, sheet: str | int | None) -> Context:
    """XML declares its own encoding; another one than the default overrides that."""
    is_declared = encoding == "utf-8"
    content = (
        read_bytes(path) if is_declared else read_text(path, encoding).encode(errors="replace")
    )
    reader = _Reader(path, None if is_declared else "utf-8", "1" if sheet is None else str(sheet))
    try:
        reader.read(content)
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{error}; name the file's encoding with --encoding", path) from None
    except expat.ExpatError as error:
        cause = f"not valid XML: {expat.ErrorString(error.code)}"
        if error.code == expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]:
            cause += "; if the file's encoding is not the one that it declares, use --encoding"
        raise InputError(cause, path, error.lineno, error.offset + 1) from None
    if not reader.contexts:
        raise InputError("the file holds no <Context> of ConExp's", path)
    if not reader.is_found or (sheet is None and reader.contexts > 1):
        cause = f"the file holds {reader.contexts} context(s); choose by number, as in --sheet 1"
        raise InputError(cause, path)
    attributes = [unicodedata.normalize("NFC", name).strip() for name in reader.attributes]
    objects = [unicodedata.normalize("NFC", name).strip() for name in reader.objects]
    names.refuse_repeated_attributes(zip(attributes, reader.attribute_lines, strict=True), path)
    names.warn_of_repeated_objects(objects, path)
    return Context.from_rows(bits.from_masks(reader.rows, len(attributes)), objects, attributes)


class _Reader:
    """Takes the elements as they come, so that no tree is held in memory."""

    def __init__(self, path: PathLike, encoding: str | None, wanted: str) -> None:
        self.contexts = 0
        self.is_found = False
        self._wanted = wanted
        self.attributes: list[str] = []
        self.attribute_lines: list[int] = []
        self.objects: list[str] = []
        self.rows: list[int] = []
        self._path = path
        self._open: list[str] = []
        self._flag_of: dict[bytes, int] = {}
        self._intent_start = -1
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = lambda tag: self._open.pop()
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity

    def read(self, content: bytes) -> None:
        """Nearly all of a file is crosses. Those in ConExp's own spelling bypass the parser."""
        done = 0
        while (start := content.find(_INTENT, done)) >= 0:
            self.parser.Parse(content[done : start + len(_INTENT)])
            done = start + len(_INTENT)
            # Only the parser knows whether this was a tag, and not in a comment.
            if self._intent_start == start and (plain := _PLAIN_CROSSES.match(content, done)):
                identifiers = set(plain[0].split(b'"')[1::2])
                if identifiers <= self._flag_of.keys():
                    self.rows[-1] |= sum(map(self._flag_of.__getitem__, identifiers))
                    self.parser.Parse(plain[0].translate(_BLANKED))  # places stay right
                    done = plain.end()
        self.parser.Parse(content[done:], True)

    def _inside_wanted_context(self) -> list[str]:
        inside = str(self.contexts) == self._wanted and self._open[1:3] == ["Contexts", "Context"]
        return self._open[3:8] if inside else []

    def _start(self, tag: str, properties: dict[str, str]) -> None:
        self._open.append(tag)
        if len(self._open) == 3 and self._open[1:] == ["Contexts", "Context"]:
            self.contexts += 1
            if str(self.contexts) == self._wanted:
                self.is_found = True
                if properties.get("Type", "Binary") != "Binary":
                    raise self._fault(
                        "the context is many-valued; export it as CSV and use --scale"
                    )
        line = self.parser.CurrentLineNumber
        match self._inside_wanted_context():
            case ["Attributes", "Attribute"]:
                identifier = properties.get("Identifier", "").strip()
                if not identifier or identifier.encode() in self._flag_of:
                    raise self._fault("each <Attribute> needs an Identifier of its own")
                self._flag_of[identifier.encode()] = 1 << len(self.attributes)
                self.attributes.append("")
                self.attribute_lines.append(line)
                limits.ATTRIBUTES.check(len(self.attributes), self._path, line)
                limits.CELLS.check(len(self.rows) * len(self.attributes), self._path, line)
            case ["Objects", "Object"]:
                self.objects.append("")
                self.rows.append(0)
                limits.OBJECTS.check(len(self.rows), self._path, line)
                limits.CELLS.check(len(self.rows) * len(self.attributes), self._path, line)
            case ["Objects", "Object", "Intent"]:
                self._intent_start = self.parser.CurrentByteIndex
            case ["Objects", "Object", "Intent", "HasAttribute"]:
                identifier = properties.get("AttributeIdentifier", "").strip()
                if identifier.encode() not in self._flag_of:
                    raise self._fault(f"no attribute above has the Identifier {identifier!r}")
                self.rows[-1] |= self._flag_of[identifier.encode()]

    def _text(self, text: str) -> None:
        match self._inside_wanted_context():
            case ["Attributes", "Attribute", "Name"]:
                self.attributes[-1] += text
            case ["Objects", "Object", "Name"]:
                self.objects[-1] += text

    def _refuse_entity(self, *_: object) -> None:
        raise self._fault("a .cex file declares no entities")

    def _fault(self, cause: str) -> InputError:
        return InputError(cause, self._path, self.parser.CurrentLineNumber)
