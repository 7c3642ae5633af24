"""`hwnet.run`, `hwnet.check` and `hwnet.diff`."""

import math
import os
from collections.abc import Iterable, Mapping, Set
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.names import located
from hwnet.kinds.closure.definition.scales import ScaleOption
from hwnet.kinds.registry import as_source, subject_of
from hwnet.reasoning.difference import compare
from hwnet.reasoning.results import Answer, Answers, Comparison, Findings
from hwnet.reasoning.words import query_of
from hwnet.tables.records import WORKBOOKS, Sheet, format_of
from hwnet.verification.proof.limits import Deadline

if TYPE_CHECKING:
    from pandas import DataFrame


def run(
    source: Any,
    inputs: Mapping[str, object] | Iterable[str] | None = None,
    *,
    table: "PathLike | DataFrame | None" = None,
    explain: bool = False,
    first_match: bool = False,
    encoding: str = "utf-8",
    scale: ScaleOption | None = None,
    drop_non_horn: bool = False,
    sheet: Sheet = None,
    pairs: bool = False,
    part_of: bool = False,
) -> Answer | Answers:
    """Answer one query, or a table of them, in software, by the source's own definition.

    Parameters
    ----------
    source : path or source of any kind
    inputs : mapping, list of str or str, optional
        Values by name, or the words that the command takes. An input that is left out is 0.
    table : path or DataFrame, optional
        In place of `inputs`, a query in each row and an input in each column.
    explain : bool
        Also say why each output has its value.
    first_match, encoding, scale, drop_non_horn, sheet, pairs, part_of
        How a path is read, as for `read`.

    Returns
    -------
    Answer or Answers
        With `outputs`, `fired`, `words` and `explanation`. For a table, `trace` stands in place of
        `outputs`, and each has lists.

    Examples
    --------
    >>> import hwnet
    >>> answer = hwnet.run("examples/firewall.csv", {"dport": 23, "proto": 6}, first_match=True)
    >>> answer.words, answer.fired
    ({'action': 'deny'}, ['line 4'])
    >>> hwnet.run("examples/animals.rules", ["owl"]).outputs["bird"]
    1
    >>> hwnet.run("examples/pumps.sllp", table="examples/pumps.csv").words["label"][:2]
    ['cavitation', 'healthy']
    """
    if not isinstance(inputs, Mapping | str | list | tuple | Set | None):
        raise InputError(f"the inputs are a dictionary or a list of words, not {inputs!r:.40}")
    if inputs and table is not None:
        raise InputError("give one query or --table, not both")
    # The sheet is the table's, unless the source is a workbook.
    table_sheet = None
    if _is_workbook(table) and not _is_workbook(source):
        sheet, table_sheet = None, sheet
    read = as_source(
        source,
        first_match=first_match,
        encoding=encoding,
        scale=scale,
        drop_non_horn=drop_non_horn,
        sheet=sheet,
        pairs=pairs,
        part_of=part_of,
    )
    with _located(source):
        subject = subject_of(read)
        if table is None:
            given = inputs if isinstance(inputs, Mapping) else query_of(inputs or (), subject)
            return subject.run(subject.checked(given), explain)

    from pandas import DataFrame  # slow to import

    from hwnet.reasoning.batch import answers_to
    from hwnet.tables.frames import read_table

    rows = table if isinstance(table, DataFrame) else read_table(table, encoding, table_sheet)
    with _located(table):
        return answers_to(rows, subject, explain)


def _is_workbook(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and format_of(given) in WORKBOOKS


def check(
    source: Any,
    *,
    time_limit: float = 600,
    first_match: bool = False,
    encoding: str = "utf-8",
    sheet: Sheet = None,
) -> Findings:
    """Decide a program's properties, and find idle rules and inputs, shadowed rows and gaps.

    Parameters
    ----------
    source : path, Logic or DecisionTable
    time_limit : float
        After so many seconds, what is not decided is "unknown".
    first_match, encoding, sheet
        How a path is read, as for `read`.

    Returns
    -------
    Findings
        True only if every property is proved, and a program has one. Contradictory assumptions
        raise `InputError`.

    Examples
    --------
    >>> import hwnet
    >>> program = hwnet.parse_logic("input n: u32 \\n output y \\n n == 77 -> y \\n never y")
    >>> hwnet.check(program).counterexample
    {'property': 'line 4', 'input': {'n': 77}}
    """
    deadline = deadline_after(time_limit)
    read = as_source(source, first_match=first_match, encoding=encoding, sheet=sheet)
    with _located(source):
        return subject_of(read).check(deadline)


def diff(
    old: Any,
    new: Any,
    *,
    ignore: Iterable[str] = (),
    by_name: bool = False,
    time_limit: float = 600,
    first_match: bool = False,
    encoding: str = "utf-8",
    scale: ScaleOption | None = None,
    drop_non_horn: bool = False,
    sheet: Sheet = None,
    pairs: bool = False,
    part_of: bool = False,
) -> Comparison:
    """Prove that two sources give the same outputs, or find an input on which they do not.

    Parameters
    ----------
    old, new : path or source
        Of one kind; a context may be compared with rules. Everything is matched by name.
    ignore : iterable of str
        Outputs to leave out, such as a table's `rule`.
    by_name : bool
        Let fields stand at other places in a core's ports, and classes have other numbers.
    time_limit : float
        After so many seconds the verdict is "unknown".
    first_match, encoding, scale, drop_non_horn, sheet, pairs, part_of
        How paths are read, as for `read`.

    Returns
    -------
    Comparison
        True only if the verdict is "same".

    Examples
    --------
    >>> import hwnet
    >>> old = hwnet.parse_logic("input n: u8 \\n output y \\n n > 9 -> y")
    >>> new = hwnet.parse_logic("input n: u8 \\n output y \\n n >= 9 -> y")
    >>> hwnet.diff(old, new).counterexample
    {'input': {'n': 9}, 'old': {'y': 0}, 'new': {'y': 1}}
    """
    deadline = deadline_after(time_limit)
    before, after = (
        subject_of(
            as_source(
                side,
                first_match=first_match,
                encoding=encoding,
                scale=scale,
                drop_non_horn=drop_non_horn,
                sheet=sheet,
                pairs=pairs,
                part_of=part_of,
            )
        )
        for side in (old, new)
    )
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    return compare(before, after, ignored, by_name, deadline)


def _located(given: Any) -> AbstractContextManager[None]:
    return located(given) if isinstance(given, str | os.PathLike) else nullcontext()


def deadline_after(seconds: float) -> Deadline:
    if not 0 < seconds < math.inf:
        raise InputError(f"--time-limit must be a positive number of seconds, not {seconds:g}")
    return Deadline.after(seconds)
