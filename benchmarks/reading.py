"""Time and memory of reading contexts up to 100,000 × 1,000, beside the obvious way.

Run as `python -m benchmarks.reading`; on Linux, since the peak memory comes from /proc.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from hwnet.kinds import formats
from hwnet.kinds.closure.definition.context import Context

ATTRIBUTES = 1000
OBJECTS = (25_000, 50_000, 100_000)
DENSITY = 0.1
SUFFIXES = (".cxt", ".csv", ".dat", ".json", ".cex")

HWNET = ("from hwnet.kinds.formats import read", "read(path)")
BASELINES = {
    ".cxt": ("", "[[cell == 'X' for cell in line] for line in open(path)]"),
    ".csv": ("import pandas", "pandas.read_csv(path, index_col=0).astype(bool)"),
    ".dat": ("", "[list(map(int, line.split())) for line in open(path)]"),
    ".json": ("import json", "json.load(open(path))"),
    ".cex": (
        "from xml.etree.ElementTree import iterparse",
        "for _, element in iterparse(path): element.clear()",
    ),
}

# ru_maxrss would count the parent's memory at the fork.
PROGRAM = """
import re, sys, time
{setup}
path = sys.argv[1]
start = time.process_time()
{call}
seconds = time.process_time() - start
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_cex(context: Context, path: Path) -> None:
    """As ConExp saves it. hwnet only reads this format."""
    numbers = range(len(context.attributes))
    crosses = np.array([f'<HasAttribute AttributeIdentifier="{at}" />' for at in numbers], object)
    with path.open("w") as file:
        file.write('<ConceptualSystem><Contexts><Context Identifier="0" Type="Binary"><Attributes>')
        for number, name in enumerate(context.attributes):
            file.write(f'<Attribute Identifier="{number}"><Name>{name}</Name></Attribute>')
        file.write("</Attributes><Objects>")
        for name, row in zip(context.objects, context.incidence, strict=True):
            intent = "".join(crosses[row])
            file.write(f"<Object><Name>{name}</Name><Intent>{intent}</Intent></Object>")
        file.write("</Objects></Context></Contexts></ConceptualSystem>")


def measure(reader: tuple[str, str], path: Path) -> tuple[float, float]:
    """Seconds of processor time and peak megabytes, in a process of its own."""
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
                (write_cex if suffix == ".cex" else formats.write)(context, path)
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
