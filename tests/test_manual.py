"""The manual's examples, run as a reader would run them, and its links."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import pytest

from tests.support.tools import program

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(kind, text) for kind, text in found if kind in ("console", "pycon")]


def name(page):
    return str(page.relative_to(ROOT))


def output_of(command, cli, in_shell):
    """A new process spends seconds on its imports, so a plain `hwnet` command runs in this one."""
    plain = re.fullmatch(r"""hwnet ([\w ./,:="'-]*?)( \|\| echo "exit \$\?")?""", command)
    if in_shell or not plain:
        ran = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        status, out, err = ran.returncode, ran.stdout, ran.stderr
    else:
        status, out, err = astuple(cli(*shlex.split(plain[1])))
        if status and plain[2]:
            return f"{out}exit {status}\n"
    assert status == 0, (command, err)
    return out


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_the_examples_work_as_written(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    scope = {}
    for kind, text in blocks(page):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, scope, name(page), None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            scope = test.globs
        else:
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, wanted = step.partition("\n")
                if command.startswith("pdflatex"):
                    program("pdflatex")
                out = output_of(command, cli, in_shell=page == README)
                assert doctest.OutputChecker().check_output(wanted, out, FLAGS), out


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_links_every_guide_and_reference_page():
    linked = set(re.findall(r"\]\((docs/[^)#]*)", README.read_text("utf-8")))
    assert {name(page) for page in PAGES[1:] if page.parent.name != "benchmarks"} <= linked
