"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Source = Annotated[
    Path,
    typer.Argument(
        metavar="SOURCE",
        help="A context, rules, a taxonomy, a .logic program, a decision table or a classifier, "
        "told apart by its extension.",
    ),
]
BuildFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `build` wrote.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The text encoding of the input.")]
Scale = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[COLUMN=]SCALE",
        help="Read a many-valued table as a context, with a scale for all columns or for one: "
        "nominal, dichotomic, ordinal[:A,B,C], atleast[:A,B,C], interordinal[:A,B,C], bins:N, "
        "quantiles:N, edges:A,B,C, boolean, names or skip; or a .toml file of scales. "
        "May be repeated.",
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A workbook's sheet, or its number from 1, if several hold a table."
    ),
]
READING = {
    "encoding": Encoding,
    "scale": Scale,
    "sheet": Sheet,
    "pairs": Annotated[
        bool,
        typer.Option(
            "--pairs", help="The table has an object and one of its attributes in each row."
        ),
    ],
    "drop_non_horn": Annotated[
        bool,
        typer.Option("--drop-non-horn", help="Leave out DIMACS clauses that are not Horn clauses."),
    ],
    "part_of": Annotated[
        bool, typer.Option("--part-of", help="In an OBO file, follow part_of as well as is_a.")
    ],
    "first_match": Annotated[
        bool, typer.Option("--first-match", help="Read a table as a decision table.")
    ],
}
"""What a command's `**reading` stands for."""

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of all random choices.")]
Budget = Annotated[
    int | None,
    typer.Option(
        metavar="ROWS",
        min=1,
        help="The most rows of a context that is made from rules. [default: 5000]",
    ),
]
TimeLimit = Annotated[
    float, typer.Option(metavar="SECONDS", help="After this long, the verdict is unknown.")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Share the work among this many local processes. [default: 1]"),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Share the work on an existing Dask cluster, whose workers have hwnet and the tools.",
    ),
]
