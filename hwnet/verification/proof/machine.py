"""A core as a state machine that runs on literals: each step adds one clock cycle to a graph."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.export import Export
from hwnet.verification.proof.graph import FALSE, Graph, Word, value_of
from hwnet.verification.proof.limits import Deadline, Inconclusive

_MOST_NODES = 20_000_000

State = list[int]
"""A literal for each flip-flop."""


class Cycle(NamedTuple):
    """What the ports show before a rising edge, and the state after it."""

    outputs: dict[str, Word]
    state: State


class _ReadPort(NamedTuple):
    address: Word
    data: Word
    words: dict[int, str]


class Machine:
    """The load port, if there is one, is idle: what only it can write keeps its first value."""

    def __init__(self, core: Export, manifest: Manifest, graph: Graph, deadline: Deadline) -> None:
        self.graph, self._core, self._deadline = graph, core, deadline
        self._held = {"load_enable": [FALSE]} if manifest.capacity else {}
        self._outputs = _checked_outputs(core, manifest)
        self._words = [word for name, word in core.outputs.items() if name.startswith("word$")]
        self.words: list[Word] = []
        """Numbers that the core has worked out on the way, as hints for lemmas."""
        self._present: Word = []
        self._next: Word = []
        self._reads: list[_ReadPort] = []
        self._fixed: dict[int, int] = {}
        self._write_enables: Word = []
        for name, cell in core.cells.items():
            if not manifest.clocked:
                raise Inconclusive("the core should have no clock, but it has registers")
            (self._add_register if cell["type"] == "$dff" else self._add_memory)(name, cell)
        self._address_depth = max((bit >> 1 for r in self._reads for bit in r.address), default=0)
        if core.cells:
            self._fix_what_never_changes()

    def any_state(self, known: Mapping[int, int]) -> State:
        """Some flip-flops have the given values, and the others are new variables."""
        free = self.graph.variables(len(self._present))
        return [known.get(index, literal) for index, literal in enumerate(free)]

    def width(self, port: str) -> int:
        return len(self._core.inputs[port])

    def step(self, state: State, **inputs: Word) -> Cycle:
        """An input that is not given can be anything."""
        values = self._evaluate(state, inputs)
        outputs = {name: [values[bit] for bit in word] for name, word in self._outputs.items()}
        self.words += ([values[bit] for bit in word] for word in self._words)
        return Cycle(outputs, [values[bit] for bit in self._next])

    def _evaluate(self, state: State, inputs: Mapping[str, Word]) -> list[int]:
        """For each literal of the core, one of the graph."""
        self._deadline.check()
        if len(self.graph.gates) > _MOST_NODES:
            raise Inconclusive(f"the core unrolls to more than {_MOST_NODES:,} gates")
        given = self._fixed | dict(zip(self._present, state, strict=True))
        for name, word in (self._held | dict(inputs)).items():
            given.update(zip(self._core.inputs[name], word, strict=True))
        logic = self._core.logic
        free = iter(self.graph.variables(logic.inputs - len(given)))
        values = [0, 1]
        for bit in range(2, 2 * logic.inputs + 2, 2):
            literal = given[bit] if bit in given else next(free)
            values += literal, literal ^ 1
        if self._reads:
            # A word at an address that is not known, or not in the memory, stays free.
            early = self._through(values.copy(), max(0, self._address_depth - logic.inputs))
            for address, data, words in self._reads:
                place = value_of([early[bit] for bit in address])
                for bit, digit in zip(data, "" if place is None else words.get(place, "")):  # noqa: B905
                    if digit in "01":
                        values[bit], values[bit + 1] = int(digit), 1 - int(digit)
        return self._through(values, len(logic.gates))

    def _through(self, values: list[int], count: int) -> list[int]:
        both = self.graph.both
        for a, b in self._core.logic.gates[:count]:
            literal = both(values[a], values[b])
            values += literal, literal ^ 1
        return values

    def _add_register(self, name: str, cell: Any) -> None:
        self._require_the_clock(f"{name}.CLK", cell["parameters"]["CLK_POLARITY"])
        self._present += self._core.inputs[f"{name}.Q"]
        self._next += self._core.outputs[f"{name}.D"]

    def _add_memory(self, name: str, cell: Any) -> None:
        parameters, core = cell["parameters"], self._core
        width, size, offset = (int(parameters[key], 2) for key in ("WIDTH", "SIZE", "OFFSET"))
        if parameters["RD_CLK_ENABLE"] != "0" or len(core.inputs[f"{name}.RD_DATA"]) != width:
            raise Inconclusive(f"the memory {name} does not have one plain read port")
        digits = parameters["INIT"][::-1]
        words = {offset + row: digits[row * width : (row + 1) * width] for row in range(size)}
        address, data = core.outputs[f"{name}.RD_ADDR"], core.inputs[f"{name}.RD_DATA"]
        self._reads.append(_ReadPort(address, data, words))
        if int(parameters["WR_PORTS"], 2):
            self._write_enables += core.outputs[f"{name}.WR_EN"]

    def _require_the_clock(self, pin: str, polarity: str) -> None:
        if self._core.outputs[pin] != self._core.inputs["clk"] or int(polarity, 2) != 1:
            raise Inconclusive("a register does not work on the rising edge of clk")

    def _fix_what_never_changes(self) -> None:
        state = self.any_state({})
        values = self._evaluate(state, {})
        if any(values[bit] != FALSE for bit in self._write_enables):
            raise Inconclusive("a memory can be written while the load port is idle")
        first_values = self._first_values()
        changing = []
        for present, following, literal in zip(self._present, self._next, state, strict=True):
            if values[following] == literal and present in first_values:
                self._fixed[present] = first_values[present]
            else:
                changing.append((present, following))
        self._present = [present for present, _ in changing]
        self._next = [following for _, following in changing]

    def _first_values(self) -> dict[int, int]:
        digits = {
            bit: digit
            for wire in self._core.wires.values()
            for bit, digit in zip(wire["bits"], wire["attributes"]["init"][::-1], strict=False)
        }
        return {
            present: int(digits[bit])
            for name, cell in self._core.cells.items()
            if cell["type"] == "$dff"
            for present, bit in zip(
                self._core.inputs[f"{name}.Q"], cell["connections"]["Q"], strict=True
            )
            if digits.get(bit) in ("0", "1")
        }


def _checked_outputs(core: Export, manifest: Manifest) -> dict[str, Word]:
    data, flag = manifest.output_names
    inputs, outputs = {"x": manifest.input_width}, {data: manifest.output_width, flag: 1}
    if manifest.clocked:
        inputs = dict.fromkeys(("clk", "rst", "s_axis_tvalid", "m_axis_tready"), 1)
        outputs = dict.fromkeys(("s_axis_tready", "m_axis_tvalid", "m_axis_tuser"), 1)
        inputs["s_axis_tdata"] = -(-manifest.input_width // 8) * 8
        outputs["m_axis_tdata"] = -(-manifest.output_width // 8) * 8
    if manifest.capacity:
        inputs["load_enable"] = 1
    for wanted, found in ((inputs, core.inputs), (outputs, core.outputs)):
        for name, width in wanted.items():
            if len(found.get(name, ())) != width:
                raise Inconclusive(f"the core has no port {name} of {width} bits")
    return {name: core.outputs[name] for name in outputs}
