"""A synchronous circuit, and the operations that build one while folding constants."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from typing import NamedTuple

from hwnet.base.bits import full_mask
from hwnet.netlist.layers import Note
from hwnet.rtl.cells import RELATIONS, Cell, Memory, Op, Update, oldest_first


class Port(NamedTuple):
    name: str
    cell: Cell
    is_vector: bool
    """Declared with a range even when it is a single bit."""


class Circuit:
    """Cells that no output depends on are simply never emitted.

    With `share`, asking for the same gate twice gives the same cell.
    """

    def __init__(self, share: bool = True) -> None:
        self.ports: list[Port] = []
        self.input_names: dict[Cell, str] = {}
        self.names: dict[Cell, str] = {}
        self.notes: dict[Cell, dict[Note, None]] = {}
        self.kept: set[Cell] = set()
        """Named gates whose wires synthesis is asked to keep, as each is just one LUT."""
        self.synchronising: set[Cell] = set()
        """Registers that may go metastable, or that wait for such a one to settle."""
        self.updates: dict[Cell, Update] = {}
        self.memories: list[Memory] = []
        self.asynchronous_reset: Cell | None = None
        """A register that this input, or its inverse, clears does not wait for the clock."""
        self._share = share
        self._known: dict[tuple[Op, int, tuple[Cell, ...], int], Cell] = {}
        self._serials = count()
        self._section = ""
        self._scope = "logic"

    @property
    def inputs(self) -> list[Port]:
        return [port for port in self.ports if self.input_names.get(port.cell) == port.name]

    @property
    def outputs(self) -> list[Port]:
        return [port for port in self.ports if self.input_names.get(port.cell) != port.name]

    def section(self, title: str) -> AbstractContextManager[None]:
        """The title becomes a comment above the cells that are made within."""
        return self._within(title, self._scope)

    def scope(self, stem: str) -> AbstractContextManager[None]:
        """The stem starts the names of the cells that are made within and get no name."""
        return self._within(self._section, stem)

    def in_place_of(self, cell: Cell) -> AbstractContextManager[None]:
        """New cells take this cell's scope and, outside any other section, its section."""
        return self._within(self._section or cell.section, cell.scope)

    @contextmanager
    def _within(self, section: str, scope: str) -> Iterator[None]:
        outer = self._section, self._scope
        self._section, self._scope = section, scope
        try:
            yield
        finally:
            self._section, self._scope = outer

    def note(self, cell: Cell, note: Note) -> None:
        if any(note):
            self.notes.setdefault(cell, {})[note] = None

    def inherit(self, heir: Cell, cell: Cell, origin: "Circuit | None" = None) -> Cell:
        """Pass on the name and the notes of a cell, which may be another circuit's."""
        origin = origin or self
        if cell in origin.names:
            self.name(heir, origin.names[cell])
        if cell in self.kept and heir in self.names:
            self.kept.add(heir)
        if cell in origin.notes and heir is not cell:
            self.notes.setdefault(heir, {}).update(origin.notes[cell])
        return heir

    def name(self, cell: Cell, name: str) -> Cell:
        """Any text will do, and the first name stays."""
        if cell.op not in (Op.CONSTANT, Op.INPUT):
            self.names.setdefault(cell, name)
        return cell

    def input(self, name: str, width: int | None = None) -> Cell:
        cell = self._new(Op.INPUT, width or 1)
        self.input_names[cell] = name
        self.ports.append(Port(name, cell, width is not None))
        return cell

    def output(self, name: str, cell: Cell, is_vector: bool = False) -> None:
        self.ports.append(Port(name, cell, is_vector))

    def register(self, name: str, width: int = 1, initial: int = 0) -> Cell:
        """It must be given its `updates` entry before the circuit is emitted."""
        return self.name(self._new(Op.REGISTER, width, value=initial), name)

    def delayed(self, name: str, update: Update) -> Cell:
        register = self.register(name, update.following.width)
        self.updates[register] = update
        return register

    def set_and_clear(self, flag: Cell, start: Cell, stop: Cell, reset: Cell) -> None:
        """Make a register 1 from after `start` until after `stop`."""
        following = self.any([start, self.all([flag, self.invert(stop)])])
        self.updates[flag] = Update(following, clear=reset)

    def read(self, memory: Memory, address: Cell) -> Cell:
        """The word at the address, one clock later."""
        self.memories.append(memory)
        word = self._new(Op.READ, memory.width, value=len(self.memories) - 1)
        self.updates[word] = Update(address)
        return self.name(word, f"{memory.name}_word")

    def constant(self, value: int, width: int = 1) -> Cell:
        assert 0 <= value <= full_mask(width)
        return self._cell(Op.CONSTANT, width, (), int(value))

    def invert(self, cell: Cell, wanted: bool = True) -> Cell:
        if not wanted:
            return cell
        if cell.op is Op.CONSTANT:
            return self.constant(cell.value ^ full_mask(cell.width), cell.width)
        return cell.operands[0] if cell.op is Op.NOT else self._cell(Op.NOT, cell.width, (cell,))

    def all(self, cells: Iterable[Cell], width: int = 1) -> Cell:
        return self._bitwise(Op.AND, cells, width)

    def any(self, cells: Iterable[Cell], width: int = 1) -> Cell:
        return self._bitwise(Op.OR, cells, width)

    def add(self, left: Cell, right: Cell, width: int) -> Cell:
        if left.op is right.op is Op.CONSTANT:
            return self.constant(left.value + right.value & full_mask(width), width)
        return self._cell(Op.ADD, width, (self.widen(left, width), self.widen(right, width)))

    def compare(self, left: Cell, relation: str, right: Cell) -> Cell:
        """`relation` is one of `RELATIONS`."""
        (left_low, left_high), (right_low, right_high) = _range(left), _range(right)
        possible = {
            "<": left is not right and left_low < right_high,
            "=": left_low <= right_high and right_low <= left_high,
            ">": left is not right and left_high > right_low,
        }
        results = {sign in relation for sign in possible if possible[sign]}
        if len(results) == 1:
            return self.constant(results.pop())
        width = max(left.width, right.width)
        operands = self.widen(left, width), self.widen(right, width)
        return self._cell(Op.COMPARE, 1, operands, RELATIONS.index(relation))

    def equal(self, left: Cell, right: Cell) -> Cell:
        return self.compare(left, "==", right)

    def at_least(self, left: Cell, right: Cell) -> Cell:
        return self.compare(left, ">=", right)

    def select(self, condition: Cell, then: Cell, otherwise: Cell) -> Cell:
        assert condition.width == 1 and then.width == otherwise.width
        if condition.op is Op.CONSTANT or then is otherwise:
            return then if condition.value else otherwise
        return self._cell(Op.SELECT, then.width, (condition, then, otherwise))

    def slice(self, word: Cell, low: int, width: int = 1) -> Cell:
        assert low >= 0 and width > 0 and low + width <= word.width
        if width == word.width:
            return word
        if word.op is Op.CONSTANT:
            return self.constant(word.value >> low & full_mask(width), width)
        if word.op is Op.SLICE:
            return self.slice(word.operands[0], word.value + low, width)
        return self._cell(Op.SLICE, width, (word,), low)

    def bits(self, word: Cell) -> list[Cell]:
        if word.op is Op.CONCAT:
            return [bit for part in word.operands for bit in self.bits(part)]
        return [self.slice(word, index) for index in range(word.width)]

    def concat(self, parts: Iterable[Cell]) -> Cell:
        """The lowest bits come first."""
        joined: list[Cell] = []
        for part in parts:
            last = joined[-1] if joined else None
            if last and last.op is part.op is Op.CONSTANT:
                value = last.value | part.value << last.width
                joined[-1] = self.constant(value, last.width + part.width)
            elif last and _continues(last, part):
                joined[-1] = self.slice(last.operands[0], last.value, last.width + part.width)
            else:
                joined.append(part)
        width = sum(part.width for part in joined)
        return joined[0] if len(joined) == 1 else self._cell(Op.CONCAT, width, tuple(joined))

    def widen(self, cell: Cell, width: int) -> Cell:
        spare = width - cell.width
        return self.concat([cell, self.constant(0, spare)]) if spare else cell

    def like(self, cell: Cell, operands: Sequence[Cell]) -> Cell:
        """The operation of a logic cell, which may be another circuit's, on other operands."""
        match cell.op:
            case Op.CONSTANT:
                return self.constant(cell.value, cell.width)
            case Op.NOT:
                return self.invert(operands[0])
            case Op.AND | Op.OR:
                return self._bitwise(cell.op, operands, cell.width)
            case Op.ADD:
                return self.add(operands[0], operands[1], cell.width)
            case Op.COMPARE:
                return self.compare(operands[0], RELATIONS[cell.value], operands[1])
            case Op.SELECT:
                return self.select(*operands)
            case Op.SLICE:
                return self.slice(operands[0], cell.value, cell.width)
            case Op.CONCAT:
                return self.concat(operands)
        raise AssertionError(f"{cell} is not logic")

    def _bitwise(self, op: Op, cells: Iterable[Cell], width: int) -> Cell:
        neutral = full_mask(width) if op is Op.AND else 0
        constant = neutral
        operands = set()
        for cell in cells:
            assert cell.width == width
            if cell.op is not Op.CONSTANT:
                operands.add(cell)
            else:
                constant = constant & cell.value if op is Op.AND else constant | cell.value
        if not operands or constant == neutral ^ full_mask(width):
            return self.constant(constant, width)
        ordered = oldest_first(operands)
        if constant != neutral:
            ordered.append(self.constant(constant, width))
        return ordered[0] if len(ordered) == 1 else self._cell(op, width, tuple(ordered))

    def _cell(self, op: Op, width: int, operands: tuple[Cell, ...], value: int = 0) -> Cell:
        is_wiring = op in (Op.CONSTANT, Op.NOT, Op.SLICE, Op.CONCAT)
        if not (self._share or is_wiring):
            return self._new(op, width, operands, value)
        key = (op, width, operands, value)
        if key not in self._known:
            self._known[key] = self._new(*key)
        return self._known[key]

    def _new(self, op: Op, width: int, operands: tuple[Cell, ...] = (), value: int = 0) -> Cell:
        return Cell(next(self._serials), op, width, operands, value, self._section, self._scope)


def _range(cell: Cell) -> tuple[int, int]:
    return (cell.value, cell.value) if cell.op is Op.CONSTANT else (0, full_mask(cell.width))


def _continues(lower: Cell, upper: Cell) -> bool:
    return (
        lower.op is upper.op is Op.SLICE
        and lower.operands == upper.operands
        and lower.value + lower.width == upper.value
    )
