"""The LUT6 of `--arch serial` beside `comb`, for five SLLPs that `gradient` trains by default.

Run as `python -m benchmarks.serial [MODEL.sllp ...]`. Each serial core is verified and proved.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn import datasets

import hwnet
from benchmarks.committees import cpu_seconds
from benchmarks.inputs import DATA
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.training.measuring import luts_of


def trained():
    names = ("iris", "wine", "breast_cancer", "digits")
    tables = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in names}
    beans = np.load(DATA / "benchmarks" / "drybean.npz")
    tables["drybean"] = beans["X_train"], beans["y_train"]
    for name, (X, y) in tables.items():
        yield name, SLLPClassifier("gradient", holdout=0, random_state=0).fit(X, y).model_


def main():
    given = [(Path(path).stem, hwnet.read(path)) for path in sys.argv[1:]]
    print("| Data | Synapses | `comb` | `serial` | Ratio | Latency | Proof, CPU s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for name, model in given or trained():
        with tempfile.TemporaryDirectory() as scratch:
            comb = hwnet.build(model, Path(scratch, "comb"), verify=False)
            serial = hwnet.build(model, Path(scratch, "serial"), arch="serial")
            large, small = (luts_of((x.path / "core.v").read_bytes(), 6) for x in (comb, serial))
            start = cpu_seconds()
            assert serial.verification and hwnet.prove(serial.path).verdict == "proved"
            seconds = cpu_seconds() - start
        ratios.append(large / small)
        sizes = f"{model.synapses} | {large:,} | {small:,} | {ratios[-1]:.1f}"
        print(f"| {name} | {sizes} | {serial.manifest['latency']} | {seconds:.0f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
