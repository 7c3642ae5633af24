import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from hwnet.base.errors import InputError, LimitError
from hwnet.cli import options, verdicts
from hwnet.cli.display import print_json


def build(
    source: options.Source,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The build folder.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The module. [default: the file's name]"),
    ] = None,
    network: Annotated[
        str,
        typer.Option(
            metavar="auto|negative|positive|rules",
            help="auto takes negative for a context, and for rules the cheaper circuit.",
        ),
    ] = "auto",
    arch: Annotated[
        str | None,
        typer.Option(
            metavar="comb|tied|pipelined|scan|recurrent",
            help="The architecture. [default: comb, or pipelined with --clock]",
        ),
    ] = None,
    no_optimize: Annotated[
        bool, typer.Option("--no-optimize", help="Keep every neuron and share nothing.")
    ] = False,
    no_verify: Annotated[
        bool, typer.Option("--no-verify", help="Skip the quick verification.")
    ] = False,
    stages: Annotated[
        int | None,
        typer.Option(metavar="N", help="pipelined: stages of logic. [default: 2 LUTs deep each]"),
    ] = None,
    lanes: Annotated[
        int | None, typer.Option(metavar="N", help="scan: rows read in each cycle. [default: 1]")
    ] = None,
    loadable: Annotated[
        bool, typer.Option("--loadable", help="scan, tied: add a write port for a new context.")
    ] = False,
    capacity: Annotated[
        int | None,
        typer.Option(metavar="ROWS", help="--loadable: room for rows. [default: the source's]"),
    ] = None,
    budget: options.Budget = None,
    encoding: options.Encoding = "utf-8",
    scale: options.Scale = None,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    drop_non_horn: options.DropNonHorn = False,
    part_of: options.PartOf = False,
    as_json: options.Json = False,
    dump_ir: Annotated[
        bool, typer.Option("--dump-ir", help="Print the intermediate form after each pass.")
    ] = False,
    scores: Annotated[
        bool, typer.Option("--scores", help="A classifier: also put out each class's score.")
    ] = False,
    tlast: Annotated[bool, typer.Option("--tlast", help="Carry tlast beside each query.")] = False,
    tid: Annotated[
        int | None, typer.Option(metavar="BITS", help="Carry a tid beside each query.")
    ] = None,
    reset: Annotated[
        str,
        typer.Option(
            metavar="sync-high|sync-low|async-high|async-low", help="A low reset's port is rst_n."
        ),
    ] = "sync-high",
    emit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="vhdl,myhdl,c", help="Also write these languages. It may be repeated."
        ),
    ] = None,
    fired: Annotated[
        bool, typer.Option("--fired", help="Logic, tables: add an output with a bit for each rule.")
    ] = False,
    first_match: options.FirstMatch = False,
    clock: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Take the fewest stages that reach, say, 200MHz."),
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="ecp5|ice40|xilinx", help="--clock: the family. [default: ecp5]"),
    ] = None,
    bus: Annotated[
        str | None,
        typer.Option(metavar="axi-lite", help="Put the core behind registers, with a C driver."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace edited files, or a core of another name.")
    ] = False,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Logic: the time to decide the properties.")
    ] = 600,
) -> None:
    """Compile a source to Verilog and ONNX, and check both.

    \b
    Example:
      hwnet build examples/animals.rules -o out --arch pipelined
    """
    from hwnet.api.building import build_source, default_architecture, languages
    from hwnet.bundle.manifest import Clock
    from hwnet.kinds.kind import Options
    from hwnet.kinds.registry import read_source
    from hwnet.rtl.logic import dumping_to
    from hwnet.rtl.schedule import Schedule
    from hwnet.rtl.size import TooLargeToUnroll
    from hwnet.synthesis.clock import clock_target

    target = clock_target(clock, device)
    arch = default_architecture(target) if arch is None else arch
    schedule = Schedule(
        arch, not no_optimize, stages, lanes, loadable, capacity, tlast, tid, reset, bus
    )
    read = read_source(
        source,
        encoding,
        first_match=first_match,
        scale=scale,
        sheet=sheet,
        pairs=pairs,
        drop_non_horn=drop_non_horn,
        part_of=part_of,
    )
    try:
        with dumping_to((sys.stderr if as_json else sys.stdout) if dump_ir else None):
            extras = ("scores",) * scores + ("fired",) * fired
            wanted = Options(network, budget=budget, extras=extras, emit=languages(emit or ()))
            built = build_source(
                read, source, out, name, wanted, schedule, not no_verify, target, force, time_limit
            )
    except TooLargeToUnroll as error:
        command = ["hwnet", "build", str(source), "-o", str(out), *error.options.split()]
        kept = [("--name", name), ("--budget", budget), *(("--scale", s) for s in scale or ())]
        kept += [("--sheet", sheet), ("--capacity", capacity)]
        kept += [("--encoding", encoding != "utf-8" and encoding)]
        kept += [("--tid", tid), ("--reset", reset != Schedule.reset and reset)]
        kept += [
            ("--clock", clock),
            ("--device", device),
            ("--bus", bus),
            ("--emit", ",".join(emit or ())),
        ]
        command += ["--tlast"] * tlast
        command += [word for flag, value in kept if value for word in (flag, str(value))]
        command += (
            ["--drop-non-horn"] * drop_non_horn + ["--pairs"] * pairs + ["--part-of"] * part_of
        )
        raise LimitError(f"{error.reason}; run `{shlex.join(command)}`", source) from None
    except InputError as error:
        raise error if error.path else InputError(error.cause, source) from None

    verification = built.verification
    if as_json:
        report = verification.as_json() if verification is not None else None
        print_json({**built.manifest, "candidates": built.candidates, "verification": report})
        return
    for line in _comparison(built.candidates, built.manifest["network"]):
        print(line)
    print(_description(built.manifest, built.size, out))
    if target:
        print(f"Clock: {Clock(**built.manifest['clock'])}")
    if verification is not None:
        print(f"Quick verification: {verdicts.summary(verification)}")


def _comparison(candidates: list[dict[str, Any]], chosen: str) -> Iterator[str]:
    if candidates:
        yield f"{'network':10}{'neurons':>10}{'wires':>10}{'passes':>8}{'unrolled wires':>16}"
    for row in candidates:
        if row["refused"]:
            yield f"{row['network']:10}not tried further: {row['refused']}"
        else:
            figures = "{network:10}{neurons:>10,}{wires:>10,}{passes:>8,}{cost:>16,}".format(**row)
            yield figures + ("  chosen" if row["network"] == chosen else "")


def _description(manifest: dict[str, Any], size: str, out: Path) -> str:
    timing = f"latency {manifest['latency']:,}" if manifest["latency"] else ""
    facts = ", ".join(filter(None, (size, manifest["arch"], timing)))
    return f"Built {manifest['top']} in {out}: {facts}"
