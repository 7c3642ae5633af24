from pathlib import Path
from typing import Annotated

import typer

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import display, options


def predict(
    model: Annotated[Path, typer.Argument(metavar="NAME.sllp", help="A classifier.")],
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A table with the classifier's columns.")
    ],
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    as_json: options.Json = False,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="FILE.csv", help="Write labels and scores for a spreadsheet."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give the conditions and votes behind each label.")
    ] = False,
) -> None:
    """Print the class or value of each row of a table, exactly as the hardware would give it.

    Columns are matched by name, and extra ones are ignored.

    \b
    Example:
      hwnet predict examples/pumps.sllp examples/pumps.csv
    """
    if out and out.suffix.lower() != ".csv":
        raise InputError("the name of a table of predictions must end in .csv", out)
    if out and out.exists() and table.exists() and out.samefile(table):
        raise InputError("the predictions would replace the table; choose another name", out)

    from hwnet.kinds.classifier.definition.intervals import on_one_line
    from hwnet.kinds.classifier.formats.samples import predictions_csv, read_samples
    from hwnet.kinds.classifier.formats.sllp import read_sllp

    classifier = read_sllp(model)
    values = read_samples(table, classifier, encoding, sheet, labels_only=not (as_json or out))
    decision = classifier.decide_despite_gaps(values)
    if classifier.is_detector:  # a gap in a raw input has a code that may be normal
        decision = decision._replace(label=decision.accepted.astype(int))
    explanations = classifier.explain(classifier.without_gaps(values)[0]) if explain else None
    if out:
        files.write_file(out, predictions_csv(classifier, decision, explanations))
    readout, accepted = classifier.readout, decision.accepted.tolist()
    predictions = readout.predictions(decision.scores).tolist() if readout else []
    if as_json:
        found = {"values": predictions, "accepted": accepted}
        if not readout:
            found = {
                "classes": classifier.classes,
                "labels": [classifier.classes[label] for label in decision.label],
                "accepted": accepted,
                "scores": decision.scores.tolist(),
            }
        display.print_json(found | ({"explanations": explanations} if explain else {}))
    elif out:
        print(f"{out}: {len(decision.label):,} rows")
    elif explanations:
        if readout:
            explanations = list(map("{!r}, as {}".format, predictions, explanations))
        print("\n".join(f"row {row}: {text}" for row, text in enumerate(explanations, 1)))
    elif readout:
        print("\n".join(map(repr, predictions)))
    else:
        names = list(map(on_one_line, classifier.classes))
        print("\n".join(names[label] for label in decision.label))
