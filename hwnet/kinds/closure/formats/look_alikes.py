"""Bare names in rules that their author may have meant as something else."""

import re
from collections.abc import Iterable, Sequence

from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt
from hwnet.kinds.closure.formats.rule_syntax import LOOKS_LIKE_SYNTAX, Token
from hwnet.tables.cells import lookalikes

# The first that matches says what the name is not.
_READINGS = [
    (re.compile(pattern, re.IGNORECASE), reading)
    for pattern, reading in (
        (r"(?<!:)//|/\*|\s(?:--|%)\s|^(?:--|%)", "since only # starts a comment"),
        (
            r"^(?:(?:at ?least|at ?most|exactly)\s*[(\d]|(?:\d+|one|two|three|any|all|none)"
            r"\s+(?:out\s+)?of\b|(?:any|all|and|or|xor)\s*\(|\d+oo\d+\b)",
            "and not as a count, which a .logic file can have",
        ),
        (r"(?<![<=])=>", "since only commas and '->' part names"),
        (
            r"<(?!-)|[>≤≥≠]|[!=~]=|\s=\s|\d\s*\.\.\s*-?\d",
            "and not as a comparison, which a .logic file can have",
        ),
        (
            r"[\w)]\s*(?:[+*^·⊕]|&&?|\|\|?)\s*[\w(!~¬]|\s[-/]\s|[∧∨]|^(?:if|when)\s"
            r"|\s(?:and|or|not|xor|nand|nor|unless|then|else)\s",
            "and not as a formula, which a .logic file can have",
        ),
        (r"^\(.*\)$|^[^(]*\)|\([^)]*$", "brackets and all"),
    )
]
_LABEL = re.compile(r"[^:]{1,40}:\s|\d+[.)]\s")
_CONSTANTS = ("0", "1", "_|_", "∅")
_BRACKET = re.compile(r"[()\[\]{}]")


def reading_of(name: str, starts_the_line: bool) -> str | None:
    """How the name was read, if that may surprise.

    >>> reading_of("pressure > 3000", False), reading_of("GO:0003674", True)
    ('and not as a comparison, which a .logic file can have', None)
    """
    if starts_the_line and _LABEL.match(name):
        return "since only a .logic file has labels for its rules"
    if name in _CONSTANTS:
        return CONSTANT
    found = next((reading for pattern, reading in _READINGS if pattern.search(name)), None)
    if not found and LOOKS_LIKE_SYNTAX.search(name):
        return "since only commas and '->' part names"
    return found


CONSTANT = "and not as a truth value: the contradiction is 'false', and a fact is '-> c'"


def warn_of_twins(names: Iterable[tuple[str, int]], path: PathLike) -> None:
    if twins := first_twins(names):
        warn("{}:{}: {} are read as two names".format(path, *twins))


def first_twins(names: Iterable[tuple[str, int]]) -> tuple[int, str] | None:
    """Of names with their lines, the first that is an earlier one but for case or a full stop."""
    first_lines: dict[str, int] = {}
    for name, line in names:
        first_lines.setdefault(name, line)
    pair = lookalikes(first_lines)
    return pair and (first_lines[pair[1]], f"{excerpt(pair[1])} and {excerpt(pair[0])}")


def refuse_split_brackets(names: Sequence[Token]) -> None:
    """A bracket that opens in one bare name and closes in a later one groups nothing."""
    opened: list[Token] = []
    for name in names:
        for bracket in _BRACKET.findall(name.text) if name.kind == "bare" else ():
            if bracket in "([{":
                opened.append(name)
            elif opened and (first := opened.pop()) is not name:
                raise InputError(
                    f"a bracket opens in the name {excerpt(first.text)} and closes in "
                    f"{excerpt(name.text)}; rules have no brackets, so put a name that holds a "
                    "comma in double quotes, or use a .logic file for conditions and counts",
                    column=first.column,
                )
