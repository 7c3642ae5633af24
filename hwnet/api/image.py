"""`hwnet.image`."""

from typing import Unpack

from hwnet.api.sources import as_closure
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, origin_of, write_file
from hwnet.base.names import located
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import MANIFEST
from hwnet.kinds.closure.frontend.image import image_for
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.targets.hardware import image_text


@takes_reading
def image(
    folder: PathLike,
    source: object,
    out: PathLike | None = None,
    *,
    budget: int | None = None,
    **reading: Unpack[Reading],
) -> list[int]:
    """Make the words that give a loadable core another context or rule set.

    Parameters
    ----------
    folder : path
        A folder that `build` wrote with `loadable=True`.
    source : Context, Rules or path
        The new knowledge. Its attributes are matched to the core's by name.
    out : path, optional
        Also write the words to this file, as `$readmemh` reads them.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

    Returns
    -------
    list of int
        A word for each address: a row's attributes with a 1 above them, or 0 for a free place.

    Raises
    ------
    InputError
        If the core is not loadable, lacks one of the source's attributes, or has too few places.

    Examples
    --------
    >>> import hwnet
    >>> first = hwnet.Context([[1, 0]], attributes=["flies", "swims"])
    >>> built = hwnet.build(first, "out", arch="tied", loadable=True, capacity=3, verify=False)
    >>> second = hwnet.Context([[1, 0], [0, 1]], attributes=["flies", "swims"])
    >>> [f"{word:03b}" for word in hwnet.image(built.path, second)]
    ['101', '110', '000']
    """
    knowledge = as_closure(source, reading, "a loadable core holds nothing else", out)
    opened = BuildFolder.open(folder)
    manifest = opened.manifest
    if not manifest.capacity:
        raise InputError("this core has no write port; build it with --loadable", opened.path)
    taken = [path.resolve() for path in (opened.path / MANIFEST, *opened.own_files)]
    if out is not None and as_path(out).resolve() in taken:
        raise InputError("this file belongs to the build; choose another name", out)
    with located(origin_of(source)):
        words = image_for(manifest, knowledge, budget)
    if out is not None:
        write_file(out, image_text(words, len(manifest.inputs)))
    return list(words)
