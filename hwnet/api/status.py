"""`hwnet.status`."""

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path
from hwnet.bundle.folder import BuildFolder
from hwnet.verification.status import Status, status_of


def status(folder: PathLike) -> Status:
    """Say whether `verify` passed and `prove` proved on exactly the files that are in a folder.

    It compares hashes with those in the reports, runs no tool and writes nothing.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote.

    Returns
    -------
    Status
        True only if its verdict is "pass". Otherwise `problems` says what to do.

    Examples
    --------
    >>> import hwnet
    >>> built = hwnet.build("examples/animals.rules", "out", verify=False)
    >>> hwnet.status(built.path).problems[0]
    'animals.verify.json is missing; run `hwnet verify`'
    """
    try:
        return status_of(BuildFolder.open(folder))
    except InputError as error:
        # The manifest is a judged file too, so a folder that has lost it fails like any other.
        if not any(as_path(folder).glob("*.hwnet")):
            raise
        return Status("fail", [str(error)])
