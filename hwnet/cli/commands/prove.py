from typing import Annotated

import typer

import hwnet
from hwnet.base.errors import ToolError
from hwnet.cli import options, parallel, queries, verdicts
from hwnet.cli.display import print_json


def prove(
    folder: options.BuildFolder,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="After this long, the verdict is unknown.")
    ] = 600,
    jobs: parallel.Jobs = None,
    scheduler: parallel.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Prove the Verilog equal to the source on all inputs.

    \b
    Example:
      hwnet prove out --time-limit 60
    """
    proof = hwnet.prove(folder, time_limit=time_limit, jobs=jobs, scheduler=scheduler)
    if as_json:
        print_json(proof.as_json())
    else:
        *findings, verdict = verdicts.proof_lines(proof)
        print(*findings, *queries.replay_lines(folder, proof.counterexample), verdict, sep="\n")
    if proof.verdict == "unknown":
        raise ToolError(proof.reason)
    raise typer.Exit(0 if proof else 1)
