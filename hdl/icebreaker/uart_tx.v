// A stream of bytes as an 8N1 serial line.

`timescale 1ns/1ps

module uart_tx #(parameter [15:0] CYCLES_PER_BIT = 104) (
    input  clk,
    input  rst,
    output tx,
    input  [7:0] data,
    input  valid,
    output ready
);

reg [15:0] countdown = 0;  // to the end of the bit on the line
reg [3:0] bits_left = 0;
reg [8:0] frame = 9'h1ff;

assign tx = frame[0];
assign ready = bits_left == 0;

always @(posedge clk) begin
    countdown <= ready || countdown == 0 ? CYCLES_PER_BIT - 1 : countdown - 1;
    if (rst) begin
        bits_left <= 0;
        frame <= 9'h1ff;
    end else if (ready && valid) begin
        bits_left <= 10;
        frame <= {data, 1'b0};
    end else if (!ready && countdown == 0) begin
        bits_left <= bits_left - 1;
        frame <= {1'b1, frame[8:1]};
    end
end

endmodule
