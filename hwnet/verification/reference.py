"""A source as plain Verilog for people to read: one block of statements, with no optimisation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from hwnet.base.identifiers import Namespace, comment_text, port_names
from hwnet.base.limits import Limit
from hwnet.base.ports import Port, names_beside_steps, wire_ports
from hwnet.base.signature import Field, Signature, Type, placed

_WORK = Limit(20_000_000, "characters in the unrolled reference model of --emit sby")
_WIDEST_PLAIN_NUMBER = 32


class Hint(NamedTuple):
    """A model's register is `value`, in which {0} is the core's at `place`. The job checks that."""

    register: str
    width: int
    place: int
    value: str


class Reference:
    """A module with the ports of a `comb` core. Each output is 0 until a statement sets it."""

    _legal_ports = staticmethod(port_names)

    def __init__(self, inputs: Sequence[Field], outputs: Sequence[Field]) -> None:
        wanted = [field.port or field.name for field in (*inputs, *outputs)]
        distinct = list(dict.fromkeys(wanted))
        legal = dict(zip(distinct, self._legal_ports(distinct), strict=True))
        ports = [legal[name] for name in wanted]
        self.signature = Signature(placed(inputs, ports), placed(outputs, ports[len(inputs) :]))
        self.ports = {port.name: port for port in wire_ports(self.signature)}
        self._names, self._passes = Namespace(ports), [1]
        self._declarations: list[str] = []
        self._statements: list[str] = []
        self._registers: dict[str, str] = {}
        """Each with its value after a step."""
        self.work = 0
        """The characters that a simulator goes through for one query."""
        self.inputs = [field.port for field in self.signature.inputs]
        self.outputs = [*map(self._place, self.signature.outputs)]
        """For each field, a wire of its type once `name_inputs` is called, and its bits."""
        self._start()

    def _start(self) -> None:
        for port in self.ports.values():
            if port.direction == "output":
                self.say(f"{port.name} = 0;")

    def name_inputs(self) -> None:
        for index, field in enumerate(self.signature.inputs):
            if (place := self._place(field)) != field.port or field.signed:
                self.inputs[index] = name = self.name(field.name)
                self._declarations.append(f"wire {_range(field.type)}{name} = {place};")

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
            f"    {kinds[x.direction]} {_range(Type(x.width))}{x.name}" for x in self.ports.values()
        )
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
            # A block that reads no input would never run under `@*`.
            f"always @({', '.join(dict.fromkeys([*self.inputs, *self._registers]))}) begin",
            *self._statements,
            "end",
            "",
            *self._clocked(),
            "endmodule\n",
        ]
        return "\n".join(lines).replace("\n\n\n", "\n\n")

    def _clocked(self) -> list[str]:
        return []

    def _place(self, field: Field) -> str:
        if field.width == self.ports[field.port].width:
            return field.port
        high = f"{field.lsb + field.width - 1}:" if field.width > 1 else ""
        return f"{field.port}[{high}{field.lsb}]"


class SteppedReference(Reference):
    """A clocked program's, with the ports `clk`, `rst` and `step` whatever those of the core."""

    _legal_ports = staticmethod(names_beside_steps)

    def _start(self) -> None:
        self._names.reserve("step")
        self.ports = {name: Port(name, "input", 1) for name in ("clk", "rst", "step")} | self.ports
        self.synchronisers: dict[str, tuple[str, str]] = {}
        """The two flip-flops of each `async` input, by its name."""
        self.hints: list[Hint] = []
        self.limits: list[int] = []
        """A further hint: the highest value of each of the core's registers."""
        for index, field in enumerate(self.signature.outputs):
            self.outputs[index] = now = self.variable(f"{field.name}_now", field.type)
            self._declarations.append(f"initial {field.port} = 0;")
            self.advance(field.port, now)
            self.say(f"{now} = 0;")

    def register(self, wanted: str, kind: Type) -> str:
        name = self.name(wanted)
        self._declarations.append(f"reg {_range(kind)}{name} = 0;")
        return name

    def advance(self, register: str, following: str) -> None:
        self._registers[register] = following

    def synchronise(self, index: int) -> None:
        field = self.signature.inputs[index]
        first, second = (self.register(f"{field.name}_{n}", Type()) for n in ("early", "seen"))
        self.synchronisers[field.name], self.inputs[index] = (first, second), second

    def _clocked(self) -> list[str]:
        lines = ["always @(posedge clk) begin"]
        for field in self.signature.inputs:
            if stages := self.synchronisers.get(field.name):
                lines.append(f"    {stages[0]} <= {field.port}; {stages[1]} <= {stages[0]};")
        lines += "    if (rst) begin", *(f"        {name} <= 0;" for name in self._registers)
        lines.append("    end else if (step) begin")
        lines += (f"        {name} <= {value};" for name, value in self._registers.items())
        return [*lines, "    end", "end", ""]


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
