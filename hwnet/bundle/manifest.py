"""`manifest.json`, which says what a build folder holds and how to talk to its core."""

import json
import re
from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path, PurePosixPath
from typing import Any, get_args, get_origin, get_type_hints

from hwnet.errors import InputError
from hwnet.files import read_text

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The fields are described in docs/build-folder.md. One that is None is left out."""

    format: int = FORMAT
    top: str
    arch: str
    network: str
    optimized: bool
    latency: int
    interval: int
    files: dict[str, Any]
    inputs: list[str]
    hidden: int | None = None
    lanes: int | None = None
    capacity: int | None = None
    classes: list[str] | None = None
    bits: int | None = None
    dendrites: int | None = None
    synapses: int | None = None
    offsets: list[float] | None = None
    scales: list[float] | None = None

    @property
    def clocked(self) -> bool:
        return self.arch != "comb"

    @property
    def input_width(self) -> int:
        return len(self.inputs) * (self.bits or 1)

    @property
    def output_width(self) -> int:
        return max(1, (len(self.classes) - 1).bit_length()) if self.classes else len(self.inputs)

    @property
    def output_names(self) -> tuple[str, str]:
        """The data and the flag: the ports of a `comb` core."""
        return ("label", "accepted") if self.classes else ("y", "conflict")

    @property
    def file_names(self) -> list[str]:
        listed = (entry if isinstance(entry, list) else [entry] for entry in self.files.values())
        return [name for names in listed for name in names]

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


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
    hints = get_type_hints(Manifest)
    for field in fields(Manifest):
        default = None if field.default is MISSING else field.default
        if not _conforms(entries.setdefault(field.name, default), hints[field.name]):
            raise InputError(f"{field.name!r} is missing or of the wrong type", path)
    manifest = Manifest(**{name: entries[name] for name in hints})
    _check(manifest, path)
    return manifest


def _conforms(value: object, hint: Any) -> bool:
    origin = get_origin(hint)
    if origin is list:
        return isinstance(value, list) and all(_conforms(x, get_args(hint)[0]) for x in value)
    if origin is dict:
        return isinstance(value, dict)
    if origin:
        return any(_conforms(value, option) for option in get_args(hint))
    return type(value) is hint and not (type(value) is int and value < 0)


def _check(manifest: Manifest, path: Path) -> None:
    """Names from here reach scripts and the file system, and a rebuild deletes the listed files."""
    if not re.fullmatch(r"[A-Za-z]\w*", manifest.top, re.ASCII):
        raise InputError(f"{manifest.top!r} is not a module name", path)
    wanted = {"verilog": list[str], "onnx": str, "netlist": str, "source": str}
    for role, hint in wanted.items():
        if not manifest.files.get(role) or not _conforms(manifest.files[role], hint):
            raise InputError(f"'files' lacks {role!r}", path)
    for name in manifest.file_names:
        plain = isinstance(name, str) and re.fullmatch(r"\w[\w./ -]*", name)
        if not plain or ".." in PurePosixPath(name).parts:
            raise InputError(f"{name!r} is not a plain path inside the folder", path)
