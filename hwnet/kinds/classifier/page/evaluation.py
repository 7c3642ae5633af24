"""The page's account of what training measured."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.definition.record import Evaluation, percent
from hwnet.page.part import rendered

_WIDTH, _HEIGHT = 380, 240
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)

Point = tuple[float, float]


class _Chart(NamedTuple):
    """In the units of the drawing. All lines but the first are dashed."""

    title: str
    x_name: str
    y_name: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[str]
    mark: Point | None


def evaluation_section(model: Model) -> Markup:
    evaluation, rates = model.record.evaluation, model.record.rates
    if not evaluation and not rates:
        return Markup()
    return rendered(
        __package__,
        "evaluation.html.j2",
        evaluation=evaluation,
        classes=model.classes,
        rates=[text[0].upper() + text[1:] for text in (r.text(model.classes) for r in rates)],
        chart=evaluation and _chart_of(evaluation, model.classes),
    )


def _chart_of(evaluation: Evaluation, classes: Sequence[str]) -> _Chart | None:
    if curve := evaluation.curve:
        title = f"Precision and recall of {classes[curve.label]}"
        if curve.chosen:
            recall, precision = map(percent, curve.chosen)
            title += f". The dot is this model, at {precision} and {recall}"
        return _chart((title, "Recall", "Precision"), (0, 1), (0, 1), [curve.points], curve.chosen)
    if not (errors := evaluation.errors):
        return None
    lines = [[(row[0], row[column]) for row in errors] for column in (2, 1, 3)]
    size = max(abs(error) for line in lines for _, error in line) or 1
    names = "The median error, and where 90% of the errors lie", "Prediction", "Prediction − truth"
    return _chart(names, (errors[0][0], errors[-1][0]), (-size, size), lines, None)


def _chart(
    names: tuple[str, str, str],
    across: Point,
    upwards: Point,
    lines: Sequence[Sequence[Point]],
    mark: Point | None,
) -> _Chart:
    (left, right), (bottom, top) = across, upwards

    def placed(point: Point) -> Point:
        x, y = (point[0] - left) / (right - left or 1), (top - point[1]) / (top - bottom)
        return round(_WIDTH * x, 1), round(_HEIGHT * y, 1)

    return _Chart(
        *names,
        [(_WIDTH * share, f"{left + share * (right - left):.4g}") for share in _QUARTERS],
        [(_HEIGHT * share, f"{top - share * (top - bottom):.3g}") for share in _QUARTERS],
        [" ".join("{},{}".format(*placed(point)) for point in line) for line in lines],
        mark and placed(mark),
    )
