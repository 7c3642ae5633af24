"""`hwnet.prove`."""

import math

from hwnet.api.reporting import record
from hwnet.bundle.folder import BuildFolder
from hwnet.errors import InputError
from hwnet.files import PathLike
from hwnet.toolchain.executor import executor
from hwnet.verification.proof.prove import prove_folder
from hwnet.verification.verdict import Proof


def prove(
    folder: PathLike,
    *,
    time_limit: float = 600,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Proof:
    """Prove a build folder's Verilog equal to its source on all inputs, and leave a report there.

    After `time_limit` seconds the verdict is "unknown".
    """
    if not 0 < time_limit < math.inf:
        raise InputError(f"--time-limit must be a positive number of seconds, not {time_limit:g}")
    opened = BuildFolder.open(folder)
    with executor(jobs, scheduler) as pool:
        proof = prove_folder(opened, time_limit, pool)
    record(opened, "prove", proof.as_json())
    return proof
