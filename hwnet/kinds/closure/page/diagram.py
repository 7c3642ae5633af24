"""The lattice on the page: its picture where it is small, and else why not and what to do."""

import re
import shlex
from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis.diagram import svg
from hwnet.kinds.closure.analysis.lattice import Lattice, concept_lattice
from hwnet.kinds.closure.analysis.reduce import distinct_rows
from hwnet.kinds.closure.analysis.small_lattice import small_lattice
from hwnet.kinds.closure.definition.context import Context

MOST_CONCEPTS = 100
TOO_MANY = (
    f"The lattice has more than {MOST_CONCEPTS} concepts, which is more than this page draws."
)

_LEAST_SCALE = 0.85
_MOST_CELLS_FOR_ADVICE = 20_000_000


class Diagram(NamedTuple):
    lattice: Lattice | None = None
    picture: str = ""
    least_width: int = 0
    excuse: str = ""
    command: str = ""


def diagram_of(context: Context, source_file: str) -> Diagram:
    # Each distinct row is an intent, which settles most large contexts at once.
    if len(distinct_rows(context.rows)) <= MOST_CONCEPTS:
        with suppress(LimitError):
            lattice = concept_lattice(context, max_concepts=MOST_CONCEPTS)
            picture = svg(lattice)
            width = int(re.findall(r'viewBox="0 0 (\d+)', picture)[0])
            return Diagram(lattice, picture, round(_LEAST_SCALE * width))
    if (support := _support_for_a_picture(context)) is None:
        return Diagram(excuse=TOO_MANY)
    command = f"hwnet lattice {shlex.quote(source_file)} --min-support {support} -o lattice.svg"
    return Diagram(excuse=TOO_MANY, command=command)


def _support_for_a_picture(context: Context) -> int | None:
    """The least one that leaves few enough concepts."""
    count = len(context.objects)
    if count * len(context.attributes) > _MOST_CELLS_FOR_ADVICE:
        return None

    def is_enough(support: int) -> bool:
        with suppress(LimitError):
            return small_lattice(context.column_masks, count, support, MOST_CONCEPTS) is not None
        return False

    support = bisect_left(range(count + 1), True, key=is_enough)
    return support if support <= count else None
