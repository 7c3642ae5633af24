"""Running and linting Verilog in tests, without hwnet's own verifier."""

import subprocess
from functools import reduce

import numpy as np

from hwnet.backends.hdl.converter import to_verilog
from hwnet.rtl.cells import Op, cone
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.core import build_core
from hwnet.rtl.ir import Goal
from hwnet.rtl.logic import logic_for, query_values, split_query
from hwnet.rtl.schedule import Schedule


def lint(path):
    command = ["verilator", "--lint-only", "-Wall", path.name]
    result = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    assert result.returncode == 0 and "%Warning" not in result.stderr, result.stderr


def emit(netlist, folder, **schedule):
    core = build_core(netlist, Schedule(**schedule))
    (folder / "core.v").write_text(to_verilog(core.circuit, "core"))
    return folder / "core.v"


def lowered(netlist, optimize=True, pipelined=False):
    """A circuit, the bits of its outputs, and the words of its inputs."""
    circuit = Circuit()
    inputs = split_query(circuit, netlist, circuit.input("x", netlist.signature.input_width))
    given = query_values(circuit, netlist, inputs)
    results = logic_for(netlist.layers, given, netlist.wired_outputs, Goal(optimize, pipelined))
    return circuit, [cell for cells in results.values() for cell in cells], inputs


def simulate_ports(path, inputs, outputs, rows):
    """A row of output values for each row of input values. Ports map their names to widths."""
    ins, outs = (
        [f"{side}{n}" for n in range(len(ports))] for side, ports in (("i", inputs), ("o", outputs))
    )
    lines = [f"reg [{w - 1}:0] {name};" for name, w in zip(ins, inputs.values(), strict=True)]
    lines += [f"wire [{w - 1}:0] {name};" for name, w in zip(outs, outputs.values(), strict=True)]
    pins = (f".{port}({name})" for port, name in zip([*inputs, *outputs], ins + outs, strict=True))
    lines += [f"{path.stem} dut({', '.join(pins)});", "initial begin"]
    for row in rows:
        lines += [f"{name} = 'h{value:x};" for name, value in zip(ins, row, strict=True)]
        lines.append(f'#1 $display("{" %h" * len(outs)}", {", ".join(outs)});')
    bench, program = path.with_name("plain_bench.v"), path.with_name("plain_bench.vvp")
    bench.write_text("\n".join(["module plain_bench;", *lines, "end", "endmodule", ""]))
    subprocess.run(["iverilog", "-o", program, path, bench], check=True)
    output = subprocess.run(["vvp", program], capture_output=True, text=True, check=True).stdout
    return [[int(word, 16) for word in line.split()] for line in output.splitlines()]


def simulate_comb(path, width, queries, output_width=None):
    """(y, conflict) for each query, from a plain Verilog bench on Icarus. An X raises an error."""
    steps = "\n".join(
        f'#1 $display("%h %b", y, c); x = {width}\'h{q:x};' for q in [*queries[1:], 0]
    )
    bench = path.with_name("plain_bench.v")
    bench.write_text(
        f"module plain_bench; reg [{width - 1}:0] x = {width}'h{queries[0]:x};\n"
        f"wire [{(output_width or width) - 1}:0] y; wire c;\n"
        f"{path.stem} dut(.x(x), .y(y), .conflict(c));\ninitial begin\n{steps}\nend\nendmodule\n"
    )
    program = path.with_name("plain_bench.vvp")
    subprocess.run(["iverilog", "-o", program, path, bench], check=True)
    output = subprocess.run(["vvp", program], capture_output=True, text=True, check=True).stdout
    return [(int(y, 16), int(c, 2) == 1) for y, c in map(str.split, output.splitlines())]


def gate_values(roots, inputs, x):
    """One-bit gates evaluated on rows of `x`, a column for each of the input cells."""
    values = dict(zip(inputs, x.T, strict=True))
    for cell in cone(roots, values.keys()):
        operands = [values[operand] for operand in cell.operands]
        if cell.op is Op.CONSTANT:
            values[cell] = np.full(len(x), bool(cell.value))
        elif cell.op is Op.NOT:
            values[cell] = ~operands[0]
        else:
            values[cell] = reduce({Op.AND: np.logical_and, Op.OR: np.logical_or}[cell.op], operands)
    return np.array([values[root] for root in roots]).reshape(len(roots), len(x)).T
