from pathlib import Path
from typing import Annotated

import hwnet
from hwnet.base.files import refuse_overwriting
from hwnet.cli import options, queries, traces, verdicts
from hwnet.cli.display import print_json


def prove(
    folder: options.BuildFolder,
    netlist: Annotated[
        Path | None, options.option("FILE.v", "Prove this synthesised netlist instead.")
    ] = None,
    trace: traces.File = None,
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
    from hwnet.bundle.folder import BuildFolder

    opened = BuildFolder.open(folder) if trace else None
    for own in [*opened.own_files, folder / "manifest.json", netlist] if opened else ():
        refuse_overwriting(trace, own)
    proof = hwnet.prove(
        folder, netlist=netlist, time_limit=time_limit, jobs=jobs, scheduler=scheduler
    )
    saved = traces.save(trace, proof.counterexample)
    if as_json:
        print_json(proof.as_json())
    else:
        *findings, verdict = verdicts.proof_lines(proof)
        replay = queries.replay_lines(folder, proof.counterexample)
        if "held" in (proof.counterexample or ()):
            replay.append(traces.replay_line(BuildFolder.open(folder).file("source"), (), saved))
        print(*findings, *replay, verdict, sep="\n")
    verdicts.exit_by(proof)
