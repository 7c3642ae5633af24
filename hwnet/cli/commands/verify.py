from pathlib import Path
from typing import Annotated

import hwnet
from hwnet.cli import options, queries, verdicts
from hwnet.cli.display import print_json
from hwnet.cli.options import flag, option


def verify(
    folder: options.BuildFolder,
    simulator: Annotated[
        str, option("icarus|verilator", "Verilator starts slowly, but runs far faster.")
    ] = "icarus",
    vectors: Annotated[
        int | None, option("N", "How many inputs to try. [default: by the core's size]")
    ] = None,
    seed: options.Seed = 0,
    waves: Annotated[bool, flag("--waves", "Write NAME.fst to the folder.")] = False,
    table: Annotated[
        Path | None, option("FILE", "Classifiers: also try this table's rows.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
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
        *findings, verdict = verdicts.verification_lines(verification)
        replay = queries.replay_lines(folder, verification.counterexample)
        print(*findings, *replay, verdict, sep="\n")
    verdicts.exit_by(verification)
