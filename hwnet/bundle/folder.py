"""A build folder as it is on disk, and the reports that later commands leave in it."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

from hwnet import formats
from hwnet.bundle.manifest import Manifest, read_manifest
from hwnet.dendritic.classifier import Classifier
from hwnet.errors import HwnetWarning, InputError
from hwnet.files import PathLike, read_bytes, read_text, write_file

Report = Literal["verify", "prove", "synth"]


@dataclass(frozen=True)
class BuildFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: PathLike) -> Self:
        return cls(Path(path), read_manifest(Path(path)))

    def file(self, role: str) -> Path:
        name: str = self.manifest.files[role]
        return self.path / name

    @cached_property
    def source(self) -> formats.Source:
        # Whatever there is to say about it was said when the original was read.
        with warnings.catch_warnings(action="ignore", category=HwnetWarning):
            source = formats.read(self.file("source"))
        manifest = self.manifest
        if isinstance(source, Classifier):
            found = (list(source.features), list(source.classes), source.bits)
            fits = found == (manifest.inputs, manifest.classes, manifest.bits)
        else:
            fits = (list(source.attributes), None) == (manifest.inputs, manifest.classes)
        if not fits:
            raise InputError("its names are not those of the manifest", self.file("source"))
        return source

    @cached_property
    def verilog(self) -> dict[str, bytes]:
        return {name: read_bytes(self.path / name) for name in self.manifest.files["verilog"]}

    @property
    def waves(self) -> Path:
        return self.path / f"{self.manifest.top}.fst"

    @property
    def page(self) -> Path:
        return self.path / "report.html"

    def report_path(self, report: Report) -> Path:
        return self.path / f"{self.manifest.top}.{report}.json"

    def write_report(self, report: Report, content: Mapping[str, Any]) -> None:
        write_file(self.report_path(report), json.dumps(content, indent=2) + "\n")

    def read_report(self, report: Report) -> dict[str, Any] | None:
        """None if it is absent or damaged; running the command again replaces it."""
        try:
            content = json.loads(read_text(self.report_path(report)))
        except ValueError:
            return None
        return content if isinstance(content, dict) else None

    @property
    def own_files(self) -> list[Path]:
        """Everything that hwnet may have written here, apart from the manifest."""
        listed = [self.path / name for name in self.manifest.file_names]
        return [*listed, *map(self.report_path, get_args(Report)), self.waves, self.page]
