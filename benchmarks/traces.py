"""Programs with time: processor seconds for `check` and `diff`, beside a search step by step.

Run as `python -m benchmarks.traces [NAME ...]`. The baseline is the same search without jumps.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import hwnet
from hwnet.verification.reachability import search

EXAMPLES = Path(__file__).parent.parent / "examples"
SECONDS, BASELINE_SECONDS = 300, 3


def program(*lines: str, inputs: str = "a, b") -> str:
    return "\n".join(["tick 1ms", f"input {inputs}", "output y", *lines])


def plant(channels: int) -> str:
    """For each channel a debouncer, a hysteresis with a delay, and a latch."""
    lines = []
    for i in range(channels):
        lines += [
            f"t{i} > 3000 or was hot{i} and t{i} > 2800 -> hot{i}",
            f"not rise reset since ((a{i} for 20ms) or (hot{i} for 500ms)) -> fault{i}",
            f"fault{i} -> trip",
            f"never y and (t{i} > 3000 for 500ms)",
        ]
    lines.append("(rise start and (not trip for 2s) or was y) and not trip -> y")
    sensors = ", ".join(f"a{i}, t{i}: u12" for i in range(channels))
    return program(*lines, inputs=f"start, reset, {sensors}")


BURNER = (EXAMPLES / "burner.logic").read_text()
CASES: dict[str, tuple[str, ...]] = {
    **{n: ((EXAMPLES / f"{n}.logic").read_text(),) for n in ("starter", "two_hand", "burner")},
    "two hours": (program("(a for 1h) for 1h -> y", "always y implies a for 2h"),),
    "hour's bug": (program("(a for 1h) and (b within 1h) -> y", "never y and (not b for 59min)"),),
    "counted seconds": (
        program("not was s for 999ms -> s", "count(s, a) >= 3600 -> y", "never y"),
    ),
    "blinker and hour": (
        program(
            "(not was on for 499ms) or was on and not (was on for 500ms) -> on",
            "on and (a for 1h) -> y",
            "never y",
        ),
    ),
    "16 channels": (plant(16),),
    "4 timers at once": (
        program(
            *(f"(a{i} and (b for 1s)) for {500 + 7 * i}ms -> y" for i in range(4)),
            "never y",
            inputs="b, a0, a1, a2, a3",
        ),
    ),
    "burner's diff": (BURNER, BURNER.replace("for 1s", "for 1001ms")),
}


def timed(texts: tuple[str, ...], seconds: float) -> str:
    judge: Callable = hwnet.diff if texts[1:] else hwnet.check
    programs, start = [hwnet.parse_logic(text) for text in texts], time.process_time()
    result = judge(*programs, time_limit=seconds)
    verdict = result.verdict
    if found := result.counterexample:
        verdict += f" in {found['steps']:,} steps{'' if found['shortest'] else ' or fewer'}"
    return f"{verdict} | {time.process_time() - start:.1f}"


if __name__ == "__main__":
    print("| Program | Verdict | Seconds | Without jumps | Seconds |\n|---|---|--:|---|--:|")
    for name in sys.argv[1:] or CASES:
        ours = timed(CASES[name], SECONDS)
        with mock.patch.object(search, "_LONGEST_STEPPED", [1 << 64]):
            print(f"| {name} | {ours} | {timed(CASES[name], BASELINE_SECONDS)} |", flush=True)
