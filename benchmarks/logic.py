"""Programs and decision tables: area beside hand-written Verilog, time to a proof, and clock rate.

Run as `python -m benchmarks.logic [area] [proofs] [clock] [large]`, on Linux.
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator
from ipaddress import IPv4Network
from pathlib import Path

import hwnet
from benchmarks.area import luts_and_depth
from benchmarks.builds import measured
from benchmarks.inputs import DATA, NO_DATA, shared_filter
from hwnet.kinds.logic.definition.conditions import Condition, Name, Not, Within

EXAMPLES = Path(__file__).parent.parent / "examples"
FILTERS = ("acl1", "fw1") if DATA.is_dir() else ()


def alarms(rules: int) -> str:
    """A seeded plant: limits, windows, differences and votes on 12 sensors and 16 switches."""
    draw = random.Random(rules)
    sensors, switches = [f"s{i}" for i in range(12)], [f"k{i}" for i in range(16)]

    def test() -> str:
        (a, b), level = draw.sample(sensors, 2), draw.randrange(100, 4000, 50)
        votes = ", ".join(draw.sample(switches, 5))
        plain = [f"{a} > {level}", f"{a} < {level}", draw.choice(switches)] * 3
        rarer = [f"{a} in {level}..{level + 90}", f"{a} == {level}", f"{a} > {b}"]
        return draw.choice([*plain, *rarer, f"{a} + 2*{b} >= {level * 3}", f"atleast(3, {votes})"])

    outputs = [f"y{i}" for i in range(max(2, rules // 5))]
    lines = [f"input {', '.join([*(f'{s}: u12' for s in sensors), *switches])}"]
    lines.append(f"output {', '.join(outputs)}")
    lines += [f"{test()} and not {test()} -> {outputs[i % len(outputs)]}" for i in range(rules)]
    return "\n".join(lines)


def packet_filter(rows: int) -> str:
    """A seeded filter in no order, on one network for every ten rows."""
    draw = random.Random(rows)
    lengths = [8, 16, 20, 24, 24, 28, 32, 32, 32]
    networks = [
        str(IPv4Network((draw.getrandbits(32), draw.choice(lengths)), strict=False))
        for _ in range(2 + rows // 10)
    ]
    ports = [
        *(str(draw.randrange(10_000)) for _ in range(200)),
        *["0..1023", "1024..65535", "*"] * 20,
    ]
    columns = [
        [*networks, "*"],
        networks,
        ["*"] * 9 + ["1024..65535"],
        ports,
        ["6", "6", "17", "*"],
    ]
    drawn = [list(map(draw.choice, [*columns, ["permit", "deny"]])) for _ in range(rows)]
    # As numbers, the actions let the table leave inputs uncovered.
    lines = [",".join([*cells, str(int(action != drawn[0][-1]))]) for *cells, action in drawn]
    return "\n".join(["src:ipv4,dst:ipv4,sport:u16,dport:u16,proto:u8,action:out", *lines])


def ports(source: hwnet.Logic | hwnet.DecisionTable, output: str) -> str:
    declared = [
        f"{direction} {'signed ' * v.signed}[{v.width - 1}:0] {v.name}"
        for direction, variables in (("input", source.inputs), (output, source.outputs))
        for v in variables
    ]
    return f"module core({', '.join(declared)});"


def expression(condition: Condition) -> str:
    """Sums are plain integer arithmetic, which is exact for these programs."""
    if isinstance(condition, Name):
        return condition.name
    if isinstance(condition, Not):
        return f"!({expression(condition.operand)})"
    if isinstance(condition, Within):
        low, high, terms = condition.low, condition.high, condition.terms
        signs = any(v.signed for v, _ in terms) or (low or 0) < 0
        words = {
            v: f"$signed({{1'b0, {v.name}}})" if signs and not v.signed else v.name
            for v, _ in terms
        }
        parts = [(words[v] if abs(k) == 1 else f"{abs(k)} * {words[v]}", k > 0) for v, k in terms]
        total = " + ".join(text for text, added in parts if added)
        taken = "".join(f" + {text}" for text, added in parts if not added)
        if taken and (low, high) in ((1, None), (0, 0)):
            return f"{total} {'>' if low else '=='} {taken[3:]}"
        total += taken.replace("+", "-")
    else:
        low, high, votes = condition.low, condition.high, [*map(expression, condition.operands)]
        if high is None and low in (1, len(votes)):
            return (" || " if low == 1 else " && ").join(f"({vote})" for vote in votes)
        total = " + ".join(f"({vote})" for vote in votes)
    ends = [("==", low)] if low == high else [(">=", low), ("<=", high)]
    return " && ".join(f"{total} {relation} {end}" for relation, end in ends if end is not None)


def assigns(program: hwnet.Logic) -> str:
    inner = program.rules_for.keys() - {output.name for output in program.outputs}
    lines = [ports(program, "output"), *(f"wire {name};" for name in sorted(inner))]
    for name, rules in program.rules_for.items():
        reasons = " || ".join(f"({expression(rule.condition)})" for rule in rules)
        lines.append(f"assign {name} = {reasons};")
    return "\n".join([*lines, "endmodule"])


def chain_of_ifs(table: hwnet.DecisionTable) -> str:
    """The last row comes first, since Yosys runs out of stack on a thousand nested `else`s."""

    def test(name: str, width: int, low: int, high: int) -> str:
        free = (low ^ high).bit_length()
        if high - low + 1 != 1 << free:
            return f"{name} >= {width}'d{low} && {name} <= {width}'d{high}"
        return (
            f"{name}[{width - 1}:{free}] == {width - free}'d{low >> free}" if free < width else "1"
        )

    def setting(*values: int) -> str:
        return " ".join(f"{v.name} = {n};" for v, n in zip(table.outputs, values, strict=True))

    lines = [ports(table, "output reg"), "always @* begin", setting(*[0] * len(table.outputs))]
    for index, row in reversed(list(enumerate(table.rows))):
        cells = (
            " || ".join(test(v.name, v.width, *ends) for ends in cell)
            for v, cell in zip(table.inputs, row.cells, strict=True)
        )
        lines.append(f"if (({') && ('.join(cells)})) begin {setting(1, index, *row.results)} end")
    return "\n".join([*lines, "end", "endmodule"])


def area() -> Iterator[str]:
    yield "| Source | Rules | By hand | hwnet | Ratio | Depth |\n|---|--:|--:|--:|--:|--:|"
    sources = {"interlock": hwnet.read(EXAMPLES / "interlock.logic")}
    sources |= {f"alarms-{count}": hwnet.parse_logic(alarms(count)) for count in (10, 200)}
    sources["firewall"] = hwnet.read(EXAMPLES / "firewall.csv", first_match=True)
    sources |= {f"filter-{count}": hwnet.parse_table(packet_filter(count)) for count in (30, 300)}
    sources |= {name: hwnet.parse_table(shared_filter(name)) for name in FILTERS}
    for name, source in sources.items():
        with tempfile.TemporaryDirectory() as out:
            hwnet.build(source, out, verify=False)
            ours, depth = luts_and_depth((Path(out) / "core.v").read_text())
        written = assigns(source) if isinstance(source, hwnet.Logic) else chain_of_ifs(source)
        theirs, their_depth = luts_and_depth(written)
        yield (
            f"| {name} | {len(source.rule_names):,} | {theirs:,} | {ours:,} "
            f"| {theirs / ours:.2f} | {their_depth} → {depth} |"
        )


def cost(*arguments: object) -> str:
    """Seconds of processor time, with those of its tools, and megabytes."""
    before = sum(os.times()[2:4])
    _, _, memory = measured("-m", "hwnet", *arguments)
    return f" {sum(os.times()[2:4]) - before:.0f} | {memory:,} |"


def timed(tables: dict[str, str], archs: tuple[str, ...], prove: bool) -> Iterator[str]:
    yield "| Table | Arch | Build, s | MB | Proof, s | MB |\n|---|---|--:|--:|--:|--:|"
    for name, arch in ((name, arch) for name in tables for arch in archs):
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, f"{name}.csv"), Path(folder, "out")
            path.write_text(tables[name])
            figures = cost("build", path, "--first-match", "--arch", arch, "-o", out)
            figures += cost("prove", out, "--time-limit", 3600) if prove else " | |"
        yield f"| {name} | {arch} |{figures}"


def proofs() -> Iterator[str]:
    tables = {name: shared_filter(name) for name in FILTERS}
    return timed(tables, ("comb", "pipelined"), True) if tables else iter([NO_DATA])


def large() -> Iterator[str]:
    return timed({"filter-10000": packet_filter(10_000)}, ("comb", "pipelined"), False)


def clock() -> Iterator[str]:
    yield "| Table | LUT4 | Flip-flops | Latency | MHz | Part |\n|---|--:|--:|--:|--:|---|"
    for name in FILTERS:
        with tempfile.TemporaryDirectory() as out:
            hwnet.build(hwnet.parse_table(shared_filter(name)), out, name=name, arch="pipelined")
            found = hwnet.synth(out, device="ecp5", place=True)
        yield (
            f"| {name} | {found.luts:,} | {found.flip_flops:,} | {found.latency} "
            f"| {found.mhz:.0f} | {found.part} |"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (area, proofs, clock, large)}
    for wanted in sys.argv[1:] or parts:
        for line in parts[wanted]():
            print(line, flush=True)
        print()
