"""What is written for a paper, compiled by pdflatex and read back from the PDF."""

import re
import subprocess

import numpy as np
import pytest
from pypdf import PdfReader

import hwnet
from hwnet.base.errors import HwnetWarning
from hwnet.kinds.closure.definition.context import Context
from tests.support.tools import program

NAMES = [
    r"\input{nowhere}", "}% #1", "a&b", "[1cm]", "*", "x--y", "^^5cend", "kg<=4", "α|β", "Größe",
    "two\nlines", "", '"q"', "a_b~", "猫", "$\\frac",
]  # fmt: skip
PRINTED = [r"\input{nowhere}", "}%#1", "a&b", "[1cm]", "x--y", "kg≤4", "α|β", "twolines"]
CONTEXT = Context(np.eye(len(NAMES)), NAMES, NAMES)


def pages(path):
    return [re.sub(r"\s", "", page.extract_text()) for page in PdfReader(path).pages]


def compiled(path):
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.search(
        "Overfull|Missing character", path.with_suffix(".log").read_text("latin-1")
    )
    return pages(path.with_suffix(".pdf"))


@pytest.fixture
def written(tmp_path):
    with pytest.warns(HwnetWarning, match="LuaLaTeX"):
        hwnet.concept_lattice(CONTEXT).save(tmp_path / "diagram.tex")
        hwnet.write(CONTEXT, tmp_path / "table.tex")
        hwnet.implications(CONTEXT, tmp_path / "rules.tex", min_support=1, min_confidence=0)
    return tmp_path


@pytest.mark.parametrize(("name", "times"), [("diagram", 2), ("table", 2), ("rules", 1)])
def test_each_file_is_one_page_on_which_names_stay_text(written, name, times):
    (page,) = compiled(written / f"{name}.tex")
    for text in [*PRINTED[: -1 if name == "rules" else None], "[U+732B]"]:
        assert page.count(text) == times, text


def test_the_files_go_into_a_paper(written):
    (written / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{tikz,array,longtable}\begin{document}"
        r"\noindent\resizebox{\linewidth}{!}{\input{diagram}}\par"
        r"\noindent\resizebox{\linewidth}{!}{\input{table}}\par"
        r"\input{rules} The end.\end{document}"
    )
    text = "".join(compiled(written / "paper.tex"))
    assert text.count("[1cm]") == 5
    assert "Theend." in text


def test_tikz_has_the_edges_of_the_lattice(tmp_path, examples):
    lattice = hwnet.concept_lattice(hwnet.read(examples / "shapes.cxt"))
    lattice.save(tmp_path / "a.tex")
    text = (tmp_path / "a.tex").read_text()
    edges = [list(map(int, ends)) for ends in re.findall(r"\(c(\d+)\) -- \(c(\d+)\)", text)]
    depths = list(map(float, re.findall(r"\\node\[concept\].*, ([\d.]+)\)", text)))
    assert edges == lattice.edges.tolist()
    assert all(depths[lower] > depths[upper] for lower, upper in edges)


def test_a_pdf_needs_no_latex(tmp_path):
    with pytest.warns(HwnetWarning, match="font lacks some letters"):
        hwnet.concept_lattice(CONTEXT).save(tmp_path / "a.pdf")
    (page,) = pages(tmp_path / "a.pdf")
    for name in [r"\input{nowhere}", "$\\frac", "Größe", "kg<=4"]:
        assert page.count(name) == 2
