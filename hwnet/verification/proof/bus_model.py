"""The data sheet's account of the AXI4-Lite registers, cycle by cycle, as logic.

It offers the core one query at a time, keeps that query still, and loads only between queries and
only places that exist. So what has been proved of the core holds for what the master reads.
"""

from collections.abc import Mapping

from hwnet.base import registers
from hwnet.base.ports import QUERY_PORT
from hwnet.base.registers import WORD_BITS, WORD_BYTES
from hwnet.base.signature import runs
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, constant

Pins = Mapping[str, Word]


class BusModel:
    """All of its state is 0 after a reset."""

    def __init__(self, graph: Graph, manifest: Manifest) -> None:
        self.graph, self.manifest, self.map = graph, manifest, manifest.register_map
        flags = ("awready", "bvalid", "refused", "arready", "rvalid", "offered", "busy", "done")
        self.widths = dict.fromkeys(flags, 1)
        self.widths |= {"rdata": WORD_BITS, "query": self.map.query_bits}
        self.widths["result"] = self.map.result_bits
        self.size = sum(self.widths.values())

    def step(self, state: Word, inputs: Pins) -> tuple[dict[str, tuple[int, Word]], Word]:
        """For each output, when it counts and what it is then; and the next state."""
        graph, (reset,) = self.graph, inputs["rst"]
        if self.manifest.pinout.resets_at_once:
            state = [graph.and_(bit, reset ^ 1) for bit in state]
        bits = iter(state)
        words = {name: [next(bits) for _ in range(width)] for name, width in self.widths.items()}
        pins = {name.removeprefix("s_axil_"): word for name, word in inputs.items()} | words
        following, load = self._writing(pins)
        following |= self._reading(pins)

        expected = {
            name: (TRUE, words[name]) for name in ("awready", "bvalid", "arready", "rvalid")
        }
        expected |= {
            "wready": (TRUE, words["awready"]),
            "bresp": (words["bvalid"][0], [FALSE, *words["refused"]]),
            "rresp": (words["rvalid"][0], constant(registers.OKAY, 2)),
            "rdata": (words["rvalid"][0], words["rdata"]),
        }
        outputs = {f"s_axil_{name}": entry for name, entry in expected.items()}
        outputs |= {f"core.{name}": entry for name, entry in self._to_core(pins, load).items()}
        return outputs, [graph.and_(bit, reset ^ 1) for x in self.widths for bit in following[x]]

    def _writing(self, pins: Pins) -> tuple[dict[str, Word], int]:
        """The next values of all but the reading's flip-flops, and whether a row is loaded."""
        graph, (busy,), data, strobes = self.graph, pins["busy"], pins["wdata"], pins["wstrb"]
        offered = graph.and_(*pins["awvalid"], *pins["wvalid"])
        taken, following = self._handshake(pins, offered, "awready", "bvalid", "bready")
        allowed, control = graph.and_(taken, busy ^ 1), self._is(pins["awaddr"], registers.CONTROL)
        named = [self._is(pins["awaddr"], address) for address in self.map.query_addresses]
        exists = graph.at_least(data[:-1], self.manifest.capacity or 0) ^ 1
        loads = graph.all([self._is(pins["awaddr"], registers.LOAD), exists, *strobes])
        refused = graph.or_(busy, graph.any([control, loads, *named]) ^ 1)
        if self.map.id:
            refused = graph.all([refused, graph.any(strobes)])
        following["refused"] = self.graph.select_word(taken, [refused], pins["refused"])
        following["query"] = [
            graph.select(
                graph.all([allowed, named[n // WORD_BITS], strobes[n // 8 % WORD_BYTES]]),
                data[n % WORD_BITS],
                bit,
            )
            for n, bit in enumerate(pins["query"])
        ]
        following |= self._running(pins, graph.all([allowed, control, strobes[0], data[0]]))
        return following, graph.and_(allowed, loads)

    def _running(self, pins: Pins, start: int) -> dict[str, Word]:
        core, (busy,) = self.manifest.inner, pins["busy"]
        finished = pins["core.m_axis_tvalid"][0] if core.clocked else busy
        answer = [
            bit
            for run in runs(core.signature.outputs)
            for bit in pins[f"core.{run.port}"][run.lsb : run.lsb + run.width]
        ]
        taken = pins["core.s_axis_tready"][0] if core.clocked else TRUE
        return {
            "offered": self._held(pins["offered"], start, taken),
            "busy": self._held([busy], start, finished),
            "done": self._held(pins["done"], finished, start),
            "result": self.graph.select_word(finished, answer, pins["result"]),
        }

    def _reading(self, pins: Pins) -> dict[str, Word]:
        taken, following = self._handshake(pins, pins["arvalid"][0], "arready", "rvalid", "rready")
        words = {registers.STATUS: pins["busy"] + pins["done"]}
        words[registers.ID] = constant(self.map.id or 0, WORD_BITS)
        for number, address in enumerate(self.map.result_addresses):
            words[address] = pins["result"][number * WORD_BITS : (number + 1) * WORD_BITS]
        chosen = constant(0, WORD_BITS)
        for address, word in words.items():
            padded = word + constant(0, WORD_BITS - len(word))
            chosen = self.graph.select_word(self._is(pins["araddr"], address), padded, chosen)
        return following | {"rdata": self.graph.select_word(taken, chosen, pins["rdata"])}

    def _to_core(self, pins: Pins, load: int) -> dict[str, tuple[int, Word]]:
        core, query = self.manifest.inner, pins["query"]
        if not core.clocked:
            found = runs(core.signature.inputs)
            return {run.port: (TRUE, query[run.start : run.start + run.width]) for run in found}
        widths, reset = {port.name: port.width for port in core.ports}, core.pinout.reset_port
        wanted = {
            "clk": (TRUE, pins["clk"]),
            reset: (TRUE, [pins["rst"][0] ^ (reset == "rst_n")]),
            QUERY_PORT: (TRUE, query + constant(0, widths[QUERY_PORT] - len(query))),
            "s_axis_tvalid": (TRUE, pins["offered"]),
            "m_axis_tready": (TRUE, [TRUE]),
        }
        if core.capacity:
            wanted |= {
                "load_enable": (TRUE, [load]),
                "load_address": (load, pins["wdata"][: widths["load_address"]]),
                "load_data": (load, query + pins["wdata"][-1:]),
            }
        return wanted

    def _handshake(
        self, pins: Pins, offered: int, ready: str, valid: str, response_taken: str
    ) -> tuple[int, dict[str, Word]]:
        taken = self.graph.and_(offered, pins[ready][0])
        return taken, {
            ready: [self.graph.all([offered, pins[ready][0] ^ 1, pins[valid][0] ^ 1])],
            valid: self._held(pins[valid], taken, pins[response_taken][0]),
        }

    def _held(self, flag: Word, start: int, stop: int) -> Word:
        return [self.graph.or_(start, self.graph.and_(flag[0], stop ^ 1))]

    def _is(self, address: Word, wanted: int) -> int:
        return self.graph.equals(address[2:], wanted >> 2)
