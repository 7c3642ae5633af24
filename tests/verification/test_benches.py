"""Both simulators' benches, on a core that breaks whichever stream rule it is told to."""

import pytest

from hwnet.bundle.manifest import Manifest
from hwnet.verification.campaign import SIMULATORS
from hwnet.verification.simulation import Job

CORE = b"""
module echo(input clk, rst, s_axis_tvalid, m_axis_tready, load_enable, load_address,
            input [7:0] s_axis_tdata, input [6:0] load_data,
            output s_axis_tready, m_axis_tvalid, m_axis_tuser, output [7:0] m_axis_tdata);
reg [6:0] fault = 0;
reg valid = 0, late = 0;
reg [7:0] data = 0;
wire accept = s_axis_tvalid && s_axis_tready;
assign s_axis_tready = !valid && !late && fault != 6;
assign m_axis_tvalid = valid;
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
MANIFEST = Manifest(
    top="echo", arch="tied", network="negative", optimized=True, latency=1, interval=2,
    files={}, inputs=list("abcdef"), capacity=1,
)  # fmt: skip
QUERIES = [*range(64)] * 2


def run(simulator, fault):
    return SIMULATORS[simulator].simulate(Job(MANIFEST, {"echo.v": CORE}, QUERIES, 0, [fault]))


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_each_fault_is_named(simulator):
    right = run(simulator, 0)
    assert right.violation is None and right.answers == [(x, x & 1) for x in QUERIES]
    expected = {
        1: "a result changed or vanished before it was taken",
        2: "a result changed or vanished before it was taken",
        3: "a result that no query asked for",
        4: "a result after a reset",
        5: "no result within the stated latency of 1 cycles",
        6: "the core is idle but does not take a query",
    }
    assert {fault: run(simulator, fault).violation for fault in expected} == expected
    assert any(answer.data >= 64 for answer in run(simulator, 7).answers), "padding must be noisy"
