"""What a classifier is made of, and its definition on codes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.base.quantiser import Quantiser, whole_number
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.readout import Readout
from hwnet.kinds.classifier.definition.record import Record
from hwnet.kinds.classifier.definition.sllp import SLLP, Decision


class Indicator(NamedTuple):
    """Says that a feature is 1 where a table's column holds the value, and 0 elsewhere."""

    feature: int
    column: str
    value: str


class Window(NamedTuple):
    """An SLLP reads a raw integer x as the level `clip((x >> shift) - start, 0, 2**bits - 1)`."""

    feature: int
    shift: int
    start: int


@dataclass(frozen=True, repr=False)
class Model:
    """Feature i is `features[i]`: the table's column of that name, unless it is an indicator."""

    network: SLLP | Committee
    quantiser: Quantiser
    features: tuple[str, ...]
    classes: tuple[str, ...]
    indicators: tuple[Indicator, ...] = ()
    windows: tuple[Window, ...] = ()
    """One for each feature with a type, if the network is an SLLP."""
    units: tuple[str, ...] = ()
    """The unit of each feature in the training table, "" for none. Empty where that is unknown."""
    readout: Readout | None = None
    """A regressor has one. It is a committee of one class, which is named as the quantity."""
    record: Record = field(default_factory=Record, compare=False)

    def __post_init__(self) -> None:
        network, count = self.network, len(self.quantiser.offsets)
        if isinstance(network, SLLP):
            classes, read = len(network.neurons), {s.feature for s in network.synapses}
            typed = [feature for feature in range(count) if self.quantiser.type_of(feature)]
        else:
            classes, read, typed = len(network.biases), {c.feature for c in network.comparisons}, []
        object.__setattr__(self, "features", _names(self.features, "features", count))
        object.__setattr__(self, "classes", _names(self.classes, "classes", classes))
        object.__setattr__(self, "indicators", tuple(self.indicators))
        object.__setattr__(self, "windows", tuple(self.windows))
        object.__setattr__(self, "units", tuple(self.units))
        if self.readout and (isinstance(network, SLLP) or classes != 1):
            raise InputError("a regressor is a committee with one score")
        if not self.record.fits(classes):
            raise InputError("the record of its training is of other classes")
        if len(self.units) not in (0, count):
            raise InputError("either every feature has a unit, or none")
        for feature in read | {indicator.feature for indicator in self.indicators}:
            if not 0 <= feature < count:
                raise InputError(f"there is no feature {feature} among {count} features")
        if [window.feature for window in self.windows] != typed:
            raise InputError("only an SLLP has windows, one for each feature with a type")
        for feature, shift, start in self.windows:
            low, high = self.quantiser.spans[feature]
            if not 0 <= whole_number(shift, "a window's shift") < self.quantiser.widths[feature]:
                raise InputError("a window's shift must be less than its feature's width")
            if not low >> shift <= whole_number(start, "a window's start") <= high >> shift:
                raise InputError("a window must start within its feature's type")

    @property
    def takes_any_category(self) -> bool:
        """Imported trees have a branch for a value that is none of theirs. Training learns none.

        They are the committees without units, since training records those.
        """
        return isinstance(self.network, Committee) and not self.units

    @property
    def margin(self) -> int:
        """How far an accepted label's score is ahead of every other, at least."""
        return self.network.margin if isinstance(self.network, Committee) else 0

    @property
    def is_detector(self) -> bool:
        """Whether it was trained on one class."""
        return any(r.kind == "false_alarms" and r.label is None for r in self.record.rates)

    @property
    def takes_gaps(self) -> Booleans:
        """Which features have a code for a missing value."""
        codes = map(self.quantiser.missing_code, range(len(self.features)))
        return np.array([code is not None for code in codes])

    def decide_codes(self, codes: Integers) -> Decision:
        """The definition of the core: its answers to rows of codes."""
        decision = self.network.decide(self.levels(codes))
        return decision._replace(accepted=np.ones(len(codes), bool)) if self.readout else decision

    def outputs(self, decision: Decision) -> dict[str, Integers | Booleans]:
        """Those of the ONNX file, each before what follows from it. A core has some of them."""
        label, accepted, scores = decision
        if self.readout:
            return {"value": self.readout.values(scores), "accepted": accepted}
        return {"scores": scores, "label": label, "accepted": accepted}

    def levels(self, codes: Integers) -> Integers:
        """What the network reads: the codes, through their windows."""
        return through(self.windows, codes, self.quantiser.top)


def through(windows: Iterable[Window], codes: Integers, top: int) -> Integers:
    levels = np.array(codes, np.int64)
    for feature, shift, start in windows:
        levels[:, feature] = ((levels[:, feature] >> shift) - start).clip(0, top)
    return levels


def _names(given: Iterable[object], kind: str, count: int) -> tuple[str, ...]:
    names = tuple(map(str, given))
    if len(names) != count:
        raise InputError(f"the model has {count} {kind}, but {len(names)} names are given")
    for name, uses in Counter(names).items():
        if uses > 1:
            raise InputError(f"{uses} {kind} are named {name!r}")
    return names
