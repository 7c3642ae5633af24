"""Hasse diagrams with reduced labels: as pictures, and as text for other programs."""

from collections.abc import Callable

from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.diagram.as_pdf import pdf
from hwnet.kinds.closure.analysis.diagram.as_svg import svg
from hwnet.kinds.closure.analysis.diagram.as_tikz import tikz
from hwnet.kinds.closure.analysis.diagram.listings import dot, json_text

__all__ = ["PICTURES", "WRITERS", "dot", "json_text", "pdf", "svg", "tikz"]

Writer = Callable[[ConceptOrder], str | bytes]

PICTURES: dict[str, Writer] = {".svg": svg, ".pdf": pdf, ".tex": tikz}
WRITERS: dict[str, Writer] = {**PICTURES, ".dot": dot, ".json": json_text}
