"""From a cause-and-effect matrix to a program that its engineer can read and go on with."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lark import Token, Tree

from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt, located
from hwnet.base.variable import Variable, spell
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.formats.matrix import Cause, Matrix, Place, matrix_in
from hwnet.kinds.logic.formats.program import parse_program
from hwnet.kinds.logic.formats.syntax import NAMES, Node, name_of, syntax_tree
from hwnet.tables.records import Sheet, read_records

_WIDE_ENOUGH = "s32"
_LINE_LENGTH = 100

_QUOTED = r'"(?:[^"\\]|\\.)*"'
# An instrument's tag, such as 10-PT-101A, is a name and no subtraction.
_TAG = r"\b(?:\d+-)?[A-Z]+-\d\w*(?:-\w+)*"
_RESPELT = re.compile(rf"{_QUOTED}|(?P<tag>{_TAG})|\b(?:AND|OR|NOT|XOR)\b|[≤≥≠]|<>|[<>=!]?=")
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "=": "=="}
_TYPE = r"bool\b|[us]\d+(?:\*[\d.]+(?:[+-][\d.]+)?)?|\w+(?:=\d+)?(?:\|\w+(?:=\d+)?)+"
_TYPED = re.compile(rf"({_QUOTED}|{_TAG}|\w+)\s*:\s*({_TYPE})|{_QUOTED}")
_SURELY_A_CONDITION = re.compile(r"[<>=≤≥≠]|&&|\|\||^[!~]|\b(?:atleast|atmost|exactly) ?\(")
_OPERATOR = re.compile(r"\b(?:and|or|not|xor|since)\b|\b(?:in|for|within) [-(\d]|\w\[\d+\]", re.I)
_DURATION = re.compile(r"\b(?:for|within) [\d.]+(?:us|ms|s|min|h)\b")
_OF_NUMBERS = ("comparison", "membership", "bit")

_Line = tuple[str, Place | None]


def read_cause_effect(path: PathLike, encoding: str, sheet: Sheet) -> Logic:
    with located(path):
        lines = list(_Writer(matrix_in(read_records(path, encoding, sheet)), path).lines())
        try:
            return parse_program("".join(f"{text}\n" for text, _ in lines), "the program")
        except InputError as error:
            place = lines[(error.line or 1) - 1][1] or (None, None)
            raise type(error)(error.cause, None, *place) from None


class _Writer:
    def __init__(self, matrix: Matrix, path: PathLike) -> None:
        self.matrix, self.path = matrix, path
        self.types: dict[str, str] = {}
        self.uses: dict[str, Cause] = {}
        self.bits: set[str] = set()
        self.decimals: dict[str, int] = {}
        self.named: dict[str, Cause] = {}
        self.equalities: list[tuple[list[str], Cause]] = []
        self.conditions = [self._condition(cause) for cause in matrix.causes]

    def _condition(self, cause: Cause) -> str:
        """The cause as a program writes it, or nothing for a row that is only a remark."""
        text = _TYPED.sub(lambda match: self._declare(match, cause), cause.text)
        if text != cause.tag and cause.tag and re.match(r"[<>=≤≥≠]|!=", text):
            text = f"{spell(cause.tag)} {text}"
        if not cause.effects and not re.fullmatch(r"\w[\w.-]*", text):
            return ""
        if not text:
            raise InputError("this row has marks, but no cause", None, *cause.place)
        try:
            text, tree = _parsed(text)
        except InputError as error:
            advice = "a condition has no units, and a name that looks like one goes in quotes"
            fault = f"cannot read the cause {excerpt(cause.text)}: {error.cause}; {advice}"
            raise InputError(fault, None, *cause.place) from None
        if isinstance(tree, Token) and cause.effects:
            earlier = self.named.setdefault(text, cause)
            if earlier.remark != cause.remark:
                fault = f"{text} is another cause in line {earlier.place[0]}"
                raise InputError(f"{fault}; rename one, or join the rows", None, *cause.place)
        self._note_names(tree, cause, None)
        return text

    def _declare(self, match: re.Match[str], cause: Cause) -> str:
        if not match[1]:
            return match[0]
        self._set_type(match[1].strip('"'), match[2], cause)
        return match[1]

    def _set_type(self, name: str, kind: str, cause: Cause) -> None:
        if self.types.setdefault(name, kind) != kind:
            fault = f"{spell(name)} has two types, {self.types[name]} and {kind}"
            raise InputError(fault, None, *cause.place)

    def _note_names(self, node: Node, cause: Cause, decimals: int | None) -> None:
        """`decimals` are those of the comparison that the node is a part of."""
        if isinstance(node, Tree):
            if node.data in _OF_NUMBERS and decimals is None:
                tokens = list(node.scan_values(lambda value: isinstance(value, Token)))
                numbers = [token.partition(".")[2] for token in tokens if token.type == "NUMBER"]
                decimals = max(map(len, numbers), default=0)
                names = [name_of(token) for token in tokens if token.type in NAMES]
                if names and re.fullmatch(_TYPE, cause.type):
                    for name in names[:1] if "|" in cause.type else names:
                        self._set_type(name, cause.type, cause)
                if not numbers and not {"<", "<=", ">", ">="}.intersection(tokens):
                    self.equalities.append((names, cause))
            for child in node.children:
                self._note_names(child, cause, None if node.data == "tally" else decimals)
        elif node.type in NAMES:
            self.uses.setdefault(name := name_of(node), cause)
            if decimals is None:
                self.bits.add(name)
            else:
                self.decimals[name] = max(decimals, self.decimals.get(name, 0))

    def lines(self) -> Iterator[_Line]:
        matrix = self.matrix
        if not any(cause.effects for cause in matrix.causes):
            raise InputError("no cell has a mark; write X where a cause trips an effect")
        yield from ((f"# {title}", None) for title in matrix.titles)
        yield from [("", None)] if matrix.titles else ()
        if any(map(_DURATION.search, self.conditions)):
            yield "tick 1ms", None
        yield from self._inputs()
        yield "", None
        for name, remark, place in matrix.effects:
            yield _remarked(f"output {spell(name)}", remark), place
        yield "", None
        for cause, condition in zip(matrix.causes, self.conditions, strict=True):
            if cause.effects:
                yield from ((line, cause.place) for line in _rule(condition, cause))
            elif cause.text or cause.remark:
                yield f"# {'; '.join(filter(None, [cause.text, cause.remark]))}", None
        tripped = {name for cause in matrix.causes for name in cause.effects}
        for name, _, place in matrix.effects:
            if name not in tripped:
                warn(f"{self.path}:{place[0]}:{place[1]}: no cause trips {spell(name)}")
                yield f"false -> {spell(name)}  # no cause trips it", place

    def _inputs(self) -> Iterator[_Line]:
        """An effect that is also a cause passes its trips on."""
        for names, cause in self.equalities:
            if names and not self.bits.union(self.types).intersection(names):
                example = f"{spell(names[0])}:u12 or {spell(names[0])}:idle|run"
                fault = f"say whether these are numbers or words, as in {example}"
                raise InputError(fault, None, *cause.place)
        others = {effect.name for effect in self.matrix.effects}
        for name, kind in self.types.items():
            with suppress(InputError):
                others |= set(Variable.of_type(name, kind).words) - self.bits - set(self.types)
        for name, cause in self.uses.items():
            if name in others:
                continue
            kind, remark = self.types.get(name, ""), ""
            if not kind and name not in self.bits:
                if decimals := self.decimals[name]:
                    raise InputError(
                        f"{spell(name)} is compared with a decimal, so give its signal's width "
                        f"and scale, as in {spell(name)}:u12*0.{'1':0>{decimals}}",
                        None,
                        *cause.place,
                    )
                kind, remark = _WIDE_ENOUGH, "the matrix gives no type; write that of the signal"
                warn(
                    f"{self.path}:{cause.place[0]}: {spell(name)} has no type, and is taken as "
                    f"{kind}; give the signal's in the cause, as in {spell(name)}:u12 > 100"
                )
            declared = f"input {spell(name)}: {kind}" if kind else f"input {spell(name)}"
            yield _remarked(declared, remark), cause.place


def _parsed(text: str) -> tuple[str, Node]:
    """Prose such as `Pump not running` is a name, as it is no condition and has no sign of one."""
    bare = re.sub(_QUOTED, "q", text)
    is_sure = _SURELY_A_CONDITION.search(bare) or bare == "q" != text
    if is_sure or _OPERATOR.search(bare):
        try:
            return _condition_in(text, bare)
        except InputError:
            if is_sure or "_" in bare:
                raise
    return _condition_in(spell(text), "")


def _condition_in(text: str, bare: str) -> tuple[str, Node]:
    if "#" in bare or "->" in bare:
        raise InputError("a condition holds neither # nor ->")
    if "(" not in bare and '"' not in text:
        text = re.sub(r"(?<=\d),(?=\d)(?!\d{3}\b)", ".", text)
    text = _RESPELT.sub(_respelt, text)
    (claim,) = syntax_tree(f"never {text}").children
    assert isinstance(claim, Tree)
    return text, claim.children[1]


def _respelt(match: re.Match[str]) -> str:
    if match["tag"]:
        return spell(match[0])
    return match[0].lower() if match[0].isalpha() else _SIGNS.get(match[0], match[0])


def _rule(condition: str, cause: Cause) -> list[str]:
    first, *others = map(spell, cause.effects)
    lines = [f"{condition} -> {first}"]
    for name in others:
        if len(lines[-1]) + len(name) + 3 <= _LINE_LENGTH:
            lines[-1] += f", {name}"
        else:
            lines[-1:] = f"{lines[-1]},", f"    {name}"
    return [_remarked(lines[0], cause.remark), *lines[1:]]


def _remarked(statement: str, remark: str) -> str:
    return f"{statement}  # {remark}" if remark else statement
