"""Time and memory of `hwnet build` and `hwnet verify` on the public data, beside Python's start.

Run as `python -m benchmarks.builds [contexts] [rules]`, on Linux. It fails if any verdict does.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from benchmarks.inputs import DATA, NO_DATA

IMPORTS = "import cocotb, myhdl, numpy, onnx, onnxruntime"


def measured(*arguments: object) -> tuple[str, float, int]:
    """The output, the seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{output}")
    return output, time.perf_counter() - start, usage.ru_maxrss // 1024


def row(path: Path, network: str, arch: str, start_up: float) -> str:
    with tempfile.TemporaryDirectory() as out:
        options = ["-o", out, "--network", network, "--arch", arch]
        _, building, memory = measured("-m", "hwnet", "build", path, *options)
        output, verifying, more_memory = measured("-m", "hwnet", "verify", out, "--json")
        size = next(Path(out).glob("*.onnx")).stat().st_size // 1000
    simulated = json.loads(output)["checks"][0]
    vectors = f"{'all ' * simulated['exhaustive']}{simulated['vectors']:,}"
    return (
        f"| {path.name} | {network} | {arch} | {building:.1f} | {verifying:.1f} "
        f"| {(building + verifying) / start_up:.0f} | {max(memory, more_memory)} "
        f"| {vectors} | {size:,} |"
    )


def main(groups: list[str]) -> None:
    if not DATA.is_dir():
        sys.exit(NO_DATA)
    start_up = min(measured("-c", IMPORTS)[1] for _ in range(3))
    print(f"Importing the libraries takes {start_up:.2f} s.\n")
    print(
        "| Source | Network | Arch | Build, s | Verify, s | ÷ imports | MB | Simulated | ONNX, kB |"
    )
    print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    cases = []
    if "contexts" in groups:
        contexts = [
            path for path in sorted(DATA.glob("contexts/*")) if path.suffix in (".cxt", ".ctx")
        ]
        cases += product(contexts, ("negative", "positive"), ("comb", "tied"))
    if "rules" in groups:
        taxonomies = [DATA / "rules/funcat.rules", DATA / "rules/gene-ontology.rules"]
        cases += product(taxonomies, ("auto", "negative"), ("comb",))
    for case in cases:
        print(row(*case, start_up), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["contexts", "rules"])
