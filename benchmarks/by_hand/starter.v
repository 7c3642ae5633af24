// examples/starter.logic as an engineer would write it, with the same ports and timing.
module starter (
    input wire clk, rst, step,
    input wire start, stop, reset, overload, feedback,
    output reg run, fault, ready
);

reg [4:0] meta, sync;
wire start_s, stop_s, reset_s, overload_s, feedback_s;
assign {start_s, stop_s, reset_s, overload_s, feedback_s} = sync;
always @(posedge clk) {sync, meta} <= {meta, start, stop, reset, overload, feedback};

reg [4:0] released;
reg [8:0] pulling, sticking;
reg [13:0] rest;
reg debounced, last_reset;

wire is_out = run && !feedback_s;
wire is_in = !run && feedback_s;
wire trip = is_out && pulling == 500 || is_in && sticking == 500 || overload_s;
wire faulty = trip || fault && !(reset_s && !last_reset);
wire may_start = !faulty && !run && rest == 0;

always @(posedge clk)
    if (rst) begin
        {run, fault, ready, debounced, released, pulling, sticking, rest} <= 0;
        last_reset <= 1;
    end else if (step) begin
        if (start_s) released <= 0;
        else if (released != 20) released <= released + 1;
        if (!is_out) pulling <= 0;
        else if (pulling != 500) pulling <= pulling + 1;
        if (!is_in) sticking <= 0;
        else if (sticking != 500) sticking <= sticking + 1;
        if (run) rest <= 10000;
        else if (rest != 0) rest <= rest - 1;
        debounced <= !start_s && released == 20;
        last_reset <= reset_s;
        fault <= faulty;
        ready <= may_start;
        run <= (may_start && start_s && debounced || run) && !stop_s && !faulty;
    end

endmodule
