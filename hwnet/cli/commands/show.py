from pathlib import Path
from typing import Annotated

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import options
from hwnet.cli.options import argument, option


def show(
    model: Annotated[Path, argument("NAME.sllp", "A classifier.")],
    plot: Annotated[
        Path | None, option("FILE", "Also draw the boxes, as .svg, .png or .pdf.")
    ] = None,
    feature: Annotated[
        list[str] | None, option("NAME", "The plot's x axis and, given again, its y axis.")
    ] = None,
    table: Annotated[
        Path | None, option("FILE", "Add its rows to the plot, coloured as classified.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
) -> None:
    """Print the rules from which a classifier's labels follow, and plot its boxes.

    \b
    Example:
      hwnet show examples/pumps.sllp --plot pumps.svg --table examples/pumps.csv
    """
    from hwnet.kinds.classifier.formats.sllp import read_sllp

    if plot is None and (feature or table):
        raise InputError("--feature and --table need --plot FILE")
    files.refuse_overwriting(plot, model, table)
    classifier = read_sllp(model)
    if plot is not None:
        from hwnet.kinds.classifier.formats.samples import read_samples
        from hwnet.kinds.classifier.page.plot import boxes_image

        samples = None if table is None else read_samples(table, classifier, encoding, sheet)
        format = plot.suffix.lower().removeprefix(".")
        files.write_file(plot, boxes_image(classifier, format, feature or (), samples))
    print(classifier, classifier.describe(), sep="\n\n")
