"""Implications as ConExp, fcaR and conexp-clj print them.

Each reader yields the rules as names. Its errors carry a line, and the caller adds the path.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from hwnet.base.errors import InputError
from hwnet.base.names import excerpt, unquote


class Printed(NamedTuple):
    line: int
    premise: list[str]
    conclusion: list[str]


Reader = Callable[[str, Collection[str]], Iterator[Printed]]
"""Takes the text and the declared attributes, if there are any."""

_MOST_WORDS = 50
_CONEXP_START = re.compile(r"\s*\d+\s*<\s*(\d+)\s*>")
_CONEXP_ARROW = re.compile(r"==>|=\[\s*([\d.,]+)\s*%\s*\]=>(?:\s*<\s*(\d+)\s*>)?")
_FCAR_HEADER = re.compile(r"Implication\sset\swith\s(\d{1,9})\simplications?\.?")
_FCAR_START = re.compile(r"(?:Rule\s+\d+\s*:\s*)?\{")
_FCAR_ARROW = re.compile(r"\}\s*->\s*\{")
_FCAR_NAME = re.compile(r"(?:[(\[][^,()\[\]]*+,[^,()\[\]]*+[)\]]|[^,])++")
_FCAR_GRADE = re.compile(r" \[([01](?:\.\d+)?)\]\Z")
_KNITR_PREFIX = re.compile(r"#[>#]")
_CLOJURE_ELEMENT = r'"(?:[^"\\]|\\.)*+"|\[[^\[\]]*+\]|[^\s,"\[\]{}()]++'
_CLOJURE_SET = rf"#\{{((?:{_CLOJURE_ELEMENT}|[\s,])*+)\}}"
_CLOJURE_RULE = re.compile(rf"\(\s*{_CLOJURE_SET}\s*(?:⟶|→|==>|->)\s*{_CLOJURE_SET}\s*\)")
_CLOJURE_BETWEEN = re.compile(r"(?:[\s,\[\])}]|\((?=\s*\()|#\{|[;#].*)*+")


def reader_for(line: str) -> Reader | None:
    """The reader of the program that printed this line, if another program did."""
    line = line.strip()
    if _CONEXP_START.match(line) and _CONEXP_ARROW.search(line):
        return _conexp
    if re.match(r"(?:[(\[]|#\{)?\s*\(\s*#\{", line):
        return _conexp_clj
    braced = _FCAR_START.match(line) and (line[0] == "R" or _FCAR_ARROW.search(line))
    return _fcar if braced or _FCAR_HEADER.fullmatch(line) else None


def without_knitr_prefix(text: str) -> str:
    """R output copied from a page has `#>` or `##` before every line."""
    if not _KNITR_PREFIX.match(text.lstrip()):
        return text
    lines = [line.strip() for line in text.split("\n")]
    filled = list(filter(None, lines))
    if reader_for(filled[0][2:]) is _fcar and all(map(_KNITR_PREFIX.match, filled)):
        return "\n".join(line[2:] for line in lines)
    return text


def filled_lines(text: str) -> list[tuple[int, str]]:
    """Those that are no comment, with their numbers."""
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in numbered if line and line[0] != "#"]


def _conexp(text: str, declared: Collection[str]) -> Iterator[Printed]:
    most_words = min(_MOST_WORDS, max((len(name.split()) for name in declared), default=1))
    for number, line in filled_lines(text):
        start = _CONEXP_START.match(line)
        arrow = start and _CONEXP_ARROW.search(line, start.end())
        if not start or not arrow or not line.endswith(";") or line.endswith(";;"):
            raise InputError("expected a rule like '1 < 3 > a b ==> c;'", line=number)
        # ConExp rounds the percentage, so the two supports have the last word.
        exact = arrow[1] is None or re.fullmatch(r"100(?:[.,]0*)?", arrow[1])
        if not exact or arrow[2] not in (None, start[1]):
            raise InputError(
                "this association rule has a confidence below 100%, and a closure needs rules "
                "that always hold",
                line=number,
            )
        sides = line[start.end() : arrow.start()], line[arrow.end() : -1]
        premise, conclusion = (_conexp_names(side, declared, most_words) for side in sides)
        repeated = [name for name, count in Counter(premise + conclusion).items() if count > 1]
        if repeated and not declared:
            raise InputError(
                f"{excerpt(repeated[0])} stands twice in this rule, so names seem to hold spaces; "
                "list them in a first line 'attributes: first name, second name'",
                line=number,
            )
        yield Printed(number, premise, conclusion)


def _conexp_names(side: str, declared: Collection[str], most_words: int) -> list[str]:
    """Spaces part the names, except within a declared one."""
    words = [] if side.split() in (["{", "}"], ["{}"]) else side.split()
    found = []
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + most_words), start + 1, -1)
        end = next((end for end in ends if " ".join(words[start:end]) in declared), start + 1)
        found.append(" ".join(words[start:end]))
        start = end
    return found


def inseparable_words(reader: Reader, rules: list[Printed]) -> str | None:
    """Two words of ConExp's that occur repeatedly and only together: probably one name."""
    if reader is not _conexp:
        return None
    sides = [side for rule in rules for side in (rule.premise, rule.conclusion)]
    words = Counter(word for side in sides for word in side)
    for (left, right), count in Counter(pair for side in sides for pair in pairwise(side)).items():
        if 1 < count == words[left] == words[right]:
            return f"{left} {right}"
    return None


def _fcar(text: str, declared: Collection[str]) -> Iterator[Printed]:
    promised = None
    rules: list[tuple[int, list[str]]] = []
    for number, line in filled_lines(text):
        if not rules and (header := _FCAR_HEADER.fullmatch(line)):
            promised = (number, int(header[1]))
        elif rules and _continues(rules[-1][1][-1], line):
            rules[-1][1].append(line)
        else:
            rules.append((number, [line]))
    for number, pieces in rules:
        line = " ".join(pieces)
        start = _FCAR_START.match(line)
        sides = _FCAR_ARROW.split(line[start.end() : -1]) if start and line[-1] == "}" else []
        if len(sides) != 2:
            raise InputError("expected a rule like 'Rule 1: {a, b} -> {c}'", line=number)
        yield Printed(number, _fcar_names(sides[0], number), _fcar_names(sides[1], number))
    if promised and promised[1] != len(rules):
        cause = f"the header gives {promised[1]:,} implications, but there are {len(rules):,}"
        raise InputError(cause, line=promised[0])


def _continues(previous: str, line: str) -> bool:
    """fcaR wraps long rules at any space."""
    return not re.match(r"Rule \d+:", line) and (line.startswith("->") or previous[-1] != "}")


def _fcar_names(side: str, line: int) -> list[str]:
    found = []
    for name in filter(None, map(str.strip, _FCAR_NAME.findall(side))):
        grade = _FCAR_GRADE.search(name)
        if grade and float(grade[1]) != 1:
            cause = f"{excerpt(name)} has a fuzzy grade, and attributes here are true or false"
            raise InputError(cause, line=line)
        found.append(name[: grade.start()] if grade else name)
    return found


def _conexp_clj(text: str, declared: Collection[str]) -> Iterator[Printed]:
    position, line = 0, 1
    while True:
        between = _CLOJURE_BETWEEN.match(text, position)
        assert between is not None
        line += between[0].count("\n")
        if between.end() == len(text):
            return
        rule = _CLOJURE_RULE.match(text, between.end())
        if not rule:
            raise InputError("""expected a rule like '(#{"a" "b"} ⟶ #{"c"})'""", line=line)
        yield Printed(line, _clojure_names(rule[1], line), _clojure_names(rule[2], line))
        position = rule.end()
        line += rule[0].count("\n")


def _clojure_names(elements: str, line: int) -> list[str]:
    try:
        return [
            unquote(element, 0) if element[0] == '"' else element.removeprefix(":")
            for element in re.findall(_CLOJURE_ELEMENT, elements)
        ]
    except InputError as error:
        raise InputError(error.cause, line=line) from None
