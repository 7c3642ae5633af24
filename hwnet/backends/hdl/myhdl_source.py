"""A circuit as MyHDL source text.

MyHDL's output differs from its own model where it infers signs and widths. So all signals here
are unsigned, operands have equal widths, constants are sized, and all logic is continuous
assignments, which also leaves no output unknown at the start of a simulation.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from hwnet.backends.hdl.dialects import ForVerilog
from hwnet.base import bits
from hwnet.base.identifiers import MYHDL_NAMES, comment_text
from hwnet.netlist.layers import Note
from hwnet.rtl.cells import RELATIONS, Cell, Memory, Op, cone, oldest_first
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.naming import name_of

IMPORTS = f"from myhdl import {', '.join(MYHDL_NAMES)}\n"

# Longer lines and deeper expressions overflow the parsers of Python, Yosys or Verilator.
_MOST_OPERANDS = 32
_MOST_WORDS_INLINED = 20
_WIDEST_CONSTANT = 4096
_WIDEST_PLAIN_NUMBER = 24

_STATE = (Op.REGISTER, Op.READ)


@dataclass(frozen=True)
class MyHdlSource:
    processes: dict[str, list[str]]
    """The lines of each, by its name."""
    signals: dict[str, tuple[int | None, int]]
    """The width, which is None for a Boolean, and the initial value."""
    memories: dict[str, Memory]
    ports: list[str]
    aliases: dict[str, str]
    """The true name of each port that MyHDL must know under another."""
    notes: dict[str, list[Note]]
    """By the wire that they belong above."""
    attributes: dict[str, str]
    """Of some wires and registers, for synthesis."""
    registers: set[str]

    def block(self, name: str, declarations: Iterable[str] = ()) -> str:
        parts = [list(declarations), *self.processes.values()]
        parts.append(["return (", *_indented([f"{x}," for x in self.processes]), ")"])
        body = "\n\n".join("\n".join(_indented(part)) for part in parts if part)
        ports = "".join(f"    {port},\n" for port in self.ports)
        # The converter's patched reader wants the signature on one line.
        ports = f"\n{ports}" if parts[0] else ", ".join(self.ports)
        return f"@block\ndef {name}({ports}):\n{body}\n"


def myhdl_source(circuit: Circuit, module: str, dialect: ForVerilog) -> MyHdlSource:
    return _Writer(circuit, module, dialect).source()


class _Writer:
    def __init__(self, circuit: Circuit, module: str, dialect: ForVerilog) -> None:
        self.circuit, self.dialect = circuit, dialect
        self.namespace = dialect.namespace([module, *(port.name for port in circuit.ports)])
        self.ports = dialect.port_names(circuit.ports, module, self.namespace)
        self.outputs = circuit.outputs
        self.signals: dict[str, tuple[int | None, int]] = {
            self.ports[port.name]: (port.cell.width if port.is_vector else None, 0)
            for port in circuit.ports
        }
        self.notes: dict[str, list[Note]] = {}
        self.memories: dict[str, Memory] = {}
        self.assignments: list[tuple[str, str]] = []
        self.expressions = {cell: self.ports[name] for cell, name in circuit.input_names.items()}
        for port in circuit.ports:
            # A vector of one bit is not a Boolean in MyHDL, so gates cannot read it whole.
            if port.is_vector and port.cell.width == 1 and port not in self.outputs:
                self.expressions[port.cell] = dialect.as_bit(self.ports[port.name])
        self.cells, self.read_whole = self._live_cells()

    def source(self) -> MyHdlSource:
        self._assign_logic()
        for port in self.outputs:
            text = self.expressions[port.cell]
            if port.is_vector and port.cell.width == 1:
                text = self.dialect.as_vector(text)
            self.assignments.append(("Outputs", f"{self.ports[port.name]}.next = {text}"))
        self._assign_unused()
        processes = dict([*self._combinational(), *self._clocked()])
        ports = list(self.ports.values())
        aliases = {alias: name for name, alias in self.ports.items() if alias != name}
        marked = dict.fromkeys(self.circuit.kept, "keep")
        marked |= dict.fromkeys(self.circuit.synchronising, 'async_reg = "true"')
        marks = {self.expressions[cell]: marked[cell] for cell in self.cells if cell in marked}
        registers = {self.expressions[cell] for cell in self.cells if cell.op in _STATE}
        return MyHdlSource(
            processes, self.signals, self.memories, ports, aliases, self.notes, marks, registers
        )

    def _live_cells(self) -> tuple[list[Cell], list[Cell]]:
        """All that an output depends on, and the cells that ports, registers and memories read."""
        live: set[Cell] = set()
        read_whole = pending = [port.cell for port in self.outputs]
        while pending:
            found = cone(pending, live)
            live.update(found)
            pending = []
            for cell in found:
                if cell.op in _STATE:
                    pending += self.circuit.updates[cell].reads
                if cell.op is Op.READ and (write := self.circuit.memories[cell.value].write):
                    pending += [write.enable, write.address, write.data]
            read_whole = read_whole + pending
        return oldest_first(live), read_whole

    def _assign_logic(self) -> None:
        uses = Counter(operand for cell in self.cells for operand in cell.operands)
        measured = {cell.operands[0] for cell in self.cells if cell.op is Op.SLICE}
        # MyHDL knows the width of a signal, a slice, a constant or a single bit, but no other's.
        joined = {x for cell in self.cells if cell.op is Op.CONCAT for x in cell.operands}
        joined |= {port.cell for port in self.outputs if port.is_vector and port.cell.width == 1}
        gates = {x for x in joined if x.op in (Op.NOT, Op.AND, Op.OR)}
        measured |= {x for x in gates if x.width > 1 or not self.dialect.measures_gates}
        uses.update(self.read_whole)
        for cell in self.cells:
            if cell.op in _STATE:
                initial = cell.value if cell.op is Op.REGISTER else 0
                self.expressions[cell] = self._declare(
                    self.circuit.names[cell], cell.width, initial
                )
            elif cell.op is not Op.INPUT:
                text = self._expression(cell)
                is_wiring = cell.op in (Op.CONSTANT, Op.SLICE) or (
                    cell.op is Op.NOT and _is_short(text)
                )
                is_local = uses[cell] == 1 and _is_short(text)
                # MyHDL prints `?:` without brackets, and a sum must stop at its own width.
                stands_alone = cell in measured or cell.op in (Op.ADD, *self.dialect.conditionals)
                notes = self.circuit.notes.get(cell) if cell.operands else None
                if (
                    stands_alone
                    or notes
                    or cell in self.circuit.names
                    or not (is_wiring or is_local)
                ):
                    text = self._wire(name_of(self.circuit, cell), cell.width, text, cell.section)
                if notes:
                    self.notes[text] = list(notes)
                self.expressions[cell] = text

    def _expression(self, cell: Cell) -> str:
        operands = [self.expressions[operand] for operand in cell.operands]
        match cell.op:
            case Op.CONSTANT:
                return _constant(cell.value, cell.width)
            case Op.NOT:
                return self.dialect.negation(operands[0], cell.width)
            case Op.AND | Op.OR | Op.CONCAT:
                parts = [(text, x.width) for text, x in zip(operands, cell.operands, strict=True)]
                return self._joined(cell.op, parts, cell.section, f"{cell.scope}_part")
            case Op.ADD:
                return self.dialect.sum(operands[0], operands[1], cell.width)
            case Op.COMPARE:
                left, right = cell.operands
                # Verilog would widen a bitwise operand to the 32 bits of a plain number.
                is_plain = right.op is Op.CONSTANT and left.op not in (Op.NOT, Op.AND, Op.OR)
                if is_plain and 1 < right.width <= _WIDEST_PLAIN_NUMBER:
                    operands[1] = str(right.value)
                relation = RELATIONS[cell.value]
                return self.dialect.comparison(operands[0], relation, operands[1], left.width)
            case Op.SELECT:
                return f"{operands[1]} if {self.dialect.condition(operands[0])} else {operands[2]}"
            case Op.SLICE:
                return _slice(operands[0], cell.value, cell.width)
        raise AssertionError(f"{cell} is not logic")

    def _joined(self, op: Op, parts: list[tuple[str, int]], section: str, name: str) -> str:
        while len(parts) > _MOST_OPERANDS:
            chunks = [parts[i : i + _MOST_OPERANDS] for i in range(0, len(parts), _MOST_OPERANDS)]
            parts = []
            for chunk in chunks:
                width = sum(w for _, w in chunk) if op is Op.CONCAT else chunk[0][1]
                text = self._joined(op, chunk, section, name)
                parts.append((self._wire(name, width, text, section), width))
        texts = [text for text, _ in parts]
        if len(texts) == 1:
            return texts[0]
        if op is Op.CONCAT:
            return f"concat({', '.join(reversed(texts))})"
        return f"({self.dialect.operator(op, parts[0][1]).join(texts)})"

    def _assign_unused(self) -> None:
        """Linters accept an unread bit if it goes to a wire whose name says so."""
        read: dict[Cell, int] = defaultdict(int)
        for cell in self.cells:
            for operand in cell.operands:
                is_slice = cell.op is Op.SLICE
                read[operand] |= bits.full_mask(cell.width) << cell.value if is_slice else -1
        read.update(dict.fromkeys(self.read_whole, -1))
        parts = []
        for cell in dict.fromkeys([*self.circuit.input_names, *self.cells]):
            text = self.expressions[cell]
            unread = (
                0
                if text == "clk" and self.circuit.updates
                else bits.full_mask(cell.width) & ~read[cell]
            )
            for _, run in groupby(enumerate(bits.members(unread)), lambda at: at[1] - at[0]):
                places = [place for _, place in run]
                whole = len(places) == cell.width
                parts.append((text if whole else _slice(text, places[0], len(places)), len(places)))
        if parts:
            text = self._joined(Op.CONCAT, parts, "Outputs", "unused")
            self._wire("unused", sum(width for _, width in parts), text, "Outputs")

    def _combinational(self) -> Iterator[tuple[str, list[str]]]:
        for section, entries in groupby(self.assignments, key=lambda entry: entry[0]):
            name = self.namespace.claim(section.lower() or "gates")
            body = [repr(comment_text(section or "Logic")[1:-1]), *(line for _, line in entries)]
            yield name, ["@always_comb", f"def {name}():", *_indented(body)]

    def _clocked(self) -> Iterator[tuple[str, list[str]]]:
        alike: dict[tuple[Cell | None, Cell | None], list[Cell]] = defaultdict(list)
        for cell in self.cells:
            if cell.op is Op.REGISTER:
                update = self.circuit.updates[cell]
                alike[update.clear, update.enable].append(cell)
            elif cell.op is Op.READ:
                yield self._on_clock(f"access_{self.expressions[cell]}", self._memory_access(cell))
        for (clear, enable), registers in alike.items():
            updates = [(self.expressions[r], r.width, self.circuit.updates[r]) for r in registers]
            body = [f"{name}.next = {self.expressions[u.following]}" for name, _, u in updates]
            if enable:
                body = [self._if(enable), *_indented(body)]
            if clear:
                cleared = [f"{name}.next = {_constant(u.cleared, w)}" for name, w, u in updates]
                body = [self._if(clear), *_indented(cleared), "else:", *_indented(body)]
            yield self._on_clock(f"update_{updates[0][0]}", body, clear)

    def _memory_access(self, word: Cell) -> list[str]:
        memory = self.circuit.memories[word.value]
        name = self.namespace.claim(memory.name)
        self.memories[name] = memory
        address = self._index(self.circuit.updates[word].following)
        body = [f"{self.expressions[word]}.next = {name}[{address}]"]
        if write := memory.write:
            address, data = self._index(write.address), self.expressions[write.data]
            store = [f"{name}[{address}].next = {data}"]
            if self.dialect.checks_addresses and len(memory.contents) < 1 << write.address.width:
                store = [f"if {address} < {len(memory.contents)}:", *_indented(store)]
            body += [self._if(write.enable), *_indented(store)]
        return body

    def _if(self, condition: Cell) -> str:
        return f"if {self.dialect.condition(self.expressions[condition])}:"

    def _index(self, address: Cell) -> str:
        return self.dialect.index(self.expressions[address], address.width)

    def _on_clock(
        self, wanted: str, body: list[str], clear: Cell | None = None
    ) -> tuple[str, list[str]]:
        # MyHDL writes the labels of blocks in lower case.
        name = self.namespace.claim(wanted.lower())
        edges = "clk.posedge"
        if clear and clear is self.circuit.asynchronous_reset:
            port, edge = (clear.operands[0], "negedge") if clear.operands else (clear, "posedge")
            edges += f", {self.expressions[port]}.{edge}"
        return name, [f"@always({edges})", f"def {name}():", *_indented(body)]

    def _wire(self, wanted: str, width: int, text: str, section: str) -> str:
        name = self._declare(wanted, width, 0)
        self.assignments.append((section, f"{name}.next = {text}"))
        return name

    def _declare(self, wanted: str, width: int, initial: int) -> str:
        name = self.namespace.claim(wanted)
        self.signals[name] = (width if width > 1 else None, initial)
        return name


def _is_short(expression: str) -> bool:
    """In words and not in letters, since the LUTs that synthesis finds must not depend on names."""
    return expression.count(" ") < _MOST_WORDS_INLINED


def _constant(value: int, width: int) -> str:
    if width == 1:
        return str(bool(value))
    if width <= _WIDEST_CONSTANT:
        return f"intbv({value:#x})[{width}:]"
    low = _constant(value & bits.full_mask(_WIDEST_CONSTANT), _WIDEST_CONSTANT)
    return f"concat({_constant(value >> _WIDEST_CONSTANT, width - _WIDEST_CONSTANT)}, {low})"


def _slice(word: str, low: int, width: int) -> str:
    return f"{word}[{low}]" if width == 1 else f"{word}[{low + width}:{low}]"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
