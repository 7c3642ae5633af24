"""A table's file as a classifier's rows and labels, and its predictions as a file."""

import csv
import shlex
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt, located
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.sllp import Decision
from hwnet.kinds.classifier.features.categories import Categories
from hwnet.kinds.classifier.features.grouping import grouped
from hwnet.kinds.classifier.features.labelled import Labelled
from hwnet.kinds.classifier.features.preparation import (
    check_raw_types,
    fault,
    features_of,
    first_unlearned,
    values_of,
    with_columns,
    without_unseen_categories,
)
from hwnet.kinds.classifier.features.row_ids import FEW_VALUES
from hwnet.kinds.classifier.features.types import unused
from hwnet.tables import cells
from hwnet.tables.frames import read_table
from hwnet.tables.numbers import looks_numeric, numbers
from hwnet.tables.records import Sheet
from hwnet.tables.spreadsheet import guarded

_MOST_NUMBERED_CLASSES = 30
_DROP = "leave such rows out with --drop-incomplete"


def read_labelled(
    path: PathLike,
    target: str | None,
    *,
    encoding: str = "utf-8",
    sheet: Sheet = None,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    keep: Collection[str] = (),
    drop_incomplete: bool = False,
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
) -> Labelled:
    """The task is "classification", "regression" or "one-class", which needs no target.

    Without a task, many numbers are refused. The group and the time are features only if kept.
    """
    if target is not None and target in (group, time):
        raise InputError(f"column {target!r} is the target, so it cannot split the rows", path)
    roles = [name for name in (target, group, time) if name is not None]
    table = with_columns(read_table(path, encoding, sheet), [*roles, *ignore, *categorical, *keep])
    others = table.drop(columns=[*(n for n in roles if n == target or n not in keep), *ignore])
    if target is None:
        table = table.copy(deep=False)
        table[target := unused("state", set(table.columns))] = "normal"
    if not others.shape[1]:
        raise InputError(f"there is no column besides {target!r} to learn from", path)
    as_written = target in (*keep, *categorical, *table.attrs["nominal"])
    complete = _has_label(table, target, as_written and task != "regression", drop_incomplete)
    if not complete.any():
        raise InputError(f"column {target!r} is empty", path)
    with located(path):
        data = features_of(
            others if complete.all() else others[complete],
            [name for name in keep if name in others],
            [name for name in categorical if name in others],
        )
    gaps = np.asarray(np.isnan(data.values).any(axis=1))
    if drop_incomplete:
        data = without_unseen_categories(data.only(~gaps))
        complete[complete.copy()] = ~gaps
        if not complete.any():
            raise InputError("every row has a missing value; leave columns out with --ignore", path)
        if not complete.all():
            warn(f"{(~complete).sum():,} of {len(table):,} rows are incomplete and left out")
    elif gaps.any():
        name = data.features[np.isnan(data.values[gaps.argmax()]).argmax()]
        stored = f"the model stores what to take for the {np.isnan(data.values).sum():,} missing"
        cause = f"column {name!r} has no value; {stored} number(s), or you can {_DROP}"
        warn(str(fault(table, gaps, cause)))
    lines = table.index.to_numpy()[complete]
    if group is not None or time is not None:
        data = grouped(data, table[complete], group, time)
    if task == "regression":
        targets = numbers(table, target)[complete]
        return data._replace(classes=[target], lines=lines, targets=targets)
    classes = Categories.of(table[target].to_numpy(object)[complete])
    if target not in keep:
        classes = classes.merged(target)
    if task == "one-class":
        _check_one_class(data, classes.names, target, path)
    is_many = len(classes.names) > min(_MOST_NUMBERED_CLASSES, max(FEW_VALUES, complete.sum() / 2))
    if is_many and not (task or as_written) and looks_numeric(table, target):
        raise InputError(
            f"column {target!r} has {len(classes.names):,} different numbers; to estimate them "
            "give --task regression, or --task classification if they are classes",
            path,
        )
    if len(classes.names) > max(FEW_VALUES, complete.sum() / 2):
        raise InputError(
            f"column {target!r} has {len(classes.names):,} different values in {complete.sum():,} "
            "rows; the target must hold classes, not measurements or names",
            path,
        )
    return data._replace(labels=classes.codes, classes=classes.names, lines=lines)


def _check_one_class(data: Labelled, classes: list[str], target: str, path: PathLike) -> None:
    if len(classes) > 1:
        raise InputError(
            f"column {target!r} holds {excerpt(classes[0])} and {excerpt(classes[1])}, but "
            "--one-class learns from normal rows alone; leave the others out of the table",
            path,
        )
    for column, count in Counter(one.column for one in data.indicators).items():
        if count == 1:
            warn(
                f"column {column!r} has one value, so any other is an anomaly; if it is the label, "
                f"give --target {shlex.quote(column)}"
            )


def read_test(
    path: PathLike,
    target: str | None,
    data: Labelled,
    encoding: str,
    drop_incomplete: bool,
    one_class: bool,
) -> Labelled:
    """Rows to judge a model of `data` by. For one class, label 1 is that class and 0 any other."""
    table, count = read_table(path, encoding, None), len(data.features)
    features, _, indicators = data.names
    quantiser, units = Quantiser.identity(1, count), tuple(data.units)
    reader = Classifier(Committee((), (0,)), quantiser, features, ("",), indicators, units=units)
    values, complete = values_of(table, reader), np.ones(len(table), np.bool_)
    labels, targets = np.full(len(table), int(one_class)), None
    if target is not None:
        table = with_columns(table, [target])
        as_written = any(name.casefold() in cells.MISSING for name in data.classes)
        complete = _has_label(table, target, as_written and data.targets is None, drop_incomplete)
        if data.targets is not None:
            targets = numbers(table, target)
        else:
            labels = Categories.of(table[target].to_numpy(object)).among(data.classes) + one_class
        if (unknown := complete & (labels < 0)).any():
            text = excerpt(table[target].iloc[unknown.argmax()])
            raise fault(table, unknown, f"the class {text} is not in the training table")
    if drop_incomplete:
        numeric = np.setdiff1d(range(count), [one.feature for one in indicators])
        complete &= ~np.isnan(values[:, numeric]).any(axis=1)
    if not complete.any():
        raise InputError("there is no complete row to test on", path)
    return Labelled(values, labels, data.features, data.classes, targets=targets).only(complete)


def _has_label(table: pd.DataFrame, target: str, as_written: bool, dropping: bool) -> Booleans:
    column = table[target]
    missing = np.asarray(column.str.casefold().isin([""] if as_written else cells.MISSING))
    if missing.any() and not dropping:
        cause = f"has no value; fill it in, or {_DROP}"
        if text := column.iloc[missing.argmax()]:
            cause = (
                f"holds {excerpt(text)}, which marks a missing label; {_DROP}, or give "
                f"--keep {shlex.quote(target)} if it is a class"
            )
        raise fault(table, missing, f"column {target!r} {cause}")
    return ~missing


def read_samples(
    path: PathLike,
    classifier: Classifier,
    encoding: str = "utf-8",
    sheet: Sheet = None,
    *,
    labels_only: bool = False,
) -> NDArray[np.float64]:
    """The classifier's raw features, rows × features. Other columns are ignored.

    A row with a gap or a category that the model never learned is not accepted. Where only labels
    are shown, that would go unseen, so it is an error.
    """
    table = read_table(path, encoding, sheet)
    values = values_of(table, classifier)
    check_raw_types(table, classifier, values)
    if unlearned := first_unlearned(table, classifier, values):
        if labels_only and not classifier.is_detector:
            advice = "correct it, or give --json or -o FILE.csv, where such rows are not accepted"
            raise InputError(f"{unlearned.cause}; {advice}", path, unlearned.line)
        warn(f"{unlearned}; such rows are not accepted")
    return values


def predictions_csv(
    classifier: Classifier, decision: Decision, explanations: list[str] | None
) -> str:
    """A row for each sample: its prediction, or its label and scores, and if it is accepted."""
    accepted = decision.accepted.astype(int)
    columns: dict[str, NDArray[np.generic]]
    if readout := classifier.readout:
        columns = {"value": readout.predictions(decision.scores), "accepted": accepted}
    else:
        names = np.array([guarded(name) for name in classifier.classes], object)
        columns = {"label": names[decision.label], "accepted": accepted}
        for name, scores in zip(classifier.classes, decision.scores.T, strict=True):
            columns[f"score of {name}"] = scores
    if explanations is not None:
        columns["explanation"] = np.array(list(map(guarded, explanations)), object)
    return str(pd.DataFrame(columns).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC))
