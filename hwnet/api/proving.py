"""`hwnet.prove`."""

from dataclasses import replace

from hwnet.api.folders import judging
from hwnet.base.files import PathLike
from hwnet.base.limits import checked_time_limit
from hwnet.targets import TARGETS
from hwnet.toolchain.executor import executor
from hwnet.verification.judging import prove_folder
from hwnet.verification.verdict import Proof


def prove(
    folder: PathLike,
    *,
    time_limit: float = 600,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Proof:
    """Prove a build folder's Verilog equal to its source on all inputs.

    The report is left in the folder, as `NAME.prove.json`. This needs Yosys.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote.
    time_limit : float
        The seconds after which the verdict is "unknown".
    jobs : int, optional
        Share the work among this many local processes.
    scheduler : str, optional
        Share the work on the Dask cluster at this address instead.

    Returns
    -------
    Proof
        True only if its verdict is "proved". A refutation is a result, not an exception.

    Examples
    --------
    >>> import hwnet
    >>> built = hwnet.build("examples/animals.rules", "out", verify=False)
    >>> hwnet.prove(built.path).verdict
    'proved'
    """
    checked_time_limit(time_limit)
    with executor(jobs, scheduler) as pool, judging(folder, "prove") as opened:
        inspection = replace(opened.inspection(), pool=pool, time_limit=time_limit)
        proof = prove_folder(inspection, TARGETS.values())
    opened.record("prove", proof.as_json())
    return proof
