"""A cause-and-effect matrix as engineers lay it out: finding its causes, effects and marks."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from hwnet.base import limits as any_table
from hwnet.base.errors import InputError
from hwnet.base.names import excerpt
from hwnet.kinds.logic.definition import limits
from hwnet.tables import cells
from hwnet.tables.grid import SAMPLE_ROWS, Records, Row

# The headings of columns that are no effects. The first four may name a cause, the earlier first.
_CONDITION, _CAUSE, _TAG, _DESCRIPTION, _TYPE, _REMARK = range(6)
_HEADINGS = {
    _CONDITION: r"(trip |cause )?(condition|expression|logic)s?",
    _CAUSE: r"causes?( ?(and|vs)? effects?| name)?|initiators?",
    _TAG: r"((cause|input|instrument) )?tags?( ?(no|number|name))?|name|signal|input|instrument",
    _DESCRIPTION: r"((cause|service) )?desc(r|ription)?|service",
    _TYPE: r"(data |signal )?type",
    _REMARK: r"|(cause |item |ref |s ?)?(no|nr|number|id)|item|row|ref(erence)?|rev(ision)?|sil"
    r"|(note|remark|comment|unit)s?|p ?id( no| ref)?|drawing|area|location|(set ?|trip )point",
}
_LOOKALIKES = dict.fromkeys("●•■✗✘✕", "X") | dict.fromkeys("–—", "-")

Place = tuple[int, int]
"""A cell's line and column."""


class Effect(NamedTuple):
    name: str
    remark: str
    place: Place


class Cause(NamedTuple):
    """Any row below the header. One that trips nothing may be a subtitle or a footnote."""

    text: str
    tag: str
    type: str
    remark: str
    effects: list[str]
    place: Place


class Matrix(NamedTuple):
    titles: list[str]
    effects: list[Effect]
    causes: list[Cause]


def matrix_in(records: Records) -> Matrix:
    """A column is an effect unless its heading says otherwise, so that no mark is overlooked."""
    rows, margin = _trimmed(records)
    start = _header_place(rows[:SAMPLE_ROWS])
    *above, header = rows[: start + 1]
    body = rows[start + 1 :]
    used = [at for at in range(len(header.cells)) if any(row.cells[at] for row in rows[start:])]
    roles = _roles(header, body, used)
    marked = [at for at in used if at not in roles]
    if not (marked and body):
        cause = "a matrix needs a row for each cause, and right of those a column for each effect"
        raise InputError(cause, line=header.line)

    captions = [row for row in (header, *reversed(above)) if all(row.cells[at] for at in marked)]
    naming = _naming_row(captions, header, marked, margin)
    captions = [row for row in captions if _differ(row, marked) and row is not naming]
    # In a header of several rows, an effect without a mark may have no cell in the last.
    marked += [at for at, name in enumerate(naming.cells) if name and at > used[-1]]
    effects = {
        at: Effect(
            naming.cells[at],
            _joined(row.cells[at] for row in reversed(captions)),
            (naming.line, margin + at + 1),
        )
        for at in marked
    }
    titles = [_joined(row.cells) for row in above if row not in (naming, *captions)]
    namers, marks = _naming_columns(roles, body, header), cells.Marks()
    causes = []
    for line, row in body:
        at = next((at for at in namers if row[at]), namers[0])
        tag, kind = (_joined(row[at] for at in roles if roles[at] == r) for r in (_TAG, _TYPE))
        remark = _joined(row[other] for other in roles if row[other] != row[at])
        tripped = []
        # A subtitle may be merged across the effects.
        for column, effect in effects.items():
            try:
                if marks[_LOOKALIKES.get(row[column], row[column])]:
                    tripped.append(effect.name)
            except KeyError:
                if row[column] != row[at] or cells.is_mark(row[at]):
                    cause = _unknown_mark(row[column], row[at], effect.name)
                    raise InputError(cause, None, line, margin + column + 1) from None
        causes.append(Cause(row[at], tag, kind, remark, tripped, (line, margin + at + 1)))
    return Matrix(titles, list(effects.values()), causes)


def _unknown_mark(mark: str, cause: str, effect: str) -> str:
    return (
        f"{excerpt(mark)}, where {excerpt(cause)} meets {excerpt(effect)}, is an unknown mark; "
        "write X where a cause trips an effect, and else nothing, or end the column's heading "
        "with :note if it holds remarks"
    )


def _trimmed(records: Records) -> tuple[list[Row], int]:
    """Rows of one width, each cell on one line, and the number of columns before their first."""
    rows = list(islice(records.rows(), limits.STATEMENTS.most + 1))
    limits.STATEMENTS.check(len(rows))
    if not rows:
        raise InputError("the matrix is empty")
    width = max(len(row.cells) for row in rows)
    any_table.TABLE_CELLS.check(width * len(rows))
    for place, (line, row) in enumerate(rows):
        texts = ["".join(filter(str.isprintable, " ".join(cell.split()))).strip() for cell in row]
        rows[place] = Row(line, texts + [""] * (width - len(texts)))
    return rows, records.margin


def _role(heading: str) -> int | None:
    if re.search(r":\s*note$", heading, re.IGNORECASE):
        return _REMARK
    words = " ".join(re.findall(r"[^\W_]+", heading.casefold()))
    return next((role for role, known in _HEADINGS.items() if re.fullmatch(known, words)), None)


def _is_cross(cell: str) -> bool:
    """Beyond doubt, as a 1 may also number a row or a revision."""
    return _LOOKALIKES.get(cell, cell).casefold() in ("x", "×", "✓", "✔", "true", "yes", "y")


def _header_place(rows: Sequence[Row]) -> int:
    """The last row above the marks that heads a column of causes, or else the fullest."""
    found = None
    for place, (_, row) in enumerate(rows):
        heads_causes = any(_role(cell) in (_CONDITION, _CAUSE, _TAG, _DESCRIPTION) for cell in row)
        # An effect may be called Y, or the effects be numbered.
        if any(map(_is_cross, row[1:])) and (found is not None or not heads_causes):
            rows = rows[: place or 1]
            break
        if found is not None and "1" in row[1:] and "2" not in row:
            break
        found = place if heads_causes else found
    filled = [sum(map(bool, row.cells[1:])) for row in rows]
    return filled.index(max(filled)) if found is None else found


def _roles(header: Row, body: Sequence[Row], used: Sequence[int]) -> dict[int, int]:
    """A column full of marks is an effect, even one that is called Signal or Unit."""
    crosses = {cell for row in body for cell in row.cells[1:] if _is_cross(cell)} or {"1"}
    roles = {}
    for at in used:
        heading, column = header.cells[at], [row.cells[at] for row in body]
        role = _role(heading) if heading else None
        words = sum(not cells.is_mark(cell) and cell not in _LOOKALIKES for cell in column)
        is_marked = sum(map(crosses.__contains__, column)) >= max(words, 1)
        if at == used[0] and role is None and not (is_marked and crosses != {"1"}):
            roles[at] = _DESCRIPTION if all(map(str.isdecimal, filter(None, column))) else _TAG
        elif role is not None and (at == used[0] or ":" in heading or not is_marked):
            roles[at] = role
    return roles


def _naming_row(captions: Sequence[Row], header: Row, marked: Sequence[int], margin: int) -> Row:
    """The lowest that tells the effects apart by more than numbers."""
    apart = [row for row in captions if _differ(row, marked)]
    named = (row for row in apart if not all(row.cells[at].isdecimal() for at in marked))
    if best := [*named, *apart][:1]:
        return best[0]
    names = [header.cells[at] for at in marked]
    place = next(place for place, name in enumerate(names) if not name or name in names[:place])
    fault = f"a second effect is named {excerpt(names[place])}" if names[place] else "it has none"
    cause = f"each column needs a name of its own, but {fault}"
    raise InputError(cause, None, header.line, margin + marked[place] + 1)


def _differ(row: Row, columns: Sequence[int]) -> bool:
    return len({row.cells[at] for at in columns}) == len(columns)


def _naming_columns(roles: dict[int, int], body: Sequence[Row], header: Row) -> list[int]:
    """A cause is the first of these cells that is filled: conditions, then tags, then prose."""
    trips = [row for row in body if any(map(_is_cross, row.cells))]

    def rank(at: int) -> tuple[bool, bool, bool, int]:
        column = [row.cells[at] for row in trips or body]
        compares = any(re.search(r"[<>=≤≥≠]|^not \w+$|\w_\w", cell) for cell in column)
        is_prose = roles[at] == _CONDITION or any(" " in cell for cell in column)
        return roles[at] == _DESCRIPTION, not compares, is_prose, roles[at]

    if namers := sorted((at for at in roles if roles[at] <= _DESCRIPTION), key=rank):
        return namers
    raise InputError(
        "no column holds the causes; head it Cause, Tag or Condition", line=header.line
    )


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))
