"""The comparisons from which members choose their inputs."""

import numpy as np

from hwnet.kinds.classifier.definition.committee import Comparison
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.tree import roundest

_WANTED = 1_023
_MOST = 2_047
_MOST_OF_A_FEATURE = 63
_SPLITS = 48
_RARE = 0.002


def candidates(
    rows: Rows, spans: list[tuple[int, int]], splits: list[Comparison]
) -> list[Comparison]:
    """For each feature, the roundest constant in each of some equal shares of the rows.

    Every class counts the same in those shares, so that a rare one gets constants too. The first
    `splits` of a tree are added, unless features are so many that each has only one constant.
    """
    masses = rows.weights / np.bincount(rows.labels, rows.weights)[rows.labels]
    masses /= masses.sum()
    columns = np.ascontiguousarray(rows.codes.T)
    varying = np.flatnonzero(np.ptp(columns, axis=1)).tolist()
    slots = min(max(1, _WANTED // max(1, len(varying))), _MOST_OF_A_FEATURE)
    found = set(splits[:_SPLITS] if slots > 1 else [])
    for feature in varying:
        codes, places = np.unique(columns[feature], return_inverse=True)
        below = np.cumsum(np.bincount(places, masses))[:-1]
        gaps = np.flatnonzero((below > _RARE) & (below < 1 - _RARE))
        shares = gaps if len(gaps) <= slots else (below[gaps] * slots).astype(int)
        for share in np.unique(shares):
            within = gaps[shares == share]
            least = roundest(int(codes[within[0]]), int(codes[within[-1] + 1]), spans[feature][0])
            found.add(Comparison(feature, least))
    if len(found) <= _MOST:
        return sorted(found)

    def telling(comparison: Comparison) -> float:
        holds = columns[comparison.feature] >= comparison.least
        return float(np.bincount(rows.labels, masses * holds).std())

    return sorted(sorted(found), key=telling, reverse=True)[:_MOST]
