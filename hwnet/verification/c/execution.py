"""Executing a C function on all inputs at once. It has no loops, calls or pointers of its own."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from pycparser import c_ast

from hwnet.base.signature import Type
from hwnet.verification.c.integers import (
    BYTE,
    TYPES,
    Integers,
    Value,
    common_type,
    literal,
    truth,
)
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, value_of
from hwnet.verification.proof.limits import Deadline, Inconclusive


@dataclass
class Variable:
    value: Value
    is_set: int
    """A literal."""
    is_const: bool = False

    @classmethod
    def unset(cls, kind: Type, is_const: bool = False) -> Self:
        return cls(Value([FALSE], kind), FALSE, is_const)


def bytes_of(bits: Word, is_const: bool) -> list[Variable]:
    starts = range(0, len(bits), 8)
    return [Variable(Value([*bits[at : at + 8], FALSE], BYTE), TRUE, is_const) for at in starts]


def unsupported(node: c_ast.Node) -> Inconclusive:
    return Inconclusive(f"{type(node).__name__} is not supported in this form")


class Execution:
    """`arrays` are what the parameters point to, by names such as `out` or `state->bits`."""

    def __init__(
        self, graph: Graph, deadline: Deadline, arrays: Mapping[str, Sequence[Variable]]
    ) -> None:
        self.graph, self._deadline, self._arrays = graph, deadline, arrays
        self.hazards: dict[int, str] = {}
        """Literals that must never be true, each with what happens if it is."""
        self.words: list[Word] = []
        """The values of the variables, as hints."""
        self._integers, self._locals = Integers(graph, self._hazard), dict[str, Variable]()
        self._parameters = {name.partition("->")[0] for name in arrays}
        self._reached, self._returned, self._answered, self._place = TRUE, FALSE, FALSE, ""

    def run(self, body: c_ast.Node) -> None:
        try:
            self._statement(body)
        except Inconclusive as error:
            raise Inconclusive(f"{self._place}: {error}") from None

    def final(self, array: str) -> Word:
        for index, byte in enumerate(self._arrays[array]):
            self.hazards.setdefault(byte.is_set ^ 1, f"{array}[{index}] is not written")
        return [bit for byte in self._arrays[array] for bit in byte.value.extended(8)]

    @property
    def _running(self) -> int:
        return self.graph.and_(self._reached, self._returned ^ 1)

    def _hazard(self, happens: int, what: str) -> None:
        if happens != FALSE:
            happens = self.graph.and_(self._running, happens)
            self.hazards.setdefault(happens, f"{self._place}: {what}")

    @contextmanager
    def _only_if(self, condition: int) -> Iterator[None]:
        outer, self._reached = self._reached, self.graph.and_(self._reached, condition)
        yield
        self._reached = outer

    def _statement(self, node: c_ast.Node | None) -> None:
        self._deadline.check()
        if node is not None and node.coord:
            self._place = f"{node.coord.file}:{node.coord.line}"
        match node:
            case None | c_ast.EmptyStatement():
                pass
            case c_ast.Compound():
                outer = self._locals
                self._locals = dict(outer)
                for item in node.block_items or ():
                    self._statement(item)
                self._locals = outer
            case c_ast.Decl(storage=[], funcspec=[], align=[]):
                self._declare(node)
            case c_ast.Assignment():
                value = self._value(node.rvalue)
                if node.op != "=":
                    value = self._integers.binary(node.op[:-1], self._value(node.lvalue), value)
                self._assign(node.lvalue, value)
            case c_ast.If():
                holds = self._integers.is_true(self._value(node.cond))
                for condition, branch in ((holds, node.iftrue), (holds ^ 1, node.iffalse)):
                    with self._only_if(condition):
                        self._statement(branch)
            case c_ast.Return(expr=None):
                self._returned = self.graph.or_(self._returned, self._reached)
            case c_ast.Cast(expr=c_ast.ID(name=name)) if _type_name(node.to_type.type) == "void":
                if name not in self._parameters:
                    self._value(node.expr)
            case _:
                raise unsupported(node)

    def _declare(self, node: c_ast.Decl) -> None:
        if any(node.name in taken for taken in (self._locals, self._parameters, TYPES)):
            raise Inconclusive(f"{node.name} is declared twice")
        kind = _type(node.type)
        variable = self._locals[node.name] = Variable.unset(kind, "const" in node.quals)
        if node.init is not None:
            variable.value = self._integers.converted(self._value(node.init), kind)
            variable.is_set = TRUE
            self.words.append(variable.value.bits[:-1])

    def _assign(self, target: c_ast.Node, value: Value) -> None:
        variable, running = self._variable(target), self._running
        if variable.is_const:
            raise Inconclusive("a constant is assigned to")
        value = self._integers.converted(value, variable.value.type)
        variable.value = self._integers.chosen(running, value, variable.value)
        variable.is_set = self.graph.or_(variable.is_set, running)
        if _array_name(target) == "out":
            self._answered = self.graph.or_(self._answered, running)

    def _variable(self, node: c_ast.Node) -> Variable:
        if isinstance(node, c_ast.ID):
            if node.name not in self._locals:
                raise Inconclusive(f"{node.name} is not an integer variable of the function")
            return self._locals[node.name]
        if (name := _array_name(node)) not in self._arrays:
            raise unsupported(node)
        assert isinstance(node, c_ast.ArrayRef)
        bits = self._value(node.subscript).bits
        index = value_of(bits)
        if index is None or bits[-1] == TRUE or index >= len(self._arrays[name]):
            raise Inconclusive(f"an index of {name} is not a constant inside it")
        return self._arrays[name][index]

    def _value(self, node: c_ast.Node) -> Value:
        """No expression has an effect, so the order in which C evaluates them does not matter."""
        integers = self._integers
        match node:
            case c_ast.ID() | c_ast.ArrayRef():
                variable = self._variable(node)
                self._hazard(variable.is_set ^ 1, "a value is read before it is written")
                if self._answered and _array_name(node) == "in":
                    self._hazard(
                        self._answered, "in is read after out, which may be it, is written"
                    )
                return variable.value
            case c_ast.Constant():
                return literal(node.value)
            case c_ast.BinaryOp():
                return self._chain(node)
            case c_ast.UnaryOp():
                return integers.unary(node.op, self._value(node.expr))
            case c_ast.Cast():
                return integers.converted(self._value(node.expr), _type(node.to_type.type))
            case c_ast.TernaryOp():
                holds = integers.is_true(self._value(node.cond))
                with self._only_if(holds):
                    then = self._value(node.iftrue)
                with self._only_if(holds ^ 1):
                    otherwise = self._value(node.iffalse)
                kind = common_type(then.type, otherwise.type)
                return integers.chosen(
                    holds, *(integers.converted(x, kind) for x in (then, otherwise))
                )
        raise unsupported(node)

    def _chain(self, node: c_ast.Node) -> Value:
        """Without recursion to the left, where thousands of terms nest."""
        integers, steps = self._integers, []
        while isinstance(node, c_ast.BinaryOp):
            steps.append((node.op, node.right))
            node = node.left
        value = self._value(node)
        for operator, right in reversed(steps):
            if operator in ("&&", "||"):
                flip = operator == "||"
                undecided = integers.is_true(value) ^ flip
                with self._only_if(undecided):
                    second = integers.is_true(self._value(right)) ^ flip
                value = truth(self.graph.and_(undecided, second) ^ flip)
            else:
                value = integers.binary(operator, value, self._value(right))
        return value


def _array_name(node: c_ast.Node) -> str:
    match node:
        case c_ast.ArrayRef(name=c_ast.ID(name=name)):
            return str(name)
        case c_ast.ArrayRef(name=c_ast.StructRef(name=c_ast.ID(name=name)) as member):
            return f"{name}{member.type}{member.field.name}"
    return ""


def _type_name(node: c_ast.Node) -> str:
    match node:
        case c_ast.TypeDecl(type=c_ast.IdentifierType(names=names), quals=[] | ["const"]):
            return " ".join(names)
    raise Inconclusive("only plain integer types are supported")


def _type(node: c_ast.Node) -> Type:
    if (name := _type_name(node)) not in TYPES:
        raise Inconclusive(f"the type {name} is not supported")
    return TYPES[name]
