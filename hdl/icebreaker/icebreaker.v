// The animals core behind the iCEBreaker's USB serial port, at 115200 baud, 8N1.
//
// Each byte is a query, whose bits 0 to 6 are the attributes listed in animals_pipelined.v.
// The byte that comes back holds the closure, and the conflict flag in bit 7.
// The red LED shows that the last answer was a conflict, and the green one that it was not.

`timescale 1ns/1ps

module icebreaker (
    input  clk,  // 12 MHz
    input  rx,
    output tx,
    output reg led_red_n = 1,
    output reg led_green_n = 1
);

localparam [15:0] CYCLES_PER_BIT = 104;  // 12 MHz / 115200

// Flip-flops of an iCE40 start at 0, which gives a reset after configuration.
reg [3:0] age = 0;
wire rst = !age[3];
always @(posedge clk) if (rst) age <= age + 1;

wire [7:0] query, closure;
wire query_valid, query_ready, conflict, answer_valid, answer_ready;
wire unused_padding = closure[7];

uart_rx #(.CYCLES_PER_BIT(CYCLES_PER_BIT)) receiver (
    .clk(clk), .rst(rst), .rx(rx), .data(query), .valid(query_valid), .ready(query_ready)
);

animals_pipelined core (
    .clk(clk),
    .rst(rst),
    .s_axis_tdata(query),
    .s_axis_tvalid(query_valid),
    .s_axis_tready(query_ready),
    .m_axis_tdata(closure),
    .m_axis_tuser(conflict),
    .m_axis_tvalid(answer_valid),
    .m_axis_tready(answer_ready)
);

uart_tx #(.CYCLES_PER_BIT(CYCLES_PER_BIT)) sender (
    .clk(clk), .rst(rst), .tx(tx),
    .data({conflict, closure[6:0]}), .valid(answer_valid), .ready(answer_ready)
);

always @(posedge clk)
    if (answer_valid && answer_ready) {led_red_n, led_green_n} <= {!conflict, conflict};

endmodule
