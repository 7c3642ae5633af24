"""The MyHDL bench, which runs as a program in the folder of its job."""

import json
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from myhdl import Signal, Simulation, delay, intbv


def _play(trace: TextIO) -> None:
    job = json.loads(Path("job.json").read_text())
    pins = {name: Signal(intbv(0)[n:] if n > 1 else False) for name, n in job["widths"].items()}
    core = runpy.run_path("core.py")[job["block"]](*pins.values())

    def drive(stimulus: int) -> None:
        for name, start in job["stimulus"].items():
            if name in pins:
                pins[name].next = stimulus >> start & (1 << len(pins[name])) - 1
            else:  # a script's reset is always active high
                pins["rst_n"].next = not stimulus >> start & 1
        for name, (start, width) in job["skips"].items():
            if amount := stimulus >> start & (1 << width) - 1:
                counter = core.symdict[name]
                counter.next = (counter + amount) % 2 ** len(counter)

    def response() -> str:
        return f"{sum(int(pins[name]) << start for name, start in job['response'].items()):x}"

    def steps() -> Iterator[object]:
        now, last, shown = 0, None, ""
        for step, line in enumerate(Path("script").read_text().splitlines()):
            stimulus, cycles, until_ready, pattern = line.split()
            drive(int(stimulus, 16))
            if not job["clocked"]:
                yield delay(10)
                trace.write(f"{step} {response()}\n")
                continue
            for waited in range(1, int(cycles) + 1):
                takes = int(pattern, 16) >> now % 32 & 1
                if "m_axis_tready" in pins and not job["stepped"]:
                    pins["m_axis_tready"].next = takes
                yield delay(5)
                if job["stepped"]:
                    seen, shown = [True, response() != shown], response()
                else:
                    seen = [any(pins[x] for x in job[side]) for side in ("readies", "valids")]
                ready, valid = seen
                gives_up = until_ready == "1" and waited == int(cycles) and not ready
                if waited == 1 or gives_up or valid or seen != last:
                    data = response() if valid else "0"
                    trace.write(f"{step} {now} {takes} {ready:d} {valid:d} {data}\n")
                if gives_up:
                    return
                last, now, pins["clk"].next = seen, now + 1, True
                yield delay(5)
                pins["clk"].next = False
                if until_ready == "1" and ready:
                    break

    Simulation(core, steps()).run(quiet=True)
    trace.write("end\n")


if __name__ == "__main__":
    with Path("trace").open("w", buffering=1) as opened:
        _play(opened)
