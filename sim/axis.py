"""The ports of any clocked core, driven by cocotbext-axi."""

import logging

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource


class StreamCore:
    def __init__(self, dut):
        self.dut = dut
        Clock(dut.clk, 10, "ns").start()
        # With one lane, a whole query or result is one element of a frame.
        self.source, self.sink = (
            end(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst, byte_lanes=1)
            for end, prefix in ((AxiStreamSource, "s_axis"), (AxiStreamSink, "m_axis"))
        )
        for end in (self.source, self.sink):
            end.log.setLevel(logging.ERROR)

    async def reset(self, cycles=2):
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, cycles)
        self.dut.rst.value = 0

    async def ask(self, queries):
        """`tdata` and `tuser` of the result of each query."""
        await self.source.send(list(queries))
        results = [await self.sink.recv(compact=False) for _ in queries]
        return [(result.tdata[0], result.tuser[0]) for result in results]
