"""The clocked examples beside the same designs written by hand, and the time of their proofs.

Run as `python -m benchmarks.clocked [DEVICE...]`. Each design by hand is first proved to equal its
example, so that the two have the same ports and timing.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import hwnet

HERE = Path(__file__).parent


def area(folder: Path, device: str) -> str:
    figures = hwnet.synth(folder, device=device)
    return f"{figures.luts} / {figures.flip_flops}"


def seconds_to_prove(folder: Path) -> float:
    start = sum(os.times()[:4])
    proof = hwnet.prove(folder)
    assert proof, proof
    return sum(os.times()[:4]) - start


def main(devices: list[str]) -> None:
    headings = (f"{device}, by hand | hwnet" for device in devices)
    print(f"| LUTs / flip-flops | {' | '.join(headings)} | Proof, CPU s |")
    print("|---|" + "--:|" * (2 * len(devices) + 1))
    for written in sorted((HERE / "by_hand").glob("*.v")):
        with tempfile.TemporaryDirectory() as scratch:
            ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
            hwnet.build(HERE.parent / "examples" / f"{written.stem}.logic", ours, verify=False)
            shutil.copy(written, shutil.copytree(ours, theirs))
            seconds_to_prove(theirs)
            cells = [area(folder, device) for device in devices for folder in (theirs, ours)]
            seconds = seconds_to_prove(ours)
        print(f"| {written.stem} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["ice40", "ecp5", "xilinx"])
