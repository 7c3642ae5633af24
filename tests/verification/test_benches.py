"""Every bench, on a core that breaks whichever stream rule it is told to."""

import pytest
from msgspec.structs import replace

from hwnet.base.signature import Field, Signature
from hwnet.bundle.manifest import Manifest
from hwnet.verification.benches.job import Job
from hwnet.verification.campaign import PLAIN_ICARUS, SIMULATORS, Campaign, run_shard
from hwnet.verification.script import Script

CORE = b"""
module echo(input clk, rst, s_axis_tvalid, m_axis_tready, load_enable, load_address,
            input [7:0] s_axis_tdata, input [6:0] load_data,
            output s_axis_tready, m_axis_tvalid, m_axis_tuser, output [7:0] m_axis_tdata);
reg [6:0] fault = 0;
reg valid = 0, late = 0;
reg [7:0] data = 0;
wire accept = s_axis_tvalid && s_axis_tready;
assign s_axis_tready = !valid && !late && fault != 6 && (!rst || fault == 8);
assign m_axis_tvalid = fault == 10 ? 1'bx : valid || rst && fault == 9;
assign m_axis_tdata = fault == 7 ? data : data & 8'h3f;
assign m_axis_tuser = data[0];
always @(posedge clk) begin
    if (load_enable) fault <= load_data;
    if (accept || fault == 2) data <= s_axis_tdata;
    late <= accept && fault == 5 && !rst;
    if (fault == 5 ? late : accept) valid <= 1;
    else if (fault == 1 || m_axis_tready && fault != 3) valid <= 0;
    if (rst && fault != 4) valid <= 0;
end
endmodule
"""
SIGNATURE = Signature(
    (Field("a", 6, port="s_axis_tdata"),),
    (Field("a", 6, port="m_axis_tdata"), Field("odd", port="m_axis_tuser")),
)
MANIFEST = Manifest(
    top="echo", arch="tied", interface="axi-stream", network="", optimized=True, latency=1,
    interval=2, files={}, inputs=["a"], capacity=1, reset="sync-high", signature=SIGNATURE,
)  # fmt: skip
QUERIES = [*range(64)] * 2
BENCHES = {name: simulator.bench for name, simulator in SIMULATORS.items()}
BENCHES["plain"] = PLAIN_ICARUS.bench
FAULTS = {
    1: "a result changed or vanished before it was taken",
    2: "a result changed or vanished before it was taken",
    3: "a result that no query asked for",
    4: "a result after a reset",
    5: "no result within the stated latency of 1 cycles",
    6: "the core is idle but does not take a query",
    7: "the output's padding is not 0",
    8: "s_axis_tready is 1 during a reset",
    9: "a result during a reset",
}


def run(bench, fault, manifest=MANIFEST):
    script = Script(manifest, 0)
    script.cycle(load_enable=1, load_data=fault)
    asked = script.ask(QUERIES)
    script.try_resets(QUERIES, 100)
    outcome = BENCHES[bench](Job(manifest, {"echo.v": CORE}, script.steps), lambda done: None)
    return outcome.violation, [outcome.answers.get(step) for step in asked]


@pytest.mark.parametrize("bench", BENCHES)
def test_each_fault_is_named(bench):
    assert run(bench, 0) == (None, [x | (x & 1) << 6 for x in QUERIES])
    assert {fault: run(bench, fault)[0] for fault in FAULTS} == FAULTS


def test_cocotb_sleeps_through_a_long_latency_and_misses_nothing():
    slow = replace(MANIFEST, latency=30, interval=31)
    assert run("icarus", 5, slow) == run("plain", 0)


def test_a_wide_core_gets_its_queries_by_weight_and_answers_in_their_own_order():
    signature = Signature((Field("a", 1100, port="x"),), (Field("a", 1100, port="y"),))
    manifest = replace(
        MANIFEST, arch="comb", interface="wires", latency=0, capacity=None, signature=signature
    )
    core = b"module echo(input [1099:0] x, output [1099:0] y); assign y = x; endmodule"
    queries = [2**1100 - 1, 0, 7, 2**1099, 2**900 - 1, 7]
    results = run_shard(PLAIN_ICARUS.bench, Campaign(manifest, {"echo.v": core}, queries, 0, 1))
    assert results.answers == queries and len(results.repeated) == 4


def test_an_unknown_handshake_is_named():
    assert run("plain", 10)[0] == "m_axis_tvalid is unknown"
