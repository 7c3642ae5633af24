"""Reduced labels: an attribute stands at its highest concept alone, an object at its lowest."""

import re
from typing import NamedTuple

from hwnet.base import bits
from hwnet.kinds.closure.analysis.concepts import ConceptOrder

_NO_GLYPH = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Label(NamedTuple):
    attributes: list[str]
    objects: list[str]


def reduced_labels(lattice: ConceptOrder) -> list[Label]:
    """A label for each concept. An iceberg lacks the names whose own concepts are too rare."""
    context, labels, seen = lattice.context, [], 0
    intents = bits.to_masks(lattice.intent_rows)
    for intent in intents:
        labels.append(Label(list(context.names_of(intent & ~seen)), []))
        seen |= intent
    label_of = dict(zip(intents, labels, strict=True))
    for name, row in zip(context.objects, context.row_masks, strict=True):
        if row in label_of:
            label_of[row].objects.append(name)
    return labels


def shown(names: list[str], most_lines: int, most_characters: int) -> list[str]:
    """Lines of printable text for the names, within the limits.

    >>> shown(["two\\nlines", "a very long name", "c", "d"], 3, 10)
    ['two lines', 'a very lo…', '+ 2 more']
    """
    kept = names if len(names) <= most_lines else names[: most_lines - 1]
    lines = [_NO_GLYPH.sub(" ", name) for name in kept]
    lines = [
        line if len(line) <= most_characters else line[: most_characters - 1] + "…"
        for line in lines
    ]
    return lines if kept is names else [*lines, f"+ {len(names) - len(kept):,} more"]


def support_note(lattice: ConceptOrder, index: int) -> list[str]:
    """In an iceberg the objects below a concept are out of sight, so a line says how many."""
    if not lattice.min_support:
        return []
    support = lattice[index].support
    return [f"{support:,} ({support / len(lattice.context.objects):.0%})"]
