"""Fitting a quantiser to training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from hwnet.base.bits import Integers
from hwnet.base.quantiser import MAX_BITS, Quantiser, to_float32, top_code
from hwnet.kinds.classifier.features.labelled import Values

_FLOAT32 = np.finfo(np.float32)
_TAIL = 0.025
_PARTS = 9
_CLEARLY = 3.0
"""A difference of log-likelihoods."""
_LEAVES = 16


def fit_quantiser(samples: Values, labels: Integers, bits: int) -> Quantiser:
    """Spread each feature's range over the codes, unless the features are unsigned words."""
    top = top_code(bits)
    values = to_float32(samples).clip(_FLOAT32.min, _FLOAT32.max).astype(np.float64)
    features = values.shape[1]
    for feature in np.flatnonzero(np.isnan(values).any(axis=0)):
        column = values[:, feature]
        present = column[~np.isnan(column)]
        # Spread evenly over the values that are there, the gaps change no quantile.
        column[np.isnan(column)] = np.resize(
            present if len(present) else 0, len(column) - len(present)
        )
    width = _word_width(values)
    if width >= bits:
        # The code is the word's top bits, so that hardware needs only wires to make it.
        step = 2 ** (width - bits)
        return Quantiser(bits, ((step - 1) / 2,) * features, (1 / step,) * features)
    low, high = range_without_outliers(values, labels)
    scales = top / np.where(high > low, high - low, 1.0)
    return Quantiser(bits, tuple(low), tuple(scales.clip(_FLOAT32.tiny, _FLOAT32.max)))


def with_types(quantiser: Quantiser, types: Sequence[str | None]) -> Quantiser:
    raw = np.array([name is not None for name in types])
    offsets, scales = np.where(raw, 0, quantiser.offsets), np.where(raw, 1, quantiser.scales)
    return Quantiser(quantiser.bits, tuple(offsets), tuple(scales), tuple(types))


def with_missing(quantiser: Quantiser, samples: Values, labels: Integers) -> Quantiser:
    """A missing number counts as the median, or as a value whose classes are clearly more alike.

    A feature without gaps gets no such code, as nothing shows what a gap in it would mean.
    """
    missing: list[int | None] = [None] * samples.shape[1]
    for feature in np.flatnonzero(np.isnan(samples).any(axis=0)).tolist():
        column = samples[:, feature]
        if (gaps := np.isnan(column)).all():
            missing[feature] = 0
            continue
        codes = quantiser.of_feature(feature).codes(column[~gaps, None])[:, 0]
        order = np.argsort(codes, kind="stable")
        stand_in = order[len(order) // 2]
        if len(order) >= _PARTS:
            parts = np.array_split(order, _PARTS)
            shares = np.bincount(labels) / len(labels)
            counts = [np.bincount(labels[~gaps][part], minlength=len(shares)) for part in parts]
            odds = np.log([(count + shares) / (count.sum() + 1) + 1e-9 for count in counts])
            fits = odds[:, labels[gaps]].sum(axis=1)
            if fits.max() > fits[_PARTS // 2] + _CLEARLY:
                part = parts[fits.argmax()]
                stand_in = part[len(part) // 2]
        missing[feature] = int(codes[stand_in])
    return replace(quantiser, missing=tuple(missing))


def aligned(
    quantiser: Quantiser, samples: Values, labels: Integers, weights: Values | None
) -> Quantiser:
    """With each feature's steps moved, by at most a half, to meet at its most telling threshold."""
    values = to_float32(samples).clip(_FLOAT32.min, _FLOAT32.max)
    movable = [not quantiser.type_of(feature) for feature in range(values.shape[1])]
    if not any(movable) or _word_width(np.nan_to_num(values)) >= quantiser.bits:
        return quantiser
    # scikit-learn takes values within 1e-7 of each other for equal.
    with np.errstate(over="ignore"):
        steps = (values - to_float32(quantiser.offsets)) * to_float32(quantiser.scales)
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=_LEAVES, random_state=0)
    nodes = tree.fit(steps.clip(-1e9, 1e9), labels, weights).tree_
    offsets = list(quantiser.offsets)
    for feature, edge in zip(nodes.feature, nodes.threshold, strict=True):
        if feature >= 0 and movable[feature] and 0 < edge < quantiser.top:
            offsets[feature] += (edge - np.floor(edge) - 0.5) / quantiser.scales[feature]
            movable[feature] = False
    return replace(quantiser, offsets=tuple(np.clip(offsets, _FLOAT32.min, _FLOAT32.max)))


def _word_width(values: Values) -> int:
    """n if the table holds n-bit words and most columns reach 2ⁿ − 1, as pixels do; else 0."""
    highest = int(values.max())
    width = highest.bit_length()
    if highest != 2**width - 1 or width > MAX_BITS or values.min() < 0 or (values % 1).any():
        return 0
    return width if np.median(values.max(axis=0)) == highest else 0


def range_without_outliers(
    values: Values, labels: Integers
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """One wild value must not squeeze all the others into a single code."""
    lowest, highest = values.min(axis=0), values.max(axis=0)
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], axis=0, method="nearest")
    # A rare class is not an outlier.
    for label in np.unique(labels):
        typical = np.median(values[labels == label], axis=0)
        low, high = np.minimum(low, typical), np.maximum(high, typical)
    reach = np.where(high > low, (high - low) / 2, np.inf)
    return np.maximum(lowest, low - reach), np.minimum(highest, high + reach)
