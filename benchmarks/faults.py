"""Single faults planted in emitted Verilog, and what `hwnet prove` says of each.

Run as `python -m benchmarks.faults`. A fault that is called proved must be harmless, which is
checked apart from the prover: by a Yosys miter without a clock, and by `hwnet verify` with one.
"""

import json
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import hwnet
from benchmarks.inputs import DATA, NO_DATA, random_context
from hwnet.toolchain.executor import executor
from hwnet.toolchain.yosys import run_yosys

CORES = (
    ("contexts/zoo.ctx", {}, 30),
    ("contexts/zoo.ctx", {"optimize": False}, 30),
    ("contexts/seasoningplanner_de.cxt", {"network": "positive"}, 30),
    ("contexts/bob-ross.cxt", {}, 30),
    ("rules/funcat.rules", {}, 20),
    ("pumps", {}, 15),
    ("contexts/zoo.ctx", {"arch": "tied"}, 15),
    ("contexts/zoo.ctx", {"arch": "pipelined"}, 15),
    ("contexts/zoo.ctx", {"arch": "scan"}, 15),
)
MITER = """
read_verilog right.v; rename {top} right
read_verilog wrong.v; rename {top} wrong
proc; miter -equiv -flatten right wrong miter; hierarchy -top miter; opt -fast
sat -prove trigger 0 miter
"""


def _flip_a_bit(match: re.Match[str], chance: random.Random) -> str:
    return f"{match[1]}'h{int(match[2], 16) ^ 1 << chance.randrange(int(match[1])):x}"


FAULTS = {
    r"(\d+)'h([0-9a-f]+)": _flip_a_bit,
    r" \|\| !?\w+(?=[ )])": lambda match, chance: "",
    r" && !?\w+(?=[ )])": lambda match, chance: "",
    r"\|\|": lambda match, chance: "&&",
    r"&&": lambda match, chance: "||",
    r"!(?!=)": lambda match, chance: "",
}


def with_a_fault(verilog: str, chance: random.Random, patterns=tuple(FAULTS)) -> str:
    """A wrong bit in a constant, a lost operand, a wrong gate or a lost negation."""
    statements = re.finditer(r"^(?:assign |\s+\S+ <?= ).*;$", verilog, re.MULTILINE)
    sites = [
        match
        for statement in statements
        for pattern in patterns
        for match in re.compile(pattern).finditer(verilog, *statement.span())
    ]
    site = chance.choice(sites)
    return verilog[: site.start()] + FAULTS[site.re.pattern](site, chance) + verilog[site.end() :]


def outcome(task: tuple[Path, int, tuple[str, ...]]) -> str:
    original, seed, patterns = task
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(original, Path(scratch, "core")))
        right = (folder / "core.v").read_text()
        wrong = with_a_fault(right, random.Random(seed), patterns)
        (folder / "core.v").write_text(wrong)
        proof = hwnet.prove(folder, time_limit=60)
        if proof.verdict != "proved":
            return f"unknown (seed {seed}: {proof.reason})" if proof.reason else proof.verdict
        if "posedge" in right:
            harmless = bool(hwnet.verify(folder))
        else:
            Path(scratch, "right.v").write_text(right)
            Path(scratch, "wrong.v").write_text(wrong)
            harmless = "SUCCESS" in run_yosys(MITER.format(top="core"), Path(scratch), 600)
        return "proved and harmless" if harmless else "WRONGLY PROVED"


def main() -> None:
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    cores = [
        (name, Path("examples/pumps.sllp") if name == "pumps" else DATA / name, options, count)
        for name, options, count in CORES
    ]
    cores.append(("1000 × 100", random_context(1000, 100), {"optimize": False}, 1))
    results, total = {}, Counter()
    with tempfile.TemporaryDirectory() as scratch, executor(2) as pool:
        for number, (name, source, options, count) in enumerate(cores):
            folder = Path(scratch, str(number))
            hwnet.build(source, folder, name="core", verify=False, **options)
            patterns = tuple(FAULTS)[: 1 if count == 1 else None]  # the last is a wrong weight
            tasks = [(folder, 1000 * number + seed, patterns) for seed in range(count)]
            found = results[f"{name} {options}"] = Counter(pool.map(outcome, tasks))
            print(name, options, dict(found), flush=True)
            total += found
    print(dict(total))
    Path("out").mkdir(exist_ok=True)
    Path("out/faults.json").write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
