"""Concept lattices beside pyfim and `concepts`, and the experiments of the PIRA paper.

Run as `python -m benchmarks.lattice [headline] [table1] [others] [scaling]`, on Linux, with the
`bench` extra. Figures and plots go to out/lattice/.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.inputs import DATA, NO_DATA
from benchmarks.lattice_peers import PROGRAMS, Run, run
from hwnet.base.errors import LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.basis import canonical_basis
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.analysis.reduce import irreducible_rows
from hwnet.kinds.closure.definition.context import Context

CONTEXTS = DATA / "contexts"
OUT = Path("out/lattice")
ROUNDS = 5
MOST_SECONDS = 15
PYFIM = "pyfim (counts only)"


def coin_flips(objects: int, attributes: int, density: float = 0.1) -> Context:
    return Context(np.random.default_rng(0).random((objects, attributes)) < density)


def one_hot(groups: int, seed: int) -> Context:
    """Table 1's kind of context: 1,000 objects, each with one of k values in each of k groups."""
    values = np.random.default_rng(seed).integers(groups, size=(1000, groups))
    return Context(np.eye(groups, dtype=bool)[values].reshape(1000, -1))


SERIES: dict[str, tuple[str, list[int], Callable[[int], Context]]] = {
    "objects": (
        "objects (100 attributes, 10% density)",
        [100, 1000, 2500, 5000, 10_000, 20_000],
        lambda count: coin_flips(count, 100),
    ),
    "attributes": (
        "attributes (1,000 objects, 10% density)",
        [10, 20, 40, 60, 80, 100],
        lambda count: coin_flips(1000, count),
    ),
    "density": (
        "density in % (1,000 objects, 100 attributes)",
        [2, 5, 10, 14, 18, 22],
        lambda percent: coin_flips(1000, 100, percent / 100),
    ),
    "diagonal": (
        "objects and attributes (all but the diagonal)",
        [8, 12, 14, 16, 18, 20],
        lambda size: Context(~np.eye(size, dtype=bool)),
    ),
}


def check_agreement(runs: list[Run]) -> None:
    assert len({each.concepts for each in runs}) == 1, runs
    assert len({each.edges for each in runs} - {None}) == 1, runs


def headline() -> object:
    """The programs take turns, so that a busy moment falls on all of them."""
    contexts = {"20000 × 100": coin_flips(20_000, 100)}
    if CONTEXTS.is_dir():
        contexts["mushroom"] = formats.read(CONTEXTS / "mushroom.cxt")
    figures = {}
    for name, context in contexts.items():
        runs: dict[str, list[Run]] = {PYFIM: [], "hwnet": [], "hwnet, one thread": []}
        for program in [*runs] * ROUNDS:
            runs[program].append(run(program, context, 600))
        check_agreement([each for own in runs.values() for each in own])
        print(f"{name}: {runs['hwnet'][0].concepts:,} concepts, {runs['hwnet'][0].edges:,} edges")
        for program, own in runs.items():
            seconds, peer = ([each.seconds for each in some] for some in (own, runs[PYFIM]))
            print(
                f"  {program:<20} best {min(seconds):.3f} s ({min(peer) / min(seconds):.1f} ×)"
                f", median {median(seconds):.3f} s ({median(peer) / median(seconds):.1f} ×)"
                f", CPU {median(map(attrgetter('cpu_seconds'), own)):.3f} s"
                f", peak {max(map(attrgetter('peak_megabytes'), own)):.0f} MB"
            )
        figures[name] = {key: [each._asdict() for each in own] for key, own in runs.items()}
    return figures


def table1() -> object:
    figures = {}
    for groups, published in ((6, 8377), (7, 14_190), (9, 26_065)):
        counts = [len(concept_lattice(one_hot(groups, seed))) for seed in range(20)]
        worst = max(abs(count / published - 1) for count in counts)
        print(
            f"1000 × {groups**2}: paper {published:,}, mean of 20 seeds {mean(counts):,.0f} "
            f"({mean(counts) / published - 1:+.1%}, worst seed {worst:.1%})"
        )
        figures[groups**2] = {"counts": counts, "runs": every_program(one_hot(groups, 0), PROGRAMS)}
    return figures


def every_program(context: Context, programs: Iterable[str]) -> dict[str, Run]:
    """Of those that end in time. A quick one runs three times, and its best run counts."""
    runs = {}
    for program in programs:
        if first := run(program, context, MOST_SECONDS):
            more = [run(program, context, 600) for _ in range(2 * (first.seconds < 1))]
            runs[program] = min([first, *more])
    check_agreement(list(runs.values()))
    times = "; ".join(f"{program} {each.seconds:.3g} s" for program, each in runs.items())
    print(f"  {context}, {runs['hwnet'].concepts:,} concepts: {times}", flush=True)
    return runs


def scaling() -> object:
    figures = {}
    for name, (axis, sizes, make) in SERIES.items():
        print(axis)
        points, programs = {}, list(PROGRAMS)
        for size in sizes:
            points[size] = every_program(make(size), programs)
            programs = list(points[size])
        plot(points, axis, OUT / f"lattice-{name}.svg")
        figures[name] = points
    return figures


def plot(points: dict[int, dict[str, Run]], axis: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": axis, "ylabel": "seconds", "yscale": "log"})
    colours = ["#1d4ed8", "#7dabf8", "#0f766e", "#d97706", "#9f1239"]
    for program, colour, marker in zip(PROGRAMS, colours, "oo^sD", strict=True):
        seconds = {size: runs[program].seconds for size, runs in points.items() if program in runs}
        style = {"color": colour, "marker": marker, "markersize": 4}
        axes.plot(list(seconds), list(seconds.values()), label=program, **style)
        if stopped := [size for size in points if size not in seconds]:
            last = [*seconds.items()][-1:]
            line = zip(*last, (stopped[0], MOST_SECONDS), strict=True)
            axes.plot(*line, linestyle=":", fillstyle="none", **style)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.locator_params(axis="x", nbins=6, integer=True)
    axes.grid(color="#e2e8f0")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, fontsize=8, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hwnet"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def others() -> object:
    """Starting up, refusing, reducing and the basis."""
    figures = {}

    def timed(name: str, work: Callable[[], object]) -> None:
        start = time.perf_counter()
        try:
            result = work()
        except LimitError:
            result = "refused"
        figures[name] = time.perf_counter() - start
        print(f"{name}: {figures[name]:.2f} s ({result})")

    tall = coin_flips(100_000, 256)
    timed("reduce 100000 × 256", lambda: len(irreducible_rows(tall.rows, 256)))
    timed("24 × 24 but the diagonal", lambda: concept_lattice(Context(~np.eye(24, dtype=bool))))
    if not CONTEXTS.is_dir():
        return figures
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | {"NUMBA_CACHE_DIR": cache}
        for name, state in (("bob-ross", "cold"), ("mushroom", "cold"), ("mushroom", "warm")):
            command = [sys.executable, "-m", "hwnet", "lattice", CONTEXTS / f"{name}.cxt"]
            timed(
                f"hwnet lattice {name}.cxt, {state} cache",
                lambda command=command: (
                    len(subprocess.check_output(command, env=settings)) and "ok"
                ),
            )
    mushroom, chess = (formats.read(CONTEXTS / name) for name in ("mushroom.cxt", "chess.dat"))
    concept_lattice(mushroom)
    timed("reduce mushroom", lambda: len(irreducible_rows(mushroom.rows, len(mushroom.attributes))))
    timed("basis of mushroom", lambda: canonical_basis(mushroom))
    timed("chess at 50% support", lambda: concept_lattice(chess, min_support=0.5))
    timed("chess", lambda: concept_lattice(chess))
    for shape in ((100, 20_000), (100_000, 1000, 0.005)):
        context = coin_flips(*shape)
        timed(f"{shape[0]} × {shape[1]}", lambda context=context: concept_lattice(context))
    return figures


def main() -> None:
    parts = {part.__name__: part for part in (headline, table1, others, scaling)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no such part: {', '.join(sorted(unknown))}; choose from {', '.join(parts)}")
    if not CONTEXTS.is_dir():
        print(NO_DATA)
    OUT.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or parts:
        (OUT / f"{name}.json").write_text(json.dumps(parts[name](), indent=1))


if __name__ == "__main__":
    main()
