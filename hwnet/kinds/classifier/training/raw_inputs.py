"""Features that the core takes as raw integers, such as an ADC's words."""

import numpy as np

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.base.quantiser import Quantiser, outside
from hwnet.kinds.classifier.definition.model import Window
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.features.types import InputTypes, not_of_type, stated_types
from hwnet.kinds.classifier.training.calibration import range_without_outliers


def types_of(option: InputTypes | None, data: Labelled) -> list[str | None]:
    """Each feature's type, or None, checked against its values."""
    values, features, indicators = data.values, data.features, data.indicators
    derived = {indicator.feature for indicator in indicators}
    numeric = [name for index, name in enumerate(features) if index not in derived]
    stated = stated_types(option, numeric, {indicator.column for indicator in indicators})
    types = [
        None if index in derived else stated.get(name, stated.get(None))
        for index, name in enumerate(features)
    ]
    for name, type_name, column in zip(features, types, values.T, strict=True):
        if type_name and (faulty := outside(column, type_name)).any():
            raise InputError(
                not_of_type(name, column[faulty.argmax()], type_name),
                line=None if data.lines is None else int(data.lines[faulty.argmax()]),
            )
    return types


def fit_windows(quantiser: Quantiser, codes: Integers, labels: Integers) -> tuple[Window, ...]:
    """For each raw feature, the finest window that holds its usual range."""
    windows = []
    for feature in filter(quantiser.is_raw, range(codes.shape[1])):
        ends = range_without_outliers(codes[:, [feature]].astype(np.float64), labels)
        low, high = int(np.floor(ends[0][0])), int(np.ceil(ends[1][0]))
        shift = 0
        while (high >> shift) - (low >> shift) > quantiser.top:
            shift += 1
        # The rounder the start, the less there is to subtract.
        least = max((high >> shift) - quantiser.top, quantiser.spans[feature][0] >> shift)
        start = max(range(least, (low >> shift) + 1), key=lambda s: s & -s or 2**32)
        windows.append(Window(feature, shift, start))
    return tuple(windows)
