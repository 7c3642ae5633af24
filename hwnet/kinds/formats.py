"""`hwnet.read` and `hwnet.write`: a file's extension leads to the kind that knows the format."""

from typing import Any, Unpack

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, write_file
from hwnet.base.names import located
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.kinds.registry import KINDS, kind_of
from hwnet.tables.records import TABLES, format_of


@takes_reading
def read(path: PathLike, **reading: Unpack[Reading]) -> Any:
    """Read a source from a file, whose extension tells the format.

    Parameters
    ----------
    path : path
        The file.
    encoding : str, default "utf-8"
        That of a text file.
    scale : str, list of str, dict or path, optional
        Makes a context of a many-valued table: a scale such as `"nominal"` for all columns,
        `"COLUMN=SCALE"` for one, a list of these, a dictionary from columns to scales, or a
        `.toml` file of scales.
    drop_non_horn : bool, default False
        Leave out the clauses of a DIMACS file that are not Horn clauses.
    sheet : str or int, optional
        A workbook's sheet, by its name or its number from 1. Needed if several hold a table.
    pairs : bool, default False
        The table lists a context's crosses: an object and an attribute in each row.
    part_of : bool, default False
        In an OBO file, a term also implies what it is part of.
    first_match : bool, default False
        The table is a decision table, whose first fitting row wins.

    Returns
    -------
    Context, Rules, Classifier, Logic or DecisionTable

    Examples
    --------
    >>> import hwnet
    >>> hwnet.read("examples/pumps.csv", scale=["quantiles:2", "kind=nominal", "state=skip"])
    <Context of 240 objects × 8 attributes>
    """
    suffix = format_of(path)
    known = dict.fromkeys(each for kind in KINDS.values() for each in kind.suffixes)
    with located(path):
        if suffix not in known:
            raise InputError(f"the extension must be one of {', '.join(known)}")
        has_sheet = reading["sheet"] is not None and suffix != ".cex"
        of_tables = {"scale": reading["scale"], "sheet": has_sheet, "pairs": reading["pairs"]}
        for option, given in of_tables.items():
            if given and suffix not in TABLES:
                raise InputError(f"--{option} applies only to tables: {', '.join(TABLES)}")
        if reading["part_of"] and suffix != ".obo":
            raise InputError("--part-of applies only to .obo files")
        kind = next(kind for kind in reversed(KINDS.values()) if kind.claims(suffix, reading))
        return kind.read(path, reading)


def write(source: object, path: PathLike, *, pairs: bool = False) -> None:
    """Write a source as it is, in the format that the extension names.

    Parameters
    ----------
    source : Context, Rules, Classifier, Logic or DecisionTable
        The format must hold this kind; `convert` goes between kinds.
    path : path
        The file. After an error, what was there before is intact.
    pairs : bool, default False
        Write a context's `.json` as pairs, the form that conexp-clj reads.

    Returns
    -------
    None

    Examples
    --------
    >>> import hwnet
    >>> hwnet.write(hwnet.Context([[1, 0], [1, 1]]), "small.cxt")
    """
    suffix, kind = written_suffix(path), kind_of(source)
    writers = kind.pair_writers if pairs else kind.writers
    with located(path):
        if suffix in writers:
            return write_file(path, writers[suffix](source))
        if pairs:
            raise InputError("only a context is written as pairs, and only in a .json file")
        raise InputError(f"this format cannot hold {kind.noun}; use {', '.join(writers)}")


def written_suffix(path: PathLike) -> str:
    """The path's extension, if any kind writes such a file."""
    known = dict.fromkeys(suffix for kind in KINDS.values() for suffix in kind.writers)
    if (suffix := as_path(path).suffix.lower()) not in known:
        raise InputError(f"the extension must be one of {', '.join(known)}", path)
    return suffix
