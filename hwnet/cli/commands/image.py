from pathlib import Path
from typing import Annotated

import typer

import hwnet
from hwnet.base.errors import InputError
from hwnet.cli import options


def image(
    folder: options.BuildFolder,
    source: options.Source,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The image, for $readmemh.")
    ],
    budget: options.Budget = None,
    encoding: options.Encoding = "utf-8",
    scale: options.Scale = None,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    drop_non_horn: options.DropNonHorn = False,
    part_of: options.PartOf = False,
) -> None:
    """Write the memory image of a new source for a loadable core.

    Attributes are matched by name. Line i of the image goes to address i.

    \b
    Example:
      hwnet build examples/animals.rules -o out --arch scan --loadable --capacity 64
      hwnet image out other-animals.cxt -o other-animals.hex
    """
    read = hwnet.read(
        source,
        encoding=encoding,
        scale=scale,
        sheet=sheet,
        pairs=pairs,
        drop_non_horn=drop_non_horn,
        part_of=part_of,
    )
    if out.resolve() == source.resolve():
        raise InputError("the image would overwrite its source; choose another name", out)
    try:
        words = hwnet.image(folder, read, out, budget=budget)
    except InputError as error:
        raise error if error.path else InputError(error.cause, source) from None
    print(f"Wrote {out}: {sum(map(bool, words)):,} of {len(words):,} places are in use")
