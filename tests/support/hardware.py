"""Running and linting Verilog in tests, without hwnet's own verifier."""

import subprocess
from functools import reduce

import numpy as np

from hwnet.rtl.cells import Op, cone


def lint(path):
    command = ["verilator", "--lint-only", "-Wall", path.name]
    result = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    assert result.returncode == 0 and "%Warning" not in result.stderr, result.stderr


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
