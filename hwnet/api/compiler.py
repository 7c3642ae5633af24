"""From a source to the files of a build folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

from msgspec import structs

from hwnet.backends.hdl.files import LANGUAGES, hdl_files, module_names
from hwnet.base import progress
from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.limits import FILE_BYTES
from hwnet.base.ports import Reset
from hwnet.bundle.manifest import MANIFEST, Manifest
from hwnet.kinds.kind import Candidate, Options
from hwnet.kinds.registry import compile_source, kind_of
from hwnet.rtl.architectures import architecture_for
from hwnet.rtl.core import build_core
from hwnet.rtl.schedule import Core, Schedule
from hwnet.synthesis.clock import Target, meet
from hwnet.synthesis.flow import Design
from hwnet.targets import TARGETS
from hwnet.targets.target import Outline, Product


@dataclass(frozen=True)
class Compiled:
    manifest: Manifest
    contents: dict[str, bytes]
    candidates: Sequence[Candidate]
    description: Description


class _Draft(NamedTuple):
    """As much of a build as placing it needs."""

    core: Core
    manifest: Manifest
    description: Description
    verilog: dict[str, bytes]

    @property
    def design(self) -> Design:
        return Design(self.manifest.top, self.verilog, self.manifest.ports)


def compile_files(
    source: object, name: str, options: Options, schedule: Schedule, target: Target | None = None
) -> Compiled:
    kind, runnable = kind_of(source), architecture_for(schedule).networks
    options = replace(options, optimize=schedule.optimize, loadable=schedule.loadable)
    if options.network == "auto" and runnable and runnable[0] in kind.networks:
        options = replace(options, network=runnable[0])
    on_request = [role for role, entry in TARGETS.items() if entry.on_request]
    for role in options.emit:
        if role not in on_request:
            raise InputError(f"--emit takes {', '.join(on_request)}, not {role!r}")
    with progress.task("compiling"):
        compilation = compile_source(source, options)
    netlist = compilation.netlist
    suffix, stored_source = kind.stored(source)
    FILE_BYTES.check(len(stored_source))

    def draft(schedule: Schedule) -> _Draft:
        with progress.task("building the circuit"):
            core = build_core(netlist, schedule, stored_source, name)
        manifest = Manifest(
            top=module_names(name, core)[0],
            kind=kind.name,
            arch=schedule.arch,
            interface=core.interface,
            network=netlist.network,
            optimized=bool(schedule.optimize),
            latency=core.latency,
            interval=core.interval,
            files=_file_names(Outline(name, core, options.emit, suffix, netlist)),
            inputs=list(netlist.inputs),
            extras=list(options.extras) or None,
            reset=cast(Reset, schedule.reset) if core.latency or schedule.bus else None,
            tlast=bool(schedule.tlast) or None,
            tid=schedule.tid,
            capacity=len(core.image) or None,
            signature=core.signature,
            **core.facts,
            **compilation.facts,
            **cast(dict[str, Any], kind.facts(source)),
        )
        description = kind.describe(source, manifest)
        with progress.task("writing Verilog"):
            verilog = hdl_files(LANGUAGES["verilog"], name, schedule.arch, core, description)
        if schedule.bus:
            manifest = manifest.behind(schedule.bus, name)
        return _Draft(core, manifest, description, verilog)

    if target:
        (core, manifest, description, verilog), clock = meet(target, schedule, draft)
        manifest = structs.replace(manifest, clock=clock)
    else:
        core, manifest, description, verilog = draft(schedule)

    specification = kind.specification(source, options.extras)
    product = Product(manifest, description, core, verilog, netlist, specification, stored_source)
    contents: dict[str, bytes] = {}
    for role in manifest.files:
        with progress.task(f"writing the {TARGETS[role].title}"):
            for file, content in TARGETS[role].write(product).items():
                contents[file] = content.encode() if isinstance(content, str) else content
    assert contents.keys() == set(manifest.file_names), "a file that no target lists has no judge"
    manifest = manifest.sealed(contents)
    contents[MANIFEST] = manifest.text().encode()
    return Compiled(manifest, contents, compilation.candidates, description)


def _file_names(outline: Outline) -> dict[str, str | list[str]]:
    """By their roles in the manifest."""
    return {
        role: names
        for role, target in TARGETS.items()
        if (role in outline.emit or not target.on_request) and (names := target.names(outline))
    }
