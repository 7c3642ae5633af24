import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import hwnet
from hwnet.base.names import counted
from hwnet.cli import options, queries
from hwnet.cli.display import notice, print_json
from hwnet.cli.options import argument, flag, option
from hwnet.kinds.reading import Reading

if TYPE_CHECKING:
    from hwnet.reasoning.results import Answers


def run(
    source: options.Source,
    inputs: Annotated[
        list[str] | None,
        argument(
            "[NAME=VALUE]...",
            "A bit or an attribute needs only its name. An input that is left out is 0.",
        ),
    ] = None,
    table: Annotated[
        Path | None, option("FILE", "Answer each row, a query or a step in time, as CSV.")
    ] = None,
    explain: Annotated[bool, flag("--explain", "Say why each output has its value.")] = False,
    vcd: Annotated[
        Path | None, option("FILE", "Save a program's trace for a waveform viewer.")
    ] = None,
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """Print a source's outputs for a query, and the rules that fire.

    \b
    Example:
      hwnet run examples/interlock.logic door_open pressure=310.5 --explain
      hwnet run examples/pumps.sllp --table examples/pumps.csv
    """
    from hwnet.reasoning.results import Answers

    answer = hwnet.run(source, inputs, table=table, explain=explain, vcd=vcd, **reading)
    if as_json:
        return print_json(answer.as_json())
    if isinstance(answer, Answers):
        return _print_table(answer)
    for name in answer.outputs:
        print(f"{queries.printable(name)} = {queries.shown(name, answer.outputs, answer.words)}")
    if answer.fired:
        print("Fired:", ", ".join(answer.fired))
    if answer.explanation:
        print("", *answer.explanation, sep="\n")
    return None


def _print_table(answers: "Answers") -> None:
    """An output's word stands in place of its number."""
    from hwnet.tables.spreadsheet import guarded, listed

    columns: list[tuple[str, list[str]]] = []
    for name, numbers in answers.trace.items():
        pairs = zip(numbers, answers.words.get(name) or [None] * len(numbers), strict=True)
        columns.append((name, [str(number) if word is None else word for number, word in pairs]))
    if any(answers.fired):
        columns.append(("fired", list(map(listed, answers.fired))))
    if answers.explanation is not None:
        columns.append(("explanation", list(map("\n".join, answers.explanation))))
    rows = zip(*([name, *cells] for name, cells in columns), strict=True)
    csv.writer(sys.stdout, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    for breach in answers.broken or ():
        notice(
            "the trace breaks the {kind} `{text}` of line {line} at step {step}".format_map(breach)
            + f" ({counted(breach['steps'], 'step')} in all)"
        )
