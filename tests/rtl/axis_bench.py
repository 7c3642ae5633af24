"""A cocotb bench on cocotbext-axi, which shares nothing with hwnet's verifier.

`job.json` lists rounds, each with an image to load first, if any, and queries with their results.
"""

import json
import random
from functools import cache
from itertools import count, product
from pathlib import Path

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from sim.axis import StreamCore
from sim.loadable import load


@cache
def job():
    return json.loads(Path("job.json").read_text())


def pauses(chance, seed):
    draws = random.Random(seed)
    return (draws.random() < chance for _ in count())


async def answers_exactly(core, cases):
    results = await core.ask([query for query, _, _ in cases])
    assert results == [(data, flag) for _, data, flag in cases]
    core.sink.clear_pause_generator()
    core.sink.pause = False
    await ClockCycles(core.dut.clk, job()["latency"] + 3)
    assert core.sink.empty(), "a result came twice"


async def started(dut):
    if hasattr(dut, "load_enable"):
        dut.load_enable.value = 0
    core = StreamCore(dut)
    await core.reset()
    return core


@cocotb.test(timeout_time=300, timeout_unit="us")
async def idle_and_back_pressure(dut):
    core = await started(dut)
    for image, cases in job()["rounds"]:
        if image:
            await load(dut, image)
        for seed, (idle, stall) in enumerate(product([0, 0.6], repeat=2)):
            core.source.set_pause_generator(pauses(idle, seed))
            core.sink.set_pause_generator(pauses(stall, seed + 4))
            await answers_exactly(core, cases)


@cocotb.test(timeout_time=300, timeout_unit="us")
async def a_reset_in_each_early_and_late_cycle_of_a_query(dut):
    """The last image is still loaded, since a reset must leave it alone."""
    core = await started(dut)
    _, cases = job()["rounds"][-1]
    moments = range(job()["latency"] + 3)
    for cycles in sorted({*moments[:8], *moments[-8:]}):
        core.sink.pause = True
        await ClockCycles(dut.clk, 2)
        await core.source.send([query for query, _, _ in cases])
        await RisingEdge(dut.s_axis_tvalid)
        await ClockCycles(dut.clk, 1 + cycles)
        await core.reset(cycles=1)
        assert core.sink.empty()
        core.sink.pause = False
        await answers_exactly(core, random.Random(cycles).sample(cases, 3))
