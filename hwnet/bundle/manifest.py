"""`manifest.json`, which says what a build folder holds and how to talk to its core."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import repeat
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from hwnet.base.errors import InputError
from hwnet.base.files import read_text, sha256
from hwnet.base.ports import (
    FLAG_PORT,
    PORTS,
    QUERY_PORT,
    READ_PORT,
    RESULT_PORT,
    WRITE_PORT,
    Pinout,
    Port,
    Reset,
    register_map,
)
from hwnet.base.registers import RegisterMap
from hwnet.base.signature import Field, Signature, Type, placed
from hwnet.base.stepping import Positive, Register, state_width

FORMAT = 1
MANIFEST = "manifest.json"

Count = Annotated[int, Meta(ge=0)]


class Clock(Struct, frozen=True):
    """The rate that was asked for, the one that the core reaches, and what that rests on."""

    mhz: Annotated[float, Meta(gt=0)]
    device: str
    basis: Literal["nextpnr", "estimate", "none"]
    reached_mhz: float | None = None
    part: str | None = None

    def __str__(self) -> str:
        if self.reached_mhz is None:
            return f"{self.mhz:g} MHz is asked for, and was not checked on {self.device}"
        source = f"nextpnr gives {self.reached_mhz:g} MHz on the {self.part}"
        if self.basis == "estimate":
            source = f"an estimate without placing gives {self.reached_mhz:g} MHz on {self.device}"
        return f"{self.mhz:g} MHz is asked for, and {source}"


class Inner(Struct, frozen=True):
    """The module behind a bus."""

    top: str
    interface: Literal["wires", "axi-stream"]
    signature: Signature


class Manifest(Struct, frozen=True, kw_only=True, dict=True):
    """The fields are described in docs/reference/build-folder.md. One that is None is left out."""

    format: int = FORMAT
    top: str
    kind: str = ""
    arch: str
    interface: str = "wires"
    network: str
    optimized: bool
    latency: Count
    interval: Count
    files: dict[str, str | list[str]]
    inputs: list[str]
    extras: list[str] | None = None
    reset: Reset | None = None
    tlast: bool | None = None
    tid: Annotated[int, Meta(ge=1, le=1024)] | None = None
    clock: Clock | None = None
    hidden: Count | None = None
    lanes: Count | None = None
    capacity: Count | None = None
    classes: list[str] | None = None
    bits: Count | None = None
    dendrites: Count | None = None
    synapses: Count | None = None
    offsets: list[float] | None = None
    scales: list[float] | None = None
    probabilities: dict[str, str | float | list[float]] | None = None
    value_scale: float | None = None
    value_offset: float | None = None
    rules: list[str] | None = None
    words: dict[str, list[str]] | None = None
    scaled: dict[str, dict[str, str]] | None = None
    state: list[Register] | None = None
    synchronisers: dict[str, list[str]] | None = None
    cycles_per_step: Positive | None = None
    divider: Register | None = None
    signature: Signature = Signature((), ())
    registers: dict[str, int] | None = None
    id: Annotated[int, Meta(ge=1, lt=2**31)] | None = None
    core: Inner | None = None
    written: dict[str, str] | None = None

    def sealed(self, contents: Mapping[str, bytes]) -> "Manifest":
        """With the hash of each file and of itself, by which later edits are noticed."""
        written = {name: sha256(content) for name, content in sorted(contents.items())}
        return structs.replace(self, written={MANIFEST: digest(self.text()), **written})

    def behind(self, bus: str, top: str) -> "Manifest":
        """This core's manifest, once it is behind a bus in a module called `top`."""
        signature = Signature(
            placed(self.signature.inputs, repeat(WRITE_PORT)),
            placed(self.signature.outputs, repeat(READ_PORT)),
        )
        return structs.replace(
            self,
            top=top,
            interface=bus,
            signature=signature,
            registers=self.register_map.offsets,
            core=msgspec.convert(self, Inner, from_attributes=True),
        )

    @cached_property
    def inner(self) -> "Manifest":
        """That of the core alone, without any bus."""
        if not self.core:
            return self
        return structs.replace(self, **structs.asdict(self.core), registers=None, core=None)

    @property
    def bus(self) -> str | None:
        return self.interface if self.core else None

    @property
    def register_map(self) -> RegisterMap:
        return register_map(self.signature, self.pinout)

    def place_of(self, field: Field) -> str:
        """In a port or, behind a bus, in a register."""
        if not self.bus:
            return self.signature.place_of(field)
        high = f"{field.lsb + field.width - 1}:" if field.width > 1 else ""
        return f"{'QUERY' if field.port == WRITE_PORT else 'RESULT'}[{high}{field.lsb}]"

    @property
    def clocked(self) -> bool:
        return self.interface != "wires"

    @property
    def stepped(self) -> bool:
        """Whether it is a clocked program's."""
        return self.interface == "steps"

    @property
    def state_width(self) -> int:
        """The bits that the ONNX file and the C carry from step to step."""
        return state_width(self.state or ()) if self.stepped else 0

    @property
    def input_width(self) -> int:
        return self.signature.input_width

    @property
    def output_width(self) -> int:
        return self.signature.output_width

    @property
    def pinout(self) -> Pinout:
        reset, has_divider = self.reset or "sync-high", bool(self.cycles_per_step)
        return Pinout(self.capacity, bool(self.tlast), self.tid or 0, reset, self.id, has_divider)

    @cached_property
    def ports(self) -> list[Port]:
        return PORTS[self.interface](self.signature, self.pinout)

    def names_for(self, role: str) -> list[str]:
        entry = self.files.get(role, [])
        return [entry] if isinstance(entry, str) else entry

    @property
    def file_names(self) -> list[str]:
        return list(dict.fromkeys(name for role in self.files for name in self.names_for(role)))

    def as_json(self) -> dict[str, Any]:
        entries = msgspec.json.decode(msgspec.json.encode(self))
        return {key: value for key, value in entries.items() if value is not None}

    def text(self) -> str:
        """Indented, but with each field of the signature on one line."""
        text = json.dumps(self.as_json(), indent=2)
        flat = re.compile(r"^( {6,8})\{\n((?:\1  .*\n)+)\1\}", re.MULTILINE)
        return flat.sub(_on_one_line, text) + "\n"


def _on_one_line(found: re.Match[str]) -> str:
    return f"{found[1]}{{{' '.join(line.strip() for line in found[2].splitlines())}}}"


def digest(manifest_text: str) -> str:
    """Of all but `written`, however the text is laid out."""
    entries = json.loads(manifest_text) | {"written": None}
    return sha256(json.dumps(entries, sort_keys=True).encode())


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"not a build folder: it has no {MANIFEST}; run `hwnet build`", folder)
    try:
        entries = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "cause", None) or getattr(error, "msg", error)
        raise InputError(f"not JSON: {cause}", path, getattr(error, "lineno", None)) from None
    if not isinstance(entries, dict) or type(entries.get("format")) is not int:
        raise InputError("not a hwnet manifest: it names no format", path)
    if entries["format"] > FORMAT:
        raise InputError(
            f"a build folder of format {entries['format']}, but this hwnet reads formats up to "
            f"{FORMAT}; upgrade hwnet",
            path,
        )
    try:
        manifest = msgspec.convert(entries, Manifest)
    except msgspec.ValidationError as error:
        field = re.search(r"(?:`\$\.|field `(?!.*`\$))(\w+)", str(error))
        subject = repr(field[1]) if field else "a field"
        raise InputError(f"{subject} is missing or of the wrong type: {error}", path) from None
    _check_files(manifest, path)
    if "signature" not in entries:
        manifest = _with_signature(manifest)
    if manifest.interface not in PORTS:
        raise InputError(f"this hwnet knows no interface {manifest.interface!r}; upgrade it", path)
    _check_signature(manifest.inner.signature, path)
    if manifest.core or manifest.interface == "axi-lite":
        _check_bus(manifest, path)
    return manifest


def _with_signature(manifest: Manifest) -> Manifest:
    """A manifest may be older than signatures. It is then a closure core's or a classifier's."""
    clocked = manifest.arch != "comb"
    inputs = [Field(name, manifest.bits or 1) for name in manifest.inputs]
    if manifest.classes:
        kind, data, flag = "classifier", "label", "accepted"
        outputs = [Field(data, Type.holding(0, len(manifest.classes) - 1).width)]
    else:
        kind = "rules" if manifest.names_for("source")[0].endswith(".rules") else "context"
        data, flag, outputs = "y", "conflict", inputs
    signature = Signature(
        placed(inputs, repeat(QUERY_PORT if clocked else "x")),
        placed(outputs, repeat(RESULT_PORT if clocked else data))
        + placed([Field(flag)], [FLAG_PORT if clocked else flag]),
    )
    interface = "axi-stream" if clocked else "wires"
    return structs.replace(manifest, kind=kind, interface=interface, signature=signature)


def _check_files(manifest: Manifest, path: Path) -> None:
    """Names from here reach scripts and the file system, and a rebuild deletes the listed files."""
    for top in (manifest.top, manifest.inner.top):
        if not re.fullmatch(r"[A-Za-z]\w*", top, re.ASCII):
            raise InputError(f"{top!r} is not a module name", path)
    for register in filter(None, (*(manifest.state or ()), manifest.divider)):
        if not re.fullmatch(r"[A-Za-z]\w*", register.name, re.ASCII) or register.width > 64:
            raise InputError(f"{register.name!r} is not a register", path)
    for role, form in {"verilog": list, "onnx": str, "netlist": str, "source": str}.items():
        if not manifest.files.get(role) or not isinstance(manifest.files[role], form):
            raise InputError(f"'files' lacks {role!r}", path)
    for name in manifest.file_names:
        if not re.fullmatch(r"\w[\w./ -]*", name) or ".." in PurePosixPath(name).parts:
            raise InputError(f"{name!r} is not a plain path inside the folder", path)


def _check_bus(manifest: Manifest, path: Path) -> None:
    if not manifest.core or manifest != manifest.inner.behind("axi-lite", manifest.top):
        raise InputError("'signature' and 'registers' do not follow from 'core'", path)


def _check_signature(signature: Signature, path: Path) -> None:
    for fields in (signature.inputs, signature.outputs):
        if not fields or placed(fields, (field.port for field in fields)) != fields:
            raise InputError("the signature's fields do not fill their ports in order", path)
        for port in {field.port for field in fields}:
            if not re.fullmatch(r"[A-Za-z_]\w*", port, re.ASCII):
                raise InputError(f"{port!r} is not the name of a port", path)
