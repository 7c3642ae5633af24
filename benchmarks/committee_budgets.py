"""Committees on small tables: what no options give, and what budgets give.

Run as `python -m benchmarks.committee_budgets [--defaults] TABLE.csv ...`, where the last column
is the class. 70% of the rows are learned, but at most 1,000, and up to 3,000 others judge.
Each committee's core is proved.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import hwnet
from benchmarks.committees import cpu_seconds
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.measuring import luts_of
from hwnet.toolchain.scratch import scratch_folder

BUDGETS = {6: (30, 90, 270), 4: (40, 120, 360)}


def judged(estimator, X, y):
    """The accuracy in percent, and the seconds of `fit`."""
    order, count = np.random.default_rng(0).permutation(len(y)), min(1_000, len(y) * 7 // 10)
    learned, held, start = order[:count], order[count : count + 3_000], cpu_seconds()
    estimator.fit(X.iloc[learned], y.iloc[learned])
    seconds = cpu_seconds() - start
    return 100 * estimator.score(X.iloc[held], y.iloc[held]), seconds


def size_of(model, lut_size):
    with scratch_folder() as folder:
        built = hwnet.build(model, folder / "out", verify=False)
        assert not isinstance(model.network, Committee) or hwnet.prove(built.path)
        return luts_of((built.path / "core.v").read_bytes(), lut_size)


def defaults(X, y):
    estimator = hwnet.SLLPClassifier()
    accuracy, seconds = judged(estimator, X, y)
    boxes = hwnet.SLLPClassifier("gradient", holdout=0)
    gradient, its_seconds = judged(boxes, X, y)
    forest, _ = judged(RandomForestClassifier(random_state=0), pd.get_dummies(X), y)
    yield {
        "vote %": accuracy,
        "gradient %": gradient,
        "forest %": forest,
        "vote LUT6": size_of(estimator.model_, 6),
        "gradient LUT6": size_of(boxes.model_, 6),
        "vote s": seconds,
        "gradient s": its_seconds,
    }


def budgets(X, y):
    for size, each in BUDGETS.items():
        for budget in each:
            estimator = hwnet.SLLPClassifier(max_luts=budget, lut_size=size)
            accuracy, model = judged(estimator, X, y)[0], estimator.model_
            yield {
                "LUT": size,
                "budget": budget,
                "Yosys": size_of(model, size),
                "estimate": Area(size, model.quantiser.spans).committee(model.network),
                "accuracy %": accuracy,
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--defaults", action="store_true")
    options = parser.parse_args()
    for path in options.tables:
        table = pd.read_csv(path)
        for row in (defaults if options.defaults else budgets)(
            table.iloc[:, :-1], table.iloc[:, -1]
        ):
            print(
                path.stem,
                *(f"{key} {value:.4g}" for key, value in row.items()),
                sep=", ",
                flush=True,
            )


if __name__ == "__main__":
    main()
