"""The cocotb bench. Run as a program, it compiles the core and starts itself in the simulator."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, TextIO

import cocotb
from cocotb.clock import Clock
from cocotb.handle import LogicArrayObject, LogicObject
from cocotb.simtime import get_sim_time
from cocotb.triggers import First, RisingEdge, Timer

_PERIOD_NS = 10
# Sleeping through cycles costs as much as waking for this many.
_LONG_WAIT = 8


class _Adapter(Protocol):
    clk: LogicObject
    takes: LogicObject
    ready: LogicObject
    valid: LogicObject
    stimulus: LogicArrayObject
    response: LogicArrayObject


async def _play(dut: _Adapter) -> None:
    job = json.loads(Path("job.json").read_text())
    with Path("trace").open("w", buffering=1) as trace:
        if job["clocked"]:
            await _play_clocked(dut, trace, sleeps=job["stepped"] or job["latency"] > _LONG_WAIT)
        else:
            settle = Timer(_PERIOD_NS, "ns")
            for step, (stimulus, *_) in enumerate(_steps()):
                dut.stimulus.value = stimulus
                await settle
                trace.write(f"{step} {_hex(dut.response)}\n")
        trace.write("end\n")


async def _play_clocked(dut: _Adapter, trace: TextIO, sleeps: bool) -> None:
    """Inputs change just after a rising edge, and outputs are read as the next edge sees them."""
    Clock(dut.clk, _PERIOD_NS, "ns").start(start_high=False)
    edge, now, last, driven = RisingEdge(dut.clk), 0, None, None
    for step, (stimulus, cycles, until_ready, pattern) in enumerate(_steps()):
        dut.stimulus.value = stimulus
        first, end = now, now + cycles
        while now < end:
            takes = pattern >> now % 32 & 1
            if takes != driven:
                dut.takes.value = driven = takes
            await edge
            ready, valid = seen = str(dut.ready.value), str(dut.valid.value)
            gives_up = until_ready and now == end - 1 and ready != "1"
            if now == first or gives_up or valid != "0" or seen != last:
                response = _hex(dut.response) if valid == "1" else "0"
                trace.write(f"{step} {now} {takes} {ready} {valid} {response}\n")
            if gives_up:
                return
            last, now = seen, now + 1
            if until_ready and ready == "1":
                break
            if sleeps and valid == "0" and end - now > _LONG_WAIT:
                alarm = Timer((end - now - 1) * _PERIOD_NS + 1, "ns")
                await First(dut.ready.value_change, dut.valid.value_change, alarm)
                now = (int(get_sim_time("ns")) + _PERIOD_NS // 2) // _PERIOD_NS


def _steps() -> Iterator[tuple[int, int, bool, int]]:
    for line in Path("script").read_text().splitlines():
        stimulus, cycles, until_ready, pattern = line.split()
        yield int(stimulus, 16), int(cycles), until_ready == "1", int(pattern, 16)


def _hex(signal: LogicArrayObject) -> str:
    digits = str(signal.value)
    return "x" if digits.strip("01") else f"{int(digits, 2):x}"


def _start() -> None:
    from cocotb_tools.runner import get_runner

    job = json.loads(Path("job.json").read_text())
    runner = get_runner("icarus")
    common = {"hdl_toplevel": job["top"], "build_dir": ".", "waves": job["waves"]}
    runner.build(sources=job["sources"], timescale=("1ns", "1ps"), **common)
    runner.test(test_module="hwnet.verification.benches.cocotb_player", **common)


if __name__ == "__main__":
    _start()
else:
    play = cocotb.test(_play)
