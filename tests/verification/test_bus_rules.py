"""Each rule of AXI4-Lite, on a few cycles that break that rule alone."""

from collections import defaultdict
from types import SimpleNamespace

import pytest

from hwnet.base import registers
from hwnet.verification.bus.monitor import _Monitor, _Registers, _Violation, _Write

WRITE = {"awvalid": 1, "wvalid": 1, "awready": 1, "wready": 1}
READ = {"arvalid": 1, "arready": 1, "araddr": 16}
RESPONSE, WORD = {"bvalid": 1}, {"rvalid": 1, "rdata": 5}


def watch(*cycles):
    """Any write is allowed, and a read may give 5 or 6."""
    monitor = _Monitor(SimpleNamespace(write=lambda *_: None, readable=lambda *_: {5, 6}))
    try:
        for cycle, pins in enumerate(cycles):
            monitor.see(cycle, defaultdict(int, pins), pins.get("step"))
        monitor.see_end()
    except _Violation as violation:
        return str(violation)
    return None


def test_stalled_responses_keep_the_rules():
    both = RESPONSE | WORD
    assert watch({"step": 1}, WRITE | READ | {"step": 1}, both, both | {"bready": 1}, WORD) is None


@pytest.mark.parametrize(
    ("cycles", "cause"),
    [
        ([WRITE | {"wready": 0}], "not taken together"),
        ([WRITE, RESPONSE | WRITE], "while the last one's response waits"),
        ([READ, WORD | READ], "while the last one's response waits"),
        ([{"step": 1}], "offered but not taken"),
        ([{"step": 1}, WRITE | {"step": 2}], "offered but not taken"),
        ([RESPONSE], "s_axil_bvalid does not last"),
        ([WRITE, RESPONSE, {}], "s_axil_bvalid does not last"),
        ([WRITE, RESPONSE, RESPONSE | {"bresp": 2}], "response changed"),
        ([WORD], "s_axil_rvalid does not last"),
        ([READ, WORD, {}], "s_axil_rvalid does not last"),
        ([READ, WORD | {"rdata": 7}], "gives 0x7"),
        ([READ, WORD | {"rresp": 2}], "with the response 10"),
        ([READ, WORD, WORD | {"rdata": 6}], "gives 0x6"),
    ],
)
def test_a_broken_rule_is_named(cycles, cause):
    assert cause in watch(*cycles)


def test_a_core_may_be_busy_for_its_latency_and_no_longer():
    layout = SimpleNamespace(id=1, query_addresses=[16], result_addresses=[20], query_bits=8)
    model = _Registers(SimpleNamespace(register_map=layout, latency=3), lambda query: 9, [])
    model.write(_Write(10, registers.CONTROL, registers.START, 0b1111), registers.OKAY)
    assert model.readable(14, registers.STATUS) == {registers.BUSY, registers.DONE}
    assert model.readable(15, registers.STATUS) == {registers.DONE}
    assert (model.readable(14, 20), model.readable(15, 20)) == ({0, 9}, {9})
    model.write(_Write(14, 16, 1, 0b1111), registers.SLVERR)
    with pytest.raises(_Violation, match="the response to a write"):
        model.write(_Write(15, 16, 1, 0b1111), registers.SLVERR)
