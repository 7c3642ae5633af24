"""Folders in which outside programs work."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hwnet.base.errors import HwnetError
from hwnet.toolchain import ulimits


class ScratchError(HwnetError):
    """The machine cannot hold temporary files. That ends a command and leaves its report alone."""

    exit_status = 3


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Any trouble with its files is a `ScratchError`.

    Some programs carry on after a failed write, so a file that was cut short is an error too.
    """
    try:
        with tempfile.TemporaryDirectory(prefix="hwnet-") as name:
            try:
                yield Path(name)
            except Exception:
                _refuse_files_cut_short(Path(name))
                raise
            _refuse_files_cut_short(Path(name))
    except OSError as error:
        raise ScratchError(f"cannot use a temporary folder: {error.strerror or error}") from None


def _refuse_files_cut_short(folder: Path) -> None:
    most = ulimits.file_bytes()
    if most is not None and any(
        path.is_file() and path.stat().st_size >= most for path in folder.rglob("*")
    ):
        raise ScratchError(
            f"a temporary file reached the size limit of {most:,} bytes; raise `ulimit -f`"
        ) from None


def write_sources(sources: Mapping[str, bytes], folder: Path) -> list[str]:
    """Copy files into a tool's scratch folder, and give their paths relative to that."""
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return list(sources)
