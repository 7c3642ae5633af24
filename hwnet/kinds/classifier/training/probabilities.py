"""From a classifier's scores to probabilities that hold on new rows."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from hwnet.base.bits import Booleans, Integers
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.record import Probabilities
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training import Settings, row_weights
from hwnet.kinds.classifier.training.assessment import trial
from hwnet.kinds.classifier.training.holdout import held_out, rows_recur
from hwnet.kinds.classifier.training.outcome import HeldOut, Training, spread

_FEWEST_ROWS = 4
_MOST_ROWS = 20_000
_LOG_TEMPERATURES = (-6.0, 8.0)
_CLEARLY = 0.5
"""A difference of log-likelihoods."""


def calibrated(
    training: Training, data: Labelled, settings: Settings, share: float
) -> Probabilities:
    """By the rows that the training's own trials held out, or else by that share of the rows."""
    scale = _spread(training.model, data)
    judged = training.held_out or _by_a_second_model(training.model, data, settings, share)
    return _scaled(judged, scale, data, settings)


def calibrated_on(
    scores: Integers, judged: Labelled, data: Labelled, settings: Settings
) -> Probabilities:
    """By the scores of rows that the model has not learned."""
    weights = np.ones(len(scores)) if judged.weights is None else judged.weights
    if settings.class_weight is not None:
        ones = data._replace(weights=None)
        factors = np.bincount(data.labels, row_weights(ones, settings.class_weight))
        weights = weights * (factors / np.bincount(data.labels))[judged.labels]
    scale = spread(scores)
    rows = HeldOut((scores / scale).astype(np.float32), judged.labels, weights.astype(np.float32))
    return _scaled(rows, scale, data, settings)


def calibrated_by(
    tried: Classifier, model: Classifier, data: Labelled, held: Booleans, settings: Settings
) -> Probabilities:
    """By a second model, which has not learned the held rows."""
    judged = _thinned(data.only(held))
    scores = tried.decide_despite_gaps(judged.values).scores
    ratio = _spread(model, data) / _spread(tried, data.only(~held))
    fit = calibrated_on(scores, judged, data, settings)
    return Probabilities(fit.temperature * ratio, fit.offsets)


def _scaled(judged: HeldOut, scale: float, data: Labelled, settings: Settings) -> Probabilities:
    log_counts = np.log(np.bincount(data.labels, row_weights(data, settings.class_weight)))
    temperature, offsets = _fitted(judged, log_counts - log_counts.mean())
    return Probabilities(temperature * scale, tuple(offsets.tolist()))


def _by_a_second_model(
    model: Classifier, data: Labelled, settings: Settings, share: float
) -> HeldOut:
    held = held_out(data, share, settings.seed)
    judged, learned = data._replace(weights=row_weights(data, settings.class_weight)), data
    if held.sum() >= _FEWEST_ROWS and (data.groups is not None or not rows_recur(data.values)):
        judged, model, learned = (
            judged.only(held),
            trial(data, settings, held)[0].model,
            data.only(~held),
        )
    judged = _thinned(judged)
    scores = model.decide_despite_gaps(judged.values).scores / _spread(model, learned)
    weights = np.ones(len(scores)) if judged.weights is None else judged.weights
    return HeldOut(scores.astype(np.float32), judged.labels, weights.astype(np.float32))


def _fitted(judged: HeldOut, log_prior: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    scores = judged.scores.astype(np.float64)
    rows, classes = scores.shape
    # As in Platt's scaling, rows that are all right do not prove that no row can be wrong.
    doubt = classes / (rows + classes)
    wanted = (1 - doubt) * (judged.labels[:, None] == np.arange(classes)) + doubt / classes

    def loss(log_temperature: float, prior_share: float = 0) -> float:
        logits = scores / np.exp(log_temperature) + prior_share * log_prior
        losses = -(wanted * log_softmax(logits, axis=1)).sum(axis=1)
        return float(rows * np.average(losses, weights=judged.weights))

    alone = minimize_scalar(loss, bounds=_LOG_TEMPERATURES)
    both = minimize(lambda pair: loss(*pair), [0, 0.5], bounds=[_LOG_TEMPERATURES, (0, 1)])
    # With offsets the likeliest class is not always the label, so they must earn their place.
    if both.fun + _CLEARLY < alone.fun:
        return float(np.exp(both.x[0])), both.x[1] * log_prior
    return float(np.exp(alone.x)), np.zeros(classes)


def _spread(model: Classifier, data: Labelled) -> float:
    return spread(model.decide_despite_gaps(_thinned(data).values).scores)


def _thinned(data: Labelled) -> Labelled:
    return data.only(np.arange(0, len(data.labels), -(-len(data.labels) // _MOST_ROWS)))
