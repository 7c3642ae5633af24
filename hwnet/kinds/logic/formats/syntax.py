"""From a program's text to its syntax tree, or to an error that says what was expected."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from hwnet.base.errors import InputError, LimitError
from hwnet.base.limits import Limit
from hwnet.base.names import excerpt, unquote
from hwnet.base.variable import KEYWORDS
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.formats.durations import UNITS

Node = Tree[Token] | Token

# Conditions and sums share their brackets, so one ladder parses both. `Scope` tells them apart.
_GRAMMAR = r"""
start: (statement? _NEWLINE)*
?statement: inputs | outputs | recursive | tick | constants | labelled | line
inputs: "input" declared ("," declared)*
outputs: "output" declared ("," declared)*
recursive: _RECURSIVE _name ("," _name)*
tick: _TICK NUMBER
constants: _CONST constant ("," constant)*
constant: _name "=" sum
declared: _name (":" TYPE TYPE?)?
labelled: _name ":" line
?line: rule | claim
rule: implication "->" _name ("," _name)*
claim: (NEVER | ALWAYS | ASSUME) implication

?implication: timed (_IMPLIES timed)*
?timed: any (INFIX any)*
?any: parity ("or" parity)*
?parity: all (_XOR all)*
?all: negation ("and" negation)*
?negation: NOT negation -> inverse | PREFIX negation -> past | comparison
?comparison: sum | sum RELATION sum | sum NOT? "in" sum (".." sum)? -> membership
?sum: product ((PLUS | MINUS) product)*
?product: factor ("*" factor)*
?factor: (PLUS | MINUS) factor -> signed | NUMBER | TRUE | FALSE | _name | bracket | vote
    | tally | absolute | bit
bracket: "(" implication ("," implication)* ")"
bit: _name "[" sum "]"
absolute: _ABS "(" implication ")"
vote: (ATLEAST | ATMOST | EXACTLY) "(" implication ("," implication)+ ")"
tally: COUNT "(" implication ("," implication)* ")"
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
BAR: "|"
RELATION: /<=|>=|==|!=|<|>/
NAME: /[^\W\d]\w*/
QUOTED: /"(?:[^"\\\n]|\\.)*"/
NUMBER: /\d\w*(?:\.\d\w*)*/
_NEWLINE: /\n/
%declare _RECURSIVE _TICK _CONST _IMPLIES INFIX PREFIX COUNT TYPE _XOR _ABS
%ignore /[^\S\n]+|#[^\n]*/
"""

NAMES = ("NAME", "QUOTED")

_QUOTED_OR_BLANK = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?:\s|#[^\n]*)+')
_GO_ON = {"->", "and", "or"}

# These are words of the language only where no name could stand, so they remain free as names.
_OPENING = {"recursive": "_RECURSIVE", "const": "_CONST"}
_PREFIXES = ("was", "rise", "fall")
_INFIXES = {"for": "INFIX", "within": "INFIX", "since": "INFIX", "implies": "_IMPLIES"}
_INFIXES |= {"xor": "_XOR"}
_FUNCTIONS = {"count": "COUNT", "abs": "_ABS"}
_IN_A_TYPE = {"|", "=", "*", "+", "-"}
_ATOMS = {*NAMES, "NUMBER", "TRUE", "FALSE"}
_OPERAND_STARTS = {*_ATOMS, "LPAR", "NOT", "ATLEAST", "ATMOST", "EXACTLY"}

_MEANT = {
    "&": "write `and`",
    "∧": "write `and`",
    "|": "write `or`",
    "∨": "write `or`",
    **dict.fromkeys("!~¬", "write `not`"),
    "^": "write `xor`",
    "=": "compare with `==`; a rule is `condition -> name`",
    "→": "write `->`",
    "≤": "write `<=`",
    "≥": "write `>=`",
    "≠": "write `!=`",
    "−": "write `-`",
    "…": "write `..`",
    "/": "a comment starts with `#`, and there is no division",
    ".": "a decimal has digits on both sides of its point, as in 0.5",
    ";": "a statement ends with its line",
    "[": "it picks a bit, as in `flags[3]`; a width is `name: u8`, and a range `x in 1..5`",
    '"': "this quote is never closed",
    **dict.fromkeys("'`‘’“”„", 'a name goes in plain double quotes, as in "door open"'),
}
_EXPECTED = {
    "RPAR": "`)`",
    "RSQB": "`]`",
    "LPAR": "`(`",
    "COMMA": "`,`",
    "EQUAL": "`=`",
    "_NEWLINE": "the end of the line",
}


class _Statements(PostLex):
    """Keeps the line ends that end a statement, and tells the contextual words from names."""

    always_accept = ("BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        brackets: list[Token] = []
        last = line_end = None
        statements = 0
        for token, *ahead in _with_next_two(_with_types(stream)):
            if token.type == "_NEWLINE":
                line_end = line_end or token
                continue
            goes_on = (
                token in _GO_ON
                or (token in _INFIXES and _is_operand(ahead))
                or (last and (last in {",", *_GO_ON} or last.type in _INFIXES.values()))
            )
            if line_end and not goes_on:
                statements += 1
                check(limits.STATEMENTS, statements, token)
                yield line_end
                last = None
            if token.type == "NAME":
                token = token.update(type=_role(token, last, ahead))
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


def _with_types(stream: Iterator[Token]) -> Iterator[Token]:
    """A declaration's type, such as `s16*0.5-40` or `in|out`, becomes one token."""
    is_declaration = is_type = False
    pieces: list[Token] = []
    last = None
    for token in stream:
        if token.type == "_NEWLINE" and pieces and last == "|":
            continue
        ends = token.type in ("COMMA", "COLON", "_NEWLINE")
        if pieces and (ends or not (pieces[-1] in _IN_A_TYPE or token in _IN_A_TYPE)):
            yield pieces[0].update("TYPE", "".join(pieces))
            pieces = []
        if is_type and not ends:
            pieces.append(token)
        else:
            yield token
            is_declaration |= token.type in ("INPUT", "OUTPUT")
            is_declaration &= token.type != "_NEWLINE" or last == ","
            is_type = is_declaration and token == ":"
        last = last if token.type == "_NEWLINE" else token
    if pieces:
        raise error("a word must follow this `|`", pieces[-1])


def _with_next_two(stream: Iterator[Token]) -> Iterator[Sequence[Token]]:
    """A number and the unit after it are one token, whether or not a space parts them.

    A line end inside brackets is none.
    """
    window: list[Token] = []
    depth = 0
    for token in stream:
        depth += (token == "(") - (token == ")")
        if depth > 0 and token.type == "_NEWLINE":
            continue
        if token in UNITS and window and window[-1].type == "NUMBER":
            window[-1] = window[-1].update(value=window[-1] + token)
            window[-1].end_pos = token.end_pos
            continue
        if len(window) == 3:
            yield window
            window = window[1:]
        window.append(token)
    for start in range(len(window)):
        yield [*window[start:], Token("_NEWLINE", ""), Token("_NEWLINE", "")][:3]


def _role(word: Token, last: Token | None, ahead: Sequence[Token]) -> str:
    """`last` is None at the start of a statement."""
    if last is None and word in _OPENING and ahead[0].type in NAMES and _is_operand(ahead):
        return _OPENING[word]
    if last is None and word == "tick" and ahead[0].type == "NUMBER":
        return "_TICK"
    if last and last.type in {*_ATOMS, "RPAR", "RSQB"}:
        return _INFIXES.get(word, "NAME")
    if word in _PREFIXES and _is_operand(ahead):
        return "PREFIX"
    return _FUNCTIONS.get(word, "NAME") if ahead[0] == "(" else "NAME"


def _is_operand(ahead: Sequence[Token]) -> bool:
    """In `rise for 3`, `rise` is a name and `for` is none."""
    first, second = (token.type in _OPERAND_STARTS for token in ahead)
    return first and not (ahead[0] in _INFIXES and second)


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
    if before == "tick" and token == "=":
        return error("a tick is given without `=`, as in `tick 1ms`", token)
    if duration := re.search(r"\b(?:T|TIME)#(\d[\w.]*)", before, re.IGNORECASE):
        return error(f"`#` starts a comment; a duration is written as `{duration[1]}`", token)
    if token in _MEANT:
        return error(f"unexpected {found}: {_MEANT[token]}", token)
    if re.search(r"(^input|,)\s*async$", before):
        return error(f"`async` is a type, so it follows the name: `{token}: async`", token)
    if token.type == "RELATION" and "AND" in accepted:
        return error("comparisons do not chain; write `x in LO..HI`, or join two by `and`", token)

    arrow, dots = (_terminal(spelling) in accepted for spelling in ("->", ".."))
    if last_word := re.search(r"\b(for|within)$", before) if "NUMBER" in accepted else None:
        wanted = f"a number of steps or a duration, as in `{last_word[0]} 500ms`"
    elif "NUMBER" in accepted:
        wanted = "a name, a number or `(`"
    elif {"NAME", "TYPE"} & {*accepted} and "_NEWLINE" not in accepted:
        wanted = "a type, such as u8" if "TYPE" in accepted else "a name"
    else:
        fitting = {"and": "AND" in accepted, "or": "AND" in accepted, "->": arrow, "..": dots}
        options = [f"`{word}`" for word, fits in fitting.items() if fits]
        options += [spelling for name, spelling in _EXPECTED.items() if name in accepted]
        wanted = " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
    # The fault is often a misspelt keyword, which was read as a name.
    words = [token.value, *re.findall(r"\w+$", before[-40:])] if "AND" in accepted else []
    known = {*KEYWORDS, *_OPENING, *_PREFIXES, *_INFIXES, *_FUNCTIONS, "tick"}
    meant = [
        keyword
        for word in words
        if word not in known
        for keyword in get_close_matches(word.lower(), known, n=1, cutoff=0.8)
    ]
    hint = f"; did you mean {meant[0]!r}?" if meant else ""
    return error(f"expected {wanted}, not {found}{hint}", token)


def _terminal(spelling: str) -> str:
    return next(each.name for each in _parser().terminals if each.pattern.value == spelling)


def place(node: Node) -> tuple[int, int]:
    start = node if isinstance(node, Token) else node.meta
    return start.line or 1, start.column or 1


def text_of(node: Node, text: str, with_was: Sequence[Token] = ()) -> str:
    """Its part of the program's text, on one line and without comments."""
    assert isinstance(node, Tree)
    cuts = [node.meta.start_pos, *(token.start_pos for token in with_was), node.meta.end_pos]
    part = "was ".join(text[start:end] for start, end in pairwise(cuts))
    return _QUOTED_OR_BLANK.sub(lambda match: match[1] or " ", part)


def error(cause: str, node: Node) -> InputError:
    return InputError(cause, None, *place(node))


def check(limit: Limit, count: int, node: Node) -> None:
    try:
        limit.check(count)
    except LimitError as excess:
        raise LimitError(excess.cause, None, *place(node)) from None


def name_of(token: Node) -> str:
    assert isinstance(token, Token)
    line, column = place(token)
    try:
        name = unquote(token.value, column) if token.type == "QUOTED" else str(token.value)
    except InputError as fault:
        raise InputError(fault.cause, None, line, fault.column) from None
    check(limits.NAME_LENGTH, len(name), token)
    if not name.strip() or not name.isprintable():
        raise error("a name cannot be empty, or hold a character that does not print", token)
    return name
