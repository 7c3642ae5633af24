"""An ontology in the OBO format, as the rules that hold between its terms.

Only the tags that relate terms are read, so a slip elsewhere in the file does no harm.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt
from hwnet.kinds.closure.definition.rules import Rule, Rules

_PART_OF = ("part_of", "BFO:0000050")
_RELATING = ("is_a", "equivalent_to", "union_of", "disjoint_from", "intersection_of")
_STANZA = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
_WORDS = re.compile(r"(?:\\.|[^\\!{])*")
# With these qualifiers a link holds only in some setting, or denies what it seems to say.
_CONDITIONAL = re.compile(r'\{[^}]*(?:gci_relation|all_only="?true|[cC]ardinality="?0)')

_Tag = tuple[int, str, str]


class _Statement(NamedTuple):
    """Without a conclusion, the terms of the premise exclude each other."""

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    line: int
    is_part_of: bool = False


def parse_obo(text: str, path: PathLike, part_of: bool) -> Rules:
    terms: dict[str, None] = {}
    aliases: dict[str, str] = {}
    obsolete = set()
    stated: list[_Statement] = []
    for start, tags in _terms(text, path):
        ids = [(line, _words(value)) for line, tag, value in tags if tag == "id"]
        if len(ids) != 1 or len(ids[0][1]) != 1:
            cause = "a term needs one line 'id: ID', with no space in the ID"
            raise InputError(cause, path, ids[-1][0] if ids else start)
        term = ids[0][1][0]
        if any(tag == "is_obsolete" and _words(own.lower()) == ["true"] for _, tag, own in tags):
            obsolete.add(term)
            continue
        terms[term] = None
        aliases |= {word: term for _, tag, own in tags if tag == "alt_id" for word in _words(own)}
        stated += _statements(term, tags, path)
    terms = {term: None for term in terms if term not in obsolete}
    if not terms:
        raise InputError("the file has no [Term] that is not obsolete", path)
    aliases = {old: term for old, term in aliases.items() if old not in terms and term in terms}

    current = []
    for own in stated:
        premise, conclusion = (tuple(aliases.get(x, x) for x in side) for side in own[:2])
        if obsolete.isdisjoint(premise + conclusion) and set(premise).isdisjoint(conclusion):
            current.append(own._replace(premise=premise, conclusion=conclusion))
    kept = _with_parts(current, path) if part_of else _without_parts(current, path)

    names = dict.fromkeys(chain(terms, *(own.premise + own.conclusion for own in kept)))
    index_of = {name: index for index, name in enumerate(names)}.__getitem__
    lines: dict[Rule, int] = {}
    for own in kept:
        left, right = (tuple(sorted(map(index_of, side))) for side in (own.premise, own.conclusion))
        lines.setdefault(Rule(left, right, not right), own.line)
    rules = Rules.from_indices(lines, names, lines.values())
    rules.aliases = aliases
    return rules


def _statements(term: str, tags: list[_Tag], path: PathLike) -> Iterator[_Statement]:
    factors = []
    for line, tag, value in tags:
        words, relation = _words(value), tag
        if words and (tag == "relationship" or (tag == "intersection_of" and len(words) > 1)):
            relation = words.pop(0)
        if relation not in _RELATING + _PART_OF or _CONDITIONAL.search(value):
            continue
        if len(words) != 1:
            raise InputError(f"expected one parent's ID in {excerpt(value)}", path, line)
        if relation in ("union_of", "equivalent_to"):
            yield _Statement((words[0],), (term,), line)
        if relation == "disjoint_from":
            yield _Statement((term, words[0]), (), line)
        elif relation != "union_of":
            yield _Statement((term,), (words[0],), line, relation in _PART_OF)
        if relation == "intersection_of":
            factors.append(words[0])
    # The factors imply the term only if all are terms: no label says "is part of a nucleus".
    lines = [line for line, tag, _ in tags if tag == "intersection_of"]
    if len(factors) == len(lines) > 1:
        yield _Statement(tuple(factors), (term,), lines[0])


def _without_parts(stated: list[_Statement], path: PathLike) -> list[_Statement]:
    if count := len({own[:2] for own in stated if own.is_part_of}):
        links = "1 part_of link was" if count == 1 else f"{count:,} part_of links were"
        warn(f"{path}: {links} left out; --part-of follows them")
    return [own for own in stated if not own.is_part_of]


def _with_parts(stated: list[_Statement], path: PathLike) -> list[_Statement]:
    """Disjoint terms can share a part, and then they do not exclude each other as labels."""
    below: dict[str, list[str]] = defaultdict(list)
    kinds_of: dict[str, list[str]] = defaultdict(list)
    for own in stated:
        if len(own.premise) == len(own.conclusion) == 1:
            below[own.conclusion[0]] += own.premise
            kinds_of[own.conclusion[0]] += () if own.is_part_of else own.premise

    def overlap(terms: tuple[str, ...], children: dict[str, list[str]]) -> bool:
        return bool(set.intersection(*(_reached(term, children) for term in terms)))

    exclusions = (own for own in stated if not own.conclusion)
    void = {x for x in exclusions if overlap(x.premise, below) and not overlap(x.premise, kinds_of)}
    if void:
        warn(
            f"{path}: disjoint_from is left out where the terms share a part ({len(void):,} lines)"
        )
    return [own for own in stated if own not in void]


def _reached(term: str, children: dict[str, list[str]]) -> set[str]:
    found, seen = [term], {term}
    for above in found:
        found += set(children[above]) - seen
        seen.update(children[above])
    return seen


def _terms(text: str, path: PathLike) -> Iterator[tuple[int, list[_Tag]]]:
    """The first line of each [Term] stanza, and its tags."""
    start = 0
    tags: list[_Tag] = []
    for number, line in enumerate(map(str.strip, [*text.split("\n"), "[End]"]), 1):
        if stanza := _STANZA.fullmatch(line):
            if start:
                yield start, tags
            start, tags = number if stanza[1].lower() == "term" else 0, []
        elif start and line and line[0] != "!":
            tag, colon, value = line.partition(":")
            if not colon or len(tag.split()) != 1:
                raise InputError(f"expected 'tag: value', not {excerpt(line)}", path, number)
            tags.append((number, tag.strip().lower(), value.strip()))


def _words(value: str) -> list[str]:
    """What stands before any {qualifiers} and any ! comment."""
    match = _WORDS.match(value)
    assert match
    return [re.sub(r"\\(.)", r"\1", word) for word in match[0].split()]
