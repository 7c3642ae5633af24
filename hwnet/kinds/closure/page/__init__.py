"""A closure core's part of the page: a form to try, the lattice, the source and the network."""

from hwnet.base import bits
from hwnet.base.errors import LimitError
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.closure.analysis.smallest_context import smallest_context
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell
from hwnet.kinds.closure.page.diagram import MOST_CONCEPTS, Diagram, diagram_of
from hwnet.kinds.closure.page.drawing import drawing_of
from hwnet.kinds.closure.page.explorer import MOST_ENTRIES, explorer_data
from hwnet.netlist.netlist import Netlist
from hwnet.page.part import MOST_LINES, Part, rendered

_MOST_ROWS = 150
_MOST_COLUMNS = 120
# What the page's script can hold, and go through at each tick.
_MOST_OBJECTS, _MOST_CELLS, _MOST_ATTRIBUTES_FOR_NEIGHBOURS = 50_000, 5_000_000, 4_000


def context_part(context: Context, netlist: Netlist, manifest: Manifest) -> Part:
    height, width = len(context.objects), len(context.attributes)
    knowledge: dict[str, object] = {}
    if height <= _MOST_OBJECTS and height * width <= _MOST_CELLS:
        knowledge = {"objects": context.objects, "rows": _digits(context.rows)}
    diagram = diagram_of(context, manifest.names_for("source")[0])
    return _part(netlist, manifest, knowledge, diagram, table=_table(context))


def rules_part(rules: Rules, netlist: Netlist, manifest: Manifest) -> Part:
    knowledge: dict[str, object] = {}
    if sum(len(rule.premise) + len(rule.conclusion) + 8 for rule in rules.rules) <= MOST_ENTRIES:
        knowledge["rules"] = [
            {"premise": premise, "conclusion": None if contradiction else conclusion}
            for premise, conclusion, contradiction in rules.rules
        ]
    if context := _small_context(rules):
        knowledge["rows"] = _digits(context.rows)
        diagram = diagram_of(context, manifest.names_for("source")[0])
    else:
        diagram = Diagram(
            excuse=f"This page draws the lattice of rules on up to {_MOST_COLUMNS} attributes, "
            f"with up to {MOST_CONCEPTS} closed sets."
        )
    spellings = [*map(spell, rules.attributes)]
    lines = [rule_text(rule, spellings) for rule in rules.rules[:MOST_LINES]]
    more_lines = len(rules.rules) - len(lines)
    return _part(netlist, manifest, knowledge, diagram, lines=lines, more_lines=more_lines)


def _part(
    netlist: Netlist,
    manifest: Manifest,
    knowledge: dict[str, object],
    diagram: Diagram,
    **facts: object,
) -> Part:
    explorer = explorer_data(netlist)
    facts |= {"core": manifest, "drawing": drawing_of(netlist), "diagram": diagram}
    is_narrow = len(netlist.inputs) <= _MOST_ATTRIBUTES_FOR_NEIGHBOURS
    facts["has_neighbours"] = bool(knowledge) and is_narrow
    knowledge["spellings"] = [*map(spell, netlist.inputs)]
    if diagram.lattice:
        knowledge["intents"] = _digits(diagram.lattice.intent_rows)
        knowledge["lowerEnds"] = diagram.lattice.edges[:, 0].tolist()
    data = {"explorer": explorer, "knowledge": knowledge}
    sections = rendered(__package__, "closure.html.j2", **data, **facts)
    if not explorer:
        return Part(sections)
    return Part(sections, rendered(__package__, "scripts.html.j2", **data))


def _digits(rows: bits.Words) -> list[str]:
    """Hexadecimal, from the lowest digit on."""
    return [f"{mask:x}"[::-1] for mask in bits.to_masks(rows)]


def _table(context: Context) -> dict[str, object]:
    attributes = context.attributes[:_MOST_COLUMNS]
    cells = bits.unpack(context.rows[:_MOST_ROWS], len(attributes)).tolist()
    return {
        "attributes": attributes,
        "rows": list(zip(context.objects, cells, strict=False)),
        "size": (len(context.objects), len(context.attributes)),
    }


def _small_context(rules: Rules) -> Context | None:
    if len(rules.attributes) > _MOST_COLUMNS:
        return None
    try:
        return smallest_context(rules, MOST_CONCEPTS)
    except LimitError:
        return None
