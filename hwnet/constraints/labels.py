"""The names of a model's score columns, and the attributes that they stand for."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.base.files import PathLike, read_text


class Labels(NamedTuple):
    """A name for each column, and the file that has them line by line, if one does."""

    names: list[str]
    path: PathLike | None = None

    def error(self, cause: str, column: int) -> InputError:
        return InputError(cause, self.path, column + 1 if self.path else None)


def read_labels(given: Iterable[object] | PathLike, encoding: str = "utf-8") -> Labels:
    if not isinstance(given, str | os.PathLike):
        return Labels(list(map(str, given)))
    labels = Labels([x.strip() for x in read_text(given, encoding).rstrip().split("\n")], given)
    if "" in labels.names:
        cause = "an empty line; each line must name one score column"
        raise labels.error(cause, labels.names.index(""))
    return labels


def agreed_labels(given: Labels | None, classes: Sequence[object] | None) -> Labels:
    """The host's own class names count. Labels that are other names rename its columns."""
    own = Labels([_composed(str(name)) for name in classes or ()])
    if given is None:
        return own
    names = list(map(_composed, given.names))
    if not classes or names == own.names:
        return given
    numbered = not isinstance(classes[0], str)
    column_of = {name.casefold(): column for column, name in enumerate(own.names)}
    places = [column_of.get(name.casefold()) for name in names]
    misplaced = [column for column, place in enumerate(places) if place not in (None, column)]
    if sorted(names) == sorted(own.names):
        places = list(map({name: column for column, name in enumerate(own.names)}.get, names))
    elif not misplaced:
        return given
    elif None in places or len(set(places)) < len(places):
        if numbered:  # such as DIMACS variables from 1, for classes from 0
            return given
        name, place = names[misplaced[0]], places[misplaced[0]] or 0
        cause = (
            f"{name!r} is given for column {misplaced[0] + 1}, but is the host's class {place + 1}"
        )
        raise given.error(cause, misplaced[0])
    warn("the labels are the host's own classes in another order, and the host's order counts")
    return Labels([name for _, name in sorted(zip(places, names, strict=True))])


def attributes_of(
    labels: Labels, attributes: Sequence[str], aliases: Mapping[str, str], ignore_unknown: bool
) -> list[int | None]:
    """Each column's attribute."""
    indices = {name: index for index, name in enumerate(attributes)}
    indices |= {alias: indices[name] for alias, name in aliases.items()}
    columns = [indices.get(name, indices.get(_composed(name))) for name in labels.names]
    seen = set()
    for column, (name, attribute) in enumerate(zip(labels.names, columns, strict=True)):
        if attribute is None and not ignore_unknown:
            hint = did_you_mean(name, attributes)
            advice = "--ignore-unknown allows a label that the source does not mention"
            raise labels.error(f"there is no attribute {name!r}{hint} ({advice})", column)
        if attribute is not None and attribute in seen:
            first = labels.names[columns.index(attribute)]
            other = "" if first == name else f", once as {first!r}; keep one of the two columns"
            raise labels.error(f"the label {name!r} is given twice{other}", column)
        seen.add(attribute)
    if seen <= {None}:
        raise InputError("no label names an attribute of the source", labels.path)
    return columns


def _composed(name: str) -> str:
    """As the readers spell accents."""
    return unicodedata.normalize("NFC", name)
