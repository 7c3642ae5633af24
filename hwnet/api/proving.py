"""`hwnet.prove`."""

from codecs import BOM_UTF8
from dataclasses import replace
from functools import partial
from pathlib import Path

from hwnet.api.folders import judging
from hwnet.base.files import PathLike, as_path, read_bytes, sha256
from hwnet.base.limits import checked_time_limit
from hwnet.bundle.folder import Report
from hwnet.targets import TARGETS
from hwnet.toolchain.executor import executor
from hwnet.verification.inspection import Inspection
from hwnet.verification.judging import prove_folder
from hwnet.verification.synthesised import prove_netlist
from hwnet.verification.verdict import Proof


def prove(
    folder: PathLike,
    *,
    netlist: PathLike | None = None,
    time_limit: float = 600,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Proof:
    """Prove a build folder's hardware, ONNX file and C equal to its source on all inputs.

    The report is left in the folder, as `NAME.prove.json`. This needs Yosys.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote.
    netlist : path, optional
        Prove this Verilog netlist of iCE40, ECP5 or Xilinx cells in place of the folder's files.
        The report is then `NAME.netlist.json`.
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
    report: Report = "prove" if netlist is None else "netlist"
    with executor(jobs, scheduler) as pool, judging(folder, report) as opened:
        inspection = replace(opened.inspection(), pool=pool, time_limit=time_limit)
        if netlist is None:
            proof = prove_folder(inspection, TARGETS.values())
        else:
            proof = _proof_of_netlist(inspection, as_path(netlist))
    opened.record(report, proof.as_json())
    return proof


def _proof_of_netlist(inspection: Inspection, path: Path) -> Proof:
    content = read_bytes(path)
    text = content.removeprefix(BOM_UTF8).decode("latin-1").replace("\r\n", "\n")
    stand_in = replace(TARGETS["verilog"], prove=partial(prove_netlist, path.name, text))
    proof = prove_folder(inspection, [stand_in, TARGETS["source"]])
    netlist = {"file": path.name, "sha256": sha256(content)}
    return replace(proof, files={path.name: proof.verdict}, not_judged=[], netlist=netlist)
