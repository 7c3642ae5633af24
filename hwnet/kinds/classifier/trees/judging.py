"""hwnet's reading of a model against the answers of the model's own library."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError
from hwnet.kinds.classifier.trees.ensemble import Answers, Ensemble, Original, Rows

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_PROBES = 1000
_MOST_CELLS = 2**22
_LARGEST = np.finfo(np.float32).max
_NEAR_TIE = 1e-4
"""Libraries add up in float32, each in its own order."""


def check_reading(ensemble: Ensemble, original: Original) -> None:
    rows = probes(ensemble, original.takes_gaps)
    theirs = answers(ensemble, original, rows)
    refuse_misreading(ensemble, original, ensemble.reached(rows), theirs, "rows at its thresholds")


def refuse_misreading(
    ensemble: Ensemble, original: Original, reached: list[Integers], theirs: Answers, what: str
) -> None:
    scores = ensemble.scores(reached)
    best = scores.max(axis=1)
    if ensemble.regresses:
        behind = ~(np.abs(best - theirs) <= ensemble.noise)
    else:
        chosen = scores[np.arange(len(theirs)), theirs.astype(np.int64)]
        behind = best - chosen > _NEAR_TIE * (1 + np.abs(best))
    if behind.any():
        raise InputError(
            f"{original.library} and hwnet give different "
            f"{'values' if ensemble.regresses else 'labels'} to {behind.sum():,} of "
            f"{len(theirs):,} {what}, so the model's meaning is in doubt; import the fitted model "
            "itself, with its library's usual `predict`, or train on its answers with `hwnet train`"
        )


def answers(ensemble: Ensemble, original: Original, rows: Rows) -> Answers:
    """The library's labels for rows in hwnet's form."""
    import pandas as pd  # which is slow to import

    rows = rows.clip(-_LARGEST, _LARGEST)
    table = pd.DataFrame(np.where(rows == ensemble.marker, np.nan, rows))
    for column, values in ensemble.listed.items():
        named = column in ensemble.categories
        numbers = np.array(range(len(values)) if named else values, float)
        codes = pd.Index(numbers).get_indexer(pd.Index(rows[:, column], float))
        if original.takes_codes:
            table[column] = np.where(codes < 0, np.nan, codes)
        else:
            table[column] = pd.Categorical.from_codes(codes, pd.Index(values))
    try:
        return original.labels(table)
    except Exception as error:  # the libraries' exceptions have no common base
        cause = str(error).partition("\n")[0][-200:]
        raise InputError(f"{original.library} cannot run the trees: {cause}") from None


def answers_as_given(original: Original, samples: "pd.DataFrame") -> Answers | None:
    """Its labels for the user's own DataFrame, if it takes that."""
    try:
        return original.labels(samples)
    except Exception:  # as for text where it wants categories
        return None


def probes(ensemble: Ensemble, with_gaps: bool) -> Rows:
    """Rows that lie on and just below the thresholds."""
    edges: dict[int, set[float]] = defaultdict(set)
    for split in ensemble.splits():
        edges[split.column].update(split.edges)
    choices = []
    for column in range(ensemble.width):
        on = np.array(sorted(edges[column]) or [0], ensemble.dtype)
        if column in ensemble.categories:
            values = np.arange(len(ensemble.categories[column]))
        elif column in ensemble.listed:
            values = np.array(ensemble.listed[column])
        elif column in ensemble.coded:
            values = np.floor(np.r_[on, on - 1]).clip(0)
        else:
            with np.errstate(over="ignore"):
                values = np.r_[on, np.nextafter(on, -np.inf)].clip(-_LARGEST, _LARGEST)
        choices.append(np.r_[values, np.full(1 + len(values) // 8 if with_gaps else 0, np.nan)])
    count = min(max(_FEWEST_PROBES, *map(len, choices)), _MOST_CELLS // ensemble.width)
    random = np.random.default_rng(0)
    drawn = [random.permutation(np.resize(random.permutation(v), count)) for v in choices]
    return np.column_stack(drawn).astype(ensemble.dtype)
