"""How well a way of training does: on held-out rows, for each class, and against its budget."""

import io
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training import LUTS, Settings, train
from hwnet.kinds.classifier.training.outcome import Point, Training

_SWEEP = (1 / 8, 1 / 4, 1 / 2, 1, 2)


class Accuracy(NamedTuple):
    overall: float
    recall: dict[str, float | None]
    """The share of each class's rows that get its label. None for a class without rows."""


def accuracy(model: Classifier, data: Labelled) -> Accuracy:
    right = model.decide_despite_gaps(data.values).label == data.labels
    rows = np.bincount(data.labels, minlength=len(data.classes))
    found = np.bincount(data.labels, right, len(data.classes))
    shares = (
        float(hits / count) if count else None for hits, count in zip(found, rows, strict=True)
    )
    return Accuracy(float(right.mean()), dict(zip(data.classes, shares, strict=True)))


def trial(data: Labelled, settings: Settings, held: Booleans) -> tuple[Training, Accuracy]:
    """A model of the other rows, and its accuracy on the held ones."""
    # Its warnings would repeat those of the saved model.
    with warnings.catch_warnings(action="ignore", category=HwnetWarning):
        training = train(data.only(~held), settings)
    return training, accuracy(training.model, data.only(held))


def sweep(data: Labelled, settings: Settings, held: Booleans, budget: int) -> list[Point]:
    """Trials from an eighth of the budget to twice it."""
    points = []
    for each in sorted({min(max(1, round(share * budget)), LUTS.most) for share in _SWEEP}):
        training, measured = trial(data, replace(settings, max_luts=each), held)
        points.append(Point(each, training.luts or 0, measured.overall))
    return points


def sweep_svg(points: list[Point], lut_size: int) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    luts, accuracies = zip(*sorted((p.luts, 100 * p.accuracy) for p in points), strict=True)
    axes.plot(luts, accuracies, "o-")
    axes.set(xlabel=f"LUT{lut_size}", ylabel="Held-out accuracy, %", xlim=(0, None))
    axes.grid(alpha=0.3)
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hwnet"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()
