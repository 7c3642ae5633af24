"""What must hold of a program or a table before a core is made of it."""

from hwnet.base.errors import InputError, MismatchError, ToolError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import located
from hwnet.base.variable import spell
from hwnet.kinds.logic.definition.conditions import names_in
from hwnet.kinds.logic.definition.function import LogicFunction, unread_input_warnings
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.definition.table import DecisionTable, heading_of
from hwnet.kinds.logic.reasoning.program_check import Examination
from hwnet.kinds.logic.reasoning.table_check import uncovered_input
from hwnet.kinds.logic.reasoning.trace_check import TraceExamination
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline, Inconclusive


def admit_program(program: Logic, origin: PathLike | None, deadline: Deadline) -> None:
    with located(origin):
        examination = (TraceExamination if program.has_time else Examination)(program, deadline)
    for claim in program.properties:
        subject = f"{_place(origin, claim.line)}: `{claim.note[1]}`"
        try:
            breach = _breach(examination, claim)
        except (TimeLimitError, Inconclusive) as error:
            raise ToolError(f"{subject} is undecided, so nothing is built: {error}") from None
        if breach:
            raise MismatchError(f"{subject} is refuted, so nothing is built; {breach}")
    _name_unread_inputs(program, origin)


def _breach(examination: Examination | TraceExamination, claim: Statement) -> str | None:
    if isinstance(examination, TraceExamination):
        if (found := examination.breach(claim, shortest=False)) is None:
            return None
        return f"it fails at step {found.steps - 1:,} of a trace, and `hwnet check` shows one"
    if (query := examination.breach(claim)) is None:
        return None
    read = examination.program.needed_for(names_in(claim.condition))
    shown = {name: value for name, value in query.items() if value or name in read}
    return f"the counterexample is {examination.program.spelt(shown or query)}"


def admit_table(table: DecisionTable, origin: PathLike | None, deadline: Deadline) -> None:
    faults = []
    if table.undeclared:
        headings = " and ".join(f"`{heading_of(result)}`" for result in table.undeclared)
        faults.append(
            "a core needs the code of each word, or a changed row would renumber them; to keep "
            f"the present numbers, write the heading {headings}"
        )
    result = next((result for result in table.results if result.words and result.words[0]), None)
    if result and (gap := uncovered_input(table, deadline)) is not None:
        faults.append(
            f"the table does not cover {table.spelt(gap)}, where {spell(result.name)} would be 0, "
            f"the code of {result.words[0]!r}; end it with a row of `*`, or give no word the code 0"
        )
    if faults:
        raise InputError(". Also, ".join(faults), origin, table.inputs[0].line)
    _name_unread_inputs(table, origin)


def _name_unread_inputs(source: LogicFunction, origin: PathLike | None) -> None:
    for warning in unread_input_warnings(source):
        warn(f"{_place(origin, warning['line'])}: {warning['message']}")


def _place(origin: PathLike | None, line: int) -> str:
    return f"{origin}:{line}" if origin else f"line {line}"
