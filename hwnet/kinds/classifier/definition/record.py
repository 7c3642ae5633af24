"""What training measured of a model. It is stored with the model, and decides nothing."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
RateKind = Literal["recall", "false_alarms", "reject"]

CONFIDENCE = 0.95
_RATES = {"recall": "recall", "false_alarms": "false alarms", "reject": "rejected"}
_MOST_CLASSES_IN_A_MATRIX = 30
_MOST_CONFUSIONS_LISTED = 15


def percent(share: float) -> str:
    """With the digits that tell a share from none and from all.

    >>> percent(0.25), percent(0.0123), percent(0.99984), percent(1)
    ('25.0%', '1.23%', '99.984%', '100.0%')
    """
    rest = min(share, 1 - share)
    return f"{share:.{1 if rest >= 0.02 or not rest else 2 if rest >= 0.001 else 3}%}"


class Rate(Struct, frozen=True):
    """A rate that was set on `rows` rows which the fit had not seen."""

    kind: RateKind
    label: Count | None
    """The positive class."""
    asked: Share
    measured: Share
    rows: Count
    interval: tuple[Share, Share]
    """Where the rate on `interval_rows` new rows falls, as often as `CONFIDENCE` says."""
    interval_rows: Count
    tested: Share | None = None

    def text(self, classes: Sequence[str]) -> str:
        name = _RATES[self.kind] + ("" if self.label is None else f" of {classes[self.label]}")
        low, high = map(percent, self.interval)
        return (
            f"{name}: {percent(self.measured)} on the {self.rows:,} rows that set it for "
            f"{100 * self.asked:g}%; on {self.interval_rows:,} new rows, {low} to {high} with "
            f"{CONFIDENCE:.0%} confidence"
            + ("" if self.tested is None else f"; on the test rows, {percent(self.tested)}")
        )


class Probabilities(Struct, frozen=True):
    """They are `softmax(scores / temperature + offsets)`."""

    temperature: Annotated[float, Meta(gt=0)]
    offsets: tuple[float, ...]


class Curve(Struct, frozen=True):
    """Recall and precision of one class, as a bias on its score would move them."""

    label: Count
    points: tuple[tuple[Share, Share], ...]
    chosen: tuple[Share, Share] | None
    """The model's own. None if it never gives that label."""


class Evaluation(Struct, frozen=True):
    split: str
    """Which rows judged the model."""
    rows: Count
    metric: Literal["accuracy", "rmse"]
    result: float
    baselines: dict[str, float]
    """What plain models of the same rows reach."""
    confusion: tuple[tuple[Count, Count, Count], ...] = ()
    """The true class, the label and the number of such rows."""
    curve: Curve | None = None
    errors: tuple[tuple[float, float, float, float], ...] = ()
    """For tenths of the rows by prediction: its median, and the error's 5%, 50% and 95% points."""
    largest_error: float | None = None

    def recall(self, classes: Sequence[str]) -> dict[str, float | None]:
        """None for a class without rows."""
        rows, found = [0] * len(classes), [0] * len(classes)
        for true, given, count in self.confusion:
            rows[true] += count
            found[true] += count if true == given else 0
        return {c: k / n if n else None for c, k, n in zip(classes, found, rows, strict=True)}

    def figures(self) -> list[tuple[str, str]]:
        results = {"this model": self.result, **self.baselines}
        is_share = self.metric == "accuracy"
        return [(name, percent(x) if is_share else f"{x:.4g}") for name, x in results.items()]

    def confusion_table(self, classes: Sequence[str]) -> list[list[str]]:
        """With a heading. Of many classes it lists the most frequent mistakes."""
        if len(classes) > _MOST_CLASSES_IN_A_MATRIX:
            wrong = sorted((c for c in self.confusion if c[0] != c[1]), key=lambda c: -c[2])
            listed = wrong[:_MOST_CONFUSIONS_LISTED]
            rows = ([classes[true], classes[given], f"{n:,}"] for true, given, n in listed)
            return [["true class", "label", "rows"], *rows]
        table = [[name, *("0" for _ in classes)] for name in classes]
        for true, given, count in self.confusion:
            table[true][1 + given] = f"{count:,}"
        return [["true class \\ label", *classes], *table]


class Record(Struct, frozen=True, omit_defaults=True):
    evaluation: Evaluation | None = None
    rates: tuple[Rate, ...] = ()
    probabilities: Probabilities | None = None

    def fits(self, classes: int) -> bool:
        labels = [rate.label or 0 for rate in self.rates]
        if self.evaluation:
            labels += (max(true, given) for true, given, _ in self.evaluation.confusion)
            labels += [self.evaluation.curve.label] if self.evaluation.curve else []
        offsets = len(self.probabilities.offsets) if self.probabilities else classes
        return max(labels, default=0) < classes == offsets
