"""The line diagram as PDF, with its font embedded."""

import io
import warnings
from typing import TYPE_CHECKING

from hwnet.base.errors import warn
from hwnet.base.text import FONT_SIZE
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram import scene as look
from hwnet.kinds.closure.analysis.diagram.scene import Node, scene_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS_PER_PIXEL = 0.75
_MOST_POINTS = 14_000
"""Readers of PDF show no page above 200 inches, so a larger picture is scaled down."""
_FONT_SHARE = 0.92
"""matplotlib's own font, DejaVu Sans, runs wider than the scene allows for."""


def pdf(lattice: ConceptOrder) -> bytes:
    import matplotlib.style
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    scene = scene_of(lattice)
    pixel = min(_POINTS_PER_PIXEL, _MOST_POINTS / max(scene.width, scene.height))
    content = io.BytesIO()
    # Names are no mathematics, and publishers refuse fonts of type 3.
    settings = {"text.parse_math": False, "pdf.fonttype": 42}
    with (
        matplotlib.style.context(["default", settings]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = Figure(figsize=(scene.width * pixel / 72, scene.height * pixel / 72))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, scene.width), ylim=(scene.height, 0))
        axes.set_axis_off()
        ends = [[(lower.x, lower.y), (upper.x, upper.y)] for lower, upper in scene.lines()]
        edges = LineCollection(ends, colors=look.EDGE, alpha=scene.edge_opacity, zorder=0)
        edges.set_linewidth(look.STROKE * pixel)
        axes.add_collection(edges, autolim=False)
        for node in scene.nodes:
            _paint(axes, node, pixel)
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    if any("missing from" in str(warning.message) for warning in caught):
        warn("the PDF's font lacks some letters of the names; .svg shows them all")
    return content.getvalue()


def _paint(axes: "Axes", node: Node, pixel: float) -> None:
    from matplotlib.patches import Circle, FancyBboxPatch, Patch, Wedge

    centre = node.x, node.y
    shapes: list[Patch] = [Circle(centre, look.RADIUS, facecolor="white")]
    if node.label.attributes:
        shapes.append(Wedge(centre, look.RADIUS, 180, 360, facecolor=look.ATTRIBUTE))
    if node.label.objects:
        shapes.append(Wedge(centre, look.RADIUS, 0, 180, facecolor=look.OBJECT))
    outline = {"fill": False, "edgecolor": look.INK, "linewidth": look.STROKE * pixel}
    shapes.append(Circle(centre, look.RADIUS, **outline))
    for tag in node.tags:
        corner = node.x - tag.width / 2, node.y + tag.top
        box = FancyBboxPatch(corner, tag.width, tag.height, "round,pad=0,rounding_size=4")
        box.set(facecolor=tag.style.paper, alpha=0.9, linewidth=0)
        shapes.append(box)
        for y, line in tag.baselines():
            size = FONT_SIZE * _FONT_SHARE * pixel
            axes.text(node.x, node.y + y, line, color=tag.style.ink, size=size, ha="center")
    for shape in shapes:
        axes.add_artist(shape)
