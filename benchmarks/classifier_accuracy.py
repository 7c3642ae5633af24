"""Cross-validated accuracy of the three trainers, beside a tree, a forest and an MLP.

Run as `python -m benchmarks.classifier_accuracy` for scikit-learn's bundled data. With CSV files as
arguments, whose last column is the class, it runs the default settings on those instead, with one
seed. On the first fold, each trainer's core is also built and run on every test row.
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import hwnet
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.formats.samples import read_labelled
from hwnet.tables.frames import read_table

BUDGETS = {"iris": [60], "wine": [60], "breast_cancer": [60], "digits": [500, 1500]}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def contenders(budgets, seeds):
    """For each name, an estimator for each seed that matters to it."""
    return {
        **{
            f"gradient {budget or 'default'}": [
                SLLPClassifier(max_synapses=budget, random_state=seed, holdout=0) for seed in seeds
            ]
            for budget in budgets
        },
        "merge": [SLLPClassifier("merge", holdout=0)],
        "eliminate": [SLLPClassifier("eliminate", holdout=0)],
        "tree": [DecisionTreeClassifier(random_state=seed) for seed in seeds],
        "forest": [RandomForestClassifier(random_state=seed) for seed in seeds],
        "MLP": [
            make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)) for seed in seeds
        ],
    }


def back_ends_agree(model, rows):
    """Whether the netlist, onnxruntime and Icarus answer every row as Python does."""
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "rows.csv")
        np.savetxt(table, rows, delimiter=",", header=",".join(model.features), comments="")
        folder = hwnet.build(model, Path(scratch, "out"), verify=False).path
        netlist = hwnet.load(folder / "core.hwnet").run(rows)
        same = all((netlist[k] == v).all() for k, v in model.decide(rows)._asdict().items())
        return same and bool(hwnet.verify(folder, table=table, vectors=len(rows)))


def measure(estimators, X, y, check_hardware):
    scores, seconds, synapses, agree = [], [], [], None
    for estimator in estimators:
        for train, test in FOLDS.split(X, y):
            start = time.process_time()
            fitted = clone(estimator).fit(X[train], y[train])
            seconds.append(time.process_time() - start)
            scores.append(fitted.score(X[test], y[test]))
            if isinstance(fitted, SLLPClassifier):
                synapses.append(fitted.model_.synapses)
                if check_hardware and agree is None:
                    agree = back_ends_agree(fitted.model_, X[test])
    return {
        "accuracy": 100 * np.mean(scores),
        "seconds": np.mean(seconds),
        "synapses": round(np.mean(synapses)) if synapses else None,
        "agree": agree,
    }


def tasks(paths):
    for path in map(Path, paths):
        table = read_labelled(path, read_table(path).columns[-1])
        yield path.stem, table.values, table.labels, contenders([None], range(1))
    if not paths:
        for name, budgets in BUDGETS.items():
            X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
            yield name, X, y, contenders(budgets, range(3))


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    warnings.simplefilter("ignore", HwnetWarning)
    paths, results = sys.argv[1:], []
    print("| Data | Model | Accuracy % | Synapses | CPU s a fold | Back ends agree |")
    print("|---|---|--:|--:|--:|---|")
    for data, X, y, models in tasks(paths):
        for name, estimators in models.items():
            with threadpool_limits(1):
                result = measure(estimators, X, y, check_hardware=not paths)
            results.append({"data": data, "model": name, **result})
            agree = {True: "yes", False: "NO", None: ""}[result["agree"]]
            print(
                f"| {data} | {name} | {result['accuracy']:.1f} | {result['synapses'] or ''} | "
                f"{result['seconds']:.1f} | {agree} |",
                flush=True,
            )
    Path("out").mkdir(exist_ok=True)
    name = "classifier_tables" if paths else "classifier_accuracy"
    Path(f"out/{name}.json").write_text(json.dumps(results, indent=1))
    sys.exit(any(result["agree"] is False for result in results))


if __name__ == "__main__":
    main()
