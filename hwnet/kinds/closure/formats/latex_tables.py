"""Cross tables and implications for a paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis import latex
from hwnet.kinds.closure.definition.context import Context
from hwnet.tables.spreadsheet import listed

if TYPE_CHECKING:
    from hwnet.kinds.closure.analysis.implications import Implication

_MOST_OBJECTS, _MOST_ATTRIBUTES, _MOST_CHARACTERS = 500, 100, 200
_POINTS_PER_ROW, _POINTS_PER_COLUMN = 12.5, 22


def cross_table_bytes(context: Context) -> bytes:
    height, width = len(context.objects), len(context.attributes)
    longest = max(map(len, context.objects + context.attributes), default=0)
    if height > _MOST_OBJECTS or width > _MOST_ATTRIBUTES or longest > _MOST_CHARACTERS:
        raise LimitError(
            f"a table in LaTeX has at most {_MOST_OBJECTS} objects, {_MOST_ATTRIBUTES} attributes "
            f"and {_MOST_CHARACTERS} characters in a name; --reduce may make this one smaller"
        )
    header = (rf" & \rotatebox{{90}}{{{latex.text(name)}\,}}" for name in context.attributes)
    lines = [rf"\begin{{tabular}}{{|l||{'c|' * width}}}", r"\hline"]
    lines.append("".join(header) + r" \\ \hline\hline")
    for name, row in zip(context.objects, context.incidence, strict=True):
        cells = "".join(r" & $\times$" if cross else " &" for cross in row)
        lines.append(latex.text(name) + cells + r" \\ \hline")
    paper = (
        _points(context.objects) + _POINTS_PER_COLUMN * (width + 1),
        _points(context.attributes) + _POINTS_PER_ROW * (height + 2),
    )
    return latex.document([*lines, r"\end{tabular}%"], "graphicx", paper).encode()


def _points(names: Sequence[str]) -> float:
    """Room for the longest name, even if all its letters are wide or printed as numbers."""
    widths = (sum(10 if letter < "ſ" else 45 for letter in name) for name in names)
    return max(widths, default=0)


def implications_text(implications: Sequence["Implication"]) -> str:
    # With every width fixed, one run of LaTeX is enough.
    names = r">{\raggedright\arraybackslash}p{0.5\dimexpr\linewidth-11em-10\tabcolsep\relax}"
    numbers = r">{\raggedleft\arraybackslash}p{5em}"
    lines = [
        rf"\begin{{longtable}}{{{names}p{{1em}}{names}{numbers}{numbers}}}",
        r"\hline Premise & & Conclusion & Support & Confidence \\ \hline \endhead",
        r"\hline \endfoot",
    ]
    for premise, conclusion, support, confidence in implications:
        left, right = (latex.text(listed(side)) or r"$\emptyset$" for side in (premise, conclusion))
        # A rule with an exception must not be rounded up to one without.
        percent = "100" if confidence == 1 else f"{min(100 * confidence, 99.9):.1f}"
        lines.append(rf"{left} & $\to$ & {right} & {support} & {percent}\,\% \\")
    return latex.document([*lines, r"\end{longtable}"], "array,longtable")
