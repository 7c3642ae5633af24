"""An operating point: a bias on one class's score, and how sure a label must be to be accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.record import Probabilities, Rate, RateKind, Record, percent
from hwnet.kinds.classifier.definition.sllp import SLLP, Decision, Neuron
from hwnet.kinds.classifier.features.categories import Categories
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.training import Settings, rates, train
from hwnet.kinds.classifier.training.outcome import Training
from hwnet.kinds.classifier.training.probabilities import calibrated_on
from hwnet.kinds.classifier.training.raw_inputs import types_of

_WORDS = {"recall": "a recall", "false_alarms": "a false-alarm rate", "reject": "a rejected share"}
_LUTS_OF_A_MARGIN = 3
"""For each bit of each match in the argmax."""


class _Wish(NamedTuple):
    kind: RateKind
    rate: float
    label: int | None

    def concerns(self, labels: Integers) -> Booleans:
        if self.kind == "reject":
            return np.ones(len(labels), np.bool_)
        return np.asarray((labels == self.label) == (self.kind == "recall"))

    def hits(self, decision: Decision, labels: Integers) -> Booleans:
        hits = ~decision.accepted if self.kind == "reject" else decision.label == self.label
        return np.asarray(hits[self.concerns(labels)])


@dataclass(frozen=True)
class OperatingPoint:
    """It is false if it asks for nothing."""

    positive: str | None = None
    recall: float | None = None
    false_alarms: float | None = None
    reject: float | None = None

    def __post_init__(self) -> None:
        for kind, words in _WORDS.items():
            if getattr(self, kind) is not None:
                rates.checked_rate(getattr(self, kind), words)
        if self.recall and self.false_alarms:
            raise InputError("one threshold sets a recall or a false-alarm rate, not both")
        if (self.positive is None) != (not self.recall and not self.false_alarms):
            raise InputError("give the positive class together with a recall or a false-alarm rate")

    def __bool__(self) -> bool:
        return self.positive is not None or self.reject is not None

    def wishes(self, classes: Sequence[str]) -> Iterator[_Wish]:
        if self.positive is not None:
            label = int(Categories.of(np.array([self.positive], object)).among(classes)[0])
            if label < 0:
                hint = did_you_mean(self.positive, classes)
                hint = hint or f"; there are {', '.join(map(repr, classes[:8]))}"
                raise InputError(f"there is no class {self.positive!r}{hint}")
            kind: RateKind = "recall" if self.recall else "false_alarms"
            yield _Wish(kind, float(self.recall or self.false_alarms or 0), label)
        if self.reject:
            yield _Wish("reject", float(self.reject), None)


def train_to_point(
    data: Labelled,
    settings: Settings,
    point: OperatingPoint,
    share: float,
    test: Labelled | None = None,
) -> tuple[Training, Booleans]:
    """A model, and the rows that it has not learned, on which its point was set."""
    types_of(settings.input_type, data)
    wishes = list(point.wishes(data.classes))
    needs = [(wish.concerns(data.labels), rates.rows_needed(wish.rate)) for wish in wishes]
    held = rates.rows_to_set_on(data, needs, share, settings.seed)
    for wish, (kind, needed) in zip(wishes, needs, strict=True):
        if (count := int((held & kind).sum())) < needed:
            rows = {"recall": f"rows of {point.positive!r}", "false_alarms": "negative rows"}
            names = _WORDS[wish.kind], rows.get(wish.kind, "rows")
            raise InputError(rates.too_few(wish.rate, *names, count, int(kind.sum())))
    fitting, head = settings, _Thresholds(data.only(held), wishes)
    if point.recall and settings.class_weight is None:
        # A rare class that counts for little is not learned, and no threshold then finds it.
        sizes, label = np.bincount(data.labels), wishes[0].label or 0
        fitting = replace(settings, class_weight={data.classes[label]: sizes.max() / sizes[label]})
    training = train(data.only(~held), fitting, head)
    decision = training.model.decide_despite_gaps(head.rows.values)
    fit = calibrated_on(decision.scores - head.biases, head.rows, data, settings)
    offsets = np.array(fit.offsets) - head.biases / fit.temperature
    found = tuple(_rate(wish, training.model, head.rows, test) for wish in wishes)
    record = Record(None, found, Probabilities(fit.temperature, tuple(offsets.tolist())))
    return training._replace(model=replace(training.model, record=record)), held


def _rate(wish: _Wish, model: Classifier, rows: Labelled, test: Labelled | None) -> Rate:
    hits = wish.hits(model.decide_despite_gaps(rows.values), rows.labels)
    tested = test and wish.hits(model.decide_despite_gaps(test.values), test.labels)
    concerned = rows.only(wish.concerns(rows.labels))
    rate = rates.measured(wish.kind, wish.label, wish.rate, hits, concerned, tested)
    if wish.kind == "reject" and not wish.rate / 2 <= rate.measured <= 2 * wish.rate:
        warn(
            f"so many rows have equal scores that the nearest share to reject is "
            f"{percent(rate.measured)}; a larger model has finer scores"
        )
    return rate


class _Thresholds:
    """The head that meets the wishes on these rows."""

    def __init__(self, rows: Labelled, wishes: list[_Wish]) -> None:
        self.rows, self._wishes = rows, wishes
        self.biases = np.zeros(len(rows.classes), np.int64)
        """What the last model's scores were raised by."""

    def luts(self, committee: Committee) -> float:
        classes = len(committee.biases)
        bits = (len(committee.members) // (classes - (classes == 2))).bit_length() + 1
        each = (_LUTS_OF_A_MARGIN if wish.kind == "reject" else 1 for wish in self._wishes)
        return sum(each) * bits * (classes - 1)

    def fitted(self, model: Classifier) -> Classifier:
        values, gaps = model.without_gaps(self.rows.values)
        scores, network = model.decide(values).scores, model.network
        self.biases, margin = np.zeros_like(self.biases), 0
        for wish in self._wishes:
            if wish.label is not None:
                self.biases[wish.label] = _bias(scores, self.rows.labels, wish.label, wish)
                continue
            second, best = np.sort(scores + self.biases, axis=1)[:, -2:].T
            if isinstance(network, SLLP):  # whose best score is the depth in a box
                self.biases -= rates.nearest_cut(best, gaps, wish.rate)
            else:
                margin = rates.nearest_cut(best - second, gaps, wish.rate)
        if isinstance(network, SLLP):
            neurons = map(_raised, network.neurons, self.biases.tolist())
            return replace(model, network=SLLP(tuple(neurons)))
        # No score may fall below 0, where it would not be accepted.
        self.biases -= min(self.biases + network.biases)
        biases = tuple((self.biases + network.biases).tolist())
        return replace(model, network=Committee(network.members, biases, margin))


def winning_biases(scores: Integers, label: int) -> Integers:
    """For each row, the least bias with which that class wins. An earlier class wins a tie."""
    rivals = np.delete(scores + (np.arange(scores.shape[1]) < label), label, axis=1)
    return np.asarray(rivals.max(axis=1) - scores[:, label])


def _bias(scores: Integers, labels: Integers, label: int, wish: _Wish) -> int:
    """It meets the rate, and stays as near to 0 as it can without a loss in the other rate."""
    needed = winning_biases(scores, label)
    own, others = np.sort(needed[labels == label]), np.sort(needed[labels != label])
    if wish.kind == "recall":
        least = int(own[-1 - rates.allowed(len(own), 1 - wish.rate)])
        return max(least, int((others[others > least] - 1).min(initial=0)))
    most = int(others[rates.allowed(len(others), wish.rate)]) - 1
    return min(most, int(own[own <= most].max(initial=0)))


def _raised(neuron: Neuron, amount: int) -> Neuron:
    """Its τ is that much higher everywhere."""

    def moved(*signs: bool) -> int:
        return -amount if signs.count(False) % 2 else amount

    dendrites = (
        replace(
            dendrite,
            synapses=tuple(
                replace(
                    s, weight=s.weight + moved(neuron.excitatory, dendrite.excitatory, s.excitatory)
                )
                for s in dendrite.synapses
            ),
        )
        for dendrite in neuron.dendrites
    )
    return replace(neuron, dendrites=tuple(dendrites))
