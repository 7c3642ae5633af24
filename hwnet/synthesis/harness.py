"""A top level with three pins, so that any core can be placed and is timed between registers.

The inputs come from a shift register. The outputs are captured, and then folded into a second shift
register, each at another place, so that none can cancel another and be optimised away.
"""

from collections.abc import Sequence

from hwnet.base.ports import Port


def harness(name: str, core: str, ports: Sequence[Port]) -> str:
    widths = {"input": 0, "output": 0}
    connections = []
    for port in ports:
        signal = "clk"
        if port.name != "clk" or not port.meaning:  # without one, it is a field of that name
            signal = f"{port.direction}s[{widths[port.direction]} +: {port.width}]"
            widths[port.direction] += port.width
        connections.append(f".{port.name}({signal})")
    return f"""\
module {name}(input clk, input serial_in, output serial_out);
    reg [{widths["input"] - 1}:0] inputs;
    wire [{widths["output"] - 1}:0] outputs;
    reg [{widths["output"] - 1}:0] captured, folded;
    {core} core({", ".join(connections)});
    always @(posedge clk) begin
        inputs <= inputs << 1 | serial_in;
        captured <= outputs;
        folded <= folded >> 1 ^ captured;
    end
    assign serial_out = folded[0];
endmodule
"""
