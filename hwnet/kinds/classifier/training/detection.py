"""One-class training: a committee that tells normal rows from altered copies, inside a fence.

The class `anomaly` always scores -1 and wins a tie, so `label` and `accepted` are both 1 exactly
where the score of `normal` is at least 0.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError, warn
from hwnet.base.quantiser import Quantiser, span_of, to_float32, top_code
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Member
from hwnet.kinds.classifier.definition.record import Record, percent
from hwnet.kinds.classifier.definition.sllp import Box
from hwnet.kinds.classifier.features.labelled import Labelled, equal_rows
from hwnet.kinds.classifier.training import VOTE_CELLS, Settings, calibration, rates
from hwnet.kinds.classifier.training.area import Area
from hwnet.kinds.classifier.training.outcome import Training
from hwnet.kinds.classifier.training.raw_inputs import types_of
from hwnet.kinds.classifier.training.rows import Floats, Rows
from hwnet.kinds.classifier.training.tree import roundest

CLASSES = "anomaly", "normal"
ANOMALY, NORMAL = range(2)
FALSE_ALARMS = 0.01

_USUAL_LUTS = 300
_FEWEST_LUTS = 12
_ROWS_FOR_A_LUT = 3
_REACHES = (0.5, 2.0)
"""How far the fence stands from a column's values, in their ranges. Long tails need the second."""
_FEWEST_BITS = 3
_MOST_EDGES = 63
_MOST_CELLS = 2_000_000
_MOST_ROWS, _FEWEST_COPIES = 25_000, 2_000
_NORMAL_WEIGHT = 4
_MOST_ALTERED = 0.5
_SCATTER = 0.25
_STRETCHED, _STRETCH = 0.4, (1.5, 3)
_LUTS_OF_THE_THRESHOLD = 6


def as_normal(data: Labelled) -> Labelled:
    return data._replace(labels=np.full(len(data.values), NORMAL), classes=CLASSES)


def train_detector(
    data: Labelled,
    settings: Settings,
    false_alarms: float,
    share: float,
    test: Labelled | None = None,
    *,
    few_rows_will_do: bool = False,
) -> tuple[Training, Booleans]:
    """A detector of rows `as_normal`, and the unlearned ones, which set its threshold."""
    from hwnet.kinds.classifier.training.measuring import Meter, with_margin  # slow
    from hwnet.kinds.classifier.training.voting import Budget, vote_untried

    rate = rates.checked_rate(false_alarms, "a false-alarm rate")
    if top_code(settings.bits).bit_length() < _FEWEST_BITS:
        raise InputError(
            f"a detector keeps two codes for far values, so it needs {_FEWEST_BITS} bits"
        )
    VOTE_CELLS.check(data.values.size)
    types, count = types_of(settings.input_type, data), len(data.values)
    if len(equal_rows(data.values.T)[1]) < 2:
        raise InputError("all rows are equal, and 1 sample does not show how normal rows vary")
    needed = rates.rows_needed(rate)
    held = rates.rows_to_set_on(data, [(np.ones(count, np.bool_), needed)], share, settings.seed)
    if is_short := held.sum() < needed:
        lack = rates.too_few(rate, "a false-alarm rate", "rows", int(held.sum()), count)
        if not few_rows_will_do:
            raise InputError(lack)
        warn(f"{lack}; until then, expect more false alarms")
    learned, judged = data.only(~held), data.only(held if held.any() else ~held)
    allowed = rates.allowed(len(judged.values), rate)
    for reach in _REACHES:
        fence = _Fence(learned, types, settings.bits, reach, rate)
        if (strays := fence.strays(judged)).sum() <= allowed / 2:
            break
    if strays.sum() > allowed and not is_short:
        raise InputError(
            f"{percent(strays.mean())} of the held-out rows have a value far from all others, a "
            "rare gap or a new category, and are always anomalies; allow more false alarms, or "
            "clean the table"
        )
    area, most = Area(settings.lut_size, fence.quantiser.spans), int(settings.max_luts or 0)
    reserve = fence.luts(area) + _LUTS_OF_THE_THRESHOLD

    @cache
    def assembled(committee: Committee) -> Classifier:
        if is_short:  # the held-out rows alone would let every row pass
            scores = fence.model(committee.members, 0).decide_despite_gaps(data.values).scores
            cut = rates.nearest_cut(scores[:, NORMAL].clip(0), fence.strays(data), rate)
            return fence.model(committee.members, cut)
        votes = fence.model(committee.members, 0).decide_despite_gaps(judged.values).scores
        least = np.sort(votes[~strays, NORMAL])[allowed - strays.sum()]
        return fence.model(committee.members, int(least))

    meter = Meter[Committee](
        assembled, lambda found: area.committee(found) + reserve, area.lut_size, most
    )
    room = most - reserve if most else max(_USUAL_LUTS - reserve, _USUAL_LUTS // 2)
    luts = min(room, max(2 * _FEWEST_LUTS, len(learned.values) // _ROWS_FOR_A_LUT))
    budget = Budget(room, lambda committee: meter.most(committee) - reserve) if most else None
    with threadpool_limits(1):
        rows = _with_altered_copies(learned, fence, np.random.default_rng(settings.seed))
        committee = vote_untried(rows, area, luts, budget, settings.seed)
    if committee is None:
        raise InputError(
            f"to check the range of {len(data.features):,} features and then their pattern takes "
            f"about {with_margin(reserve + _FEWEST_LUTS, area.lut_size):,} LUTs; allow more, or "
            "leave columns out"
        )
    model = assembled(committee)
    alarms = ~model.decide_despite_gaps(judged.values).accepted
    tested = test and ~model.decide_despite_gaps(test.values).accepted[test.labels == NORMAL]
    found = rates.measured("false_alarms", None, rate, alarms, judged, tested)
    model = replace(model, units=tuple(data.units), record=Record(rates=(found,)))
    total, is_measured, _ = meter.size(committee)
    return Training(model, luts + reserve, total, is_measured), held


class _Fence:
    """A quantiser that keeps far values apart from all that were seen, and the boxes of those."""

    def __init__(
        self, data: Labelled, types: list[str | None], bits: int, reach: float, rate: float
    ) -> None:
        self._data, top, count = data, top_code(bits), len(data.features)
        self.columns, categories = np.arange(count), dict[str, list[int]]()
        types = list(types)
        for feature, column, _ in data.indicators:
            categories.setdefault(column, []).append(feature)
            types[feature], self.columns[feature] = "u1", categories[column][0]
        self.is_number = ~np.isin(np.arange(count), [one.feature for one in data.indicators])
        offsets, scales = [0.0] * count, [1.0] * count
        edges: list[tuple[float, ...] | None] = [None] * count
        self.boxes: list[Box] = []
        for feature in np.flatnonzero(self.is_number).tolist():
            values = to_float32(data.values[:, feature]).astype(np.float64)
            values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
            if type_name := types[feature]:
                self.boxes += _beyond_words(feature, values, type_name, reach)
                continue
            low, high = _widened(values, reach)
            usual = calibration.range_without_outliers(values[:, None], np.zeros(len(values), int))
            if 3 * (usual[1] - usual[0])[0] >= high - low:
                scales[feature] = (top - 1) / (high - low)
                offsets[feature], last = low - 0.5 / scales[feature], top
            else:  # equal steps would leave most rows a single code
                edges[feature] = own = _edges(values, low, high, min(top, _MOST_EDGES))
                types[feature], last = f"u{len(own).bit_length()}", len(own)
            self.boxes += {feature: (None, 0)}, {feature: (last, None)}
        for features in categories.values():
            seen = [feature for feature in features if (data.values[:, feature] > 0).any()]
            self.boxes.append(dict.fromkeys(seen, (None, 0)))
        plain = Quantiser(bits, tuple(offsets), tuple(scales), tuple(types), (), tuple(edges))
        # A gap is normal only in a column where gaps alone would break the rate.
        codes = calibration.with_missing(plain, data.values, data.labels).missing
        is_usual = np.isnan(data.values).mean(axis=0) > rate / 2
        missing = (code if usual else None for code, usual in zip(codes, is_usual, strict=False))
        self.quantiser = replace(plain, missing=tuple(missing))

    def model(self, members: tuple[Member, ...], least: int) -> Classifier:
        """A row is normal if it gets at least so many votes, unless it is far out."""
        if self.boxes:
            most = sum(vote for member in members for _, vote in member.votes)
            members = *members, Member.of(self.boxes, {NORMAL: -1 << most.bit_length()})
        return Classifier(Committee(members, (-1, -least)), self.quantiser, *self._data.names)

    def strays(self, rows: Labelled) -> Booleans:
        return ~self.model((), 0).decide_despite_gaps(rows.values).accepted

    def luts(self, area: Area) -> int:
        comparisons = self.model((), 0).network
        assert isinstance(comparisons, Committee)
        tests = comparisons.comparisons
        return round(area.comparisons(tests) + len(tests) / (area.lut_size - 1))


def _widened(values: NDArray[np.float64], reach: float) -> tuple[float, float]:
    """Even around a constant, the ends are far enough apart for float32."""
    size = float(np.abs(values).max())
    spread = float(np.ptp(values)) or 0.01 * (size or 1)
    room = reach * max(spread, 1e-4 * size, 1e-30)
    largest = float(np.finfo(np.float32).max) / 4
    return max(values.min() - room, -largest), min(values.max() + room, largest)


def _edges(values: NDArray[np.float64], low: float, high: float, count: int) -> tuple[float, ...]:
    """Between the ends they part the rows into shares, which are finest in the tails."""
    shares = (1 - np.cos(np.linspace(0, np.pi, count))[1:-1]) / 2
    distinct = np.unique(values)
    places = np.searchsorted(distinct, np.quantile(values, shares, method="nearest"))
    places = (places + (shares > 0.5)).clip(1, max(1, len(distinct) - 1))
    inner = (distinct.take(places - 1) + distinct.take(places, mode="clip")) / 2
    return tuple(np.unique(to_float32([low, *inner.clip(low, high), high])).tolist())


def _beyond_words(
    feature: int, values: NDArray[np.float64], type_name: str, reach: float
) -> list[Box]:
    """The cheapest bounds between half of the reach and all of it, where the type goes so far."""
    lowest, highest = span_of(type_name)
    low, high, room = int(values.min()), int(values.max()), int(reach * np.ptp(values))
    boxes: list[Box] = []
    if (first := low - room // 2) > lowest:
        boxes.append({feature: (None, roundest(max(lowest, low - room - 1), first, lowest) - 1)})
    if (last := high + room // 2) < highest:
        boxes.append({feature: (roundest(last, min(highest, high + room + 1), lowest), None)})
    return boxes


def _with_altered_copies(data: Labelled, fence: _Fence, random: np.random.Generator) -> Rows:
    """In a copy, some columns take another row's value, or any in their range, or are shifted.

    Other copies move outwards as a whole, which keeps the relations between their columns.
    """
    most = max(_FEWEST_COPIES, min(_MOST_ROWS, _MOST_CELLS // len(data.features)))
    values = data.values[random.permutation(len(data.values))[:most]]
    x = fence.quantiser.positions(fence.model((), 0).without_gaps(values)[0])
    low, high = calibration.range_without_outliers(x, np.zeros(len(x), int))
    scales = 1 / np.maximum(high - low, 1)
    shape = max(len(x), _FEWEST_COPIES), x.shape[1]

    def others() -> Floats:
        return x[random.integers(len(x), size=shape[0])]

    copies = others()
    scattered = random.uniform(low - _SCATTER / scales, high + _SCATTER / scales, shape)
    ways = random.integers(3, size=(shape[0], 1)) * fence.is_number
    changed = np.choose(ways, [others(), scattered, copies + others() - others()])
    draws = random.random(shape)[:, fence.columns]
    chances = _MOST_ALTERED * random.random((shape[0], 1))
    altered = draws <= np.maximum(chances, draws.min(axis=1, keepdims=True))
    centre = np.median(x, axis=0)
    stretched = centre + (copies - centre) * random.uniform(*_STRETCH, (shape[0], 1))
    is_stretched = (random.random((shape[0], 1)) < _STRETCHED) & fence.is_number.any()
    copies = np.where(
        is_stretched,
        np.where(fence.is_number, stretched, copies),
        np.where(altered, changed, copies),
    )
    copies = copies.clip(*np.transpose(fence.quantiser.spans))
    labels = np.repeat([NORMAL, ANOMALY], [len(x), len(copies)])
    weights = np.where(labels == NORMAL, _NORMAL_WEIGHT * len(copies) / len(x), 1)
    positions = np.vstack([x, copies], dtype=np.float32)
    return Rows(positions, labels, to_float32(weights / weights.mean()), 2, to_float32(scales))
