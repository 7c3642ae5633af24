"""The VHDL that a proof accepts, as a grammar. Whatever it does not parse is a doubt.

It has no delays, variables, functions, attributes or values other than 0 and 1, and only clocked
processes, so no sensitivity list can be incomplete. GHDL checks the types.
"""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from hwnet.base.identifiers import vhdl_name

_GRAMMAR = r"""
file: (_context | entity | architecture)*
_context: "library" ("ieee" | "work") ";"
    | "use" "ieee" "." ("std_logic_1164" | "numeric_std") "." "all" ";"

entity: "entity" NAME "is" "port" "(" port (";" port)* ")" ";" "end" "entity"? _end
port: names ":" DIRECTION _type
names: NAME ("," NAME)*
_type: NAME ("(" NUMBER "downto" NUMBER ")")?
_end: _label? ";"
_label: NAME

architecture: "architecture" NAME "of" NAME "is" _declaration* "begin" _concurrent* _done
_done: "end" "architecture"? _end
_declaration: data | array
data: ("signal" | "constant") names ":" _type (":=" (expression | aggregate))? ";"
array: "type" NAME "is" "array" "(" NUMBER ("to" | "downto") NUMBER ")" "of" _type ";"
aggregate: "(" "others" "=>" _word ")" | "(" _word ("," _word)+ ")"
_word: expression | aggregate

_concurrent: conditional | process | instance
conditional: use "<=" (_word "when" expression "else")* _word ";"
instance: NAME ":" "entity" "work" "." NAME "port" "map" "(" pin ("," pin)* ")" ";"
pin: NAME "=>" NAME
process: (NAME ":")? "process" "(" names ")" "is"? "begin" _clocked "end" "process" _end
_clocked: "if" (reset _statement* "elsif")? _edge _statement* "end" "if" ";"
reset: ("(" NAME "=" BITS ")" | NAME "=" BITS) "then"
_edge: "rising_edge" "(" "clk" ")" "then"
_statement: assignment | branch
assignment: use "<=" _word ";"
branch: "if" _case ("elsif" _case)* ("else" _statement*)? "end" "if" ";"
_case: expression "then" _statement*

?expression: _factor ((_OPERATOR | "<=") _factor)*
_factor: "not"? (use | qualified | BITS | NUMBER | "(" expression ")")
use: NAME ("(" expression (("," | "downto") expression)? ")")*
qualified: _QUALIFIER expression ")"

_OPERATOR.1: /(n?and|n?or|xn?or)\b|[&+*]|-(?!-)|\/=|>=?|<(?!=)|=(?!>)/
_QUALIFIER.2: /(unsigned|std_logic_vector)'\(/
BITS.2: /'[01]'|"[01]+"|x"[0-9a-f]+"/
DIRECTION.1: /(in|out)\b/
NUMBER: /[0-9]+/
NAME: /[a-z][a-z0-9_]*|\\\w+\\/
%ignore /[ \t\r\n]+|--[^\n\r\v\f]*/
"""
_LIBRARY = {"unsigned", "std_logic_vector", "to_unsigned", "to_integer", "resize"}
_TYPES = {"std_logic", "std_logic_vector", "unsigned"}
_CLOCK, _LATE_CLOCK = ("input", 1, False), "a clock must be the input clk itself"
_ORDER = re.compile(
    r"--[-\s]*(pragma|synopsys|synthesis|cadence|xilinx|altera|rtl_synthesis|psl)\b"
)


class Declared(NamedTuple):
    direction: str
    width: int
    is_vector: bool


class Outside(Exception):
    """The arguments are a line and a cause."""


def folded(text: str) -> str:
    """In lower case, which VHDL ignores everywhere but in an extended identifier."""
    return re.sub(r"(\\\w+\\)|[A-Z]+", lambda found: found[1] or found[0].lower(), text)


def key(name: str) -> str:
    """A module's or a port's name, as it stands in folded text."""
    return folded(vhdl_name(name))


def parsed(text: str, start: str = "file") -> Tree[Token]:
    """The text must be folded."""
    for comment in re.finditer(r"--[^\n\r\v\f]*", text):
        if _ORDER.match(comment[0]):
            line = text.count("\n", 0, comment.start()) + 1
            raise Outside(line, "this comment is an order that only synthesis obeys")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        word = re.match(r"\w+|\S*", text[error.pos_in_stream or 0 :])
        raise Outside(
            error.line, f"a proof does not cover `{word and word[0][:40]}` here"
        ) from None


def ports_of(entity: Tree[Token]) -> dict[str, Declared]:
    ports: dict[str, Declared] = {}
    for port in entity.find_data("port"):
        direction, _, *bounds = _tokens(port)
        width = int(bounds[0]) - int(bounds[1]) + 1 if bounds else 1
        ports |= dict.fromkeys(_names(port), Declared(f"{direction}put", width, bool(bounds)))
    return ports


def check_architecture(
    architecture: Tree[Token], entity: Tree[Token], clocked: Container[str]
) -> None:
    """What a grammar cannot say. `clocked` are the entities with a process in or below them.

    A clock that passes through a signal comes late in simulation, and not in synthesis.
    """
    ports = ports_of(entity)
    declarations = [x for x in architecture.children if isinstance(x, Tree)]
    known = {*ports, *_LIBRARY, *(n for x in declarations if x.data == "data" for n in _names(x))}
    types = _TYPES | {_tokens(x)[0] for x in declarations if x.data == "array"}
    for node in (*entity.iter_subtrees(), *architecture.iter_subtrees()):
        tokens = _tokens(node)
        if node.data in ("port", "data", "array"):
            kind = tokens[{"port": 1, "data": 0, "array": 3}[str(node.data)]]
            _require(kind in types, kind, f"a proof does not cover the type `{kind}`")
        if node.data == "port" and len(tokens) > 2:
            _require(tokens[-1] == "0", tokens[-1], "a port's lowest bit must be bit 0")
        elif node.data == "use":
            _require(tokens[0] in known, tokens[0], f"a proof does not cover `{tokens[0]}`")
        elif node.data == "instance" and tokens[1] in clocked:
            pins = [_tokens(pin) for pin in node.find_data("pin")]
            is_direct = ["clk", "clk"] in pins and ports.get("clk") == _CLOCK
            _require(is_direct, tokens[0], _LATE_CLOCK)
        elif node.data == "process":
            _check_process(node, ports)


def _check_process(process: Tree[Token], ports: dict[str, Declared]) -> None:
    listed = list(_names(process))
    resets = [_tokens(reset)[0] for reset in process.find_data("reset")]
    _require(ports.get("clk") == _CLOCK, listed[0], _LATE_CLOCK)
    cause = "the sensitivity list must be the clock and any asynchronous reset"
    _require(set(listed) == {"clk", *resets}, listed[0], cause)


def _require(holds: bool, place: Token, cause: str) -> None:
    if not holds:
        raise Outside(place.line, cause)


def _tokens(node: Tree[Token]) -> list[Token]:
    return [child for child in node.children if isinstance(child, Token)]


def _names(node: Tree[Token]) -> Iterator[Token]:
    for child in node.children:
        if isinstance(child, Tree) and child.data == "names":
            yield from _tokens(child)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["file", "entity"])
