"""`hwnet.run`, `hwnet.check` and `hwnet.diff`."""

import math
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from hwnet.errors import InputError
from hwnet.fca.scales import ScaleOption
from hwnet.formats.names import located
from hwnet.formats.records import Sheet
from hwnet.kinds import as_source, subject_of
from hwnet.reasoning.difference import compare
from hwnet.reasoning.results import Answer, Comparison, Findings
from hwnet.verification.proof.limits import Deadline


def run(
    source: Any,
    inputs: Mapping[str, Any] | None = None,
    *,
    explain: bool = False,
    first_match: bool = False,
    encoding: str = "utf-8",
    scale: ScaleOption | None = None,
    drop_non_horn: bool = False,
    sheet: Sheet = None,
    pairs: bool = False,
    part_of: bool = False,
) -> Answer:
    """Answer one query in software, by the source's own definition.

    Parameters
    ----------
    source : path or source of any kind
    inputs : mapping, optional
        Values by name, as numbers or as the command line spells them. One left out is 0.
    explain : bool
        Also say why each output has its value.
    first_match, encoding, scale, drop_non_horn, sheet, pairs, part_of
        How a path is read, as for `read`.

    Returns
    -------
    Answer
        With `outputs`, `fired`, `words` and `explanation`.

    Examples
    --------
    >>> import hwnet
    >>> answer = hwnet.run("examples/firewall.csv", {"dport": 23, "proto": 6}, first_match=True)
    >>> answer.words, answer.fired
    ({'action': 'deny'}, ['line 4'])
    """
    if not isinstance(inputs, Mapping | None):
        raise InputError(f"the inputs are a dictionary of names and values, not {inputs!r:.40}")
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
        return subject_of(read).run(inputs or {}, explain)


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
