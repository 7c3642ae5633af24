"""From a program's text to its syntax tree, or to an error that says what was expected."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import chain, pairwise

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from hwnet.base.errors import InputError, LimitError
from hwnet.base.limits import Limit
from hwnet.base.names import excerpt
from hwnet.base.variable import KEYWORDS
from hwnet.kinds.logic.definition import limits

Node = Tree[Token] | Token

# Conditions and sums share their brackets, so one ladder parses both. `Scope` tells them apart.
_GRAMMAR = r"""
start: (statement? _NEWLINE)*
?statement: inputs | outputs | recursive | labelled | line
inputs: "input" declared ("," declared)*
outputs: "output" declared ("," declared)*
recursive: _RECURSIVE _name ("," _name)*
declared: _name (":" NAME)?
labelled: _name ":" line
?line: rule | claim
rule: any "->" _name ("," _name)*
claim: (NEVER | ALWAYS | ASSUME) any

?any: all ("or" all)*
?all: negation ("and" negation)*
?negation: NOT negation -> inverse | comparison
?comparison: sum | sum RELATION sum | sum "in" sum ".." sum -> interval
?sum: product ((PLUS | MINUS) product)*
?product: factor ("*" factor)*
?factor: (PLUS | MINUS) factor -> signed | NUMBER | TRUE | FALSE | _name | bracket | vote
bracket: "(" any ")"
vote: (ATLEAST | ATMOST | EXACTLY) "(" any ("," any)+ ")"
_name: NAME | QUOTED

NEVER: "never"
ALWAYS: "always"
ASSUME: "assume"
ATLEAST: "atleast"
ATMOST: "atmost"
EXACTLY: "exactly"
NOT: "not"
TRUE: "true"
FALSE: "false"
PLUS: "+"
MINUS: "-"
RELATION: /<=|>=|==|!=|<|>/
NAME: /[^\W\d]\w*/
QUOTED: /"(?:[^"\\\n]|\\.)*"/
NUMBER: /\d\w*(?:\.\d\w*)*/
_NEWLINE: /\n/
%declare _RECURSIVE
%ignore /[^\S\n]+|#[^\n]*/
"""

NAMES = ("NAME", "QUOTED")

_QUOTED_OR_BLANK = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?:\s|#[^\n]*)+')
_GO_ON_AFTER = {",", "->", "and", "or"}
_GO_ON_BEFORE = {"->", "and", "or"}

_MEANT = {
    "&": "write `and`",
    "∧": "write `and`",
    "|": "write `or`",
    "∨": "write `or`",
    **dict.fromkeys("!~¬", "write `not`"),
    "^": "write exactly(1, a, b)",
    "=": "compare with `==`; a rule is `condition -> name`",
    "→": "write `->`",
    "≤": "write `<=`",
    "≥": "write `>=`",
    "≠": "write `!=`",
    "−": "write `-`",
    "…": "write `..`",
    "/": "a comment starts with `#`, and there is no division",
    ";": "a statement ends with its line",
    "[": "give a width as in `name: u8`, and compare the whole input",
    '"': "this quote is never closed",
    **dict.fromkeys("'`‘’“”„", 'a name goes in plain double quotes, as in "door open"'),
}
_EXPECTED = {
    "RPAR": "`)`",
    "LPAR": "`(`",
    "COMMA": "`,`",
    "_NEWLINE": "the end of the line",
}


class _Statements(PostLex):
    """Keeps the line ends that end a statement, and refuses what is past a limit as it comes."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        brackets: list[Token] = []
        last = line_end = None
        statements = 0
        for token, following in pairwise(chain(stream, [Token("_NEWLINE", "")])):
            if token.type == "_NEWLINE":
                line_end = line_end or token
                continue
            goes_on = brackets or last in _GO_ON_AFTER or token in _GO_ON_BEFORE
            if line_end and not goes_on:
                statements += 1
                check(limits.STATEMENTS, statements, token)
                yield line_end
            # Only at the start of a statement, and before a name, is it a word of the language.
            is_first = last is None or (line_end and not goes_on)
            if token == "recursive" and is_first and following.type in NAMES:
                token = token.update(type="_RECURSIVE")
            last, line_end = token, None
            if token == "(":
                brackets.append(token)
                check(limits.NESTING, len(brackets), token)
            elif brackets and token == ")":
                brackets.pop()
            elif brackets and token == "->":
                break
            yield token
        if brackets:
            raise error("this bracket is never closed", brackets[-1])
        if line_end:
            yield line_end


def syntax_tree(text: str) -> Tree[Token]:
    limits.PROGRAM_CHARACTERS.check(len(text))
    try:
        return _parser().parse(text + "\n")
    except UnexpectedCharacters as fault:
        advice = _MEANT.get(fault.char, "a name that holds it goes in double quotes")
        cause = f"unexpected {fault.char!r}: {advice}"
        raise InputError(cause, line=fault.line, column=fault.column) from None
    except UnexpectedToken as fault:
        raise _unexpected(fault, text) from None


@cache
def _parser() -> Lark:
    return Lark(
        _GRAMMAR, parser="lalr", lexer="basic", postlex=_Statements(), propagate_positions=True
    )


def _unexpected(fault: UnexpectedToken, text: str) -> InputError:
    token, accepted = fault.token, fault.accepts or fault.expected
    before = text[text.rfind("\n", 0, token.start_pos) + 1 : token.start_pos].strip()
    found = "the end of the line" if token.type == "_NEWLINE" else excerpt(token.value)
    if token in KEYWORDS and "NAME" in accepted and "NUMBER" not in accepted:
        if token == "false" and before.endswith("->"):
            return error("a rule cannot conclude false; state `never CONDITION` instead", token)
        return error(f'{found} is a keyword; as a name it goes in quotes: "{token}"', token)
    if token.type == "RELATION" and "AND" in accepted:
        return error("comparisons do not chain; write `x in LO..HI`, or join two by `and`", token)

    arrow, dots = (_terminal(spelling) in accepted for spelling in ("->", ".."))
    if "NUMBER" in accepted:
        wanted = "a name, a number or `(`"
    elif "NAME" in accepted:
        wanted = "a type, such as u8" if before.endswith(":") else "a name"
    else:
        fitting = {"and": "AND" in accepted, "or": "AND" in accepted, "->": arrow, "..": dots}
        options = [f"`{word}`" for word, fits in fitting.items() if fits]
        options += [spelling for name, spelling in _EXPECTED.items() if name in accepted]
        wanted = " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
    # The fault is often a misspelt keyword, which was read as a name.
    words = [token.value, *re.findall(r"\w+$", before[-40:])] if "AND" in accepted else []
    meant = [
        keyword
        for word in words
        if word not in KEYWORDS
        for keyword in get_close_matches(word.lower(), KEYWORDS, n=1, cutoff=0.8)
    ]
    hint = f"; did you mean {meant[0]!r}?" if meant else ""
    return error(f"expected {wanted}, not {found}{hint}", token)


def _terminal(spelling: str) -> str:
    return next(each.name for each in _parser().terminals if each.pattern.value == spelling)


def place(node: Node) -> tuple[int, int]:
    start = node if isinstance(node, Token) else node.meta
    return start.line or 1, start.column or 1


def text_of(node: Node, text: str) -> str:
    """Its part of the program's text, on one line and without comments."""
    assert isinstance(node, Tree)
    part = text[node.meta.start_pos : node.meta.end_pos]
    return _QUOTED_OR_BLANK.sub(lambda match: match[1] or " ", part)


def error(cause: str, node: Node) -> InputError:
    return InputError(cause, None, *place(node))


def check(limit: Limit, count: int, node: Node) -> None:
    try:
        limit.check(count)
    except LimitError as excess:
        raise LimitError(excess.cause, None, *place(node)) from None
