"""The line diagram as SVG: no script, no style sheet and no outside font, so it can go anywhere."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hwnet.base.text import FONT_SIZE
from hwnet.kinds.closure.analysis.concepts import Concept, ConceptOrder
from hwnet.kinds.closure.analysis.diagram.labels import Label, shown
from hwnet.kinds.closure.analysis.diagram.scene import (
    ATTRIBUTE,
    EDGE,
    INK,
    OBJECT,
    RADIUS,
    STROKE,
    Tag,
    scene_of,
)


def svg(lattice: ConceptOrder) -> str:
    """A group of the class `concept` for each, in order; its tooltip gives intent and extent."""
    scene = scene_of(lattice)
    width, height = scene.width, scene.height
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    _set(root, width=width, height=height, style="max-width: 100%; height: auto", role="img")
    _set(root, aria_label=f"A concept lattice of {len(lattice)} concepts", text_anchor="middle")
    _set(root, font_family="Helvetica, Arial, sans-serif", font_size=FONT_SIZE)
    _add(root, "rect", width=width, height=height, fill="white")
    lines = _add(root, "g", stroke=EDGE, stroke_width=STROKE, stroke_opacity=scene.edge_opacity)
    for lower, upper in scene.lines():
        _add(lines, "line", x1=lower.x, y1=lower.y, x2=upper.x, y2=upper.y)
    for concept, node in zip(lattice, scene.nodes, strict=True):
        group = _add(root, "g", transform=f"translate({node.x} {node.y})")
        group.set("class", "concept")
        _add(group, "title").text = _tooltip(concept)
        _draw_node(group, node.label)
        for tag in node.tags:
            _draw_tag(group, tag)
    indent(root, "")
    return tostring(root, encoding="unicode") + "\n"


def _tooltip(concept: Concept) -> str:
    intent, extent = list(concept.intent), list(concept.extent)
    return (
        f"Concept {concept.index}\n"
        f"Intent ({len(intent):,}): {', '.join(shown(intent, 100, 200))}\n"
        f"Extent ({len(extent):,}): {', '.join(shown(extent, 30, 200))}"
    )


def _draw_node(group: Element, label: Label) -> None:
    _add(group, "circle", r=RADIUS, fill="white")
    for names, colour, clockwise in ((label.attributes, ATTRIBUTE, 1), (label.objects, OBJECT, 0)):
        if names:
            half = f"M-{RADIUS} 0A{RADIUS} {RADIUS} 0 0 {clockwise} {RADIUS} 0Z"
            _add(group, "path", d=half, fill=colour)
    _add(group, "circle", r=RADIUS, fill="none", stroke=INK, stroke_width=STROKE)


def _draw_tag(group: Element, tag: Tag) -> None:
    box = _add(group, "rect", x=-tag.width / 2, y=tag.top, width=tag.width, height=tag.height)
    _set(box, rx=4, fill=tag.style.paper, fill_opacity=0.9)
    for y, line in tag.baselines():
        _add(group, "text", y=y, fill=tag.style.ink).text = line


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    element = SubElement(parent, tag)
    _set(element, **attributes)
    return element


def _set(element: Element, **attributes: object) -> None:
    for name, value in attributes.items():
        element.set(
            name.replace("_", "-"), str(round(value, 1) if isinstance(value, float) else value)
        )
