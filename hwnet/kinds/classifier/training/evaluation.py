"""A model's mistakes on rows that it has not learned, beside those of plain models."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from hwnet.base.bits import Integers
from hwnet.base.quantiser import to_float32
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.record import Curve, Evaluation
from hwnet.kinds.classifier.features.labelled import Labelled, Values
from hwnet.kinds.classifier.training.operating import winning_biases

_MOST_PRODUCTS = 4e7
"""Rows × features × classes of a linear baseline."""
_MOST_POINTS = 100
_PARTS = 10


def evaluation(model: Classifier, learned: Labelled, judged: Labelled, split: str) -> Evaluation:
    labels, _, scores = model.decide_despite_gaps(judged.values)
    if model.readout:
        return _of_quantities(model.readout.predictions(scores), learned, judged, split)
    pairs, counts = np.unique(np.c_[judged.labels, labels], axis=0, return_counts=True)
    confusion = tuple((true, given, n) for true, given, n in np.c_[pairs, counts].tolist())
    sizes = np.bincount(learned.labels, minlength=len(model.classes))
    plain: dict[str, NDArray[np.number]] = {}
    plain["the most frequent class"] = np.full(len(labels), sizes.argmax())
    if np.ptp(learned.labels):
        linear = LogisticRegression(max_iter=100)
        plain["logistic regression"] = _linear(linear, learned, learned.labels, judged)
    else:
        values = np.ma.masked_invalid(learned.values)
        inside = (judged.values >= values.min(axis=0)) & (judged.values <= values.max(axis=0))
        plain["each column's range"] = np.asarray(inside.all(axis=1), np.int64)
    baselines = {name: float(np.mean(given == judged.labels)) for name, given in plain.items()}
    positives = (rate.label for rate in model.record.rates if rate.label is not None)
    curve = _curve(scores, judged.labels, next(positives, int(sizes.argmin())))
    right = float(np.mean(labels == judged.labels))
    return Evaluation(split, len(labels), "accuracy", right, baselines, confusion, curve)


def _curve(scores: Integers, labels: Integers, label: int) -> Curve | None:
    if not (is_positive := labels == label).any():
        return None
    biases, places = np.unique(winning_biases(scores, label), return_inverse=True)
    found, alarms = np.cumsum(np.bincount(places, is_positive)), np.cumsum(np.bincount(places))
    points = list(zip((found / found[-1]).tolist(), (found / alarms).tolist(), strict=True))
    own = int((biases <= 0).sum()) - 1
    kept = {*np.linspace(0, len(points) - 1, _MOST_POINTS).astype(int).tolist(), max(own, 0)}
    return Curve(label, tuple(points[at] for at in sorted(kept)), points[own] if own >= 0 else None)


def _of_quantities(
    predictions: NDArray[np.float64], learned: Labelled, judged: Labelled, split: str
) -> Evaluation:
    known, wanted = learned.targets, judged.targets
    assert known is not None
    assert wanted is not None

    def off(estimates: NDArray[np.number] | float) -> float:
        return float(np.sqrt(np.mean(np.square(estimates - wanted))))

    ridge = _linear(Ridge(), learned, known, judged)
    baselines = {"the mean": off(float(known.mean())), "ridge regression": off(ridge)}
    errors = []
    for part in np.array_split(np.argsort(predictions), max(1, min(_PARTS, len(wanted) // 5))):
        low, median, high = np.quantile((predictions - wanted)[part], [0.05, 0.5, 0.95]).tolist()
        errors.append((float(np.median(predictions[part])), low, median, high))
    result, largest = off(predictions), float(np.abs(predictions - wanted).max())
    return Evaluation(
        split, len(wanted), "rmse", result, baselines, (), None, tuple(errors), largest
    )


def rmse(model: Classifier, rows: Labelled) -> float:
    assert model.readout
    assert rows.targets is not None
    predictions = model.readout.predictions(model.decide_despite_gaps(rows.values).scores)
    return float(np.sqrt(np.mean(np.square(predictions - rows.targets))))


def _linear(
    model: BaseEstimator, learned: Labelled, targets: Values, judged: Labelled
) -> NDArray[np.number]:
    def finite(values: Values) -> NDArray[np.float64]:
        return to_float32(values).astype(np.float64).clip(-1e38, 1e38)

    most = max(1_000, int(_MOST_PRODUCTS / len(learned.features) / len(learned.classes)))
    rows = np.random.default_rng(0).permutation(len(targets))[:most]
    rows = np.union1d(rows, np.unique(learned.labels, return_index=True)[1])
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    steps = make_pipeline(imputer, StandardScaler(), model)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):  # it need not converge
        steps.fit(finite(learned.values[rows]), targets[rows])
        return np.asarray(steps.predict(finite(judged.values)))
