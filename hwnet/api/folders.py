"""A build folder together with its source, and leaving results in it and on its page."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from hwnet.base.description import Description
from hwnet.base.errors import HwnetError, HwnetWarning, InputError, warn
from hwnet.base.files import PathLike, as_path
from hwnet.bundle.folder import BuildFolder, Report, remove_outdated
from hwnet.bundle.manifest import MANIFEST
from hwnet.kinds.kind import Kind
from hwnet.kinds.registry import KINDS
from hwnet.netlist.netlist import load
from hwnet.page.part import Part
from hwnet.page.render import render
from hwnet.targets.hints import hints_in
from hwnet.verification.inspection import Inspection
from hwnet.verification.manifest_check import has_the_same_fields
from hwnet.verification.specification import Specification


class OpenBuild:
    def __init__(self, path: PathLike) -> None:
        self.folder = BuildFolder.open(path)
        self.manifest = self.folder.manifest

    @property
    def kind(self) -> Kind[object]:
        if self.manifest.kind not in KINDS:
            cause = f"this hwnet knows no kind of source {self.manifest.kind!r}; upgrade hwnet"
            raise InputError(cause, self.folder.path / MANIFEST)
        return KINDS[self.manifest.kind]

    @cached_property
    def source(self) -> object:
        # Whatever there is to say about it was said when the original was read.
        with warnings.catch_warnings(action="ignore", category=HwnetWarning):
            source = self.kind.restored(self.folder.file("source"))
        if not isinstance(source, self.kind.source_type):
            raise InputError(f"this is not {self.kind.noun}", self.folder.file("source"))
        return source

    @cached_property
    def specification(self) -> Specification:
        specification = self.kind.specification(self.source, self.manifest.extras or ())
        if not has_the_same_fields(specification, self.manifest):
            cause = "its names and types are not those of the manifest"
            raise InputError(cause, self.folder.file("source"))
        return specification

    def inspection(self) -> Inspection:
        """At the effort of a build's quick verification."""
        describe = partial(self.kind.describe, self.source, self.manifest.inner)
        facts, hints = self.kind.facts(self.source), partial(hints_in, self.folder, self.source)
        return Inspection(self.folder, self.specification, facts, describe, hints)

    def record(self, report: Report, content: Mapping[str, object]) -> None:
        """A verdict stands even where it cannot be stored, as in a folder that is read-only."""
        try:
            self.folder.write_report(report, content)
            self.refresh()
        except InputError as error:
            warn(f"the folder's reports are not up to date: {error}")

    def refresh(self) -> None:
        description, part = Description(""), Part()
        try:
            _ = self.specification
            description = self.kind.describe(self.source, self.manifest.inner)
            part = self.kind.page(self.source, load(self.folder.file("netlist")), self.manifest)
        except InputError as error:
            warn(f"the page leaves out the network: {error}")
        self.folder.write(self.folder.page, render(self.folder, description, part))


@contextmanager
def judging(path: PathLike, report: Report) -> Iterator[OpenBuild]:
    """Even where no verdict comes of it, an outdated one goes, from the page too."""
    remove_outdated(as_path(path), report)
    opened = OpenBuild(path)
    try:
        yield opened
    except HwnetError:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            opened.refresh()
        raise
