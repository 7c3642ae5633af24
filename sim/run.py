"""Runs the benches on Icarus Verilog: `python -m sim.run [BENCH...]`."""

import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from sim import ROOT

# The files in hdl/. The first is the top level.
BENCHES = {
    "combinational": ["animals.v"],
    "stream": ["pumps.v"],
    "loadable": ["shapes.v"],
    "icebreaker": [
        "icebreaker/icebreaker.v",
        "icebreaker/uart_rx.v",
        "icebreaker/uart_tx.v",
        "animals_pipelined.v",
    ],
}


def passes(bench: str, folder: Path) -> bool:
    sources = [ROOT / "hdl" / name for name in BENCHES[bench]]
    common = {"hdl_toplevel": sources[0].stem, "build_dir": folder}
    runner = get_runner("icarus")
    runner.build(sources=sources, always=True, **common)
    # The runner returns normally even when a test fails.
    tests, failures = get_results(runner.test(test_module=f"sim.{bench}", **common))
    return tests > 0 and not failures


if __name__ == "__main__":
    chosen = sys.argv[1:] or list(BENCHES)
    if not set(chosen) <= BENCHES.keys():
        sys.exit(f"the benches are {', '.join(BENCHES)}")
    failed = [bench for bench in chosen if not passes(bench, ROOT / "out" / "sim" / bench)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
