"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def argument(metavar: str, help: str) -> object:
    return typer.Argument(metavar=metavar, help=help)


def option(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help)


def output(metavar: str, help: str) -> object:
    return typer.Option("--out", "-o", metavar=metavar, help=help)


def flag(name: str, help: str) -> object:
    """With its name spelt out, it gets no `--no-` twin."""
    return typer.Option(name, help=help)


Source = Annotated[
    Path,
    argument(
        "SOURCE",
        "A context, rules, a taxonomy, a .logic program, a decision table or a classifier, "
        "told apart by its extension.",
    ),
]
BuildFolder = Annotated[Path, argument("DIR", "A folder that `build` wrote.")]
Encoding = Annotated[str, option("NAME", "The text encoding of the input.")]
Scale = Annotated[
    list[str] | None,
    option(
        "[COLUMN=]SCALE",
        "Read a many-valued table as a context, with a scale for all columns or for one: "
        "nominal, dichotomic, ordinal[:A,B,C], atleast[:A,B,C], interordinal[:A,B,C], bins:N, "
        "quantiles:N, edges:A,B,C, boolean, names or skip; or a .toml file of scales. "
        "May be repeated.",
    ),
]
Sheet = Annotated[
    str | None, option("NAME", "A workbook's sheet, or its number from 1, if several hold a table.")
]
READING = {
    "encoding": Encoding,
    "scale": Scale,
    "sheet": Sheet,
    "pairs": Annotated[
        bool, flag("--pairs", "The table has an object and one of its attributes in each row.")
    ],
    "drop_non_horn": Annotated[
        bool, flag("--drop-non-horn", "Leave out DIMACS clauses that are not Horn clauses.")
    ],
    "part_of": Annotated[
        bool, flag("--part-of", "In an OBO file, follow part_of as well as is_a.")
    ],
    "first_match": Annotated[bool, flag("--first-match", "Read a table as a decision table.")],
}
"""What a command's `**reading` stands for."""

Json = Annotated[bool, flag("--json", "Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of all random choices.")]
Budget = Annotated[
    int | None,
    typer.Option(
        metavar="ROWS",
        min=1,
        help="The most rows of a context that is made from rules. [default: 5000]",
    ),
]
TimeLimit = Annotated[float, option("SECONDS", "After this long, the verdict is unknown.")]
Jobs = Annotated[
    int | None, option("N", "Share the work among this many local processes. [default: 1]")
]
Scheduler = Annotated[
    str | None,
    option(
        "ADDRESS",
        "Share the work on an existing Dask cluster, whose workers have hwnet and the tools.",
    ),
]
