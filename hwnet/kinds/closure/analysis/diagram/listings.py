"""Lattices as text for other programs: Graphviz's DOT, and JSON."""

import html
import json

from hwnet.base import progress
from hwnet.kinds.closure.analysis.concept_table import Names, check_size
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram.labels import reduced_labels, shown, support_note
from hwnet.kinds.closure.analysis.diagram.scene import can_draw, scene_of

JSON_VERSION = 1


def dot(lattice: ConceptOrder) -> str:
    """A graph whose node `cN` is concept N, for `dot -Tpdf` and its like."""
    check_size(lattice, with_names=False)
    lines = [
        "digraph lattice {",
        "  graph [rankdir=BT, ranksep=0.55, nodesep=0.3];",
        '  node [shape=box, style="rounded,filled", fillcolor="#f4f7fb", color="#64748b",',
        '        fontname="Helvetica", fontsize=11, margin="0.1,0.05", width=0.15, height=0.15];',
        '  edge [dir=none, color="#94a3b8"];',
    ]
    for index, (attributes, objects) in enumerate(reduced_labels(lattice)):
        text = [
            *(f'<font color="#1d4ed8"><b>{line}</b></font>' for line in _dot_lines(attributes)),
            *(f"<i>{line}</i>" for line in _dot_lines(objects)),
            *support_note(lattice, index),
        ]
        look = f"label=<{'<br/>'.join(text)}>" if text else 'label="", shape=circle'
        lines.append(f"  c{index} [{look}];")
    lines += (f"  c{lower} -> c{upper};" for lower, upper in lattice.edges.tolist())
    return "\n".join([*lines, "}\n"])


def _dot_lines(names: list[str]) -> list[str]:
    # Graphviz expands \N and its like even in HTML labels, and refuses an element without text.
    return [html.escape(line).replace("\\", "\\\\") or " " for line in shown(names, 20, 80)]


def json_text(lattice: ConceptOrder) -> str:
    """Every concept in full, one to a line, with its place if it can be drawn; and the edges."""
    check_size(lattice)
    context = lattice.context
    # Names are quoted once, however many concepts list them.
    objects = Names(map(json.dumps, context.objects))
    attributes = Names(map(json.dumps, context.attributes))
    places = [""] * len(lattice)
    if can_draw(lattice):
        places = [f', "x": {node.x}, "y": {node.y}' for node in scene_of(lattice).nodes]
    concepts = []
    with progress.task("writing concepts", len(lattice)) as update:
        for index, label in enumerate(reduced_labels(lattice)):
            concepts.append(
                f'{{"extent": [{", ".join(objects.of(lattice.extent_mask(index)))}], '
                f'"intent": [{", ".join(attributes.of(lattice.intent_mask(index)))}], '
                f'"own_objects": {json.dumps(label.objects)}, '
                f'"own_attributes": {json.dumps(label.attributes)}{places[index]}}}'
            )
            if index % 256 == 0:
                update(index)
    fields = {
        "format": '"hwnet-lattice"',
        "version": JSON_VERSION,
        "objects": json.dumps(context.objects),
        "attributes": json.dumps(context.attributes),
        "min_support": lattice.min_support,
        "concepts": "[\n  " + ",\n  ".join(concepts) + "\n ]",
        "edges": json.dumps(lattice.edges.tolist()),
    }
    return "{\n" + ",\n".join(f' "{key}": {text}' for key, text in fields.items()) + "\n}\n"
