"""How near committees land to their budgets, on tables that did not set the estimate's factors.

Run as `python -m benchmarks.committee_budgets`.
"""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_digits, load_wine

import hwnet
from benchmarks.committees import luts_of
from hwnet.kinds.classifier.training.area import estimated_luts
from hwnet.toolchain.scratch import scratch_folder

EXAMPLES = Path(__file__).parent.parent / "examples"


def tables():
    motor = pd.read_csv(EXAMPLES / "motor.csv")
    yield "motor, `s12`", motor.drop(columns="state"), motor["state"], "s12", (150, 300)
    yield "wine", *load_wine(return_X_y=True), None, (60, 100)
    X, y = load_digits(return_X_y=True)
    yield "digits, `u4`", X.clip(0, 15), y, "u4", (400, 700)


def main():
    print("| Data | LUT | Budget | Estimate | Yosys | Of the budget |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, X, y, input_type, budgets in tables():
        for size, budget in zip((6, 4), budgets, strict=True):
            estimator = hwnet.SLLPClassifier(
                max_luts=budget, lut_size=size, input_type=input_type, holdout=0
            )
            with scratch_folder() as folder:
                built = hwnet.build(estimator.fit(X, y), folder / "out", verify=False)
                luts = luts_of((built.path / "core.v").read_bytes(), size)
            estimate = estimated_luts(estimator.model_, size)
            row = f"| {name} | {size} | {budget} | {estimate} | {luts} | {luts / budget:.0%} |"
            print(row, flush=True)


if __name__ == "__main__":
    main()
