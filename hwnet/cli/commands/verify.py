from pathlib import Path
from typing import Annotated

import typer

import hwnet
from hwnet.base.errors import ToolError
from hwnet.cli import options, parallel, queries, verdicts
from hwnet.cli.display import print_json


def verify(
    folder: options.BuildFolder,
    simulator: Annotated[
        str,
        typer.Option(
            metavar="icarus|verilator", help="Verilator starts slowly, but runs far faster."
        ),
    ] = "icarus",
    vectors: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many inputs to try. [default: by the core's size]"),
    ] = None,
    seed: options.Seed = 0,
    waves: Annotated[bool, typer.Option("--waves", help="Write NAME.fst to the folder.")] = False,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Classifiers: also try this table's rows.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    jobs: parallel.Jobs = None,
    scheduler: parallel.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Simulate the Verilog and run the ONNX file against the source.

    \b
    Example:
      hwnet verify out --simulator verilator --vectors 100000 --seed 7
    """
    verification = hwnet.verify(
        folder,
        simulator=simulator,
        vectors=vectors,
        seed=seed,
        waves=waves,
        table=table,
        encoding=encoding,
        sheet=sheet,
        jobs=jobs,
        scheduler=scheduler,
    )
    if as_json:
        print_json(verification.as_json())
    else:
        for line in verdicts.check_lines(verification):
            print(line)
        for line in verdicts.file_lines(verification, "pass", "Files that pass"):
            print(line)
        if coverage := verification.details.get("fault_coverage"):
            print(verdicts.coverage_line(coverage))
        if verification.counterexample:
            found = verification.counterexample
            print(
                *verdicts.counterexample_lines(found),
                *queries.replay_lines(folder, found),
                sep="\n",
            )
        print(f"Verdict: {verdicts.summary(verification)}")
    if verification.verdict == "unknown":
        raise ToolError(verification.reason)
    raise typer.Exit(0 if verification else 1)
