"""Committees on five public tasks: test accuracy against LUT6.

Run as `python -m benchmarks.committees [TASK[:LUTS] ...] [--seeds N] [--reuse]`. Each core is
proved equal to its model, and Verilator runs it on every test row. Models, figures and the plot go
to out/committees/; `--reuse` keeps what is there. Fashion-MNIST is read where Debian's
dataset-fashion-mnist puts it, or from the folder `HWNET_FASHION`.
"""

import argparse
import gzip
import json
import os
import resource
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import hwnet
from benchmarks.inputs import DATA, NO_DATA
from hwnet.kinds.classifier.training.measuring import luts_of

OUT = Path("out/committees")
FASHION = Path(os.environ.get("HWNET_FASHION", "/usr/share/datasets/fashion-mnist"))


class Task(NamedTuple):
    name: str
    input_type: str | None
    luts: int
    image_shape: tuple[int, int] | None = None


TASKS = (
    Task("mnist", "u8", 700, (28, 28)),
    Task("mnist", "u8", 1400, (28, 28)),
    Task("fashion", "u8", 700),
    Task("fashion", "u8", 1400),
    Task("letter", "u4", 1400),
    Task("drybean", None, 120),
    Task("shuttle", "s16", 60),
)
# Not measured here. DWN's are published counts from Vivado, without its input encoder.
MARKS = {"mnist": {"DWN": [(692, 97.1), (1413, 97.9)], "TreeLUT": [(4451, 95.6)]}}


def cpu_seconds():
    """With those of Yosys."""
    return sum(os.times()[:4])


def rows(name, part):
    if name != "fashion":
        data = np.load(DATA / f"benchmarks/{name}.npz")
        return data[f"X_{part}"], data[f"y_{part}"]
    stem = "train" if part == "train" else "t10k"
    images, labels = (
        np.frombuffer(gzip.decompress((FASHION / f"{stem}-{kind}-ubyte.gz").read_bytes()), np.uint8)
        for kind in ("images-idx3", "labels-idx1")
    )
    return images[16:].reshape(-1, 784), labels[8:]


def simulate(folder, model, X):
    """The Verilog must answer as the model does on each of these rows."""
    table = folder.with_suffix(".csv")
    pd.DataFrame(X, columns=model.features).to_csv(table, index=False)
    verification = hwnet.verify(folder, table=table, vectors=1, simulator="verilator")
    assert verification, verification.reason
    simulated = next(check for check in verification.checks if check.target == "verilog")
    assert simulated.vectors >= len(np.unique(model.quantiser.codes(X), axis=0))


def measured(task, seed, folder):
    estimator = hwnet.SLLPClassifier(
        max_luts=task.luts,
        input_type=task.input_type,
        image_shape=task.image_shape,
        random_state=seed,
    )
    start = cpu_seconds()
    estimator.fit(*rows(task.name, "train"))
    seconds = cpu_seconds() - start
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    hwnet.write(estimator.model_, folder.with_suffix(".sllp"))
    hwnet.build(estimator.model_, folder, verify=False)
    X, y = rows(task.name, "test")
    simulate(folder, estimator.model_, X)
    return {
        "accuracy": 100 * estimator.score(X, y),
        "luts": luts_of((folder / "core.v").read_bytes(), 6),
        "seconds": seconds,
        "peak_gb": peak_gb,
    }


def run(task, seed, reuse):
    folder = OUT / f"{task.name}-{task.luts}-{seed}"
    record = folder.with_suffix(".json")
    if not (reuse and record.exists()):
        figures = measured(task, seed, folder)
        figures["verdict"] = hwnet.prove(folder).verdict
        record.write_text(json.dumps(figures))
    return json.loads(record.read_text())


def plot(results, path):
    names = list(dict.fromkeys(task.name for task in results))
    figure = Figure(figsize=(2.3 * len(names) + 0.5, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        own = {task: runs for task, runs in results.items() if task.name == name}
        runs = pd.concat(own.values())
        axes.plot(runs["luts"], runs["accuracy"], "o", label="hwnet")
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
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    if not DATA.is_dir():
        raise SystemExit(NO_DATA)
    OUT.mkdir(parents=True, exist_ok=True)
    results = {}
    print("| Data | Budget | Accuracy % | LUT6 | CPU s | GB | Verdict |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for task in TASKS:
        if options.tasks and not {task.name, f"{task.name}:{task.luts}"} & set(options.tasks):
            continue
        runs = pd.DataFrame([run(task, seed, options.reuse) for seed in range(options.seeds)])
        results[task] = runs
        for accuracy, luts, seconds, peak_gb, verdict in runs.itertuples(index=False):
            figures = f"{accuracy:.2f} | {luts:,} | {seconds:.0f} | {peak_gb:.1f} | {verdict}"
            print(f"| {task.name} | {task.luts:,} | {figures} |", flush=True)
    if results:
        plot(results, OUT / "committees.svg")


if __name__ == "__main__":
    main()
