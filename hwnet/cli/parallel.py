"""The options of commands whose work splits."""

from typing import Annotated

import typer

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
