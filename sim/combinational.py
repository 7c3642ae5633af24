"""A `comb` core: set `x`, let it settle, read `y` and `conflict`."""

import cocotb
from cocotb.triggers import Timer

import hwnet
from sim import EXAMPLES

RULES = hwnet.read(EXAMPLES / "animals.rules")


async def ask(dut, names):
    """Attribute i is bit i."""
    dut.x.value = sum(1 << RULES.attributes.index(name) for name in names)
    await Timer(1, "ns")
    closure = [name for bit, name in enumerate(RULES.attributes) if dut.y.value[bit]]
    return closure, bool(dut.conflict.value)


@cocotb.test
async def an_owl_is_a_bird(dut):
    assert await ask(dut, ["owl"]) == (["owl", "bird"], False)


@cocotb.test
async def every_pair_agrees_with_the_software(dut):
    for pair in [(one, other) for one in RULES.attributes for other in RULES.attributes]:
        closure, conflict = await ask(dut, set(pair))
        assert (tuple(closure), conflict) == RULES.closure(pair)
