"""From another library's trees to a classifier's parts, with what the rounding costs."""

import logging
import math
from dataclasses import replace
from decimal import ROUND_UP, Context
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

from hwnet.base.bits import Integers
from hwnet.base.errors import InputError, warn
from hwnet.base.quantiser import whole_number
from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.trees import judging
from hwnet.kinds.classifier.trees.categories import settled
from hwnet.kinds.classifier.trees.coding import Coding
from hwnet.kinds.classifier.trees.ensemble import Answers, Ensemble, Rows
from hwnet.kinds.classifier.trees.gaps import (
    Missing,
    refuse_doubtful_markers,
    stated_marker,
    with_marker,
)
from hwnet.kinds.classifier.trees.members import committee_of
from hwnet.kinds.classifier.trees.reading import in_order, with_rows
from hwnet.kinds.classifier.trees.rounding import fixed_point, labelled, rounded

if TYPE_CHECKING:
    import pandas as pd

AGREEMENT = 0.995
MOST_LEAF_BITS = 16
_USUAL_BITS = 8
_AGREEMENT_AT_THRESHOLDS = 0.97
"""Made-up rows have more close calls than real ones. They show where huge leaves swamp the rest."""
_USUAL_ERROR = 0.01
"""Of a regressor, as a share of the range of its predictions."""
_MOST_VALUE_BITS = 22
"""Below the widest field, since the votes of a tree's bits add up to more than its leaves."""

_log = logging.getLogger(__name__)


class Imported(NamedTuple):
    model: Model
    trees: int
    """How many of the original's trees it holds."""
    leaf_bits: int | None
    """None for a single tree, which is exact, and for a model that was trained anew."""
    rows: int = 0
    agreement: float | None = None
    """The share of those rows on which the label is the judge's."""
    luts: int | None = None
    """The estimated size, if there was a budget."""
    judge: str | None = None
    """The model's library. None if that is not at hand, and hwnet's own reading stands in."""
    max_error: float | None = None
    """A bound on the distance of a regressor's prediction from the original's, on any input."""
    measured_error: float | None = None
    """The largest on the rows or, without any, on rows at the thresholds."""

    @property
    def error_text(self) -> str:
        assert self.max_error is not None
        rows = f"{self.rows:,} rows" if self.rows else "rows at the thresholds"
        return (
            f"largest error against {self.compared_with}: at most {self.max_error:.3g} on any "
            f"input; {self.measured_error:.3g} on {rows}"
        )

    @property
    def compared_with(self) -> str:
        return "the original" if self.judge else "hwnet's own reading of the unrounded trees"


class Importer:
    def __init__(
        self,
        ensemble: Ensemble,
        input_type: InputTypes | None,
        samples: Any,
        missing: Missing = None,
    ) -> None:
        self.rows: Rows | None = None
        if samples is None:
            ensemble = settled(ensemble, None)
        else:
            ensemble, self.rows = with_rows(ensemble, samples)
        marker = stated_marker(missing)
        if marker is None and ensemble.forgets_zeros and hasattr(samples, "toarray"):
            marker = 0.0
        # The library reads the user's own table as hwnet does only if no marker is forced on it.
        as_given = (
            hasattr(samples, "columns") and marker is None and not _is_number(ensemble.marker)
        )
        if _is_number(ensemble.marker):
            if marker is not None and np.float32(marker) != np.float32(ensemble.marker):
                raise InputError(
                    f"the model has missing={ensemble.marker:.9g}; leave --missing out"
                )
            marker = ensemble.marker
        if marker is not None:
            ensemble = with_marker(ensemble, marker)
        elif self.rows is not None:
            refuse_doubtful_markers(ensemble, self.rows)
        if missing == "none" and self.rows is not None and np.isnan(self.rows).any():
            raise InputError("the rows have missing values, so leave out --missing none")
        self.ensemble, self.input_type = ensemble, input_type
        self._frame = in_order(ensemble, samples) if as_given else None
        self.coding = Coding(ensemble, input_type, self.rows, complete=missing == "none")
        if ensemble.original:
            judging.check_reading(ensemble, ensemble.original)

    @property
    def judge(self) -> str | None:
        return self.ensemble.original.library if self.ensemble.original else None

    @cached_property
    def _reached(self) -> list[Integers]:
        assert self.rows is not None
        return self.ensemble.reached(self.rows)

    @cached_property
    def answers(self) -> Answers:
        """Each row's label by the library, or without one by the trees as hwnet reads them."""
        assert self.rows is not None
        if not (original := self.ensemble.original):
            return self.ensemble.labels(self._reached)
        theirs = None
        if self._frame is not None and _has_the_categories(self._frame, self.ensemble):
            theirs = judging.answers_as_given(original, self._frame)
        if theirs is None:
            theirs = judging.answers(self.ensemble, original, self.rows)
        judging.refuse_misreading(self.ensemble, original, self._reached, theirs, "rows")
        return theirs

    def whole(self, leaf_bits: int | None) -> tuple[Ensemble, int | None]:
        """The ensemble with whole numbers for leaves, and their width."""
        if len(self.ensemble.trees) == 1:
            return labelled(self.ensemble), None
        if leaf_bits is not None:
            return rounded(self.ensemble, leaf_bits)[0], int(leaf_bits)
        for bits in range(1, _USUAL_BITS + 1):
            whole, exact = rounded(self.ensemble, bits)
            if exact:
                return whole, bits
        if self.rows is None:
            reached = self.ensemble.reached(judging.probes(self.ensemble, with_gaps=False))
            right, enough = self.ensemble.labels(reached), _AGREEMENT_AT_THRESHOLDS
        else:
            reached, right, enough = self._reached, self.answers, AGREEMENT
        best, most = (whole, bits), (whole.labels(reached) == right).mean()
        while most < enough and bits < MOST_LEAF_BITS:
            whole, _ = rounded(self.ensemble, bits := bits + 1)
            if (agreement := (whole.labels(reached) == right).mean()) > most:
                best, most = (whole, bits), agreement
        return best

    def imported(self, leaf_bits: int | None) -> Imported:
        if leaf_bits is not None and not 0 < whole_number(leaf_bits, "leaf_bits") <= MOST_LEAF_BITS:
            raise InputError(f"a leaf has from 1 to {MOST_LEAF_BITS} bits, not {leaf_bits}")
        if self.ensemble.regresses:
            return self._regressor(leaf_bits)
        whole, bits = self.whole(leaf_bits)
        model = self.coding.model(committee_of(whole, self.coding))
        rows = 0 if self.rows is None else len(self.rows)
        return Imported(
            model, len(whole.trees), bits, rows, self._agreement(whole), judge=self.judge
        )

    def _regressor(self, leaf_bits: int | None) -> Imported:
        ensemble, original = self.ensemble, self.ensemble.original
        if self.rows is None:
            rows = judging.probes(ensemble, bool(original and original.takes_gaps))
            reached = ensemble.reached(rows)
            right = (
                judging.answers(ensemble, original, rows) if original else ensemble.labels(reached)
            )
        else:
            reached, right = self._reached, self.answers
        bits = int(leaf_bits or _USUAL_BITS)
        whole, readout, error = fixed_point(ensemble, bits)
        enough = _USUAL_ERROR * np.ptp(right) + ensemble.noise
        while (
            not leaf_bits
            and error > enough
            and bits < MOST_LEAF_BITS
            and readout.bits < _MOST_VALUE_BITS
        ):
            whole, readout, error = fixed_point(ensemble, bits := bits + 1)
        ours = readout.predictions(whole.scores(reached).astype(np.int64))
        # Rounded up, so that the three digits which are printed are still a bound.
        error = float(Context(prec=3, rounding=ROUND_UP).create_decimal(error))
        return Imported(
            replace(self.coding.model(committee_of(whole, self.coding)), readout=readout),
            len(whole.trees),
            bits,
            0 if self.rows is None else len(self.rows),
            judge=self.judge,
            max_error=error,
            measured_error=float(np.abs(ours - right).max()),
        )

    def _agreement(self, whole: Ensemble) -> float | None:
        if self.rows is None:
            return None
        return float((whole.labels(self._reached) == self.answers).mean())


def _is_number(marker: float | None) -> TypeGuard[float]:
    return marker is not None and not math.isnan(marker)


def _has_the_categories(frame: "pd.DataFrame", ensemble: Ensemble) -> bool:
    """Otherwise a library would take the values of a category for their codes."""
    typed = {column for column, dtype in enumerate(frame.dtypes) if dtype.name == "category"}
    return typed == set(ensemble.listed) >= set(ensemble.categories)


def announced(imported: Imported) -> Model:
    """For callers who get only the model: the agreement is logged, and a low one is a warning."""
    if imported.max_error is not None:
        _log.info(imported.error_text)
    if imported.agreement is not None:
        message = (
            f"the classifier agrees with {imported.compared_with} on {imported.agreement:.2%} of "
            f"{imported.rows:,} rows"
        )
        _log.info(message)
        if imported.agreement < AGREEMENT:
            warn(message)
    return imported.model
