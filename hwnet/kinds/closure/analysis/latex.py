"""Names as LaTeX text, and files that compile by themselves and can also go into a paper."""

import re
import unicodedata
from collections.abc import Sequence

from hwnet.base.errors import warn

_COMMANDS = {
    **{character: f"\\{character}" for character in "#%&_{}"},
    "$": r"\textup{\char36}",  # \$ would call for a bitmap font
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    # Braces keep these from being read as an option, or from joining their neighbours.
    **{character: f"{{{character}}}" for character in "[]*"},
    "-": "-{}",
    "'": "'{}",
    ",": ",{}",
}
_MATHEMATICS = {
    **{character: character for character in "<>|"},
    **dict(
        zip(
            "≤≥≠≈→←∞−",
            [r"\leq", r"\geq", r"\neq", r"\approx", r"\to", r"\gets", r"\infty", r"-"],
            strict=True,
        )
    ),
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].title().replace("Lamda", "Lambda")
        for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"
    },
}
_SPELLINGS = _COMMANDS | {sign: f"${{{command}}}$" for sign, command in _MATHEMATICS.items()}
# What pdflatex prints without a further package: most of Latin-1 and Latin Extended-A.
_PRINTABLE = re.compile("(?![«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[ -~¡-¬®-ž–—‘’“”…€]")
_OTHER = r"\hwnetletter"


def text(name: str) -> str:
    r"""The name, so that LaTeX prints it and runs none of it.

    >>> print(text(r"50% of \x, é≤3"))
    50\% of \textbackslash{}x, é${\leq}$3
    """
    name = unicodedata.normalize("NFC", name).replace("<=", "≤").replace(">=", "≥")
    # Only a doubled mark would become a ligature.
    return re.sub(r"(?<=[-',]){}(?![-',])", "", "".join(map(_character, name)))


def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if _PRINTABLE.match(character):
        return character
    return f"{_OTHER}{{{ord(character):04X}}}{{{character}}}" if character.isprintable() else " "


def document(body: Sequence[str], packages: str, paper: tuple[float, float] | None = None) -> str:
    """`paper` is the width and height that the body needs, in points; by default it flows on A4."""
    if any(_OTHER in line for line in body):
        warn(
            "pdflatex will print some letters of the names as their numbers, such as [U+732B]; "
            "use LuaLaTeX or XeLaTeX with a font that has them"
        )
        letter = r"\ifdefined\Umathcode#2\else{[U+#1]}\fi"
        body = [rf"\providecommand{_OTHER}[2]{{{letter}}}%", *body]
    page = "a4paper,margin=2cm"
    if paper:
        page = f"papersize={{{paper[0] + 14:.0f}pt,{paper[1] + 14:.0f}pt}},margin=5pt"
    # LaTeX makes \@nodocument harmless once a document has begun.
    return "\n".join(
        [
            rf"% Compile this file as it is, or \input it after \usepackage{{{packages}}}.",
            r"\expandafter\ifx\csname @nodocument\endcsname\relax",
            r"  \def\hwnetend{}%",
            r"\else",
            r"  \documentclass{article}",
            rf"  \usepackage{{{packages}}}",
            rf"  \usepackage[{page}]{{geometry}}",
            r"  \pagestyle{empty}",
            r"  \setlength{\parindent}{0pt}",
            r"  \def\hwnetend{\end{document}}",
            r"  \begin{document}",
            r"\fi",
            *body,
            "\\hwnetend\n",
        ]
    )
