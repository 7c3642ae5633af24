// examples/two_hand.logic as an engineer would write it, with the same ports and timing.
module two_hand (
    input wire clk, rst, step,
    input wire left, right, estop,
    output reg stroke, let_go
);

reg [2:0] meta, sync;
wire left_s, right_s, estop_s;
assign {left_s, right_s, estop_s} = sync;
always @(posedge clk) {sync, meta} <= {meta, left, right, estop};

reg [5:0] hands_off;
reg [8:0] waiting;
reg [13:0] travelling;
reg last_both, last_armed;

wire touched = left_s || right_s;
wire both = left_s && right_s;
wire armed = !touched && hands_off == 50 || last_armed && !last_both;
wire late = touched && waiting == 501;
wire moves = both && !estop_s && (armed && !late || stroke && travelling != 10000);

always @(posedge clk)
    if (rst)
        {stroke, let_go, hands_off, waiting, travelling, last_both, last_armed} <= 0;
    else if (step) begin
        if (touched) hands_off <= 0;
        else if (hands_off != 50) hands_off <= hands_off + 1;
        if (!touched) waiting <= 0;
        else if (waiting != 501) waiting <= waiting + 1;
        if (!stroke) travelling <= 0;
        else if (travelling != 10000) travelling <= travelling + 1;
        last_both <= both;
        last_armed <= armed;
        stroke <= moves;
        let_go <= touched && !moves && (late || !armed);
    end

endmodule
