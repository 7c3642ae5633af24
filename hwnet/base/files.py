"""Reading and writing users' files, with located errors and no half-written output."""

import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hwnet.base import limits
from hwnet.base.errors import InputError

PathLike = str | os.PathLike[str]


def as_path(given: object) -> Path:
    """For the paths that users pass in Python, which may be anything."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected the path of a file or folder, not {given!r:.60}")
    return Path(given)


def origin_of(given: object) -> PathLike | None:
    """The path, if that was given in place of a thing in memory."""
    return given if isinstance(given, str | os.PathLike) else None


@contextmanager
def os_errors_as_input(action: str, path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action}: {error.strerror or error}", path) from None


def read_bytes(path: PathLike) -> bytes:
    with os_errors_as_input("read", path):
        limits.FILE_BYTES.check(as_path(path).stat().st_size, path)
        return Path(path).read_bytes()


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The file's text without a byte-order mark, every line ending in a plain newline."""
    try:
        text = read_bytes(path).decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"not valid {encoding}; name the file's encoding with --encoding, "
            "such as cp1252, latin-1 or utf-16",
            path,
            error.object.count(b"\n", 0, error.start) + 1,
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def refuse_overwriting(out: PathLike | None, *inputs: object) -> None:
    """Inputs that are not paths, such as a source in memory, are passed over."""
    for given in inputs:
        if out is not None and isinstance(given, str | os.PathLike):
            with suppress(OSError):
                if as_path(out).samefile(given):
                    raise InputError("the output would replace an input; choose another name", out)


def is_read_only(path: Path) -> bool:
    """Renaming a file over it would work, and the superuser may write anything."""
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the earlier one intact.

    It keeps its mode, and a link still leads to it.
    """
    data = content.encode() if isinstance(content, str) else content
    with os_errors_as_input("write", path):
        given = as_path(path)
        earlier = given.stat() if given.exists() else None
        if earlier:
            if is_read_only(given):
                raise InputError("it is read-only; make it writable, or choose another name", path)
            if earlier.st_nlink > 1 or not given.is_file():  # a hard link, a pipe or a device
                given.write_bytes(data)
                return
        target = Path(os.path.realpath(given))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.parent / f".hwnet-{secrets.token_hex(6)}"
        try:
            draft.touch()
            if earlier:
                draft.chmod(stat.S_IMODE(earlier.st_mode))
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
