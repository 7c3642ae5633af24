"""What `attach` gains on real models that were trained without it.

Run as `python -m benchmarks.correction`; with `--choose`, it judges on unused training rows.
"""

import sys
import warnings

import numpy as np
import onnx.parser
import onnxruntime
from lightgbm import LGBMClassifier
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier

import hwnet
from benchmarks.inputs import DATA, NO_DATA

ROWS = 3000
GROUPS = {"letter": (2, 5, 11), "drybean": (2, 4), "mnist": (2, 5)}
HOSTS = {
    "Logistic": lambda: OneVsRestClassifier(LogisticRegression()),
    "Trees": lambda: OneVsRestClassifier(
        LGBMClassifier(
            num_leaves=8, n_estimators=50, max_bin=15, colsample_bytree=0.3, n_jobs=1, verbose=-1
        )
    ),
    "Network": lambda: MLPClassifier((64,), max_iter=60, learning_rate_init=0.003, random_state=0),
}


def hierarchy(x: np.ndarray, y: np.ndarray, groups: tuple[int, ...]) -> np.ndarray:
    """Classes × labels: the classes, and their groups by Ward's clustering of the class means."""
    means = [x[y == own].mean(axis=0) for own in range(y.max() + 1)]
    levels = [*cut_tree(linkage(means, "ward"), n_clusters=groups).T, np.arange(len(means))]
    return np.unique([level == own for level in levels for own in set(level)], axis=0).T


def attached(members: np.ndarray, scores: np.ndarray, **options) -> dict[str, np.ndarray]:
    width = members.shape[1]
    links = [
        (str(low), str(high))
        for low, high in np.ndindex(width, width)
        if low != high and (members[:, low] <= members[:, high]).all()
    ]
    host = onnx.parser.parse_model(
        '<ir_version: 7, opset_import: ["": 13]>'
        f"host (double[N, {width}] x) => (double[N, {width}] p) {{ p = Identity(x) }}"
    )
    rules = hwnet.Rules(links, range(width))
    model = hwnet.attach(host, rules, rules.attributes, **options)
    outputs = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": scores})
    return {own.name: value for own, value in zip(model.graph.output, outputs, strict=True)}


def main() -> None:
    if not DATA.is_dir():
        sys.exit(NO_DATA)
    warnings.simplefilter("ignore")
    print(
        "| Data | Host | AP | Up | Down | F1 | Up | Down | Repaired |\n|---|---" + "|--:" * 7 + "|"
    )
    table = []
    for name, groups in GROUPS.items():
        data = np.load(DATA / f"benchmarks/{name}.npz")
        x = np.concatenate([data["X_train"], data["X_test"]])
        y = np.unique(np.concatenate([data["y_train"], data["y_test"]]), return_inverse=True)[1]
        training = np.random.default_rng(0).permutation(len(data["y_train"]))
        fit = training[:ROWS]
        judged = training[ROWS : 3 * ROWS] if "--choose" in sys.argv else slice(len(training), None)
        x = x.reshape(len(x), -1)
        mean, spread = x[fit].mean(axis=0), 255 if name == "mnist" else x[fit].std(axis=0)
        known, new = (((x[rows] - mean) / spread).astype("f") for rows in (fit, judged))
        members = hierarchy(known, y[fit], groups)
        truth = members[y[judged]]
        for host, make in HOSTS.items():
            scores = make().fit(known, members[y[fit]]).predict_proba(new).astype(float)
            up = attached(members, scores, correct="up")
            down = attached(members, scores, correct="down", repair=True)
            ways = [scores, up["corrected_scores"], down["corrected_scores"]]
            row = [average_precision_score(truth, own, average="micro") for own in ways]
            labels = [*(own >= 0.5 for own in ways), down["repaired"]]
            table.append(row + [f1_score(truth, own, average="micro") for own in labels])
            print(f"| {name} | {host} |", *(f"{100 * own:.1f} |" for own in table[-1]))
    print("| Mean | |", *(f"{100 * own:.2f} |" for own in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
