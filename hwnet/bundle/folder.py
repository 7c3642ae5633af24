"""A build folder as it is on disk, and the reports that later commands leave in it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, TypeVar, get_args

import msgspec

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, read_bytes, read_text, sha256, write_file
from hwnet.bundle.manifest import MANIFEST, Manifest, digest, read_manifest

Report = Literal["verify", "prove", "synth", "netlist"]
Content = TypeVar("Content")

_HDL_SUFFIXES = (".v", ".vh", ".sv", ".svh", ".vhd", ".vhdl")
_BINARY_SUFFIXES = (".onnx", ".hwnet")


class Hashed(msgspec.Struct):
    """What every report has."""

    hashes: dict[str, str]


@dataclass(frozen=True)
class BuildFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: PathLike) -> Self:
        return cls(as_path(path), read_manifest(as_path(path)))

    def file(self, role: str) -> Path:
        if not self.manifest.names_for(role):
            raise InputError(f"'files' lacks {role!r}", self.path / MANIFEST)
        return self.path / self.manifest.names_for(role)[0]

    def contents(self, role: str) -> dict[str, bytes]:
        return {name: read_bytes(self.path / name) for name in self.manifest.names_for(role)}

    @cached_property
    def verilog(self) -> dict[str, bytes]:
        return self.contents("verilog")

    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file of the build that is there."""
        paths = {name: self.path / name for name in (MANIFEST, *self.manifest.file_names)}
        return {name: sha256(read_bytes(path)) for name, path in paths.items() if path.is_file()}

    def changed_since(self, judged: Mapping[str, str]) -> list[str]:
        """The files of the build that came, went or changed since they had these hashes."""
        present = (x for x in (MANIFEST, *self.manifest.file_names) if (self.path / x).is_file())
        names = dict.fromkeys([*judged, *present])
        return [name for name in names if not has_hash(self.path / name, judged.get(name))]

    @cached_property
    def edited(self) -> list[str]:
        """The files that are there and differ from what the build wrote, if it kept a record."""
        edited = []
        for name, written in (self.manifest.written or {}).items():
            path = self.path / name
            if name == MANIFEST:
                if digest(read_text(path)) != written:
                    edited.append(name)
            elif (
                name in self.manifest.file_names and path.is_file() and not has_hash(path, written)
            ):
                edited.append(name)
        return edited

    def hardware_files(self) -> list[str]:
        """All Verilog and VHDL in the folder, whether the manifest lists it or not."""
        found: list[Path] = []
        for parent, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += (Path(parent, name) for name in names if name.lower().endswith(_HDL_SUFFIXES))
        return sorted(path.relative_to(self.path).as_posix() for path in found)

    @property
    def waves(self) -> Path:
        return self.path / f"{self.manifest.top}.fst"

    @property
    def page(self) -> Path:
        return self.path / "report.html"

    def report_path(self, report: Report) -> Path:
        return self.path / f"{self.manifest.top}.{report}.json"

    def write_report(self, report: Report, content: Mapping[str, object]) -> None:
        self.write(self.report_path(report), json.dumps(content, indent=2) + "\n")

    def write(self, path: Path, content: str | bytes) -> None:
        """A folder may come from anywhere, and so may a link in it."""
        if path.is_symlink():
            raise InputError("this is a link, so it is not written; remove it", path)
        write_file(path, content)

    def read_report(self, report: Report, form: type[Content]) -> Content | None:
        """None if it is absent or damaged; running the command again replaces it."""
        try:
            return msgspec.convert(json.loads(read_bytes(self.report_path(report))), form)
        except ValueError:
            return None

    @property
    def own_files(self) -> list[Path]:
        """What a later build replaces, apart from the manifest. Waveforms may be the user's own."""
        listed = [self.path / name for name in self.manifest.file_names]
        return [*listed, *map(self.report_path, get_args(Report)), self.page]


def remove_outdated(folder: Path, report: Report) -> None:
    """Such a report must not outlast a run that ends early, even on a damaged manifest."""
    for path in folder.glob(f"*.{report}.json"):
        with suppress(OSError, ValueError):
            judged = msgspec.json.decode(read_bytes(path), type=Hashed).hashes
            if MANIFEST in judged and not all(has_hash(folder / x, judged[x]) for x in judged):
                path.unlink()


def has_hash(path: Path, *hashes: str | None) -> bool:
    """Whether the file is there with one of them. Git may have changed a text's line endings."""
    if not path.is_file():
        return False
    forms = [read_bytes(path)]
    if path.suffix not in _BINARY_SUFFIXES:
        plain = forms[0].replace(b"\r\n", b"\n")
        forms += plain, plain.replace(b"\n", b"\r\n")
    return any(sha256(form) in hashes for form in forms)
