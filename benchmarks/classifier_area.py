"""Accuracy against LUTs on digits with 4-bit pixels, under Yosys `synth_xilinx -flatten`.

Run as `python -m benchmarks.classifier_area [BITS:SYNAPSES ...]`. A model of fewer than four bits
reads the top bits of each pixel, which takes only wires. Figures and the plot go to out/.
"""

import json
import sys
import tempfile
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import hwnet
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.synthesis.devices import DEVICES
from hwnet.synthesis.flow import Design, Flow, measure

DESIGNS = ((2, 400), (2, 750), (3, 250), (3, 500), (4, 500))
SEEDS = range(3)
PIXEL_BITS = 4
TREELUT_LUTS, TREELUT_ACCURACY = 712, 94.4


def luts(verilog):
    return measure(Design("core", {"core.v": verilog}, ()), Flow(DEVICES["xilinx"])).area.luts


def whole_core(model):
    with tempfile.TemporaryDirectory() as scratch:
        built = hwnet.build(model, Path(scratch, "out"))
        assert built.verification
        return (built.path / "core.v").read_bytes()


def run(bits, synapses, seed):
    pixels, digits = load_digits(return_X_y=True)
    pixels = pixels.clip(0, 2**PIXEL_BITS - 1).astype(int)
    X, held, y, truth = train_test_split(
        pixels, digits, test_size=0.3, stratify=digits, random_state=0
    )
    estimator = SLLPClassifier(bits=bits, max_synapses=synapses, random_state=seed, holdout=0).fit(
        X, y
    )
    model = estimator.model_
    assert (model.quantiser.codes(pixels) == pixels >> PIXEL_BITS - bits).all()
    accuracy = 100 * estimator.score(held, truth)
    return accuracy, luts(whole_core(model))


def plot(results, path):
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for index, bits in enumerate(sorted({result["bits"] for result in results})):
        runs = np.array([result["runs"] for result in results if result["bits"] == bits])
        accuracy, whole = runs.mean(axis=1).T
        colour = f"C{index}"
        axes.plot(whole, accuracy, "o-", color=colour, label=f"hwnet, {bits} bits of a pixel")
        axes.plot(runs[..., 1].ravel(), runs[..., 0].ravel(), ".", color=colour, alpha=0.4)
    axes.plot([], [], ".", color="grey", label="single seeds")
    axes.plot(TREELUT_LUTS, TREELUT_ACCURACY, "k*", markersize=12, label="TreeLUT, no argmax")
    axes.set(xscale="log", xlabel="LUTs", ylabel="Test accuracy, %")
    axes.set_xticks(ticks := [300, 500, 700, 1000, 2000, 3000], map(str, ticks))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hwnet"}):
        figure.savefig(path, metadata={"Date": None})


def main():
    designs = [tuple(map(int, design.split(":"))) for design in sys.argv[1:]] or DESIGNS
    results = []
    print("| Bits | Synapses | Accuracy % | Worst and best seed | LUTs |")
    print("|--:|--:|--:|--:|--:|")
    for bits, synapses in designs:
        runs = np.array([run(bits, synapses, seed) for seed in SEEDS])
        results.append({"bits": bits, "synapses": synapses, "runs": runs.tolist()})
        accuracy, whole = runs.mean(axis=0)
        spread = f"{runs[:, 0].min():.1f}, {runs[:, 0].max():.1f}"
        row = f"| {bits} | {synapses} | {accuracy:.1f} | {spread} | {whole:,.0f} |"
        print(row, flush=True)
    Path("out").mkdir(exist_ok=True)
    Path("out/classifier_area.json").write_text(json.dumps(results, indent=1))
    plot(results, "out/classifier_area.svg")


if __name__ == "__main__":
    main()
