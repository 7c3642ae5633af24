"""From a source to the files of a build folder."""

import json
from dataclasses import dataclass, replace
from typing import Any

from hwnet import formats, progress
from hwnet.backends.onnx.model import onnx_model
from hwnet.backends.verilog.convert import to_verilog
from hwnet.backends.verilog.header import header
from hwnet.bundle.companions import companion_names, companions
from hwnet.bundle.manifest import MANIFEST, Manifest
from hwnet.dendritic.classifier import Classifier
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.frontends import Candidate, as_context, compile_source
from hwnet.netlist.file import netlist_bytes
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.architectures import build_core
from hwnet.rtl.architectures.matrix import memory_image, tied_matrix
from hwnet.rtl.schedule import Core, Schedule

# Only these networks can run on these architectures, so `auto` has nothing to weigh.
_IMPLIED_NETWORK = {"tied": "negative", "scan": "negative", "recurrent": "rules"}


@dataclass(frozen=True)
class Compiled:
    manifest: Manifest
    contents: dict[str, bytes]
    candidates: list[Candidate]


def compile_files(
    source: formats.Source, name: str, network: str, schedule: Schedule, budget: int | None
) -> Compiled:
    if network == "auto" and not isinstance(source, Classifier):
        network = _IMPLIED_NETWORK.get(schedule.arch, network)
    with progress.task("compiling"):
        # A loadable core holds one plain cross table, not independent components.
        compiled = source
        if schedule.loadable and isinstance(source, Rules):
            compiled = as_context(source, budget)
        netlist, candidates = compile_source(compiled, network, schedule.optimize, budget)
        core = build_core(netlist, schedule)
    with progress.task("writing Verilog"):
        verilog = header(name, netlist, schedule.arch, core) + to_verilog(core.circuit, name)

    suffix, stored_source = formats.lossless(source)
    by_role = {
        "verilog": (f"{name}.v", verilog.encode()),
        "onnx": (f"{name}.onnx", onnx_model(netlist, name).SerializeToString(deterministic=True)),
        "netlist": (f"{name}.hwnet", netlist_bytes(netlist)),
        "source": (f"{name}.source{suffix}", stored_source),
    }
    if core.image:
        by_role["image"] = (f"{name}.hex", image_text(core.image, len(netlist.inputs)).encode())
    files: dict[str, Any] = {role: file_name for role, (file_name, _) in by_role.items()}
    files["verilog"] = [files["verilog"]]
    manifest = _manifest(name, source, netlist, schedule, core, files | companion_names(name))
    contents = dict(by_role.values()) | companions(manifest, source, len(verilog))
    contents[MANIFEST] = (json.dumps(manifest.as_json(), indent=2) + "\n").encode()
    return Compiled(manifest, contents, candidates)


def image_for(manifest: Manifest, source: Context | Rules, budget: int | None) -> tuple[int, ...]:
    """The memory image that makes a loadable core answer for a source on the same attributes."""
    netlist, _ = compile_source(as_context(source, budget), "negative", manifest.optimized)
    return memory_image(tied_matrix(netlist, manifest.arch), manifest.capacity)


def image_text(image: tuple[int, ...], attributes: int) -> str:
    """As `$readmemh` reads it."""
    return "".join(f"{word:0{attributes // 4 + 1}x}\n" for word in image)


def _manifest(
    name: str,
    source: formats.Source,
    netlist: Netlist,
    schedule: Schedule,
    core: Core,
    files: dict[str, Any],
) -> Manifest:
    manifest = Manifest(
        top=name,
        arch=schedule.arch,
        network=netlist.network,
        optimized=bool(schedule.optimize),
        latency=core.latency,
        interval=core.interval,
        files=files,
        inputs=list(netlist.inputs),
        lanes=(schedule.lanes or 1) if schedule.arch == "scan" else None,
        capacity=len(core.image) or None,
    )
    if not isinstance(source, Classifier):
        return replace(manifest, hidden=netlist.hidden)
    return replace(
        manifest,
        classes=list(source.classes),
        bits=source.bits,
        dendrites=source.dendrites,
        synapses=source.synapses,
        offsets=list(source.quantiser.offsets),
        scales=list(source.quantiser.scales),
    )
