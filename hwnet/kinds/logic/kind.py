"""Programs and decision tables as kinds of source."""

from collections.abc import Mapping, Sequence

from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.text import read_normalised
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.kind import Compilation, Kind, Options
from hwnet.kinds.logic.checks.specification import ProgramSpecification, TableSpecification
from hwnet.kinds.logic.definition.function import FIRED, LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.description import describe_program, describe_table
from hwnet.kinds.logic.formats.decision_table import parse_stored_table
from hwnet.kinds.logic.frontend.program import program_network
from hwnet.kinds.logic.frontend.table import table_network
from hwnet.kinds.logic.page import program_part, table_part
from hwnet.kinds.logic.reasoning.admission import admit_program, admit_table
from hwnet.kinds.logic.subject import ProgramSubject, TableSubject
from hwnet.netlist.netlist import Netlist
from hwnet.page.part import Part
from hwnet.reasoning.subject import Subject
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.specification import Specification


class ProgramKind(Kind):
    name, noun, source_type = "logic", "a program", Logic
    extras = (FIRED,)
    run_flags = ()

    def admit(self, source: Logic, origin: PathLike | None, deadline: Deadline) -> None:
        if source.outputs:
            admit_program(source, origin, deadline)

    def compile(self, source: Logic, options: Options) -> Compilation:
        if not source.outputs:
            raise InputError("there is nothing to build without an output, as in `output valve`")
        return Compilation(program_network(source, _wants_fired(source, options)))

    def facts(self, source: Logic) -> Mapping[str, object]:
        return {"rules": source.rule_names}

    def specification(self, source: Logic, extras: Sequence[str]) -> Specification:
        return ProgramSpecification(source, FIRED in extras)

    def stored(self, source: Logic) -> tuple[str, bytes]:
        return ".logic", source.text.encode()

    def subject(self, source: Logic) -> Subject:
        return ProgramSubject(source)

    def read(self, path: PathLike, encoding: str = "utf-8") -> object:
        from hwnet.kinds.logic.formats.program import (
            parse_stored_program,  # only programs need lark
        )

        return parse_stored_program(read_normalised(path, encoding), path)

    def describe(self, source: Logic, manifest: Manifest) -> Description:
        return describe_program(source, manifest)

    def page(self, source: Logic, netlist: Netlist, manifest: Manifest) -> Part:
        return program_part(source)


class TableKind(Kind):
    name, noun, source_type = "table", "a decision table", DecisionTable
    extras = (FIRED,)
    run_flags = ("--first-match",)

    def admit(self, source: DecisionTable, origin: PathLike | None, deadline: Deadline) -> None:
        admit_table(source, origin, deadline)

    def compile(self, source: DecisionTable, options: Options) -> Compilation:
        return Compilation(table_network(source, _wants_fired(source, options)))

    def facts(self, source: DecisionTable) -> Mapping[str, object]:
        words = {result.name: list(result.words) for result in source.results if result.words}
        return {"rules": source.rule_names, "words": words}

    def specification(self, source: DecisionTable, extras: Sequence[str]) -> Specification:
        return TableSpecification(source, FIRED in extras)

    def stored(self, source: DecisionTable) -> tuple[str, bytes]:
        return ".csv", source.text.encode()

    def subject(self, source: DecisionTable) -> Subject:
        return TableSubject(source)

    def read(self, path: PathLike, encoding: str = "utf-8") -> object:
        return parse_stored_table(read_normalised(path, encoding), path)

    def describe(self, source: DecisionTable, manifest: Manifest) -> Description:
        return describe_table(source, manifest)

    def page(self, source: DecisionTable, netlist: Netlist, manifest: Manifest) -> Part:
        return table_part(source)


def _wants_fired(source: LogicFunction, options: Options) -> bool:
    if FIRED in options.extras and any(v.name == FIRED for v in source.inputs + source.outputs):
        raise InputError(f"--fired adds an output {FIRED!r}, but the source uses that name")
    return FIRED in options.extras
