"""The board example, seen from its pins as a computer at 115200 baud would see it."""

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, Timer

BIT_NS = 8681
MONKEY, DONKEY, OWL, FOWL, FROG, MAMMAL, BIRD, CONFLICT = (1 << bit for bit in range(8))


async def send(dut, queries):
    for query in queries:
        for level in (0, *(query >> bit & 1 for bit in range(8)), 1):
            dut.rx.value = level
            await Timer(BIT_NS, "ns")


async def receive(dut):
    await FallingEdge(dut.tx)
    await Timer(BIT_NS // 2, "ns")
    levels = []
    for _ in range(9):
        await Timer(BIT_NS, "ns")
        levels.append(int(dut.tx.value))
    assert levels.pop() == 1, "the stop bit"
    return sum(level << bit for bit, level in enumerate(levels))


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def queries_sent_back_to_back_are_answered_in_order(dut):
    dut.rx.value = 1
    Clock(dut.clk, 83_334, "ps").start()
    await Timer(BIT_NS, "ns")

    expected = {OWL: OWL | BIRD, 0: 0, DONKEY | FOWL: 0xFF, MONKEY: MONKEY | MAMMAL, FROG: FROG}
    cocotb.start_soon(send(dut, expected))
    for answer in expected.values():
        assert await receive(dut) == answer
        lit = (dut.led_red_n.value == 0, dut.led_green_n.value == 0)
        assert lit == (answer >= CONFLICT, answer < CONFLICT)
