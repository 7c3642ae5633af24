"""The parsed text of a C file with its header, for the few directives that hwnet writes."""

import re
from collections.abc import Iterator, Mapping

from pycparser import CParser, c_ast
from pycparser.c_lexer import CLexer, Token
from pycparser.c_parser import ParseError

from hwnet.verification.proof.limits import Deadline, Inconclusive

STDINT = [f"{sign}int{width}_t" for sign in ("", "u") for width in (8, 16, 32, 64, "ptr")]

_TRICK = re.compile(r"(\\|\?\?/)[^\S\n]*$|[\r\0]", re.MULTILINE)
_STRING = r'"(?:[^"\\?\n]|\\[0-7])*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)\*/")
_ODD = re.compile(r"""[^ -~\t\0]|["'\\#$@`]|\?\?|/\*|\b_[_A-Z]\w*+(?<!_v)""")
_ONLY_FOR_CPP = re.compile(r'^#ifdef __cplusplus\n(extern "C" \{|\})\n#endif$', re.MULTILINE)
_GUARD = re.compile(
    r"\A([\s\0]*)#ifndef (\w+_HWNET_H)\n#define \2\n(.*\n)#endif[\s\0]*\Z", re.DOTALL
)
_DEFINE = re.compile(r"# ?define ([A-Z]\w*)(?: (.*))?")
_NUMBER = r"(?:0[xX][0-9a-fA-F]+|[0-9]+)"
_MACRO = re.compile(rf"\bUINT(32|64)_C\(({_NUMBER})\)|\b[A-Z]\w*", re.ASCII)


def parsed(files: Mapping[str, bytes], name: str, deadline: Deadline) -> list[c_ast.Node]:
    """The declarations and definitions at the top level."""

    class Lexer(CLexer):
        def token(self) -> Token | None:
            deadline.check()
            return super().token()

    text = "\n".join(_Preprocessor(files).lines(name))
    try:
        unit = CParser(lexer=Lexer).parse(text, name)
    except ParseError as error:
        raise Inconclusive(f"it is not C99: {error}") from None
    return [node for node in unit.ext if node.coord is None or node.coord.file != "<stdint.h>"]


class _Preprocessor:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._unread, self._has_types = dict(files), False
        self._macros: dict[str, str] = {}

    def lines(self, name: str) -> Iterator[str]:
        number = 1
        yield f'#line 1 "{name}"'
        for line in self._bare(name, self._unread.pop(name)).split("\n"):
            place, number = f"{name}:{number}", number + 1 + line.count("\0")
            if line.lstrip(" \t\0").startswith("#"):
                yield from self._directive(re.sub("[ \t\0]+", " ", line).strip(" "), place)
                yield f'#line {number} "{name}"'
            elif odd := _ODD.search(line):
                raise Inconclusive(f"{place}: {odd[0]!r} is not supported")
            else:
                yield _MACRO.sub(self._expanded, line).replace("\0", "\n")

    def _bare(self, name: str, content: bytes) -> str:
        """Without comments. A line that ends inside one does not end a directive, and is a NUL."""
        text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if trick := _TRICK.search(text):
            line = 1 + text.count("\n", 0, trick.start())
            raise Inconclusive(f"{name}:{line}: a line splice or an odd line end is not supported")
        text = _STRING_OR_COMMENT.sub(lambda x: x[1] or " " + "\0" * x[0].count("\n"), text)
        return _GUARD.sub(r"\1\n\n\3", _ONLY_FOR_CPP.sub("\n\n", text))

    def _directive(self, line: str, place: str) -> Iterator[str]:
        included, defined = re.fullmatch(r'# ?include ?"(.*)"', line), _DEFINE.fullmatch(line)
        if re.fullmatch(r"# ?include ?<stdint\.h>", line):
            self._has_types = True
            yield '#line 1 "<stdint.h>"'
            yield f"typedef int {', '.join(STDINT)};"
        elif included and included[1] in self._unread:
            yield from self.lines(included[1])
        elif defined and self._has_types and not _ODD.search(re.sub(_STRING, "", defined[2] or "")):
            self._macros[defined[1]] = defined[2] or ""
        else:
            raise Inconclusive(f"{place}: {line[:60]!r} is not supported")

    def _expanded(self, found: re.Match[str]) -> str:
        name = f"UINT{found[1]}_C" if found[1] else found[0]
        if name in self._macros or name.endswith("_HWNET_H"):
            if found[1] or not re.fullmatch(_NUMBER, self._macros.get(name, "")):
                raise Inconclusive(f"the macro {name} is used, and is not a plain number")
            return f" {self._macros[name]} "
        return f" {found[2]}{'ULL' if found[1] == '64' else 'U'} " if found[1] else name
