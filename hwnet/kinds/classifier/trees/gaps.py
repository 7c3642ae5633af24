"""Numbers that stand for a missing value, such as -999, or the zeros of a sparse matrix."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from hwnet.base.errors import InputError
from hwnet.base.quantiser import to_floats
from hwnet.kinds.classifier.trees.ensemble import Ensemble, Rows, Split, beyond

Missing = float | str | None
"""A number that stands for a missing value, NaN if none does, or "none" if no value is missing."""

_LEAST_FAR_MARKER = 99


def stated_marker(missing: Missing) -> float | None:
    if missing is None:
        return None
    try:
        if not math.isinf(marker := math.nan if missing == "none" else float(missing)):
            return marker
    except (TypeError, ValueError):
        pass
    raise InputError(f"--missing takes a number, nan or none, not {missing!r}")


def with_marker(ensemble: Ensemble, marker: float) -> Ensemble:
    """Each split sends this number where it sends NaN."""
    if math.isnan(marker):
        return replace(ensemble, marker=marker)
    value = to_floats([marker], ensemble.dtype)
    cell = {float(value[0]), *beyond(float(value[0]), ensemble.dtype)}

    def marked(split: Split) -> Split:
        is_category = split.column in ensemble.listed or split.column in ensemble.categories
        if is_category or split.sends_inside(value)[0] == split.missing_inside:
            return split
        return split._replace(edges=tuple(sorted(cell ^ set(split.edges))))

    return replace(ensemble.with_splits(marked), marker=float(value[0]))


def refuse_doubtful_markers(ensemble: Ensemble, rows: Rows) -> None:
    """XGBoost keeps no record of a sparse matrix, and its files none of `missing`.

    So where the rows hold a number that may have been a gap, and it matters, the user must say.
    """
    if not ensemble.forgets_zeros:
        return
    edges: dict[int, set[float]] = defaultdict(set)
    met_gaps = set()
    for split in ensemble.splits():
        edges[split.column].update(split.edges)
        if not split.missing_inside:  # without gaps in training, they go to the higher side
            met_gaps.add(split.column)
    suspects: dict[float, int] = {}
    numbers: set[float] = set()
    for column in sorted(edges.keys() - ensemble.listed.keys() - ensemble.coded):
        values, counts = np.unique(rows[:, column], return_counts=True)
        # Thresholds are values that training saw, other than the least.
        numbers |= edges[column]
        if len(values) > 1 and values[1] == values[0] + 1 and values[1] in edges[column]:
            numbers.add(float(values[0]))
        if np.isnan(values[-1]):
            continue
        # The split that parts gaps from all numbers lies at twice the greatest.
        if values[-1] > 0 and 0 <= max(edges[column], default=0) - 2 * values[-1] < 1e-4:
            met_gaps.add(column)
        abound = counts[values == 0].sum() > 2 * counts[values != 0].max(initial=0)
        found = [0.0] if column in met_gaps and (values[0] == 0 or abound) else []
        if ensemble.marker is None and len(values) > 2:
            if column in met_gaps and values[0] == -1 and values[1] >= 0:
                found.append(-1.0)
            for end, rest in (0, values[1:]), (-1, values[:-1]):
                far = np.abs(rest - values[end]).min() > np.ptp(rest)
                if far and counts[end] > 1 and abs(values[end]) >= _LEAST_FAR_MARKER:
                    found.append(float(values[end]))
        suspects = dict.fromkeys(found, column) | suspects
    for marker in sorted(suspects.keys() - numbers):
        without = np.where(rows == marker, np.nan, rows)
        before, after = (ensemble.labels(ensemble.reached(part)) for part in (rows, without))
        if changed := int((before != after).sum()):
            cause = "a sparse matrix" if marker == 0 else f"missing={marker:.9g}"
            raise InputError(
                f"column {ensemble.columns[suspects[marker]]!r} holds {marker:.9g}, and XGBoost "
                f"does not record whether that meant a gap, as with {cause}; {changed:,} answers "
                f"depend on it, so add --missing {marker:.9g} if it did, or else --missing nan"
            )
