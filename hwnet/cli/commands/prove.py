from pathlib import Path
from typing import Annotated

import hwnet
from hwnet.cli import options, queries, verdicts
from hwnet.cli.display import print_json


def prove(
    folder: options.BuildFolder,
    netlist: Annotated[
        Path | None, options.option("FILE.v", "Prove this synthesised netlist instead.")
    ] = None,
    time_limit: options.TimeLimit = 600,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Prove the hardware, ONNX and C equal to the source on all inputs.

    \b
    Example:
      hwnet prove out --time-limit 60
    """
    proof = hwnet.prove(
        folder, netlist=netlist, time_limit=time_limit, jobs=jobs, scheduler=scheduler
    )
    if as_json:
        print_json(proof.as_json())
    else:
        *findings, verdict = verdicts.proof_lines(proof)
        print(*findings, *queries.replay_lines(folder, proof.counterexample), verdict, sep="\n")
    verdicts.exit_by(proof)
