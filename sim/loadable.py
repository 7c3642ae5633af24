"""A loadable core: it starts with its own context, and takes another through its write port."""

import cocotb
from cocotb.triggers import RisingEdge

from sim.axis import StreamCore

PLACES = 16
THREE_SIDES, FOUR_SIDES, EQUAL_SIDES, EQUAL_ANGLES, RIGHT_ANGLE, PARALLEL, MIRROR, IN_USE = (
    1 << bit for bit in range(8)
)


async def load(dut, words):
    """One word a cycle, while no query is under way."""
    for address, word in enumerate(words):
        dut.load_enable.value, dut.load_address.value, dut.load_data.value = 1, address, word
        await RisingEdge(dut.clk)
    dut.load_enable.value = 0


@cocotb.test(timeout_time=100, timeout_unit="us")
async def among_squares_and_rhombi_four_sides_are_equal(dut):
    dut.load_enable.value = 0
    core = StreamCore(dut)
    await core.reset()
    assert await core.ask([FOUR_SIDES]) == [(FOUR_SIDES, 0)]

    # `hwnet image` writes such words for a context in a file, one in hexadecimal on each line.
    rhombus = FOUR_SIDES | EQUAL_SIDES | PARALLEL | MIRROR
    square = rhombus | EQUAL_ANGLES | RIGHT_ANGLE
    await load(dut, [IN_USE | rhombus, IN_USE | square, *[0] * (PLACES - 2)])

    everything = square | THREE_SIDES
    assert await core.ask([FOUR_SIDES, THREE_SIDES]) == [(rhombus, 0), (everything, 1)]
