"""Replacing a build folder's files all together or not at all."""

import json
import os
import shutil
import signal
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hwnet.base.errors import InputError, warn
from hwnet.base.files import os_errors_as_input, sha256, write_file
from hwnet.bundle.earlier import EarlierBuild, earlier_files
from hwnet.bundle.manifest import MANIFEST

_SCRATCH_PREFIX, _SCRATCH_SUFFIX = ".hwnet-", ".tmp"
_JOURNAL = "moving.json"


@contextmanager
def staged(target: Path, name: str, origin: Path | None, force: bool) -> Iterator[Path]:
    """A scratch folder whose files move to the target if the block ends well.

    They replace the files of an earlier build and no others. `origin` is the source's own file.
    """
    earlier_files(target, name, origin, force)  # to refuse before any work
    with os_errors_as_input("write", target), ExitStack() as cleanup:
        for missing in reversed([path for path in (target, *target.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            cleanup.callback(_remove_if_empty, missing)
        with _locked(target):
            # Inside the target, so that moving a file is a rename.
            made = tempfile.TemporaryDirectory(_SCRATCH_SUFFIX, _SCRATCH_PREFIX, target)
            scratch = Path(cleanup.enter_context(made))
            cleanup.enter_context(_locked(scratch))
        (scratch / "new").mkdir()
        yield scratch / "new"

        # Another build may have finished here meanwhile, or be moving its files now.
        cleanup.enter_context(_locked(target))
        abandoned = list(_abandoned(target))
        earlier = earlier_files(target, name, origin, force)
        _replace(target, scratch, [*earlier.paths, *_left_by(abandoned, target)], origin, earlier)
        for folder in abandoned:
            shutil.rmtree(folder, ignore_errors=True)


def _replace(
    target: Path, scratch: Path, own: list[Path], origin: Path | None, earlier: EarlierBuild
) -> None:
    if earlier.backup:
        with zipfile.ZipFile(scratch / "new" / earlier.backup, "w", zipfile.ZIP_DEFLATED) as backup:
            for path in earlier.paths:
                backup.writestr(path.relative_to(target).as_posix(), path.read_bytes())
    # The manifest goes first and comes last, so that a mixture is never taken for a build.
    arrivals = sorted((scratch / "new").iterdir(), key=lambda path: path.name == MANIFEST)
    for path in arrivals:
        place = target / path.name
        if place in own:
            shutil.copymode(place, path)
        elif place.exists() or place.is_symlink():
            raise InputError(
                "this file is not from an earlier build, so it is not overwritten; "
                "move it, or choose another folder or --name",
                place,
            )
    replaced, kept = {target / path.name for path in arrivals}, origin and origin.resolve()
    leaving = [path for path in dict.fromkeys(own) if path in replaced or path.resolve() != kept]
    journal = [(path.name, sha256(path.read_bytes())) for path in (*leaving, *arrivals)]
    write_file(scratch / _JOURNAL, json.dumps(journal))
    moves = [(path, scratch / f"old-{number}") for number, path in enumerate(leaving)]
    _move_all(moves + [(path, target / path.name) for path in arrivals])
    if earlier.backup:
        warn(
            "an earlier release wrote this folder, so edits to its files cannot be told; "
            f"they are kept in {target / earlier.backup}"
        )


def _abandoned(target: Path) -> Iterator[Path]:
    """The scratch folders of builds that were killed. A living build holds a lock on its own."""
    for folder in target.glob(f"{_SCRATCH_PREFIX}*{_SCRATCH_SUFFIX}"):
        with _locked(folder, wait=False) as is_free:
            if is_free:
                yield folder


def _left_by(abandoned: list[Path], target: Path) -> Iterator[Path]:
    """The files that those builds were moving, as far as nobody has changed them since."""
    for folder in abandoned:
        if (folder / _JOURNAL).is_file():
            for name, digest in json.loads((folder / _JOURNAL).read_bytes()):
                path = target / Path(name).name
                if path.is_file() and sha256(path.read_bytes()) == digest:
                    yield path


@contextmanager
def _locked(folder: Path, wait: bool = True) -> Iterator[bool]:
    with ExitStack() as cleanup:
        try:
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            cleanup.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = True
        except (ImportError, OSError):  # another has it, or the system has no such locks
            is_held = False
        yield is_held


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with _signals_deferred(), ExitStack() as undo:
        for origin, destination in moves:
            origin.replace(destination)
            undo.callback(destination.replace, origin)
        undo.pop_all()


@contextmanager
def _signals_deferred() -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    caught: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in caught:
            signal.raise_signal(received)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
