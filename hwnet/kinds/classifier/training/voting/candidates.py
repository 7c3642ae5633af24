"""The comparisons from which members choose their inputs."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from hwnet.kinds.classifier.definition.committee import Comparison
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.tree import roundest

_WANTED = 1_023
_FEWEST_OF_A_FEATURE = 4
_WIDE_SHARES = 8
_FINER_BITS = 5
_FAR_APART = 0.07
_ALIKE = 0.1
_MOST = 2_047
_MOST_OF_A_FEATURE = 63
_SPLITS = 48
_RARE = 0.002


def candidates(
    rows: Rows, area: Area, splits: list[Comparison], of_a_feature: int = _MOST_OF_A_FEATURE
) -> list[Comparison]:
    """For each feature, a cheap constant in each of some equal shares of the rows.

    Every class counts the same in those shares, so that a rare one gets constants too. The first
    `splits` of a tree are added, unless features are so many that each has only a few constants.
    """
    masses = rows.weights / np.bincount(rows.labels, rows.weights)[rows.labels]
    masses /= masses.sum()
    columns = np.ascontiguousarray(rows.codes.T)
    varying = np.flatnonzero(np.ptp(columns, axis=1)).tolist()
    wanted = min(_WANTED, len(rows) // 3) // max(1, len(varying))
    slots = min(max(_FEWEST_OF_A_FEATURE, wanted), of_a_feature)
    found = set(splits[:_SPLITS] if len(varying) * slots <= _WANTED else [])

    def impurity(comparison: Comparison) -> float:
        holds = columns[comparison.feature] >= comparison.least
        sides = np.bincount(2 * rows.labels + holds, masses, 2 * rows.classes).reshape(-1, 2)
        return float(entr(sides).sum() - entr(sides.sum(axis=0)).sum())

    for feature in varying:
        codes, places = np.unique(columns[feature], return_inverse=True)
        below = np.cumsum(np.bincount(places, masses))[:-1]
        gaps = np.flatnonzero((below > _RARE) & (below < 1 - _RARE))
        shares = gaps if len(gaps) <= slots else (below[gaps] * slots).astype(int)
        own = []
        for share in np.unique(shares):
            within = gaps[shares == share]
            above, up_to = int(codes[within[0]]), int(codes[within[-1] + 1])
            best = Comparison(feature, roundest(above, up_to, area.spans[feature][0]))
            if slots < _WIDE_SHARES and len(within) > 1:
                best = min(_as_cheap(best, above, up_to, area), key=impurity)
            own.append(best)
        if len(varying) * slots > _WANTED:
            own = [_in_one_lut(comparison, columns[feature], area) for comparison in own]
            own = _far_apart(own, columns[feature], area)
        found.update(own)
    if len(found) > _MOST:
        return sorted(
            sorted(sorted(found), key=lambda c: (area.comparison(c), impurity(c)))[:_MOST]
        )
    return sorted(found)


def _as_cheap(roundest: Comparison, above: int, up_to: int, area: Area) -> list[Comparison]:
    """With some constants on either side of it that take no more LUTs."""
    feature, least = roundest
    distance = least - area.spans[feature][0]
    steps = [(distance & -distance) >> shift for shift in range(1, _FINER_BITS + 1)]
    near = {
        end + sign * step for step in steps for end, sign in ((least, 1), (least, -1), (above, 1))
    }
    others = (Comparison(feature, code) for code in sorted(near) if above < code <= up_to)
    return [roundest, *(c for c in others if area.comparison(c) <= area.comparison(roundest))]


def _in_one_lut(comparison: Comparison, column: NDArray[np.int32], area: Area) -> Comparison:
    """The nearest constant that takes one LUT, if it parts the rows much alike.

    A few deeper comparisons cost far more than their own LUTs: a mapper rebuilds all behind them.
    """
    feature, least = comparison
    low, high = area.spans[feature]
    step = 1 << max(0, (high - low).bit_length() - area.lut_size)
    nearest = min(max(round(least / step) * step, low + step), high + 1 - step)
    is_alike = np.mean((column >= least) != (column >= nearest)) <= _ALIKE
    return Comparison(feature, nearest) if is_alike else comparison


def _far_apart(own: list[Comparison], column: NDArray[np.int32], area: Area) -> list[Comparison]:
    """Among many features, a constant that takes a LUT must part many more rows than the others."""
    kept: dict[Comparison, float] = {}
    for comparison in sorted(own, key=area.comparison):
        share = float(np.mean(column >= comparison.least))
        if all(abs(share - other) >= _FAR_APART for other in kept.values()):
            kept[comparison] = share
    return list(kept)
