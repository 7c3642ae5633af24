"""A cocotbext-axi master, on the register map of a build's manifest."""

import itertools
import json
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction

LATE = [1, 1, 1, 1, 0]


@cocotb.test(timeout_time=2, timeout_unit="ms")
@cocotb.parametrize(pauses=["none", "address late", "data late", "random"])
async def each_round_is_answered(dut, pauses):
    """A round is an image to load, and pairs of a query and its answer."""
    manifest, rounds = (json.loads(Path(x).read_text()) for x in ("manifest.json", "job.json"))
    at, rng = manifest["registers"], random.Random(0)
    bits, answer_bits = (
        sum(field["width"] for field in manifest["signature"][x]) for x in ("inputs", "outputs")
    )
    Clock(dut.clk, 10, "ns").start()
    master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
    writes, reads = master.write_if, master.read_if
    if pauses == "random":
        for channel in ("aw", "w", "b", "ar", "r"):
            side = reads if "r" in channel else writes
            noise = (rng.random() < 0.5 for _ in itertools.count())
            getattr(side, f"{channel}_channel").set_pause_generator(noise)
    elif pauses != "none":
        late = writes.aw_channel if pauses == "address late" else writes.w_channel
        late.set_pause_generator(itertools.cycle(LATE))
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0

    async def write(address, value, size):
        return (await master.write(address, value.to_bytes(size, "little"))).resp

    async def write_no_byte(address):
        """As an adapter from a wider bus does, and the master never would."""
        await writes.aw_channel.send(AxiLiteAWTransaction(awaddr=address))
        await writes.w_channel.send(AxiLiteWTransaction(wdata=2**32 - 1, wstrb=0))
        return int((await writes.b_channel.recv()).bresp)

    assert await master.read_dword(at["id"]) == manifest["id"]
    for address in at.values():
        assert await write_no_byte(address) == AxiResp.OKAY
    assert await master.read_dword(at["status"]) == 0
    assert await write(at["status"], 1, 4) == AxiResp.SLVERR
    for image, cases in rounds:
        for place, word in enumerate(image):
            assert await write(at["query"], word % 2**bits, -(-bits // 8)) == AxiResp.OKAY
            assert await write(at["load"], word >> bits << 31 | place, 4) == AxiResp.OKAY
        for query, answer in cases:
            # The first byte alone, so that both writes need their strobes.
            await write(at["query"], query & 0xFF, 1)
            await write(at["query"] + 1, query >> 8, -(-bits // 8) - 1)
            await write(at["control"], 1, 4)
            assert await write_no_byte(at["query"]) == AxiResp.OKAY
            while await master.read_dword(at["status"]) != 2:
                pass
            result = await master.read(at["result"], -(-answer_bits // 32) * 4)
            assert int.from_bytes(result.data, "little") == answer
