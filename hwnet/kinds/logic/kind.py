"""Programs and decision tables as kinds of source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.base.text import read_normalised
from hwnet.kinds.kind import Compilation, Kind, Options, Writer
from hwnet.kinds.logic.definition.function import FIRED, LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.formats import decision_table
from hwnet.kinds.reading import Reading
from hwnet.tables.records import format_of

if TYPE_CHECKING:
    from hwnet.bundle.manifest import Manifest
    from hwnet.netlist.netlist import Netlist
    from hwnet.page.part import Part
    from hwnet.reasoning.subject import Subject
    from hwnet.verification.proof.limits import Deadline
    from hwnet.verification.specification import Specification

_Source = TypeVar("_Source", bound=LogicFunction)


class _FunctionKind(Kind[_Source]):
    extras = (FIRED,)

    def counts(self, source: _Source) -> Mapping[str, int]:
        return {"rules": len(source.rule_names), "inputs": len(source.inputs)}

    def facts(self, source: _Source) -> Mapping[str, object]:
        from hwnet.kinds.logic.description import legends, scales

        words = {name: list(legend) for name, legend in legends(source).items()}
        scaled = {name: scale._asdict() for name, scale in scales(source).items()}
        # A table lists its words even if it has none.
        listed = words if words or isinstance(source, DecisionTable) else None
        return {"rules": source.rule_names, "words": listed, "scaled": scaled or None}


class ProgramKind(_FunctionKind[Logic]):
    name, noun, source_type, suffixes = "logic", "a program", Logic, (".logic",)
    writers: Mapping[str, Writer[Logic]] = {".logic": lambda program: program.text.encode()}
    run_flags = ()

    def read(self, path: PathLike, reading: Reading) -> Logic:
        from hwnet.kinds.logic.formats.program import parse_program

        return parse_program(read_normalised(path, reading["encoding"]), path)

    def restored(self, path: PathLike) -> Logic:
        from hwnet.kinds.logic.formats.program import parse_stored_program

        return parse_stored_program(read_normalised(path, "utf-8"), path)

    def is_clocked(self, source: Logic) -> bool:
        return source.clocked

    def admit(self, source: Logic, origin: PathLike | None, deadline: Deadline) -> None:
        if source.outputs:
            from hwnet.kinds.logic.reasoning.admission import admit_program

            admit_program(source, origin, deadline)

    def compile(self, source: Logic, options: Options) -> Compilation:
        from hwnet.kinds.logic.frontend.program import program_network

        taken = {STATE, NEXT_STATE}.intersection(v.name for v in source.inputs + source.outputs)
        if source.clocked and taken:
            raise InputError(
                f"a clocked program's ONNX file has its own {min(taken)!r}; choose another name"
            )
        if not source.outputs:
            raise InputError("there is nothing to build without an output, as in `output valve`")
        return Compilation(program_network(source, _wants_fired(source, options)))

    def specification(self, source: Logic, extras: Sequence[str]) -> Specification:
        from hwnet.kinds.logic.checks.clocked import ClockedSpecification
        from hwnet.kinds.logic.checks.specification import ProgramSpecification

        if source.clocked:
            return ClockedSpecification(source, FIRED in extras)
        return ProgramSpecification(source, FIRED in extras)

    def subject(self, source: Logic) -> Subject:
        from hwnet.kinds.logic.subject import ProgramSubject

        return ProgramSubject(source)

    def describe(self, source: Logic, manifest: Manifest) -> Description:
        from hwnet.kinds.logic.description import describe_program

        return describe_program(source, manifest)

    def page(self, source: Logic, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.kinds.logic.page import program_part

        return program_part(source)


class TableKind(_FunctionKind[DecisionTable]):
    name, noun, source_type = "table", "a decision table", DecisionTable
    suffixes = decision_table.SUFFIXES
    writers: Mapping[str, Writer[DecisionTable]] = {".csv": lambda table: table.text.encode()}
    run_flags = ("--first-match",)

    def claims(self, suffix: str, reading: Reading) -> bool:
        return reading["first_match"]

    def read(self, path: PathLike, reading: Reading) -> DecisionTable:
        if reading["scale"] or reading["pairs"] or format_of(path) not in self.suffixes:
            raise InputError(
                f"--first-match reads a decision table ({', '.join(self.suffixes)}), "
                "without --scale or --pairs"
            )
        return decision_table.read_decision_table(path, reading["encoding"], reading["sheet"])

    def restored(self, path: PathLike) -> DecisionTable:
        return decision_table.parse_stored_table(read_normalised(path, "utf-8"), path)

    def admit(self, source: DecisionTable, origin: PathLike | None, deadline: Deadline) -> None:
        from hwnet.kinds.logic.reasoning.admission import admit_table

        admit_table(source, origin, deadline)

    def compile(self, source: DecisionTable, options: Options) -> Compilation:
        from hwnet.kinds.logic.frontend.table import table_network

        return Compilation(table_network(source, _wants_fired(source, options)))

    def specification(self, source: DecisionTable, extras: Sequence[str]) -> Specification:
        from hwnet.kinds.logic.checks.specification import TableSpecification

        return TableSpecification(source, FIRED in extras)

    def subject(self, source: DecisionTable) -> Subject:
        from hwnet.kinds.logic.subject import TableSubject

        return TableSubject(source)

    def describe(self, source: DecisionTable, manifest: Manifest) -> Description:
        from hwnet.kinds.logic.description import describe_table

        return describe_table(source, manifest)

    def page(self, source: DecisionTable, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.kinds.logic.page import table_part

        return table_part(source)


def _wants_fired(source: LogicFunction, options: Options) -> bool:
    if FIRED in options.extras and any(v.name == FIRED for v in source.inputs + source.outputs):
        raise InputError(f"--fired adds an output {FIRED!r}, but the source uses that name")
    return FIRED in options.extras
