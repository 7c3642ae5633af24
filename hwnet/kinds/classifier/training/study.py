"""Training a model, and judging it honestly, as `hwnet train` does."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from hwnet.base.bits import Booleans
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.features.labelled import Labelled, equal_rows
from hwnet.kinds.classifier.training import Settings, train
from hwnet.kinds.classifier.training.assessment import trial
from hwnet.kinds.classifier.training.detection import FALSE_ALARMS, train_detector
from hwnet.kinds.classifier.training.evaluation import evaluation
from hwnet.kinds.classifier.training.holdout import held_out
from hwnet.kinds.classifier.training.operating import OperatingPoint, train_to_point
from hwnet.kinds.classifier.training.outcome import Training
from hwnet.kinds.classifier.training.probabilities import calibrated, calibrated_by


class Judging(NamedTuple):
    share: float
    test: Labelled | None = None
    group: str | None = None
    time: str | None = None
    """The names of the columns behind the table's groups."""


class Study(NamedTuple):
    training: Training
    """Its model's record has the evaluation."""
    learned: Labelled
    """The rows of that model."""
    held: Booleans


def study_classes(
    data: Labelled, settings: Settings, point: OperatingPoint, judging: Judging
) -> Study:
    """For a classifier or a regressor."""
    if point:
        return _with_set_rows(*train_to_point(data, settings, point, *judging[:2]), data, judging)
    held = held_out(data, 0 if judging.test else judging.share, settings.seed)
    training = train(data, settings)
    model, learned, judged = training.model, data, judging.test
    if held.any():
        model, learned, judged = (
            trial(data, settings, held)[0].model,
            data.only(~held),
            data.only(held),
        )
    record = training.model.record
    if judged:
        split = _split(data, held, judging, "; the saved model then learned from all rows")
        record = structs.replace(record, evaluation=evaluation(model, learned, judged, split))
    if not model.readout and (training.held_out or judging.share):
        if held.any() and not training.held_out:
            fit = calibrated_by(model, training.model, data, held, settings)
        else:
            fit = calibrated(training, data, settings, judging.share)
        record = structs.replace(record, probabilities=fit)
    return Study(training._replace(model=replace(training.model, record=record)), data, held)


def study_normal(
    data: Labelled, settings: Settings, false_alarms: float | None, judging: Judging
) -> Study:
    rate = FALSE_ALARMS if false_alarms is None else false_alarms
    return _with_set_rows(*train_detector(data, settings, rate, *judging[:2]), data, judging)


def _with_set_rows(training: Training, held: Booleans, data: Labelled, judging: Judging) -> Study:
    model: Classifier = training.model
    split = _split(
        data, held, judging, "; they also set the threshold, and the model never saw them"
    )
    found = evaluation(model, data.only(~held), judging.test or data.only(held), split)
    model = replace(model, record=structs.replace(model.record, evaluation=found))
    return Study(training._replace(model=model), data.only(~held), held)


def _split(data: Labelled, held: Booleans, judging: Judging, afterwards: str) -> str:
    _, test, group, time = judging
    if test:
        kinds = equal_rows(np.vstack([data.values, test.values]).T)[0]
        copies = np.isin(kinds[len(held) :], kinds[: len(held)]).sum()
        repeats = f", of which {copies:,} equal a training row" if copies else ""
        return f"the {len(test.labels):,} rows of a test table{repeats}"
    rows = f"{held.sum():,} of {len(held):,} rows"
    if data.groups is None:
        return f"{rows}, drawn at random with equal rows kept together{afterwards}"
    if group is None:
        return f"the latest {rows} by {time!r}{afterwards}"
    which = "chosen at random" if time is None else f"the latest by their mean {time!r}"
    return f"{rows}, which are whole groups by {group!r}, {which}{afterwards}"
