"""Setting a rate on rows that a fit has not seen: how many it takes, and how sure it then is."""

import math
from numbers import Real

import numpy as np
from scipy import stats

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.definition.record import CONFIDENCE, Rate, RateKind
from hwnet.kinds.classifier.features.labelled import Labelled, equal_rows
from hwnet.kinds.classifier.training.holdout import held_out, rows_recur

MOST_HELD = 0.5
_RULE_OF_THREE = 3
"""Not even a clean sweep of fewer than 3 / p rows shows, at 95%, that misses are as rare as p."""
_STRETCHES = 10
"""Rows in time are taken to be independent only from one such stretch to the next."""


def checked_rate(rate: object, what: str) -> float:
    if not isinstance(rate, Real) or not 0 < float(rate) < 1:
        raise InputError(f"{what} is a share between 0 and 1, such as 0.05 for 5%, not {rate!r}")
    return float(rate)


def rows_needed(rate: float) -> int:
    return math.ceil(round(_RULE_OF_THREE / min(rate, 1 - rate), 6))


def allowed(rows: int, rate: float) -> int:
    """The most of these rows that a threshold may cut off, so that it cuts that share of new ones.

    A new row is as likely to fall into any of the gaps that the rows leave.
    """
    return max(0, math.floor(round((rows + 1) * rate, 6)) - 1)


def nearest_cut(certainty: Integers, refused: Booleans, share: float) -> int:
    """The least certainty to accept, so that most nearly that share is rejected."""
    cuts = np.unique([*certainty, *(certainty + 1)])
    rejected = refused.sum() + np.searchsorted(np.sort(certainty[~refused]), cuts)
    return int(cuts[np.abs(rejected - share * len(certainty)).argmin()])


def rows_to_set_on(
    data: Labelled, needs: list[tuple[Booleans, int]], share: float, seed: int
) -> Booleans:
    """That share, or up to half of the rows, until so many of each kind are among them."""
    if data.groups is None and rows_recur(data.values):
        data = data._replace(groups=np.arange(len(data.labels)))
    share = max(share, *(min(MOST_HELD, count / max(1, kind.sum())) for kind, count in needs))
    while True:
        held = held_out(data, share, seed)
        if share >= MOST_HELD or all((held & kind).sum() >= count for kind, count in needs):
            return held
        share = min(MOST_HELD, share + 0.02)


def too_few(rate: float, what: str, rows: str, held: int, present: int) -> str:
    needed = rows_needed(rate)
    least = max(round(needed / MOST_HELD), present + 1)
    return (
        f"{what} of {100 * rate:g}% must be set on {needed:,} {rows} that the fit does not see, so "
        f"the table needs at least {least:,}; it has {present:,}, of which {held:,} could be held "
        "out. Give more rows, or a less extreme rate"
    )


def measured(
    kind: RateKind,
    label: int | None,
    asked: float,
    hits: Booleans,
    rows: Labelled,
    tested: Booleans | None,
) -> Rate:
    """The share of hits, and a beta-binomial interval for the test rows or as many again."""
    if tested is not None and not len(tested):
        tested = None
    new = len(hits) if tested is None else len(tested)
    effect, share = _design_effect(hits, _clusters(rows)), float(hits.mean())
    worth, draws = len(hits) / effect, max(1, round(new / effect))
    spread = stats.betabinom(draws, worth * share + 0.5, worth * (1 - share) + 0.5)
    low, high = (spread.ppf([(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]) / draws).tolist()
    on_test = None if tested is None else float(tested.mean())
    return Rate(kind, label, asked, share, len(hits), (low, high), new, on_test)


def _clusters(rows: Labelled) -> Integers:
    if rows.groups is None:
        return (
            np.arange(len(rows.labels)) if rows_recur(rows.values) else equal_rows(rows.values.T)[0]
        )
    groups = np.unique(rows.groups, return_inverse=True)[1]
    if rows.in_order:
        groups = np.unique(groups * _STRETCHES // (groups.max() + 1), return_inverse=True)[1]
    return groups


def _design_effect(hits: Booleans, clusters: Integers) -> float:
    """How many rows are worth one independent row, after Korn and Graubard."""
    sizes, share = np.bincount(clusters), hits.mean()
    if len(sizes) == len(hits) or len(sizes) == 1:
        return float(sizes[0])
    if share in (0, 1):
        return float(np.square(sizes).sum() / len(hits))
    residuals = np.square(np.bincount(clusters, hits) - share * sizes).sum()
    effect = residuals * len(sizes) / (len(sizes) - 1) / (len(hits) * share * (1 - share))
    level = (1 + CONFIDENCE) / 2
    doubt = (stats.t.ppf(level, len(sizes) - 1) / stats.t.ppf(level, len(hits) - 1)) ** 2
    return float(np.clip(effect * doubt, 1, len(hits)))
