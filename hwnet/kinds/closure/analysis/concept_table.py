"""A row for each concept."""

from collections.abc import Iterable, Iterator

import numpy as np

from hwnet.base import bits, progress
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.analysis.concepts import ConceptOrder
from hwnet.kinds.closure.analysis.stability import Stability

MOST_CONCEPTS = 500_000
MOST_NAMES = 50_000_000
"""In all the extents and intents together."""


def check_size(lattice: ConceptOrder, with_names: bool = True) -> None:
    """Refuses a lattice that is too large to be written out."""
    if len(lattice) > MOST_CONCEPTS:
        what = f"{MOST_CONCEPTS:,} concepts"
    elif with_names and _name_count(lattice) > MOST_NAMES:
        what = f"{MOST_NAMES:,} names in its extents and intents"
    else:
        return
    raise LimitError(
        f"the lattice is too large to write: it has more than {what}; "
        "keep only the frequent concepts with --min-support"
    )


def _name_count(lattice: ConceptOrder) -> int:
    return int(lattice.supports.sum()) + int(np.bitwise_count(lattice.intent_rows).sum())


class Names:
    """Picks names by a mask, quickly also where they are many."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = np.array(list(names), object)

    def of(self, mask: int) -> tuple[str, ...]:
        count = len(self._names)
        return tuple(self._names[bits.unpack(bits.from_masks([mask], count), count)[0]].tolist())


def concept_table(
    lattice: ConceptOrder, stability: Stability | None
) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. Bounds get columns of their own only if some are needed."""
    measures: dict[str, list[object]] = {"support": lattice.supports.tolist()}
    if stability:
        low, high = stability.low.tolist(), stability.high.tolist()
        pairs = zip(low, high, strict=True)
        measures["stability"] = [least if least == most else None for least, most in pairs]
        if low != high:
            measures |= {"stability_low": low, "stability_high": high}
    objects, attributes = Names(lattice.context.objects), Names(lattice.context.attributes)

    def rows() -> Iterator[list[object]]:
        with progress.task("listing concepts", len(lattice)) as update:
            for index, values in enumerate(zip(*measures.values(), strict=True)):
                extent, intent = lattice.extent_mask(index), lattice.intent_mask(index)
                yield [objects.of(extent), attributes.of(intent), *values]
                if index % 256 == 0:
                    update(index)

    return ["extent", "intent", *measures], rows()
