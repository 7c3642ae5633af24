"""From the statements of a `.logic` file to a program."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from lark import Token, Tree

from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.base.files import PathLike
from hwnet.base.names import located
from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import Not, horizon
from hwnet.kinds.logic.definition.function import word_assumption
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.definition.strata import LoopError
from hwnet.kinds.logic.formats import slips
from hwnet.kinds.logic.formats.conditions import Scope, one_of
from hwnet.kinds.logic.formats.durations import seconds_of
from hwnet.kinds.logic.formats.syntax import (
    NAMES,
    Node,
    check,
    error,
    name_of,
    place,
    syntax_tree,
    text_of,
)

_MOST_WARNINGS = 10


def parse_program(text: str, path: PathLike) -> Logic:
    """`text` has plain line ends and composed accents."""
    with located(path):
        reader = _Reader(text)
        program, comparisons = reader.program(), reader.scope.comparisons
        slips.refuse_ambiguous_bits(reader.input_lists, comparisons)
        idle = slips.idle_comparisons(program, comparisons)
        slips.refuse_undeclared_loops(program, reader.recursive, reader.with_was)
        slips.refuse_unread_conclusions(program, reader.concluded)
    for node, remark in idle[:_MOST_WARNINGS]:
        warn("{}:{}:{}: {}".format(path, *place(node), remark))
    return program


def parse_stored_program(text: str, path: PathLike) -> Logic:
    """That of a build folder. Its slips are not refused, as its core was built from it."""
    with located(path):
        return _Reader(text).program()


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.inputs: dict[str, Variable] = {}
        self.input_bits = 0
        self.input_lists: list[list[Variable]] = []
        self.recursive: dict[str, Node] = {}
        self.declared: dict[str, Node] = {}
        self.concluded: dict[str, Node] = {}
        self.labels: dict[str, Node] = {}
        self.asynchronous: list[str] = []
        self.bodies: dict[int, Tree[Token]] = {}
        self.scope = Scope(self.inputs, self.concluded)

    def program(self) -> Logic:
        statements: list[tuple[Node | None, Tree[Token]]] = []
        constants: list[Tree[Token]] = []
        for node in syntax_tree(self.text).children:
            match node:
                case Tree(data="inputs" | "outputs"):
                    self._declare(node)
                case Tree(data="recursive", children=names):
                    self.recursive |= {name_of(token): token for token in names}
                case Tree(data="tick", children=[Token() as duration]):
                    self._set_tick(duration)
                case Tree(data="constants"):
                    constants += (each for each in node.children if isinstance(each, Tree))
                case Tree(data="labelled", children=[label, Tree() as body]):
                    statements.append((label, body))
                case Tree():
                    statements.append((None, node))
        outputs = [name for name in self.declared if name not in self.inputs]
        if not self.inputs:
            raise InputError(
                "there is no input; declare some, as in `input door, level: u8`", line=1
            )
        self._define(constants)
        for _, body in statements:
            for token in body.children[1:] if body.data == "rule" else ():
                if (name := name_of(token)) in self.inputs or name in self.scope.constants:
                    role = "an input" if name in self.inputs else "a constant"
                    raise error(f"{name!r} is {role}, so no rule can conclude it", token)
                self.concluded.setdefault(name, token)
        for name in outputs:
            if name not in self.concluded:
                hint = did_you_mean(name, [n for n in self.concluded if n not in self.declared])
                raise error(f"no rule concludes the output {name!r}{hint}", self.declared[name])

        found: dict[str, list[Statement]] = {"rule": [], "property": [], "assume": []}
        for variable in (v for v in self.inputs.values() if v.has_spare_codes):
            has_word, text = one_of(variable, variable.codes.values()), word_assumption(variable)
            start = place(self.declared[variable.name])
            found["assume"].append(Statement(has_word, (), None, text, *start, is_implied=True))
        for heading, body in statements:
            claim = "assume" if body.children[0] == "assume" else "property"
            found["rule" if body.data == "rule" else claim].append(self._statement(heading, body))
        if not outputs and not found["property"]:
            raise InputError("there is no output; declare one, as in `output valve`", line=1)
        try:
            program = Logic(
                tuple(self.inputs.values()),
                tuple(map(Variable, outputs)),
                tuple(found["rule"]),
                tuple(found["property"]),
                tuple(found["assume"]),
                self.text,
                self.scope.tick,
                tuple(self.asynchronous),
            )
        except LoopError as loop:
            cure = f"to read the step before, write `{self.with_was(loop.rule, loop.names)}`"
            raise InputError(f"{loop.cause}; {cure}", None, loop.line, loop.column) from None
        state_bits = 0
        for operator, statement in program.operators.items():
            program.spellings[operator] = text_of(self.scope.written[operator], self.text)
            state_bits += horizon(operator).bit_length()
            limits.STATE_BITS.check(state_bits, line=statement.line)
        return program

    def with_was(self, rule: Statement, names: Collection[str]) -> str:
        """The rule, as it would read these names a step late."""
        body = self.bodies[rule.line]
        tokens = [token for token in _present_names(body.children[0]) if name_of(token) in names]
        return text_of(body, self.text, tokens)

    def _set_tick(self, duration: Token) -> None:
        if self.scope.tick:
            raise error("a program has one `tick`, and this is a second", duration)
        self.scope.tick = seconds_of(duration)
        if not self.scope.tick:
            raise error(
                "a tick is a duration above 0, in us, ms, s, min or h: `tick 1ms`", duration
            )

    def _define(self, constants: list[Tree[Token]]) -> None:
        names = [_first_use(c.children[0], self.declared, "is declared already") for c in constants]
        waiting = set(names)
        for name, constant in zip(names, constants, strict=True):
            value = constant.children[1]
            for token in _present_names(value):
                if name_of(token) in waiting:
                    raise error(f"define the constant {name_of(token)!r} before this one", token)
            self.scope.define(name, value)
            waiting.remove(name)

    def _declare(self, declaration: Tree[Token]) -> None:
        self.input_lists.append([])
        for entry in declaration.children:
            assert isinstance(entry, Tree)
            token, *typed = entry.children
            name = _first_use(token, self.declared, "is declared already")
            if declaration.data == "outputs" and typed:
                raise error("an output is one bit, and has no type", typed[0])
            if declaration.data == "inputs":
                types = [word for word in typed if str(word).lower() != "async"]
                if types[1:]:
                    raise error(f"expected `,` or the end of the line, not '{types[1]}'", types[1])
                try:
                    variable = Variable.of_type(name, str(types[0])) if types else Variable(name)
                except InputError as fault:
                    raise error(fault.cause, types[0]) from None
                if any("|" in word and f'"{word}"' not in str(types[0]) for word in variable.words):
                    raise error("give every word a code, as in DE=1|EU=2, or give none", types[0])
                if types != typed:
                    if not variable.is_bit:
                        raise error(
                            f"only a bit can be `async`, as the bits of a {variable.type} would "
                            "arrive at different steps; bring it into the core's clock domain",
                            token,
                        )
                    self.asynchronous.append(name)
                self.inputs[name] = replace(variable, line=place(token)[0])
                # `bool` says that a bit is meant, as `u1` does.
                says_bit = bool(types) and variable.notation == "bit"
                self.input_lists[-1].append(Variable.of_type(name, "u1") if says_bit else variable)
                self.input_bits += variable.width
                check(limits.INPUT_BITS, self.input_bits, token)

    def _statement(self, label: Node | None, body: Tree[Token]) -> Statement:
        name = None if label is None else _first_use(label, self.labels, "is a label already")
        if label is not None and re.fullmatch(r"line [0-9]+", name or ""):
            raise error("labels like this are kept for statements without one", label)
        first, *rest = body.children
        if body.data == "rule":
            condition = self.scope.condition(first)
            conclusions = tuple(dict.fromkeys(map(name_of, rest)))
        else:
            condition, conclusions = self.scope.condition(rest[0]), ()
            condition = Not(condition) if first == "never" else condition
        text = text_of(body, self.text)
        self.bodies[place(label or body)[0]] = body
        return Statement(condition, conclusions, name, text, *place(label or body))


def _present_names(node: Node) -> Iterator[Token]:
    """Those that no `was` stands above, in the order of the text."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Token):
            if node.type in NAMES:
                yield node
        elif (node.data, node.children[0]) != ("past", "was"):
            waiting += reversed(node.children)


def _first_use(token: Node, earlier: dict[str, Node], fault: str) -> str:
    name = name_of(token)
    if name in earlier:
        raise error(f"{name!r} {fault}, in line {place(earlier[name])[0]}", token)
    earlier[name] = token
    return name
