"""MyHDL's expressions in Verilog, with the values that Python gives them.

Python's numbers have no width. So braces keep each operation from its neighbours' widths, and a sum
gets a bit for its carry.
"""

import ast
from collections.abc import Mapping
from typing import NamedTuple

_BITWISE = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class Outside(Exception):
    def __init__(self, node: ast.AST | SyntaxError, cause: str = "") -> None:
        self.line = getattr(node, "lineno", None) or 1
        self.cause = cause or "hwnet runs and proves only the kind of MyHDL that it writes"


class Value(NamedTuple):
    verilog: str
    bits: int
    """It is never negative, and below 2**bits."""
    is_sized: bool = False
    """Whether MyHDL knows that width too, as `concat` and `~` need."""
    words: int = 0
    """The length of a memory."""


def value_of(node: ast.expr, names: Mapping[str, Value]) -> Value:
    def of(operand: ast.expr) -> Value:
        return value_of(operand, names)

    match node:
        case ast.Name(name) if name in names and not names[name].words:
            return names[name]
        case ast.Subscript(ast.Name(name), index) if name in names:
            word = names[name]
            if word.words:
                return Value(f"{word.verilog}[{of(index).verilog}]", word.bits)
            match index:
                case ast.Constant(int(bit)) if bit < word.bits > 1:
                    return Value(f"{word.verilog}[{bit:d}]", 1, True)
                case ast.Slice(ast.Constant(int(end)), ast.Constant(int(low)), None):
                    if low + 1 < end <= word.bits:
                        return Value(f"{word.verilog}[{end - 1}:{low:d}]", end - low, True)
        case ast.UnaryOp(ast.Not(), operand):
            return Value(f"(!{of(operand).verilog})", 1, True)
        case ast.UnaryOp(ast.Invert(), operand):
            if (word := of(operand)).is_sized and word.bits > 1:
                return Value(f"{{~{word.verilog}}}", word.bits)
        case ast.BoolOp(operator, operands):
            parts, joint = list(map(of, operands)), " && " if type(operator) is ast.And else " || "
            if all(part.bits == 1 for part in parts):
                text = joint.join(part.verilog for part in parts)
                return Value(f"({text})", 1, all(part.is_sized for part in parts))
        case ast.BinOp(left, ast.Add(), right):
            a, b = of(left), of(right)
            return Value(
                f"{{{{1'b0, {a.verilog}}} + {{1'b0, {b.verilog}}}}}", max(a.bits, b.bits) + 1
            )
        case ast.BinOp(left, operator, right) if sign := _BITWISE.get(type(operator)):
            a, b = of(left), of(right)
            bits = min(a.bits, b.bits) if sign == "&" else max(a.bits, b.bits)
            return Value(f"{{{a.verilog} {sign} {b.verilog}}}", bits)
        case ast.Compare(left, [relation], [right]) if sign := _RELATIONS.get(type(relation)):
            return Value(f"({of(left).verilog} {sign} {of(right).verilog})", 1, True)
        case ast.IfExp(condition, then, otherwise):
            a, b = of(then), of(otherwise)
            text = f"{{{of(condition).verilog} ? {a.verilog} : {b.verilog}}}"
            return Value(text, max(a.bits, b.bits))
        case ast.Call(ast.Name("concat"), [_, _, *_] as operands, []):
            parts = list(map(of, operands))
            if all(part.is_sized for part in parts):
                text = ", ".join(part.verilog for part in parts)
                return Value(f"{{{text}}}", sum(part.bits for part in parts), True)
    return constant(node)


def constant(node: ast.expr) -> Value:
    match node:
        case ast.Constant(int(number)):
            bits = max(1, number.bit_length())
            return Value(f"{bits}'h{number:x}", bits, isinstance(number, bool))
        case ast.Subscript(
            ast.Call(ast.Name("intbv"), [ast.Constant(int(number))], []),
            ast.Slice(ast.Constant(int(bits)), None, None),
        ) if number.bit_length() <= bits > 1:
            return Value(f"{bits}'h{number:x}", bits, True)
    raise Outside(node)
