"""The Verilog as slang reads it: its ports, and whatever simulation and synthesis may read apart.

The prover sees the file through Yosys, as synthesis does. Its verdict holds for simulation too only
within a subset of the language, and a `Doubt` is the first place outside it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain

import pyslang
from pyslang import ast, syntax

from hwnet.base.ports import Port
from hwnet.verification.declared_ports import first_wrong_port
from hwnet.verification.reading import drivers, procedures, subset
from hwnet.verification.reading.doubt import Doubt
from hwnet.verification.verdict import Counterexample

_DIRECTIONS = {ast.ArgumentDirection.In: "input", ast.ArgumentDirection.Out: "output"}
_SERIOUS_WARNINGS = {"index-oob", "range-oob", "range-width-oob", "implicit-net", "dup-import"}


class Reading:
    def __init__(self, verilog: Mapping[str, bytes], top: str) -> None:
        self._verilog = verilog
        self._texts = {name: text.decode("latin-1") for name, text in verilog.items()}
        self._sources = pyslang.SourceManager()
        self._sources.setDisableLocalIncludes(True)
        buffers = [self._sources.assignText(name, text) for name, text in self._texts.items()]
        self._tree = syntax.SyntaxTree.fromBuffers(buffers, self._sources)
        self._options = options = ast.CompilationOptions()
        options.topModules = {top}
        options.flags = ast.CompilationFlags.AllowUseBeforeDeclare
        options.defaultTimeScale = pyslang.TimeScale.fromString("1ns/1ps")
        self._compilation = ast.Compilation(pyslang.Bag([options]))
        self._compilation.addSyntaxTree(self._tree)
        self._top = top  # slang keeps only a view of the name
        self._root = self._compilation.getRoot()

    def wrong_port(self, expected: Iterable[Port]) -> Counterexample | None:
        """A counterexample. A file that does not parse has none, and other tools say why."""
        if not self._root.topInstances or any(found.isError() for found in self._tree.diagnostics):
            return None
        declared = {
            port.name: (_DIRECTIONS.get(port.direction, "inout"), port.type.bitWidth)
            for port in self._root.topInstances[0].body.portList
            if port.kind == ast.SymbolKind.Port
        }
        return first_wrong_port(declared, expected)

    def doubt(self) -> str | None:
        """The first one, with its file and line."""
        for name, text in self._texts.items():
            if found := re.search(r"\r(?!\n)|\0", text):
                line = text.count("\n", 0, found.start()) + 1
                return f"{name}:{line}: tools differ on whether {found[0]!r} ends a line"
        return self._told(
            chain(
                self._errors(self._tree.diagnostics),
                subset.doubts(self._tree, self._texts.values()),
                self._errors_of_meaning(),
                self._procedures.doubts,
                drivers.doubts(self._compilation),
            )
        )

    def state(self) -> str | None:
        """The first place at which a core without a clock may remember something."""
        if any(self._errors(self._tree.diagnostics)):
            return None
        return self._told(chain(self._procedures.clocked, self._procedures.memories))

    def for_yosys(self, seconds: float) -> Mapping[str, bytes]:
        return self._verilog

    @property
    def assumptions(self) -> list[str]:
        return []

    @property
    def is_plain(self) -> bool:
        """Whether it has only what hwnet writes: one module, with a first value for all state."""
        return self._procedures.is_plain

    @cached_property
    def _procedures(self) -> procedures.Survey:
        return procedures.Survey(self._root)

    def _errors_of_meaning(self) -> Iterator[Doubt]:
        yield from self._errors(self._compilation.getAllDiagnostics())

    def _errors(self, diagnostics: Iterable[pyslang.Diagnostic]) -> Iterator[Doubt]:
        engine = pyslang.DiagnosticEngine(self._sources)
        for found in diagnostics:
            if found.isError() or engine.getOptionName(found.code) in _SERIOUS_WARNINGS:
                yield Doubt(found.location, engine.formatMessage(found))

    def _told(self, doubts: Iterable[Doubt]) -> str | None:
        for location, cause in doubts:
            place = self._sources.getFullyExpandedLoc(location)
            line = self._sources.getLineNumber(place)
            return f"{self._sources.getFileName(place)}:{line}: {cause}" if line else cause
        return None
