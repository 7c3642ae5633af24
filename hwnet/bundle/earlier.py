"""The build that a folder already holds, and whether it may be replaced."""

from pathlib import Path
from typing import NamedTuple, get_args

from hwnet.base.errors import InputError
from hwnet.base.files import is_read_only
from hwnet.bundle.folder import BuildFolder, Hashed, Report
from hwnet.bundle.manifest import MANIFEST


class EarlierBuild(NamedTuple):
    paths: list[Path]
    """Its files, with the manifest first."""
    backup: str | None = None
    """The archive in which to keep them, if there is no record of what was written."""


def earlier_files(target: Path, name: str, origin: Path | None, force: bool) -> EarlierBuild:
    """Without `force`, a build that the user would miss is refused."""
    if target.exists() and not target.is_dir():
        raise InputError("the output must be a folder, but this is a file", target)
    if not (target / MANIFEST).exists():
        return EarlierBuild([])
    try:
        folder = BuildFolder.open(target)
    except InputError as error:
        raise InputError(f"{error.cause}; remove it or choose another folder", error.path) from None
    paths = [path for path in (target / MANIFEST, *folder.own_files) if path.is_file()]
    if force:
        return EarlierBuild(paths)
    top, advice = folder.manifest.top, "choose another folder, or add --force"
    if top != name:
        raise InputError(f"it holds the core {top}, which {name} would replace; {advice}", target)
    # A stored source that is built again is what the user means to keep.
    given = origin and origin.resolve()
    for state, names in (
        ("was edited", [x for x in _edited(folder) if (target / x).resolve() != given]),
        ("is a link", [path.name for path in paths if path.is_symlink()]),
        ("is read-only", [path.name for path in paths if is_read_only(path)]),
    ):
        if names:
            raise InputError(
                f"a rebuild would replace what {state}: {', '.join(names)}; {advice}", target
            )
    return EarlierBuild(paths, None if folder.manifest.written else f"{top}.earlier.zip")


def _edited(folder: BuildFolder) -> list[str]:
    """Where the build kept no record, its reports have the hashes of some files."""
    if folder.manifest.written:
        return folder.edited
    now, reports = folder.hashes(), (folder.read_report(x, Hashed) for x in get_args(Report))
    judged = (entry for report in reports if report for entry in report.hashes.items())
    return sorted({name for name, digest in judged if now.get(name, digest) != digest})
