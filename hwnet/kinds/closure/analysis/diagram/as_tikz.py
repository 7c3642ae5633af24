"""The line diagram in TikZ, to be edited: move a concept, and its edges and labels follow."""

from hwnet.base.text import FONT_SIZE
from hwnet.kinds.closure.analysis import latex
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram import scene as look
from hwnet.kinds.closure.analysis.diagram.scene import Node, scene_of

_POINTS_PER_PIXEL = 0.75
_PIXELS_PER_UNIT = 50
_MOST_POINTS = 10_000
"""TeX knows no length above 16,383 points, so a larger picture is scaled down."""


def tikz(lattice: ConceptOrder) -> str:
    """Concept N is the node `cN`."""
    scene = scene_of(lattice)
    pixel = min(_POINTS_PER_PIXEL, _MOST_POINTS / max(scene.width, scene.height))
    unit = f"{pixel * _PIXELS_PER_UNIT:.2f}pt"
    font = rf"\fontsize{{{FONT_SIZE * _POINTS_PER_PIXEL:g}}}{{10.5}}\selectfont"
    lines = [
        rf"\begin{{tikzpicture}}[x={unit}, y=-{unit}, line width={look.STROKE * pixel:.2f}pt,",
        f"  every node/.style={{scale={pixel / _POINTS_PER_PIXEL:.3g}}},",
        f"  concept/.style={{circle, draw={_colour(look.INK)}, inner sep=0pt,",
        f"    minimum size={2 * look.RADIUS * _POINTS_PER_PIXEL:g}pt}},",
        f"  edge/.style={{draw={_colour(look.EDGE)}, opacity={scene.edge_opacity}}},",
        f"  upper half/.style={{fill={_colour(look.ATTRIBUTE)}}},",
        f"  lower half/.style={{fill={_colour(look.OBJECT)}}},",
        "  tag/.style={align=center, inner sep=2pt, outer sep=2pt, rounded corners=2pt,",
        f"    fill opacity=0.9, text opacity=1, font={font}}},",
    ]
    for style in (look.ATTRIBUTES, look.OBJECTS, look.SUPPORT):
        colours = f"fill={_colour(style.paper)}, text={_colour(style.ink)}"
        anchor = "south" if style is look.ATTRIBUTES else "north"
        lines.append(f"  {style.name}/.style={{tag, anchor={anchor}, {colours}}},")
    lines.append("]")
    for index, node in enumerate(scene.nodes):
        x, y = node.x / _PIXELS_PER_UNIT, node.y / _PIXELS_PER_UNIT
        lines.append(rf"\node[concept] (c{index}) at ({x:.2f}, {y:.2f}) {{}};")
    lines += (rf"\draw[edge] (c{lower}) -- (c{upper});" for lower, upper in scene.edges.tolist())
    for index, node in enumerate(scene.nodes):
        lines += _labels(node, f"c{index}", (look.RADIUS - look.STROKE / 2) * pixel)
    lines.append(r"\end{tikzpicture}%")
    return latex.document(lines, "tikz", (scene.width * pixel, scene.height * pixel))


def _labels(node: Node, name: str, radius: float) -> list[str]:
    lines = []
    for names, half, turn in (
        (node.label.attributes, "upper", 180),
        (node.label.objects, "lower", -180),
    ):
        if names:
            arc = f"++(0:{radius:.2f}pt) arc (0:{turn}:{radius:.2f}pt)"
            lines.append(rf"\path[{half} half] ({name}) {arc};")
    for tag in node.tags:
        side = "north" if tag.style is look.ATTRIBUTES else "south"
        text = r" \\ ".join(latex.text(line.strip()) or r"\strut" for line in tag.lines)
        lines.append(rf"\node[{tag.style.name}] at ({name}.{side}) {{{text}}};")
    return lines


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
