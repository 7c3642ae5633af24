"""Taxonomies as a table of parents and children, or as a list of paths such as `01/02/03`."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from hwnet.base import limits
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.rules import Rule, Rules
from hwnet.kinds.closure.formats.look_alikes import warn_of_twins
from hwnet.kinds.closure.formats.printed_rules import filled_lines
from hwnet.kinds.closure.formats.rule_syntax import DECLARATION
from hwnet.kinds.closure.formats.rules import parse_rules
from hwnet.tables import cells
from hwnet.tables.grid import Grid

_KEYS = ("", "id", "name", "label", "code", "term", "node", "class", "category")
_PARENT = ["parent" + key for key in _KEYS]
_CHILD = [*("child" + key for key in _KEYS), *_KEYS[1:], *(key + "id" for key in _KEYS[3:])]
_NO_PARENT = ("", "-", "na", "n/a", "nan", "none", "null", "\\n")

_RULE_SIGN = re.compile(r"->|=>|<-|:-|[→⟶↔⇒]")
_CODE = r"\d+(?:[/.]\d+)*"
_CODES = re.compile(rf"({_CODE}(?:[,;@]\s*{_CODE})*)[,;]?(?:\s.*)?")
_NUMBERED = re.compile(r"\d+ - ")
_STEP = re.compile(r"\s>\s")
_MOST_LEVELS = limits.Limit(1000, "levels of a path")


class Link(NamedTuple):
    child: str
    parent: str
    line: int


def hierarchy(names: Iterable[str], links: Sequence[Link]) -> Rules:
    """A rule for each different link. Parents that are not among the names follow them."""
    attributes = dict.fromkeys(chain(names, (link.parent for link in links)))
    index_of = {name: index for index, name in enumerate(attributes)}
    lines: dict[Rule, int] = {}
    for child, parent, line in links:
        if child != parent:
            lines.setdefault(Rule((index_of[child],), (index_of[parent],)), line)
    return Rules.from_indices(lines, attributes, lines.values())


def parse_parent_table(table: Grid) -> Rules | None:
    """None unless a column of names is headed `parent`, and another `child`, `id` or the like."""
    headings = [re.sub(r"[\s_.-]", "", name).casefold() for name in table.columns]
    parents, children = (
        [headings.index(name) for name in wanted if name in headings]
        for wanted in (_PARENT, _CHILD)
    )
    if not parents or not children:
        return None
    rows = [(line, [cell.strip() for cell in row]) for line, row in table.rows()]
    parent = parents[0]
    named = {row[parent] for _, row in rows}
    if all(cells.is_mark(name) for name in named):
        return None  # a cross table with the attribute `parent`
    # With both `id` and `name`, the parents are given by one of the two.
    child = max(
        children, key=lambda column: len(named.intersection(row[column] for _, row in rows))
    )
    further = [at for at, name in enumerate(headings) if re.fullmatch(r"parent(id)?\d+", name)]
    if len(headings) > 2 + len(further):
        warn(
            f"{table.path}: read as a taxonomy, from the columns {table.columns[child]!r} and "
            f"{table.columns[parent]!r} alone; --scale reads a table as a context"
        )
    listed = {row[child] for _, row in rows}
    names, links = [], []
    for line, row in rows:
        if not row[child]:
            raise InputError(f"the cell of {table.columns[child]!r} is empty", table.path, line)
        names.append(row[child])
        for above in (row[at] for at in (parent, *further)):
            if above in listed or above.casefold() not in _NO_PARENT:
                links.append(Link(row[child], above, line))
    warn_of_twins(((row[at], line) for line, row in rows for at in (child, parent)), table.path)
    return hierarchy(names, links)


def parse_rules_or_paths(text: str, path: PathLike) -> Rules:
    return (parse_paths if _looks_like_paths(text) else parse_rules)(text, path)


def _looks_like_paths(text: str) -> bool:
    """No line is a rule, and some line has several levels."""
    lines = filled_lines(text)
    if any(_RULE_SIGN.search(line) or DECLARATION.match(line) for _, line in lines):
        return False
    return any("/" in line or _STEP.search(line) or re.match(r"\d+\.\d", line) for _, line in lines)


def parse_paths(text: str, path: PathLike) -> Rules:
    """Each label implies the path without its last level, which need not be listed."""
    lines = filled_lines(text)
    if not lines:
        raise InputError("the file holds no paths; a path looks like 01/02/03", path)
    if any(_STEP.search(line) for _, line in lines):
        separator = _STEP
        if all(_NUMBERED.match(line) for _, line in lines):
            lines = [(number, line.split(" - ", 1)[1]) for number, line in lines]
    elif all(codes := [_CODES.fullmatch(line) for _, line in lines]):
        separator = re.compile(r"[/.]")
        lines = [
            (number, code)
            for (number, _), match in zip(lines, filter(None, codes), strict=True)
            for code in re.findall(_CODE, match[1])
        ]
    else:
        separator = re.compile("/")
        for number, line in lines:
            if re.search(r"\t|/.*[,;@].*/|^\d+[/.]\d+[\s,;]", line):
                cause = (
                    "this line may hold more than a path; put one path alone on each line, or "
                    "give names with such signs in a table headed child,parent"
                )
                raise InputError(cause, path, number)

    names: dict[str, None] = {}
    links = []
    for number, line in lines:
        ends = [match.start() for match in separator.finditer(line)]
        _MOST_LEVELS.check(len(ends), path, number)
        levels = (line[:end].rstrip("/ ") for end in (*ends, len(line)))
        parent = None
        for level in filter(None, levels):
            if parent and level not in names:
                links.append(Link(level, parent, number))
            names[level], parent = None, level
        limits.ATTRIBUTES.check(len(names), path, number)
    warn_of_twins(((name, link.line) for link in links for name in (link.parent, link.child)), path)
    return hierarchy(names, links)
