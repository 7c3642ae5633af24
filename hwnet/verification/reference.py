"""A source as plain Verilog for people to read: one block of statements, with no optimisation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from hwnet.base.identifiers import Namespace, comment_text, port_names
from hwnet.base.limits import Limit
from hwnet.base.ports import wire_ports
from hwnet.base.signature import Field, Signature, Type, placed

_WORK = Limit(20_000_000, "characters in the unrolled reference model of --emit sby")
_WIDEST_PLAIN_NUMBER = 32


class Reference:
    """A module with the ports of a `comb` core. Each output is 0 until a statement sets it."""

    def __init__(self, inputs: Sequence[Field], outputs: Sequence[Field]) -> None:
        wanted = [field.port or field.name for field in (*inputs, *outputs)]
        distinct = list(dict.fromkeys(wanted))
        legal = dict(zip(distinct, port_names(distinct), strict=True))
        ports = [legal[name] for name in wanted]
        self.signature = Signature(placed(inputs, ports), placed(outputs, ports[len(inputs) :]))
        self._ports = {port.name: port for port in wire_ports(self.signature)}
        self._names, self._passes = Namespace(ports), [1]
        self._declarations: list[str] = []
        self._statements: list[str] = []
        self.work = 0
        """The characters that a simulator goes through for one query."""
        for port in self._ports.values():
            if port.direction == "output":
                self.say(f"{port.name} = 0;")

    @cached_property
    def inputs(self) -> list[str]:
        """For each field, a wire of its type."""
        names = []
        for field in self.signature.inputs:
            name = place = self._place(field)
            if field.signed or place != field.port:
                name = self._names.claim(field.name)
                self._declarations.append(f"wire {_range(field.type)}{name} = {place};")
            names.append(name)
        return names

    @cached_property
    def outputs(self) -> list[str]:
        """For each field, its bits."""
        return [*map(self._place, self.signature.outputs)]

    def name(self, wanted: str) -> str:
        return self._names.claim(wanted)

    def variable(self, wanted: str, kind: Type) -> str:
        name = self.name(wanted)
        self._declarations.append(f"reg {_range(kind)}{name};")
        return name

    def function(self, wanted: str, kind: Type, formula: str) -> str:
        """Of `a` and `b`, which have the type of its result."""
        name = self.name(wanted)
        self._declarations += (
            f"function {_range(kind)}{name}(input {_range(kind)}a, b);",
            f"    {name} = {formula};",
            "endfunction",
        )
        return name

    def say(self, statement: str) -> None:
        self.work += len(statement) * self._passes[-1]
        _WORK.check(self.work)
        self._statements.append("    " * len(self._passes) + statement)

    def remark(self, words: str, quoted: str | None = None) -> None:
        """`words` are hwnet's own. Only `quoted` may be a user's text."""
        text = words if quoted is None else f"{words}: {comment_text(quoted)}"
        text = re.sub(r"(?<![/(])\\u002a(?![/)])", "*", text)  # a lone one is harmless
        self._statements.append("    " * len(self._passes) + f"// {text}")

    def when(self, condition: str, statements: Sequence[str]) -> None:
        block = statements[0] if len(statements) == 1 else f"begin {' '.join(statements)} end"
        self.say(f"if ({condition}) {block}")

    @contextmanager
    def repeated(self, passes: int) -> Iterator[None]:
        if passes < 2:
            yield
            return
        counter = self.name("round")
        self._declarations.append(f"integer {counter};")
        self.say(f"for ({counter} = 0; {counter} < {passes}; {counter} = {counter} + 1) begin")
        self._passes.append(self._passes[-1] * passes)
        yield
        self._passes.pop()
        self.say("end")

    @contextmanager
    def only_formal(self) -> Iterator[None]:
        """For assertions, which plain Verilog lacks."""
        self._statements.append("`ifdef FORMAL")
        yield
        self._statements.append("`endif")

    def text(self, module: str) -> str:
        kinds = {"input": "input  wire", "output": "output reg "}
        ports = (
            f"    {kinds[x.direction]} {_range(Type(x.width))}{x.name}"
            for x in self._ports.values()
        )
        # A block that reads no input would never run under `@*`.
        read = vars(self).get("inputs") or [field.port for field in self.signature.inputs]
        lines = [
            "// The source of the core, statement by statement, for a reviewer to read beside it.",
            "// hwnet wrote this without its compiler. It is not meant for synthesis.",
            "",
            f"module {module} (",
            ",\n".join(ports),
            ");",
            "",
            *self._declarations,
            "",
            f"always @({', '.join(dict.fromkeys(read))}) begin",
            *self._statements,
            "end",
            "",
            "endmodule\n",
        ]
        return "\n".join(lines).replace("\n\n\n", "\n\n")

    def _place(self, field: Field) -> str:
        if field.width == self._ports[field.port].width:
            return field.port
        high = f"{field.lsb + field.width - 1}:" if field.width > 1 else ""
        return f"{field.port}[{high}{field.lsb}]"


def _range(kind: Type) -> str:
    if kind.signed:
        return f"signed [{kind.width - 1}:0] "
    return f"[{kind.width - 1}:0] " if kind.width > 1 else ""


def number(value: int, width: int) -> str:
    """A signed constant that makes its expression at least so wide."""
    if width <= _WIDEST_PLAIN_NUMBER and value > -(2 ** (_WIDEST_PLAIN_NUMBER - 1)):
        return str(value)
    return f"{'-' if value < 0 else ''}{width + 1}'sd{abs(value)}"


def between(value: str, low: int | None, high: int | None, reach: tuple[int, int]) -> str:
    """`reach` has the least and the greatest that the value can be. None is an open end."""
    least, most = reach
    low, high = least if low is None else max(low, least), most if high is None else min(high, most)
    width = Type.holding(min(least, -1), most).width
    if low > high:
        return any_of([])
    if low == high:
        return f"{value} == {number(low, width)}"
    ends = {f"{value} >= {number(low, width)}": low > least}
    ends[f"{value} <= {number(high, width)}"] = high < most
    return all_of(end for end, matters in ends.items() if matters)


def all_of(conditions: Iterable[str]) -> str:
    return _joined("&&", [x for x in conditions if x != "1'b1"] or ["1'b1"])


def any_of(conditions: Iterable[str]) -> str:
    return _joined("||", [*conditions] or ["1'b0"])


def _joined(operator: str, conditions: Sequence[str]) -> str:
    if len(conditions) == 1:
        return conditions[0]
    other = "||" if operator == "&&" else "&&"
    return f" {operator} ".join(f"({x})" if other in x else x for x in conditions)
