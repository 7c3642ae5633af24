"""`hwnet.run`, `hwnet.check` and `hwnet.diff`."""

import os
from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, Unpack

from hwnet.api.sources import as_source
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, origin_of, refuse_overwriting
from hwnet.base.limits import checked_time_limit
from hwnet.base.names import located
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.kinds.registry import kind_of
from hwnet.reasoning.difference import compare, compare_all
from hwnet.reasoning.results import Answer, Answers, Comparison, Findings
from hwnet.reasoning.subject import Subject
from hwnet.reasoning.words import query_of
from hwnet.tables.records import WORKBOOKS, format_of
from hwnet.verification.proof.limits import Deadline

if TYPE_CHECKING:
    from pandas import DataFrame


@takes_reading
def run(
    source: object,
    inputs: Mapping[str, object] | Iterable[str] | None = None,
    *,
    table: "PathLike | DataFrame | None" = None,
    explain: bool = False,
    vcd: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Answer | Answers:
    """Answer one query, or a table of them, in software, by the source's own definition.

    Parameters
    ----------
    source : path or source of any kind
    inputs : mapping, list of str or str, optional
        Values by name, or the words that the command takes. An input that is left out is 0.
    table : path or DataFrame, optional
        In place of `inputs`, a query in each row and an input in each column. For a program that
        looks back in time, a row is a step.
    explain : bool
        Also say why each output has its value or, in a trace, why it changed.
    vcd : path, optional
        Where to save a program's trace for a waveform viewer.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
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
    if vcd is not None and table is None:
        raise InputError("--vcd saves a trace, so it needs --table")
    refuse_overwriting(vcd, source, table)
    # The sheet is the table's, unless the source is a workbook.
    table_sheet = None
    if _is_workbook(table) and not _is_workbook(source):
        reading["sheet"], table_sheet = None, reading["sheet"]
    subject = _subject(source, reading)
    with located(origin_of(source)):
        if table is None:
            given = inputs if isinstance(inputs, Mapping) else query_of(inputs or (), subject)
            return subject.run(subject.checked(given), explain)

    from pandas import DataFrame  # slow to import

    from hwnet.reasoning.batch import answers_to
    from hwnet.tables.frames import read_table

    how = reading["encoding"], table_sheet, subject.reads_percent
    rows = table if isinstance(table, DataFrame) else read_table(table, *how)
    with located(origin_of(table)):
        if subject.has_time or vcd is not None:
            return subject.replay(rows, explain, vcd)
        return answers_to(rows, subject, explain)


def _is_workbook(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and format_of(given) in WORKBOOKS


@takes_reading
def check(
    source: object,
    *,
    time_limit: float = 600,
    **reading: Unpack[Reading],
) -> Findings:
    """Decide a program's properties, and find idle rules and inputs, shadowed rows and gaps.

    Parameters
    ----------
    source : path, Logic or DecisionTable
    time_limit : float
        After so many seconds, what is not decided is "unknown".
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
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
    deadline = Deadline.after(checked_time_limit(time_limit))
    subject = _subject(source, reading)
    with located(origin_of(source)):
        return subject.check(deadline)


@takes_reading
def diff(
    old: object,
    new: object,
    *,
    ignore: Iterable[str] = (),
    by_name: bool = False,
    all: bool = False,
    time_limit: float = 600,
    **reading: Unpack[Reading],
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
    all : bool
        Of two decision tables, list every change of decision.
    time_limit : float
        After so many seconds the verdict is "unknown".
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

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
    deadline = Deadline.after(checked_time_limit(time_limit))
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    subjects = _subject(old, reading), _subject(new, reading)
    return (compare_all if all else compare)(*subjects, ignored, by_name, deadline)


def _subject(given: object, reading: Reading) -> Subject:
    source = as_source(given, reading)
    with located(origin_of(given)):
        return kind_of(source).subject(source)
