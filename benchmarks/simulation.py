"""The time and the fault coverage of `hwnet verify`, beside the time of the build.

Run as `python -m benchmarks.simulation`, or name some of `defaults`, `quick` and `million`.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hwnet
from benchmarks.inputs import DATA, NO_DATA, random_context
from hwnet.api.folders import OpenBuild
from hwnet.targets import TARGETS
from hwnet.verification.judging import verify_folder

MUSHROOM = DATA / "contexts/mushroom.cxt"


def defaults():
    yield "zoo", DATA / "contexts/zoo.ctx", {}, hwnet.verify
    yield "gene-ontology", DATA / "rules/gene-ontology.rules", {}, hwnet.verify
    for arch in ("comb", "pipelined", "tied", "scan"):
        yield "mushroom", MUSHROOM, {"arch": arch}, hwnet.verify
    for arch in ("comb", "tied"):
        yield "mushroom", MUSHROOM, {"arch": arch, "optimize": False}, hwnet.verify


def quick():
    def as_in_build(folder):
        opened = OpenBuild(folder)
        return verify_folder(opened.inspection(), TARGETS.values())

    yield "24 × 24", hwnet.Context(~np.eye(24, dtype=bool)), {}, as_in_build
    large = random_context(100_000, 256)
    yield "100,000 × 256", large, {"arch": "scan"}, as_in_build


def million():
    def on_verilator(folder):
        return hwnet.verify(folder, simulator="verilator", vectors=1_000_000)

    yield "mushroom on Verilator", MUSHROOM, {}, on_verilator


def main() -> None:
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    groups = {group.__name__: group for group in (quick, defaults, million)}
    rows = []
    for group in sys.argv[1:] or groups:
        for name, source, options, verify in groups[group]():
            with tempfile.TemporaryDirectory() as scratch:
                start = time.perf_counter()
                hwnet.build(source, Path(scratch, "core"), verify=False, **options)
                built = time.perf_counter()
                result = verify(Path(scratch, "core"))
            row = {
                "source": name,
                **options,
                "verdict": result.verdict,
                "build": round(built - start, 1),
                "verify": round(time.perf_counter() - built, 1),
                "vectors": result.checks[0].vectors,
                "coverage": result.details.get("fault_coverage", {}).get("share"),
            }
            print(row, flush=True)
            rows.append(row)
    Path("out").mkdir(exist_ok=True)
    Path("out/simulation.json").write_text(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
