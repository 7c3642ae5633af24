"""Each claim about a stream, on a core that breaks whichever it is told to.

A real fault breaks several claims at once, so a verdict alone would not show that one is missing.
"""

from functools import cache

import pytest

from hwnet.base.signature import Field, Signature
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.executor import InProcess
from hwnet.verification.proof.export import Wanted, export
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.streams import StreamArgument

HEAD = """
module echo(input clk, rst, s_axis_tvalid, m_axis_tready, load_enable, load_address,
            input [7:0] s_axis_tdata, input [6:0] load_data,
            output s_axis_tready, m_axis_tvalid, m_axis_tuser, output [7:0] m_axis_tdata);
reg [6:0] fault = 0;
always @(posedge clk) if (load_enable) fault <= load_data;
reg valid;
reg [5:0] data;
wire rare = data == 42;
assign m_axis_tuser = 0;
"""
# An odd query takes one cycle, and an even one two.
ONE_AT_A_TIME = """
reg busy, just_reset;
reg [1:0] age;
wire idle = !busy && !valid, accept = s_axis_tvalid && idle, odd = s_axis_tdata[0];
assign s_axis_tready = idle && !(fault == 1 && rare) && (!rst || fault == 13)
    && (just_reset || fault != 15) || fault == 3 && busy || fault == 7 && valid && m_axis_tready;
assign m_axis_tvalid = valid && (fault != 6 || m_axis_tready) && !(fault == 14 && age == 3)
    || fault == 2 && idle && rare || fault == 11 && rst;
assign m_axis_tdata = {fault == 10 && rare, 1'b0, data ^ {5'b0, fault == 12 && rst}};
always @(posedge clk) begin
    just_reset <= rst;
    age <= valid ? age + 2'd1 : 2'd0;
    if (accept || fault == 8) data <= s_axis_tdata[5:0];
    busy <= !rst && accept && (!odd || fault == 5);
    valid <= !rst && (accept && odd || busy && !(fault == 4 && rare)
        || valid && (!m_axis_tready || fault == 9));
end
endmodule
"""
PIPELINE = """
reg held;
reg [5:0] kept;
wire [5:0] shown = held ? kept : data;
assign s_axis_tready = !rst && (!held || fault == 4) && !(fault == 1 && rare);
assign m_axis_tvalid = valid || held && fault != 5;
assign m_axis_tdata = {2'b0, shown ^ {5'b0, fault == 2 && s_axis_tvalid}};
always @(posedge clk) begin
    kept <= fault == 6 ? ~shown : shown;
    held <= !rst && !m_axis_tready && (valid || held || fault == 3);
    if (!held || fault == 7 && m_axis_tready || fault == 10 && !m_axis_tready) begin
        data <= s_axis_tdata[5:0];
        valid <= s_axis_tvalid && !(fault == 9 && s_axis_tdata == 42) || fault == 11 && rare;
    end
    if (rst && fault != 8) valid <= 0;
end
endmodule
"""
FAULTS = {
    "tied": {
        1: "an idle core is ready",
        2: "an idle core shows no result",
        3: "a busy core takes no query",
        4: "the result comes within the latency",
        5: "a core keeps its state while a result waits",
        6: "m_axis_tvalid changes only at a clock edge",
        7: "a core with a result takes no query",
        8: "a result is stable until it is taken",
        9: "the core is idle once its result is taken",
        10: "the output's padding is 0",
        11: "a reset makes no result",
        12: "a reset makes no result",
        13: "s_axis_tready is 0 during a reset",
        14: "m_axis_tvalid holds until the result is taken",
        15: "an idle core is ready",
    },
    "pipelined": {
        1: "the core is ready unless it was stalled",
        2: "a result changes only at a clock edge",
        3: "m_axis_tready is ignored without a result",
        4: "a stalled core takes no query",
        5: "m_axis_tvalid holds until the result is taken",
        6: "a result is stable until it is taken",
        7: "a stall loses nothing that is under way",
        8: "no result follows a reset",
        9: "each query gives one result, after the latency",
        10: "a stall loses nothing that is under way",
        11: "each query gives one result, after the latency",
    },
}
SIGNATURE = Signature(
    (Field("a", 6, port="s_axis_tdata"),),
    (Field("a", 6, port="m_axis_tdata"), Field("zero", port="m_axis_tuser")),
)


@cache
def exported(arch):
    body, latency, interval = (ONE_AT_A_TIME, 2, 3) if arch == "tied" else (PIPELINE, 1, 1)
    manifest = Manifest(
        top="echo", arch=arch, interface="axi-stream", network="", optimized=True, latency=latency,
        interval=interval, files={}, inputs=["a"], capacity=1, reset="sync-high",
        signature=SIGNATURE,
    )  # fmt: skip
    return export({"echo.v": (HEAD + body).encode()}, Wanted(manifest), 3600), manifest


def broken_claims(arch, fault):
    core, manifest = exported(arch)
    prover = Prover(InProcess(), Deadline.after(3600))
    machine = Machine(core, manifest, prover.graph, prover.deadline)
    assert len(machine.stored) == 7
    machine.stored = {bit: fault >> place & 1 for place, bit in enumerate(sorted(machine.stored))}
    claims = StreamArgument(machine, manifest).claims
    return {claim.statement for claim in claims if prover.check([claim])}


@pytest.mark.parametrize("arch", FAULTS)
def test_each_fault_breaks_its_claim(arch):
    assert broken_claims(arch, 0) == set()
    for fault, statement in FAULTS[arch].items():
        assert statement in broken_claims(arch, fault), fault
