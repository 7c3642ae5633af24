"""The source on the page: its table or rules, and its lattice or boxes where they are small."""

from contextlib import suppress
from typing import Any

from hwnet import bits
from hwnet.dendritic.classifier import Classifier
from hwnet.dendritic.intervals import interval_rules
from hwnet.errors import LimitError
from hwnet.fca.context import Context
from hwnet.fca.diagram import svg
from hwnet.fca.lattice import concept_lattice
from hwnet.fca.rules import Rules
from hwnet.fca.smallest_context import smallest_context
from hwnet.formats import Source
from hwnet.formats.rule_syntax import rule_text, spell

MOST_CONCEPTS = 100

_MOST_ROWS = 150
_MOST_COLUMNS = 120
_MOST_LINES = 300
_MOST_OBJECTS_FOR_A_LATTICE = 2000
_MOST_SYNAPSES_TO_PLOT = 5000


def describe_source(source: Source) -> dict[str, Any]:
    if isinstance(source, Classifier):
        return _listing(interval_rules(source).splitlines()) | {"boxes": _boxes(source)}
    if isinstance(source, Context):
        return {"table": _table(source), "lattice": _lattice(source)}
    spellings = [*map(spell, source.attributes)]
    shown = [rule_text(rule, spellings) for rule in source.rules[:_MOST_LINES]]
    return _listing(shown, len(source.rules)) | {"numbered": True, "lattice": _lattice(source)}


def _listing(lines: list[str], total: int | None = None) -> dict[str, Any]:
    return {"lines": lines[:_MOST_LINES], "more_lines": max(0, (total or len(lines)) - _MOST_LINES)}


def _table(context: Context) -> dict[str, Any]:
    attributes = context.attributes[:_MOST_COLUMNS]
    cells = bits.unpack(context.rows[:_MOST_ROWS], len(attributes)).tolist()
    return {
        "attributes": attributes,
        "rows": list(zip(context.objects, cells, strict=False)),
        "size": (len(context.objects), len(context.attributes)),
    }


def _lattice(source: Context | Rules) -> str | None:
    if len(source.attributes) > _MOST_COLUMNS:
        return None
    with suppress(LimitError):
        context = source if isinstance(source, Context) else smallest_context(source, MOST_CONCEPTS)
        if len(context.objects) <= _MOST_OBJECTS_FOR_A_LATTICE:
            return svg(concept_lattice(context, max_concepts=MOST_CONCEPTS))
    return None


def _boxes(classifier: Classifier) -> str | None:
    if classifier.synapses > _MOST_SYNAPSES_TO_PLOT:
        return None
    from hwnet.dendritic.plot import boxes_svg  # matplotlib is slow to import

    return boxes_svg(classifier)
