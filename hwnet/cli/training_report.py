"""What `hwnet train` says of the model that it made."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from hwnet.kinds.classifier.definition.intervals import on_one_line
from hwnet.kinds.classifier.definition.record import Curve, Evaluation, percent
from hwnet.kinds.classifier.training import Settings
from hwnet.kinds.classifier.training.assessment import accuracy
from hwnet.kinds.classifier.training.evaluation import rmse
from hwnet.kinds.classifier.training.outcome import Point
from hwnet.kinds.classifier.training.study import Study

_MOST_CLASSES_LISTED = 30
_POINTS_LISTED = 5


def report_json(study: Study, sweep: Sequence[Point]) -> dict[str, object]:
    training, model = study.training, study.training.model
    found = model.record.evaluation
    facts: dict[str, object] = {
        "rows": len(study.held),
        "held_out_rows": found.rows if found else 0,
    }
    if readout := model.readout:
        facts |= {
            "held_out_rmse": found and found.result,
            "held_out_largest_error": found and found.largest_error,
            "ridge_rmse": found and found.baselines["ridge regression"],
            "mean_rmse": found and found.baselines["the mean"],
            "training_rmse": rmse(model, study.learned),
            "output_bits": readout.bits,
            "value_scale": readout.scale,
            "value_offset": readout.offset,
        }
    else:
        trained = accuracy(model, study.learned)
        facts |= {
            "held_out_accuracy": found and found.result,
            "training_accuracy": trained.overall,
            "held_out_recall": found and found.recall(model.classes),
            "training_recall": trained.recall,
            "classes": model.classes,
            "bits": model.bits,
            "dendrites": model.dendrites,
            "synapses": model.synapses,
            "curve": _points_json(training.curve),
            "sweep": _points_json(sweep),
        }
    return facts | {
        "inputs": model.features,
        "estimated_luts": training.luts,
        "luts_measured": training.is_measured,
        "evaluation": msgspec.to_builtins(found),
        "rates": msgspec.to_builtins(model.record.rates),
    }


def print_report(
    study: Study, settings: Settings, sweep: Sequence[Point], out: Path, holds_out: bool
) -> None:
    (model, budget, luts, is_measured, curve, _), learned = study.training, study.learned
    found, classes = model.record.evaluation, [*map(on_one_line, model.classes)]
    count = len(learned.labels)
    rows = f"{'all ' if count == len(study.held) else ''}{count:,} rows"
    if not found:
        reason = ", too few distinct rows" if holds_out else ""
        print(f"held-out {'RMSE' if model.readout else 'accuracy'}: not measured{reason}")
    if model.readout:
        if found:
            largest = f"largest error {found.largest_error:.4g}"
            print(f"held-out RMSE: {found.result:.4g} on {found.rows:,} rows; {largest}")
        print(f"training RMSE: {rmse(model, learned):.4g} on {rows}")
    else:
        trained = accuracy(model, learned)
        if found:
            print(f"held-out accuracy: {found.result:.1%} on {found.rows:,} rows")
        print(f"training accuracy: {trained.overall:.1%} on {rows}")
        recall = found.recall(model.classes) if found else trained.recall
        _print_recall("held-out" if found else "training", recall)
    if found:
        _print_evaluation(found, classes, len(classes) == 2 or bool(model.record.rates))
    for rate in model.record.rates:
        print(rate.text(classes))
    if sweep:
        _print_points(f"{out.with_suffix('.sweep.svg')}:", sweep)
    elif len(curve) > 1 and not model.readout:
        _print_points("short trials of each size, which --max-luts can ask for:", curve, budget)
    if luts is not None:
        how = "size by Yosys" if is_measured else "estimated size"
        size = f"{how}: {luts:,} LUT{settings.lut_size}"
        print(f"{size} of at most {settings.max_luts:,}" if settings.max_luts else size)
    print(f"{out}: {model}")


def _print_evaluation(found: Evaluation, classes: Sequence[str], with_curve: bool) -> None:
    print(f"judged on {on_one_line(found.split)}")
    print("baselines:", "; ".join(f"{name} has {figure}" for name, figure in found.figures()[1:]))
    if found.confusion:
        _print_table("confusion:", found.confusion_table(classes))
    if found.errors:
        rows = ([f"{number:.4g}" for number in row] for row in found.errors)
        _print_table("errors, by prediction:", [["prediction", "5%", "median", "95%"], *rows])
    if with_curve and found.curve:
        _print_curve(found.curve, classes[found.curve.label])


def _print_curve(curve: Curve, name: str) -> None:
    """The points around the chosen one. The page and the JSON have all."""
    place = curve.points.index(curve.chosen) if curve.chosen in curve.points else 0
    near = curve.points[max(0, place - _POINTS_LISTED // 2) :][:_POINTS_LISTED]
    rows = (["this model" if p == curve.chosen else "", *map(percent, p)] for p in near)
    _print_table(f"other thresholds for {name}:", [["", "recall", "precision"], *rows])


def _print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(title)
    for row in rows:
        print("".join(map(str.rjust, row, (width + 2 for width in widths))))


def _print_recall(rows: str, shares: dict[str, float | None]) -> None:
    recall = {name: share for name, share in shares.items() if share is not None}
    worst = sorted(recall, key=recall.__getitem__)[:_MOST_CLASSES_LISTED]
    print(
        f"{rows} recall, the lowest {len(worst)}:"
        if len(worst) < len(recall)
        else f"{rows} recall:"
    )
    for name in shares:
        if name in worst or len(shares) <= _MOST_CLASSES_LISTED:
            share = f"{recall[name]:.1%}" if name in recall else "no rows"
            print(f"  {share:>7}  {on_one_line(name)}")


def _print_points(title: str, points: Sequence[Point], chosen: int | None = None) -> None:
    print(title, "   budget     LUTs  held-out accuracy", sep="\n")
    for budget, luts, share in points:
        print(f"  {budget:7,}  {luts:7,}  {share:17.1%}{'  chosen' if budget == chosen else ''}")


def _points_json(points: Sequence[Point]) -> list[dict[str, float]]:
    keys = "max_luts", "estimated_luts", "held_out_accuracy"
    return [dict(zip(keys, point, strict=True)) for point in points]
