"""From labelled samples to a classifier."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hwnet.base.errors import InputError
from hwnet.base.limits import Limit
from hwnet.base.quantiser import Quantiser, whole_number
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.model import through
from hwnet.kinds.classifier.definition.readout import checked_bits
from hwnet.kinds.classifier.definition.sllp import SLLP, blocks
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.training import calibration
from hwnet.kinds.classifier.training.area import LUT_SIZES, Adders, Area
from hwnet.kinds.classifier.training.elimination import eliminate
from hwnet.kinds.classifier.training.gradient import descend
from hwnet.kinds.classifier.training.leaves import FEWEST_ERRORS, better_leaves
from hwnet.kinds.classifier.training.merging import merge
from hwnet.kinds.classifier.training.outcome import Training
from hwnet.kinds.classifier.training.raw_inputs import fit_windows, types_of
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.samples import Samples

METHODS = ("gradient", "merge", "eliminate", "vote")

CLASSES = Limit(1_000, "classes")
SYNAPSES = Limit(100_000, "synapses")
LUTS = Limit(20_000, "LUTs")
CELLS = Limit(50_000_000, "cells (rows × features)")
VOTE_CELLS = Limit(100_000_000, "cells (rows × features)")
VOTE_SCORES = Limit(100_000_000, "scores (rows × classes)")

_DEFAULT_SYNAPSES = 500
_DEFAULT_SYNAPSES_PER_CLASS = 50
_WARPS = (0.7, 0.3)
"""Strengths of augmentation for images."""
_TARGET_PARTS = 8
_LARGEST_TARGET = 1e100
_MOST_CALIBRATING_CELLS = 5_000_000


@dataclass(frozen=True)
class Settings:
    method: str | None = None
    """Without one, it is gradient if the only budget is of synapses, and otherwise vote."""
    bits: int = 6
    max_synapses: int | None = None
    seed: int = 0
    max_luts: int | None = None
    lut_size: int = 6
    input_type: InputTypes | None = None
    class_weight: str | Mapping[str, float] | None = None
    image_shape: Sequence[int] | None = None
    """Height, width and perhaps channels, if the features are an image's pixels."""
    output_bits: int | None = None
    """Of a regressor's value. Without it, as many as hold every sum."""

    def __post_init__(self) -> None:
        if self.method is None:
            boxes = self.max_synapses is not None and self.max_luts is None
            object.__setattr__(self, "method", "gradient" if boxes else "vote")
        if self.method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if self.max_luts is not None:
            if self.method != "vote":
                raise InputError(
                    f"only the vote method takes a budget of LUTs; leave the method out, or give "
                    f"{self.method} a budget of synapses"
                )
            LUTS.check(whole_number(self.max_luts, "the LUT budget"))
            if self.max_luts < 1:
                raise InputError(f"the LUT budget must be at least 1, not {self.max_luts}")
        if self.max_synapses is not None:
            SYNAPSES.check(whole_number(self.max_synapses, "the synapse budget"))
            if self.method == "vote":
                raise InputError("the vote method takes a budget of LUTs, not of synapses")
        if whole_number(self.lut_size, "the LUT size") not in LUT_SIZES:
            raise InputError(f"the LUT size must be 6 or 4, not {self.lut_size}")
        if self.output_bits is not None:
            checked_bits(self.output_bits)
        if (shape := self.image_shape) is not None:
            if self.method != "vote":
                raise InputError("only the vote method augments images")
            sides = shape if isinstance(shape, tuple | list) else ()
            if (
                len(sides) not in (2, 3)
                or min(whole_number(n, "an image's side") for n in sides) < 1
            ):
                raise InputError(f"an image's shape is (height, width[, channels]), not {shape!r}")


class Head(Protocol):
    """What is set on a trained model's scores. A budget counts it too."""

    def fitted(self, model: Classifier) -> Classifier: ...

    def luts(self, committee: Committee) -> float:
        """About how many it adds."""


def train(data: Labelled, settings: Settings, head: Head | None = None) -> Training:
    classes = len(data.classes)
    if data.targets is not None:
        if settings.method != "vote" or settings.class_weight or settings.image_shape:
            raise InputError(
                "regression trains a committee, and takes no other method, budget of synapses, "
                "class weights or image shape"
            )
    elif settings.output_bits is not None:
        raise InputError("--output-bits needs --task regression")
    elif classes < 2:
        raise InputError(
            f"there is only one class, {data.classes[0]!r}; training needs two or more"
        )
    CLASSES.check(classes)
    (VOTE_CELLS if settings.method == "vote" else CELLS).check(data.values.size)
    if settings.max_synapses is not None and settings.max_synapses < classes:
        raise InputError(
            f"{classes} classes need at least {classes} synapses, not {settings.max_synapses}"
        )
    if settings.image_shape and (
        data.indicators or math.prod(settings.image_shape) != len(data.features)
    ):
        raise InputError(
            f"an image of {'x'.join(map(str, settings.image_shape))} needs exactly "
            f"{math.prod(settings.image_shape):,} columns of numbers, and the table has "
            + ("categories" if data.indicators else f"{len(data.features):,}")
        )
    types = types_of(settings.input_type, data)
    data = data._replace(weights=row_weights(data, settings.class_weight))
    # The products are too small to gain from threads, and sums must not depend on their number.
    with threadpool_limits(1):
        if data.targets is not None:
            training = _regressor(data, data.targets, settings, types)
        elif settings.method == "vote":
            training = _committee(data, settings, types, head)
        else:
            model = _perceptron(data, settings, types)
            training = Training(head.fitted(model) if head else model)
    return training._replace(model=replace(training.model, units=tuple(data.units)))


def row_weights(
    data: Labelled, class_weight: str | Mapping[str, float] | None
) -> NDArray[np.float64] | None:
    """Each row's own weight times that of its class."""
    if class_weight is None:
        return data.weights
    weights = np.ones(len(data.labels)) if data.weights is None else data.weights
    if class_weight == "balanced":
        factors = weights.mean() * len(weights) / np.bincount(data.labels, weights)
    elif isinstance(class_weight, Mapping):
        for name in set(class_weight) - set(data.classes):
            raise InputError(f"there is a weight for {name!r}, but no such class")
        factors = np.array([class_weight.get(name, 1) for name in data.classes], float)
        if not (np.isfinite(factors) & (factors > 0)).all():
            raise InputError("a class's weight must be a positive number")
    else:
        raise InputError(f"class weights are 'balanced' or a dictionary, not {class_weight!r}")
    return np.asarray(weights * factors[data.labels])


def _perceptron(data: Labelled, settings: Settings, types: list[str | None]) -> Classifier:
    classes = len(data.classes)
    quantiser = calibration.with_types(
        calibration.fit_quantiser(data.values, data.labels, settings.bits), types
    )
    samples, positions, assembled = _levels(data, quantiser)
    if settings.method != "gradient":
        method = merge if settings.method == "merge" else eliminate
        return assembled(method(samples, settings.max_synapses))
    default = max(_DEFAULT_SYNAPSES, _DEFAULT_SYNAPSES_PER_CLASS * classes)
    budget = int(settings.max_synapses or default)
    sllp = descend(samples, positions, budget, settings.seed)
    weights = _mean_of_one(data)
    errors = float(weights[sllp.decide(samples.codes).label != data.labels].sum())
    if errors >= FEWEST_ERRORS and data.values.size <= _MOST_CALIBRATING_CELLS:
        sharp = calibration.aligned(quantiser, data.values, data.labels, data.weights)
        samples, positions, sharply_assembled = _levels(data, sharp)
        apart = data.groups, data.in_order
        if leaves := better_leaves(
            samples, positions, weights, errors, budget, settings.seed, *apart
        ):
            return sharply_assembled(leaves)
    return assembled(sllp)


def _levels(
    data: Labelled, quantiser: Quantiser
) -> tuple[Samples, Floats, Callable[[SLLP], Classifier]]:
    """What an SLLP reads, the same before rounding, and what makes a classifier of that SLLP."""
    quantiser = calibration.with_missing(quantiser, data.values, data.labels)
    positions = quantiser.positions(data.values)
    codes = np.rint(positions).astype(np.int64)
    windows = fit_windows(quantiser, codes, data.labels)
    for feature, shift, start in windows:
        level = (codes[:, feature] + 0.5) / 2**shift - 0.5 - start
        positions[:, feature] = level.clip(0, quantiser.top)
    levels = through(windows, codes, quantiser.top)
    samples = Samples(levels, data.labels, len(data.classes), quantiser.top, data.weights)
    return samples, positions, lambda sllp: Classifier(sllp, quantiser, *data.names, windows)


def _mean_of_one(data: Labelled) -> Floats:
    weights = np.ones(len(data.labels)) if data.weights is None else data.weights
    return np.asarray(weights / weights.mean(), np.float32)


def _coded(data: Labelled, settings: Settings, types: list[str | None]) -> tuple[Quantiser, Rows]:
    count, classes = len(data.labels), len(data.classes)
    VOTE_SCORES.check(count * classes)
    columns, firsts = np.arange(len(data.features)), dict[str, int]()
    for feature, column, _ in data.indicators:
        types[feature], columns[feature] = "u1", firsts.setdefault(column, feature)
    few = data
    if data.values.size > _MOST_CALIBRATING_CELLS:
        kept = _MOST_CALIBRATING_CELLS // len(data.features)
        few = data.only(np.random.default_rng(settings.seed).permutation(count)[:kept])
    quantiser = calibration.with_types(
        calibration.fit_quantiser(few.values, few.labels, settings.bits), types
    )
    quantiser = calibration.aligned(quantiser, few.values, few.labels, few.weights)
    quantiser = calibration.with_missing(quantiser, data.values, data.labels)
    positions = np.empty(data.values.shape, np.float32)
    for block in blocks(count, len(data.features)):
        positions[block] = quantiser.positions(data.values[block])
    low, high = calibration.range_without_outliers(quantiser.positions(few.values), few.labels)
    scales = (1 / np.maximum(high - low, 1)).astype(np.float32)
    rows = Rows(
        positions,
        data.labels,
        _mean_of_one(data),
        classes,
        scales,
        columns,
        data.groups,
        data.in_order,
        data.targets,
    )
    return quantiser, rows


def _committee(
    data: Labelled, settings: Settings, types: list[str | None], head: Head | None
) -> Training:
    # numba and the compiler are slow to import.
    from hwnet.kinds.classifier.training.measuring import Meter
    from hwnet.kinds.classifier.training.voting import Budget, vote
    from hwnet.kinds.classifier.training.voting.images import Warping

    quantiser, rows = _coded(data, settings, types)
    area, most = Area(settings.lut_size, quantiser.spans), int(settings.max_luts or 0)

    def assembled(committee: Committee) -> Classifier:
        model = Classifier(committee, quantiser, *data.names)
        return head.fitted(model) if head else model

    def estimated(committee: Committee) -> float:
        return area.committee(committee) + (head.luts(committee) if head else 0)

    meter = Meter(assembled, estimated, area.lut_size, most)
    shape = settings.image_shape
    warps = [Warping(shape[0], shape[1], quantiser, each) for each in _WARPS] if shape else []
    committee, budget, curve, held_out = vote(
        rows, area, Budget(most, meter.most) if most else None, settings.seed, warps, bool(head)
    )
    luts, is_measured, _ = meter.size(committee)
    return Training(assembled(committee), budget, luts, is_measured, curve, held_out)


def _regressor(
    data: Labelled, targets: NDArray[np.float64], settings: Settings, types: list[str | None]
) -> Training:
    from hwnet.kinds.classifier.training.measuring import Meter
    from hwnet.kinds.classifier.training.voting.regression import Regression, Regressor

    if not np.abs(targets).max() < _LARGEST_TARGET:
        raise InputError(f"a target must be a number within ±{_LARGEST_TARGET:g}")
    # Equal shares of the targets stand in for classes, in coding features and spreading folds.
    bounds = np.quantile(targets, np.arange(1, _TARGET_PARTS) / _TARGET_PARTS)
    parts, labels = np.unique(np.searchsorted(bounds, targets), return_inverse=True)
    quantiser, rows = _coded(
        data._replace(labels=labels, classes=list(map(str, parts))), settings, types
    )
    area, most = Adders(settings.lut_size, quantiser.spans), int(settings.max_luts or 0)

    def assembled(found: Regressor) -> Classifier:
        return Classifier(found.committee, quantiser, *data.names, readout=found.readout)

    def estimated(found: Regressor) -> float:
        narrows = settings.output_bits and found.committee.members
        return area.committee(found.committee) + (2 * found.readout.bits if narrows else 0)

    meter = Meter(assembled, estimated, area.lut_size, most)
    regression = Regression(rows, area, settings.output_bits, settings.seed)
    found, budget, curve = regression.best(most, meter.most)
    luts, is_measured, _ = meter.size(found)
    return Training(assembled(found), budget, luts, is_measured, curve)
