"""Time and memory of reading contexts up to 100,000 × 1,000, beside the obvious way.

Run as `python -m benchmarks.reading`; on Linux, since the peak memory comes from /proc.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from hwnet import formats
from hwnet.fca.context import Context

ATTRIBUTES = 1000
OBJECTS = (25_000, 50_000, 100_000)
DENSITY = 0.1
SUFFIXES = (".cxt", ".csv", ".dat", ".json")

HWNET = ("from hwnet.formats import read", "read(path)")
BASELINES = {
    ".cxt": ("", "[[cell == 'X' for cell in line] for line in open(path)]"),
    ".csv": ("import pandas", "pandas.read_csv(path, index_col=0).astype(bool)"),
    ".dat": ("", "[list(map(int, line.split())) for line in open(path)]"),
    ".json": ("import json", "json.load(open(path))"),
}

# ru_maxrss would count the parent's memory at the fork.
PROGRAM = """
import re, sys, time
{setup}
path = sys.argv[1]
start = time.perf_counter()
{call}
seconds = time.perf_counter() - start
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def measure(reader: tuple[str, str], path: Path) -> tuple[float, float]:
    """Seconds and peak megabytes, in a process of its own."""
    program = PROGRAM.format(setup=reader[0], call=reader[1])
    command = [sys.executable, "-c", program, str(path)]
    seconds, kilobytes = subprocess.check_output(command, text=True).split()
    return float(seconds), int(kilobytes) * 1024 / 1e6


def main() -> None:
    random = np.random.default_rng(0)
    results = []
    print(
        "| Format | Objects | File MB | Seconds | Peak MB | Baseline s | Baseline MB | Speed-up |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in sys.argv[1:] or SUFFIXES:
            for objects in OBJECTS:
                path = Path(folder, f"context{suffix}")
                context = Context(
                    random.integers(0, 100, (objects, ATTRIBUTES), np.uint8) < 100 * DENSITY
                )
                formats.write(context, path)
                if objects == OBJECTS[0]:
                    assert np.array_equal(formats.read(path).rows, context.rows)
                seconds, peak = measure(HWNET, path)
                row = {"format": suffix, "objects": objects, "seconds": seconds, "peak_mb": peak}
                beside = "| | |"
                if objects == OBJECTS[-1]:
                    other, other_peak = measure(BASELINES[suffix], path)
                    row |= {"baseline_seconds": other, "baseline_peak_mb": other_peak}
                    beside = f"{other:.1f} | {other_peak:,.0f} | {other / seconds:.1f} |"
                results.append(row)
                size = path.stat().st_size / 1e6
                own = f"{size:.0f} | {seconds:.2f} | {peak:.0f}"
                print(f"| `{suffix}` | {objects:,} | {own} | {beside}", flush=True)
    Path("out").mkdir(exist_ok=True)
    Path("out/reading.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
