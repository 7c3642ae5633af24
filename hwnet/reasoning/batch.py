"""A table of queries, and a source's answers to all of them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import call

import numpy as np
import pandas as pd

from hwnet.base import limits, progress
from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.variable import Column, Shown, Variable
from hwnet.reasoning.results import Answers
from hwnet.reasoning.subject import Query, Subject
from hwnet.tables.columns import category_texts, respelt
from hwnet.tables.typed_headings import HEADING

_ROWS_AT_ONCE = 2000


def answers_to(table: pd.DataFrame, subject: Subject, explain: bool) -> Answers:
    limits.TABLE_CELLS.check(len(table) * len(subject.outputs), table.attrs.get("path"))
    trace: dict[str, list[Shown]] = {name: [] for name in subject.outputs}
    words: dict[str, list[str | None]] = {}
    fired: list[list[str]] = []
    explanations: list[list[str]] = []
    table = table.rename(columns=str)
    queries = subject.queries_in(table) or _queries_by_row(table, subject)
    with progress.task("answering queries", len(table)) as update:
        while block := list(islice(queries, _ROWS_AT_ONCE)):
            for answer in subject.run_all(block, explain):
                for name, value in answer.outputs.items():
                    trace[name].append(value)
                for name, word in answer.words.items():
                    if name not in words:
                        words[name] = [None] * len(table)
                    words[name][len(fired)] = word
                fired.append(answer.fired)
                explanations.append(answer.explanation or [])
            update(len(fired))
    return Answers(trace, fired, words, explanations if explain else None)


def _queries_by_row(table: pd.DataFrame, subject: Subject) -> Iterator[Query]:
    """Each row's cells, read as if they were typed. An input without a column is 0."""
    columns = input_columns(table, subject)
    texts = [category_texts(table[column]) for column in columns]
    readers = [*map(subject.typed_as, columns.values(), texts)]
    for line, *cells in zip(table.index, *texts, strict=True):
        try:
            typed = map(call, readers, cells)
            yield subject.checked(dict(zip(columns.values(), typed, strict=True)))
        except InputError as error:
            raise in_row(error, table, line) from None


def trace_in(
    table: pd.DataFrame, subject: Subject, inputs: Iterable[Variable]
) -> dict[str, Column]:
    """Each input's raw values. A log repeats itself, so each different cell is read once."""
    limits.TABLE_CELLS.check(len(table) * len(subject.outputs), table.attrs.get("path"))
    if not len(table):
        raise InputError("a trace needs a row for each step, and this has none")
    table = table.rename(columns=str)
    columns = {name: column for column, name in input_columns(table, subject).items()}
    trace = {}
    for variable in inputs:
        if variable.name not in columns:
            trace[variable.name] = np.full(len(table), variable.zero, variable.dtype)
            continue
        places, cells = pd.factorize(category_texts(table[columns[variable.name]]))
        values: list[int] = []
        typed = subject.typed_as(variable.name, cells)
        try:
            for cell in cells:
                values.append(variable.value(typed(cell)))
        except InputError as error:
            raise in_row(error, table, table.index[np.argmax(places == len(values))]) from None
        trace[variable.name] = np.array(values, variable.dtype)[places]
    return trace


def in_row(error: InputError, table: pd.DataFrame, line: int) -> InputError:
    if path := table.attrs.get("path"):
        return InputError(error.cause, path, int(line))
    return InputError(f"row {line}: {error.cause}")


def input_columns(table: pd.DataFrame, subject: Subject) -> dict[str, str]:
    """The input that each column sets. Others are ignored, unless one may be a misspelt input."""
    path = table.attrs.get("path")
    if table.columns.has_duplicates:
        raise InputError("each column needs a name of its own", path)
    # Queries often stand under a copy of a decision table's headings.
    bare = {c: c if subject.name_for(c) else HEADING.sub("", c).strip() for c in table.columns}
    spellings = respelt(bare.values(), subject.inputs)
    names = {column: subject.name_for(spellings.get(name, name)) for column, name in bare.items()}
    columns = {column: name for column, name in names.items() if name is not None}
    found = set(columns.values())
    if len(found) < len(columns):
        raise InputError("two columns set the same input", path)
    absent = [name for name in subject.inputs if name not in found]
    others = [
        name for name in names if name not in columns and bare[name] not in ("", *subject.outputs)
    ]
    if absent and (others or not columns):
        other = (others or [*names])[0]
        hint = did_you_mean(other, absent) or "; delete it, or give every input a column"
        cause = f"column {other!r} is no input, and the input {absent[0]!r} has no column{hint}"
        raise InputError(cause, path)
    return columns
