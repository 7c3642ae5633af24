"""Clauses in DIMACS CNF, with names from comments of the form `c 7 name`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hwnet.base import limits, names
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.text import read_normalised
from hwnet.kinds.closure.definition.rules import Rule, Rules

SUFFIXES = (".dimacs", ".cnf")

_PROBLEM = re.compile(r"p\s+cnf\s+([0-9]{1,30})\s+([0-9]{1,30})", re.IGNORECASE)
_NAME = re.compile(r"c\s+([0-9]{1,9})\$?\s+(.+)", re.IGNORECASE)
_COUNTED = re.compile(
    r"(?:var(?:iable)?s|clauses?|literals|constraints|features|atoms)(?:$|[\s,.;:?)])"
    r"|variable(?:$|[,.;]| and )",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"[+-]?[0-9]{1,30}")
_LINES_SHOWN = 10


@dataclass(frozen=True)
class Cnf:
    """Every clause as the file has it, with the line on which it starts."""

    names: list[str]
    clauses: list[tuple[int, ...]]
    lines: list[int]

    @property
    def not_horn(self) -> list[int]:
        """The lines of the clauses that are no rules."""
        return [line for line, rule in self._implications() if len(rule.conclusion) > 1]

    def rules(self) -> Rules:
        """The Horn clauses."""
        horn = [(line, rule) for line, rule in self._implications() if len(rule.conclusion) < 2]
        return Rules.from_indices((rule for _, rule in horn), self.names, (at for at, _ in horn))

    def _implications(self) -> Iterator[tuple[int, Rule]]:
        for line, clause in zip(self.lines, self.clauses, strict=True):
            premise = {-literal - 1 for literal in clause if literal < 0}
            choices = {literal - 1 for literal in clause if literal > 0}
            if premise.isdisjoint(choices):  # or else always true
                yield line, Rule(tuple(premise), tuple(choices), not choices)


def read_cnf(path: PathLike, encoding: str = "utf-8") -> Cnf:
    return _parse_cnf(read_normalised(path, encoding), path)


def parse_dimacs(text: str, path: PathLike, drop: bool) -> Rules:
    cnf = _parse_cnf(text, path)
    if not_horn := cnf.not_horn:
        _report(not_horn, path, drop)
    return cnf.rules()


def _parse_cnf(text: str, path: PathLike) -> Cnf:
    comments: list[tuple[int, str]] = []
    content: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line == "%":  # SATLIB's end of file
            break
        if line:
            (comments if line[0] in "cC" else content).append((number, line))
    problem_line, first = content[0] if content else (None, "")
    problem = _PROBLEM.fullmatch(first)
    if not problem:
        raise InputError("expected 'p cnf VARIABLES CLAUSES'", path, problem_line)
    variables, promised = map(int, problem.groups())
    limits.ATTRIBUTES.check(variables, path, problem_line)
    limits.RULES.check(promised, path, problem_line)

    lines: list[int] = []
    clauses: list[tuple[int, ...]] = []
    for number, clause in _clauses(content[1:], variables, path):
        if len(clauses) == promised:
            raise InputError(f"more clauses than the {promised:,} of the header", path, number)
        lines.append(number)
        clauses.append(tuple(clause))
    if len(clauses) < promised:
        cause = f"the header gives {promised:,} clauses, but there are {len(clauses):,}"
        raise InputError(cause, path, problem_line)
    return Cnf(_names(comments, variables, path), clauses, lines)


def _clauses(
    lines: list[tuple[int, str]], variables: int, path: PathLike
) -> Iterator[tuple[int, list[int]]]:
    """Each clause with the line on which it starts. The last may lack its 0."""
    clause: list[int] = []
    start = 0
    for number, line in lines:
        for word in line.split():
            if not _LITERAL.fullmatch(word) or abs(int(word)) > variables:
                cause = f"expected a variable from 1 to {variables}, not {names.excerpt(word)}"
                raise InputError(cause, path, number)
            start = start if clause else number
            if int(word):
                clause.append(int(word))
            else:
                yield start, clause
                clause = []
    if clause:
        yield start, clause


def _report(lines: list[int], path: PathLike, drop: bool) -> None:
    places = ", ".join(map(str, lines[:_LINES_SHOWN])) + (", …" if lines[_LINES_SHOWN:] else "")
    fact = (
        f"{len(lines):,} clauses are not Horn clauses (lines {places})"
        if len(lines) > 1
        else f"1 clause is not a Horn clause (line {places})"
    )
    if not drop:
        cause = (
            f"{fact}: a rule has one positive literal at most; --drop-non-horn leaves such out, "
            "and `attach --repair` takes them"
        )
        raise InputError(cause, path, lines[0])
    warn(f"{path}: {fact}, and left out; the rules accept more than the formula does")


def _names(comments: list[tuple[int, str]], variables: int, path: PathLike) -> list[str]:
    """Prose can start with a number too, so `c 3 variables` is a name only in a list of names."""
    matches = ((line, _NAME.fullmatch(comment)) for line, comment in comments)
    found = {line: (int(m[1]), m[2]) for line, m in matches if m and 0 < int(m[1]) <= variables}
    plain = {(line, own) for line, (own, text) in found.items() if not _COUNTED.match(text)}
    listed, apart = {}, {}
    for line, (variable, text) in found.items():
        if not plain.isdisjoint([(line - 1, variable - 1), (line + 1, variable + 1)]):
            listed[variable] = (text, line)
        elif (line, variable) in plain and (len(text.split()) == 1 or len(plain) > 1):
            apart[variable] = (text, line)
    named = {variable: (str(variable), 0) for variable in range(1, variables + 1)} | apart | listed
    names.refuse_repeated_attributes(sorted(named.values(), key=lambda pair: pair[1]), path)
    return [name for name, _ in named.values()]
