"""A core as a state machine that runs on literals: each step adds one clock cycle to a graph."""

from collections.abc import Mapping
from typing import NamedTuple

from hwnet.base.ports import RESULT_PORT, Port
from hwnet.base.signature import runs
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.export import Cell, Export
from hwnet.verification.proof.graph import FALSE, Graph, Word, value_of
from hwnet.verification.proof.limits import Deadline, Inconclusive

_MOST_NODES = 20_000_000
_SEARCH_WIRES = ("reached", "deciding", "level_")

State = list[int]
"""A literal for each flip-flop."""


class Cycle(NamedTuple):
    """What the ports show before a rising edge, and the state after it."""

    outputs: dict[str, Word]
    state: State


class Memory(NamedTuple):
    """Its pins are literals of the export. A first word's digits start with the lowest."""

    address: Word
    data: Word
    first_words: dict[int, str]
    write_enables: Word
    write_address: Word
    write_data: Word
    words: dict[int, Word]
    """Words that stand in for the first ones."""


class Machine:
    """A load port is idle, unless it `may_load`. What only it can write is no part of the state.

    Such flip-flops are in `stored`, and have their first values unless a proof puts others there.
    """

    def __init__(
        self,
        core: Export,
        manifest: Manifest,
        graph: Graph,
        deadline: Deadline,
        may_load: bool = False,
    ) -> None:
        self.graph, self.core, self._deadline = graph, core, deadline
        is_idle = manifest.capacity and not manifest.bus and not may_load
        self._held = {"load_enable": [FALSE]} if is_idle else {}
        self._signature, self._pinout = manifest.signature, manifest.pinout
        self._low_reset = manifest.clocked and self._pinout.reset_port == "rst_n"
        self.outputs = _checked_outputs(core, manifest)
        self._words = [word for name, word in core.outputs.items() if name.startswith("word$")]
        self.words: list[Word] = []
        """Numbers that the core has worked out on the way, as hints for lemmas."""
        named = {name.removeprefix("own$"): word for name, word in core.outputs.items()}
        self._wires = {name: word for name, word in named.items() if name.startswith(_SEARCH_WIRES)}
        self.cycles: list[dict[str, Word]] = []
        """The wires of a search in each step so far, which are hints too."""
        self.following: dict[int, int] = {}
        """For the output of each flip-flop, its input, as literals of the export."""
        self.memories: list[Memory] = []
        self.stored: dict[int, int] = {}
        self.reads_any_address = False
        """Whether a word at an address that is not constant is selected, or left free."""
        for name, cell in core.cells.items():
            if not manifest.clocked:
                raise Inconclusive("the core should have no clock, but it has registers")
            (self._add_register if cell["type"] == "$dff" else self._add_memory)(name, cell)
        self._address_depth = max((bit >> 1 for m in self.memories for bit in m.address), default=0)
        self._present = list(self.following)
        self._first_values = self._read_first_values()
        if core.cells:
            self._store_what_never_changes()

    def any_state(self, known: Mapping[int, int]) -> State:
        """Some flip-flops have the given values, and the others are new variables."""
        free = self.graph.variables(len(self._present))
        return [known.get(index, literal) for index, literal in enumerate(free)]

    def first_state(self) -> State:
        return [value or FALSE for value in self.first_values()]

    def first_values(self) -> list[int | None]:
        return [self._first_values.get(present) for present in self._present]

    def width(self, port: str) -> int:
        return len(self.core.inputs[port])

    def step(self, state: State, inputs: Mapping[str, Word]) -> Cycle:
        """An input that is not given can be anything. `rst` is active high, whatever the port."""
        if self._low_reset:
            inputs = {x: inputs[x] for x in inputs if x != "rst"} | {
                "rst_n": [inputs["rst"][0] ^ 1]
            }
        values = self._evaluate(state, inputs)
        outputs = {name: [values[bit] for bit in word] for name, word in self.outputs.items()}
        self.words += ([values[bit] for bit in word] for word in self._words)
        if self._wires:
            self.cycles.append({x: [values[bit] for bit in self._wires[x]] for x in self._wires})
        return Cycle(outputs, [values[self.following[bit]] for bit in self._present])

    def answer(self, outputs: Mapping[str, Word]) -> Word:
        found = runs(self._signature.outputs)
        return [bit for run in found for bit in outputs[run.port][run.lsb : run.lsb + run.width]]

    def sideband(self, outputs: Mapping[str, Word]) -> Word:
        return [bit for name in self._pinout.sideband for bit in outputs[f"m_axis_{name}"]]

    def padding(self, outputs: Mapping[str, Word]) -> Word:
        used = sum(field.width for field in self._signature.outputs if field.port == RESULT_PORT)
        return outputs[RESULT_PORT][used:]

    def any_cycle(self) -> list[int]:
        """For each literal of the export, one of the graph, with every input and all state free."""
        free = self.graph.variables(self.core.logic.inputs)
        values = [0, 1, *(literal ^ flip for literal in free for flip in (0, 1))]
        return self._through(values, len(self.core.logic.gates))

    def _evaluate(self, state: State, inputs: Mapping[str, Word]) -> list[int]:
        self._deadline.check()
        if len(self.graph.gates) > _MOST_NODES:
            raise Inconclusive(f"the core unrolls to more than {_MOST_NODES:,} gates")
        given = self.stored | dict(zip(self._present, state, strict=True))
        for name, word in (self._held | dict(inputs)).items():
            given.update(zip(self.core.inputs[name], word, strict=True))
        logic = self.core.logic
        free = iter(self.graph.variables(logic.inputs - len(given)))
        values = [0, 1]
        for bit in range(2, 2 * logic.inputs + 2, 2):
            literal = given[bit] if bit in given else next(free)
            values += literal, literal ^ 1
        if self.memories:
            early = self._through(values.copy(), max(0, self._address_depth - logic.inputs))
            for memory in self.memories:
                address, unknown = ([early[bit] for bit in pins] for pins in memory[:2])
                for bit, literal in zip(
                    memory.data, self._read(memory, address, unknown), strict=True
                ):
                    values[bit], values[bit + 1] = literal, literal ^ 1
        return self._through(values, len(logic.gates))

    def _read(self, memory: Memory, address: Word, unknown: Word) -> Word:
        """A word at an address that is not known, or not in the memory, stays free."""

        def word_at(place: int) -> Word:
            if place in memory.words or place not in memory.first_words:
                return memory.words.get(place, unknown)
            pairs = zip(memory.first_words[place], unknown, strict=True)
            return [int(digit) if digit in "01" else free for digit, free in pairs]

        if (place := value_of(address)) is not None:
            return word_at(place)
        word = unknown
        for place in memory.first_words if self.reads_any_address else ():
            other = self.graph.equals(address, place) ^ 1
            word = self.graph.select_word(other, word, word_at(place))
        return word

    def _through(self, values: list[int], count: int) -> list[int]:
        and_ = self.graph.and_
        for a, b in self.core.logic.gates[:count]:
            literal = and_(values[a], values[b])
            values += literal, literal ^ 1
        return values

    def _add_register(self, name: str, cell: Cell) -> None:
        self._require_the_clock(f"{name}.CLK", cell["parameters"]["CLK_POLARITY"])
        pins = self.core.inputs[f"{name}.Q"], self.core.outputs[f"{name}.D"]
        self.following.update(zip(*pins, strict=True))

    def _add_memory(self, name: str, cell: Cell) -> None:
        parameters, core = cell["parameters"], self.core
        keys = ("WIDTH", "SIZE", "OFFSET", "WR_PORTS")
        width, size, offset, writers = (int(parameters[key], 2) for key in keys)
        if parameters["RD_CLK_ENABLE"] != "0" or len(core.inputs[f"{name}.RD_DATA"]) != width:
            raise Inconclusive(f"the memory {name} does not have one plain read port")
        if writers > 1 or (writers and parameters["WR_CLK_ENABLE"] != "1"):
            raise Inconclusive(f"the memory {name} does not have one clocked write port")
        if writers:
            self._require_the_clock(f"{name}.WR_CLK", parameters["WR_CLK_POLARITY"])
        digits = parameters["INIT"][::-1]
        words = {offset + row: digits[row * width : (row + 1) * width] for row in range(size)}
        enables, address, data = (
            core.outputs[f"{name}.WR_{pin}"] if writers else [] for pin in ("EN", "ADDR", "DATA")
        )
        read = core.outputs[f"{name}.RD_ADDR"], core.inputs[f"{name}.RD_DATA"]
        self.memories.append(Memory(*read, words, enables, address, data, {}))

    def _require_the_clock(self, pin: str, polarity: str) -> None:
        if self.core.outputs[pin] != self.core.inputs["clk"] or int(polarity, 2) != 1:
            raise Inconclusive("a register does not work on the rising edge of clk")

    def _store_what_never_changes(self) -> None:
        state = self.any_state({})
        values = self._evaluate(state, {})
        if any(values[bit] != FALSE for memory in self.memories for bit in memory.write_enables):
            raise Inconclusive("a memory can be written while the load port is idle")
        for present, literal in zip(self._present, state, strict=True):
            if values[self.following[present]] == literal and present in self._first_values:
                self.stored[present] = self._first_values[present]
        self._present = [present for present in self._present if present not in self.stored]

    def _read_first_values(self) -> dict[int, int]:
        digits = {
            bit: digit
            for wire in self.core.wires.values()
            for bit, digit in zip(wire["bits"], wire["attributes"]["init"][::-1], strict=False)
        }
        return {
            present: int(digits[bit])
            for name, cell in self.core.cells.items()
            if cell["type"] == "$dff"
            for present, bit in zip(
                self.core.inputs[f"{name}.Q"], cell["connections"]["Q"], strict=True
            )
            if digits.get(bit) in ("0", "1")
        }


def _checked_outputs(core: Export, manifest: Manifest) -> dict[str, Word]:
    ports = list(manifest.ports)
    for pin in manifest.inner.ports if manifest.bus else ():
        ports.append(
            Port(f"core.{pin.name}", "input" if pin.direction == "output" else "output", pin.width)
        )
    for name, direction, width, _ in ports:
        if len((core.inputs if direction == "input" else core.outputs).get(name, ())) != width:
            raise Inconclusive(f"Yosys finds no {direction} {name} of {width} bits")
    return {x.name: core.outputs[x.name] for x in ports if x.direction == "output"}
