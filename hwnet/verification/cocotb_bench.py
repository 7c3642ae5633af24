"""The cocotb bench for any core. Run as a program, it compiles the core and starts itself in it.

It reads `job.json` in the working folder and adds a line to `answers` for each query. Last it
writes `ending`, which is empty or names a broken stream rule. It knows no expected values.
"""

import json
import random
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import First, RisingEdge, Timer

_PERIOD_NS = 10
_LONG_WAIT = 8

Record = Callable[[str], object]


class _Violation(Exception):
    pass


async def _answer_every_query(dut: Any) -> None:
    job = json.loads(Path("job.json").read_text())
    queries = [int(query, 16) for query in job["queries"]]
    ending = ""
    with Path("answers").open("a", buffering=1) as answers:
        try:
            if job["clocked"]:
                await _StreamBench(dut, job).run(queries, answers.write)
            else:
                await _combinational(dut, job, queries, answers.write)
        except _Violation as violation:
            ending = str(violation)
    Path("ending").write_text(ending)


async def _combinational(dut: Any, job: Any, queries: list[int], record: Record) -> None:
    x, (data, flag) = dut.x, (getattr(dut, name) for name in job["outputs"])
    settle = Timer(1, "ns")
    for query in queries:
        x.value = query
        await settle
        record(f"{_hex(data)} {_hex(flag)}\n")


class _StreamBench:
    """Inputs change just after a rising edge, and outputs are read as the next edge sees them."""

    def __init__(self, dut: Any, job: Any) -> None:
        self.dut = dut
        self.job = job
        self.random = random.Random(job["seed"])
        self.edge = RisingEdge(dut.clk)
        self.padding = len(dut.s_axis_tdata) - job["input_width"]

    async def run(self, queries: list[int], record: Record) -> None:
        dut = self.dut
        dut.m_axis_tready.value = dut.s_axis_tdata.value = 0
        if self.job["loadable"]:
            dut.load_enable.value = dut.load_address.value = dut.load_data.value = 0
        Clock(dut.clk, _PERIOD_NS, "ns").start(start_high=False)
        await self._reset()
        for address, word in enumerate(self.job["image"]):
            dut.load_enable.value, dut.load_address.value = 1, address
            dut.load_data.value = int(word, 16)
            await self.edge
            dut.load_enable.value = 0
        # Queries that a reset cuts short, early and late, must leave no trace.
        for cycles in (1, 2, min(self.job["latency"] + 2, 100)):
            dut.s_axis_tvalid.value = 1
            dut.s_axis_tdata.value = self.random.choice(queries)
            await Timer(cycles * _PERIOD_NS - 1, "ns")
            await self.edge
            await self._reset()
            await self._expect_silence("after a reset")
        await self._stream(queries, record)
        await self._expect_silence("that no query asked for")

    async def _reset(self) -> None:
        self.dut.s_axis_tvalid.value, self.dut.rst.value = 0, 1
        await self.edge
        self.dut.rst.value = 0

    async def _expect_silence(self, when: str) -> None:
        for _ in range(min(self.job["latency"] + 2, 100)):
            await self.edge
            if _bit(self.dut.m_axis_tvalid):
                raise _Violation(f"a result {when}")

    async def _stream(self, queries: list[int], record: Record) -> None:
        dut, latency, moods = self.dut, self.job["latency"], self.job["moods"]
        waiting = deque(queries)
        due: deque[int] = deque()  # for each query under way, the cycle by which it must show
        offering, shown, stalls, last_event = False, None, 0, self._cycle()
        while waiting or due:
            idle, stall = moods[len(waiting) // self.job["queries_per_mood"] % len(moods)]
            if not offering:
                offering = bool(waiting) and self.random.random() >= idle
                # Padding, and the data of an idle sender, must be ignored.
                noise = self.random.getrandbits(len(dut.s_axis_tdata))
                padding = self.random.getrandbits(self.padding) << self.job["input_width"]
                dut.s_axis_tdata.value = waiting[0] | padding if offering else noise
                dut.s_axis_tvalid.value = offering
            wanted = self.random.random() >= stall
            dut.m_axis_tready.value = wanted
            await self.edge

            now, ready, valid = self._cycle(), _bit(dut.s_axis_tready), _bit(dut.m_axis_tvalid)
            result = f"{_hex(dut.m_axis_tdata)} {_hex(dut.m_axis_tuser)}\n" if valid else None
            if shown and result != shown:
                raise _Violation("a result changed or vanished before it was taken")
            if valid and not due:
                raise _Violation("a result that no query asked for")
            if due and not shown and now - stalls > due[0]:
                raise _Violation(f"no result within the stated latency of {latency} cycles")
            if offering and ready:
                waiting.popleft()
                due.append(now - stalls + latency)
                offering, last_event = False, now
            if result and wanted:
                record(result)
                due.popleft()
                last_event = now
            shown = None if wanted else result
            stalls += bool(shown)
            if not offering:
                last_event = now
            elif not due and now - last_event > self.job["interval"]:
                raise _Violation("the core is idle but does not take a query")
            if due and latency > _LONG_WAIT and not (valid or ready):
                timeout = Timer(latency * _PERIOD_NS + 1, "ns")
                await First(RisingEdge(dut.m_axis_tvalid), RisingEdge(dut.s_axis_tready), timeout)
        dut.s_axis_tvalid.value = 0

    def _cycle(self) -> int:
        return int(get_sim_time("ns")) // _PERIOD_NS


def _hex(signal: Any) -> str:
    digits = str(signal.value)
    return "x" if digits.strip("01") else f"{int(digits, 2):x}"


def _bit(signal: Any) -> bool:
    digit = str(signal.value)
    if digit not in "01":
        raise _Violation(f"{signal._name} is unknown")
    return digit == "1"


def _start() -> None:
    from cocotb_tools.runner import get_runner

    job = json.loads(Path("job.json").read_text())
    runner = get_runner("icarus")
    common = {"hdl_toplevel": job["top"], "build_dir": ".", "waves": job["waves"]}
    runner.build(sources=job["sources"], timescale=("1ns", "1ps"), **common)
    runner.test(test_module="hwnet.verification.cocotb_bench", **common)


if __name__ == "__main__":
    _start()
else:
    answer_every_query = cocotb.test(_answer_every_query)
