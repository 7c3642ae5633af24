// An 8N1 serial line as a stream of bytes. A byte that comes while the last one waits is lost.

`timescale 1ns/1ps

module uart_rx #(parameter [15:0] CYCLES_PER_BIT = 104) (
    input  clk,
    input  rst,
    input  rx,
    output reg [7:0] data = 0,
    output reg valid = 0,
    input  ready
);

reg [1:0] synchroniser = 2'b11;
wire line = synchroniser[1];

reg [15:0] countdown = 0;  // to the middle of the next bit
reg [3:0] bits_left = 0;
reg [7:0] received = 0;

always @(posedge clk) begin
    synchroniser <= {synchroniser[0], rx};
    countdown <= countdown - 1;
    if (ready) valid <= 0;

    if (rst) begin
        bits_left <= 0;
        valid <= 0;
    end else if (bits_left == 0) begin
        countdown <= CYCLES_PER_BIT / 2;
        if (!line) bits_left <= 10;
    end else if (countdown == 0) begin
        countdown <= CYCLES_PER_BIT - 1;
        received <= {line, received[7:1]};
        // A start bit that does not last is a glitch, and a stop bit of 0 spoils its byte.
        bits_left <= bits_left == 10 && line ? 0 : bits_left - 1;
        if (bits_left == 1 && line && (ready || !valid)) begin
            data <= received;
            valid <= 1;
        end
    end
end

endmodule
