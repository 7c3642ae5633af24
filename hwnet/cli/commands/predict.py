from pathlib import Path
from typing import Annotated

import typer

from hwnet.cli import display, options


def predict(
    model: Annotated[Path, typer.Argument(metavar="NAME.sllp", help="A classifier.")],
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A CSV file with the classifier's columns.")
    ],
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Print the class of each row of a table, exactly as the hardware would give it.

    Columns are matched by name, and extra ones are ignored.

    \b
    Example:
      hwnet predict examples/pumps.sllp examples/pumps.csv
    """
    from hwnet.dendritic.intervals import on_one_line
    from hwnet.formats.samples import read_samples
    from hwnet.formats.sllp import read_sllp

    classifier = read_sllp(model)
    decision = classifier.decide(read_samples(table, classifier, encoding))
    if as_json:
        display.print_json(
            {
                "classes": classifier.classes,
                "labels": [classifier.classes[label] for label in decision.label],
                "accepted": decision.accepted.tolist(),
                "scores": decision.scores.tolist(),
            }
        )
    else:
        names = list(map(on_one_line, classifier.classes))
        print("\n".join(names[label] for label in decision.label))
