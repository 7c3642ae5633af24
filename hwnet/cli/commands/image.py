from pathlib import Path
from typing import Annotated, Unpack

import hwnet
from hwnet.cli import options
from hwnet.cli.options import output
from hwnet.kinds.reading import Reading


def image(
    folder: options.BuildFolder,
    source: options.Source,
    out: Annotated[Path, output("FILE", "The image, for $readmemh.")],
    budget: options.Budget = None,
    **reading: Unpack[Reading],
) -> None:
    """Write the memory image of a new source for a loadable core.

    Attributes are matched by name. Line i of the image goes to address i.

    \b
    Example:
      hwnet build examples/animals.rules -o out --arch scan --loadable --capacity 64
      hwnet image out other-animals.cxt -o other-animals.hex
    """
    words = hwnet.image(folder, source, out, budget=budget, **reading)
    print(f"Wrote {out}: {sum(map(bool, words)):,} of {len(words):,} places are in use")
