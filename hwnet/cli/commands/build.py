import shlex
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

import hwnet
from hwnet.base.errors import LimitError
from hwnet.base.names import counted
from hwnet.cli import options, queries, verdicts
from hwnet.cli.display import print_json
from hwnet.cli.options import flag, option, output
from hwnet.kinds.reading import Reading


def build(
    source: options.Source,
    out: Annotated[Path, output("DIR", "The build folder.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The module. [default: the file's name]"),
    ] = None,
    network: Annotated[
        str,
        option(
            "auto|negative|positive|rules",
            "auto takes negative for a context, and for rules the cheaper circuit.",
        ),
    ] = "auto",
    arch: Annotated[
        str | None,
        option(
            "comb|tied|pipelined|scan|recurrent|serial",
            "The architecture. [default: comb, or pipelined with --clock]",
        ),
    ] = None,
    no_optimize: Annotated[
        bool, flag("--no-optimize", "Keep every neuron and share nothing.")
    ] = False,
    no_verify: Annotated[bool, flag("--no-verify", "Skip the quick verification.")] = False,
    stages: Annotated[
        int | None, option("N", "pipelined: stages of logic. [default: 2 LUTs deep each]")
    ] = None,
    lanes: Annotated[int | None, option("N", "scan: rows read in each cycle. [default: 1]")] = None,
    loadable: Annotated[
        bool, flag("--loadable", "scan, tied: add a write port for a new context.")
    ] = False,
    capacity: Annotated[
        int | None, option("ROWS", "--loadable: room for rows. [default: the source's]")
    ] = None,
    budget: options.Budget = None,
    as_json: options.Json = False,
    dump_ir: Annotated[
        bool, flag("--dump-ir", "Print the intermediate form after each pass.")
    ] = False,
    scores: Annotated[
        bool, flag("--scores", "A classifier: also put out each class's score.")
    ] = False,
    tlast: Annotated[bool, flag("--tlast", "Carry tlast beside each query.")] = False,
    tid: Annotated[int | None, option("BITS", "Carry a tid beside each query.")] = None,
    reset: Annotated[
        str, option("sync-high|sync-low|async-high|async-low", "A low reset's port is rst_n.")
    ] = "sync-high",
    emit: Annotated[
        list[str] | None, option("vhdl,myhdl,c,sby", "Also write these. It may be repeated.")
    ] = None,
    fired: Annotated[
        bool, flag("--fired", "Logic, tables: add an output with a bit for each rule.")
    ] = False,
    clock: Annotated[
        str | None, option("RATE", "Take the fewest stages that reach, say, 200MHz.")
    ] = None,
    device: Annotated[
        str | None, option("ecp5|ice40|xilinx", "--clock: the family. [default: ecp5]")
    ] = None,
    bus: Annotated[
        str | None, option("axi-lite", "Put the core behind registers, with a C driver.")
    ] = None,
    force: Annotated[
        bool, flag("--force", "Replace edited files, or a core of another name.")
    ] = False,
    time_limit: Annotated[
        float, option("SECONDS", "Logic: the time to decide the properties.")
    ] = 600,
    **reading: Unpack[Reading],
) -> None:
    """Compile a source to Verilog and ONNX, and check both.

    \b
    Example:
      hwnet build examples/animals.rules -o out --arch pipelined
    """
    from hwnet.bundle.manifest import Clock
    from hwnet.rtl.size import TooLargeToUnroll

    # These suit any architecture, so a command that is advised keeps them.
    kept: dict[str, Any] = {
        "name": name,
        "budget": budget,
        "capacity": capacity,
        "emit": emit or [],
    }
    kept |= {"tlast": tlast, "tid": tid, "reset": reset, "bus": bus}
    kept |= {"clock": clock, "device": device, "force": force, **reading}
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):  # for --dump-ir
            built = hwnet.build(
                source,
                out,
                network=network,
                arch=arch,
                optimize=not no_optimize,
                verify=not no_verify,
                stages=stages,
                lanes=lanes,
                loadable=loadable,
                dump_ir=dump_ir,
                scores=scores,
                fired=fired,
                time_limit=time_limit,
                **kept,
            )
    except TooLargeToUnroll as error:
        command = ["hwnet", "build", str(source), "-o", str(out), *error.options.split()]
        command += queries.as_flags(kept, hwnet.build)
        raise LimitError(f"{error.reason}; run `{shlex.join(command)}`", source) from None

    if as_json:
        print_json(built.as_json())
        return
    for line in _comparison(built.candidates, built.manifest["network"]):
        print(line)
    timing = f"latency {built.manifest['latency']:,}" if built.manifest["latency"] else ""
    facts = ", ".join(filter(None, (built.size, built.manifest["arch"], timing)))
    if "state" in built.manifest:
        bits = sum(register["width"] for register in built.manifest["state"])
        facts = f"{built.size}, clocked, {counted(bits, 'bit')} of state"
    print(f"Built {built.manifest['top']} in {out}: {facts}")
    if clock:
        print(f"Clock: {Clock(**built.manifest['clock'])}")
    if built.verification is not None:
        print(f"Quick verification: {verdicts.summary(built.verification)}")


def _comparison(candidates: list[dict[str, Any]], chosen: str) -> Iterator[str]:
    if candidates:
        yield f"{'network':10}{'neurons':>10}{'wires':>10}{'passes':>8}{'unrolled wires':>16}"
    for row in candidates:
        if row["refused"]:
            yield f"{row['network']:10}not tried further: {row['refused']}"
        else:
            figures = "{network:10}{neurons:>10,}{wires:>10,}{passes:>8,}{cost:>16,}".format(**row)
            yield figures + ("  chosen" if row["network"] == chosen else "")
