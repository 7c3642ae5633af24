"""MyHDL's blocks as Verilog modules, line for line, without running them or MyHDL's converter.

All that is not matched here is refused: any other import, call or statement.
"""

import ast
from collections import defaultdict
from itertools import zip_longest

from hwnet.base.identifiers import MYHDL_NAMES, python_names
from hwnet.bundle.manifest import Manifest
from hwnet.verification.declared_ports import PORTS_ARE_RIGHT
from hwnet.verification.myhdl.expressions import Outside, Value, constant, value_of
from hwnet.verification.verdict import Counterexample

# An edge of any other signal would come a delta cycle late, and race with the data.
_EDGES_OF = ("clk", "rst", "rst_n")


class OtherPorts(Outside):
    def __init__(self, node: ast.AST, expected: str, got: str) -> None:
        super().__init__(node, f"the block has {got} in the place of {expected}")
        self.counterexample: Counterexample = {
            "check": PORTS_ARE_RIGHT,
            "port": expected,
            "expected": f"{expected} in its place",
            "got": got,
        }


def as_verilog(source: bytes, manifest: Manifest) -> str:
    try:
        file = _File(ast.parse(source), manifest)
        file.module(python_names([manifest.top])[manifest.top], None, ast.Pass())
    except SyntaxError as error:
        raise Outside(error, error.msg) from None
    except (ValueError, RecursionError, MemoryError):
        raise Outside(ast.Pass()) from None
    return "".join(f"{' '.join(file.lines[line])}\n" for line in range(1, max(file.lines) + 1))


class _File:
    def __init__(self, tree: ast.Module, manifest: Manifest) -> None:
        self.lines: dict[int, list[str]] = defaultdict(list)
        self.known = {python_names([x.top])[x.top]: x for x in (manifest, manifest.inner)}
        self.blocks: dict[str, ast.FunctionDef] = {}
        self.used: set[str] = set()
        match _statements(tree.body):
            case [ast.ImportFrom("myhdl", names, 0), *blocks] if (
                tuple(map(ast.unparse, names)) == MYHDL_NAMES
            ):
                for node in blocks:
                    block, decorator = _function(node)
                    if ast.unparse(decorator) != "block" or block.name in {
                        *self.blocks,
                        *MYHDL_NAMES,
                    }:
                        raise Outside(node)
                    self.blocks[block.name] = block
            case _:
                raise Outside(tree)

    def module(self, name: str, given: list[Value] | None, caller: ast.AST) -> "_Block":
        if name not in self.blocks or name in self.used:
            raise Outside(caller, f"there must be one block called {name}, and one instance of it")
        self.used.add(name)
        return _Block(self, self.blocks[name], given)


class _Block:
    """`given` is what an instance connects to its ports."""

    def __init__(self, file: _File, node: ast.FunctionDef, given: list[Value] | None) -> None:
        self.file, self.names, self.taken = file, dict[str, Value](), set(MYHDL_NAMES)
        self.is_clocked = False
        self.drivers: dict[str, str] = {}
        """`wire` or `reg`, for each signal that a process or an instance assigns."""
        self.ports = [argument.arg for argument in node.args.args]
        self.module, values = f"block${node.name}", [x._replace(verilog="") for x in given or ()]
        inputs = None
        if manifest := file.known.get(node.name):
            spelled = python_names(port.name for port in manifest.ports)
            for expected, got in zip_longest(spelled.values(), self.ports, fillvalue="no port"):
                if expected != got:
                    raise OtherPorts(node, expected, got)
            self.module = manifest.top
            values = [Value(port.name, port.width, True) for port in manifest.ports]
            inputs = {spelled[port.name] for port in manifest.ports if port.direction == "input"}
        widths = [value.bits for value in values]
        if len(values) != len(self.ports) or (given and [x.bits for x in given] != widths):
            raise Outside(node, "an instance does not fit these ports")
        for name, value in zip(self.ports, values, strict=True):
            self._declare(name, value, node)
        self.constant = set(_EDGES_OF if inputs is None else inputs)
        """What nothing may assign."""
        self._body(node)
        if inputs is not None and self.drivers.keys() & self.ports != set(self.ports) - inputs:
            raise Outside(node, "an output is never assigned")
        ports = (
            f"{'output' if name in self.drivers else 'input'} wire {_shape(self.names[name])}"
            for name in self.ports
        )
        file.lines[node.lineno].insert(0, f"module {self.module} ({', '.join(ports)});")

    def _body(self, block: ast.FunctionDef) -> None:
        *statements, last = _statements(block.body) or [block]
        signals, parts = list[tuple[str, str, ast.stmt]](), list[str]()
        callees = set()
        for node in statements:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("Signal"), [first], [])):
                    if not (value := constant(first)).is_sized:
                        raise Outside(node)
                    self._declare(name, value._replace(verilog=""), node)
                    signals.append((name, value.verilog, node))
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name(callee), arguments, [])):
                    self._instance(self._claim(name, node), callee, arguments, node)
                    parts.append(name)
                    callees.add(callee)
                case ast.Assign([ast.Name(name)], contents):
                    self._memory(name, contents)
                case _:
                    parts.append(self._process(*_function(node)))
        if not parts or _returned(last) != parts:
            raise Outside(last, "a block must return all of its parts, in their order")
        if self.taken & callees:
            raise Outside(block, "a name in this block hides another block")
        for name, initial, node in signals:
            shape, is_register = _shape(self.names[name]), self.drivers.get(name) == "reg"
            self._write(node, f"reg {shape} = {initial};" if is_register else f"wire {shape};")
        self._write(last, "endmodule")

    def _memory(self, name: str, node: ast.expr) -> None:
        bits = 0
        match node:
            case ast.ListComp(
                ast.Call(
                    ast.Name("Signal"),
                    [ast.Subscript(each, ast.Slice(ast.Constant(int(width)), None, None))],
                    [],
                ),
                [ast.comprehension(ast.Name("word"), ast.Tuple() as words, [], 0)],
            ) if ast.unparse(each) == "intbv(word)" and width:
                bits = width
            case ast.Tuple() as words:
                self.constant.add(name)
            case _:
                raise Outside(node)
        values = list(map(constant, words.elts))
        widest = max((value.bits for value in values), default=0)
        if not values or 0 < bits < widest:
            raise Outside(node)
        memory = self._declare(name, Value("", bits or widest, words=len(values)), node)
        self._write(
            node, f"reg [{memory.bits - 1}:0] {memory.verilog} [0:{len(values) - 1}]; initial begin"
        )
        for place, (word, value) in enumerate(zip(words.elts, values, strict=True)):
            self._write(word, f"{memory.verilog}[{place}] = {value.verilog};")
        self._write(words.elts[-1], "end")

    def _instance(self, name: str, callee: str, arguments: list[ast.expr], node: ast.AST) -> None:
        if not arguments or not all(isinstance(argument, ast.Name) for argument in arguments):
            raise Outside(node)
        given = [value_of(argument, self.names) for argument in arguments]
        inner = self.file.module(callee, given, node)
        self.is_clocked |= inner.is_clocked
        for port, wire in zip(inner.ports, map(ast.unparse, arguments), strict=True):
            if port in _EDGES_OF and inner.is_clocked and (wire != port or wire not in self.ports):
                raise Outside(node, f"{port} must come straight from the port of that name")
            if port in inner.drivers:
                self._drive(wire, "wire", node)
        self._write(node, f"{inner.module} own${name} ({', '.join(x.verilog for x in given)});")

    def _process(self, process: ast.FunctionDef, decorator: ast.expr) -> str:
        match decorator:
            case ast.Name("always_comb") if not process.args.args:
                for node in _statements(process.body):
                    self._write(node, "assign {} = {};".format(*self._assignment(node, "wire")))
            case ast.Call(ast.Name("always"), [_, *_] as edges, []) if not process.args.args:
                self.is_clocked = True
                self._write(decorator, f"always @({', '.join(map(self._edge, edges))})")
                self._clocked(process.body)
            case _:
                raise Outside(decorator)
        return self._claim(process.name, process)

    def _edge(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(ast.Name(name), "posedge" | "negedge" as edge):
                if name in _EDGES_OF and name in self.ports and self.names[name].bits == 1:
                    return f"{edge} {self.names[name].verilog}"
        raise Outside(node)

    def _clocked(self, body: list[ast.stmt]) -> None:
        self._write(body[0], "begin")
        for node in _statements(body):
            if not isinstance(node, ast.If):
                self._write(node, "{} <= {};".format(*self._assignment(node, "reg")))
                continue
            self._write(node, f"if ({value_of(node.test, self.names).verilog})")
            self._clocked(node.body)
            if node.orelse:
                self._write(node.orelse[0], "else")
                self._clocked(node.orelse)
        self.file.lines[body[-1].end_lineno or 0].append("end")

    def _assignment(self, node: ast.stmt, driver: str) -> tuple[str, str]:
        match node:
            case ast.Assign(
                [ast.Attribute(ast.Name(name) | ast.Subscript(ast.Name(name)) as place, "next")],
                given,
            ):
                target, value = value_of(place, self.names), value_of(given, self.names)
                is_word = isinstance(place, ast.Subscript)
                if is_word != bool(self.names[name].words) or (is_word and driver == "wire"):
                    raise Outside(node)
                if value.bits > target.bits:
                    raise Outside(node, f"this value may not fit in {name}")
                self._drive(name, driver, node)
                return target.verilog, value.verilog
        raise Outside(node)

    def _drive(self, name: str, driver: str, node: ast.AST) -> None:
        is_second = name in self.drivers and "wire" in (driver, self.drivers[name])
        if is_second or name in self.constant or (driver == "reg" and name in self.ports):
            raise Outside(node, f"{name} cannot be assigned here")
        self.drivers[name] = driver

    def _declare(self, name: str, value: Value, node: ast.AST) -> Value:
        """The prefix keeps a name from being a keyword of Verilog."""
        value = value._replace(verilog=value.verilog or f"own${name}")
        self.names[self._claim(name, node)] = value
        return value

    def _claim(self, name: str, node: ast.AST) -> str:
        if name in self.taken or not name.isascii():
            raise Outside(node, f"the name {name!a} is taken, or is not ASCII")
        self.taken.add(name)
        return name

    def _write(self, node: ast.AST, text: str) -> None:
        self.file.lines[getattr(node, "lineno", 1)].append(text)


def _statements(body: list[ast.stmt]) -> list[ast.stmt]:
    """Without docstrings."""
    return [x for x in body if not (isinstance(x, ast.Expr) and isinstance(x.value, ast.Constant))]


def _returned(node: ast.stmt) -> list[str]:
    match node:
        case ast.Return(ast.Tuple(parts)):
            return list(map(ast.unparse, parts))
    return []


def _function(node: ast.stmt) -> tuple[ast.FunctionDef, ast.expr]:
    """With its decorator. Python would run a default value or an annotation."""
    match node:
        case ast.FunctionDef(
            args=ast.arguments([], plain, None, [], [], None, []),
            decorator_list=[decorator],
            returns=None,
        ) if not any(x.annotation for x in plain) and not getattr(node, "type_params", None):
            return node, decorator
    raise Outside(node)


def _shape(value: Value) -> str:
    return f"[{value.bits - 1}:0] {value.verilog}" if value.bits > 1 else value.verilog
