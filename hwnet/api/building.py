"""`hwnet.build`."""

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from hwnet.api.compiler import compile_files
from hwnet.api.folders import OpenBuild
from hwnet.api.sources import as_source
from hwnet.base.errors import InputError, MismatchError, warn
from hwnet.base.files import PathLike, as_path
from hwnet.base.identifiers import check_module_name, module_name
from hwnet.base.limits import checked_time_limit
from hwnet.base.names import located
from hwnet.bundle.staging import staged
from hwnet.kinds.kind import Options, extras_among
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.kinds.registry import kind_of
from hwnet.rtl.logic import dumping_to
from hwnet.rtl.schedule import Schedule
from hwnet.rtl.stepped import refuse_other_timing
from hwnet.synthesis.clock import clock_target
from hwnet.targets import TARGETS
from hwnet.verification.judging import verify_folder
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.verdict import Verification


@dataclass(frozen=True)
class Build:
    """What `build` wrote.

    Attributes
    ----------
    path : pathlib.Path
        The build folder.
    manifest : dict
        The content of its `manifest.json`.
    candidates : list of dict
        The networks that `network="auto"` compared.
    verification : Verification or None
        The result of the quick verification, or None if that was switched off.
    size : str
        The size of the network, in a few words.
    """

    path: Path
    manifest: dict[str, Any]
    candidates: list[dict[str, Any]]
    verification: Verification | None
    size: str = field(default="", compare=False)

    def as_json(self) -> dict[str, object]:
        """What `hwnet build --json` prints."""
        report = None if self.verification is None else self.verification.as_json()
        return {**self.manifest, "candidates": self.candidates, "verification": report}


@takes_reading
def build(
    source: object,
    out: PathLike,
    *,
    name: str | None = None,
    network: str = "auto",
    arch: str | None = None,
    optimize: bool = True,
    verify: bool = True,
    stages: int | None = None,
    lanes: int | None = None,
    loadable: bool = False,
    capacity: int | None = None,
    budget: int | None = None,
    dump_ir: bool = False,
    scores: bool = False,
    tlast: bool = False,
    tid: int | None = None,
    reset: str = "sync-high",
    emit: str | Iterable[str] = (),
    fired: bool = False,
    clock: str | float | None = None,
    device: str | None = None,
    bus: str | None = None,
    force: bool = False,
    time_limit: float = 600,
    **reading: Unpack[Reading],
) -> Build:
    """Compile a source to Verilog and ONNX, in a build folder.

    If anything fails, the quick verification included, an earlier build there stays whole.

    Parameters
    ----------
    source : Context, Rules, Classifier, SLLPClassifier, Logic, DecisionTable or path
        What to compile. An estimator must be fitted. A file is read as `read` reads it.
    out : path
        The build folder. It is made if need be.
    name : str, optional
        The Verilog module, and the stem of the files. By default it is the source file's name,
        or "core" where there is no file, with `_core` behind it if a port has that name.
    network : {"auto", "negative", "positive", "rules"}
        The network of a closure core. "auto" takes "negative" for a context, and for rules the
        network with the fewest wires.
    arch : {"comb", "pipelined", "tied", "scan", "recurrent", "serial"}, optional
        The architecture: "comb" by default, or "pipelined" with a `clock`. All but "comb" are
        clocked, with AXI4-Stream ports.
    optimize : bool
        Drop reducible rows and share logic.
    verify : bool
        Run a quick verification before the build is kept.
    stages : int, optional
        The stages of "pipelined". By default there are enough to make each two LUTs deep.
    lanes : int, optional
        The rows that "scan" reads in a cycle; 1 by default.
    loadable : bool
        Give "scan" or "tied" a write port, through which it takes the words of `image`.
    capacity : int, optional
        The places for rows in a loadable core. By default the source just fits.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    dump_ir : bool
        Print the compiler's intermediate form before the first pass and after each.
    scores : bool
        Give a classifier the output `scores`, with a field for each class.
    tlast : bool
        Carry `s_axis_tlast` beside each query, to `m_axis_tlast`.
    tid : int, optional
        Do so with `s_axis_tid` and `m_axis_tid`, of this many bits.
    reset : {"sync-high", "sync-low", "async-high", "async-low"}
        The reset of a clocked core. The port of a low one is `rst_n`.
    emit : str or iterable of str
        Further languages: "vhdl" and "myhdl" add the core in that language, and "c" its function
        as C99. Each comes with the places of the fields as constants. "sby" adds a reference model
        of the source, and a SymbiYosys job that compares the core with it.
    fired : bool
        Give a program or a decision table the output `fired`, with a bit for each rule.
    clock : str or float, optional
        A rate such as "200MHz", or a number of MHz. A pipeline gets the fewest stages that reach
        it. `manifest["clock"]` has the rate that is reached; a miss is an error. A clocked
        program with a `tick` gets a divider in place of the port `step`.
    device : {"ecp5", "ice40", "xilinx"}, optional
        The FPGA family that `clock` is for; "ecp5" by default.
    bus : {"axi-lite"}, optional
        Put the core behind registers that a processor can reach, and write a C driver.
    force : bool
        Replace the folder's build even if its files were edited, or it has another name.
    time_limit : float
        The seconds in which a program's properties must be decided.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

    Returns
    -------
    Build
        The folder, its manifest and the result of the quick verification.

    Raises
    ------
    InputError
        If the source is bad, or the options do not suit it or each other.
    LimitError
        If the core would be too large. The message names an architecture that fits.
    HwnetError
        If a program's property is refuted or undecided, or the new core fails its quick
        verification or misses its `clock`.

    Examples
    --------
    >>> import hwnet
    >>> built = hwnet.build("examples/animals.rules", "out", arch="tied", verify=False)
    >>> built.manifest["top"], built.manifest["latency"]
    ('animals', 3)
    >>> (built.path / "animals.v").exists()
    True
    """
    target = clock_target(clock, device)
    extras = extras_among(scores=scores, fired=fired)
    options = Options(network, budget=budget, extras=extras, emit=_languages(emit))
    origin = Path(source) if isinstance(source, str | os.PathLike) else None
    folder, read = as_path(out), as_source(source, reading)
    is_clocked = kind_of(read).is_clocked(read)
    if arch is None:
        arch = "pipelined" if target and not is_clocked else "comb"
    schedule = Schedule(arch, optimize, stages, lanes, loadable, capacity, tlast, tid, reset, bus)
    schedule = replace(schedule, mhz=target.mhz if target else None)
    with located(origin):
        if is_clocked:
            refuse_other_timing(schedule)
        name = check_module_name(_default_name(read, origin, schedule) if name is None else name)
        kind_of(read).admit(read, origin, Deadline.after(checked_time_limit(time_limit)))
    with located(origin), staged(folder, name, origin, force) as scratch:
        with dumping_to(sys.stdout if dump_ir else None):
            compiled = compile_files(read, name, options, schedule, target)
        if any(port.name == name for port in compiled.manifest.ports):
            raise InputError(
                f"Verilator refuses a module named as its port; use --name {name}_core"
            )
        for file_name, content in compiled.contents.items():
            (scratch / file_name).write_bytes(content)
        opened = OpenBuild(scratch)
        verification = _quick_verification(opened) if verify else None
        opened.refresh()
    candidates = [asdict(candidate) for candidate in compiled.candidates]
    size = compiled.description.size
    return Build(folder, compiled.manifest.as_json(), candidates, verification, size)


def _languages(emit: str | Iterable[str]) -> tuple[str, ...]:
    words = (emit if isinstance(emit, str) else ",".join(map(str, emit or ()))).split(",")
    return tuple(word.strip().lower() for word in words if word.strip())


def _default_name(source: object, origin: Path | None, schedule: Schedule) -> str:
    name = module_name(origin.stem.removesuffix(".source") if origin else "core")
    if schedule.arch != "comb" or schedule.bus:
        return name
    specification = kind_of(source).specification(source, ())
    ports = {field.port or field.name for field in (*specification.inputs, *specification.outputs)}
    return f"{name}_core" if name in ports else name


def _quick_verification(opened: OpenBuild) -> Verification:
    folder = opened.folder
    verification = verify_folder(opened.inspection(), TARGETS.values())
    if verification.counterexample:
        raise MismatchError(
            "the new core failed its verification and was not kept; this is a fault in hwnet, "
            f"which --no-verify lets you inspect: {verification.counterexample}"
        )
    if verification.reason:
        left = [name for name, verdict in verification.files.items() if verdict == "unknown"]
        warn(f"not verified: {', '.join(left)}: {verification.reason}")
    folder.write_report("verify", verification.as_json())
    return verification
