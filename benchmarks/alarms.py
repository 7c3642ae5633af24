"""Detectors beside IsolationForest, and how often the intervals of operating points hold.

python -m benchmarks.alarms detect TABLE LUTS [TYPE]
python -m benchmarks.alarms cover
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.ensemble import IsolationForest

import hwnet
from benchmarks.inputs import DATA
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training import Settings
from hwnet.kinds.classifier.training.detection import as_normal, train_detector
from hwnet.kinds.classifier.training.operating import OperatingPoint, train_to_point

FALSE_ALARMS = 0.01
SEEDS, ROWS, TEST_ROWS = 20, 800, 2_500
POINTS = {
    "drybean": OperatingPoint("SIRA", recall=0.9),
    "letter": OperatingPoint("vowel", false_alarms=0.05),
}


def labelled(X: np.ndarray, y: np.ndarray) -> Labelled:
    classes, labels = np.unique(y, return_inverse=True)
    return Labelled(X, labels, [f"x{i}" for i in range(X.shape[1])], classes.tolist())


def detect(name: str, luts: str, input_type: str | None = None) -> None:
    """The largest class is normal. The forest's threshold is set on the test rows."""
    table = np.load(DATA / "benchmarks" / f"{name}.npz")
    classes, sizes = np.unique(table["y_train"], return_counts=True)
    rows = table["y_train"] == classes[sizes.argmax()]
    data = as_normal(labelled(table["X_train"][rows], table["y_train"][rows]))
    X, is_normal = table["X_test"], table["y_test"] == classes[sizes.argmax()]
    for seed in range(3):
        scores = IsolationForest(random_state=seed).fit(data.values).score_samples(X)
        found = np.mean(scores[~is_normal] < np.quantile(scores[is_normal], FALSE_ALARMS))
        print(f"{name}, IsolationForest {seed}: {found:.1%} found", flush=True)
    settings = Settings(max_luts=int(luts), input_type=input_type)
    training, _ = train_detector(data, settings, FALSE_ALARMS, 0.2)
    alarms = ~training.model.decide(X).accepted
    print(
        f"{name}, hwnet: {alarms[~is_normal].mean():.1%} found, {alarms[is_normal].mean():.2%} "
        f"false alarms, {training.luts} LUT6 ({'Yosys' if training.is_measured else 'estimate'})",
        flush=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        built = hwnet.build(training.model, Path(folder) / "core", verify=False)
        print(hwnet.prove(built.path).verdict)


def cover() -> None:
    """Each seed draws other rows to train on and to test on."""
    for name, point in POINTS.items():
        table = np.load(DATA / "benchmarks" / f"{name}.npz")
        X, y = table["X_train"], table["y_train"]
        is_positive = np.isin(y, list("AEIOU") if name == "letter" else [point.positive])
        data, inside, tested = labelled(X, np.where(is_positive, point.positive, "other")), 0, []
        for seed in range(SEEDS):
            order = np.random.default_rng(seed).permutation(len(y))
            known, test = data.only(order[:ROWS]), data.only(order[-TEST_ROWS:])
            settings = Settings(seed=seed)
            (rate,) = train_to_point(known, settings, point, 0.2, test)[0].model.record.rates
            inside += rate.interval[0] <= rate.tested <= rate.interval[1]
            tested.append(rate.tested)
            print(f"{name} {seed}: {rate.text(data.classes)}", flush=True)
        print(f"{name}: {inside} of {SEEDS} inside; mean {np.mean(tested):.1%}", flush=True)


if __name__ == "__main__":
    {"detect": detect, "cover": cover}[sys.argv[1]](*sys.argv[2:])
