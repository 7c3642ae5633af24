"""`hwnet.verify`."""

from pathlib import Path

from hwnet.api.reporting import record
from hwnet.bundle.folder import BuildFolder
from hwnet.files import PathLike
from hwnet.toolchain.executor import executor
from hwnet.verification.effort import THOROUGH
from hwnet.verification.verdict import Verification
from hwnet.verification.verify import verify_folder


def verify(
    folder: PathLike,
    *,
    simulator: str = "icarus",
    vectors: int | None = None,
    seed: int = 0,
    waves: bool = False,
    table: PathLike | None = None,
    encoding: str = "utf-8",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Check a build folder's Verilog and ONNX file against its source, and leave a report there."""
    opened = BuildFolder.open(folder)
    with executor(jobs, scheduler) as pool:
        verification = verify_folder(
            opened,
            THOROUGH,
            simulator=simulator,
            vectors=vectors,
            seed=seed,
            waves=waves,
            table=None if table is None else Path(table),
            encoding=encoding,
            pool=pool,
        )
    record(opened, "verify", verification.as_json())
    return verification
