"""Committees on four public tasks: test accuracy against LUT6, over three seeds.

Run as `python -m benchmarks.committees [TASK[:LUTS] ...] [--reuse] [--train-only]`. Each core is
verified on all test rows, so its accuracy is that of the emitted Verilog. Models, figures and the
plot go to out/committees/; `--reuse` keeps what is there.
"""

import argparse
import json
import re
import resource
import time
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import hwnet
from benchmarks.inputs import DATA, NO_DATA
from hwnet.kinds.classifier.training.area import estimated_luts
from hwnet.toolchain.scratch import scratch_folder
from hwnet.toolchain.yosys import run_yosys

OUT = Path("out/committees")
SEEDS = range(3)
FLOW = "read_verilog core.v\nsynth -flatten -noabc\nabc -lut {size}\nopt_clean\nstat"


class Task(NamedTuple):
    name: str
    input_type: str | None
    luts: int
    accuracy: float
    """The target, in percent."""


TASKS = (
    Task("mnist", "u8", 700, 97.4),
    Task("mnist", "u8", 1400, 98.0),
    Task("letter", "u4", 2000, 96.0),
    Task("drybean", None, 200, 92.0),
    Task("shuttle", "s16", 60, 99.9),
)
# Not measured here. DWN's are published counts from Vivado, without its input encoder.
MARKS = {"mnist": {"DWN": [(692, 97.1), (1413, 97.9)], "TreeLUT": [(4451, 95.6)]}}


def with_shifted_copies(images, labels):
    """One more copy of each image, moved by a pixel in one of four directions."""
    squares, copies = images.reshape(-1, 28, 28), np.zeros((len(images), 28, 28), images.dtype)
    padded = np.pad(squares, ((0, 0), (1, 1), (1, 1)))
    directions = np.random.default_rng(0).integers(4, size=len(images))
    for direction, (top, left) in enumerate([(0, 1), (2, 1), (1, 0), (1, 2)]):
        chosen = directions == direction
        copies[chosen] = padded[chosen, top : top + 28, left : left + 28]
    return np.vstack([images, copies.reshape(images.shape)]), np.r_[labels, labels]


def trained(task, seed, path):
    data = np.load(DATA / f"benchmarks/{task.name}.npz")
    X, y = data["X_train"], data["y_train"]
    if task.name == "mnist":
        X, y = with_shifted_copies(X, y)
    start = time.process_time()
    estimator = hwnet.SLLPClassifier(
        max_luts=task.luts, input_type=task.input_type, random_state=seed, holdout=0
    ).fit(X, y)
    seconds = time.process_time() - start
    hwnet.write(estimator.model_, path)
    return {"seconds": seconds, "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def luts_of(verilog, size=6):
    with scratch_folder() as folder:
        (folder / "core.v").write_bytes(verilog)
        log = run_yosys(FLOW.format(size=size), folder, 3600)
    return sum(map(int, re.findall(r"(\d+) +\$lut$", log, re.MULTILINE)[-1:]))


def measured(task, path):
    data, model = np.load(DATA / f"benchmarks/{task.name}.npz"), hwnet.read(path)
    table = path.with_name(f"{task.name}.csv")
    pd.DataFrame(data["X_test"], columns=model.features).to_csv(table, index=False)
    folder = hwnet.build(model, path.with_suffix(""), verify=False).path
    verification = hwnet.verify(folder, table=table, vectors=1, simulator="verilator")
    assert verification, verification.reason
    simulated = next(check for check in verification.checks if check.target == "verilog")
    assert simulated.vectors >= len(np.unique(model.quantiser.codes(data["X_test"]), axis=0))
    return {
        "accuracy": 100 * np.mean(model.predict(data["X_test"]) == data["y_test"].astype(str)),
        "luts": luts_of((folder / "core.v").read_bytes()),
        "estimate": estimated_luts(model, 6),
        "members": len(model.network.members),
    }


def run(task, seed, options):
    path = OUT / f"{task.name}-{task.luts}-{seed}.sllp"
    record = path.with_suffix(".json")
    if not (options.reuse and record.exists()):
        record.write_text(json.dumps(trained(task, seed, path)))
    figures = json.loads(record.read_text())
    if "luts" not in figures and not options.train_only:
        figures |= measured(task, path)
        record.write_text(json.dumps(figures))
    return figures


def plot(results, path):
    names = list(dict.fromkeys(task.name for task in results))
    figure = Figure(figsize=(2.7 * len(names) + 0.5, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        own = {task: runs for task, runs in results.items() if task.name == name}
        runs = pd.concat(own.values())
        axes.plot(runs["luts"], runs["accuracy"], "o", label="hwnet, each seed")
        axes.plot(*zip(*((t.luts, t.accuracy) for t in own), strict=True), "k+", label="target")
        for peer, points in MARKS.get(name, {}).items():
            axes.plot(*zip(*points, strict=True), "s", fillstyle="none", label=peer)
        axes.set(title=name, xlabel="LUT6", xlim=(0, 1.1 * axes.get_xlim()[1]))
        axes.margins(y=0.3)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Test accuracy, %")
    figure.axes[0].legend(fontsize="small")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hwnet"}):
        figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK[:LUTS]")
    parser.add_argument("--reuse", action="store_true")
    parser.add_argument("--train-only", action="store_true")
    options = parser.parse_args()
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    OUT.mkdir(parents=True, exist_ok=True)
    results = {}
    print("| Data | Target | Accuracy % | Its seeds | LUT6 | Their seeds | Estimate | CPU s | GB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for task in TASKS:
        if options.tasks and not {task.name, f"{task.name}:{task.luts}"} & set(options.tasks):
            continue
        runs = pd.DataFrame([run(task, seed, options) for seed in SEEDS])
        if options.train_only:
            continue
        results[task], mean = runs, runs.mean()
        print(
            f"| {task.name} | {task.accuracy}% in {task.luts:,} | {mean['accuracy']:.2f} | "
            f"{', '.join(map('{:.2f}'.format, runs['accuracy']))} | {mean['luts']:,.0f} | "
            f"{', '.join(map(str, runs['luts']))} | {mean['estimate']:,.0f} | "
            f"{mean['seconds']:.0f} | {runs['peak_gb'].max():.1f} |",
            flush=True,
        )
    if results:
        plot(results, OUT / "committees.svg")


if __name__ == "__main__":
    main()
