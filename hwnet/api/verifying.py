"""`hwnet.verify`."""

from dataclasses import replace

from hwnet.api.folders import judging
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path
from hwnet.targets import TARGETS
from hwnet.toolchain.executor import executor
from hwnet.verification.campaign import SIMULATORS
from hwnet.verification.effort import THOROUGH
from hwnet.verification.judging import verify_folder
from hwnet.verification.plan import Settings
from hwnet.verification.verdict import Verification

MOST_VECTORS = 10_000_000


def verify(
    folder: PathLike,
    *,
    simulator: str = "icarus",
    vectors: int | None = None,
    seed: int = 0,
    waves: bool = False,
    table: PathLike | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Simulate, run or compare every file of a build folder against its source.

    The report is left in the folder, as `NAME.verify.json`.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote.
    simulator : {"icarus", "verilator"}
        Icarus starts at once and sees X and Z. Verilator first compiles the core, and then runs
        far faster.
    vectors : int, optional
        How many distinct inputs to try. By default a small core gets every input, and any other
        about 20 seconds' worth for each file.
    seed : int
        The seed of all random choices. The same seed gives the same report.
    waves : bool
        Also write the waveforms, as `NAME.fst`.
    table : path, optional
        For a classifier, a table whose rows are tried first.
    encoding : str
        The text encoding of `table`.
    sheet : str or int, optional
        The sheet of `table`, if that is a workbook: its name, or its number from 1.
    jobs : int, optional
        Share the work among this many local processes.
    scheduler : str, optional
        Share the work on the Dask cluster at this address instead.

    Returns
    -------
    Verification
        True only if its verdict is "pass". A mismatch is a result, not an exception.

    Examples
    --------
    >>> import hwnet
    >>> built = hwnet.build("examples/animals.rules", "out", verify=False)
    >>> verification = hwnet.verify(built.path)
    >>> verification.verdict, verification.checks[0].vectors
    ('pass', 128)
    """
    if vectors is not None and not 1 <= vectors <= MOST_VECTORS:
        raise InputError(f"--vectors must be from 1 to {MOST_VECTORS:,}, not {vectors}")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be from 0 to {2**32 - 1:,}, not {seed}")
    if simulator not in SIMULATORS:
        raise InputError(f"--simulator must be {' or '.join(SIMULATORS)}, not {simulator!r}")
    settings = Settings(
        seed, table=None if table is None else as_path(table), encoding=encoding, sheet=sheet
    )
    with executor(jobs, scheduler) as pool, judging(folder, "verify") as opened:
        inspection = replace(
            opened.inspection(),
            effort=THOROUGH,
            simulator=SIMULATORS[simulator],
            settings=settings,
            vectors=vectors,
            waves=waves,
            pool=pool,
        )
        verification = verify_folder(inspection, TARGETS.values())
    opened.record("verify", verification.as_json())
    return verification
