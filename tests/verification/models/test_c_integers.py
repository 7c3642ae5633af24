"""The prover's meaning of C's integers, against a compiler's."""

import random
import subprocess

from hwnet.verification.c.execution import Execution, Variable, bytes_of
from hwnet.verification.c.integers import BYTE, TYPES
from hwnet.verification.c.source import parsed
from hwnet.verification.proof.graph import Graph
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.simulation import Simulation
from tests.support.tools import program

CONSTANTS = "0 1 7 017 255u 0x7fffffff 0x80000000 2147483648 0xffffffffffffffff 5LL UINT64_C(3)"
OPERATORS = ["+", "-", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]
MAIN = r"""
#include <stdio.h>
int main(void) {
    unsigned number, a, b;
    while (scanf("%u %u %u", &number, &a, &b) == 3) {
        uint8_t in[] = {a, b}, out[8];
        all[number](in, out);
        for (int at = 8; at--;) printf("%02x", out[at]);
        puts("");
    }
}
"""


def expression(rng, depth):
    if not depth:
        return rng.choice(
            ["in[0]", "in[1]", "(int8_t)(in[1] - 128)", rng.choice(CONSTANTS.split())]
        )
    a, b, c = (expression(rng, rng.randrange(depth)) for _ in range(3))
    forms = [
        *(f"({a} {rng.choice(OPERATORS)} {b})" for _ in range(4)),
        f"({a} * {rng.choice(['3', 'in[0]', '0x1000001'])})",
        f"({rng.choice('~!-+')} {a})",
        f"(({rng.choice(list(TYPES))}){a})",
        f"({a} {rng.choice(['<<', '>>'])} {rng.choice([0, 1, 7, 24, 31])})",
        f"({a} ? {b} : {c})",
    ]
    return rng.choice(forms)


def function(rng, number):
    first, second, condition = (expression(rng, depth) for depth in (4, 3, 2))
    stores = "".join(f"out[{at}] = (uint64_t)v >> {8 * at};" for at in range(8))
    return f"""void f{number}(const uint8_t *in, uint8_t *out) {{
        {rng.choice(["uint64_t", "uint64_t", *TYPES])} v = {first};
        if ({condition}) v {rng.choice(["=", "+=", "^="])} {second};
        {stores}
        if (v == 1) return;
        out[7] ^= 1;
    }}\n"""


def test_whatever_has_no_hazard_is_defined_and_agrees_with_the_compiler(tmp_path):
    rng, count, deadline = random.Random(0), 200, Deadline.after(600)
    text = "#include <stdint.h>\n" + "".join(function(rng, number) for number in range(count))
    rows = [(a, b) for a in (0, 1, 127, 128, 200, 255) for b in (0, 3, 127, 128, 255)]
    asked, expected = [], []
    for number, definition in enumerate(parsed({"f.c": text.encode()}, "f.c", deadline)):
        graph = Graph()
        x = graph.variables(16)
        arrays = {"in": bytes_of(x, True), "out": [Variable.unset(BYTE) for _ in range(8)]}
        execution = Execution(graph, deadline, arrays)
        execution.run(definition.body)
        given = {
            bit >> 1: sum(((a | b << 8) >> place & 1) << row for row, (a, b) in enumerate(rows))
            for place, bit in enumerate(x)
        }
        simulation = Simulation(graph, len(rows), given)
        planes = simulation.signatures(execution.final("out"))
        for row, (a, b) in enumerate(rows):
            if not simulation[graph.any(execution.hazards)] >> row & 1:
                asked.append(f"{number} {a} {b}\n")
                expected.append(sum((bits >> row & 1) << at for at, bits in enumerate(planes)))
    assert 0.6 < len(asked) / (count * len(rows)) < 0.99

    names = ", ".join(f"f{number}" for number in range(count))
    table = f"void (*all[])(const uint8_t *, uint8_t *) = {{{names}}};"
    (tmp_path / "f.c").write_text(text + table + MAIN)
    traps = "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"
    subprocess.run([program("cc"), "-std=c99", "-w", *traps, "f.c"], cwd=tmp_path, check=True)
    said = subprocess.check_output(tmp_path / "a.out", input="".join(asked), text=True)
    assert [int(line, 16) for line in said.split()] == expected
