"""`always` and `initial` blocks and functions, whose simulation can depend on order and events."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from pyslang import SourceLocation, ast

from hwnet.verification.reading.doubt import Doubt, Node, found_in, start_of

Expression, Statement, Symbol = ast.ExpressionKind, ast.StatementKind, ast.SymbolKind

_ANY_CHANGE = ast.EdgeKind(0)
_SELECTS = (Expression.ElementSelect, Expression.RangeSelect)


class Survey:
    def __init__(self, root: ast.RootSymbol) -> None:
        self._root = root
        self.doubts: list[Doubt] = []
        self.clocked: list[Doubt] = []
        self.memories: list[Doubt] = []
        """The doubts that are about values kept without a clock."""
        self.is_plain = len(found_in(root, [Symbol.Instance])) == 1
        self._initialised: set[ast.ValueSymbol] = set()
        registers: set[ast.ValueSymbol] = set()
        for block in found_in(root, [Symbol.ProceduralBlock]):
            if block.procedureKind == ast.ProceduralBlockKind.Initial:
                self._initial(block)
            elif (events := _events(block.body)) is None:
                self._remembers(block.location, "this always block does not start with @")
            elif events and all(event.edge != _ANY_CHANGE for event in events):
                registers |= self._on_edges(block)
                self.doubts += self._derived_edges(events)
            else:
                self._combinational(block, events)
        for function in found_in(root, [Symbol.Subroutine]):
            self._function(function)
        self.is_plain &= all(x in self._initialised or x.initializer for x in registers)
        self.doubts += self._selects_past_the_end()

    def _remembers(self, location: SourceLocation, cause: str) -> None:
        self.memories.append(Doubt(location, cause))
        self.doubts.append(self.memories[-1])

    def _no_waits(self, body: Node) -> None:
        for wait in found_in(body, [Statement.Timed]):
            self._remembers(start_of(wait), "synthesis does not wait inside a block")

    def _initial(self, block: ast.ProceduralBlockSymbol) -> None:
        self._no_waits(block.body)
        assignments = found_in(block.body, [Expression.Assignment])
        written = {symbol for assignment in assignments for symbol in _targets(assignment.left)}
        counters = _counters(block.body)
        stores = [x for x in assignments if counters.isdisjoint(_targets(x.left))]
        if len({assignment.isNonBlocking for assignment in stores}) > 1:
            self.doubts.append(Doubt(block.location, "this initial block mixes = and <="))
        for name in _reads(block.body):
            if name.symbol not in counters:
                cause = f"a first value depends on {name.symbol.name}, which may not be known yet"
                self.doubts.append(Doubt(start_of(name), cause))
        for symbol in written - counters:
            if symbol in self._initialised or symbol.initializer:
                self.doubts.append(Doubt(block.location, f"{symbol.name} gets two first values"))
        self._initialised |= written

    def _on_edges(self, block: Node) -> set[ast.ValueSymbol]:
        self.clocked.append(Doubt(block.location, "this block makes registers"))
        self._no_waits(block.body.stmt)
        registers: set[ast.ValueSymbol] = set()
        private: set[ast.ValueSymbol] = set()
        for assignment in found_in(block.body, [Expression.Assignment]):
            for symbol in _targets(assignment.left):
                if assignment.isNonBlocking:
                    registers.add(symbol)
                elif symbol not in private and not self._only_in(block, symbol):
                    cause = f"= on the register {symbol.name} races with its readers; use <="
                    self.doubts.append(Doubt(start_of(assignment), cause))
                else:
                    private.add(symbol)
        self.is_plain &= not private
        return registers

    def _derived_edges(self, events: list[ast.SignalEventControl]) -> Iterator[Doubt]:
        """Logic in front of a clock or a reset can glitch, even where its value never differs."""
        inputs = {
            port.internalSymbol
            for top in self._root.topInstances
            for port in top.body.portList
            if port.direction == ast.ArgumentDirection.In
        }
        for event in events:
            source: ast.Expression | None = event.expr
            passed: set[ast.ValueSymbol] = set()
            while (
                isinstance(source, ast.NamedValueExpression)
                and source.symbol not in inputs | passed
            ):
                passed.add(source.symbol)
                source = source.symbol.initializer or self._drivers.get(source.symbol)
            if not (isinstance(source, ast.NamedValueExpression) and source.symbol in inputs):
                yield Doubt(start_of(event.expr), "this edge does not come straight from a port")

    @cached_property
    def _drivers(self) -> dict[ast.ValueSymbol, ast.Expression]:
        """What is assigned to each whole wire, or connected to each inner input."""
        assignments = (x.assignment for x in found_in(self._root, [Symbol.ContinuousAssign]))
        drivers = {
            x.left.symbol: x.right for x in assignments if x.left.kind == Expression.NamedValue
        }
        for instance in found_in(self._root, [Symbol.Instance]):
            for connection in instance.portConnections:
                if connection.port.direction == ast.ArgumentDirection.In:
                    drivers[connection.port.internalSymbol] = connection.expression
        return drivers

    def _only_in(self, block: ast.ProceduralBlockSymbol, symbol: ast.ValueSymbol) -> bool:
        def uses(node: Node) -> int:
            return sum(name.symbol == symbol for name in found_in(node, [Expression.NamedValue]))

        ports = found_in(self._root, [Symbol.Port])
        return uses(block) == uses(self._root) and all(x.internalSymbol != symbol for x in ports)

    def _combinational(self, block: Node, events: list[ast.SignalEventControl]) -> None:
        self.is_plain = False
        body = block.body.stmt
        self._no_waits(body)
        written = self._in_order(body, block.location, set())
        inputs = {name.symbol: name for name in _reads(body) if name.symbol not in written}
        listed = {
            event.expr.symbol
            for event in events
            if event.edge == _ANY_CHANGE and isinstance(event.expr, ast.NamedValueExpression)
        }
        if not inputs:
            self._remembers(block.location, "this block reads nothing, so simulation never runs it")
        for symbol in inputs if events else ():
            if symbol not in listed:
                self._remembers(block.location, f"the sensitivity list lacks {symbol.name}")

    def _function(self, function: ast.SubroutineSymbol) -> None:
        self.is_plain = False
        arguments = set(function.arguments)
        own = arguments | {function.returnValVar, *found_in(function, [Symbol.Variable])}
        self._in_order(function.body, function.location, arguments)
        for name in found_in(function.body, [Expression.NamedValue]):
            if _is_signal(name) and name.symbol not in own:
                cause = f"a change of {name.symbol.name} does not call this function again"
                self._remembers(start_of(name), cause)

    def _in_order(
        self, body: Node, location: SourceLocation, given: set[ast.ValueSymbol]
    ) -> set[ast.ValueSymbol]:
        """What the body writes. It must write all of that on every path, and before any read."""
        assignments = found_in(body, [Expression.Assignment])
        written = {symbol for assignment in assignments for symbol in _targets(assignment.left)}
        flow = _Flow(written)
        known = flow.through(body, given)
        for name in flow.early_reads:
            self._remembers(start_of(name), f"{name.symbol.name} is read before it is written")
        for assignment in assignments:
            if assignment.isNonBlocking:
                cause = "<= without a clock takes effect later than synthesis assumes"
                self.doubts.append(Doubt(start_of(assignment), cause))
        for latch in sorted(x.name for x in written - known - flow.in_parts - _counters(body)):
            cause = f"{latch} is not written on every path, which makes a latch"
            self._remembers(location, cause)
        return written

    def _selects_past_the_end(self) -> Iterator[Doubt]:
        """Beyond its end a vector is X. The prover itself leaves such a word of a memory open."""
        counters = _counters(self._root)
        for select in found_in(self._root, _SELECTS):
            index = select.selector if select.kind == Expression.ElementSelect else select.left
            if index.kind == Expression.IntegerLiteral or select.value.type.isUnpackedArray:
                continue
            if all(name.symbol in counters for name in _reads(index)):
                continue
            bounds, reach = select.value.type.fixedRange, 2**index.type.bitWidth
            inside = bounds.lower == 0 and reach <= bounds.upper + 1 and not index.type.isSigned
            if not inside or select.kind == Expression.RangeSelect:
                yield Doubt(start_of(select), "this index can pass the end of its vector")


class _Flow:
    """Follows a body without a clock, to see which variables are sure to be written by when."""

    def __init__(self, written: set[ast.ValueSymbol]) -> None:
        self.written = written
        self.early_reads: list[ast.NamedValueExpression] = []
        self.in_parts: set[ast.ValueSymbol] = set()
        """Those written a part at a time. Yosys refuses a latch among them."""

    def through(self, statement: Node, known: set[ast.ValueSymbol]) -> set[ast.ValueSymbol]:
        match statement.kind:
            case Statement.Block:
                return self.through(statement.body, known)
            case Statement.List:
                for inner in statement.list:
                    known = self.through(inner, known)
                return known
            case Statement.ExpressionStatement:
                return self._evaluate(statement.expr, known)
            case Statement.Conditional:
                for condition in statement.conditions:
                    self._evaluate(condition.expr, known)
                otherwise = self.through(statement.ifFalse, known) if statement.ifFalse else known
                return self.through(statement.ifTrue, known) & otherwise
            case Statement.Case:
                return self._case(statement, known)
            case Statement.ForLoop:
                for start in statement.initializers:
                    known = self._evaluate(start, known)
                self._evaluate(statement.stopExpr, known)
                inside = self.through(statement.body, known)
                self.in_parts |= inside - known
                return known
        return known

    def _case(
        self, statement: ast.CaseStatement, known: set[ast.ValueSymbol]
    ) -> set[ast.ValueSymbol]:
        labels = [label for item in statement.items for label in item.expressions]
        for expression in (statement.expr, *labels):
            self._evaluate(expression, known)
        paths = [self.through(item.stmt, known) for item in statement.items]
        values = Counter(str(label.constant) for label in labels if label.constant is not None)
        if statement.defaultCase:
            paths.append(self.through(statement.defaultCase, known))
        elif len(values) < 2**statement.expr.type.bitWidth:
            paths.append(known)
        return set.intersection(*paths)

    def _evaluate(self, expression: Node, known: set[ast.ValueSymbol]) -> set[ast.ValueSymbol]:
        self.early_reads += (x for x in _reads(expression) if x.symbol in self.written - known)
        if expression.kind != Expression.Assignment:
            return known
        left = expression.left
        parts = left.operands if left.kind == Expression.Concatenation else [left]
        whole = {part.symbol for part in parts if part.kind == Expression.NamedValue}
        self.in_parts |= set(_targets(left)) - whole
        return known | whole


def _events(body: Node) -> list[ast.SignalEventControl] | None:
    """Those that a block waits for: none for @*, and None where it does not start with a wait."""
    if body.kind != Statement.Timed:
        return None
    match body.timing.kind:
        case ast.TimingControlKind.SignalEvent:
            return [body.timing]
        case ast.TimingControlKind.EventList:
            return list(body.timing.events)
    return [] if body.timing.kind == ast.TimingControlKind.ImplicitEvent else None


def _target_names(left: Node) -> list[ast.NamedValueExpression]:
    while left.kind in _SELECTS:
        left = left.value
    if left.kind == Expression.Concatenation:
        return [name for part in left.operands for name in _target_names(part)]
    return [left] if left.kind == Expression.NamedValue else []


def _targets(left: Node) -> list[ast.ValueSymbol]:
    return [name.symbol for name in _target_names(left)]


def _reads(node: Node) -> list[ast.NamedValueExpression]:
    assignments = found_in(node, [Expression.Assignment])
    # The list keeps the objects alive, so that the walk below meets the very same ones.
    targets = [name for assignment in assignments for name in _target_names(assignment.left)]
    written = set(map(id, targets))
    return [
        x for x in found_in(node, [Expression.NamedValue]) if id(x) not in written and _is_signal(x)
    ]


def _is_signal(name: ast.NamedValueExpression) -> bool:
    return name.symbol.kind in (Symbol.Net, Symbol.Variable, Symbol.FormalArgument)


def _counters(node: Node) -> set[ast.ValueSymbol]:
    starts = (start for loop in found_in(node, [Statement.ForLoop]) for start in loop.initializers)
    return {symbol for start in starts for symbol in _targets(start.left)}
