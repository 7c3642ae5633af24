"""Whatever users may pass as a source."""

import os
from typing import Any

from hwnet import formats
from hwnet.errors import InputError


def as_source(given: Any) -> formats.Source:
    """A source as it is, a fitted `SLLPClassifier`'s model, or the file at a path."""
    if isinstance(given, str | os.PathLike):
        return formats.read(given)
    source = getattr(given, "model_", given)
    if not isinstance(source, formats.Source):
        raise InputError(
            "a source is a Context, Rules, a Classifier, a fitted SLLPClassifier or a path, "
            f"not this {type(given).__name__}"
        )
    return source
