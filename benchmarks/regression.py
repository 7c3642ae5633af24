"""Regression to a budget of LUTs, beside ridge regression and XGBoost.

Run as `python -m benchmarks.regression TABLE LUTS ...`, where TABLE is `powerplant`, `diabetes` or
`friedman`. Each column is scaled to 12 bits by the training rows' range. The predictions are those
of the emitted Verilog in Icarus, which is then proved.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

import hwnet
from benchmarks.committees import cpu_seconds
from hwnet.kinds.classifier.training.measuring import luts_of
from hwnet.toolchain.scratch import scratch_folder
from tests.support.hardware import simulate_ports


def rows(name):
    if name == "powerplant":
        data = np.load(Path(os.environ["HWNET_DATA"], "benchmarks", "powerplant.npz"))
        X, X_test, y, y_test = (data[key] for key in ("X_train", "X_test", "y_train", "y_test"))
    else:
        is_real = name == "diabetes"
        table = (
            load_diabetes(return_X_y=True)
            if is_real
            else make_friedman1(4000, noise=1, random_state=0)
        )
        X, X_test, y, y_test = train_test_split(*table, random_state=0)
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    X, X_test = (np.rint((x - low) / span * 4095).clip(0, 4095).astype(int) for x in (X, X_test))
    return X, X_test, y, y_test


def in_hardware(estimator, X):
    """The predictions, the LUTs and the verdict."""
    with scratch_folder() as scratch:
        folder = hwnet.build(estimator, scratch / "out", name="core", verify=False).path
        manifest = json.loads((folder / "manifest.json").read_text())
        (field,) = manifest["signature"]["outputs"]
        verdict = hwnet.prove(folder).verdict
        words = [[sum(code << 12 * at for at, code in enumerate(row))] for row in X.tolist()]
        values = simulate_ports(
            folder / "core.v", {"x": 12 * X.shape[1]}, {"value": field["width"]}, words
        )
        predictions = np.ravel(values) * manifest["value_scale"] + manifest["value_offset"]
        return predictions, luts_of((folder / "core.v").read_bytes(), 6), verdict


def main():
    X, X_test, y, y_test = rows(sys.argv[1])
    for name, peer in (
        ("ridge regression", RidgeCV(np.logspace(-2, 9, 12))),
        ("XGBoost, 30 trees of depth 4", XGBRegressor(n_estimators=30, max_depth=4, n_jobs=1)),
        ("XGBoost, its defaults", XGBRegressor(n_jobs=1)),
    ):
        print(f"{name}: RMSE {root_mean_squared_error(y_test, peer.fit(X, y).predict(X_test)):.3f}")
    for budget in map(int, sys.argv[2:]):
        start = cpu_seconds()
        estimator = hwnet.SLLPRegressor(max_luts=budget, input_type="u12").fit(X, y)
        seconds = cpu_seconds() - start
        predictions, luts, verdict = in_hardware(estimator, X_test)
        error = root_mean_squared_error(y_test, predictions)
        print(
            f"{budget} LUT6: RMSE {error:.3f} in {luts}, {verdict}; trained in {seconds:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
