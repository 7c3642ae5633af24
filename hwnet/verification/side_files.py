"""Judging the files that go with a core: its constants, test bench, data sheet and the like."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from hwnet.base.files import read_bytes
from hwnet.bundle.vectors import layout_of, queries_in, vectors_text
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.inspection import Inspection
from hwnet.verification.load_port import first_image, loaded_answer
from hwnet.verification.plan import Findings
from hwnet.verification.verdict import Check, Counterexample

AGREED = Findings([], None)

_LONGEST_SHOWN = 200
_SECONDS_FOR_THE_BENCH = 3600
_MOST_WORDS_READ = 10**6


class Syntax(NamedTuple):
    """Regular expressions. Strings are matched first, so that no comment starts inside one."""

    comment: str
    essence: str
    """What every release writes alike for one source, such as the definitions of constants."""

    def code(self, text: str) -> list[str]:
        pattern = f"({_QUOTED})|{self.comment}"
        bare = re.sub(pattern, lambda found: found[1] or "", text)
        return [" ".join(line.split()) for line in bare.splitlines() if line.strip()]

    def essentials(self, text: str) -> list[str]:
        return [found[0] for line in self.code(text) if (found := re.match(self.essence, line))]


_SLASHES, _NOTHING = r"//.*|/\*(?s:.*?)\*/", "(?!)"
_QUOTED = r'"(?:\\.|[^"\\\n])*"'
SYNTAX = {
    ".c": Syntax(_SLASHES, _NOTHING),
    ".h": Syntax(_SLASHES, r"# ?(define|undef) .*"),
    ".vh": Syntax(_SLASHES, ".*"),
    ".vhd": Syntax("--.*", ".*"),
    ".v": Syntax(_SLASHES, r"localparam (X|MARK) .*"),
    ".sdc": Syntax(r"(?m:^\s*#.*)", ".*"),
    ".core": Syntax(r"(?m:^\s*#.*)", "(name|toplevel): .*"),
    ".md": Syntax(_NOTHING, rf"(\S+ [us]\d+|\d+) {_QUOTED}"),
}


def mismatch(role: str, file: str, check: str, expected: str, got: str) -> Findings:
    counterexample: Counterexample = {"target": role, "file": file, "check": check}
    counterexample |= {"expected": expected[:_LONGEST_SHOWN], "got": got[:_LONGEST_SHOWN]}
    return Findings([Check(role, check, 0, 1)], counterexample)


def compare_text(role: str, name: str, fresh: str, inspection: Inspection) -> Findings:
    """`fresh` is what the source gives today. An edit may change only comments and spacing."""
    folder, syntax = inspection.folder, SYNTAX[name[name.rindex(".") :]]
    text = _text(inspection, name)
    if name.endswith(".md") and not folder.manifest.written:
        return _compare_names(role, name, fresh, text)
    form = syntax.code if name in folder.edited else syntax.essentials
    return _compare_lines(role, name, form(fresh), form(text))


def is_as_written(role: str, inspection: Inspection) -> Iterator[Findings]:
    """For a file in which a test could miss an edit, and which nobody edits by hand."""
    for name in inspection.folder.manifest.names_for(role):
        if name in inspection.folder.edited:
            yield mismatch(role, name, "is as the build wrote it", "no edit", "an edit")
    yield AGREED


def check_image(inspection: Inspection) -> Iterator[Findings]:
    words, plan = first_image(inspection.folder), inspection.plan
    queries = plan.queries[: max(1, _MOST_WORDS_READ // len(words))]
    width = inspection.folder.manifest.input_width
    yield quietly(plan.judge("image", queries, [loaded_answer(words, width, x) for x in queries]))


def quietly(findings: Findings) -> Findings:
    """A report's checks are those of the core and its models, and those that failed."""
    return findings if findings.counterexample else AGREED


def vector_lines(inspection: Inspection) -> list[str]:
    (name,) = inspection.folder.manifest.names_for("vectors") or [""]
    is_there = (inspection.folder.path / name).is_file()
    return SYNTAX[".v"].code(_text(inspection, name)) if is_there else []


def check_vectors(inspection: Inspection) -> Iterator[Findings]:
    folder, lines = inspection.folder, vector_lines(inspection)
    name, layout = folder.file("vectors").name, layout_of(folder.manifest.inner)
    try:
        queries = queries_in(lines, layout)
    except ValueError as error:
        yield mismatch("vectors", name, "holds vectors", "hexadecimal digits", str(error))
        return
    fresh = vectors_text(queries, inspection.specification.answers(queries), layout)
    yield _compare_lines("vectors", name, SYNTAX[".v"].code(fresh), lines)


def check_testbench(inspection: Inspection) -> Iterator[Findings]:
    """With one expected bit flipped it must pass all other vectors, and fail that one."""
    folder, lines = inspection.folder, vector_lines(inspection)
    if inspection.simulator.name != "icarus" or not lines:
        return
    bench = folder.contents("testbench")
    planted = [*lines[:-1], f"{lines[-1][:-1]}{int(lines[-1][-1], 16) ^ 1:x}"]
    files = folder.verilog | bench
    with scratch_folder() as scratch:
        command = [programs.IVERILOG.require(), "-g2012", "-o", "tb.vvp"]
        command += ["-s", f"{folder.manifest.top}_tb", *write_sources(files, scratch)]
        programs.run(command, seconds=_SECONDS_FOR_THE_BENCH, folder=scratch)
        (scratch / "planted.hex").write_text("\n".join([*planted, ""]))
        command = [programs.VVP.require(), "-n", "tb.vvp", "+vectors=planted.hex"]
        said = programs.run(command, seconds=_SECONDS_FOR_THE_BENCH, folder=scratch, check=False)
    expected, got = f"FAIL: 1 of {len(lines)} vectors", re.search("(FAIL|PASS).*|$", said)
    assert got
    if got[0] == expected:
        yield AGREED
    else:
        check = "passes the core, and fails one planted vector"
        yield mismatch("testbench", next(iter(bench)), check, expected, got[0] or "no verdict")


def _text(inspection: Inspection, name: str) -> str:
    return read_bytes(inspection.folder.path / name).decode("utf-8-sig", errors="replace")


def _compare_names(role: str, name: str, fresh: str, text: str) -> Findings:
    """Releases lay a data sheet out differently, but all list the names in the same order."""
    in_order = iter(re.findall(_QUOTED, fresh))
    for quoted in re.findall(_QUOTED, text):
        if quoted not in in_order:
            return mismatch(role, name, "lists the source's names in order", "another", quoted)
    return AGREED


def _compare_lines(role: str, name: str, expected: Sequence[str], got: Sequence[str]) -> Findings:
    for right, found in zip_longest(expected, got, fillvalue="no such line"):
        if right != found:
            return mismatch(role, name, "says what the source gives", right, found)
    return AGREED
